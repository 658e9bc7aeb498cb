"""Rows of named values, from any file that has them. Readers find all that they need here."""

from lexsieve.io.binary_tables import is_parquet, parquet_rows, workbook_rows
from lexsieve.io.delimited import DELIMITERS, ROWS_ABOVE_HEADER, cells, header_delimiter, table_rows
from lexsieve.io.json_rows import is_json, json_rows, json_value
from lexsieve.io.source import Source
from lexsieve.io.values import IsHeader, Row, Rows, find_column, plain, text_of

__all__ = [
    "DELIMITERS",
    "ROWS_ABOVE_HEADER",
    "IsHeader",
    "Row",
    "Rows",
    "cells",
    "find_column",
    "header_delimiter",
    "is_json",
    "is_parquet",
    "json_rows",
    "json_value",
    "named_rows",
    "parquet_rows",
    "plain",
    "table_rows",
    "text_of",
]


def named_rows(source: Source, is_header: IsHeader) -> Rows | None:
    """Read JSON objects, Parquet, a workbook or a delimited table, or return None for other text.

    `is_header` picks out a table's header, a workbook's sheet and the list inside a JSON object.
    Only delimited text is sure to have passed it, so the caller still checks each row's names.
    """
    if source.is_parquet:
        return parquet_rows(source)
    if source.is_workbook:
        return workbook_rows(source, is_header)
    if is_json(source):
        return json_rows(source, is_header)
    delimiter = header_delimiter(source, is_header)
    return table_rows(source, delimiter, is_header) if delimiter else None
