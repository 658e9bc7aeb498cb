"""Tests on whole columns of judgements and runs, and refusals that name the first faulty line."""

from collections.abc import Callable
from typing import Any

import polars as pl

from lexsieve.core.errors import excerpt
from lexsieve.io.origin import Origin


def width_of(table: pl.DataFrame) -> int:
    """Count the columns that the first line has."""
    return sum(cell is not None for cell in table.drop("line").row(0))


def is_not_of_width(width: int) -> pl.Expr:
    return pl.col(f"c{width - 1}").is_null() | pl.col(f"c{width}").is_not_null()


def refuse(
    source: Origin, table: pl.DataFrame, wrong: pl.Expr, problem: Callable[[dict[str, Any]], str]
) -> None:
    """Raise for the first line where `wrong` holds."""
    for place in table.select(wrong.arg_true().head(1)).to_series():
        row = table.row(place, named=True)
        raise source.error(row["line"], problem(row))


def refuse_uneven(source: Origin, table: pl.DataFrame, remedy: str) -> None:
    """Raise for the first line with more or fewer columns than the first."""
    width = width_of(table)
    problem = f"this line does not have {width} columns like the first line. {remedy}"
    refuse(source, table, is_not_of_width(width), lambda _: problem)


def holds(table: pl.DataFrame, condition: pl.Expr) -> bool:
    """Tell whether the condition is true on every row. A null is not true."""
    return bool(table.select(condition.fill_null(False).all()).item())


def number(column: str) -> pl.Expr:
    """Read a column of text as numbers, with a decimal point or comma. Anything else is null."""
    text = pl.col(column).str.replace(",", ".", literal=True)
    return text.cast(pl.Float64, strict=False).fill_nan(None)


def counts_ranks(column: str, topic: str = "c0") -> pl.Expr:
    """Tell whether a topic's values are 1 to n, or 0 to n - 1, in any order."""
    value = number(column)
    offset = value.min().clip(0, 1)
    return (value.sort() == pl.int_range(pl.len()) + offset).fill_null(False).all().over(topic)


def checked_numbers(source: Origin, table: pl.DataFrame, role: str, limit: float) -> pl.Series:
    """Read a column as numbers no further from zero than `limit`, and refuse anything else."""
    values = table[role].cast(pl.Float64, strict=False)
    if not values.has_nulls() and (values.abs() <= limit).all():
        return values
    text = pl.col(role)
    is_wrong = (number(role).abs() > limit).fill_null(True)
    # Among numbers without a comma, the one in 1,200 may separate decimals or thousands.
    has_comma = text.str.contains(",", literal=True)
    may_be_thousands = text.filter(has_comma).str.contains(r"^[1-9]\d{0,2},\d{3}$").all()
    is_ambiguous = has_comma & ~has_comma.all() & may_be_thousands
    remedy = "Write a number such as 2 or 0.5. An id with a space shifts the columns."
    refuse(
        source,
        table,
        is_wrong | is_ambiguous,
        lambda row: f"the {role} {excerpt(row[role])} is not a number. {remedy}",
    )
    return table.select(number(role)).to_series()


def may_repeat_pairs(table: pl.DataFrame) -> bool:
    """Tell quickly whether a topic may have a document twice. False is certain."""
    return table.select(pl.struct("topic", "doc").hash().n_unique()).item() < len(table)
