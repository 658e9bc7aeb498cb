"""What the page's script reads. Maps whose keys are users' text travel as lists of pairs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from ir_measures import Measure

from lexsieve.evaluation.across import effects
from lexsieve.evaluation.comparison import Change, Comparison
from lexsieve.evaluation.formulas import RECALL_LEVELS
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.verdict import verdicts
from lexsieve.reports.cases import Case, page_measures, rankings_of
from lexsieve.reports.evidence import Evidence
from lexsieve.reports.glossary import measure_meaning

OVERALL = "all"
PLACES = 5  # decimals of a topic's value


def report_data(
    comparison: Comparison, cases: list[Case], evidence: Evidence, variants: Mapping[str, str]
) -> dict[str, Any]:
    """Gather the data of one collection. `variants` names each run's variant."""
    measures, rankings = page_measures(comparison), rankings_of(comparison, cases)
    moved: dict[str, dict[int, list[str | None]]] = defaultdict(dict)
    for case in cases:
        moved[case.run][case.number] = case.moved
    explaining = pl.DataFrame(
        list({(case.number, doc) for case in cases for doc in case.moved if doc}),
        {"number": pl.Int64, "doc": pl.String},
        orient="row",
    )
    runs = [
        {
            **_point(comparison, name, measures),
            "baseline": comparison.baseline(name),
            "variant": variants.get(name),
            "markedAs": evidence.marked_as.get(name),
            "queries": list(run.queries.values()) if run.queries else None,
            "values": [run.values[measure].round(PLACES).tolist() for measure in measures],
            "hits": run.hits.tolist(),
            "tops": rankings[name].select("number", "doc", "grade").rows_by_key("number"),
            "moved": moved[name],
            "ranks": _ranks(run.relevant, explaining),
        }
        for name, run in comparison.runs.items()
    ]
    changes = [
        _change("", name, [comparison.changes(each)[name] for each in measures])
        for name in comparison.changes(measures[0])
        if name not in comparison.control_runs
    ]
    return {
        "measures": _described(measures),
        "changes": changes,
        "runs": runs,
        "choice": next((v.choice for v in verdicts(comparison) if v.choice != v.baseline), None),
        "judged": comparison.decision.judged,
        "minGrade": comparison.decision.min_grade,
        "recall": list(map(float, RECALL_LEVELS)),
        "topics": comparison.topics,
        "queries": [comparison.queries.get(topic, "") for topic in comparison.topics],
        "traffic": None if comparison.weights is None else comparison.weights.tolist(),
        "titles": list(evidence.titles.items()),
        "texts": list(evidence.texts.items()),
        "marks": [(run, list(own.items())) for run, own in evidence.marks.items()],
        "matches": {number: list(words.items()) for number, words in evidence.matches.items()},
        "sample": evidence.sample,
    }


def overview_data(comparison: Comparison) -> dict[str, Any]:
    """Gather each variant's change on each collection, and over all of them."""
    measures, parts = comparison.decision.explorable, comparison.collections
    overall = [effects(comparison, measure) for measure in measures]
    controls, changes = next(iter(parts.values())).control_runs, []
    for run in (name for name in overall[0] if name not in controls):
        for name, part in parts.items():
            changes.append(_change(name, run, [part.changes(m)[run] for m in measures]))
        changes.append(_change(OVERALL, run, [each[run] for each in overall]))
    return {"measures": _described(measures), "changes": changes}


def _described(measures: Sequence[Measure]) -> list[dict[str, Any]]:
    return [
        {"name": str(each), "direction": direction(each), "meaning": measure_meaning(each)}
        for each in measures
    ]


def _point(comparison: Comparison, name: str, measures: Sequence[Measure]) -> dict[str, Any]:
    """Give what the charts show of a run."""
    run = comparison.runs[name]
    return {
        "name": name,
        "group": run.group,
        "isControl": name in comparison.control_runs,
        "means": [comparison.mean(name, measure) for measure in measures],
        "bytes": run.size.index_bytes if run.size else None,
        "latency": [run.cost.p50_ms, run.cost.p95_ms] if run.cost else None,
        "curve": list(map(float, run.curve)),
    }


def _change(collection: str, run: str, changes: Sequence[Change]) -> dict[str, Any]:
    intervals = [[float(each.difference), float(each.low), float(each.high)] for each in changes]
    return {"collection": collection, "run": run, "intervals": intervals}


def _ranks(relevant: pl.DataFrame, wanted: pl.DataFrame) -> dict[int, Any]:
    """Give, by topic, the ranks of those wanted documents that a run retrieved."""
    found = relevant.cast({"number": pl.Int64, "doc": pl.String}).join(
        wanted, ["number", "doc"], "semi"
    )
    return dict(found.select("number", "doc", "rank").rows_by_key("number"))
