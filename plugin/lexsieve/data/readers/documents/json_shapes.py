"""The shapes of JSON that only documents have: objects keyed by id, and Elasticsearch's hits."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from lexsieve.core.errors import excerpt
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import find_columns
from lexsieve.data.readers.documents.tables import id_of_line
from lexsieve.io.json_rows import decoded_or_none, json_rows, json_value
from lexsieve.io.memory import MemorySource
from lexsieve.io.origin import Origin
from lexsieve.io.rows import memory_rows
from lexsieve.io.source import Source
from lexsieve.io.values import Row, Rows

ANNIF_KEYS = {"text", "subjects", "metadata"}


def json_documents(source: Source, layout: Layout) -> Rows:
    """Yield a row for each document of a JSON or JSON Lines file."""
    is_object = source.head.lstrip().startswith("{") and source.suffix not in ("jsonl", "ndjson")
    whole = json_value(source) if is_object else None
    if _is_keyed_by_id(whole, layout):
        _refuse_repeated_keys(source)
        yield from ((1, row) for row in _keyed_rows(whole, layout))
    else:
        has_ids = False  # once a row has had one, a row without is a mistake
        for line, row in json_rows(source, partial(_is_document, layout)):
            is_as_it_is = has_ids and "_source" not in row
            yield line, row if is_as_it_is else document_row(row, source, line, layout)
            has_ids = has_ids or bool(find_columns(layout, row).id)


def document_row(row: Row, source: Origin, line: int, layout: Layout) -> Row:
    """Unwrap one of Elasticsearch's hits, or give an id to one of Annif's rows, which need none."""
    if "_source" in row:
        return unwrapped_hit(row)
    is_annifs = "text" in row and row.keys() <= ANNIF_KEYS and not layout.id_field
    return {"id": id_of_line(source, line), **row} if is_annifs else row


def is_document_line(line: bytes, layout: Layout) -> bool:
    """Tell whether a line of bytes is the whole JSON object of one document."""
    row = decoded_or_none(line.decode("utf-8-sig", "replace"))
    if not isinstance(row, dict):
        return False
    return bool(find_columns(layout, document_row(row, Origin(""), 1, layout)).id)


def dict_documents(source: MemorySource, layout: Layout) -> Rows:
    """Yield a row for each document of a dict, which may have any shape that a JSON object may."""
    if _is_keyed_by_id(source.value, layout) or not source.value:
        return enumerate(_keyed_rows(source.value, layout), 1)
    return memory_rows(source, partial(_is_document, layout))


def unwrapped_hit(row: Row) -> Row:
    """Give the document inside one of Elasticsearch's hits. Any other row stays as it is."""
    if not isinstance(row.get("_source"), dict):
        return row
    return {"_id": row["_id"], **row["_source"]} if "_id" in row else row["_source"]


def _is_document(layout: Layout, names: Sequence[str]) -> bool:
    found = find_columns(layout, names)
    return "_source" in names or bool(found.text and (found.id or set(names) <= ANNIF_KEYS))


def _keyed_rows(whole: Any, layout: Layout) -> Iterator[Row]:
    for name, value in whole.items():
        row = value if isinstance(value, dict) else {"text": value}
        yield row if find_columns(layout, row).id else {"id": name, **row}


def _is_keyed_by_id(whole: Any, layout: Layout) -> bool:
    """Tell `{id: text}` and `{id: {title, text}}` from one document, and from a wrapper."""
    if not isinstance(whole, dict):
        return False
    found = find_columns(layout, whole)
    if found.id or found.text:
        return False
    values = whole.values()
    if all(isinstance(value, dict) for value in values):
        return any(find_columns(layout, value).text for value in values)
    return all(isinstance(value, str | None) for value in values)


def _refuse_repeated_keys(source: Source) -> None:
    """Refuse a key with two values, of which a JSON parser would quietly keep the last."""
    pairs = json.loads(source.text(), object_pairs_hook=tuple, strict=False)
    first_value: dict[str, Any] = {}
    for name, value in pairs:
        if first_value.setdefault(name, value) != value:
            problem = (
                f"the id {excerpt(name)} belongs to two documents. Give each document its own id."
            )
            raise source.error(None, problem)
