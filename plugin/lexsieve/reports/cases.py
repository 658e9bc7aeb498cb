"""The cases that the page shows in detail: a run on a topic, with the documents that explain it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from ir_measures import Measure

from lexsieve.core.arrays import Array
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import USUAL_DEPTH
from lexsieve.evaluation.measures import direction

# These bound the page's size.
MOST_CASES, MOST_LOST, MOST_VALUES = 5000, 10_000, 500_000
COUNTING = ("P", "R", "Success", "Kept", "SetP", "SetR", "NumRet")  # to these, order is nothing


class Case(NamedTuple):
    """A run on a topic. For each of the page's measures, `moved` has the document behind its change."""

    run: str
    number: int
    moved: list[str | None]


def page_measures(comparison: Comparison) -> list[Measure]:
    """List the measures that the page can show by topic, with the deciding one first."""
    affordable = MOST_VALUES // max(len(comparison.runs) * len(comparison.topics), 1)
    return comparison.decision.explorable[: max(affordable, 1)]


def cases_of(comparison: Comparison) -> list[Case]:
    """Take every topic of every run or, where that is too many, the lost and the worst of each.

    Controls get only the room that the variants leave.
    """
    measures = page_measures(comparison)
    compared = list(comparison.changes(measures[0]))
    cases: list[Case] = []
    for are_controls in (False, True):
        runs = [run for run in compared if (run in comparison.control_runs) == are_controls]
        room, lost_room = max(MOST_CASES - len(cases), 0), 0 if are_controls else MOST_LOST
        for run in runs:
            lost = np.flatnonzero(comparison.is_lost(run))[: lost_room // len(runs)]
            worst = _worst_first(comparison, run, measures)[: room // len(runs)]
            numbers = np.union1d(worst, lost).tolist()
            moved = _moved(comparison, run, measures, numbers)
            cases += [Case(run, number, [own.get(number) for own in moved]) for number in numbers]
    return cases


def _gains(comparison: Comparison, run: str, measure: Measure) -> Array:
    return np.nan_to_num(comparison.differences(run, measure) * direction(measure))


def _worst_first(comparison: Comparison, run: str, measures: Sequence[Measure]) -> Array:
    """Order the topics by the worst place that any measure gives them. Among losses, traffic counts."""
    traffic = 1 if comparison.weights is None else comparison.weights
    gains = np.array([_gains(comparison, run, measure) for measure in measures])
    losses_first = np.argsort(np.where(gains < 0, gains * traffic, gains == 0))  # and ties last
    places = np.where(gains == 0, gains.shape[1], np.argsort(losses_first))
    return np.argsort(places.min(axis=0), kind="stable")


def _moved(
    comparison: Comparison, run: str, measures: Sequence[Measure], numbers: list[int]
) -> list[dict[int, str]]:
    """Find, for each measure and topic, the relevant document that did most to change its value."""
    before, after = (
        comparison.runs[name].relevant.filter(pl.col("number").is_in(numbers))
        for name in (comparison.baseline(run), run)
    )
    pairs = before.join(after, ["number", "doc", "grade"], "full", coalesce=True, suffix="_after")
    pairs = pairs.filter(pl.col("rank").ne_missing(pl.col("rank_after")))
    topics, documents = pairs["number"].to_numpy(), pairs["doc"].to_list()
    grades = pairs["grade"].to_numpy()
    old, new = (
        np.nan_to_num(pairs[name].cast(float), nan=np.inf) for name in ("rank", "rank_after")
    )
    alphabetical, found = pairs["doc"].rank("dense").to_numpy(), []
    for measure in measures:
        # Where a topic got worse, the document that fell explains it, even if another rose further.
        sign = np.where(_gains(comparison, run, measure) > 0, 1, -1)[topics]
        rise = _worth(measure, new, grades) - _worth(measure, old, grades)
        order = np.lexsort((alphabetical, sign * (1 / new - 1 / old), sign * rise))
        found.append({int(topics[row]): documents[row] for row in order.tolist()})  # the last stays
    return found


def _worth(measure: Measure, ranks: Array, grades: Array) -> Array:
    """Say what relevant documents add to a measure at these ranks. A missed one's is infinite."""
    if measure.NAME == "DFI":
        return -np.minimum(ranks, measure.params.get("cutoff", USUAL_DEPTH) + 1)
    is_seen = ranks < measure.params.get("cutoff", np.inf) + 1
    if measure.NAME in COUNTING:
        return is_seen.astype(float)
    return is_seen * (grades / np.log2(ranks + 1) if measure.NAME == "nDCG" else 1 / ranks)


def rankings_of(comparison: Comparison, cases: list[Case]) -> dict[str, pl.DataFrame]:
    """Give the top tens that those cases show."""
    numbers: dict[str, set[int]] = {run: set() for run in comparison.runs}
    for case in cases:
        numbers[case.run].add(case.number)
        numbers[comparison.baseline(case.run)].add(case.number)
    return {
        name: run.top.filter(pl.col("number").is_in(list(numbers[name])))
        for name, run in comparison.runs.items()
    }
