"""What `run` and `tune` share: checking a study, tagging it, and writing up its results."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from lexsieve.core.errors import InputError, LexsieveError
from lexsieve.core.locks import locked
from lexsieve.core.manifest import fingerprint
from lexsieve.core.paths import as_path
from lexsieve.core.unused import refuse_unused
from lexsieve.core.workers import Workers, worker_count
from lexsieve.corpus.store import Store, StoreManifest
from lexsieve.engines.base import Engine
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.evaluator import Evaluator, Scored
from lexsieve.evaluation.gate import check_gate_has_rival
from lexsieve.evaluation.grades import check_grades
from lexsieve.evaluation.plan import Plan
from lexsieve.rewriting.context import Context
from lexsieve.rewriting.controls import controls_of
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.parser import parse_variant, parse_variants
from lexsieve.rewriting.queries import query_variant_for
from lexsieve.study.bench import Bench, Trial
from lexsieve.study.definition import Study
from lexsieve.study.engines import check_memory
from lexsieve.study.evidence import evidence_from_store
from lexsieve.study.frozen import STUDY_FILE, freeze
from lexsieve.study.inputs import Inputs
from lexsieve.study.output import Output
from lexsieve.study.placement import check_apart
from lexsieve.study.report import REPORT, UNJUDGED, write_report
from lexsieve.study.stale import remove_stale
from lexsieve.study.statistics import TermStatistics
from lexsieve.study.unused import unused_in_study

TUNE_RUNS = {name: f"runs/{name}.run" for name in ("baseline", "tuned")}


@dataclass(frozen=True)
class Setup:
    """A study whose input has passed every check, and whose documents are tagged."""

    plan: Plan
    inputs: Inputs
    store: Store
    output: Output
    bench: Bench
    trials: list[Trial]
    statistics: TermStatistics  # the first engine's
    workers: int

    def report(self, scored: dict[str, Scored], study: Study, pdf: bool, note: str) -> Comparison:
        inputs, output = self.inputs, self.output
        only_relevant = inputs.qrels is not None and inputs.qrels.are_all_relevant
        controls = {
            trial.name: [replace(trial, variant=each).name for each in found]
            for trial in self.trials
            if study.controls and (found := controls_of(trial.variant))
        }
        asked = _variants(replace(study, controls=False))
        added = frozenset(trial.name for trial in self.trials if trial.variant not in asked)
        comparison = Comparison(
            scored,
            list(inputs.queries),
            self.plan,
            inputs.queries,
            only_relevant,
            controls,
            added,
            note,
        )
        prunes = any("PRUNE" in trial.variant.categories() for trial in self.trials)
        freeze(output.folder, self.store, self.statistics.saved() if prunes else None)
        _save_study(study, output)
        rewrites = {trial.name: (trial.variant, trial.context) for trial in self.trials}
        engines = {trial.engine.name: _described(trial.engine) for trial in self.trials}
        write_report(
            comparison,
            output,
            lambda cases: evidence_from_store(comparison, cases, self.store, rewrites),
            settings=f"# lexsieve run {STUDY_FILE}\n{study.to_toml(output.folder)}",
            versions={"tagger": self.store.manifest.tagger_identity} | engines,
            pdf=pdf,
        )
        return comparison


@contextmanager
def prepared(
    study: Study,
    engines: list[Engine],
    out: Path,
    workers: Workers,
    given: Mapping[str, object],
    min_topics: int = 1,
    check_limits: Callable[[Store, int], None] = lambda store, topics: None,
    tunes: bool = False,
) -> Iterator[Setup]:
    """The quick checks come first. The folder is held until the block ends.

    `given` has the settings that the caller gave, as opposed to a study file.
    """
    variants, count = _variants(study), worker_count(workers)
    check_apart(out, [path for path in study.documents if not StoreManifest.is_in(as_path(path))])
    inputs = Inputs(study, variants, count, min_topics)
    judged = inputs.qrels is not None
    depth = study.hits_per_topic(judged)
    plan = Plan(study, judged, depth)
    refuse_unused(given, unused_in_study(study, variants, judged, tunes))
    if not tunes:
        check_gate_has_rival(study, len(_variants(replace(study, controls=False))))
    if inputs.qrels:
        check_grades(inputs.qrels, plan.computed, study.min_grade)
        Evaluator(
            inputs.qrels, list(inputs.queries), plan.computed, study.min_grade
        )  # are all at hand?
    trials = _trials(engines, variants, study)

    def check_size(store: Store) -> None:
        check_limits(store, len(inputs.queries))
        check_memory(engines, store, min(count, len(variants)))

    with locked(out):
        output = Output(out, [*study.topics, *study.qrels])
        if not tunes:
            _check_keeps_tuned(study, out)
        paths = [path for trial in trials for path in (trial.index, trial.run_file)]
        paths += TUNE_RUNS.values() if tunes else ()
        output.check_free([REPORT, output.free_name(UNJUDGED), *paths])
        store = inputs.store(out / "store", workers, check_size)
        searching = [(each.name, each.index_settings(), each.search_settings()) for each in engines]
        rewriting = study.rewrite_fields, study.query_variant
        output.setting = fingerprint(store.key, inputs.queries, depth, searching, rewriting)
        if study.fitted and output.manifest.documents == store.key:
            paths += TUNE_RUNS.values()  # they are this study's cross-validation
        remove_stale(output, store.key, paths, engines)
        statistics = {engine: TermStatistics(store, engine, out) for engine in engines}
        contexts = {
            engine: Context(study.rewrite_fields, inputs.descriptors, engine.terms, counts)
            for engine, counts in statistics.items()
        }
        trials = [replace(trial, context=contexts[trial.engine]) for trial in trials]
        bench = Bench(inputs, plan, store, output, depth, workers)
        yield Setup(plan, inputs, store, output, bench, trials, statistics[engines[0]], count)


def _trials(engines: list[Engine], variants: list[Variant], study: Study) -> list[Trial]:
    groups = [engine.name for engine in engines] if len(engines) > 1 else [""]
    return [
        Trial(engine, variant, group, query_variant_for(variant, study.query_variant))
        for engine, group in zip(engines, groups, strict=True)
        for variant in variants
    ]


def _variants(study: Study) -> list[Variant]:
    first = [parse_variant(study.baseline)] if study.baseline else []
    variants = first + parse_variants(study.variants)
    controls = (
        [control for each in variants for control in controls_of(each)] if study.controls else []
    )
    return list(dict.fromkeys(variants + controls))


def _described(engine: Engine) -> str:
    parameters = [f"{name}={value:g}" for name, value in engine.parameters.items()]
    return ", ".join(
        filter(None, [engine.version(), engine.model, *parameters, f"stemmer {engine.stemmer}"])
    )


def _check_keeps_tuned(study: Study, out: Path) -> None:
    """What `tune` wrote may be shipping, so only the same study may run into its folder."""
    path = out / STUDY_FILE
    try:
        saved = Study.load(path)
    except LexsieveError:
        return
    judged_alike = replace(study, **vars(saved.part(Decision)))
    if saved.fitted and judged_alike.to_toml(out) != saved.to_toml(out):
        raise InputError(
            out,
            None,
            "this folder holds a study that tune fitted, which this one would replace. "
            "Choose another --out, or delete the folder.",
        )


def _save_study(study: Study, output: Output) -> None:
    path = output.folder / STUDY_FILE
    text = study.to_toml(output.folder)
    try:
        unchanged = Study.load(path).to_toml(output.folder) == text
    except LexsieveError:
        unchanged = False
    if not unchanged:  # or else the user's comments stay
        output.write(STUDY_FILE, text)
