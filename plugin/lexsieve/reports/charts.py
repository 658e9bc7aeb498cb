"""The charts as files, for papers."""

import io
import warnings
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.formulas import RECALL_LEVELS
from lexsieve.evaluation.measures import direction
from lexsieve.reports.forest import forest

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names are text, whatever dollar signs they hold
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lexsieve",
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]
MARKERS, CONTROL_MARKERS = "osD^v", "+x12"
MOST_CURVES = 12
UNDATED = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None},
}


def chart_files(comparison: Comparison, formats: Sequence[str] = ("svg",)) -> dict[str, bytes]:
    """Draw the charts that suit a comparison, and give their files' names and contents."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figures = _figures(comparison)
        return {
            f"{name}.{format}": _saved(figure, format)
            for name, figure in figures.items()
            for format in formats
        }


def _figures(comparison: Comparison) -> dict[str, Figure]:
    if comparison.collections:
        plot = forest(comparison, COLOURS)
        return {"forest": plot} if plot else {}
    figures = (
        {"precision-recall": precision_recall(comparison)} if comparison.decision.judged else {}
    )
    if all(run.size for run in comparison.runs.values()):
        figures["size"] = effectiveness_by_size(comparison)
    if all(run.cost for run in comparison.runs.values()):
        figures["latency"] = effectiveness_by_latency(comparison)
    return figures


def _saved(figure: Figure, format: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=format, metadata=UNDATED[format])
    return file.getvalue()


def _axes(x: str, y: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(5.6, 3.7))
    axes = figure.add_axes((0.11, 0.13, 0.85, 0.83), xlabel=x, ylabel=y)
    axes.grid(color="#e8e8e8", linewidth=0.6)
    return figure, axes


def frontier(points: dict[str, tuple[int, float]]) -> list[str]:
    """Of (bytes, goodness) points, those that no other beats on both, smallest first."""
    names: list[str] = []
    for name in sorted(points, key=lambda name: (points[name][0], -points[name][1])):
        if not names or points[name][1] > points[names[-1]][1]:
            names.append(name)
    return names


def effectiveness_by_size(comparison: Comparison) -> Figure:
    measure = comparison.decision.deciding
    figure, axes = _axes(
        "index size", str(measure) + " (lower is better)" * (direction(measure) < 0)
    )
    points = {
        name: (run.size.index_bytes, comparison.mean(name, measure))
        for name, run in comparison.runs.items()
        if run.size
    }
    for place, (group, rivals) in enumerate(comparison.groups.items()):
        names = [name for name in rivals if name not in comparison.control_runs]
        colour = COLOURS[place % len(COLOURS)]
        best = frontier(
            {name: (points[name][0], points[name][1] * direction(measure)) for name in names}
        )
        line = zip(*(points[name] for name in best), strict=True)
        axes.plot(*line, "o--", color=colour, linewidth=1, label=f"{group} frontier".strip())
        axes.plot(
            *zip(*(points[name] for name in names), strict=True),
            "o",
            color=colour,
            fillstyle="none",
        )
        controls: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for control in (each for name in names for each in comparison.controls.get(name, ())):
            controls[control.kind] += [points[run] for run in control.runs if run not in names]
        for (kind, own), marker in zip(controls.items(), cycle(CONTROL_MARKERS)):
            sizes, means = ([point[axis] for point in own] for axis in (0, 1))
            axes.plot(sizes, means, marker, color="#777777", label=None if place else kind)
        for name in names:
            offset = (0, 6) if name in best else (0, -13)
            label = name.removeprefix(f"{group}/")
            axes.annotate(
                label, points[name], offset, textcoords="offset points", ha="center", color=colour
            )
    axes.xaxis.set_major_formatter(EngFormatter("B"))
    axes.margins(0.1)
    axes.set_xlim(left=0)
    axes.legend(loc="lower right" if direction(measure) > 0 else "upper right")
    return figure


def effectiveness_by_latency(comparison: Comparison) -> Figure:
    measure = comparison.decision.deciding
    figure, axes = _axes("ms a query: the median, with a line to the 95th percentile", str(measure))
    for place, names in enumerate(comparison.groups.values()):
        colour = COLOURS[place % len(COLOURS)]
        for name in comparison.rivals(names[0]):
            cost, mean = comparison.runs[name].cost, comparison.mean(name, measure)
            assert cost
            line = [cost.p50_ms, cost.p95_ms], [mean, mean]
            axes.plot(*line, "o-", markevery=[0], color=colour, linewidth=1)
            axes.annotate(
                name, (cost.p50_ms, mean), (0, 5), textcoords="offset points", color=colour
            )
    axes.margins(0.1)
    axes.set_xlim(left=0)
    return figure


def precision_recall(comparison: Comparison) -> Figure:
    figure, axes = _axes("recall", "interpolated precision")
    lines = {}
    for place, (name, run) in enumerate(comparison.runs.items()):
        if place < MOST_CURVES:
            style = {
                "color": COLOURS[place % len(COLOURS)],
                "marker": MARKERS[place % len(MARKERS)],
            }
            (lines[name],) = axes.plot(
                RECALL_LEVELS, run.curve, markersize=3, linewidth=1.2, **style
            )
        else:
            (lines["others"],) = axes.plot(
                RECALL_LEVELS, run.curve, color="#cccccc", linewidth=0.6, zorder=1
            )
    axes.set(xlim=(-0.02, 1.02), ylim=(0, 1.02))
    legend = axes.legend(
        list(lines.values()), ["run"] * len(lines), loc="upper right", ncols=1 + (len(lines) > 4)
    )
    for text, name in zip(legend.get_texts(), lines, strict=True):
        # Given as a label, a name that starts with _ would be hidden.
        text.set_text("".join(filter(str.isprintable, name)))
    return figure
