"""report.html: one file that works offline."""

from collections.abc import Mapping
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from lexsieve.data.size import IndexSize
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.measures import direction
from lexsieve.reports.across import across_tables
from lexsieve.reports.cases import Case, Evidence, rankings_of
from lexsieve.reports.method import MARKS, method, scope
from lexsieve.reports.sentences import conclusions
from lexsieve.reports.summary import summary_table
from lexsieve.reports.tables import Table, changes_table

QUERIES_LISTED = 200


def to_html(
    comparison: Comparison,
    cases: list[Case],
    evidence: Evidence,
    charts: Mapping[str, bytes],
    settings: str,
    versions: Mapping[str, str],
) -> str:
    data = msgspec.json.encode(_data(comparison, cases, evidence)).decode()
    return _page(
        "report.html",
        comparison,
        charts,
        summary=summary_table(comparison),
        changes=changes_table(comparison),
        coverage=_coverage(comparison),
        without_hits={
            run: [
                (topic, comparison.queries_of(run).get(topic, ""))
                for topic in topics[:QUERIES_LISTED]
            ]
            for run in comparison.runs
            if (topics := comparison.without_hits(run))
        },
        settings=settings,
        versions=versions,
        data=Markup(data.replace("<", "\\u003c")),  # so that no text can end the script element
    )


def overview_html(comparison: Comparison, charts: Mapping[str, bytes]) -> str:
    """Write the page of several collections, which links to the report of each."""
    tables = across_tables(comparison)
    return _page(
        "overview.html", comparison, charts, tables=tables, collections=comparison.collections
    )


def _page(template: str, comparison: Comparison, charts: Mapping[str, bytes], **parts: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lexsieve.reports"), autoescape=True
    )
    return environment.get_template(template).render(
        conclusions=conclusions(comparison),
        scope=scope(comparison),
        marks=MARKS,
        method=method(comparison),
        charts={
            name: Markup(svg[svg.index(b"<svg") :].decode())
            for name, svg in charts.items()
            if name.endswith(".svg")
        },
        **parts,
    )


def _coverage(comparison: Comparison) -> Table:
    rows = [
        [name, f"{run.unjudged:.0%}", str(len(comparison.without_hits(name)))]
        + ([_count(run.size, "empty"), _count(run.size, "postings")] if run.size else [])
        for name, run in comparison.runs.items()
    ]
    headers = [
        "run",
        "unjudged in the top ten",
        "queries with no hits",
        "empty documents",
        "postings",
    ]
    if not comparison.decision.judged:
        headers[1] = "new in the top ten"
    return Table.of_text(headers[: len(rows[0])], rows)


def _count(size: IndexSize, field: str) -> str:
    return f"{size.known()[field]:,}" if field in size.known() else ""


def _data(comparison: Comparison, cases: list[Case], evidence: Evidence) -> dict[str, Any]:
    """What the page's script reads. Maps keyed by users' text travel as lists of pairs."""
    decision = comparison.decision
    measures = list(dict.fromkeys([decision.deciding, *decision.shown]))
    if len(comparison.runs) * len(comparison.topics) * len(measures) > 250_000:
        measures = measures[:1]
    rankings = rankings_of(comparison, cases)
    moves: dict[str, dict[int, Any]] = {run: {} for run in comparison.runs}
    for run, number, *move in cases:
        moves[run][number] = move
    return {
        "judged": decision.judged,
        "min_grade": decision.min_grade,
        "topics": comparison.topics,
        "queries": [comparison.queries.get(topic, "") for topic in comparison.topics],
        "measures": [
            {"name": str(measure), "direction": direction(measure)} for measure in measures
        ],
        "runs": [
            {
                "name": name,
                "baseline": comparison.baseline(name),
                "queries": list(run.queries.values()) if run.queries else None,
                "values": [run.values[measure].round(4).tolist() for measure in measures],
                "tops": rankings[name].select("number", "doc", "grade").rows_by_key("number"),
                "moves": moves[name],
                "dropped": list(evidence.dropped.get(name, {}).items()),
                "weights": list(evidence.weights.get(name, {}).items()),
            }
            for name, run in comparison.runs.items()
        ],
        "titles": list(evidence.titles.items()),
        "texts": list(evidence.texts.items()),
        "matches": {number: list(words.items()) for number, words in evidence.matches.items()},
    }
