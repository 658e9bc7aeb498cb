"""The gate for CI: whether any run has dropped too far below its baseline."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ir_measures import Measure

from lexsieve.core.errors import LexsieveError
from lexsieve.evaluation.comparison import DECIMALS, Comparison
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.measures import direction


class Drop(NamedTuple):
    run: str
    measure: Measure | None  # with none, `share` is that of the traffic with no hits
    share: float


def gate_failures(comparison: Comparison) -> list[Drop]:
    """List the runs that are more than `max_drop` worse than their baseline, or exceed `max_no_hits`.

    A gate that could not fail, because nothing was measured, raises LexsieveError.

    Args:
        comparison: The result of a study, or of `compare`.
    """
    return [*_drops(comparison), *_without_hits(comparison)]


def _drops(comparison: Comparison) -> Iterator[Drop]:
    limit = comparison.decision.max_drop
    if limit is None:
        return
    check_gate_has_rival(comparison.decision, 1 + sum(map(len, comparison.candidates.values())))
    for baseline, runs in comparison.candidates.items():
        _check_baseline(comparison, baseline)
        for run, measure in product(runs, comparison.decision.gated):
            before = comparison.mean(baseline, measure)
            loss = (before - comparison.mean(run, measure)) * direction(measure)
            if before and round(loss / abs(before), DECIMALS) > limit:
                yield Drop(run, measure, loss / abs(before))


def _without_hits(comparison: Comparison) -> Iterator[Drop]:
    limit = comparison.decision.max_no_hits
    if limit is None:
        return
    for run in comparison.runs:
        share = comparison.no_hits(run)
        if run not in comparison.control_runs and round(share, DECIMALS) > limit:
            yield Drop(run, None, share)


def check_gate_has_rival(decision: Decision, runs: int) -> None:
    if decision.max_drop is not None and runs < 2:
        raise LexsieveError(
            "--max-drop compares runs with a baseline, and there is only one run. Name a second run or variant."
        )


def _check_baseline(comparison: Comparison, name: str) -> None:
    baseline, gated = comparison.runs[name], comparison.decision.gated
    scores = any(abs(comparison.mean(name, measure)) > 0 for measure in gated)
    if not baseline.hits.any():
        fault = "has no hits"
    elif not scores:
        fault = f"scores 0 on {', '.join(map(str, gated))}"
    elif baseline.relevant.is_empty() and all(measure.NAME != "nDCG" for measure in gated):
        fault = "finds no relevant document"
    else:
        return
    raise LexsieveError(
        f"the gate has measured nothing: the baseline {name} {fault}, so no run could fall below it. "
        "Check that the baseline, the topics and the judgements belong together."
    )
