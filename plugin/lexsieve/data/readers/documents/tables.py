"""Documents in a table with a header: delimited text or a workbook."""

import re
from functools import partial
from pathlib import Path

from lexsieve.core.errors import some
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import KNOWN_NAMES, find_columns, is_header
from lexsieve.io.delimited import DELIMITERS, header_delimiter
from lexsieve.io.origin import Origin
from lexsieve.io.rows import named_rows
from lexsieve.io.source import Source
from lexsieve.io.values import Rows, find_column


def is_table(source: Source, layout: Layout) -> bool:
    """Tell whether a file has a header, even one that lacks a column that is needed."""
    if header_delimiter(source, partial(is_header, layout)):
        return True
    names = _first_cells(source)
    is_line_of_names = all(re.fullmatch(r"[^\W\d]+( [^\W\d]+)?", name) for name in names)
    return len(names) > 1 and is_line_of_names and bool(find_column(names, KNOWN_NAMES))


def _first_cells(source: Source) -> list[str]:
    line = source.head[:10_000].lstrip().partition("\n")[0]
    delimiter = "\t" if "\t" in line else max(DELIMITERS, key=line.count)
    return [cell.strip(' "') for cell in line.split(delimiter)]


def headed_rows(source: Source, layout: Layout) -> Rows:
    """Yield the rows below the header. Without an id column, each is known by its line."""
    table = named_rows(source, partial(is_header, layout))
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
        yield line, row if has_id else {"id": id_of_line(source, line), **row}


def id_of_line(source: Origin, line: int) -> str:
    """Make the id of a row that has none. Unlike a bare number, it matches no judgement by chance."""
    return f"{Path(source.name).name}:{line}"
