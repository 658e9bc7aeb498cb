"""A run: each topic's ranked documents."""

from dataclasses import dataclass
from typing import Self

import polars as pl


@dataclass(frozen=True)
class Run:
    """The hits of a system for some topics."""

    table: pl.DataFrame  # topic, doc, score, rank; each topic's rows together, best first

    @classmethod
    def ranked(cls, hits: pl.DataFrame) -> Self:
        """Order hits as trec_eval 9.0.8 does: by single-precision score, then id, both descending."""
        topics = hits["topic"].unique(maintain_order=True)
        place = pl.col("topic").cast(pl.Enum(topics)).to_physical()
        table = hits.select("topic", "doc", pl.col("score").cast(pl.Float32), place=place)
        table = table.sort("place", "score", "doc", descending=[False, True, True])
        rank = pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("place")
        return cls(table.select("topic", "doc", "score", rank=rank))


def best_passages(run: Run, separator: str) -> Run:
    """Give each document the score of its best passage. A run without passages is returned as is."""
    if not separator or not run.table["doc"].str.contains(separator, literal=True).any():
        return run
    before_last = pl.col("doc").str.extract(f"^(.+){pl.escape_regex(separator)}")
    hits = run.table.with_columns(doc=before_last.fill_null(pl.col("doc")))
    return Run.ranked(hits.group_by("topic", "doc", maintain_order=True).agg(pl.col("score").max()))
