"""Tells which column is which in judgements without a header."""

import re
from itertools import pairwise

import polars as pl

from lexsieve.core.errors import some
from lexsieve.core.progress import log
from lexsieve.data.readers.pairs.checks import counts_ranks, holds, number, refuse_uneven, width_of
from lexsieve.data.readers.roles import DOC_NAMES, QUERY_NAMES, TOPIC_NAMES
from lexsieve.io.origin import Origin
from lexsieve.io.values import find_column, plain

OPTION = "--qrels-columns"
REMEDY = f"Give each column's role with {OPTION}, as in topic,-,doc,grade, or as in grade=NAME below a header."
SWAPPED = "The file looks like a run: are the arguments swapped?"
# An iteration, a round of judging or a subtopic: 0, Q0, 4.5, 12, or NTCIR's A.
ITERATION = r"^(Q?\d{1,2}(\.\d+)?|[A-Z])$"
NO_GRADE = re.compile(
    r"|id|q0|index|unnamed\d*|split|doi|.*(text|title|name|url|date|time|comments?|notes?)"
)
HIGHEST_USUAL_GRADE = 10
RANKS_PER_TOPIC = 10  # fewer may be grades that happen to count upwards


def recognise(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    """Rename the columns `c0`, `c1`, … after their roles."""
    width, first_line = width_of(table), table["line"][0]
    if width not in (3, 4, 5):
        hint = f"{SWAPPED} " if width > 5 and table["c1"][0] == "Q0" else ""
        if width == 2:
            hint = f"If every line is a relevant pair, give {OPTION} topic,doc. "
        count = width if width < 7 else "7 or more"
        raise source.error(
            first_line, f"{count} column(s) fit no layout of judgements. {hint}{REMEDY}"
        )
    refuse_uneven(source, table, REMEDY)
    if width < 5 and _lists_documents(table, width):
        raise source.error(
            None,
            "each line seems to list a topic's documents, as its last number is too high for a "
            f"grade. Write a line for each document. If the numbers are grades: {REMEDY}",
        )
    return {3: _three, 4: _four, 5: _five}[width](source, table)


def check_header(source: Origin, header: list[str], found: dict[str, str]) -> None:
    """Refuse a table whose grades may be a run's scores."""
    if plain(found["grade"]) != "score":
        return
    if find_column(header, ["rank"]):
        remedy = f"If not, give {OPTION} grade=NAME."
        raise source.error(None, f"the file has ranks and scores. {SWAPPED} {remedy}")
    if rivals := [name for name in header if name not in found.values() and _may_be_grade(name)]:
        problem = f"the grade may be in {found['grade']} or in {some(rivals)}."
        raise source.error(None, f"{problem} Name the grade's column with {OPTION} grade=NAME.")


def _may_be_grade(column: str) -> bool:
    names_the_pair = find_column([column], (*TOPIC_NAMES, *QUERY_NAMES, *DOC_NAMES))
    return not names_the_pair and not NO_GRADE.fullmatch(plain(column))


def _lists_documents(table: pl.DataFrame, width: int) -> bool:
    """Tell whether the lines are `topic doc doc …`, with numbers for documents.

    A list has a line for each topic, or its numbers keep rising over the lines of a topic.
    """
    if table["c1"][0] in ("0", "Q0"):
        return False
    cells = [pl.col(f"c{place}").cast(pl.UInt64, strict=False) for place in range(1, width)]
    last = cells[-1]
    if not holds(table, last.max() > HIGHEST_USUAL_GRADE):
        return False
    if not holds(table, pl.all_horizontal(cell.is_not_null() for cell in cells)):
        return False
    rises_in_line = pl.all_horizontal(left < right for left, right in pairwise(cells))
    rises_from_line_above = (cells[0] > last.shift().over("c0")).fill_null(True)
    return holds(table, pl.col("c0").is_unique()) or holds(
        table, rises_in_line & rises_from_line_above
    )


def _three(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    ranks = pl.col("c2") == pl.int_range(1, pl.len() + 1).over("c0").cast(pl.String)
    if len(table) >= RANKS_PER_TOPIC * table["c0"].n_unique() and holds(table, ranks):
        raise source.error(
            None, f"the last column counts ranks. {SWAPPED} If not, give {OPTION} topic,doc,grade."
        )
    return table.select("line", topic="c0", doc="c1", grade="c2")


def _four(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    ends_in_zeros = (number("c2") == 0) & (number("c3") == 0)
    if holds(table.head(1), ends_in_zeros) and holds(table, ends_in_zeros):
        return table.select("line", topic="c0", doc="c1", grade=pl.lit("1"))  # CACM's form
    if _second_holds_documents(table):
        raise source.error(
            None,
            "the documents seem to be in the second column, not as in `topic 0 doc grade`. "
            f"If the file is a run, the arguments are swapped. If not: {REMEDY}",
        )
    return table.select("line", topic="c0", subtopic="c1", doc="c2", grade="c3")


def _second_holds_documents(table: pl.DataFrame) -> bool:
    """Tell whether the second column is more like document ids than the third, which is all numbers."""
    is_one_value = (table["c1"] == table["c1"][0]).all()
    is_constant = is_one_value or holds(table, pl.col("c1").n_unique().over("c0") == 1)
    if is_constant or not holds(table, number("c2").is_not_null()):
        return False
    if holds(table, pl.col("c1").str.contains(ITERATION)):
        has_fractions = not holds(table, number("c3") % 1 == 0)
        return has_fractions and holds(table, counts_ranks("c2"))
    return holds(table, pl.struct("c0", "c1").is_unique())


def _five(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    has_iteration = holds(table, pl.col("c1").is_in(["0", "Q0"]))
    are_whole = (number("c2") % 1 == 0) & (number("c3") % 1 == 0)
    is_prels = are_whole & number("c4").is_between(0, 1) & pl.struct("c0", "c1").is_unique()
    if has_iteration or not holds(table, is_prels):
        raise source.error(
            None,
            f"the five columns do not fit the prels format, `topic doc grade method probability`. {REMEDY}",
        )
    log.warning(
        "Read %s as prels: `topic doc grade method probability`. The probabilities are not used.",
        source.name,
    )
    return table.select("line", topic="c0", doc="c1", grade="c2")
