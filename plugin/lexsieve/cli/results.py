"""Prints the Comparison of any command that makes one."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import typer

from lexsieve.core.errors import unknown
from lexsieve.core.progress import log
from lexsieve.reports import RENDERERS, render

if TYPE_CHECKING:
    from lexsieve.evaluation.comparison import Comparison


def print_results(
    make: Callable[..., "Comparison"],
    *arguments: Any,
    format: str = "table",
    by_topic: bool = False,
    **options: Any,
) -> None:
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    comparison = make(*arguments, **options)

    from lexsieve.evaluation.verdict import gate_failures
    from lexsieve.reports.sentences import failure, scope

    if format != "table" or by_topic:
        log.info(f"{scope(comparison)} {comparison.note}".strip())
    sys.stdout.write(render(comparison, format, by_topic))
    if drops := gate_failures(comparison):
        sys.stdout.flush()
        for drop in drops:
            log.error(failure(comparison, drop))
        raise typer.Exit(1)
