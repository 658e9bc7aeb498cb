"""The main table of several collections: a row for each variant, and a column for each collection."""

from collections.abc import Sequence
from statistics import fmean

from ir_measures import Measure

from lexsieve.core.errors import LexsieveError
from lexsieve.evaluation.across import effects
from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.columns import (
    FIGURES,
    OF_CHANGE,
    OF_TOPICS,
    Column,
    has_figure,
    mark_of,
    places_of,
)
from lexsieve.reports.summary import figure_text, leads, mean_cells
from lexsieve.reports.tables import NOT_RUN, Cell, Table, number, table_of_runs


def across_tables(
    comparison: Comparison, columns: Sequence[Column] = (), places: int = 4
) -> dict[Measure, Table]:
    """Make a table for each measure among the columns, with its tests and with all sizes and times."""
    columns = columns or usual_columns(comparison, list(OF_CHANGE))
    if misfits := [name for name in OF_TOPICS if name in columns]:
        raise LexsieveError(
            f"a table of collections has no {misfits[0]}. Take it out of --columns."
        )
    figures = [str(name) for name in columns if name in FIGURES]
    measure, tests = comparison.decision.deciding, dict[Measure, list[str]]()
    for column in columns:
        if isinstance(column, Measure):
            tests.setdefault(measure := column, [])
        elif column in OF_CHANGE:
            tests.setdefault(measure, []).append(column)
    return {
        measure: _table(comparison, measure, [*figures, *own], places)
        for measure, own in (tests or {measure: []}).items()
    }


def usual_columns(comparison: Comparison, tests: Sequence[str]) -> list[Column]:
    """List the columns that a user gets who has chosen none, with these tests of each measure."""
    figures = [name for name in ("bytes%", "p50") if has_figure(comparison, name)]
    has_rivals = any(comparison.families.values())
    columns: list[Column] = [*figures]
    for measure in comparison.decision.detailed:
        columns += [measure, *tests] if has_rivals else [measure]
    return columns


def _table(comparison: Comparison, measure: Measure, names: Sequence[str], places: int) -> Table:
    parts = comparison.collections.values()
    groups = {name: run.group for part in parts for name, run in part.runs.items()}
    figures = [name for name in names if name in FIGURES]
    details = [OF_CHANGE[name] for name in names if name in OF_CHANGE]
    by_collection = [mean_cells(part, measure, places) for part in parts]
    overall, changes = _overall_cells(comparison, measure, places), effects(comparison, measure)
    rows = {
        run: [
            *(Cell(_mean_figure(comparison, name, run)) for name in figures),
            *(cells.get(run, NOT_RUN) for cells in by_collection),
            overall.get(run, NOT_RUN),
            *(Cell(text_of(changes[run]) if run in changes else "") for _, text_of in details),
        ]
        for run in groups
    }
    headers = [FIGURES[name].header for name in figures]
    headers += [*comparison.collections, "mean", *(header for header, _ in details)]
    return table_of_runs(headers, rows, groups, [run for part in parts for run in part.not_run])


def _overall_cells(comparison: Comparison, measure: Measure, places: int) -> dict[str, Cell]:
    """Give the mean over the collections of each run that they all have."""
    parts = first, *_ = list(comparison.collections.values())
    means = {
        run: fmean(part.mean(run, measure) for part in parts)
        for run in first.runs
        if all(run in part.runs for part in parts)
    }
    changes, cells = effects(comparison, measure), {}
    for run, mean in means.items():
        rivals = [means[name] for name in first.rivals(run) if name in means]
        is_best = leads(mean, rivals, measure) and run not in first.control_runs
        text = number(mean, places_of(measure, places))
        cells[run] = Cell(text, mark_of(changes.get(run), measure), is_best)
    return cells


def _mean_figure(comparison: Comparison, name: str, run: str) -> str:
    parts = comparison.collections.values()
    values = [FIGURES[name].of(part, run) for part in parts if run in part.runs]
    known = [value for value in values if value is not None]
    return figure_text(name, fmean(known) if len(known) == len(parts) else None, narrow=True)
