"""Tables of cells under a header, and the text files whose cells are separated by a delimiter."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from lexsieve.core.errors import excerpt
from lexsieve.io.source import MAX_RECORD, Source
from lexsieve.io.values import IsHeader, Rows, plain

Cells = Iterator[tuple[int, list[str]]]
DELIMITERS = "\t,;|"
ROWS_ABOVE_HEADER = 10


def header_delimiter(source: Source, is_header: IsHeader) -> str | None:
    """Find the delimiter under which one of the first rows is a header."""
    for line in itertools.islice(
        filter(str.strip, io.StringIO(source.head[:100_000])), ROWS_ABOVE_HEADER
    ):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            if is_header([cell.strip().strip('"') for cell in line.split(delimiter)]):
                return delimiter
    return None


def table_rows(source: Source, delimiter: str, is_header: IsHeader) -> Rows:
    return below_header(source, cells(source, delimiter), is_header, delimiter)


def below_header(source: Source, rows: Cells, is_header: IsHeader, delimiter: str = "") -> Rows:
    """Name the cells of each row below the header. Titles and repeats of the header are skipped."""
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


def cells(source: Source, delimiter: str) -> Cells:
    """Yield each row that is not empty, with the line that it starts on."""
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
    """Tell whether tab-separated text came from a spreadsheet. In most TSV files a quote is just text."""
    opened = len(re.findall(r'(?:^|\t)"', head, re.MULTILINE))
    whole = len(re.findall(r'(?:^|\t)"(?:[^"\t]|"")*+"(?=\t|$)', head, re.MULTILINE))
    return opened > 0 and whole >= opened - (len(head) > 1_000_000)  # the head may end in a cell
