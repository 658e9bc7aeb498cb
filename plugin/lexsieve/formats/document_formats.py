"""The formats that documents come in, and how each is recognised by its content."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lexsieve.formats import rows
from lexsieve.formats.document import Layout
from lexsieve.formats.rows import Rows
from lexsieve.formats.smart import is_smart, smart_rows
from lexsieve.formats.source import Source
from lexsieve.formats.trec_documents import is_trec, trec_rows
from lexsieve.formats.vocabulary import without_brackets

PACKED_SUFFIX = re.compile(r"\.(gz|bz2|z)$", re.IGNORECASE)
ANNIF_LINE = re.compile(r"\t(<[a-z]+:[^<>\s]+> *)+$", re.MULTILINE)


class Format(NamedTuple):
    recognises: Callable[[Source, Layout], object]
    rows: Callable[[Source, Layout], Rows]


def _table_rows(source: Source, layout: Layout) -> Rows:
    delimiter = rows.header_delimiter(source, layout.is_header)
    if not delimiter:
        raise source.error(
            1, "no header with id and text columns. Give --id-field and --text-fields."
        )
    has_id = False
    for line, row in rows.table_rows(source, delimiter, layout.is_header):
        has_id = has_id or layout.has_id(list(row))
        yield line, row if has_id else {"id": _place(source, line), **row}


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


def format_suffix(path: Path) -> str:
    return Path(PACKED_SUFFIX.sub("", path.name)).suffix[1:].lower()


def recognise(source: Source, layout: Layout) -> str:
    name = next(name for name, format in FORMATS.items() if format.recognises(source, layout))
    suffix = format_suffix(source.path)
    # A data file with a broken first line must get its format's error, not pass as prose.
    return suffix if name == "text" and suffix in FORMATS else name
