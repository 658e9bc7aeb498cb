"""What a Comparison means, in words."""

from lexsieve.core.errors import some
from lexsieve.evaluation.comparison import Change, Comparison
from lexsieve.evaluation.gate import Drop
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.verdict import Verdict, is_shown_better, is_underjudged, verdicts
from lexsieve.reports.tables import p_text

USUAL_DEPTH = 1000
TEST_NAMES = {
    "t": "paired t-test",
    "wilcoxon": "Wilcoxon test",
    "randomisation": "randomisation test",
}


def scope(comparison: Comparison) -> str:
    """What the means are of."""
    plan, count = comparison.plan, len(comparison.topics)
    if plan.judged:
        sentences = [f"Means over {count} judged topic{'s' * (count != 1)}."]
    else:
        sentences = [
            f"Means over {count} unjudged queries.",
            f"{plan.deciding} is the share of the baseline's top ten that stays.",
        ]
    if plan.depth not in (None, USUAL_DEPTH):
        sentences.append(f"Runs stop at {plan.depth:,} hits.")
    if plan.decision.min_grade != 1:
        sentences.append(f"A grade of {plan.decision.min_grade:g} or more is relevant.")
    if any(measure.NAME == "DFI" for measure in plan.shown):
        sentences.append("For DFI, lower is better.")
    return " ".join(sentences)


def method(comparison: Comparison) -> str:
    decision = comparison.plan.decision
    baselines = ", ".join(names[0] for names in comparison.groups.values())
    corrected = (
        "uncorrected"
        if decision.correction == "none"
        else f"with {decision.correction.title()}'s correction"
    )
    return f"Against {baselines}: {TEST_NAMES[decision.test]}, {corrected}."


def conclusions(comparison: Comparison) -> list[str]:
    sentences = [comparison.note] if comparison.note else []
    sentences += [_verdict(comparison, verdict) for verdict in verdicts(comparison)]
    sentences += [_controlled(comparison, run) for run in comparison.controls]
    if len(comparison.groups) > 1:
        sentences.append(_agreement(comparison))
    for run in [] if comparison.plan.judged else filter(comparison.lost, comparison.runs):
        queries = [comparison.queries[topic] for topic in comparison.lost(run)]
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
            "Judge the pairs in unjudged.csv, in the --out folder, to settle it."
        )
    return sentences


def _verdict(comparison: Comparison, verdict: Verdict) -> str:
    has_sizes = comparison.runs[verdict.baseline].size
    sentences = [_advice(comparison, verdict) if has_sizes else "", _best(comparison, verdict)]
    open_cases = [
        f"{run} (about {count:,} topics would)" if count else run
        for run, count in verdict.topics_needed.items()
        if not has_sizes or _share(comparison, run) < _share(comparison, verdict.smallest)
    ]
    if open_cases:
        topics = len(comparison.topics)
        sentences.append(f"These {topics:,} topics can't tell for {', '.join(open_cases)}.")
    return " ".join(filter(None, sentences))


def _advice(comparison: Comparison, verdict: Verdict) -> str:
    plan, baseline, choice = comparison.plan, verdict.baseline, verdict.choice
    bound = f"no more than {100 * plan.decision.tolerance:g}% worse on {plan.deciding}"
    if verdict.smallest == baseline:
        saving = f"No smaller index is shown to be {bound}."
    else:
        saving = (
            f"{verdict.smallest} is shown to be {bound}, but saves only "
            f"{1 - _share(comparison, verdict.smallest):.1%} of the index bytes, and a change is "
            f"worth making from {100 * plan.decision.min_saving:g}%."
        )
    if choice == baseline:
        return f"Verdict: keep {baseline}. {saving}"
    ship = f"Verdict: ship {choice}. It has {_share(comparison, choice):.0%} of {baseline}'s index bytes"
    difference = _difference(comparison, choice)
    if is_shown_better(comparison, choice):
        gain = f"{ship} and is shown to be better on {plan.deciding} ({difference})."
        return gain if choice == verdict.smallest else f"{gain} {saving}"
    if comparison.changes(plan.deciding)[choice].significant:
        return f"{ship} and is shown to be {bound}, though its loss is real ({difference})."
    return f"{ship} and is shown to be {bound}."


def _best(comparison: Comparison, verdict: Verdict) -> str:
    best, measure = verdict.best, comparison.plan.deciding
    if best == verdict.baseline:
        return f"{best} has the best {measure}."
    doubt = "" if is_shown_better(comparison, best) else ", though that may be chance"
    return f"{best} has the best {measure} ({_difference(comparison, best)}){doubt}."


def _share(comparison: Comparison, run: str) -> float:
    """The run's index bytes as a share of its baseline's."""
    own, whole = (comparison.runs[name].size for name in (run, comparison.baseline(run)))
    return own.index_bytes / max(whole.index_bytes, 1) if own and whole else 1


def _difference(comparison: Comparison, run: str) -> str:
    change = comparison.changes(comparison.plan.deciding)[run]
    return f"{change.difference:+.4f}, p = {p_text(change.p_corrected)}"


def _controlled(comparison: Comparison, run: str) -> str:
    measure = comparison.plan.deciding
    own, pruned, *random = (
        comparison.mean(name, measure) for name in [run, *comparison.controls[run]]
    )

    def outcome(change: Change) -> str:
        word = "better than" if change.difference * direction(measure) > 0 else "worse than"
        return word if change.significant else "not shown to differ from"

    pruning, chance = comparison.against_controls(run, measure).values()
    return (
        f"{run} has {measure} {own:.4f}. At its size, pruning by tf·idf gives {pruned:.4f}, and chance "
        f"{sum(random) / len(random):.4f} ({min(random):.4f} to {max(random):.4f} over {len(random)} seeds). "
        f"{run} is {outcome(pruning)} pruning (p = {p_text(pruning.p_corrected)}), "
        f"and {outcome(chance)} chance (p = {p_text(chance.p_corrected)})."
    )


def _agreement(comparison: Comparison) -> str:
    measure = comparison.plan.deciding
    orders = {
        engine: ", ".join(
            run.partition("/")[2]
            for run in sorted(
                comparison.rivals(runs[0]),
                key=lambda run: -direction(measure) * comparison.mean(run, measure),
            )
        )
        for engine, runs in comparison.groups.items()
    }
    if len(set(orders.values())) == 1:
        return f"The variants rank the same by {measure} on every engine: {orders.popitem()[1]}."
    each = "; ".join(f"{engine}: {order}" for engine, order in orders.items())
    return f"The engines rank the variants differently by {measure}. Best first, {each}."


def failure(comparison: Comparison, drop: Drop) -> str:
    limit = 100 * (comparison.plan.decision.max_drop or 0)
    baseline = comparison.baseline(drop.run)
    return (
        f"Gate failed: {drop.run} is {drop.share:.1%} worse than {baseline} on {drop.measure}; "
        f"the limit is {limit:g}%."
    )
