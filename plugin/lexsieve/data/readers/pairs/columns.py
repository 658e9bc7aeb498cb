"""Files of columns without names, read without a Python object per line."""

import re
from collections.abc import Callable
from typing import Any

import polars as pl

from lexsieve.io import rows
from lexsieve.io.origin import Origin
from lexsieve.io.source import Source

MOST_COLUMNS = 7
NUMBER = r"[-+]?[\d.,]+"
# Judgements in which a space separates columns, even if tabs separate the others.
SPACED_LAYOUTS = re.compile(
    rf"\S+\s+(Q0|{NUMBER})\s+\S+\s+{NUMBER}"  # topic 0 doc grade
    r"|\S+\s+\S+\s+0\s+0(\.0*)?"  # topic doc 0 0
    rf"|\S+\s+(?!0\s)\S+(\s+{NUMBER}){{3}}"  # prels
)


def read_columns(source: Source, width: int | None = None) -> tuple[list[str], pl.DataFrame]:
    """The header, if any, and a table of `line` and the columns `c0`, `c1`, … as text.

    Blank lines and comments are skipped. A known `width` helps to find the separator.
    """
    separator = _separator(source.head, width)
    columns = [f"c{number}" for number in range(max(MOST_COLUMNS, (width or 0) + 1))]
    if source.head.startswith('"') and "\t" in source.head[:1000]:  # a spreadsheet's quoted cells
        table = _delimited(source, "\t", columns)
    elif separator.isspace():
        table = pl.concat(_split(*block, separator, columns) for block in source.blocks())
    else:
        table = _delimited(source, separator, columns)
    if table.is_empty():
        raise source.error(None, "this file is empty. Check the path.")
    first = [cell for cell in table.drop("line").row(0) if cell]
    is_header = len(first) >= 3 and not any(cell.lstrip("-+.")[:1].isdigit() for cell in first)
    return (first, table[1:]) if is_header and len(table) > 1 else ([], table)


def _separator(head: str, width: int | None) -> str:
    """What separates the columns. A space stands for any mix of spaces and tabs."""
    lines = [line.strip() for line in head[:10_000].split("\n")]
    lines = [line for line in lines[:-1] or lines if line and not line.startswith("#")]
    widths = {width} if width else {3, 4}

    def fits(separator: str) -> bool:
        counts = {line.count(separator) + 1 for line in lines}
        return len(counts) == 1 and counts <= widths

    if fits("\t"):
        has_spaces = any(" " in line for line in lines)
        is_mixed = not width and all(map(SPACED_LAYOUTS.fullmatch, lines))
        return "\t" if has_spaces and not is_mixed else " "
    for separator in ";|,":
        is_on_every_line = all(line.count(separator) >= min(widths) - 1 for line in lines)
        # In `1 0 a,b,c 1` the commas belong to an id.
        ends_in_own_cell = any(len(line.rpartition(separator)[2].split()) < 2 for line in lines)
        is_spaced = all(len(line.replace(separator + " ", "").split()) > 3 for line in lines)
        if is_on_every_line and ends_in_own_cell and (width or not is_spaced):
            return separator
    return " "


def _split(first: int, block: str, separator: str, columns: list[str]) -> pl.DataFrame:
    line = pl.col("text")
    if separator == "\t":
        line = line.str.replace_all(r" *\t *", "\t").str.strip_chars()
    else:
        block = block.replace("\t", " ").replace("\xa0", " ")
        line = (line.str.replace_all("  +", " ") if "  " in block else line).str.strip_chars()
    lines = pl.Series("text", [block]).str.split("\n")[0].alias("text")
    cells = pl.col("text").str.splitn(separator, len(columns)).struct.rename_fields(columns)
    return (
        lines.to_frame()
        .with_row_index("line", first)
        .with_columns(line)
        .filter(pl.col("text") != "", ~pl.col("text").str.starts_with("#"))
        .select("line", cells)
        .unnest("text")
    )


def _delimited(source: Source, delimiter: str, columns: list[str]) -> pl.DataFrame:
    records = [
        {"line": line, **dict(zip(columns, map(str.strip, cells), strict=False))}
        for line, cells in rows.cells(source, delimiter)
        if not cells[0].startswith("#")
    ]
    return pl.DataFrame(records, {"line": pl.UInt32()} | dict.fromkeys(columns, pl.String()))


def width_of(table: pl.DataFrame) -> int:
    """How many columns the first line has."""
    return sum(cell is not None for cell in table.drop("line").row(0))


def is_not_of_width(width: int) -> pl.Expr:
    return pl.col(f"c{width - 1}").is_null() | pl.col(f"c{width}").is_not_null()


def refuse(
    source: Origin, table: pl.DataFrame, wrong: pl.Expr, problem: Callable[[dict[str, Any]], str]
) -> None:
    """Raise for the first line where `wrong` holds."""
    for row in table.filter(wrong).head(1).iter_rows(named=True):
        raise source.error(row["line"], problem(row))


def refuse_uneven(source: Origin, table: pl.DataFrame, remedy: str) -> None:
    """Raise for the first line with more or fewer columns than the first."""
    width = width_of(table)
    problem = f"not {width} columns like the first line. {remedy}"
    refuse(source, table, is_not_of_width(width), lambda _: problem)


def holds(table: pl.DataFrame, condition: pl.Expr) -> bool:
    """Whether the condition is true on every row. A null is not true."""
    return bool(table.select(condition.fill_null(False).all()).item())


def number(column: str) -> pl.Expr:
    """A column of text as numbers, with a decimal point or comma. Anything else is null."""
    text = pl.col(column).str.replace(",", ".", literal=True)
    return text.cast(pl.Float64, strict=False).fill_nan(None)


def counts_ranks(column: str, topic: str = "c0") -> pl.Expr:
    """Whether a topic's values are 1 to n, or 0 to n - 1, in any order."""
    value = number(column)
    offset = value.min().clip(0, 1)
    return (value.sort() == pl.int_range(pl.len()) + offset).fill_null(False).all().over(topic)
