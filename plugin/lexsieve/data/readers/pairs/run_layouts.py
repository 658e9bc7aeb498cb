"""Tells which column is which in a run without a header."""

import polars as pl

from lexsieve.core.errors import excerpt
from lexsieve.core.progress import log
from lexsieve.data.readers.pairs.checks import (
    counts_ranks,
    holds,
    number,
    refuse,
    refuse_uneven,
    width_of,
)
from lexsieve.io.origin import Origin

OPTION = "--run-columns"
REMEDY = f"Write `topic Q0 doc rank score name`, or give each column's role with {OPTION}, as in topic,doc,score."
SWAPPED = "If the file holds judgements, the arguments are swapped."


def recognise(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    """Rename the columns `c0`, `c1`, … after their roles."""
    width = width_of(table)
    if width in (3, 4) or (width == 5 and table["c1"][0] == "Q0"):
        refuse_uneven(source, table, REMEDY)
    else:
        refuse(source, table, pl.col("c5").is_null(), lambda _: f"fewer than 6 columns. {REMEDY}")
    return {3: _three, 4: _four}.get(width, _trec)(source, table)


def _trec(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    # An id with a space shifts the columns, and its rank would pass for a score.
    refuse(
        source,
        table,
        pl.col("c3").cast(pl.Float64, strict=False).is_null(),
        lambda row: (
            f"the rank {excerpt(row['c3'])} is not a number. Ids must not contain spaces. {REMEDY}"
        ),
    )
    return table.select("line", topic="c0", doc="c2", rank="c3", score="c4")


def _three(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    role = _role_of_third(source, table)
    if not role:
        raise source.error(
            None,
            f"the third column may hold ranks or scores. Give {OPTION} topic,doc,rank or "
            f"topic,doc,score. {SWAPPED}",
        )
    return table.select("line", topic="c0", doc="c1", **{role: "c2"})


def _role_of_third(source: Origin, table: pl.DataFrame) -> str | None:
    """Tell whether the third column is the rank or the score, going by its values and their order."""
    value = number("c2")
    steps = table.select(value.diff().over("c0")).to_series().drop_nulls()
    rises, falls, ties = (steps > 0).any(), (steps < 0).any(), (steps == 0).any()
    if not holds(table, (value % 1 == 0) & (value >= 0)):
        if rises and not falls:
            log.warning(
                "The scores of %s rise down the file, and the highest was ranked first. "
                "If the scores are distances, give %s topic,doc,rank.",
                *(source.name, OPTION),
            )
        return "score"
    if steps.is_empty():  # with one hit a topic, both mean the same
        return "score"
    is_best_first = falls and not rises
    if is_best_first and holds(table, pl.col("c2").str.contains(".", literal=True)):
        return "score"
    if holds(table, counts_ranks("c2")):
        return None if is_best_first else "rank"  # 3, 2, 1 may be either
    if is_best_first:
        return "score"
    has_ranks_with_gaps = not falls and not ties and holds(table, value.min() <= 1)
    return "rank" if has_ranks_with_gaps else None


def _four(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    """Read ColBERT's `topic doc rank score`, known by ranks that agree with the scores."""
    in_rank_order = number("c3").sort_by(number("c2"))
    scores_fall = (in_rank_order.diff().fill_null(0) <= 0).all().over("c0")
    has_iteration = holds(table, pl.col("c1").is_in(["0", "Q0"]))
    if has_iteration or not holds(table, counts_ranks("c2") & scores_fall):
        problem = "the 4 columns do not fit ColBERT's format, `topic doc rank score`."
        raise source.error(table["line"][0], f"{problem} {SWAPPED} {REMEDY}")
    return table.select("line", topic="c0", doc="c1", score="c3")
