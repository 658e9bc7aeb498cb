"""Checks a study for tuning, and saves the one that tuning makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from lexsieve.core.atomic import DRAFT_PREFIX
from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.inputs import paths_in
from lexsieve.core.progress import log
from lexsieve.core.scratch import claimed
from lexsieve.core.settings import Given
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.core.workers import Workers
from lexsieve.corpus.corpus import Corpus
from lexsieve.data.readers.datasets import Dataset
from lexsieve.engines.base import Engine
from lexsieve.engines.registry import models_of
from lexsieve.evaluation.comparison import Comparison, Control
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.formulas import has_formula
from lexsieve.experiment.cross_validation import FOLDS, MIN_TOPICS
from lexsieve.experiment.experiment import Experiment, Result, prepared
from lexsieve.experiment.fitted import seen_note
from lexsieve.experiment.study import Study
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.key_model import MODEL_FILE
from lexsieve.rewriting.operators.category import FULL_TEXT
from lexsieve.tuning.settings import Tuning
from lexsieve.tuning.tuner import BASELINE, RUN_FILES, TUNED, Tuned, Tuner, untuned

MAX_SHARDS, MAX_SCORES = 150, 100_000_000  # about 30 million words; documents times topics


def starting_study(study: Study, tuning: Tuning, given: Given) -> Study:
    """Give the study of default FT and untuned KEY, with nothing left of any earlier tuning."""
    if [(kind.name, model) for kind, model in models_of(study)] != [("lucene", "bm25")]:
        raise LexsieveError("tune fits Lucene's BM25. Take engine and model out of the study file.")
    if len(study.topic_forms) > 1:
        raise LexsieveError(
            "tune fits one form of the queries. Choose that form with --topic-fields."
        )
    unused = {
        **unless(tuning.max_size, "without --max-size", "tolerance", "min_saving"),
        **unless(not tuning.max_size, "with --max-size, as labels add postings", "gold"),
        **unless(tuning.gold, "without --gold", "vocabulary"),
        **dict.fromkeys(
            ["baseline", "descriptor_model"], "in tune, which chooses its own variants"
        ),
    }
    refuse_unused(given, unused)
    if study.fitted:
        log.warning(
            "tune takes only the collection from a tuned study, and learns from the judgements "
            "that the study names. Give --qrels, --test-qrels, --max-size or --key-model again if you want them."
        )
    return replace(
        study,
        variants=[FULL_TEXT, str(untuned(tuning.max_size))],
        key_model=given.get("key_model") if study.fitted else study.key_model,
        baseline=None,
        query_variant=None,
        k1=None,
        b=None,
        controls=False,
        latency=False,
        fitted=True,
    )


@contextmanager
def tune_study(
    study: Study, tuning: Tuning, given: Given, engines: list[Engine], out: Path, workers: Workers
) -> Iterator[Result]:
    """Tune a `starting_study`. Its folder is held until the block ends."""
    _check_measure(study)
    if study.key_model and Path(study.key_model).resolve() == (out / MODEL_FILE).resolve():
        raise LexsieveError(
            "tune would replace the --key-model that it starts from. Choose another --out."
        )
    training, learnt_from = None, study
    if tuning.test_qrels:
        training = TopicSet.of(study, Dataset(study.dataset) if study.dataset else None)
        study = replace(study, qrels=tuning.test_qrels)
    given = {name: value for name, value in given.items() if name != "vocabulary"}
    own_files, check = [*RUN_FILES.values(), MODEL_FILE], partial(_check, tuning, training)
    with prepared(
        study, given, engines, out, workers, own_files, check, paths_in(learnt_from.qrels)
    ) as experiment:
        training = training and training.matched_to(experiment.corpus.stored(), study)
        with claimed(out, DRAFT_PREFIX) as scratch:
            tuned = Tuner(experiment, tuning, training).tune(scratch)
        result = _saved(experiment, tuned)
        yield replace(result, comparison=_explained(result.comparison, experiment, tuning, tuned))


def _saved(experiment: Experiment, tuned: Tuned) -> Result:
    experiment.output.write(MODEL_FILE, tuned.choice.model.to_json())
    study = replace(
        experiment.study,
        variants=str(tuned.variant),
        query_variant=tuned.choice.query,
        key_model=experiment.output.folder / MODEL_FILE,
    )
    fitted = replace(experiment, study=study)
    return replace(fitted, cells=[fitted.cell(tuned.variant)]).finish(tuned.scored)


def _explained(
    comparison: Comparison, experiment: Experiment, tuning: Tuning, tuned: Tuned
) -> Comparison:
    """Add the steps from default FT to the tuned run. Only the last is judged and gated."""
    plain, key = (cell.name for cell in experiment.cells)
    measure = comparison.decision.deciding
    steps = {
        plain: f"default {plain}",
        BASELINE: "{} with k1={k1:g} and b={b:g}, the baseline,".format(plain, **tuned.parameters),
        key: f"untuned {key}",
        TUNED: f"tuned {tuned.variant} with the queries {tuned.choice.query}",
    }
    figures = "; ".join(
        f"{text} {comparison.mean(run, measure):.4f}" for run, text in steps.items()
    )
    method = (
        "Fitted on the topics of --qrels, and scored on those of --test-qrels."
        if tuning.test_qrels
        else f"Cross-validated over {FOLDS} folds of topics; the settings named are refitted on all."
    )
    seen = seen_note(experiment.cells[-1].rewriter, [key, TUNED], experiment.topics)
    return replace(
        comparison,
        note=" ".join(filter(None, [f"Steps in {measure}: {figures}.", method, seen])),
        controls={TUNED: [Control(key, f"untuned {key}", [key])]},
        control_runs=frozenset([plain, key]),
        has_verdict=tuning.max_size is not None,  # without a budget, size is not the question
    )


def _check_measure(study: Study) -> None:
    measure = study.part(Decision).deciding
    if not has_formula(measure) or measure.params.get("judged_only"):
        raise LexsieveError(
            "tune can fit AP, nDCG, P, R, RR, Success or DFI. Name one of those measures with --decide-by."
        )


def _check(tuning: Tuning, training: TopicSet | None, corpus: Corpus, scored: TopicSet) -> None:
    store, topics = corpus.stored(), training or scored
    count = len(topics.queries)
    if not topics.qrels:
        raise LexsieveError("tune needs judgements. Give --qrels.")
    if count < MIN_TOPICS:
        raise LexsieveError(f"{count} judged topics are too few: tune needs {MIN_TOPICS} or more.")
    if len(store.manifest.shards) > MAX_SHARDS or len(store) * count > MAX_SCORES:
        raise LexsieveError(
            f"tune works in memory, on up to 30 million words and {MAX_SCORES:,} scores "
            "(documents times topics). Give tune a sample of the collection that includes the judged documents."
        )
    if tuning.gold and not store.has_descriptors():
        raise LexsieveError(
            "--gold adds the documents' own descriptors, and no document has descriptors. "
            "Name their field with --descriptor-field."
        )
    if training and (shared := [name for name in scored.queries if name in training.queries]):
        raise LexsieveError(
            f"--qrels and --test-qrels both judge {len(shared):,} topic(s): {some(shared)}. "
            "Keep each topic in only one file, or the test scores would be optimistic."
        )
