"""Topics: each one's id and query."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Topics:
    """The queries of a test collection or of a log.

    Attributes:
        queries: Each topic's query, by its id.
        source: What messages call these topics, such as the name of their file.
        smart: Whether they are in SMART's layout, whose judgements may number them by position.
        counts: How often each was asked, by its id. Outside a log, that is once.
    """

    queries: dict[str, str]
    source: str = "the topics"
    smart: bool = False
    counts: dict[str, float] = field(default_factory=dict)

    def rows(self) -> list[dict[str, Any]]:
        """List each topic's `id` and `query`, and in a log its `count`."""
        rows: list[dict[str, Any]] = [
            {"id": name, "query": query} for name, query in self.queries.items()
        ]
        if any(count != 1 for count in self.counts.values()):
            return [row | {"count": self.counts.get(row["id"], 1)} for row in rows]
        return rows
