"""Documents from files, folders, archives and iterables, as one checked stream."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

from lexsieve.core.errors import InputError, some, unknown
from lexsieve.core.inputs import STDIN, FilePath
from lexsieve.core.progress import log
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.audit import Audit
from lexsieve.data.readers.documents.columns import document_reader
from lexsieve.data.readers.documents.duplicates import Repeats, without_repeats
from lexsieve.data.readers.documents.folders import (
    DocumentFile,
    LeaveOut,
    document_files,
    document_id,
)
from lexsieve.data.readers.documents.formats import FORMATS, WHOLE_FILE, recognise
from lexsieve.io.markup import without_markup
from lexsieve.io.rows import Row, find_column
from lexsieve.io.source import Source

Input = FilePath | Iterable[Document]
Placed = Iterator[tuple[Document, str, int]]  # each with its file and line


def read_documents(
    inputs: Iterable[Input], layout: Layout | None = None, repeats: Repeats = "refuse"
) -> Iterator[Document]:
    """Read the documents of these files, folders and archives, in order. `-` is standard input.

    An input may also be an iterable of documents. Where an id recurs, `repeats` says whether to
    `refuse` two different documents, to take the `first`, or to `keep` all, as in a feed.
    """
    layout = layout or Layout()
    if layout.doc_format and layout.doc_format not in FORMATS:
        raise unknown("document format", layout.doc_format, FORMATS)
    inputs, reader = list(inputs), _Reader(layout)
    streams = [reader.stream(item) for item in inputs]
    where = some(str(item) for item in inputs if isinstance(item, str | PathLike)) or "the input"
    documents = without_repeats(chain.from_iterable(streams), repeats)
    return reader.audited(documents if layout.keep_markup else _cleaned(documents), where)


class _Reader:
    """One pass over the inputs, with what is to be reported at its end."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._read = layout, document_reader(layout)
        self._leave_out, self._audit = LeaveOut(layout.leave_out), Audit(layout)

    def stream(self, item: Input) -> Placed:
        """Check a path at once, and return its documents lazily."""
        if not isinstance(item, str | PathLike):
            return self._given(item)
        path, format = Path(item), self._layout.doc_format
        if item == STDIN:
            return self._file(DocumentFile(item, "stdin", "stdin", format), may_be_archive=True)
        if not path.exists():
            raise InputError(item, None, "no such file or folder. Check the path.")
        if path.is_dir():
            return self._folder(path, str(item))
        file = DocumentFile(item, str(item), document_id(Path(path.name)), format)
        return self._file(file, may_be_archive=True)

    def audited(self, documents: Iterator[Document], where: str) -> Iterator[Document]:
        for document in documents:
            self._audit.see_document(document)
            yield document
        if unmatched := sorted(self._leave_out.unmatched):
            log.warning("--leave-out %s matches no file or folder in %s.", some(unmatched), where)
        self._audit.finish(where)

    def _given(self, documents: Iterable[Document]) -> Placed:
        wanted = self._layout.text_fields
        for number, document in enumerate(documents, 1):
            if wanted:
                names = filter(None, (find_column(document.fields, [name]) for name in wanted))
                fields = {name: document.fields[name] for name in names}
                document = replace(document, fields=fields, row=document.as_row())
            yield document, "the documents", number

    def _folder(self, folder: Path, name: str) -> Placed:
        files = document_files(folder, name, self._layout, self._leave_out)
        return chain.from_iterable(map(self._file, files))

    def _file(self, file: DocumentFile, may_be_archive: bool = False) -> Placed:
        if file.format and file.text is not None:
            row = {"id": file.id, **WHOLE_FILE[file.format](file.text)}
            yield self._document(row, file, 1), file.name, 1
            return
        with Source(file.path, self._layout.encoding, file.name) as source:
            if may_be_archive and source.folder:
                yield from self._folder(source.folder, file.name)
                return
            format = file.format or recognise(source, self._layout)
            is_whole, is_binary = format in WHOLE_FILE, source.is_parquet or source.is_workbook
            if is_whole and not file.format:
                if not source.head.strip():
                    return
                if format == "page":
                    log.warning("%s was read as one document, whatever records it has.", file.name)
            for line, row in FORMATS[format].rows(source, self._layout):
                document = self._document({"id": file.id, **row} if is_whole else row, file, line)
                if is_binary:  # text was measured as it was decoded
                    source.check_length(line, len(document.text))
                yield document, file.name, line

    def _document(self, row: Row, file: DocumentFile, line: int) -> Document:
        try:
            document = self._read(row)
        except ValueError as error:
            raise InputError(file.name, line, str(error)) from None
        self._audit.see_row(row)
        return document


def _cleaned(documents: Iterator[Document]) -> Iterator[Document]:
    """Remove the markup from documents' fields, and say how many had some."""
    count = 0
    for document in documents:
        if _may_have_markup(document):
            fields = {name: without_markup(text) for name, text in document.fields.items()}
            if fields != document.fields:
                count += 1
                document = replace(document, fields=fields, row=document.as_row(), is_clean=True)
        yield document
    if count:
        message = "Removed HTML or XML markup from %d document(s). --keep-markup leaves it in."
        log.warning(message, count)


def _may_have_markup(document: Document) -> bool:
    text = "".join(document.fields.values())
    return ("<" in text or "&" in text) and not document.is_clean
