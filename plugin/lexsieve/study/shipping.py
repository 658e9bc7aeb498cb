"""Rewritten documents in the shapes that other indexers take."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexsieve.core.inputs import FilePath, listed
from lexsieve.corpus.shard import Shard
from lexsieve.data.document import Document
from lexsieve.engines.opensearch.bodies import (
    DESCRIPTORS,
    ORIGINAL,
    default_mapping,
    read_mapping,
    shipping_mapping,
)
from lexsieve.io.rows import Row
from lexsieve.rewriting.context import Context

FORMATS = ("contents", "jsonl", "bulk")


class Rewrite(NamedTuple):
    """One shard's result, with an item for each document."""

    ids: list[str]
    fields: list[dict[str, str]]
    descriptors: list[dict[str, str]] | None
    before: Shard | None  # where whole rows are wanted


def rows_of(
    result: Rewrite,
    sources: list[Document] | None,
    context: Context,
    format: str,
    keep_original: bool,
) -> Iterator[Row]:
    """`sources` have the rows as they were read. A store has kept only their text."""
    if result.before:
        pairs = zip(sources or result.before.documents(), result.fields, strict=True)
        rows = [_changed(document, fields, context, keep_original) for document, fields in pairs]
    else:
        rows = [
            {"id": name, **fields} for name, fields in zip(result.ids, result.fields, strict=True)
        ]
    for row, added in zip(rows, result.descriptors or (), strict=False):
        own = row.get(DESCRIPTORS) or []
        row[DESCRIPTORS] = list(dict.fromkeys([*(own if isinstance(own, list) else [own]), *added]))
    for name, row in zip(result.ids, rows, strict=True):
        if format == "bulk":
            row.pop("_id", None)
            yield {"index": {"_id": name}}
        yield row


def _changed(
    document: Document, fields: dict[str, str], context: Context, keep_original: bool
) -> Row:
    row = dict(document.row or {"id": document.id, **document.fields})
    for name, text in fields.items():
        if context.rewrites(name) and (text or document.fields.get(name)):  # a null stays one
            row |= {name + ORIGINAL: row.get(name)} if keep_original else {}
            row[name] = text
    return row


def mapping_for(
    rewrite_fields: Sequence[str] = ("title", "text"), mapping: FilePath | None = None
) -> Row:
    """The index body for rows rewritten with `keep_original`: a team's own, or ours, extended."""
    body = read_mapping(mapping) if mapping else default_mapping("porter", None, None)
    return shipping_mapping(body, listed(rewrite_fields))
