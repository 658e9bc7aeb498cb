"""Where data came from, as messages name it."""

from lexsieve.core.errors import InputError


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
