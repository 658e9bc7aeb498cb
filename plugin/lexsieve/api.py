"""The public calls. Each imports its stages when it is called, so that no call pays for another's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexsieve.arguments import (
    AssignArguments,
    CompareArguments,
    MappingArguments,
    PaperArguments,
    Reading,
    RewriteArguments,
    RunArguments,
    SearchArguments,
    TagArguments,
    TrainArguments,
    TuneArguments,
)
from lexsieve.core.errors import LexsieveError
from lexsieve.core.inputs import paths_in
from lexsieve.core.locks import locked
from lexsieve.core.paths import as_path
from lexsieve.core.progress import log
from lexsieve.core.settings import Given, declared, takes
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.core.workers import worker_count
from lexsieve.data.layout import Layout, TopicLayout
from lexsieve.descriptors.settings import Recipe
from lexsieve.engines.registry import started
from lexsieve.experiment.output import Output
from lexsieve.experiment.placement import check_apart, check_store_folder, local_folder
from lexsieve.experiment.study import RunSet
from lexsieve.experiment.study_file import STUDY_FILE, study_of, study_text
from lexsieve.tuning.settings import Tuning

if TYPE_CHECKING:
    from lexsieve.corpus.corpus import Corpus
    from lexsieve.corpus.store import Store
    from lexsieve.descriptors.assignment import Assigned
    from lexsieve.descriptors.evaluation import Evaluation
    from lexsieve.descriptors.model import DescriptorModel, Policy
    from lexsieve.descriptors.paper import PaperRow
    from lexsieve.evaluation.comparison import Comparison
    from lexsieve.experiment.experiment import Result
    from lexsieve.experiment.search import Hit


@takes(RunArguments)
def run(arguments: RunArguments, given: Given) -> "Comparison":
    """Index each variant of a collection, search the topics, and compare the runs.

    The runs, indexes, Rewriters and report are written to `out`. Documents, topics and judgements
    may be files, DataFrames, dicts or iterables of rows. `documents` may also be a Study or a study
    file, which the other arguments then override.
    """
    study = study_of(arguments, given)
    with started(study) as engines:
        from lexsieve.experiment.experiment import run_study

        with run_study(
            study, given, engines, local_folder(arguments.out), arguments.workers
        ) as result:
            return _reported(result, arguments.pdf)


@takes(RunArguments)
def demo(arguments: RunArguments, given: Given) -> "Comparison":
    """Run the study of the small sample collection that comes with lexsieve."""
    refuse_unused(
        given, dict.fromkeys(["documents", "dataset"], "on the demo, which has its own documents")
    )
    log.warning("The sample is model-written and model-labelled: it only shows how the tool works.")
    package = Path(__file__).parent
    # A wheel carries the sample inside the package; a checkout has it at the top.
    root = package / "sample" if (package / "sample").is_dir() else package.parents[1]
    return run(root / "indexes" / "sample.toml", **given)


@takes(TuneArguments)
def tune(arguments: TuneArguments, given: Given) -> "Comparison":
    """Learn category weights and BM25's parameters, by cross-validation over topics.

    In the runs `baseline` and `tuned`, each topic is ranked by settings that were chosen without it.
    `out` gets the study and the Rewriter that are refitted on all topics.
    """
    from lexsieve.tuning.tune import tune_study

    study, tuning = study_of(arguments, given), arguments.part(Tuning)
    with tune_study(study, tuning, given, local_folder(arguments.out), arguments.workers) as result:
        return _reported(result, arguments.pdf)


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
            _corpus(arguments.documents, reading, "tokens-only") if arguments.documents else None
        )
        with locked(out):
            output = Output(out, paths_in(arguments.qrels) + paths_in(arguments.topics))
            output.check_free()
            to_repeat = f"lexsieve compare {arguments.part(RunSet).command_line()}"
            write_report(comparison, output, to_repeat, corpus, (), arguments.pdf)
    return comparison


@takes(TagArguments)
def tag(arguments: TagArguments, given: Given) -> "Store":
    """Tag documents into a store, which the other calls read. A build that was stopped resumes."""
    check_store_folder(arguments.out, paths_in(arguments.documents))
    corpus = _corpus(arguments.documents, arguments)
    with replace(corpus, store=None).storing(as_path(arguments.out)) as stored:  # a store is copied
        pass
    return stored.stored()


@takes(RewriteArguments)
def rewrite(arguments: RewriteArguments, given: Given) -> Iterator[dict[str, Any]]:
    """Rewrite documents under one variant, and give them as rows to index.

    Rows gain `descriptors` where the variant or a model gives some. Without `study`, a variant that
    learns from a collection is fitted on these same documents.
    """
    from lexsieve.corpus.corpus import unused_for_stores
    from lexsieve.experiment.rewriters import saved_rewriter
    from lexsieve.rewriting.rewriter import Rewriter
    from lexsieve.rewriting.rows import Shape, rewritten_rows
    from lexsieve.rewriting.unused import unused_without

    shape = Shape(arguments.format, arguments.keep_original)
    refuse_unused(given, unused_for_stores(arguments.documents))
    if arguments.study:
        rewriter = saved_rewriter(Path(arguments.study), arguments.among(given, Rewriter))
    elif arguments.variant:
        rewriter = arguments.part(Rewriter)
        refuse_unused(given, unused_without(rewriter.needs))
    else:
        raise LexsieveError("name one variant with --variant, such as NP.")
    return rewritten_rows(
        rewriter, arguments.documents, shape, arguments.workers, fits=not arguments.study
    )


@takes(MappingArguments)
def mapping_for(arguments: MappingArguments, given: Given) -> dict[str, Any]:
    """Give the OpenSearch index body for rows that are rewritten with `keep_original`."""
    from lexsieve.engines.opensearch import bodies

    path = arguments.mapping
    body = bodies.read_mapping(path) if path else bodies.default_mapping("porter", None, None)
    return bodies.shipping_mapping(body, arguments.rewrite_fields)


@takes(SearchArguments)
def search(arguments: SearchArguments, given: Given) -> list["Hit"]:
    """Search an index that a study built, with that study's engine, model and analysis."""
    from lexsieve.experiment.search import search_index

    return search_index(arguments.index, arguments.query, arguments.hits, arguments.descriptors)


@takes(TrainArguments)
def train_descriptors(arguments: TrainArguments, given: Given) -> "DescriptorModel":
    """Learn a descriptor model from documents that have descriptors."""
    from lexsieve.data.readers.vocabulary import read_vocabulary
    from lexsieve.descriptors.model import check_replaceable
    from lexsieve.descriptors.training import Trainer, check_recipe, tagger_for
    from lexsieve.descriptors.training_set import TrainingSet

    recipe = arguments.part(Recipe)
    check_recipe(recipe)
    if arguments.out:
        check_replaceable(local_folder(arguments.out))
    vocabulary = read_vocabulary(arguments.vocabulary, arguments.encoding)
    corpus = _corpus(arguments.documents, arguments, tagger_for(recipe, None)).checked(
        throughout=False
    )
    trainer = Trainer(TrainingSet.of(corpus), vocabulary, recipe, worker_count(arguments.workers))
    model = trainer.model(tagger_for(recipe, arguments.tagger))
    if arguments.out:
        model.save(local_folder(arguments.out))
    return model


@takes(AssignArguments)
def assign_descriptors(arguments: AssignArguments, given: Given) -> Iterator["Assigned"]:
    """Give each document's descriptors, best first, with the words that caused them."""
    from lexsieve.descriptors.assigning import assign_corpus

    model, policy, corpus = _model_and_corpus(arguments)
    return assign_corpus(model, policy, corpus.checked())


@takes(AssignArguments)
def evaluate_descriptors(arguments: AssignArguments, given: Given) -> "Evaluation":
    """Score what `assign_descriptors` would give against the documents' own descriptors."""
    from lexsieve.descriptors.evaluation import evaluation_of, predict_shard

    model, policy, corpus = _model_and_corpus(arguments)
    return evaluation_of(
        model, corpus.checked(throughout=False).map(partial(predict_shard, model, policy))
    )


@takes(PaperArguments)
def study_descriptors(arguments: PaperArguments, given: Given) -> list["PaperRow"]:
    """Repeat the single term paper's experiment: its 14 rows, then three for units learnt without a tagger."""
    from lexsieve.descriptors.paper import paper_table
    from lexsieve.descriptors.training_set import TrainingSet

    train, test = (_corpus(each, arguments).checked() for each in (arguments.train, arguments.test))
    return paper_table(TrainingSet.of(train), TrainingSet.of(test))


def _corpus(documents: Any, reading: Reading, default_tagger: str = "builtin") -> "Corpus":
    from lexsieve.corpus.corpus import Corpus, unused_for_stores

    layout = reading.part(Layout)
    refuse_unused(layout.changed(), unused_for_stores(documents))
    return Corpus.of(
        documents,
        layout,
        tagger=reading.tagger,
        default_tagger=default_tagger,
        workers=reading.workers,
    )


def _model_and_corpus(arguments: AssignArguments) -> tuple["DescriptorModel", "Policy", "Corpus"]:
    from lexsieve.descriptors.loading import load_descriptor_model

    model = load_descriptor_model(arguments.model)
    policy = model.policy(arguments.top, arguments.precision, arguments.exclude)
    return model, policy, _corpus(arguments.documents, arguments, model.manifest.tagger)


def _reported(result: "Result", pdf: bool) -> "Comparison":
    from lexsieve.reports.writing import write_report

    to_repeat = f"# lexsieve run {STUDY_FILE}\n{study_text(result.study, result.output.folder)}"
    write_report(result.comparison, result.output, to_repeat, result.corpus, result.cells, pdf)
    return result.comparison
