"""Parquet files."""

from collections.abc import Iterator

import polars as pl

from lexsieve.io.frames import PolarsFrame
from lexsieve.io.source import Source


class ParquetFrame(PolarsFrame):
    """A Parquet file, whose own compression counts towards the limit on unpacked size."""

    failure = "not readable as Parquet ({error}). Export the file again."

    def __init__(self, source: Source) -> None:
        super().__init__(pl.scan_parquet(source.on_disk, glob=False), source)
        self._source = source

    def _batches(self, frame: pl.DataFrame | pl.LazyFrame, size: int) -> Iterator[pl.DataFrame]:
        unpacked_size = 0
        for batch in super()._batches(frame, size):
            unpacked_size += sum(map(_size, batch))
            self._source.check_size(unpacked_size, "Save the data as JSON Lines or CSV.")
            yield batch


def _size(column: pl.Series) -> int:
    """Count a column's bytes. Polars stores a repeated text once, but each row gets a copy."""
    if column.dtype == pl.String:
        return int(column.str.len_bytes().cast(pl.Int64).sum())
    if column.dtype == pl.List:
        return _size(column.explode())
    if column.dtype == pl.Struct:
        return sum(map(_size, column.struct.unnest()))
    return int(column.estimated_size())
