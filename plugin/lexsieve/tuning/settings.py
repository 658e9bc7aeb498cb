"""What can be asked of `tune`."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import INPUT, VARIANTS, Between, Files, Settings


@dataclass(frozen=True, kw_only=True)
class Tuning(Settings):
    test_qrels: Annotated[
        Files,
        INPUT(
            "Evaluate on these judgements of held-out topics, instead of by cross-validation.",
            "FILE",
        ),
    ] = ()
    max_size: Annotated[
        float | None,
        VARIANTS.share("Find the best index with at most this share of the full text's postings."),
        Between(0.02, 1),
    ] = None
    documents_only: Annotated[
        bool, VARIANTS("Tune only settings that need no query rewriting.")
    ] = False
    gold: Annotated[bool, VARIANTS("Also index the labels of the documents' own descriptors.")] = (
        False
    )
