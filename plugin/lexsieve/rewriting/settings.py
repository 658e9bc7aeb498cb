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
        bool, VARIANTS("Do not normalise accents, ligatures and apostrophes.")
    ] = False
    key_model: Annotated[
        File,
        VARIANTS(
            "Weight KEY's terms with this key-model.json from `lexsieve tune`, instead of the built-in model.",
            "FILE",
        ),
    ] = None
    descriptor_model: Annotated[
        File,
        DESCRIPTORS(
            "The model or term bank that assigns descriptors for the variant DESC.", "MODEL"
        ),
        Mark.OBJECT,
    ] = None


@dataclass(frozen=True, kw_only=True)
class RewriterSettings(Layout, Tagging, EngineOptions, Analysis, Rewriting):
    engine: Annotated[
        str | None,
        ENGINE(
            "The engine whose analyser turns words into index terms. The default is lucene.", "NAME"
        ),
    ] = None


QueryVariant = Annotated[
    str | None,
    VARIANTS("Weight the words of queries by this variant, such as FT+NP.", "EXPRESSION"),
]
