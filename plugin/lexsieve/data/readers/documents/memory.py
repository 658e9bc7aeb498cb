"""Documents in memory: a DataFrame, a dict, or an iterable of rows or of `Document`s."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import document_id_of, find_columns
from lexsieve.data.readers.documents.json_shapes import dict_documents, unwrapped_hit
from lexsieve.io.memory import MemorySource
from lexsieve.io.values import Row, builtin_value, find_column, text_of


def memory_documents(source: MemorySource, layout: Layout) -> Iterator[tuple[int, Row | Document]]:
    """Yield each document with its number, as a row unless it was given as a `Document`."""
    if source.value is not None:
        yield from ((number, unwrapped_hit(row)) for number, row in dict_documents(source, layout))
        return
    frame = source.frame
    index = frame.index if frame and not find_columns(layout, frame.header).id else None
    for number, item in source.items():
        if isinstance(item, Document):
            yield number, _with_fields(_as_text(item, source, number), layout.text_fields)
        else:
            row = unwrapped_hit(source.row(number, item))
            yield number, {"id": row[index], **row} if index else row


def _as_text(document: Document, source: MemorySource, number: int) -> Document:
    """Make text of a document's id and fields, as of a row's."""
    if not isinstance(document.fields, Mapping):
        raise source.error(
            number, 'the fields of this document have no names. Write the document as {"text": …}.'
        )
    try:
        name = document_id_of(builtin_value(document.id), "id")
    except ValueError as error:
        raise source.error(number, str(error)) from None
    if name == document.id and all(isinstance(text, str) for text in document.fields.values()):
        return document
    fields = {field: text_of(value) for field, value in builtin_value(document.fields).items()}
    return replace(document, id=name, fields=fields)


def _with_fields(document: Document, wanted: Sequence[str]) -> Document:
    if not wanted:
        return document
    names = filter(None, (find_column(document.fields, [name]) for name in wanted))
    fields = {name: document.fields[name] for name in names}
    return replace(document, fields=fields, row=document.as_row())
