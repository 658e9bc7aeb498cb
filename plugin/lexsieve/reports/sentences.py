"""What a Comparison means, in words."""

from lexsieve.core.errors import some
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import USUAL_DEPTH
from lexsieve.evaluation.gate import Drop
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.verdict import Verdict, is_shown_better, is_underjudged, verdicts
from lexsieve.reports.tables import p_text

TEST_NAMES = {
    "t": "paired t-test",
    "wilcoxon": "Wilcoxon test",
    "randomisation": "randomisation test",
}


def scope(comparison: Comparison) -> str:
    """What the means are of."""
    decision, count = comparison.decision, len(comparison.topics)
    if decision.judged:
        sentences = [f"Means over {count} judged topic{'s' * (count != 1)}."]
    else:
        sentences = [
            f"Means over {count} unjudged queries.",
            f"{decision.deciding} is the share of the baseline's top ten that stays.",
        ]
    if decision.depth not in (None, USUAL_DEPTH):
        sentences.append(f"Runs stop at {decision.depth:,} hits.")
    if decision.min_grade != 1:
        sentences.append(f"A grade of {decision.min_grade:g} or more is relevant.")
    if any(measure.NAME == "DFI" for measure in decision.shown):
        sentences.append("For DFI, lower is better.")
    return " ".join([*sentences, *_scorings(comparison)])


def _scorings(comparison: Comparison) -> list[str]:
    """Say how the runs of stored weights were ranked, as that is not by the study's model."""
    runs: dict[str, list[str]] = {}
    for name, run in comparison.runs.items():
        if run.is_weighted:
            runs.setdefault(run.scoring, []).append(name)
    return [f"{', '.join(names)}: scored by {scoring}." for scoring, names in runs.items()]


def method(comparison: Comparison) -> str:
    decision = comparison.decision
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
    for run in [] if comparison.decision.judged else filter(comparison.lost, comparison.runs):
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
            "To settle it, judge the pairs in unjudged.csv, which is written with the report."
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
    decision, baseline, choice = comparison.decision, verdict.baseline, verdict.choice
    bound = f"no more than {100 * decision.margin:g}% worse on {decision.deciding}"
    if verdict.smallest == baseline:
        saving = f"No smaller index is shown to be {bound}."
    else:
        saving = (
            f"{verdict.smallest} is shown to be {bound}, but saves only "
            f"{1 - _share(comparison, verdict.smallest):.1%} of the index bytes, and a change is "
            f"worth making from {100 * decision.min_saving:g}%."
        )
    if choice == baseline:
        return f"Verdict: keep {baseline}. {saving}"
    ship = f"Verdict: ship {choice}. It has {_share(comparison, choice):.0%} of {baseline}'s index bytes"
    difference = _difference(comparison, choice)
    if is_shown_better(comparison, choice):
        gain = f"{ship} and is shown to be better on {decision.deciding} ({difference})."
        return gain if choice == verdict.smallest else f"{gain} {saving}"
    if comparison.changes(decision.deciding)[choice].significant:
        return f"{ship} and is shown to be {bound}, though its loss is real ({difference})."
    return f"{ship} and is shown to be {bound}."


def _best(comparison: Comparison, verdict: Verdict) -> str:
    best, measure = verdict.best, comparison.decision.deciding
    if best == verdict.baseline:
        return f"{best} has the best {measure}."
    doubt = "" if is_shown_better(comparison, best) else ", though that may be chance"
    return f"{best} has the best {measure} ({_difference(comparison, best)}){doubt}."


def _share(comparison: Comparison, run: str) -> float:
    """The run's index bytes as a share of its baseline's."""
    own, whole = (comparison.runs[name].size for name in (run, comparison.baseline(run)))
    return own.index_bytes / max(whole.index_bytes, 1) if own and whole else 1


def _difference(comparison: Comparison, run: str) -> str:
    change = comparison.changes(comparison.decision.deciding)[run]
    return f"{change.difference:+.4f}, p = {p_text(change.p_corrected)}"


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
        clauses.append(
            f"{side if change.significant else 'not shown to differ from'} {control.meaning} "
            f"({sum(means) / len(means):.4f}{spread}; p = {p_text(change.p_corrected)})"
        )
    own = comparison.mean(run, measure)
    return f"{run} has {measure} {own:.4f}. It is {', and '.join(clauses)}."


def _agreement(comparison: Comparison) -> str:
    measure = comparison.decision.deciding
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
    limit = 100 * (comparison.decision.max_drop or 0)
    baseline = comparison.baseline(drop.run)
    return (
        f"Gate failed: {drop.run} is {drop.share:.1%} worse than {baseline} on {drop.measure}; "
        f"the limit is {limit:g}%."
    )
