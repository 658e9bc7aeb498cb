"""DataFrames of pandas and Polars, read by rows or by columns."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import polars as pl

from lexsieve.io.origin import Origin
from lexsieve.io.values import Rows, builtin_value, cell_text

ROWS_AT_ONCE = 2000  # when each becomes a dict
CELLS_AT_ONCE = 200_000  # of each column, when they stay in Polars


class Frame(ABC):
    """A table with named columns of any type."""

    header: list[str]
    index: str | None = None  # the column that labels the rows, and may serve as their id

    @abstractmethod
    def rows(self) -> Rows:
        """Yield each row with its number."""

    @abstractmethod
    def texts(self, columns: Mapping[str, str]) -> pl.DataFrame:
        """Give some columns as `cell_text` would spell them. `columns` maps new names to old."""


class PolarsFrame(Frame):
    """A DataFrame or a LazyFrame."""

    failure = "Polars could not compute this frame ({error})."

    def __init__(self, frame: pl.DataFrame | pl.LazyFrame, origin: Origin) -> None:
        self._frame, self._origin = frame, origin
        with self._reading():
            self.header = frame.collect_schema().names()

    def rows(self) -> Rows:
        batches = self._batches(self._frame, ROWS_AT_ONCE)
        return enumerate((row for batch in batches for row in batch.iter_rows(named=True)), 1)

    def texts(self, columns: Mapping[str, str]) -> pl.DataFrame:
        wanted = {new: pl.nth(self.header.index(old)) for new, old in columns.items()}
        batches = self._batches(self._frame.select(**wanted), CELLS_AT_ONCE)
        parts = [pl.DataFrame(map(_as_text, batch)) for batch in batches]
        return pl.concat(parts or [pl.DataFrame(schema=dict.fromkeys(columns, pl.String))])

    def _batches(self, frame: pl.DataFrame | pl.LazyFrame, size: int) -> Iterator[pl.DataFrame]:
        with self._reading():
            if isinstance(frame, pl.LazyFrame):
                yield from frame.collect_batches(chunk_size=size)
            else:
                yield from frame.iter_slices(size)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise self._origin.error(None, self.failure.format(error=error)) from None


class PandasFrame(Frame):
    """A DataFrame whose index counts as a column, unless it only numbers the rows."""

    def __init__(self, frame: Any, origin: Origin) -> None:
        names = list(map(str, frame.columns))
        origin.check_distinct(names)
        self._columns = {name: frame.iloc[:, place] for place, name in enumerate(names)}
        for level in range(frame.index.nlevels):
            labels = frame.index.get_level_values(level)
            numbers_the_rows = labels.name is None and labels.dtype.kind in "iu"
            name = "index" if labels.name is None else str(labels.name)
            if not numbers_the_rows and name not in self._columns:
                self._columns = {name: labels, **self._columns}
                self.index = name if frame.index.nlevels == 1 else None
        self.header = list(self._columns)

    def rows(self) -> Rows:
        for number, cells in enumerate(zip(*self._columns.values(), strict=True), 1):
            yield number, dict(zip(self.header, cells, strict=True))

    def texts(self, columns: Mapping[str, str]) -> pl.DataFrame:
        return pl.DataFrame({new: _pandas_text(self._columns[old]) for new, old in columns.items()})


def is_frame(data: Any) -> bool:
    """Tell whether data is a DataFrame or a LazyFrame, without importing pandas."""
    pandas = sys.modules.get("pandas")
    is_pandas = pandas is not None and isinstance(data, pandas.DataFrame)
    return is_pandas or isinstance(data, pl.DataFrame | pl.LazyFrame)


def as_frame(data: Any, origin: Origin) -> Frame:
    """Wrap what `is_frame` accepts."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return PolarsFrame(data, origin)
    return PandasFrame(data, origin)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        whole = column.cast(pl.Int64, strict=False)
        is_whole = (whole == column).fill_null(False)
        text = whole.cast(pl.String).zip_with(is_whole, column.fill_nan(None).cast(pl.String))
    elif column.dtype.is_integer() or column.dtype in (pl.String, pl.Categorical, pl.Enum):
        text = column.cast(pl.String)
    else:
        text = _each_as_text(column.to_list()).alias(column.name)
    return text.fill_null("")


def _pandas_text(column: Any) -> pl.Series:
    """Convert a column without pyarrow, and with a Python object only for each distinct text."""
    if column.dtype.kind == "f":
        return _as_text(pl.Series(column.to_numpy(na_value=float("nan"))))
    try:
        codes, distinct = column.factorize(use_na_sentinel=False)
    except TypeError:  # a cell holds a list
        return _each_as_text(column.tolist())
    if distinct.dtype.kind in "iu" and not distinct.hasnans:
        return pl.Series(distinct.to_numpy()).cast(pl.String).gather(codes)
    return _each_as_text(distinct.tolist()).gather(codes)


def _each_as_text(cells: list[Any]) -> pl.Series:
    if set(map(type, cells)) != {str}:
        cells = [cell_text(builtin_value(cell)) for cell in cells]
    return pl.Series(cells, dtype=pl.String)
