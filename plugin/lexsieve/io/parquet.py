"""Parquet files."""

import polars as pl

from lexsieve.io.frames import Frame, PolarsFrame
from lexsieve.io.source import Source


def parquet_frame(source: Source) -> Frame:
    """Open a Parquet file as a frame."""
    failure = "not readable as Parquet ({}). Export it again."
    return PolarsFrame(pl.scan_parquet(source.on_disk, glob=False), source, failure)
