"""The opening of the page: what to do, what that saves and gains or costs, and how sure it is."""

from typing import NamedTuple

from lexsieve.core.errors import LexsieveError
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.gate import gate_failures
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.verdict import Standing, Verdict, is_shown_better, verdicts
from lexsieve.reports.advice import of_the_whole, share_of_baseline
from lexsieve.reports.columns import mark_of
from lexsieve.reports.glossary import BRIEFLY
from lexsieve.reports.method import listed
from lexsieve.reports.sentences import failure
from lexsieve.reports.tables import abbreviated


class Card(NamedTuple):
    """A headline, with its reasons under their own short headings."""

    headline: str
    reasons: dict[str, str]
    is_alarm: bool = False


def cards(comparison: Comparison, variants: dict[str, str]) -> list[Card]:
    """Give the decisions, after the gate's result. `variants` says what each run indexes."""
    found = verdicts(comparison)
    if found and all(run.size for run in comparison.runs.values()):
        decisions = [_verdict(comparison, verdict, variants) for verdict in found]
    else:
        families = comparison.candidates.items()
        decisions = [_ranking(comparison, baseline, runs) for baseline, runs in families if runs]
    if len(decisions) > 1 and comparison.decision.judged:
        decisions.insert(0, _between_baselines(comparison, found))
    return [*gate_cards(comparison), *decisions]


def gate_cards(comparison: Comparison) -> list[Card]:
    """Say how the gate went, if one was asked for."""
    if comparison.decision.max_drop is None and comparison.decision.max_no_hits is None:
        return []
    try:
        drops = gate_failures(comparison)
    except LexsieveError as error:
        return [Card("The gate could not be checked.", {"Why": str(error)}, is_alarm=True)]
    if not drops:
        return [Card("The gate passed: every run is within the limits that were set.", {})]
    runs = listed(drop.run for drop in drops)
    headline = (
        f"The gate failed: do not ship {runs}, as a limit that was set for this test is broken."
    )
    why = " ".join(failure(comparison, drop).removeprefix("Gate failed: ") for drop in drops)
    return [Card(headline, {"Why": why}, is_alarm=True)]


def _between_baselines(comparison: Comparison, found: list[Verdict]) -> Card:
    """Say that each engine or model has its own decision, and how their results compare."""
    measure = comparison.decision.deciding
    chosen = [verdict.choice for verdict in found] or list(comparison.families)
    means = {run: comparison.mean(run, measure) for run in chosen}
    ranked = sorted(means, key=means.__getitem__, reverse=direction(measure) > 0)
    order = ", ".join(f"{run} {means[run]:.4f}" for run in ranked)
    headline = "There is one decision for each engine or way of ranking. Follow the one for yours."
    return Card(
        headline,
        {"If you can choose": f"By {measure}, the order is {order}. That order was not tested."},
    )


def _verdict(comparison: Comparison, verdict: Verdict, variants: dict[str, str]) -> Card:
    choice, baseline = verdict.choice, verdict.baseline
    indexes = f", which indexes {variants[choice]}" if choice in variants else ""
    if choice == baseline:
        return Card(f"Keep {baseline}{indexes}.", _why_keep(comparison, verdict))
    change = comparison.changes(comparison.decision.deciding)[choice]
    counts = (
        f"Of the {len(comparison.topics):,} test queries, {change.wins:,} get better, "
        f"{change.losses:,} get worse and {change.ties:,} stay the same."
    )
    reasons = {
        "Index size": f"{_size(comparison, choice)} {of_the_whole(comparison, verdict)}",
        "Search quality": f"{_quality(comparison, choice)} {counts}",
        "How sure": _sureness(comparison, choice),
    }
    today = f" ({variants[baseline]})" if baseline in variants else ""
    return Card(f"Switch from {baseline}{today} to {choice}{indexes}.", reasons)


def _why_keep(comparison: Comparison, verdict: Verdict) -> dict[str, str]:
    decision, smallest = comparison.decision, verdict.smallest
    tolerated = f"{100 * decision.margin:g}%"
    if smallest == verdict.baseline:
        size = f"No smaller index is shown to keep the loss of search quality within {tolerated}."
    else:
        saving = 1 - share_of_baseline(comparison, smallest)
        size = (
            f"{smallest} searches as well, but saves only {saving:.1%} of the index. "
            f"A change was to save at least {100 * decision.min_saving:g}%."
        )
    if unsettled := [run for run, each in verdict.standings.items() if each is Standing.CANT_TELL]:
        sureness = f"{len(comparison.topics):,} test queries cannot settle the case of {listed(unsettled)}."
    else:
        sureness = f"The {len(comparison.topics):,} test queries settle the case of every variant."
    quality = "No variant is shown to search better."
    return {"Index size": size, "Search quality": quality, "How sure": sureness}


def _size(comparison: Comparison, run: str) -> str:
    share = share_of_baseline(comparison, run)
    before, after = (comparison.index_bytes(name) for name in (comparison.baseline(run), run))
    side = "shrinks" if share < 1 else "grows"
    return f"The index {side} by {abs(1 - share):.0%}, from {abbreviated(before)}B to {abbreviated(after)}B."


def _quality(comparison: Comparison, run: str) -> str:
    measure = comparison.decision.deciding
    before, after = (comparison.mean(name, measure) for name in (comparison.baseline(run), run))
    name = f"{measure} ({BRIEFLY[measure.NAME]})" if measure.NAME in BRIEFLY else str(measure)
    share = f" ({after / before - 1:+.1%})" if before else ""
    return f"{name} goes from {before:.4f} to {after:.4f}{share}."


def _sureness(comparison: Comparison, run: str) -> str:
    decision = comparison.decision
    if comparison.is_fitted:
        return (
            "These figures are optimistic, because the settings were learnt from the same queries."
        )
    if is_shown_better(comparison, run):
        return "The gain is too large to put down to chance."
    bound = (
        f"With 95% confidence, queries like these lose no more than {100 * decision.margin:g}% on average, "
        "which is the loss that this study tolerates."
    )
    if comparison.changes(decision.deciding)[run].significant:
        return f"The loss is real, but small. {bound}"
    return f"{_may_be_chance(comparison, run)} {bound}"


def _may_be_chance(comparison: Comparison, run: str) -> str:
    tried = len(comparison.candidates[comparison.baseline(run)])
    return "The difference may be chance" + (
        f", given that {tried} runs were tried." if tried > 1 else "."
    )


def _ranking(comparison: Comparison, baseline: str, runs: list[str]) -> Card:
    """Where size is not the question, say which runs are better than the baseline."""
    measure, count = comparison.decision.deciding, len(comparison.topics)
    if not comparison.decision.judged:
        reasons = {
            run: f"It keeps {comparison.mean(run, measure):.0%} of {baseline}'s top ten results, and "
            f"loses all hits for {len(comparison.lost(run)):,} of the {count:,} queries."
            for run in runs
        }
        headline = "Look through the changed queries first: without judgements, no run can be called better."
        return Card(headline, reasons)
    marks = {run: mark_of(comparison.changes(measure)[run], measure) for run in runs}
    outcomes = {1: "The gain is real.", -1: "The loss is real."}
    reasons = {
        run: f"{_quality(comparison, run)} {outcomes.get(marks[run], _may_be_chance(comparison, run))}"
        for run in runs
    }
    if better := [run for run in runs if marks[run] > 0]:
        best = max(better, key=lambda run: abs(comparison.changes(measure)[run].difference))
        return Card(f"Prefer {best}: it searches better than {baseline}.", reasons)
    return Card(
        f"Keep {baseline}: on these {count:,} queries, no other run is shown to be better.", reasons
    )
