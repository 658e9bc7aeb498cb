"""Prints the Comparison of any command that makes one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.progress import log
from lexsieve.core.settings import OUTPUT, Settings
from lexsieve.reports import RENDERERS, render

if TYPE_CHECKING:
    from lexsieve.evaluation.comparison import Comparison


class GateFailure(Exception):
    """The one cause of exit status 1."""


@dataclass(frozen=True, kw_only=True)
class Printing(Settings):
    format: Annotated[str, OUTPUT(f"One of {', '.join(RENDERERS)}.", "NAME")] = "table"
    by_topic: Annotated[bool, OUTPUT("Print a row for each topic.")] = False


def print_results(
    call: Callable[..., "Comparison"],
    format: str = Printing.format,
    by_topic: bool = False,
    **given: Any,
) -> None:
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    if format == "sizes" and (by_topic or "runs" in given):
        raise LexsieveError("--format sizes has a row for each index of a study, and no others.")
    comparison = call(**given)

    from lexsieve.evaluation.gate import gate_failures
    from lexsieve.reports.sentences import failure, notes, scope

    drops = gate_failures(comparison)
    if format != "table" or by_topic:
        log.info(" ".join([scope(comparison), *notes(comparison)]))
    text = render(comparison, format, by_topic)
    try:
        print(text, end="", flush=True)
    finally:  # the gate has failed, whether or not anyone still reads the table
        if drops:
            raise GateFailure("\n".join(failure(comparison, drop) for drop in drops))
