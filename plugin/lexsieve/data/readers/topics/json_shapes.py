"""Topics in JSON that is not simply an object for each topic."""

from collections.abc import Iterator
from typing import Any

from lexsieve.core.errors import some
from lexsieve.data.readers.roles import TOPIC_NAMES, Roles, names
from lexsieve.data.readers.topics.fields import FIELDS, ID_NAMES, TEXT_NAMES
from lexsieve.io.memory import MemorySource, is_nested
from lexsieve.io.origin import Origin
from lexsieve.io.rows import AnySource, whole_value
from lexsieve.io.values import Row, Rows, find_column, find_value, text_of

NO_LINE = 0  # a part of one JSON value has no line of its own


def nested_rows(source: AnySource, roles: Roles) -> Rows | None:
    """Read the topics of a dict or of one JSON value, or return None if `named_rows` reads it."""
    value = _unwrapped(whole_value(source))
    known_keys = (*TEXT_NAMES, *ID_NAMES, *roles.by_name.values())
    if isinstance(value, list):
        return _listed_rows(source, value, roles)
    if not isinstance(value, dict) or _wraps_rows(value):
        return None
    is_log = all(isinstance(item, int | float) for item in value.values())
    is_record = bool(find_column(value, known_keys))
    if isinstance(source, MemorySource) and not is_nested(value):
        # A dict is no line of JSON Lines, so {"q": "dogs"} is the topic q.
        is_record = all(find_column(value, known) for known in (ID_NAMES, TEXT_NAMES))
    if is_log or not is_record:
        return _keyed_rows(source, value, roles)
    return ((NO_LINE, row) for row in _records(value))


def _unwrapped(value: Any) -> Any:
    """Find the topics in an object that also holds other things, such as a corpus or a version."""
    if not isinstance(value, dict) or find_column(value, TOPIC_NAMES):
        return value
    inner = find_value(value, names("queries topics questions"))
    return inner if isinstance(inner, dict | list) else value


def _wraps_rows(value: Row) -> bool:
    return not find_column(value, ID_NAMES) and any(map(is_table, value.values()))


def is_table(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _records(value: Row) -> Iterator[Row]:
    """Yield the rows of an object that is one topic, or a table by columns as pandas writes it."""
    columns = {
        name: dict(enumerate(cells)) if isinstance(cells, list) else cells
        for name, cells in value.items()
    }
    are_columns = (
        isinstance(cells, dict) and not find_column(map(str, cells), FIELDS["title"])
        for cells in columns.values()
    )
    if not all(are_columns):
        yield value
        return
    for key in next(iter(columns.values())):
        yield {name: cells.get(key) for name, cells in columns.items()}


def _keyed_rows(source: Origin, value: Row, roles: Roles) -> Rows:
    """Yield the rows of {id: query}, {id: {field: text}} or {query: count}."""
    for key, item in value.items():
        if isinstance(item, dict):
            yield NO_LINE, item if find_column(item, ID_NAMES) else {"id": key} | item
            continue
        if isinstance(item, list):
            raise source.error(
                None, f"{some([key])} holds a list. Write the topics as {{id: query}}."
            )
        roles.check_unused(source, "{id: query}")
        is_count = isinstance(item, int | float)
        yield NO_LINE, {"query": key, "count": item} if is_count else {"id": key, "query": item}


def _listed_rows(source: Origin, items: list[Any], roles: Roles) -> Rows:
    """Yield the rows of a JSON list of topics or of queries."""
    for place, item in enumerate(items, 1):
        if isinstance(item, str):
            roles.check_unused(source, "a JSON list of queries")
        elif not isinstance(item, dict):
            raise source.error(None, f"item {place} is neither an object nor a query.")
        yield NO_LINE, {"query": item} if isinstance(item, str) else item


def with_turns(numbered: Rows) -> Rows:
    """Make a topic of each turn of a conversation, numbered 7_1, 7_2 as in CAsT."""
    for line, row in numbered:
        turns = row.get("turn") or row.get("turns", [])
        if not is_table(turns):
            yield line, row
            continue
        conversation = text_of(find_value(row, ID_NAMES))
        for turn in turns:
            place = text_of(turn.get("number", turn.get("turn_id")))
            yield line, turn | {"_id": f"{conversation}_{place}"}
