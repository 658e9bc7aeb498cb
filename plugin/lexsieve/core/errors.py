"""The one exception family. The command line turns it into a message and exit code 2."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike
from typing import Any


class LexsieveError(Exception):
    """A fault that the user can mend. The message says how."""


class WorkerError(LexsieveError):
    """A process of ours died. The input is sound, so finished work is kept."""


class IncompleteGrid(LexsieveError):
    """Some collections failed, and the others were run to the end.

    Attributes:
        comparison: The Comparison of the others, or None if there are none.
    """

    def __init__(self, message: str, comparison: Any = None) -> None:
        super().__init__(message)
        self.comparison = comparison


class InputError(LexsieveError):
    """A fault in a file, at a line where that is known."""

    def __init__(self, file: str | PathLike[str], line: int | None, problem: str) -> None:
        super().__init__(file, line, problem)
        self.file, self.line, self.problem = file, line, problem

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.problem}"


def unknown(kind: str, name: str, choices: Iterable[str]) -> LexsieveError:
    choices = list(choices)
    close = get_close_matches(name, choices, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return LexsieveError(f"unknown {kind} {excerpt(name)}.{hint} Choose from {', '.join(choices)}.")


def excerpt(text: str, length: int = 60) -> str:
    """Users' text, quoted and short enough for a message."""
    return repr(text if len(text) <= length else text[:length] + "…")


def some(names: Iterable[str], count: int = 3) -> str:
    names = list(names)
    return ", ".join(map(excerpt, names[:count])) + (", …" if len(names) > count else "")
