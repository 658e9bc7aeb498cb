"""What a Comparison means, in words."""

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.verdict import Drop, Standing, Verdict, is_underjudged, verdicts

TEST_NAMES = {
    "t": "paired t-test",
    "wilcoxon": "Wilcoxon test",
    "randomisation": "randomisation test",
}


def scope(comparison: Comparison) -> str:
    count = len(comparison.topics)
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
    sentences = [_verdict(comparison, verdict) for verdict in verdicts(comparison)]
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


def failure(comparison: Comparison, drop: Drop) -> str:
    limit = 100 * (comparison.plan.decision.max_drop or 0)
    baseline = comparison.baseline(drop.run)
    return (
        f"Gate failed: {drop.run} is {drop.share:.1%} worse than {baseline} on {drop.measure}; "
        f"the limit is {limit:g}%."
    )
