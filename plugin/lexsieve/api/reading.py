"""How the calls that need no topics get their documents."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from lexsieve.core.settings import (
    INPUT,
    Files,
)
from lexsieve.core.unused import refuse_unused
from lexsieve.corpus.settings import Parallel, Tagging
from lexsieve.data.layout import Layout

if TYPE_CHECKING:
    from lexsieve.corpus.corpus import Corpus


Documents = Annotated[
    Files, INPUT("Files, folders or a store from `lexsieve tag`; - is standard input.", "DOCS")
]


@dataclass(frozen=True, kw_only=True)
class Reading(Parallel, Tagging, Layout):
    """How documents become a corpus."""


def corpus_of(documents: Any, reading: Reading, default_tagger: str = "builtin") -> "Corpus":
    from lexsieve.corpus.corpus import Corpus, unused_for_stores

    layout = reading.part(Layout)
    refuse_unused(layout.changed(), unused_for_stores(documents))
    return Corpus.of(
        documents,
        layout,
        tagger=reading.tagger,
        default_tagger=default_tagger,
        workers=reading.workers,
    )
