"""Documents from files, folders and iterables, as one checked stream."""

from collections.abc import Iterable, Iterator
from itertools import chain
from os import PathLike

from lexsieve.core.errors import LexsieveError, some, unknown
from lexsieve.formats import rows
from lexsieve.formats.document import Document, Layout
from lexsieve.formats.document_formats import (
    FORMATS,
    recognise,
)
from lexsieve.formats.duplicates import Repeats, without_repeats
from lexsieve.formats.folders import (
    DocumentFile,
    document_files,
)
from lexsieve.formats.source import FilePath, Source

Input = FilePath | Iterable[Document]


def read_documents(
    inputs: Iterable[Input], layout: Layout | None = None, repeats: Repeats = "refuse"
) -> Iterator[Document]:
    """The documents of these files and folders, in order. `-` is standard input.

    An input may also be an iterable of documents.
    """
    layout = layout or Layout()
    if layout.doc_format and layout.doc_format not in FORMATS:
        raise unknown("document format", layout.doc_format, FORMATS)
    readers, names = [], []
    for item in inputs:
        if isinstance(item, str | PathLike):
            readers += [_read(file, layout) for file in document_files(item, layout)]
            names.append(str(item))
        else:
            readers.append(
                (document, "the documents", line) for line, document in enumerate(item, 1)
            )
    return _with_fields(
        without_repeats(chain.from_iterable(readers), repeats), layout, some(names) or "the input"
    )


def _with_fields(documents: Iterator[Document], layout: Layout, where: str) -> Iterator[Document]:
    found: set[str] = set()
    for document in documents:
        found.update(document.fields)
        yield document
    if missing := [name for name in layout.text_fields if not rows.find_column(found, [name])]:
        raise LexsieveError(
            f"no document in {where} has the field {some(missing)}. Check --text-fields."
        )
    if not found:
        raise LexsieveError(
            f"no text in {where}. Check the file, or name its fields with --text-fields."
        )


def _read(file: DocumentFile, layout: Layout) -> Iterator[tuple[Document, str, int]]:
    with Source(file.path, layout.encoding) as source:
        format = file.format or recognise(source, layout)
        if format == "text" and not file.format and not source.head.strip():
            return
        read = layout.reader()
        for line, row in FORMATS[format].rows(source, layout):
            if format == "text":
                row = {"id": file.name, **row}
            try:
                document = read(row)
            except ValueError as error:
                raise source.error(line, str(error)) from None
            yield document, source.name, line
