"""Documents from files, folders, archives and iterables, as one checked stream."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from lexsieve.core.errors import some, unknown
from lexsieve.core.inputs import STDIN, InMemory, Inputs, paths_in
from lexsieve.core.progress import log
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.annif import subjects_in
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
from lexsieve.data.readers.documents.json_shapes import document_row, is_document_line
from lexsieve.data.readers.documents.memory import memory_documents
from lexsieve.io.feed import Feed, is_stdin_a_pipe
from lexsieve.io.json_rows import line_rows
from lexsieve.io.markup import without_markup
from lexsieve.io.memory import MemorySource, separate_inputs, with_paths_listed
from lexsieve.io.origin import Origin
from lexsieve.io.source import Source, check_exists
from lexsieve.io.values import Row

Placed = Iterator[tuple[Document, Origin, int]]  # each with its origin and line
IN_MEMORY = "the documents"


def read_documents(
    inputs: Inputs | InMemory,
    layout: Layout | None = None,
    repeats: Repeats = "refuse",
    may_lack_text: bool = False,
) -> Iterator[Document]:
    """Read documents lazily and in order, from files, folders, archives or data in memory.

    Args:
        inputs: A path or several, where `-` is standard input. Or a DataFrame, a dict by id, or
            an iterable of dicts, named tuples or `Document`s.
        layout: How to read them, where their content does not settle it.
        repeats: Where an id recurs, whether to `refuse` two different documents, to take the
            `first`, or to `keep` all, as in a feed.
        may_lack_text: Whether they are whole rows, which need not have any text field.
    """
    layout = layout or Layout()
    if layout.doc_format and layout.doc_format not in FORMATS:
        raise unknown("document format", layout.doc_format, FORMATS)
    items = separate_inputs(inputs)
    reader = _Reader(layout, len(items) == 1, may_lack_text)
    streams = [reader.stream(item) for item in items]
    where = some(paths_in(items)) or IN_MEMORY
    documents = without_repeats(chain.from_iterable(streams), repeats)
    return reader.audited(documents if layout.keep_markup else _all_cleaned(documents), where)


class _Reader:
    """One pass over the inputs, with what is to be reported at its end."""

    def __init__(self, layout: Layout, is_one_input: bool, may_lack_text: bool) -> None:
        self._layout, self._read = layout, document_reader(layout)
        self._leave_out, self._audit = LeaveOut(layout.leave_out), Audit(layout, may_lack_text)
        self._is_one_input = is_one_input

    def stream(self, item: str | InMemory) -> Placed:
        """Check an input at once, as far as that is possible, and return its documents lazily."""
        if isinstance(item, InMemory):
            return self._in_memory(item)
        self._audit.has_files = True
        path, format = Path(item), self._layout.doc_format
        if item == STDIN:
            return self._stdin(DocumentFile(item, "stdin", "stdin", format))
        check_exists(path, item, "file or folder")
        if path.is_dir():
            return self._folder(path, item)
        file = DocumentFile(item, item, document_id(Path(path.name)), format)
        return self._file(file, may_be_archive=True)

    def audited(self, documents: Iterator[Document], where: str) -> Iterator[Document]:
        """Pass documents on, and at their end say what was left out or could not be applied."""
        yield from self._audit.watched(documents)
        if unmatched := sorted(self._leave_out.unmatched):
            log.warning("--leave-out %s matches no file or folder in %s.", some(unmatched), where)
        self._audit.finish(where)

    def _in_memory(self, item: InMemory) -> Placed:
        source = MemorySource(item.data, IN_MEMORY)
        if source.frame and self._is_one_input:
            self._audit.check_header(source.frame.header, IN_MEMORY)
        if not (source.frame or isinstance(item.data, list | tuple | Mapping)):
            return self._iterable(item)
        placed = self._memory_rows(source)
        first = list(islice(placed, 1))  # so that a fault of every row is raised at the call
        return chain(first, placed)

    def _iterable(self, given: InMemory) -> Placed:
        for item in with_paths_listed(given):
            if isinstance(item, str):
                yield from self.stream(item)
            else:
                yield from self._memory_rows(MemorySource(item.data, IN_MEMORY))

    def _memory_rows(self, source: MemorySource) -> Placed:
        for number, item in memory_documents(source, self._layout):
            document = item if isinstance(item, Document) else self._document(item, source, number)
            yield document, source, number

    def _folder(self, folder: Path, name: str) -> Placed:
        files = document_files(folder, name, self._layout, self._leave_out)
        return chain.from_iterable(map(self._file, files))

    def _stdin(self, file: DocumentFile) -> Placed:
        """Read JSON Lines from a pipe as they arrive, and anything else as a file."""
        layout, feed = self._layout, Feed() if is_stdin_a_pipe() else None
        if not (
            feed and file.format in (None, "jsonl") and is_document_line(feed.first_line, layout)
        ):
            yield from self._file(
                file, may_be_archive=True, stdin=feed.from_start() if feed else None
            )
            return
        for line, row in line_rows(feed, feed.lines(layout.encoding)):
            document = self._document(document_row(row, feed, line, layout), feed, line)
            document.ends_burst = feed.has_paused
            yield document, feed, line

    def _file(
        self, file: DocumentFile, may_be_archive: bool = False, stdin: IO[bytes] | None = None
    ) -> Placed:
        origin = Origin(file.name)  # unlike the source, it holds no text
        known: Row = {"id": file.id}
        if file.subjects:
            known["descriptors"] = subjects_in(file.subjects, self._layout.encoding)
        if file.format and file.text is not None:
            row = known | WHOLE_FILE[file.format](file.text)
            yield self._document(row, origin, 1), origin, 1
            return
        with Source(file.path, self._layout.encoding, file.name, stdin) as source:
            if may_be_archive and source.folder:
                yield from self._folder(source.folder, file.name)
                return
            format = file.format or recognise(source, self._layout)
            is_whole, is_binary = format in WHOLE_FILE, source.is_binary_table
            if is_whole and not file.format:
                if not source.head.strip():
                    return
                if format == "page":
                    log.warning(
                        "%s was read as one document, even if it holds several records.",
                        file.name,
                    )
            for line, row in FORMATS[format].rows(source, self._layout):
                document = self._document(known | row if is_whole else row, origin, line)
                if is_binary:  # text was measured as it was decoded
                    source.check_length(line, len(document.text))
                yield document, origin, line

    def _document(self, row: Row, origin: Origin, line: int) -> Document:
        try:
            document = self._read(row)
        except ValueError as error:
            raise origin.error(line, str(error)) from None
        self._audit.see_row(row)
        return document


def _all_cleaned(documents: Iterator[Document]) -> Iterator[Document]:
    """Remove the markup from documents' fields, and say how many had some."""
    count = 0
    for document in documents:
        plain = cleaned(document)
        count += int(plain is not document)
        yield plain
    if count:
        message = "Removed HTML or XML markup from %d document(s). --keep-markup keeps the markup."
        log.warning(message, count)


def cleaned(document: Document) -> Document:
    """Remove the markup from a document's fields. One that has none is returned as it is."""
    whole = "".join(document.fields.values())
    if document.is_clean or not ("<" in whole or "&" in whole):
        return document
    fields = {name: without_markup(text) for name, text in document.fields.items()}
    if fields == document.fields:
        return document
    return replace(document, fields=fields, row=document.as_row(), is_clean=True)
