"""The main table of one collection: a row for each run."""

from collections.abc import Sequence

from ir_measures import Measure

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.measures import can_pick_winner, direction, rewards_returning_less
from lexsieve.reports.columns import (
    COSTS,
    COUNT,
    FIGURES,
    OF_CHANGE,
    OF_TOPICS,
    Column,
    has_figure,
    mark_of,
    places_of,
)
from lexsieve.reports.glossary import BRIEFLY
from lexsieve.reports.tables import Cell, Table, abbreviated, number, table_of_runs

SIZES = ["words", "words%", "bytes", "bytes%", "postings-bytes", "stored-bytes"]


def summary_table(
    comparison: Comparison, columns: Sequence[Column] = (), narrow: bool = False
) -> Table:
    """Make the table of these columns, or of the usual ones. `narrow` abbreviates counts."""
    columns = columns or _usual_columns(comparison, narrow)
    measure, headers, cells = comparison.decision.deciding, [], []
    for column in columns:
        if isinstance(column, Measure):
            measure = column
            header, own = str(column), mean_cells(comparison, column)
        elif column in FIGURES:
            header = FIGURES[column].header
            own = _figures(comparison, column, narrow)
        else:
            header, own = _details(comparison, column, measure)
        headers.append(header)
        cells.append(own)
    rows = {run: [own[run] for own in cells] for run in comparison.runs}
    groups = {name: run.group for name, run in comparison.runs.items()}
    return table_of_runs(headers, rows, groups, comparison.not_run)


def _usual_columns(comparison: Comparison, narrow: bool) -> list[Column]:
    """Choose the columns for a user who has not. A `narrow` table has only the chief ones."""
    decision = comparison.decision
    sizes, costs = (
        [name for name in own if has_figure(comparison, name)] for own in (SIZES, COSTS)
    )
    if narrow:
        measures = decision.named or [each for each in decision.shown if each.NAME in BRIEFLY]
        # A measure that rewards returning less must stand beside the number of hits.
        hits = ["hits"] if any(map(rewards_returning_less, measures)) else []
        sizes = [name for name in sizes if not name.startswith("words")]
        return [*sizes, *coverage_columns(comparison), *hits, *measures, *costs]
    columns: list[Column] = [*sizes, *coverage_columns(comparison), "hits"]
    for measure in decision.shown:
        columns.append(measure)
        if measure.NAME == "DFI" and can_pick_winner(measure) and "median" not in columns:
            columns += OF_TOPICS
    return [*columns, *costs]


def coverage_columns(comparison: Comparison) -> list[str]:
    """Name the columns on queries without hits, where those are the question."""
    wanted = {"no-hits": comparison.is_about_traffic, "lost": not comparison.decision.judged}
    return [name for name in wanted if wanted[name]]


def figure_text(name: str, value: float | None, narrow: bool) -> str:
    if value is None:
        return ""
    format = FIGURES[name].format
    return abbreviated(value) if narrow and format == COUNT else f"{value:{format}}"


def _figures(comparison: Comparison, name: str, narrow: bool) -> dict[str, Cell]:
    values = {run: FIGURES[name].of(comparison, run) for run in comparison.runs}
    return {run: Cell(figure_text(name, value, narrow)) for run, value in values.items()}


def _details(comparison: Comparison, name: str, measure: Measure) -> tuple[str, dict[str, Cell]]:
    """Give the header and the cells of a column that says more of a measure."""
    runs = comparison.runs
    if name in OF_CHANGE:
        (header, text_of), changes = OF_CHANGE[name], comparison.changes(measure)
        texts = {run: text_of(changes[run]) if run in changes else "" for run in runs}
    elif name == "median":
        places = places_of(measure, 4)
        header = f"{measure.NAME} median"
        texts = {run: number(comparison.median(run, measure), places) for run in runs}
    else:
        header, tallies = (
            name.replace("-", " "),
            {run: comparison.tally(run, measure) for run in runs},
        )
        texts = {
            run: str(each.wins if name == "best-alone" else each.ties)
            for run, each in tallies.items()
        }
    return header, {run: Cell(text) for run, text in texts.items()}


def mean_cells(comparison: Comparison, measure: Measure, places: int = 4) -> dict[str, Cell]:
    means = {run: comparison.mean(run, measure) for run in comparison.runs}
    changes, cells = comparison.changes(measure), {}
    for run, mean in means.items():
        rivals = [means[name] for name in comparison.rivals(run)]
        is_best = leads(mean, rivals, measure) and run not in comparison.control_runs
        text = number(mean, places_of(measure, places))
        cells[run] = Cell(text, mark_of(changes.get(run), measure), is_best)
    return cells


def leads(mean: float, rivals: Sequence[float], measure: Measure) -> bool:
    """Tell whether a mean is the best of several, among which it is."""
    best = max(rivals, key=lambda value: value * direction(measure))
    return len(rivals) > 1 and mean == best and can_pick_winner(measure)
