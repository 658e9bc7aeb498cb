"""What a Comparison means, in words."""

from lexsieve.core.errors import some
from lexsieve.evaluation.comparison import Comparison, direction
from lexsieve.evaluation.verdict import Drop, Standing, Verdict, is_underjudged, verdicts

TEST_NAMES = {
    "t": "paired t-test",
    "wilcoxon": "Wilcoxon test",
    "randomisation": "randomisation test",
}


def scope(comparison: Comparison) -> str:
    count = len(comparison.topics)
    if not comparison.plan.judged:
        return f"Means over {count} unjudged queries. Kept@10 is the share of the baseline's top ten that stays."
    has_dfi = any(measure.NAME == "DFI" for measure in comparison.plan.shown)
    return (
        f"Means over {count} judged topic{'s' * (count != 1)}."
        + has_dfi * " For DFI, lower is better."
    )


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
    if underjudged := [run for run in comparison.runs if is_underjudged(comparison, run)]:
        shares = ", ".join(f"{run} {comparison.runs[run].unjudged:.0%}" for run in underjudged)
        baseline = comparison.baseline(underjudged[0])
        sentences.append(
            f"Too many top-ten documents are unjudged to call these worse: {shares}, against "
            f"{comparison.runs[baseline].unjudged:.0%} for {baseline}. "
            "Judge the pairs in unjudged.csv, in the --out folder, to settle it."
        )
    return sentences


def _verdict(comparison: Comparison, verdict: Verdict) -> str:
    plan = comparison.plan
    sizes = {name: run.size.index_bytes for name, run in comparison.runs.items() if run.size}
    full = sizes[verdict.baseline]
    bound = f"no more than {100 * plan.decision.tolerance:g}% worse on {plan.deciding}"
    if verdict.choice == verdict.baseline:
        sentence = f"Verdict: keep {verdict.baseline}. No smaller index is shown to be {bound}."
    else:
        share = sizes[verdict.choice] / full
        sentence = (
            f"Verdict: ship {verdict.choice}. It has {share:.0%} of {verdict.baseline}'s index bytes "
            f"and is shown to be {bound}."
        )
    open_cases = [
        run
        for run, standing in verdict.standings.items()
        if standing is Standing.CANT_TELL and sizes[run] < sizes[verdict.choice]
    ]
    return sentence + (
        f" These topics can't tell for {', '.join(open_cases)}." if open_cases else ""
    )


def _controlled(comparison: Comparison, run: str) -> str:
    measure = comparison.plan.deciding
    own, pruned, *random = (
        comparison.mean(name, measure) for name in [run, *comparison.controls[run]]
    )
    return (
        f"{run} has {measure} {own:.4f}. At its size, pruning by tf·idf gives {pruned:.4f}, and chance "
        f"{sum(random) / len(random):.4f} ({min(random):.4f} to {max(random):.4f} over {len(random)} seeds)."
    )


def _agreement(comparison: Comparison) -> str:
    measure = comparison.plan.deciding
    orders = {
        engine: ", ".join(
            run.partition("/")[2]
            for run in sorted(
                runs, key=lambda run: -direction(measure) * comparison.mean(run, measure)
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
