"""The calls that compare runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexsieve.api.reading import Reading, corpus_of
from lexsieve.core.inputs import paths_in
from lexsieve.core.locks import locked
from lexsieve.core.progress import log
from lexsieve.core.settings import (
    INPUT,
    OUTPUT,
    File,
    Files,
    Given,
    Settings,
    declared,
    takes,
)
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.corpus.settings import Parallel
from lexsieve.data.layout import Layout, TopicLayout
from lexsieve.engines.registry import started
from lexsieve.engines.settings import Analysis
from lexsieve.evaluation.decision import Decision
from lexsieve.experiment.collections import (
    RunOne,
    differing_settings,
    incomplete,
    run_each,
    studies_of,
)
from lexsieve.experiment.output import Output
from lexsieve.experiment.placement import check_apart, local_folder
from lexsieve.experiment.study import RunSet, Study, TestCollection
from lexsieve.experiment.study_file import study_of
from lexsieve.rewriting.settings import Rewriting
from lexsieve.tuning.settings import Tuning

if TYPE_CHECKING:
    from lexsieve.engines.base import Engine
    from lexsieve.evaluation.comparison import Comparison
    from lexsieve.experiment.experiment import Result

Datasets = Annotated[Sequence[str], INPUT.names("One or more ir_datasets ids, instead of files.")]


@dataclass(frozen=True, kw_only=True)
class Reporting(Settings):
    out: Annotated[
        File,
        OUTPUT("The folder for the report, runs and indexes.", "DIR"),
    ] = "lexsieve-out"
    pdf: Annotated[bool, OUTPUT("Save the charts as PDF as well as SVG.")] = False


@dataclass(frozen=True, kw_only=True)
class RunArguments(Parallel, Reporting, Study):
    """The arguments of `run`."""

    dataset: Datasets = ()  # type: ignore[assignment]


@takes(RunArguments)
def run(arguments: RunArguments, given: Given) -> "Comparison":
    """Index each variant of a collection, search the topics, and compare the runs.

    The runs, indexes, Rewriters and report are written to `out`. Documents, topics and judgements
    may be files, DataFrames, dicts or iterables of rows. `documents` may also be a Study or a study
    file, which the other arguments then override. For several collections, it is a list of study
    files, or a dict of Studies by name.
    """
    out, datasets = local_folder(arguments.out), arguments.dataset
    settings = arguments.part(Study, dataset=next(iter(datasets), None))
    studies = studies_of(settings, datasets, given) or {"": study_of(settings, given)}

    def run_one(name: str, study: Study, engines: list["Engine"]) -> "Comparison":
        from lexsieve.experiment.experiment import run_study  # while Java starts

        with run_study(study, given, engines, out / name, arguments.workers, name) as result:
            _write_report(result, arguments)
        return result.comparison

    if len(studies) > 1:
        return _run_collections(studies, run_one, out, arguments.pdf)
    (study,) = studies.values()
    with started(study) as engines:
        return run_one("", study, engines)


def _run_collections(
    studies: dict[str, Study], run_one: RunOne, out: Path, pdf: bool
) -> "Comparison":
    for study in studies.values():
        check_apart(out, paths_in(study.documents))
    with locked(out):
        output = Output(out)
        output.check_free()
        results, failures = run_each(studies, run_one)
        if not results:
            raise incomplete(failures, None)

        from lexsieve.evaluation.across import joined
        from lexsieve.reports.writing import write_overview

        comparison = joined(results, failures, differing_settings(studies))
        write_overview(comparison, output, pdf)
    if failures:
        raise incomplete(failures, comparison)
    return comparison


def _write_report(result: "Result", reporting: Reporting) -> None:
    from lexsieve.reports.writing import write_study_report

    write_study_report(result, reporting.pdf)


@takes(RunArguments)
def demo(arguments: RunArguments, given: Given) -> "Comparison":
    """Run the study of the small sample collection that comes with lexsieve."""
    refuse_unused(
        given, dict.fromkeys(["documents", "dataset"], "on the demo, which has its own documents")
    )
    log.warning("The sample is model-written and model-labelled: it only shows how the tool works.")
    package = Path(__file__).parents[1]
    # A wheel carries the sample inside the package; a checkout has it at the top.
    root = package / "sample" if (package / "sample").is_dir() else package.parents[1]
    return run(root / "indexes" / "sample.toml", **given)


@dataclass(frozen=True, kw_only=True)
class TuneArguments(Parallel, Reporting, Analysis, Decision, Rewriting, Tuning, TestCollection):
    """The arguments of `tune`."""


@takes(TuneArguments)
def tune(arguments: TuneArguments, given: Given) -> "Comparison":
    """Adapt KEY's weights to your judgements, and add phrases and query weights where they help.

    In the runs `baseline` (FT with tuned k1 and b) and `tuned`, each topic is ranked by settings
    that were chosen without it. `out` gets the study, the model and the Rewriter that are fitted on
    all the topics of `qrels`.
    """
    from lexsieve.tuning.tune import starting_study, tune_study

    tuning = arguments.part(Tuning)
    study = starting_study(study_of(arguments, given), tuning, given)
    with (
        started(study) as engines,
        tune_study(
            study, tuning, given, engines, local_folder(arguments.out), arguments.workers
        ) as result,
    ):
        _write_report(result, arguments)
    return result.comparison


@dataclass(frozen=True, kw_only=True)
class CompareArguments(Reporting, RunSet):
    out: Annotated[File, OUTPUT("Write a report into this folder.", "DIR")] = None
    documents: Annotated[
        Files,
        INPUT("The documents, so that the report can show their text.", "PATH", flags=("--docs",)),
    ] = ()


@takes(CompareArguments)
def compare(arguments: CompareArguments, given: Given) -> "Comparison":
    """Score runs from any system, and test their differences.

    Runs, judgements and topics may be files, DataFrames, dicts or iterables of rows.
    """
    from lexsieve.experiment.compare import compare_runs

    for_topics = declared(TopicLayout).keys() - declared(Layout).keys()
    unused = {
        **unless(arguments.topics, "without --topics", *for_topics),
        **unless(arguments.out, "without --out", "pdf", "documents"),
        **dict.fromkeys(["min_saving"], "on runs, which have no size"),
    }
    refuse_unused(given, unused, CompareArguments)
    out = arguments.out and local_folder(arguments.out)
    comparison = compare_runs(arguments)
    if out:
        from lexsieve.reports.writing import write_report

        check_apart(out, paths_in(arguments.documents))
        reading = arguments.part(Reading)
        corpus = (
            corpus_of(arguments.documents, reading, "tokens-only") if arguments.documents else None
        )
        with locked(out):
            output = Output(out, paths_in(arguments.qrels) + paths_in(arguments.topics))
            output.check_free()
            to_repeat = f"lexsieve compare {arguments.part(RunSet).command_line()}"
            write_report(comparison, output, to_repeat, corpus, (), arguments.pdf)
    return comparison
