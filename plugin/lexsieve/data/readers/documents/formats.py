"""The formats that documents come in, and how each is recognised by its content."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lexsieve.core.errors import some
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import KNOWN_NAMES, find_columns, is_header
from lexsieve.data.readers.documents.json_shapes import json_documents
from lexsieve.data.readers.documents.trec import is_trec, trec_rows
from lexsieve.data.readers.smart import is_smart, smart_rows
from lexsieve.data.readers.vocabulary import without_brackets
from lexsieve.io import rows
from lexsieve.io.binary_tables import parquet_frame
from lexsieve.io.markup import page_fields
from lexsieve.io.rows import Row, Rows
from lexsieve.io.source import Source

ANNIF_LINE = re.compile(r"\t(<[a-z]+:[^<>\s]+> *)+$", re.MULTILINE)
PAGE_SUFFIXES = ("html", "htm", "xhtml", "xml", "nxml")
OPENS_PAGE = re.compile(r"\s*+<(\?xml|!doctype\s++html|html)\b", re.IGNORECASE)
# The formats in which a whole file is one document, and how its text becomes fields.
WHOLE_FILE: dict[str, Callable[[str], Row]] = {
    "page": page_fields,
    "text": lambda text: {"text": text.strip()},
}


class Format(NamedTuple):
    recognises: Callable[[Source, Layout], object]
    rows: Callable[[Source, Layout], Rows]


def _is_page(source: Source, layout: Layout) -> bool:
    looks_like_one = source.suffix in PAGE_SUFFIXES or OPENS_PAGE.match(source.head)
    return bool(looks_like_one) and "<docno" not in source.head[:10_000].lower()


def _is_table(source: Source, layout: Layout) -> bool:
    """Tell whether a file has a header, even one that lacks a column that is needed."""
    if rows.header_delimiter(source, partial(is_header, layout)):
        return True
    names = _first_cells(source)
    is_line_of_names = all(re.fullmatch(r"[^\W\d]+( [^\W\d]+)?", name) for name in names)
    return len(names) > 1 and is_line_of_names and bool(rows.find_column(names, KNOWN_NAMES))


def _first_cells(source: Source) -> list[str]:
    line = source.head[:10_000].lstrip().partition("\n")[0]
    delimiter = "\t" if "\t" in line else max(rows.DELIMITERS, key=line.count)
    return [cell.strip(' "') for cell in line.split(delimiter)]


def _table_rows(source: Source, layout: Layout) -> Rows:
    table = rows.named_rows(source, partial(is_header, layout))
    if table is None and not source.head.strip():
        raise source.error(None, "this file is empty. Check the path.")
    if table is None:
        raise source.error(
            1,
            f"no header with id and text columns: the first line has {some(_first_cells(source), 8)}. "
            "Name the columns with --id-field and --text-fields, or give another --doc-format.",
        )
    has_id = False
    for line, row in table:
        has_id = has_id or bool(find_columns(layout, row).id)
        yield line, row if has_id else {"id": _place(source, line), **row}


def _annif_rows(source: Source, layout: Layout) -> Rows:
    for line, (text, *subjects) in rows.cells(source, "\t"):
        descriptors = list(map(without_brackets, " ".join(subjects).split()))
        yield line, {"id": _place(source, line), "text": text, "descriptors": descriptors}


def _place(source: Source, line: int) -> str:
    """Make the id of a row that has none. Unlike a bare number, it matches no judgement by chance."""
    return f"{Path(source.name).name}:{line}"


def _tsv_rows(source: Source, layout: Layout) -> Rows:
    if rows.header_delimiter(source, partial(is_header, layout)) == "\t":
        yield from _table_rows(source, layout)
        return
    for line, (name, *texts) in rows.cells(source, "\t"):
        if not texts:
            raise source.error(line, "no tab. Write each document as id<TAB>text.")
        yield line, {"id": name, "text": " ".join(texts)}


def _whole_file(name: str) -> Callable[[Source, Layout], Rows]:
    return lambda source, _: iter([(1, WHOLE_FILE[name](source.text()))])


FORMATS = {
    "parquet": Format(
        lambda source, _: source.is_parquet, lambda source, _: parquet_frame(source).rows()
    ),
    "xlsx": Format(lambda source, _: source.is_workbook, _table_rows),
    "jsonl": Format(lambda source, _: rows.is_json(source), json_documents),
    "page": Format(_is_page, _whole_file("page")),
    "trec": Format(lambda source, _: is_trec(source), lambda source, _: trec_rows(source)),
    "smart": Format(lambda source, _: is_smart(source), lambda source, _: smart_rows(source)),
    "annif": Format(lambda source, _: ANNIF_LINE.search(source.head[:100_000]), _annif_rows),
    "csv": Format(_is_table, _table_rows),
    "tsv": Format(lambda source, _: re.match(r"\n*[^\t\n]{1,500}\t", source.head), _tsv_rows),
    "text": Format(lambda *_: True, _whole_file("text")),
}


def recognise(source: Source, layout: Layout) -> str:
    name = next(name for name, format in FORMATS.items() if format.recognises(source, layout))
    # A data file with a broken first line must get its format's error, not pass as prose.
    by_suffix = "jsonl" if source.suffix in ("json", "ndjson") else source.suffix
    return by_suffix if name == "text" and by_suffix in FORMATS else name
