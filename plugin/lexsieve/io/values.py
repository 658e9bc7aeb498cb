"""Rows of named values: how a column is found, and how a value becomes text."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import Any

Row = dict[str, Any]
Rows = Iterator[tuple[int, Row]]
IsHeader = Callable[[Sequence[str]], bool]
PLAIN_TYPES = {str, int, bool, type(None)}


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """Strip a column's name of case or punctuation, so that `Doc ID` is `doc_id`."""
    return re.sub(r"[\W_]+", "", name).lower()


def find_column(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """Find the column that has the earliest of these names. An exact spelling wins a tie."""
    places = _places(tuple(names))

    def preference(column: str) -> tuple[int, bool]:
        place, name = places[plain(column)]
        return place, column != name

    matching = [column for column in columns if column and plain(column) in places]
    return min(matching, key=preference) if matching else None


@lru_cache(maxsize=256)
def _places(names: tuple[str, ...]) -> dict[str, tuple[int, str]]:
    """Give the first place of each name in a list, and its spelling there, by its plain form."""
    return {plain(name): (place, name) for place, name in reversed(list(enumerate(names)))}


def find_value(row: Row, names: Iterable[str]) -> Any:
    """Give the value in the column that `find_column` finds, or None if there is none."""
    column = find_column(row, names)
    return row[column] if column else None


def text_of(value: Any) -> str:
    """Spell a value as text: nothing for null, and the items of a list or an object in a row."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return " ".join(filter(None, map(text_of, items)))
    if isinstance(value, float) and value.is_integer():  # pandas holds the id 7 as 7.0
        return str(int(value))
    if isinstance(value, float) and math.isnan(value):
        return ""
    return "" if value is None else str(value)


def cell_text(value: Any) -> str:
    """Spell what should be one value. Several keep their brackets, so as not to pass for one."""
    if isinstance(value, str):
        return value
    return str(value) if isinstance(value, dict | list) and len(value) > 1 else text_of(value)


def builtin_value(value: Any) -> Any:
    """Convert a value to Python's own types, with None for NaN, pd.NA and NaT, and text for keys."""
    if type(value) in PLAIN_TYPES:
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, Mapping):
        return {text_of(builtin_value(key)): builtin_value(item) for key, item in value.items()}
    if is_named_tuple(value):
        return builtin_value(value._asdict())
    if isinstance(value, list | tuple):
        return list(map(builtin_value, value))
    if isinstance(value, Set):
        return sorted(map(builtin_value, value), key=str)
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        return builtin_value(value.tolist())
    pandas = sys.modules.get("pandas")
    return None if pandas and (value is pandas.NA or value is pandas.NaT) else value


def is_named_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_asdict")
