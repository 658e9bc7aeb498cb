"""What a variant needs to be told, beside its expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import DESCRIPTORS, ENGINE, VARIANTS, File, Mark
from lexsieve.corpus.settings import Tagging
from lexsieve.data.layout import Layout
from lexsieve.descriptors.settings import Thesaurus
from lexsieve.engines.settings import Analysis, EngineOptions


@dataclass(frozen=True, kw_only=True)
class Rewriting(Thesaurus):
    rewrite_fields: Annotated[
        Sequence[str], VARIANTS.names("Rewrite only these fields, and leave the rest untouched.")
    ] = ()
    keep_spelling: Annotated[
        bool, VARIANTS("Leave accents, ligatures and apostrophes as they are written.")
    ] = False
    key_model: Annotated[
        File, VARIANTS("A model for KEY in place of the built-in one, as tune writes it.", "FILE")
    ] = None
    descriptor_model: Annotated[
        File, DESCRIPTORS("The model or term bank that assigns descriptors.", "MODEL"), Mark.OBJECT
    ] = None


@dataclass(frozen=True, kw_only=True)
class RewriterSettings(Layout, Tagging, EngineOptions, Analysis, Rewriting):
    engine: Annotated[
        str | None,
        ENGINE("The engine whose analysis postings are counted by. The default is lucene.", "NAME"),
    ] = None


QueryVariant = Annotated[
    str | None, VARIANTS("An expression that weights the words of queries.", "EXPRESSION")
]
