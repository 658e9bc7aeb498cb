"""What can be asked of `tune`."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import INPUT, VARIANTS, Between, Files, Settings


@dataclass(frozen=True, kw_only=True)
class Tuning(Settings):
    test_qrels: Annotated[
        Files, INPUT("Score on these judgements of other topics, instead of by folds.", "FILE")
    ] = ()
    max_size: Annotated[
        float | None,
        VARIANTS.share("Find the best index with at most this share of FT's postings."),
        Between(0.02, 1),
    ] = None
    documents_only: Annotated[
        bool, VARIANTS("Keep to settings that need no code at query time.")
    ] = False
    gold: Annotated[bool, VARIANTS("Add the labels of the documents' own descriptors.")] = False
