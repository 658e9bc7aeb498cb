"""The verdict: which variant is safe to ship, and whether the change is worth making."""

from dataclasses import dataclass
from enum import StrEnum

from lexsieve.evaluation.comparison import Comparison, topic_worth
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.statistics import ALPHA, Sample, topics_to_settle

UNJUDGED_GAP = 0.2


class Standing(StrEnum):
    AS_GOOD = "as good"
    WORSE = "worse"
    CANT_TELL = "can't tell"


@dataclass(frozen=True)
class Verdict:
    """The advice for one baseline. Any of `choice`, `smallest` and `best` may be that baseline."""

    baseline: str
    choice: str  # what to ship
    smallest: str  # of those that are shown to be as good
    best: str  # by its mean
    standings: dict[str, Standing]
    underjudged: list[str]
    topics_needed: dict[str, int | None]  # to settle each "can't tell"; None if no number would


def verdicts(comparison: Comparison) -> list[Verdict]:
    """Give one verdict for each baseline that has variants to choose between.

    Args:
        comparison: The result of a study, or of `compare` with a `tolerance`.
    """
    decision = comparison.decision
    has_sizes = all(run.size for run in comparison.runs.values())
    if not (
        decision.judged and comparison.has_verdict and (has_sizes or decision.tolerance is not None)
    ):
        return []
    return [
        _verdict(comparison, baseline, runs)
        for baseline, runs in comparison.candidates.items()
        if runs
    ]


def _verdict(comparison: Comparison, baseline: str, candidates: list[str]) -> Verdict:
    measure, decision = comparison.decision.deciding, comparison.decision
    underjudged = [run for run in candidates if is_underjudged(comparison, run)]
    standings, needed = {}, {}
    for run in candidates:
        standings[run], count = _standing(comparison, run, ALPHA / len(candidates))
        if standings[run] is Standing.WORSE and run in underjudged:
            standings[run] = Standing.CANT_TELL
        if standings[run] is Standing.CANT_TELL:
            needed[run] = count

    def goodness(run: str) -> float:
        return comparison.mean(run, measure) * direction(measure)

    sizes = {run: comparison.index_bytes(run) for run in comparison.runs}
    safe = [run for run in candidates if standings[run] is Standing.AS_GOOD]
    smallest = min([baseline, *safe], key=sizes.__getitem__)
    saves = smallest != baseline and sizes[smallest] <= (1 - decision.min_saving) * sizes[baseline]
    gaining = [run for run in safe if is_shown_better(comparison, run)]
    choice = smallest if saves else max(gaining, key=goodness, default=baseline)
    best = max([baseline, *candidates], key=goodness)
    return Verdict(baseline, choice, smallest, best, standings, underjudged, needed)


def _standing(comparison: Comparison, run: str, alpha: float) -> tuple[Standing, int | None]:
    """The run's standing and, where that is open, how many topics would settle it."""
    measure, tolerance = comparison.decision.deciding, comparison.decision.margin
    values, baseline = (
        comparison.values(name, measure) for name in (run, comparison.baseline(run))
    )
    # The tolerance is taken topic by topic, so that the baseline's own error counts too.
    slack = (values - baseline) * direction(measure) + tolerance * baseline
    # A baseline that finds nothing is no standard.
    weights = comparison.of(run).weights
    if not Sample.of(baseline, weights).mean > 0:
        return Standing.CANT_TELL, None
    summary, worth = Sample.of(slack, weights).summary(), topic_worth(values, baseline)
    low, high = summary.cautious_interval(worth, alpha)
    if low >= 0:
        return Standing.AS_GOOD, None
    if high < 0:
        return Standing.WORSE, None
    return Standing.CANT_TELL, topics_to_settle(summary, worth, alpha)


def is_shown_better(comparison: Comparison, run: str) -> bool:
    """Whether the run's gain over its baseline is significant, on the deciding measure."""
    measure = comparison.decision.deciding
    change = comparison.changes(measure)[run]
    return change.significant and change.difference * direction(measure) > 0


def is_underjudged(comparison: Comparison, run: str) -> bool:
    """Whether the run's top tens are much less judged than the baseline's."""
    baseline = comparison.runs[comparison.baseline(run)].unjudged
    # Judgements that list only relevant documents, and few of the baseline's, do not record
    # what was looked at: there "unjudged" is just another name for "not relevant".
    is_sparse = comparison.of(run).only_relevant_judged and baseline > 0.5
    if is_sparse or not comparison.decision.judged:
        return False
    return comparison.runs[run].unjudged - baseline >= UNJUDGED_GAP
