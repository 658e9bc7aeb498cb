"""Documents from files and folders, with the format of each recognised by its content."""

import fnmatch
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from lexsieve.core.errors import InputError, LexsieveError, some, unknown
from lexsieve.core.manifest import MANIFEST
from lexsieve.core.progress import log
from lexsieve.formats import rows
from lexsieve.formats.document import Document, Layout
from lexsieve.formats.duplicates import without_repeats
from lexsieve.formats.rows import Rows
from lexsieve.formats.smart import is_smart, smart_rows
from lexsieve.formats.source import STDIN, FilePath, Source
from lexsieve.formats.trec_documents import is_trec, trec_rows
from lexsieve.formats.vocabulary import without_brackets

Input = FilePath | Iterable[Document]
PACKED_SUFFIX = re.compile(r"\.(gz|bz2|z)$", re.IGNORECASE)
ANNIF_LINE = re.compile(r"\t(<[a-z]+:[^<>\s]+> *)+$", re.MULTILINE)
DOCUMENTATION = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?|.*\.dtd", re.IGNORECASE)


class Format(NamedTuple):
    recognises: Callable[[Source, Layout], object]
    rows: Callable[[Source, Layout], Rows]


def _table_rows(source: Source, layout: Layout) -> Rows:
    delimiter = rows.header_delimiter(source, layout.is_header)
    if not delimiter:
        raise source.error(
            1, "no header with id and text columns. Give --id-field and --text-fields."
        )
    for line, row in rows.table_rows(source, delimiter, layout.is_header):
        if layout.has_id(row):
            yield line, row
        else:
            yield line, {"id": _place(source, line), **row}


def _annif_rows(source: Source, layout: Layout) -> Rows:
    for line, (text, *subjects) in rows.cells(source, "\t"):
        descriptors = list(map(without_brackets, " ".join(subjects).split()))
        yield line, {"id": _place(source, line), "text": text, "descriptors": descriptors}


def _place(source: Source, line: int) -> str:
    """The id of a row that has none. Unlike a bare number, it cannot match a judgement by chance."""
    return f"{Path(source.name).name}:{line}"


def _tsv_rows(source: Source, layout: Layout) -> Rows:
    if rows.header_delimiter(source, layout.is_header) == "\t":
        yield from _table_rows(source, layout)
        return
    for line, (name, *texts) in rows.cells(source, "\t"):
        if not texts:
            raise source.error(line, "no tab. Write each document as id<TAB>text.")
        yield line, {"id": name, "text": " ".join(texts)}


FORMATS = {
    "parquet": Format(
        lambda source, _: rows.is_parquet(source), lambda source, _: rows.parquet_rows(source)
    ),
    "jsonl": Format(
        lambda source, _: rows.is_json(source), lambda source, _: rows.json_rows(source)
    ),
    "trec": Format(lambda source, _: is_trec(source), lambda source, _: trec_rows(source)),
    "smart": Format(lambda source, _: is_smart(source), lambda source, _: smart_rows(source)),
    "annif": Format(lambda source, _: ANNIF_LINE.search(source.head[:100_000]), _annif_rows),
    "csv": Format(
        lambda source, layout: rows.header_delimiter(source, layout.is_header), _table_rows
    ),
    "tsv": Format(lambda source, _: re.match(r"\n*[^\t\n]{1,500}\t", source.head), _tsv_rows),
    "text": Format(lambda *_: True, lambda source, _: iter([(1, {"text": source.text().strip()})])),
}


def read_documents(inputs: Iterable[Input], layout: Layout | None = None) -> Iterator[Document]:
    """The documents of these files and folders, in order. `-` is standard input.

    An input may also be an iterable of documents.
    """
    layout = layout or Layout()
    if layout.doc_format and layout.doc_format not in FORMATS:
        raise unknown("document format", layout.doc_format, FORMATS)
    readers, names = [], []
    for item in inputs:
        if isinstance(item, str | PathLike):
            readers += [_read(file, layout) for file in _files(item, layout)]
            names.append(str(item))
        else:
            readers.append(
                (document, "the documents", line) for line, document in enumerate(item, 1)
            )
    return _with_fields(
        without_repeats(chain.from_iterable(readers)), layout, some(names) or "the input"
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


class _File(NamedTuple):
    path: FilePath
    name: str  # the id, if the file is one document
    format: str | None


def _files(path: FilePath, layout: Layout) -> list[_File]:
    folder = Path(path)
    if path != STDIN and not folder.exists():
        raise InputError(path, None, "no such file or folder. Check the path.")
    if path == STDIN or not folder.is_dir():
        return [
            _File(path, "stdin" if path == STDIN else _stem(Path(folder.name)), layout.doc_format)
        ]
    inside = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    outputs = {file.parent for file in inside if file.name == MANIFEST}
    visible = [
        file
        for file in inside
        if outputs.isdisjoint(file.parents) and not any(part.startswith(".") for part in file.parts)
    ]
    visible = [file for file in visible if not _is_left_out(file, layout)]
    files = []
    for file in visible:
        if not DOCUMENTATION.fullmatch(PACKED_SUFFIX.sub("", file.name)):
            with Source(folder / file, layout.encoding) as source:
                files.append(
                    _File(
                        folder / file, _stem(file), layout.doc_format or _recognise(source, layout)
                    )
                )
    files = _of_one_format(folder, files)
    if skipped := sorted({folder / file for file in visible} - {Path(file.path) for file in files}):
        log.warning(
            "Passed over %d file(s) that hold no documents: %s",
            len(skipped),
            some(map(str, skipped)),
        )
    return files


def _is_left_out(file: Path, layout: Layout) -> bool:
    names = [
        name.lower()
        for name in (*file.parts, *(each.as_posix() for each in (file, *file.parents[:-1])))
    ]
    return any(fnmatch.filter(names, pattern.lower().rstrip("/")) for pattern in layout.leave_out)


def _of_one_format(folder: Path, files: list[_File]) -> list[_File]:
    """A folder holds data files, perhaps with notes among them, or else one document a file."""
    counts = Counter(file.format for file in files)
    if not files:
        raise InputError(folder, None, "this folder holds no documents. Check the path.")
    data = [file for file in files if file.format != "text"]
    # Prose can have a tab or a brace by chance, but then its name does not say that it is data.
    if counts["text"] >= len(data) and all(
        file.format != "trec" and _suffix(Path(file.path)) in ("", "txt", "md") for file in data
    ):
        return [file._replace(format="text") for file in files]
    if len({file.format for file in data} - {"tsv"}) > 1 or 0 < counts["tsv"] < len(data):
        examples = {file.format: str(file.path) for file in data}
        raise InputError(
            folder, None, f"mixed formats ({some(examples.values())}). Name the document files."
        )
    return data


def _suffix(path: Path) -> str:
    return Path(PACKED_SUFFIX.sub("", path.name)).suffix[1:].lower()


def _stem(path: Path) -> str:
    return re.sub(
        r"\.(txt|text|md)$", "", PACKED_SUFFIX.sub("", path.as_posix()), flags=re.IGNORECASE
    )


def _recognise(source: Source, layout: Layout) -> str:
    name = next(name for name, format in FORMATS.items() if format.recognises(source, layout))
    # A data file with a broken first line must get its format's error, not pass as prose.
    return _suffix(source.path) if name == "text" and _suffix(source.path) in FORMATS else name


def _read(file: _File, layout: Layout) -> Iterator[tuple[Document, str, int]]:
    with Source(file.path, layout.encoding) as source:
        format = file.format or _recognise(source, layout)
        if format == "text" and not file.format and not source.head.strip():
            return
        for line, row in FORMATS[format].rows(source, layout):
            if format == "text":
                row = {"id": file.name, **row}
            try:
                document = layout.document(row)
            except ValueError as error:
                raise source.error(line, str(error)) from None
            yield document, source.name, line
