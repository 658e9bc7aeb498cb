"""Topics: each one's id and query."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Topics:
    queries: dict[str, str]
    source: str = "the topics"
    smart: bool = False  # judgements of SMART collections may count topics by position
    counts: dict[str, float] = field(default_factory=dict)  # how often each was asked
