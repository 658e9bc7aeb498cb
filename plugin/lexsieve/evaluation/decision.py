"""How runs are to be compared."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Decision:
    measures: tuple[str, ...] = ()  # none means the default ones
    baseline: str | None = None  # the first run if none is named
    test: str = "t"
    correction: str = "holm"
    decide_by: str | None = None  # or else the first of `measures` that may pick a winner, or AP
    min_grade: float = 1
    tolerance: float = 0.05
    min_saving: float = 0.1
    max_drop: float | None = None
