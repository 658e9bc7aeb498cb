"""How a Comparison's figures came about, in words."""

from collections import defaultdict
from collections.abc import Iterable

from ir_measures import Measure

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import USUAL_DEPTH
from lexsieve.evaluation.measures import rewards_returning_less
from lexsieve.evaluation.statistics import effective_size

TEST_NAMES = {
    "t": "paired t-test",
    "wilcoxon": "Wilcoxon test",
    "randomisation": "randomisation test",
}
ENGINE_NAMES = {
    "lucene": "Lucene",
    "terrier": "Terrier",
    "smart": "SMART",
    "opensearch": "OpenSearch",
}
MARKS = "↑ is significantly better than the baseline, and ↓ significantly worse (p < 0.05)."


def scope(comparison: Comparison) -> str:
    """Say what the means are of, and what produced them."""
    sentences = [*_topics(comparison), *_conditions(comparison), *_scorings(comparison)]
    return " ".join([*sentences, *_sizes(comparison)])


def caption(comparison: Comparison, measure: Measure | None = None) -> str:
    """Write what a table in a paper needs beside it. `measure` is that of a table of collections."""
    opening = [f"{measure} on each collection."] if measure else _topics(comparison)
    weighted = [_variant(name) for name, run in comparison.runs.items() if run.is_weighted]
    sentences = [*opening, *_conditions(comparison), *_rankings(comparison)]
    if weighted:
        sentences.append(f"Stored weights score the terms of {listed(weighted)}.")
    sentences += _sizes(comparison)
    if any(comparison.families.values()):
        shown = [measure] if measure else comparison.decision.shown
        plain = [str(each) for each in shown if rewards_returning_less(each)]
        exception = (
            f", except for {listed(plain)}, which can reward returning less" if plain else ""
        )
        sentences += [f"Bold is best{exception}.", MARKS, method(comparison)]
    if fitted := [name for name, part in comparison.collections.items() if part.is_fitted]:
        learnt = listed(weighted) if weighted else "the tuned runs"
        sentences.append(
            f"The scores of {learnt} are optimistic on {listed(fitted)}, whose topics were learnt from."
        )
    elif not comparison.collections:
        sentences.append(comparison.note)
    return " ".join(filter(None, [*sentences, *gaps(comparison)]))


def _topics(comparison: Comparison) -> list[str]:
    decision, count = comparison.decision, len(comparison.topics)
    if comparison.collections:
        counts = (f"{name} {len(part.topics):,}" for name, part in comparison.collections.items())
        return [f"Means over each collection's judged topics: {', '.join(counts)}."]
    if decision.judged:
        return [f"Means over {count} judged topic{'s' * (count != 1)}."]
    return [
        f"Means over {count} unjudged queries.",
        f"{decision.deciding} is the share of the baseline's top ten that stays.",
    ]


def _conditions(comparison: Comparison) -> list[str]:
    decision, sentences = comparison.decision, []
    for name, part in (comparison.collections or {"": comparison}).items():
        where = f" in {name}" if name else ""
        if part.weights is not None:
            sentences.append(
                f"Each query{where} is weighted by its traffic, so the tests count them as "
                f"{effective_size(part.weights):,.0f} of equal weight."
            )
        if part.decision.min_grade != 1:
            sentences.append(f"A grade of {part.decision.min_grade:g} or more is relevant{where}.")
    if comparison.differing:
        settings = listed(name.replace("_", " ") for name in comparison.differing)
        sentences.append(f"The collections differ in their {settings}.")
    if decision.depth not in (None, USUAL_DEPTH):
        sentences.append(f"Runs stop at {decision.depth:,} hits.")
    shown = decision.detailed if comparison.collections else decision.shown
    if any(measure.NAME == "DFI" for measure in shown):
        sentences.append("For DFI, lower is better.")
    return sentences


def _rankings(comparison: Comparison) -> list[str]:
    """Name each engine's models, with their parameters where all of a model's runs have the same."""
    scorings: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run in comparison.runs.values():
        if run.engine and not run.is_weighted:
            scorings[run.engine][run.scoring.partition(" (")[0]].add(run.scoring)
    clauses = []
    for engine, models in scorings.items():
        names = [min(own) if len(own) == 1 else model for model, own in models.items()]
        clauses.append(f"{ENGINE_NAMES.get(engine, engine)}'s {listed(names)}")
    return [f"Ranked by {'; '.join(clauses)}."] if clauses else []


def _scorings(comparison: Comparison) -> list[str]:
    """Say how the runs were ranked. Those of stored weights do not take the study's model."""
    weighted = {name: run for name, run in comparison.runs.items() if run.is_weighted}
    sentences = _rankings(comparison)
    for engine in dict.fromkeys(run.engine for run in weighted.values()):
        own = {name: run for name, run in weighted.items() if run.engine == engine}
        variants = ", ".join(dict.fromkeys(map(_variant, own)))
        plainest = min((run.scoring for run in own.values()), key=len)
        where = f" on {engine}" if len({run.engine for run in comparison.runs.values()}) > 1 else ""
        sentences.append(f"{variants}{where}: scored by {plainest}.")
    return sentences


def _variant(run: str) -> str:
    return run.rpartition("/")[2]


def _sizes(comparison: Comparison) -> list[str]:
    """Say which runs' bytes count positions, document vectors or text, if any do."""
    groups: dict[str, list[str]] = defaultdict(list)
    for part in comparison.collections.values() or [comparison]:
        for group, names in part.groups.items():
            sizes = (part.runs[name].size for name in names)
            if most := max((size.includes or "" for size in sizes if size), key=len, default=""):
                groups[most].append(group)
    clauses = [f"{what} under {listed(own)}" if any(own) else what for what, own in groups.items()]
    return [f"Index bytes include {'; '.join(clauses)}."] if clauses else []


def gaps(comparison: Comparison) -> list[str]:
    """Say why any cell or collection has no result."""
    names: dict[str, list[str]] = defaultdict(list)
    for name, why in comparison.not_run.items():
        names[why].append(_in_any_collection(comparison, name))
    sentences = [f"{listed(own)} cannot run: {why}." for why, own in names.items()]
    if comparison.failed:
        sentences.append(
            f"The study failed on {listed(comparison.failed)}, which the table leaves out."
        )
    return sentences


def _in_any_collection(comparison: Comparison, run: str) -> str:
    return run.partition("/")[2] if comparison.collections else run


def listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last


def method(comparison: Comparison) -> str:
    """Say how the runs were tested."""
    decision = comparison.decision
    baselines = dict.fromkeys(_in_any_collection(comparison, run) for run in comparison.families)
    corrected = (
        "uncorrected"
        if decision.correction == "none"
        else f"with {decision.correction.title()}'s correction"
    )
    sentence = f"Against {', '.join(baselines)}: {TEST_NAMES[decision.test]}, {corrected}."
    if len(comparison.collections) < 2:
        return sentence
    return (
        f"{sentence} The mean has a t-test over the {len(comparison.collections)} collections, "
        f"{corrected}, and wins and losses (W–L) count collections."
    )
