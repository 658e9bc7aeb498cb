"""The forest plot: each variant's change on each collection, and over all of them."""

import math
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lexsieve.evaluation.across import effects
from lexsieve.evaluation.comparison import Change, Comparison
from lexsieve.evaluation.measures import direction

PANELS_IN_ROW, PANEL_WIDTH, NAMES_WIDTH = 4, 1.9, 1.4  # the widths are in inches
OVERALL = "all"


def forest(comparison: Comparison, colours: list[str]) -> Figure | None:
    """Draw a panel for each variant, in which each model or other group has its colour."""
    measure, parts = comparison.decision.deciding, comparison.collections
    first = next(iter(parts.values()))
    overall = {
        run: each for run, each in effects(comparison).items() if run not in first.control_runs
    }
    if not overall:
        return None
    variants = list(dict.fromkeys(run.rpartition("/")[2] for run in overall))
    groups = list(dict.fromkeys(first.runs[run].group for run in overall))
    figure, panels = _panels(variants, [*parts, OVERALL], len(groups))

    handles = {}
    for run, effect in overall.items():
        group, _, variant = run.rpartition("/")
        place = groups.index(group)
        offset = 0.7 * ((place + 0.5) / len(groups) - 0.5)
        changes = [*(part.changes(measure)[run] for part in parts.values()), effect]
        handles[group] = _draw(panels[variant], changes, offset, colours[place % len(colours)])
    if len(groups) > 1:
        figure.legend(handles.values(), handles, loc="upper center", ncols=min(len(groups), 4))
    side = "right" if direction(measure) > 0 else "left"
    figure.supxlabel(
        f"change in {measure} from the baseline, with its 95% interval; {side} is better", size=9
    )
    return figure


def _panels(variants: list[str], names: list[str], groups: int) -> tuple[Figure, dict[str, Any]]:
    columns = min(len(variants), PANELS_IN_ROW)
    rows = math.ceil(len(variants) / columns)
    panel_height = len(names) * (0.12 + 0.06 * groups)
    top, between, bottom = 0.3 + 0.25 * math.ceil(groups / 4), 0.65, 0.55
    width = NAMES_WIDTH + max(columns, 2) * PANEL_WIDTH
    height = top + rows * panel_height + (rows - 1) * between + bottom
    figure = Figure(figsize=(width, height))
    grid = figure.add_gridspec(
        rows,
        columns,
        left=NAMES_WIDTH / width,
        right=0.98,
        top=1 - top / height,
        bottom=bottom / height,
        hspace=between / panel_height,
        wspace=0.15,
    )
    panels = {}
    for place, variant in enumerate(variants):
        panels[variant] = axes = figure.add_subplot(grid[place], ylim=(len(names) - 0.4, -0.6))
        axes.set_title(variant, size=9, y=1)
        labels = [name[:22] for name in names] if place % columns == 0 else []
        axes.set_yticks(range(len(labels)), labels)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.axvline(0, color="#777777", linewidth=0.8)
        axes.axhline(len(names) - 1.5, color="#dddddd", linewidth=0.6)
    return figure, panels


def _draw(axes: Any, changes: list[Change], offset: float, colour: str) -> Any:
    """Draw one run's changes. The last is that over all collections, and gets a diamond."""
    places = [row + offset for row in range(len(changes))]
    means, lows, highs = zip(*((c.difference, c.low, c.high) for c in changes), strict=True)
    axes.hlines(places, lows, highs, color=colour, linewidth=1)
    (squares,) = axes.plot(means[:-1], places[:-1], "s", color=colour, markersize=3)
    axes.plot(means[-1], places[-1], "D", color=colour, markersize=4.5)
    return squares
