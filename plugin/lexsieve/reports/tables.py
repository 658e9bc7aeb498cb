"""A Comparison as tables of finished text, which every format then lays out in its own way."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.verdict import verdicts

ARROWS = {1: "↑", -1: "↓", 0: ""}


@dataclass(frozen=True)
class Cell:
    text: str
    mark: int = 0  # 1 if it is significantly better than its baseline, and -1 if worse
    best: bool = False

    @property
    def arrow(self) -> str:
        return ARROWS[self.mark]


NOT_RUN = Cell("n/a")


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[Cell]]
    labels: int = 1  # how many columns on the left hold names
    groups: Sequence[str] = ()  # of each row, in a table of runs

    @classmethod
    def of_text(
        cls, headers: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1
    ) -> Self:
        return cls(list(headers), [[Cell(text) for text in row] for row in rows], labels)

    def with_columns(self, places: Sequence[int]) -> Self:
        rows = [[row[place] for place in places] for row in self.rows]
        return replace(self, headers=[self.headers[place] for place in places], rows=rows)

    def with_rows(self, places: slice) -> Self:
        return replace(self, rows=self.rows[places], groups=self.groups[places])


def table_of_runs(
    headers: Sequence[str],
    rows: Mapping[str, list[Cell]],
    groups: Mapping[str, str],
    not_run: Iterable[str],
) -> Table:
    """Set each run's name before its cells, with any that could not run at the end of its group."""
    groups = {**groups, **{name: name.rpartition("/")[0] for name in not_run}}
    order = list(dict.fromkeys(groups.values()))
    names = sorted(groups, key=lambda name: order.index(groups[name]))
    named = [[Cell(name), *rows.get(name, [NOT_RUN] * len(headers))] for name in names]
    return Table(["run", *headers], named, groups=[groups[name] for name in names])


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
            figures, sizes.get(size_reference(comparison, name), figures), (1, 2, 0, 2), strict=True
        )
        row = [name]
        for own, whole, places in pairs:
            row += [f"{own:,.{places}f}", f"{own / (whole or 1):.0%}"]
        rows.append(row)
    return Table.of_text(
        [
            "run",
            "words a document",
            "% words",
            "text MB",
            "% text",
            "postings",
            "% postings",
            "index MB",
            "% index",
        ],
        rows,
    )


def size_reference(comparison: Comparison, run: str) -> str:
    """Name the run of whose size this one's is a share: FT, or in a study without it the baseline."""
    rivals = comparison.groups[comparison.runs[run].group]
    return next((name for name in rivals if name.rpartition("/")[2] == "FT"), rivals[0])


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
