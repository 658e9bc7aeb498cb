"""Runs: TREC's six columns, and MS MARCO's three."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from lexsieve.core.errors import excerpt
from lexsieve.formats.columns import read_columns, refuse, width_of
from lexsieve.formats.source import FilePath, Source

LAYOUT = "Write `topic Q0 document rank score name`."


@dataclass(frozen=True)
class Run:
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

    @classmethod
    def of_own_file(cls, path: Path) -> Self:
        """What `to_trec` wrote needs no checks and no sorting."""
        schema = dict.fromkeys(["topic", "q0", "doc"], pl.String()) | {
            "rank": pl.Int32(),
            "score": pl.Float32(),
            "name": pl.String(),
        }
        table = pl.read_csv(
            path.read_bytes(),
            has_header=False,
            separator=" ",
            quote_char=None,
            schema=schema,
            raise_if_empty=False,
        )
        return cls(table.select("topic", "doc", "score", "rank"))

    def to_trec(self, name: str) -> bytes:
        columns = self.table.select(
            "topic", pl.lit("Q0").alias("q0"), "doc", "rank", "score", name=pl.lit(name)
        )
        text = io.BytesIO()
        columns.write_csv(text, separator=" ", include_header=False, quote_style="never")
        return text.getvalue()


def read_run(
    path: FilePath,
    encoding: str | None = None,
    columns: Sequence[str] = (),
    passage_separator: str | None = None,
) -> Run:
    with Source(path, encoding) as source:
        if not source.head.strip():  # a system that found nothing
            return Run.ranked(
                pl.DataFrame(schema={"topic": pl.String, "doc": pl.String, "score": pl.Float32})
            )
        table = read_columns(source)
        hits = _by_rank(source, table) if width_of(table) == 3 else _by_score(source, table)
        if hits.select(pl.struct("topic", "doc").hash().n_unique()).item() < len(hits):
            refuse(
                source,
                hits,
                ~pl.struct("topic", "doc").is_first_distinct(),
                lambda row: (
                    f"document {excerpt(row['doc'])} is listed twice for topic "
                    f"{excerpt(row['topic'])}. Keep one of the two lines."
                ),
            )
        return Run.ranked(hits)


def _by_score(source: Source, table: pl.DataFrame) -> pl.DataFrame:
    if width_of(table) == 4:
        raise source.error(
            table["line"][0], "4 columns: these look like judgements. Are the arguments swapped?"
        )
    refuse(source, table, pl.col("c5").is_null(), lambda _: f"fewer than 6 columns. {LAYOUT}")
    table = table.with_columns(score=pl.col("c4").cast(pl.Float64, strict=False))
    refuse(
        source,
        table,
        pl.col("score").is_null() | pl.col("score").is_nan(),
        lambda row: f"the score {excerpt(row['c4'])} is not a number. {LAYOUT}",
    )
    # An id with a space shifts the columns, and its rank would pass for a score.
    refuse(
        source,
        table,
        pl.col("c3").cast(pl.Float64, strict=False).is_null(),
        lambda row: f"the rank {excerpt(row['c3'])} is not a number. {LAYOUT} Ids hold no spaces.",
    )
    return table.select("line", "score", topic="c0", doc="c2")


def _by_rank(source: Source, table: pl.DataFrame) -> pl.DataFrame:
    rank = pl.col("c2").cast(pl.UInt32, strict=False)
    refuse(
        source,
        table,
        rank.is_null() | pl.col("c3").is_not_null(),
        lambda _: f"not `topic document rank` like the first line. {LAYOUT}",
    )
    refuse(
        source,
        table,
        ~pl.struct("c0", rank).is_first_distinct(),
        lambda row: (
            f"rank {row['c2']} comes twice in a topic. If these are judgements, the arguments are swapped."
        ),
    )
    return table.select("line", topic="c0", doc="c1", score=-rank.cast(pl.Float64))
