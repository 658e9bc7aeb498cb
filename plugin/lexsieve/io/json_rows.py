"""Rows from JSON: an object a line, an array of objects, or an object that wraps such an array."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from lexsieve.core.errors import some
from lexsieve.io.origin import Origin
from lexsieve.io.source import Source
from lexsieve.io.values import IsHeader, Row, Rows

OPENS_JSON = re.compile(r'\s*+(\{\s*+["}]|\[\s*+[\[\]{"\d-])')
OPENS_OBJECTS = re.compile(r'\s*+(\[\s*+)?\{\s*+("|\Z)')
FIRST_TWO_LINES = re.compile(r"\s*+(.++)\n\s*+(.++)")
MAX_WRAPPERS = 4


def is_json(source: Source) -> bool:
    return bool(OPENS_OBJECTS.match(source.head))


def json_value(source: Source) -> Any:
    """Read the whole file as one JSON value, or return None if it is not one.

    The source can still be read afterwards. JSON Lines of a single line are one value.
    """
    if not OPENS_JSON.match(source.head) or _has_a_value_a_line(source):
        return None
    return decoded_or_none(source.text())


def json_rows(source: Source, is_header: IsHeader = lambda _: True) -> Rows:
    """Yield a JSON file's objects. `is_header` tells a row from an object that wraps the rows."""
    if _has_a_value_a_line(source):
        return line_rows(source, source.lines())
    whole = _decode_at(source, 1, source.text()) if source.text().strip() else []
    return ((1, _as_row(source, 1, item)) for item in rows_within(source, whole, is_header))


def line_rows(source: Origin, lines: Iterable[tuple[int, str]]) -> Rows:
    """Yield the object on each of these numbered lines."""
    decode = msgspec.json.Decoder(dict).decode
    for line, text in lines:
        try:
            row = decode(text)
        except (ValueError, RecursionError):
            if not text.strip():
                continue
            row = _as_row(source, line, _decode_at(source, line, text))
        yield line, row


def _as_row(source: Origin, line: int, value: Any) -> Row:
    if not isinstance(value, dict):
        raise source.error(line, "not a JSON object. Write one object per line.")
    return value


def _has_a_value_a_line(source: Source) -> bool:
    lines = FIRST_TWO_LINES.match(source.head)
    if not lines:
        return False
    first, second = lines[1].rstrip(), lines[2]
    if decoded_or_none(first) is not None:
        return True
    # JSON Lines with a broken first line must get their error at that line.
    goes_on = first.startswith("[") or first.endswith(("[", ",", "{"))
    return not goes_on and isinstance(decoded_or_none(second), dict)


def rows_within(source: Origin, whole: Any, is_header: IsHeader) -> list[Any]:
    """Find the rows in one JSON value: its items, the list that it wraps, or itself."""
    if isinstance(whole, list):
        return whole
    if not isinstance(whole, dict):
        return [whole]
    arrays = dict(_arrays_of_objects(whole))
    fitting = {name: array for name, array in arrays.items() if is_header(list(array[0]))}
    outside = [name for name in whole if name not in fitting]
    if is_header(outside) or not arrays:
        return [whole]
    choices = fitting or arrays
    if len(choices) > 1:
        problem = f"several lists could hold the rows ({some(choices)})."
        raise source.error(None, f"{problem} Save the list that you mean as a file of its own.")
    return next(iter(choices.values()))


def _arrays_of_objects(wrapper: Row, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Row]]]:
    for name, value in wrapper.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield ".".join((*path, name)), value
        elif isinstance(value, dict) and len(path) < MAX_WRAPPERS:
            yield from _arrays_of_objects(value, (*path, name))


def _decode_at(source: Origin, line: int, text: str) -> Any:
    try:
        return _decode(text)
    except (ValueError, RecursionError) as error:
        problem = f"not valid JSON ({getattr(error, 'msg', 'too deep or too long')})"
        line += getattr(error, "lineno", 1) - 1
        raise source.error(line, f"{problem}. Write one whole object per line.") from None


def decoded_or_none(text: str) -> Any:
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        return None


def _decode(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        # Exports hold NaN, raw tabs, and half of an emoji where a post was cut off.
        value = json.loads(text, strict=False)
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
