"""The columns that a table of runs can have, by the names that `--columns` takes."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ir_measures import Measure, SumAgg

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.evaluation.comparison import Change, Comparison
from lexsieve.evaluation.measure_names import parse_measure
from lexsieve.evaluation.measures import at_depth, direction
from lexsieve.reports.tables import number, p_text, size_reference

BETWEEN_NAMES = re.compile(r",(?![^(]*\))")  # a comma that is not among a measure's arguments


class Figure(NamedTuple):
    """A column of numbers that owe nothing to a measure."""

    header: str
    of: Callable[[Comparison, str], float | None]  # a run's
    format: str


def _size(field: str, comparison: Comparison, run: str) -> float | None:
    size = comparison.runs[run].size
    return size.known().get(field) if size else None


def _share(field: str, comparison: Comparison, run: str) -> float | None:
    own, whole = (_size(field, comparison, name) for name in (run, size_reference(comparison, run)))
    return None if own is None or whole is None else own / max(whole, 1)


def _cost(field: str, comparison: Comparison, run: str) -> Any:
    return getattr(comparison.runs[run].cost, field, None)


COSTS = ["index-seconds", "p50", "p95"]
COUNT = ",.0f"
FIGURES = {
    "words": Figure("words", partial(_size, "words"), COUNT),
    "words%": Figure("% words", partial(_share, "words"), ".0%"),
    "postings": Figure("postings", partial(_size, "postings"), COUNT),
    "postings%": Figure("% postings", partial(_share, "postings"), ".0%"),
    "bytes": Figure("bytes", partial(_size, "index_bytes"), COUNT),
    "bytes%": Figure("% bytes", partial(_share, "index_bytes"), ".0%"),
    "postings-bytes": Figure("postings B", partial(_size, "postings_bytes"), COUNT),
    "stored-bytes": Figure("stored B", partial(_size, "stored_bytes"), COUNT),
    "no-hits": Figure("no hits", Comparison.no_hits, ".1%"),
    "lost": Figure("lost", lambda comparison, run: len(comparison.lost(run)), ".0f"),
    "hits": Figure("hits", lambda comparison, run: comparison.runs[run].hits.mean(), ".0f"),
    "index-seconds": Figure("index s", partial(_cost, "index_seconds"), ".2f"),
    "p50": Figure("p50 ms", partial(_cost, "p50_ms"), ".2f"),
    "p95": Figure("p95 ms", partial(_cost, "p95_ms"), ".2f"),
}
# These say more of the measure that stands before them, and so do `OF_TOPICS`.
OF_CHANGE: dict[str, tuple[str, Callable[[Change], str]]] = {
    "change": ("change", lambda change: number(change.difference, sign="+")),
    "interval": (
        "95% interval",
        lambda change: f"{number(change.low, sign='+')} to {number(change.high, sign='+')}",
    ),
    "wins": ("wins–losses", lambda change: f"{change.wins}–{change.losses}"),
    "p": ("p", lambda change: p_text(change.p_corrected)),
}
OF_TOPICS = ("median", "best-alone", "best-shared")
NAMES = [*FIGURES, *OF_CHANGE, *OF_TOPICS]

Column = str | Measure


def parse_columns(texts: str | Sequence[str]) -> list[Column]:
    """Read the names of columns and of measures, which may be separated by commas."""
    texts = [texts] if isinstance(texts, str) else texts
    names = (name.strip() for text in texts for name in BETWEEN_NAMES.split(str(text)))
    return [_column(name) for name in names if name]


def _column(name: str) -> Column:
    if (plain := name.lower().replace("_", "-")) in NAMES:
        return plain
    try:
        return parse_measure(name)
    except LexsieveError:
        raise unknown("column", name, [*NAMES, "or any measure"]) from None


def chosen_columns(comparison: Comparison, texts: str | Sequence[str]) -> list[Column]:
    """Read the user's columns, and refuse any that this comparison has not measured."""
    columns, depth = [], comparison.decision.depth
    for column in parse_columns(texts):
        if isinstance(column, Measure):
            column = at_depth(column, depth) if depth else column
            if column not in comparison.decision.computed:
                raise LexsieveError(
                    f"--columns has {column}, which was not measured. Add it with -m."
                )
        elif column in FIGURES and not has_figure(comparison, column):
            remedy = "Give --latency" if column in COSTS else "Take it out of --columns"
            raise LexsieveError(f"these runs have no {column}. {remedy}.")
        columns.append(column)
    return columns


def has_figure(comparison: Comparison, name: str) -> bool:
    return any(FIGURES[name].of(comparison, run) is not None for run in comparison.runs)


def places_of(measure: Measure, usual: int) -> int:
    """Say how many decimals a measure's mean gets. A sum gets none, and DFI is large."""
    if isinstance(measure.aggregator(), SumAgg):
        return 0
    return usual - 2 if measure.NAME == "DFI" else usual


def mark_of(change: Change | None, measure: Measure) -> int:
    """Give 1 for a significant gain, -1 for a significant loss, and otherwise 0."""
    if not (change and change.significant):
        return 0
    return 1 if change.difference * direction(measure) > 0 else -1
