"""The settings of training."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to train a descriptor model."""

    model: str = "best"
    units: str | None = None
    min_support: int | None = None
    conjunctions: bool = True
