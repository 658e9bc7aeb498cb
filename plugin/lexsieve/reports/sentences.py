"""What a Comparison means, in words."""

from collections import defaultdict
from statistics import fmean

from lexsieve.core.errors import some
from lexsieve.evaluation.across import effects
from lexsieve.evaluation.comparison import Agreement, Comparison, Control
from lexsieve.evaluation.gate import Drop
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.verdict import is_underjudged, verdicts
from lexsieve.reports.advice import advice
from lexsieve.reports.columns import mark_of
from lexsieve.reports.method import gaps
from lexsieve.reports.tables import p_text

SIDES = {1: "Better", 0: "Not shown to differ", -1: "Worse"}


def notes(comparison: Comparison) -> list[str]:
    """Say what a reader must know of how the scores came about, in any format."""
    sentences = [_faithfulness(comparison, agreement) for agreement in comparison.agreements]
    return [*sentences, *filter(None, [comparison.note]), *gaps(comparison)]


def conclusions(comparison: Comparison) -> list[str]:
    sentences = notes(comparison)
    if comparison.collections:  # each has its verdicts in its own report
        return [*sentences, *_overall(comparison)]
    sentences += [advice(comparison, verdict) for verdict in verdicts(comparison)]
    sentences += [_controlled(comparison, run) for run in comparison.controls]
    if len(comparison.groups) > 1 and all(runs[1:] for runs in comparison.groups.values()):
        sentences.append(_agreement(comparison))
    for run in [] if comparison.decision.judged else filter(comparison.lost, comparison.runs):
        queries = [
            comparison.queries_of(run).get(topic, topic)
            for topic in _most_asked(comparison, comparison.lost(run))
        ]
        sentences.append(
            f"{run} loses all hits for {len(queries):,} of the queries: {some(queries, 5)}."
        )
    variants = [run for run in comparison.runs if run not in comparison.control_runs]
    if underjudged := [run for run in variants if is_underjudged(comparison, run)]:
        shares = ", ".join(f"{run} {comparison.runs[run].unjudged:.0%}" for run in underjudged)
        baseline = comparison.baseline(underjudged[0])
        sentences.append(
            f"Too many top-ten documents are unjudged to call these worse: {shares}, against "
            f"{comparison.runs[baseline].unjudged:.0%} for {baseline}. "
            "To settle it, judge the pairs in unjudged.csv, which is written with the report."
        )
    return sentences


def _overall(comparison: Comparison) -> list[str]:
    """Say of each baseline which variants are better or worse over all the collections."""
    measure, found = comparison.decision.deciding, effects(comparison)
    sentences = []
    for baseline, runs in next(iter(comparison.collections.values())).candidates.items():
        sides: dict[int, list[str]] = defaultdict(list)
        for run in filter(found.__contains__, runs):
            name = run.removeprefix(baseline.rpartition("/")[0] + "/")
            effect = found[run]
            sides[mark_of(effect, measure)].append(f"{name} ({effect.wins}–{effect.losses})")
        clauses = [f"{SIDES[side]}: {', '.join(sides[side])}" for side in SIDES if side in sides]
        if clauses:
            sentences.append(
                f"Over all collections, against {baseline} on {measure}. {'. '.join(clauses)}."
            )
    return sentences


def _most_asked(comparison: Comparison, topics: list[str]) -> list[str]:
    if comparison.weights is None:
        return topics
    weights = dict(zip(comparison.topics, comparison.weights.tolist(), strict=True))
    return sorted(topics, key=lambda topic: -weights[topic])


def _faithfulness(comparison: Comparison, agreement: Agreement) -> str:
    count, differing = len(comparison.topics), _most_asked(comparison, agreement.differing)
    same = count - len(differing)
    sentence = (
        f"{agreement.copy} has the top ten of {agreement.live} for {same:,} of {count:,} queries "
        f"({same / count:.1%}), apart from ties."
    )
    if not differing:
        return sentence
    queries = some([comparison.queries[topic] for topic in differing])
    return (
        f"{sentence} They differ for {queries}. Unless the study changed the mapping, k1, b or the queries, "
        "the usual cause is deleted or updated documents, which count in a live index's "
        "statistics until it is merged."
    )


def _controlled(comparison: Comparison, run: str) -> str:
    measure = comparison.decision.deciding
    changes = comparison.against_controls(run, measure)
    clauses = []
    for control in comparison.controls[run]:
        change = changes[control.kind]
        side = "better than" if change.difference * direction(measure) > 0 else "worse than"
        means = [comparison.mean(name, measure) for name in control.runs]
        spread = (
            f", {min(means):.4f} to {max(means):.4f} over {len(means)} seeds" if means[1:] else ""
        )
        size = _bytes_of(comparison, control, run)
        clauses.append(
            f"{side if change.significant else 'not shown to differ from'} {control.meaning} "
            f"({sum(means) / len(means):.4f}{spread}{size}; p = {p_text(change.p_corrected)})"
        )
    own = comparison.mean(run, measure)
    return f"{run} has {measure} {own:.4f}. It is {', and '.join(clauses)}."


def _bytes_of(comparison: Comparison, control: Control, run: str) -> str:
    """A control matches a run's postings, and its bytes can be far from that run's."""
    own, mean = comparison.index_bytes(run), fmean(map(comparison.index_bytes, control.runs))
    return f", in {mean / own:.0%} of {run}'s bytes" if own else ""


def _agreement(comparison: Comparison) -> str:
    measure = comparison.decision.deciding
    orders = {}
    variants = [{run.rpartition("/")[2] for run in runs} for runs in comparison.groups.values()]
    for group, runs in comparison.groups.items():
        means = {run: comparison.mean(run, measure) for run in comparison.rivals(runs[0])}
        ranked = sorted(means, key=means.__getitem__, reverse=direction(measure) > 0)
        names = (run.rpartition("/")[2] for run in ranked)
        orders[group] = ", ".join(name for name in names if all(name in own for own in variants))
    are_engines = all(
        group == comparison.runs[runs[0]].engine for group, runs in comparison.groups.items()
    )
    kind = "engine" if are_engines else "set-up"
    if len(set(orders.values())) == 1:
        return f"The variants rank the same by {measure} on every {kind}: {orders.popitem()[1]}."
    each = "; ".join(f"{group}: {order}" for group, order in orders.items())
    return f"The {kind}s rank the variants differently by {measure}. Best first, {each}."


def failure(comparison: Comparison, drop: Drop) -> str:
    if drop.measure is None:
        asked = "queries" if comparison.of(drop.run).weights is None else "traffic"
        return (
            f"Gate failed: {drop.run} has no hits for {drop.share:.1%} of the {asked}; "
            f"the limit is {100 * (comparison.decision.max_no_hits or 0):g}%."
        )
    limit = 100 * (comparison.decision.max_drop or 0)
    baseline = comparison.baseline(drop.run)
    return (
        f"Gate failed: {drop.run} is {drop.share:.1%} worse than {baseline} on {drop.measure}; "
        f"the limit is {limit:g}%."
    )
