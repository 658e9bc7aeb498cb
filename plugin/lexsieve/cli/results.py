"""Prints the Comparison of any command that makes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from lexsieve.core.errors import IncompleteGrid, LexsieveError
from lexsieve.core.progress import log
from lexsieve.core.settings import OUTPUT, Settings
from lexsieve.reports import RENDERERS, check_format, render

if TYPE_CHECKING:
    from lexsieve.evaluation.comparison import Comparison


class GateFailure(Exception):
    """The one cause of exit status 1."""


@dataclass(frozen=True, kw_only=True)
class Printing(Settings):
    format: Annotated[str, OUTPUT(f"The output format: {', '.join(RENDERERS)}.", "NAME")] = "table"
    by_topic: Annotated[bool, OUTPUT("Print a row for each topic.")] = False
    columns: Annotated[
        Sequence[str],
        OUTPUT("The columns to print, such as bytes%,AP,p,nDCG@10.", "A,B"),
    ] = ()


def print_results(
    call: Callable[..., "Comparison"],
    format: str = Printing.format,
    by_topic: bool = False,
    columns: Sequence[str] = (),
    **given: Any,
) -> None:
    check_format(format, by_topic, columns)
    if format == "sizes" and (by_topic or "runs" in given):
        raise LexsieveError(
            "--format sizes lists a study's indexes, so it cannot be used with compare or --by-topic."
        )
    try:
        comparison = call(**given)
    except IncompleteGrid as error:
        if error.comparison:
            print(_text(error.comparison, format, by_topic, columns), end="", flush=True)
        raise

    from lexsieve.evaluation.gate import gate_failures
    from lexsieve.reports.sentences import failure

    drops = gate_failures(comparison)
    text = _text(comparison, format, by_topic, columns)
    try:
        print(text, end="", flush=True)
    finally:  # the gate has failed, whether or not anyone still reads the table
        if drops:
            raise GateFailure("\n".join(failure(comparison, drop) for drop in drops))


def _text(comparison: "Comparison", format: str, by_topic: bool, columns: Sequence[str]) -> str:
    """Render a comparison, and log the sentences that its format has no place for."""
    from lexsieve.reports.method import scope
    from lexsieve.reports.sentences import notes

    if format != "table" or by_topic:
        log.info(" ".join([scope(comparison), *notes(comparison)]))
    return render(comparison, format, by_topic, columns)
