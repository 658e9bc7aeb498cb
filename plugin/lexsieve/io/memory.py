"""Data in memory, read as a file of named columns or of JSON would be."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from os import PathLike
from typing import Any

from lexsieve.core.errors import InputError
from lexsieve.core.inputs import InMemory, as_inputs
from lexsieve.io.frames import as_frame, is_frame
from lexsieve.io.origin import Origin, RowError
from lexsieve.io.values import Row, Rows, builtin_value, is_named_tuple

KINDS = "a path, a DataFrame, a dict, or an iterable of dicts or named tuples"


class MemorySource(Origin):
    """A DataFrame, a dict or an iterable of rows. Anything else is refused at once."""

    unit = "row"
    head = ""  # like Parquet, it has no text

    def __init__(self, data: Any, name: str) -> None:
        super().__init__(name)
        self.data = data
        self.frame = as_frame(data, self) if is_frame(data) else None
        if not self.frame and (isinstance(data, str | bytes) or not isinstance(data, Iterable)):
            raise self.error(None, f"{_kind_of(data)} cannot be read. Give {KINDS}.")

    def error(self, line: int | None, problem: str) -> InputError:
        return RowError(self.name, line, problem)

    @cached_property
    def value(self) -> Row | None:
        """The data as JSON would hold it, if it is a dict."""
        if not isinstance(self.data, Mapping):
            return None
        value = builtin_value(self.data)
        if len(value) < len(self.data):
            raise self.error(
                None, "two keys are the same as text, like 1 and '1'. Keep one of the keys."
            )
        return value

    def items(self) -> Iterator[tuple[int, Any]]:
        """Yield the rows of a frame or the items of an iterable as they are, with their numbers."""
        return self.frame.rows() if self.frame else enumerate(self.data, 1)

    def rows(self) -> Rows:
        """Yield the rows of a frame or an iterable, with their numbers."""
        return ((number, self.row(number, item)) for number, item in self.items())

    def row(self, number: int, item: Any) -> Row:
        """Turn a dict or a named tuple into a row of Python's own types."""
        if not is_row(item):
            problem = f"{_kind_of(item)} has no named fields. Give a dict or a named tuple."
            raise self.error(number, problem)
        return builtin_value(item)


def separate_inputs(given: Any) -> list[str | InMemory]:
    """List the inputs as `as_inputs` does, but take a list such as [path, frame] as several."""
    inputs: list[str | InMemory] = []
    for item in as_inputs(given):
        if isinstance(item, InMemory) and _holds_inputs(item.data):
            inputs += chain.from_iterable(map(separate_inputs, item.data))
        else:
            inputs.append(item)
    return inputs


def listed_inputs(given: Any) -> list[str | InMemory]:
    """List the inputs of a reader that need not be lazy, with any iterable of paths spelt out."""
    return [item for each in separate_inputs(given) for item in with_paths_listed(each)]


def with_paths_listed(item: str | InMemory) -> list[str | InMemory]:
    """Replace an iterable of paths, such as a glob, with those paths. This starts an iterator."""
    if isinstance(item, str) or not _is_plain_iterable(item.data):
        return [item]
    rest = iter(item.data)
    start = list(islice(rest, 1))
    if start and isinstance(start[0], str | PathLike):
        return separate_inputs([*start, *rest])
    return [InMemory(chain(start, rest))]


def is_row(item: Any) -> bool:
    """Tell whether an item has named fields."""
    return isinstance(item, Mapping) or is_named_tuple(item)


def is_nested(item: Mapping[Any, Any]) -> bool:
    """Tell whether each value of a dict is a collection, as in {topic: {doc: score}}."""
    return all(isinstance(each, Iterable) and not isinstance(each, str) for each in item.values())


def _holds_inputs(data: Any) -> bool:
    """Tell a list of whole inputs from a list of rows."""
    if not isinstance(data, list | tuple) or not data or is_named_tuple(data):
        return False
    if all(isinstance(item, Mapping) for item in data):
        return all(map(is_nested, data))
    return all(map(_may_be_input, data))


def _may_be_input(item: Any) -> bool:
    if is_named_tuple(item):
        return False
    if isinstance(item, list | tuple):  # ("d1", "text") is a row without names
        return not item or not isinstance(item[0], str | int | float)
    return isinstance(item, PathLike | InMemory | Iterable) or is_frame(item) or _is_read(item)


def _is_read(item: Any) -> bool:
    """Tell whether this is what a reader returns: topics, judgements or a run."""
    return hasattr(item, "queries") or is_frame(getattr(item, "table", None))


def _is_plain_iterable(data: Any) -> bool:
    is_special = isinstance(data, str | bytes | Mapping) or is_frame(data)
    return isinstance(data, Iterable) and not is_special


def _kind_of(item: Any) -> str:
    return f"a value of type {type(item).__name__}"
