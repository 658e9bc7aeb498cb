"""A verdict in words."""

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.verdict import Standing, Verdict, is_shown_better
from lexsieve.reports.tables import p_text


def advice(comparison: Comparison, verdict: Verdict) -> str:
    has_sizes = comparison.runs[verdict.baseline].size
    choice = [_choice(comparison, verdict), of_the_whole(comparison, verdict)] if has_sizes else []
    sentences = [*choice, _costs(comparison, verdict), _best(comparison, verdict)]
    open_cases = [
        f"{run} (about {count:,} topics would)" if count else run
        for run, count in verdict.topics_needed.items()
        if not has_sizes
        or share_of_baseline(comparison, run) < share_of_baseline(comparison, verdict.smallest)
    ]
    if open_cases:
        topics = len(comparison.topics)
        sentences.append(f"These {topics:,} topics can't tell for {', '.join(open_cases)}.")
    return " ".join(filter(None, sentences))


def _choice(comparison: Comparison, verdict: Verdict) -> str:
    decision, baseline, choice = comparison.decision, verdict.baseline, verdict.choice
    bound = f"no more than {100 * decision.margin:g}% worse on {decision.deciding}"
    if verdict.smallest == baseline:
        saving = f"No smaller index is shown to be {bound}."
    else:
        saving = (
            f"{verdict.smallest} is shown to be {bound}, but saves only "
            f"{1 - share_of_baseline(comparison, verdict.smallest):.1%} of the index bytes, and a change is "
            f"worth making from {100 * decision.min_saving:g}%."
        )
    if choice == baseline:
        return f"Verdict: keep {baseline}. {saving}"
    share, whole = share_of_baseline(comparison, choice), comparison.sized_by(baseline)
    ship = f"Verdict: ship {choice}. It has {share:.0%} of {whole}'s index bytes"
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


def share_of_baseline(comparison: Comparison, run: str) -> float:
    """Give the run's index bytes as a share of its baseline's."""
    whole = comparison.index_bytes(comparison.baseline(run))
    return comparison.index_bytes(run) / whole if whole else 1


def of_the_whole(comparison: Comparison, verdict: Verdict) -> str:
    """Say what a saving comes to in an index that also stores its text."""
    whole = comparison.runs[comparison.sized_by(verdict.baseline)].size
    if not whole or share_of_baseline(comparison, verdict.choice) >= 1:
        return ""
    if not whole.text_bytes or whole.stored_bytes is not None:
        return "The bytes are those of the whole index, with its stored text."
    saving = whole.index_bytes - comparison.index_bytes(verdict.choice)
    share = saving / (whole.index_bytes + whole.text_bytes)
    return (
        f"If your index also stores the text, uncompressed, the saving is {share:.0%} of the whole."
    )


def _costs(comparison: Comparison, verdict: Verdict) -> str:
    """Give the times of the choice or, where that is the baseline, of the quickest of the others."""
    costs = {name: run.cost for name, run in comparison.runs.items() if run.cost}
    reference = comparison.sized_by(verdict.baseline)
    others = [run for run in verdict.standings if run != reference]
    if not (costs and others):
        return ""
    safe = [run for run in others if verdict.standings[run] is Standing.AS_GOOD]
    quickest = min(safe or others, key=lambda run: costs[run].p50_ms)
    run = verdict.choice if verdict.choice in others else quickest
    own, other = costs[run], costs[reference]
    indexing = ""
    if own.index_seconds and other.index_seconds:
        indexing = (
            f", and is indexed in {own.index_seconds:.3g} s against {other.index_seconds:.3g}"
        )
    return (
        f"{run} answers in {own.p50_ms:.3g} ms against {other.p50_ms:.3g} for "
        f"{reference} (at the 95th percentile, {own.p95_ms:.3g} against "
        f"{other.p95_ms:.3g}){indexing}."
    )


def _difference(comparison: Comparison, run: str) -> str:
    change = comparison.changes(comparison.decision.deciding)[run]
    return f"{change.difference:+.4f}, p = {p_text(change.p_corrected)}"
