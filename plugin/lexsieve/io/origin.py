"""Where data came from, as messages name it."""

from collections import Counter
from collections.abc import Iterable

from lexsieve.core.errors import InputError, excerpt


class RowError(InputError):
    """A fault in data in memory, at a row where that is known."""

    def __str__(self) -> str:
        return f"{self.file}{f', row {self.line}' if self.line else ''}: {self.problem}"


class Origin:
    """A named input, whose faults are reported by line."""

    unit = "line"

    def __init__(self, name: str) -> None:
        self.name = name

    def error(self, line: int | None, problem: str) -> InputError:
        """Make the error for a problem at this line, or in the input as a whole."""
        return InputError(self.name, line, problem)

    def check_distinct(self, columns: Iterable[str]) -> None:
        """Refuse a header in which a name comes twice."""
        for name, count in Counter(filter(None, columns)).items():
            if count > 1:
                raise self.error(
                    None, f"two columns are called {excerpt(name)}. Rename one column."
                )
