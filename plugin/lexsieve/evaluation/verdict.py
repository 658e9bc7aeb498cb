"""Decisions: which variant can be shipped, and whether a run passes a team's gate."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from ir_measures import Measure

from lexsieve.evaluation.comparison import DECIMALS, Comparison, direction
from lexsieve.evaluation.statistics import ALPHA, interval

UNJUDGED_GAP = 0.2


class Standing(StrEnum):
    AS_GOOD = "as good"
    WORSE = "worse"
    CANT_TELL = "can't tell"


@dataclass(frozen=True)
class Verdict:
    baseline: str
    choice: str  # the smallest index that is shown to be as good; it may be the baseline
    standings: dict[str, Standing]
    underjudged: list[str]


class Drop(NamedTuple):
    run: str
    measure: Measure
    share: float


def verdicts(comparison: Comparison) -> list[Verdict]:
    """One for each engine that has variants to choose between."""
    return [
        _verdict(
            comparison, baseline, [run for run in candidates if run not in comparison.control_runs]
        )
        for baseline, *candidates in comparison.groups.values()
        if candidates and comparison.plan.has_verdict and comparison.runs[baseline].size
    ]


def _verdict(comparison: Comparison, baseline: str, candidates: list[str]) -> Verdict:
    measure = comparison.plan.deciding
    mean = np.ma.masked_invalid(comparison.values(baseline, measure)).mean()
    margin = comparison.plan.decision.tolerance * mean
    underjudged = [run for run in candidates if is_underjudged(comparison, run)]
    standings = {}
    for run in candidates:
        low, high = interval(comparison.gains(run, measure), ALPHA / len(candidates))
        if low >= -margin and mean > 0:  # a baseline that finds nothing is no standard
            standings[run] = Standing.AS_GOOD
        elif high < -margin and run not in underjudged:
            standings[run] = Standing.WORSE
        else:
            standings[run] = Standing.CANT_TELL
    safe = [baseline, *(run for run in candidates if standings[run] is Standing.AS_GOOD)]
    sizes = {name: run.size.index_bytes for name, run in comparison.runs.items() if run.size}
    return Verdict(baseline, min(safe, key=sizes.__getitem__), standings, underjudged)


def is_underjudged(comparison: Comparison, run: str) -> bool:
    """Whether the run's top tens are much less judged than the baseline's."""
    baseline = comparison.runs[comparison.baseline(run)].unjudged
    # Judgements that list only relevant documents, and few of the baseline's, do not record
    # what was looked at: there "unjudged" is just another name for "not relevant".
    if not comparison.plan.judged or (comparison.only_relevant_judged and baseline > 0.5):
        return False
    return comparison.runs[run].unjudged - baseline >= UNJUDGED_GAP


def gate_failures(comparison: Comparison) -> list[Drop]:
    """The runs whose mean is more than `max_drop` worse than the baseline's."""
    limit = comparison.plan.decision.max_drop
    if limit is None:
        return []
    drops = []
    for run in comparison.runs:
        for measure in comparison.plan.gated:
            baseline = comparison.mean(comparison.baseline(run), measure)
            loss = (baseline - comparison.mean(run, measure)) * direction(measure)
            if baseline and round(loss / abs(baseline), DECIMALS) > limit:
                drops.append(Drop(run, measure, loss / abs(baseline)))
    return drops
