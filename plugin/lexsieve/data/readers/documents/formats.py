"""The formats that documents come in, and how each is recognised by its content."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.annif import annif_rows, is_annif
from lexsieve.data.readers.documents.json_shapes import json_documents
from lexsieve.data.readers.documents.tables import headed_rows, is_table
from lexsieve.data.readers.documents.trec import is_trec, trec_rows
from lexsieve.data.readers.documents.tsv import is_tsv, tsv_rows
from lexsieve.data.readers.smart import is_smart, smart_rows
from lexsieve.io.json_rows import is_json
from lexsieve.io.markup import page_fields
from lexsieve.io.parquet import ParquetFrame
from lexsieve.io.source import Source
from lexsieve.io.values import Row, Rows

PAGE_SUFFIXES = ("html", "htm", "xhtml", "xml", "nxml")
OPENS_PAGE = re.compile(r"\s*+<(\?xml|!doctype\s++html|html)\b", re.IGNORECASE)
# The formats in which a whole file is one document, and how its text becomes fields.
WHOLE_FILE: dict[str, Callable[[str], Row]] = {
    "page": page_fields,
    "text": lambda text: {"text": text.strip()},
}


class Format(NamedTuple):
    """How to tell that a file has a format, and how to read it."""

    recognises: Callable[[Source, Layout], object]
    rows: Callable[[Source, Layout], Rows]


def _is_page(source: Source, layout: Layout) -> bool:
    looks_like_one = source.suffix in PAGE_SUFFIXES or OPENS_PAGE.match(source.head)
    return bool(looks_like_one) and "<docno" not in source.head[:10_000].lower()


def _whole_file(name: str) -> Callable[[Source, Layout], Rows]:
    return lambda source, _: iter([(1, WHOLE_FILE[name](source.text()))])


FORMATS = {
    "parquet": Format(
        lambda source, _: source.is_parquet, lambda source, _: ParquetFrame(source).rows()
    ),
    "xlsx": Format(lambda source, _: source.is_workbook, headed_rows),
    "jsonl": Format(lambda source, _: is_json(source), json_documents),
    "page": Format(_is_page, _whole_file("page")),
    "trec": Format(lambda source, _: is_trec(source), lambda source, _: trec_rows(source)),
    "smart": Format(lambda source, _: is_smart(source), lambda source, _: smart_rows(source)),
    "annif": Format(lambda source, _: is_annif(source), lambda source, _: annif_rows(source)),
    "csv": Format(is_table, headed_rows),
    "tsv": Format(lambda source, _: is_tsv(source), tsv_rows),
    "text": Format(lambda *_: True, _whole_file("text")),
}


def recognise(source: Source, layout: Layout) -> str:
    """Name the first format that fits the start of a file."""
    name = next(name for name, format in FORMATS.items() if format.recognises(source, layout))
    # A data file with a broken first line must get its format's error, not pass as prose.
    by_suffix = "jsonl" if source.suffix in ("json", "ndjson") else source.suffix
    return by_suffix if name == "text" and by_suffix in FORMATS else name
