"""What a caller may give as input: paths, or data that is in memory."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any

FilePath = str | PathLike[str]
Inputs = FilePath | Iterable[Any]  # one path or several, a DataFrame, a dict, or rows
STDIN = "-"
LONGEST_PATH = 200  # characters, that anyone types
# The start of a path or a URL, or the end of a file's name.
LIKE_A_PATH = re.compile(r"^(\.{0,2}[/\\]|~|\w:\\|\w+://\S*$)|(\S\.[a-z]\w{1,6}|[/\\])$")


@dataclass(frozen=True, eq=False)
class InMemory:
    """Data that is given in place of files. A DataFrame itself can be neither tested nor compared."""

    data: Any


def as_inputs(given: Any) -> tuple[str | InMemory, ...]:
    """Make a tuple of paths, or of the one piece of data that stands in their place."""
    if given is None:
        return ()
    items = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(item, str | PathLike | InMemory) for item in items):
        return (InMemory(given),)
    return tuple(item if isinstance(item, InMemory) else str(item) for item in items)


def paths_in(given: Any) -> list[str]:
    """List the inputs that are paths."""
    return [item for item in as_inputs(given) if isinstance(item, str)]


def listed(items: Any) -> list[Any]:
    """Make a list, where one name or path stands for a list of one."""
    return [items] if isinstance(items, str | PathLike) else list(items)


def is_prose(item: str | InMemory) -> bool:
    """Tell a text that was pasted from a path, even one that is mistyped: it has several words."""
    if not isinstance(item, str) or len(item.split()) < 2 or os.path.exists(item):
        return False
    return len(item) > LONGEST_PATH or "\n" in item or not LIKE_A_PATH.search(item)
