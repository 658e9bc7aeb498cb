"""Tables of cells under a header, and the text files whose cells are separated by a delimiter."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

from lexsieve.core.progress import log
from lexsieve.io.source import MAX_RECORD, Source
from lexsieve.io.values import IsHeader, Rows, plain

Cells = Iterator[tuple[int, list[str]]]
DELIMITERS = "\t,;|"
ROWS_ABOVE_HEADER = 10


def header_delimiter(source: Source, is_header: IsHeader) -> str | None:
    """Find the delimiter under which one of the first rows is a header."""
    lines = filter(str.strip, io.StringIO(source.head[:100_000]))
    for line in itertools.islice(lines, ROWS_ABOVE_HEADER):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            if is_header([cell.strip().strip('"') for cell in line.split(delimiter)]):
                return delimiter
    return None


def table_rows(source: Source, delimiter: str, is_header: IsHeader) -> Rows:
    """Yield the rows below the header of delimited text."""
    return below_header(source, cells(source, delimiter), is_header, delimiter)


def below_header(source: Source, rows: Cells, is_header: IsHeader, delimiter: str = "") -> Rows:
    """Name the cells of each row below the header. Titles and repeats of the header are skipped."""
    stripped = ([cell.strip() for cell in row] for _, row in rows)
    header = next(filter(is_header, stripped), [])
    source.check_distinct(map(plain, header))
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
    line, has_warned = 1, False
    try:
        for row in reader:
            if reader.line_num > line and not has_warned and _holds_rows(row, delimiter):
                has_warned = True
                log.warning(
                    "Lines %d to %d of %s look like rows, but a quote joins them into one. "
                    "If the lines are separate rows, close the quote on line %d.",
                    *(line, reader.line_num, source.name, line),
                )
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            line, f"broken quoting ({error}). Double each quote in a quoted cell."
        ) from None


def _holds_rows(row: list[str], delimiter: str) -> bool:
    """Tell whether each further line of a row has a whole row's delimiters, unspaced as in no prose."""
    further_lines = filter(None, delimiter.join(row).split("\n")[1:])
    widths = {line.count(delimiter) - line.count(f"{delimiter} ") + 1 for line in further_lines}
    return len(row) > 1 and widths == {len(row)}


def _quotes_its_cells(head: str) -> bool:
    """Tell whether tab-separated text came from a spreadsheet. In most TSV files a quote is just text."""
    opened = len(re.findall(r'(?:^|\t)"', head, re.MULTILINE))
    whole = len(re.findall(r'(?:^|\t)"(?:[^"\t]|"")*+"(?=\t|$)', head, re.MULTILINE))
    may_end_in_a_cell = len(head) > 1_000_000
    unclosed_allowed = 1 if may_end_in_a_cell else 0
    return opened > 0 and opened - whole <= unclosed_allowed
