"""What can be asked of `tune`."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import VARIANTS, Between, Settings


@dataclass(frozen=True, kw_only=True)
class Tuning(Settings):
    max_size: Annotated[
        float | None,
        VARIANTS.share("Find the best index with at most this share of FT's postings."),
        Between(0.02, 1),
    ] = None
    documents_only: Annotated[
        bool, VARIANTS("Keep to settings that need no code at query time.")
    ] = False
