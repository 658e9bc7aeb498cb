"""Runs: each topic's ranked documents."""

from collections.abc import Sequence

import polars as pl

from lexsieve.core.errors import excerpt
from lexsieve.core.inputs import FilePath
from lexsieve.data.readers.pairs.columns import number, refuse
from lexsieve.data.readers.pairs.run_layouts import OPTION, recognise
from lexsieve.data.readers.pairs.table import PAIR_NAMES, PairFormat, read_pairs, refuse_bad_numbers
from lexsieve.data.readers.roles import names
from lexsieve.data.run import Run
from lexsieve.io.source import Source

FORMAT = PairFormat(
    OPTION,
    PAIR_NAMES
    | {"doc": ("docno", *PAIR_NAMES["doc"])}  # PyTerrier's docid is internal
    | {"score": names("score sim similarity rsv"), "rank": names("rank position")},
    values=("score", "rank"),
    value_of_place=lambda place: -place,
    recognise=recognise,
)


def read_run(
    path: FilePath,
    encoding: str | None = None,
    columns: Sequence[str] = (),
) -> Run:
    """A run file's hits, best first. `columns` is --run-columns."""
    roles = FORMAT.roles(columns)
    with Source(path, encoding) as source:
        is_text = not (source.is_parquet or source.is_workbook)
        if is_text and not source.head.strip():  # a system that found nothing
            return Run.ranked(
                pl.DataFrame(schema={"topic": pl.String, "doc": pl.String, "score": pl.Float32})
            )
        hits = _scored(source, read_pairs(source, FORMAT, roles))
        _refuse_repeats(source, hits)
        return Run.ranked(hits)


def _scored(source: Source, hits: pl.DataFrame) -> pl.DataFrame:
    """The hits with a numeric score, which is minus the rank in a run that has only ranks."""
    is_incomplete = (pl.col("topic") == "") | (pl.col("doc") == "")
    refuse(source, hits, is_incomplete, lambda _: "a hit needs a topic and a document. Add them.")
    role = "score" if "score" in hits.columns else "rank"
    refuse_bad_numbers(source, hits, role, number(role).is_null())
    if role == "score":
        return hits.with_columns(number("score"))
    refuse(
        source,
        hits,
        ~pl.struct("topic", number("rank")).is_first_distinct(),
        lambda row: f"rank {row['rank']} comes twice in a topic. Give each hit its own rank.",
    )
    return hits.with_columns(score=-number("rank"))


def _refuse_repeats(source: Source, hits: pl.DataFrame) -> None:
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
