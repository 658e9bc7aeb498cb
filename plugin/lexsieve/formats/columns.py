"""Files of white-space separated columns, read without a Python object per line."""

from collections.abc import Callable
from typing import Any

import polars as pl

from lexsieve.formats.ids import trec_id
from lexsieve.formats.source import Source

MOST_COLUMNS = 7


def read_columns(source: Source, keep_spaces: bool = False) -> pl.DataFrame:
    """Columns `c0`, `c1`, … as text, and `line`. Blank lines, comments and a header are left out.

    With `keep_spaces`, a file in which tabs part all columns may have spaces in its ids.
    """
    tabbed = keep_spaces and _is_tabbed(source.head)
    table = pl.concat(_split(block, first, tabbed) for first, block in source.blocks())
    if table.is_empty():
        raise source.error(None, "this file is empty. Check the path.")
    first = [cell for cell in table.drop("line").row(0) if cell]
    is_header = len(first) >= 3 and not any(cell.lstrip("-+.")[:1].isdigit() for cell in first)
    return table[1:] if is_header and len(table) > 1 else table


def _is_tabbed(head: str) -> bool:
    lines = [line.strip() for line in head[:10_000].split("\n")[:-1] if line.strip()]
    return {line.count("\t") for line in lines} in ({2}, {3}) and any(" " in line for line in lines)


def _split(block: str, first: int, tabbed: bool) -> pl.DataFrame:
    line = pl.col("text")
    if tabbed:
        line = line.str.replace_all(r" *\t *", "\t").str.strip_chars()
    else:
        block = block.replace("\t", " ").replace("\xa0", " ")
        line = (line.str.replace_all("  +", " ") if "  " in block else line).str.strip_chars()
    names = [f"c{number}" for number in range(MOST_COLUMNS)]
    lines = pl.Series("text", [block]).str.split("\n")[0].alias("text")
    return (
        lines.to_frame()
        .with_row_index("line", first)
        .with_columns(line)
        .filter(pl.col("text") != "", ~pl.col("text").str.starts_with("#"))
        .select(
            "line",
            pl.col("text")
            .str.splitn("\t" if tabbed else " ", MOST_COLUMNS)
            .struct.rename_fields(names),
        )
        .unnest("text")
    )


def width_of(table: pl.DataFrame) -> int:
    """How many columns the first line has."""
    return sum(cell is not None for cell in table.drop("line").row(0))


def refuse(
    source: Source, table: pl.DataFrame, wrong: pl.Expr, problem: Callable[[dict[str, Any]], str]
) -> None:
    """Raise for the first line where `wrong` holds."""
    for row in table.filter(wrong).head(1).iter_rows(named=True):
        raise source.error(row["line"], problem(row))


def trec_ids(column: pl.Series) -> pl.Series:
    spaced = column.filter(column.str.contains(r"[\s\x1c-\x1f]")).unique()
    return column.replace({name: trec_id(name) for name in spaced}) if len(spaced) else column
