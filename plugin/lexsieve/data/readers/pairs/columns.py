"""Files of columns without names, read without a Python object per line."""

import re

import polars as pl

from lexsieve.data.readers.roles import DOC_NAMES, QUERY_NAMES, TOPIC_NAMES
from lexsieve.io.delimited import cells
from lexsieve.io.source import Source
from lexsieve.io.values import find_column

MOST_COLUMNS = 7
NUMBER = r"[-+]?[\d.,]+"
# Judgements in which a space separates columns, even if tabs separate the others.
SPACED_LAYOUTS = re.compile(
    rf"\S+\s+(Q0|{NUMBER})\s+\S+\s+{NUMBER}"  # topic 0 doc grade
    r"|\S+\s+\S+\s+0\s+0(\.0*)?"  # topic doc 0 0
    rf"|\S+\s+(?!0\s)\S+(\s+{NUMBER}){{3}}"  # prels
)


def read_columns(source: Source, width: int | None = None) -> tuple[list[str], pl.DataFrame]:
    """Read the header, if any, and a table of `line` and the columns `c0`, `c1`, … as text.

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
    return (first, table[1:]) if len(table) > 1 and _is_header(first, table[1:]) else ([], table)


def _is_header(first: list[str], rest: pl.DataFrame) -> bool:
    """Tell whether the first line names the columns. Two words may also be two ids."""
    if len(first) < 2 or any(cell.lstrip("-+.")[:1].isdigit() for cell in first):
        return False
    if find_column(first, (*TOPIC_NAMES, *QUERY_NAMES)) and find_column(first, DOC_NAMES):
        return True
    if len(first) > 2:  # then it must have a word where the next line has a number
        return any(cell and cell.lstrip("-+.")[:1].isdigit() for cell in rest.drop("line").row(0))
    return not re.search(r"\d", "".join(first)) and rest["c0"].str.contains(r"\d").all()


def _separator(head: str, width: int | None) -> str:
    """Find what separates the columns. A space stands for any mix of spaces and tabs."""
    lines = [line.strip() for line in head[:10_000].split("\n")]
    lines = [line for line in lines[:-1] or lines if line and not line.startswith("#")]
    widths = {width} if width else {3, 4}
    if not width and all(re.fullmatch(r"[^\s;|,]+[;|,][^\s;|,]+", line) for line in lines):
        widths = {2}

    tabbed_widths = {line.count("\t") + 1 for line in lines}
    if len(tabbed_widths) == 1 and tabbed_widths <= widths:
        has_spaces = any(" " in line for line in lines)
        is_mixed = not width and all(map(SPACED_LAYOUTS.fullmatch, lines))
        return "\t" if has_spaces and not is_mixed else " "
    for separator in ";|,":
        if any(line.count(separator) + 1 < min(widths) for line in lines):
            continue
        # In `1 0 a,b,c 1` the commas belong to an id.
        ends_in_own_cell = any(len(line.rpartition(separator)[2].split()) < 2 for line in lines)
        is_spaced = all(len(line.replace(separator + " ", "").split()) > 3 for line in lines)
        if ends_in_own_cell and (width or not is_spaced):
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
        {"line": line, **dict(zip(columns, map(str.strip, row), strict=False))}
        for line, row in cells(source, delimiter)
        if not row[0].startswith("#")
    ]
    return pl.DataFrame(records, {"line": pl.UInt32()} | dict.fromkeys(columns, pl.String()))
