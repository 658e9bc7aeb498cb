"""report.html: one file that works offline."""

import base64
import gzip
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from lexsieve.data.size import IndexSize
from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.across import across_tables
from lexsieve.reports.cases import Case
from lexsieve.reports.decision import cards, gate_cards
from lexsieve.reports.evidence import Evidence
from lexsieve.reports.glossary import meanings
from lexsieve.reports.method import MARKS, method, scope
from lexsieve.reports.page_data import overview_data, report_data
from lexsieve.reports.sentences import conclusions
from lexsieve.reports.summary import summary_table
from lexsieve.reports.tables import Table, changes_table
from lexsieve.reports.variant_words import variant_meaning
from lexsieve.rewriting.expression import Variant

QUERIES_LISTED = 1000
COMPRESSION = 4  # a low level, as every study compresses the library anew


def to_html(
    comparison: Comparison,
    cases: list[Case],
    evidence: Evidence,
    variants: Mapping[str, Variant],
    settings: str,
    versions: Mapping[str, str],
) -> str:
    """Write the page of one collection. `variants` has that of each run, where a study made them."""
    names = {run: str(variant) for run, variant in variants.items()}
    without_hits = {
        run: [(topic, comparison.queries_of(run).get(topic, "")) for topic in topics]
        for run in comparison.runs
        if run not in comparison.control_runs and (topics := comparison.without_hits(run))
    }
    return _page(
        "report.html",
        comparison,
        report_data(comparison, cases, evidence, names),
        variants,
        cards=cards(comparison, {run: variant_meaning(each) for run, each in variants.items()}),
        summary=summary_table(comparison),
        changes=changes_table(comparison),
        coverage=_coverage(comparison),
        without_hits=without_hits,
        most_listed=QUERIES_LISTED,
        settings=settings,
        versions=versions,
    )


def overview_html(comparison: Comparison, variants: Mapping[str, Variant]) -> str:
    """Write the page of several collections, which links to the report of each."""
    data, tables = overview_data(comparison), across_tables(comparison)
    return _page(
        "overview.html", comparison, data, variants, tables=tables, cards=gate_cards(comparison)
    )


def _page(
    template: str,
    comparison: Comparison,
    data: Any,
    variants: Mapping[str, Variant],
    **parts: Any,
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lexsieve.reports"), autoescape=True
    )
    controls = {each.rpartition("/")[2] for each in comparison.control_runs}
    return environment.get_template(template).render(
        comparison=comparison,
        variants={str(each): variant_meaning(each) for each in variants.values()},
        controls=controls,
        conclusions=conclusions(comparison),
        meanings=meanings(comparison.decision.computed),
        scope=scope(comparison),
        marks=MARKS,
        method=method(comparison),
        data=_packed(msgspec.json.encode(data)),
        plotly=_plotly(),
        **parts,
    )


def _packed(content: bytes) -> str:
    """Compress what the page's script unpacks. No user's text can then be taken for markup."""
    return base64.b64encode(gzip.compress(content, COMPRESSION, mtime=0)).decode()


@cache
def _plotly() -> str:
    """Give the charting library, without the cost of importing its Python package."""
    script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return _packed(Path(str(script)).read_bytes())


def _coverage(comparison: Comparison) -> Table:
    rows = [
        [name, f"{run.unjudged:.0%}", str(len(comparison.without_hits(name)))]
        + ([_count(run.size, "empty"), _count(run.size, "postings")] if run.size else [])
        for name, run in comparison.runs.items()
    ]
    unknown = "unjudged in the top ten" if comparison.decision.judged else "new in the top ten"
    headers = ["run", unknown, "queries with no hits", "empty documents", "postings"]
    return Table.of_text(headers[: len(rows[0])], rows)


def _count(size: IndexSize, field: str) -> str:
    return f"{size.known()[field]:,}" if field in size.known() else ""
