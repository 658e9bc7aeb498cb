"""Prints the Comparison of any command that makes one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.progress import log
from lexsieve.reports import RENDERERS, render

if TYPE_CHECKING:
    from lexsieve.evaluation.comparison import Comparison


class GateFailure(Exception):
    """The one cause of exit status 1."""


def print_results(
    make: Callable[..., "Comparison"],
    *arguments: Any,
    format: str = "table",
    by_topic: bool = False,
    **options: Any,
) -> None:
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    if format == "sizes" and (by_topic or make.__name__ == "compare"):
        raise LexsieveError("--format sizes has a row for each index of a study, and no others.")
    comparison = make(*arguments, **options)

    from lexsieve.evaluation.gate import gate_failures
    from lexsieve.reports.sentences import failure, scope

    drops = gate_failures(comparison)
    if format != "table" or by_topic:
        log.info(f"{scope(comparison)} {comparison.note}".strip())
    text = render(comparison, format, by_topic)
    try:
        print(text, end="", flush=True)
    finally:  # the gate has failed, whether or not anyone still reads the table
        if drops:
            raise GateFailure("\n".join(failure(comparison, drop) for drop in drops))
