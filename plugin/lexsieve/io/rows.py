"""Rows of named values, from any file or data in memory that has them."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from lexsieve.core.inputs import InMemory
from lexsieve.io.delimited import header_delimiter, table_rows
from lexsieve.io.frames import Frame
from lexsieve.io.json_rows import is_json, json_rows, json_value, rows_within
from lexsieve.io.memory import MemorySource
from lexsieve.io.parquet import ParquetFrame
from lexsieve.io.source import Source
from lexsieve.io.values import IsHeader, Rows
from lexsieve.io.workbook import workbook_rows

AnySource = Source | MemorySource


def opened(
    item: str | InMemory, encoding: str | None, name: str
) -> AbstractContextManager[AnySource]:
    """Open a file or data in memory. Messages call the latter `name`."""
    if isinstance(item, InMemory):
        return nullcontext(MemorySource(item.data, name))
    return Source(item, encoding)


def whole_value(source: AnySource) -> Any:
    """Give a dict in memory or a file that is one JSON value, and None for anything else."""
    return source.value if isinstance(source, MemorySource) else json_value(source)


def frame_of(source: AnySource) -> Frame | None:
    """Give a DataFrame or a Parquet file as a frame, and None for anything else."""
    if isinstance(source, MemorySource):
        return source.frame
    return ParquetFrame(source) if source.is_parquet else None


def memory_rows(source: MemorySource, is_header: IsHeader) -> Rows:
    """Yield the rows of data in memory. A dict is one row, or wraps a list of them."""
    if source.value is None:
        return source.rows()
    items = enumerate(rows_within(source, source.value, is_header), 1)
    return ((number, source.row(number, item)) for number, item in items)


def named_rows(source: AnySource, is_header: IsHeader) -> Rows | None:
    """Read any input whose columns have names, or return None for text that has none.

    `is_header` picks out a table's header, a workbook's sheet and the list inside a JSON object.
    Only delimited text is sure to have passed it, so the caller still checks each row's names.
    """
    if isinstance(source, MemorySource):
        return memory_rows(source, is_header)
    if source.is_parquet:
        return ParquetFrame(source).rows()
    if source.is_workbook:
        return workbook_rows(source, is_header)
    if is_json(source):
        return json_rows(source, is_header)
    delimiter = header_delimiter(source, is_header)
    return table_rows(source, delimiter, is_header) if delimiter else None
