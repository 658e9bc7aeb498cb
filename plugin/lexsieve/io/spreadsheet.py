"""CSV in which users' text stays text."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        value = value.replace("\r", " ")
        return "'" + value if value.lstrip().startswith(FORMULA_STARTS) else value
    return "" if isinstance(value, float) and not math.isfinite(value) else value


def typed_text(cell: str) -> str:
    """A cell's text without the quote that keeps it from being a formula."""
    cell = cell.strip()
    return (
        cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA_STARTS) else cell
    )
