"""How much time an index takes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    """What `--latency` measures.

    Attributes:
        index_seconds: The engine's time to build the index, if lexsieve built it.
        p50_ms: The median time of a query for the top ten.
        p95_ms: Its 95th percentile.
    """

    index_seconds: float | None
    p50_ms: float
    p95_ms: float
