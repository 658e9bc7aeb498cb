"""Writes a Comparison's page, charts and pairs for judging."""

import platform
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path

from lexsieve import __version__
from lexsieve.core.progress import log
from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.cases import Case, Evidence, cases_of
from lexsieve.reports.data import unjudged_csv
from lexsieve.study.output import Output

REPORT, UNJUDGED = "report.html", "unjudged.csv"


def write_report(
    comparison: Comparison,
    output: Output,
    gather: Callable[[list[Case]], Evidence],
    settings: str,
    versions: Mapping[str, str],
    pdf: bool,
) -> None:
    from lexsieve.reports.charts import chart_files
    from lexsieve.reports.page import to_html

    charts = chart_files(comparison, ["svg", "pdf"] if pdf else ["svg"])
    for name, content in charts.items():
        output.write(f"charts/{name}", content)
    output.remove(lambda name, _: name.startswith("charts/") and Path(name).name not in charts)
    unjudged = output.free_name(UNJUDGED)
    output.remove(lambda name, _: name.startswith("unjudged") and name != unjudged)
    output.write(unjudged, unjudged_csv(comparison))
    if unjudged != UNJUDGED:
        log.warning(
            "%s is among the judgements, so the pairs left to judge are in %s.", UNJUDGED, unjudged
        )
    ours = {
        "lexsieve": __version__,
        "Python": platform.python_version(),
        "ir_measures": version("ir_measures"),
    }
    cases = cases_of(comparison)
    output.write(
        REPORT, to_html(comparison, cases, gather(cases), charts, settings, ours | dict(versions))
    )
    log.info("Report: %s", output.folder / REPORT)
