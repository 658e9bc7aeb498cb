"""A Comparison as tables of finished text, which every format then lays out in its own way."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ir_measures import Measure, SumAgg

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.measures import can_pick_winner, direction
from lexsieve.evaluation.verdict import verdicts


@dataclass(frozen=True)
class Cell:
    text: str
    significant: bool = False
    best: bool = False


Column = tuple[str, list[Cell]]  # with its header


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[Cell]]
    labels: int = 1  # how many columns on the left hold names

    @classmethod
    def of_text(
        cls, headers: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1
    ) -> "Table":
        return cls(list(headers), [[Cell(text) for text in row] for row in rows], labels)


def number(value: float, places: int = 4, sign: str = "") -> str:
    return f"{value:{sign}.{places}f}" if math.isfinite(value) else "–"


def p_text(p: float) -> str:
    return f"{p:.4f}" if p >= 1e-4 else f"{p:.1e}"


def abbreviated(count: float) -> str:
    for suffix in ("", "k", "M", "G"):
        if count < 999.5:
            return f"{count:.3g}{suffix}"
        count /= 1000
    return f"{count:.3g}T"


def summary_table(comparison: Comparison, narrow: bool = False) -> Table:
    """One row a run. `narrow` rounds figures and leaves out ties, so that a study fits a terminal."""
    runs = comparison.runs
    sizes = _size_columns(comparison, narrow)
    columns = [_column("run", runs), *sizes]
    if comparison.is_about_traffic:
        columns.append(_column("no hits", (f"{comparison.no_hits(run):.1%}" for run in runs)))
    if not comparison.decision.judged:
        columns.append(_column("lost", (len(comparison.lost(run)) for run in runs)))
    columns.append(_column("hits", (number(run.hits.mean(), 0) for run in runs.values())))
    for measure in comparison.decision.shown:
        places = _places(measure, narrow and bool(sizes))
        columns.append((str(measure), _means(comparison, measure, places, marked=not narrow)))
        if measure.NAME == "DFI" and can_pick_winner(measure):
            tallies = [comparison.tally(run, measure) for run in runs]
            columns += [
                _column(
                    "median", (number(comparison.median(run, measure), places) for run in runs)
                ),
                _column("wins", (tally.wins for tally in tallies)),
            ]
            if not (narrow and sizes):
                columns.append(_column("ties", (tally.ties for tally in tallies)))
    headers, cells = zip(*columns, *_cost_columns(comparison), strict=True)
    return Table(list(headers), [list(row) for row in zip(*cells, strict=True)])


def _column(header: str, values: Iterable[object]) -> Column:
    return header, [Cell(str(value)) for value in values]


def _size_columns(comparison: Comparison, narrow: bool) -> list[Column]:
    sizes = {name: run.size.known() for name, run in comparison.runs.items() if run.size}
    if not sizes:
        return []
    columns = []
    for header, field in (("words", "words"), ("bytes", "index_bytes")):
        counts = {name: size[field] for name, size in sizes.items() if field in size}
        texts, shares = dict.fromkeys(sizes, ""), dict.fromkeys(sizes, "")
        for name, count in counts.items():
            texts[name] = abbreviated(count) if narrow else f"{count:,}"
            if (reference := _reference(comparison, name)) in counts:
                shares[name] = f"{count / max(counts[reference], 1):.0%}"
        columns += [_column(header, texts.values()), _column("%", shares.values())]
    for header, field in (("postings B", "postings_bytes"), ("stored B", "stored_bytes")):
        parts = [abbreviated(size[field]) if field in size else "" for size in sizes.values()]
        if any(parts):
            columns.append(_column(header, parts))
    return columns


def _cost_columns(comparison: Comparison) -> list[Column]:
    costs = [vars(run.cost) for run in comparison.runs.values() if run.cost]
    headers = {"index_seconds": "index s", "p50_ms": "p50 ms", "p95_ms": "p95 ms"} if costs else {}
    return [
        _column(header, ("" if cost[field] is None else f"{cost[field]:.2f}" for cost in costs))
        for field, header in headers.items()
    ]


def size_table(comparison: Comparison) -> Table:
    """The categories paper's first table, with the index beside it."""
    sizes = {
        name: [
            size.words / (size.documents or 1),
            size.text_bytes / 1e6,
            size.postings,
            size.index_bytes / 1e6,
        ]
        for name, run in comparison.runs.items()
        if (size := run.size) and "words" in size.known()
    }
    rows = []
    for name, figures in sizes.items():
        pairs = zip(
            figures, sizes.get(_reference(comparison, name), figures), (1, 2, 0, 2), strict=True
        )
        row = [name]
        for own, whole, places in pairs:
            row += [f"{own:,.{places}f}", f"{own / (whole or 1):.0%}"]
        rows.append(row)
    return Table.of_text(
        ["run", "words a document", "%", "text MB", "%", "postings", "%", "index MB", "%"], rows
    )


def _reference(comparison: Comparison, run: str) -> str:
    """Sizes are shares of FT's, or of the baseline's in a study without FT."""
    rivals = comparison.groups[comparison.runs[run].group]
    return next((name for name in rivals if name.rpartition("/")[2] == "FT"), rivals[0])


def _places(measure: Measure, narrow: bool) -> int:
    if isinstance(measure.aggregator(), SumAgg):
        return 0
    return 2 if narrow and measure.NAME == "DFI" else 4


def _means(comparison: Comparison, measure: Measure, places: int, marked: bool) -> list[Cell]:
    means = {run: comparison.mean(run, measure) for run in comparison.runs}
    changes = comparison.changes(measure) if marked else {}
    cells = []
    for run, mean in means.items():
        rivals = [means[name] for name in comparison.rivals(run)]
        best = max(rivals, key=lambda value: value * direction(measure))
        leads = len(rivals) > 1 and mean == best and run not in comparison.control_runs
        significant = run in changes and changes[run].significant
        cells.append(Cell(number(mean, places), significant, leads and can_pick_winner(measure)))
    return cells


def changes_table(comparison: Comparison) -> Table:
    """One row for each run and measure of interest, against the baseline."""
    standings = {
        run: standing
        for verdict in verdicts(comparison)
        for run, standing in verdict.standings.items()
    }
    deciding = comparison.decision.deciding
    rows = []
    for measure in dict.fromkeys(
        [*comparison.decision.detailed, *([deciding] if standings else [])]
    ):
        for run, change in comparison.changes(measure).items():
            difference, low, high = (
                number(v, sign="+") for v in (change.difference, change.low, change.high)
            )
            p = p_text(change.p_corrected)
            counts = map(str, (change.wins, change.ties, change.losses))
            standing = [standings.get(run, "") if measure == deciding else ""] if standings else []
            rows.append([run, str(measure), difference, f"{low} to {high}", *counts, p, *standing])
    headers = ["run", "measure", "change", "95% interval", "wins", "ties", "losses", "p"]
    return Table.of_text(headers + (["verdict"] if standings else []), rows, labels=2)


def topics_table(comparison: Comparison) -> Table:
    records = comparison.records(by_topic=True)
    rows = [
        [number(v) if isinstance(v, float) else str(v) for v in record.values()]
        for record in records
    ]
    return Table.of_text(list(records[0]), rows, labels=2)
