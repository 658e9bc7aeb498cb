"""Writes a Comparison's page, its charts, and the pairs that are left to judge."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from lexsieve import __version__
from lexsieve.core.progress import log
from lexsieve.corpus.corpus import Corpus
from lexsieve.evaluation.comparison import Comparison
from lexsieve.experiment.experiment import Result
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.output import REPORT, UNJUDGED, Output
from lexsieve.experiment.study_file import STUDY_FILE, study_text
from lexsieve.reports.cases import cases_of
from lexsieve.reports.charts import chart_files
from lexsieve.reports.data import unjudged_csv
from lexsieve.reports.evidence import gather_evidence
from lexsieve.reports.page import overview_html, to_html
from lexsieve.rewriting.parser import parse_variant


def write_study_report(result: Result, pdf: bool) -> None:
    to_repeat = f"# lexsieve run {STUDY_FILE}\n{study_text(result.study, result.output.folder)}"
    write_report(result.comparison, result.output, to_repeat, result.corpus, result.cells, pdf)


def write_report(
    comparison: Comparison,
    output: Output,
    to_repeat: str,
    corpus: Corpus | None,
    cells: Sequence[Cell],
    pdf: bool,
) -> None:
    """Write the report of any comparison.

    `to_repeat` tells the reader how to get it again. With a corpus the page shows documents, and with
    cells also what their variants dropped.
    """
    _write_charts(comparison, output, pdf)
    unjudged = output.free_name(UNJUDGED)
    output.remove(lambda name, _: name.startswith(Path(UNJUDGED).stem) and name != unjudged)
    output.write(unjudged, unjudged_csv(comparison))
    if unjudged != UNJUDGED:
        log.warning(
            "%s is among the judgements, so the pairs left to judge are in %s.", UNJUDGED, unjudged
        )

    cases = cases_of(comparison)
    rewriters = {cell.name: cell.rewriter for cell in cells}
    if rewriters.keys() != comparison.runs.keys():  # tune's runs come from a Rewriter for each fold
        rewriters = {}
    evidence = gather_evidence(comparison, cases, corpus, rewriters)
    variants = {run: rewriter.expression for run, rewriter in rewriters.items()}
    versions = _versions(corpus, cells)
    output.write(REPORT, to_html(comparison, cases, evidence, variants, to_repeat, versions))
    log.info("Report: %s", output.folder / REPORT)


def write_overview(comparison: Comparison, output: Output, pdf: bool) -> None:
    """Write the page and the forest plot of several collections."""
    _write_charts(comparison, output, pdf)
    variants = {run: parse_variant(run.rpartition("/")[2]) for run in comparison.runs}
    output.write(REPORT, overview_html(comparison, variants))
    log.info("Report on all collections: %s", output.folder / REPORT)


def _write_charts(comparison: Comparison, output: Output, pdf: bool) -> None:
    charts = chart_files(comparison, ["svg", "pdf"] if pdf else ["svg"])
    for name, content in charts.items():
        output.write(f"charts/{name}", content)
    output.remove(lambda name, _: name.startswith("charts/") and Path(name).name not in charts)


def _versions(corpus: Corpus | None, cells: Sequence[Cell]) -> dict[str, str]:
    versions = {
        "lexsieve": __version__,
        "Python": platform.python_version(),
        "ir_measures": version("ir_measures"),
    }
    if corpus and cells:
        versions["tagger"] = corpus.stored().manifest.tagger_identity
    for engine in (cell.engine for cell in cells):
        versions.setdefault(engine.name, engine.description())
    return versions
