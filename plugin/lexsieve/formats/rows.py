"""Rows of named values, from JSON Lines, spreadsheets and Parquet."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from lexsieve.core.errors import excerpt
from lexsieve.formats.source import MAX_RECORD, Source

Row = dict[str, Any]
Rows = Iterator[tuple[int, Row]]
DELIMITERS = "\t,;|"
ROWS_ABOVE_HEADER = 10


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """A column's name without case or punctuation, so that `Doc ID` is `doc_id`."""
    return re.sub(r"[\W_]+", "", name).lower()


def find_column(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """The column that has the earliest of these names."""
    columns = list(columns)
    by_name = {plain(column): column for column in reversed(columns)}
    found = (name if name in columns else by_name.get(plain(name)) for name in names)
    return next(filter(None, found), None)


def is_json(source: Source) -> bool:
    return bool(re.match(r'\s*+(\[\s*+)?\{\s*+("|\Z)', source.head))


def json_rows(source: Source) -> Rows:
    is_array = re.match(r"\s*\[", source.head)
    for line, text in [(1, source.text())] if is_array else source.lines():
        if not text or text.isspace():
            continue
        try:
            value = _decode(text)
        except (ValueError, RecursionError) as error:
            problem = f"not valid JSON ({getattr(error, 'msg', 'too deep or too long')})"
            line += getattr(error, "lineno", 1) - 1
            raise source.error(line, f"{problem}. Give one whole object a line.") from None
        for row in value if is_array else [value]:
            if not isinstance(row, dict):
                raise source.error(line, "not a JSON object. Give one object a line.")
            yield line, row


def _decode(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        # Exports hold NaN, raw tabs, and half of an emoji where a post was cut off.
        value = json.loads(text, strict=False)
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def is_parquet(source: Source) -> bool:
    return source.magic == b"PAR1"


def parquet_rows(source: Source) -> Rows:
    import polars as pl

    try:
        batches = pl.scan_parquet(source.path, glob=False).collect_batches(chunk_size=2000)
        yield from enumerate((row for batch in batches for row in batch.iter_rows(named=True)), 1)
    except pl.exceptions.PolarsError as error:
        raise source.error(None, f"not readable as Parquet ({error}). Export it again.") from None


def header_delimiter(source: Source, is_header: Callable[[Sequence[str]], bool]) -> str | None:
    """The delimiter under which one of the first rows is a header."""
    for line in itertools.islice(
        filter(str.strip, io.StringIO(source.head[:100_000])), ROWS_ABOVE_HEADER
    ):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            if is_header([cell.strip().strip('"') for cell in line.split(delimiter)]):
                return delimiter
    return None


def table_rows(source: Source, delimiter: str, is_header: Callable[[Sequence[str]], bool]) -> Rows:
    """The rows below the header. Titles above it, and repeats of it, are passed over."""
    rows = cells(source, delimiter)
    stripped = ([cell.strip() for cell in row] for _, row in rows)
    header = next(filter(is_header, stripped), [])
    if twice := [name for name, count in Counter(map(plain, header)).items() if name and count > 1]:
        raise source.error(None, f"two columns are called {excerpt(twice[0])}. Rename one.")
    for line, row in rows:
        if len(row) == 1 < len(header):
            raise source.error(
                line, f"one cell under {len(header)} headings. Remove this line, or complete it."
            )
        if any(map(str.strip, row[len(header) :])):
            raise source.error(
                line,
                f"{len(row)} cells under {len(header)} headings. Quote text that holds {delimiter!r}.",
            )
        if row != header:
            yield line, dict(itertools.zip_longest(header, row[: len(header)]))


def cells(source: Source, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    csv.field_size_limit(MAX_RECORD)
    if delimiter == "\t" and not _quotes_its_cells(source.head):
        yield from ((line, text.split("\t")) for line, text in source.lines() if text.strip())
        return
    lines = (text + "\n" for _, text in source.lines())
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            line, f"broken quoting ({error}). Double each quote in a quoted cell."
        ) from None


def _quotes_its_cells(head: str) -> bool:
    """Whether tab-separated text came from a spreadsheet. In most TSV files a quote is just text."""
    opened = len(re.findall(r'(?:^|\t)"', head, re.MULTILINE))
    whole = len(re.findall(r'(?:^|\t)"(?:[^"\t]|"")*+"(?=\t|$)', head, re.MULTILINE))
    return opened > 0 and whole >= opened - (len(head) > 1_000_000)  # the head may end in a cell


def text_of(value: Any) -> str:
    """A field as text: nothing for null, and the items of a list or an object in a row."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return " ".join(
            filter(None, map(text_of, value.values() if isinstance(value, dict) else value))
        )
    if isinstance(value, float) and (value.is_integer() or value != value):  # pandas' 7.0 and NaN
        return str(int(value)) if value.is_integer() else ""
    return "" if value is None else str(value)
