"""CSV in which users' text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
QUOTED_FORMULA = r"^'(\s*[-=+@])"


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Write rows as CSV, with a quote before text that a spreadsheet would run as a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        value = value.replace("\r", " ")
        return "'" + value if value.lstrip().startswith(FORMULA_STARTS) else value
    return "" if isinstance(value, float) and not math.isfinite(value) else value


def typed_text(cell: str) -> str:
    """Strip a cell of the quote that keeps it from being a formula."""
    return re.sub(QUOTED_FORMULA, r"\1", cell.strip())
