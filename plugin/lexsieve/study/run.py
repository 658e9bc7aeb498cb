"""A whole study: tag once, then index, search and score each variant."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lexsieve.core.errors import LexsieveError
from lexsieve.core.locks import locked
from lexsieve.core.workers import Workers, worker_count
from lexsieve.engines.base import Engine
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.judge import Judge, Scored
from lexsieve.evaluation.plan import Plan
from lexsieve.formats.source import FilePath
from lexsieve.study.bench import Bench, Trial
from lexsieve.study.definition import Study, settings_of
from lexsieve.study.engines import engines_of
from lexsieve.study.evidence import evidence_from_store
from lexsieve.study.frozen import STUDY_FILE, freeze
from lexsieve.study.inputs import Inputs
from lexsieve.study.output import Output
from lexsieve.study.report import REPORT_FILES, write_report
from lexsieve.study.statistics import TermStatistics
from lexsieve.tagging.store import Store
from lexsieve.variants.context import Context
from lexsieve.variants.expression import Variant, parse_variant, parse_variants
from lexsieve.variants.queries import query_variant_for

DEFAULT_OUT = "lexsieve-out"
CONTROL_SEEDS = 3
FITTED = "Fitted: these settings were chosen on these very topics, so the score is optimistic."
MAX_DEPTH = 1_000_000


def run(
    documents: FilePath | list[FilePath] | Study | None = None,
    *,
    out: FilePath = DEFAULT_OUT,
    workers: Workers = None,
    pdf: bool = False,
    **settings: Any,
) -> Comparison:
    """Run a study, and write its runs, indexes and report to `out`.

    `documents` are files, folders or a tagged store, or else a Study or a `.toml` study file, which
    `settings` then override. The settings are the fields of Study.
    """
    study = study_of(documents, settings)
    with prepared(study, Path(out), workers) as setup:
        scored = setup.bench.score_all(setup.trials, setup.workers)
        return setup.report(scored, study, pdf, FITTED * study.fitted)


@dataclass(frozen=True)
class Setup:
    """A study whose input has passed every check, and whose documents are tagged."""

    plan: Plan
    inputs: Inputs
    store: Store
    output: Output
    bench: Bench
    trials: list[Trial]
    workers: int

    def report(self, scored: dict[str, Scored], study: Study, pdf: bool, note: str) -> Comparison:
        inputs, output = self.inputs, self.output
        only_relevant = bool(inputs.qrels and (inputs.qrels.table["grade"] > 0).all())
        prefixes = {
            trial.name: trial.name.removesuffix(str(trial.variant)) for trial in self.trials
        }
        controls = {
            t.name: [f"{prefixes[t.name]}{each}" for each in controls_of(t.variant)]
            for t in self.trials
            if study.controls and t.variant.is_reduced()
        }
        comparison = Comparison(
            scored, list(inputs.queries), self.plan, inputs.queries, only_relevant, controls, note
        )
        prunes = any("PRUNE" in trial.variant.categories() for trial in self.trials)
        freeze(output, self.store, self.trials[0].context, prunes)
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
    out: Path,
    workers: Workers,
    min_topics: int = 1,
    also_writes: Sequence[str] = (),
) -> Iterator[Setup]:
    """The quick checks come first. The engines and the folder are held until the block ends."""
    plan = Plan(study, judged=bool(study.qrels or study.dataset))
    variants, count = _variants(study), worker_count(workers)
    if not 1 <= study.depth <= MAX_DEPTH:
        raise LexsieveError(f"--depth must be from 1 to {MAX_DEPTH:,}, not {study.depth}.")
    with ExitStack() as stack:
        engines = [stack.enter_context(engine) for engine in engines_of(study)]
        inputs = Inputs(study, variants, count, min_topics)
        if inputs.qrels:
            Judge(inputs.qrels, list(inputs.queries), plan.computed)  # is every measure at hand?
        for engine in engines:
            engine.start()
        trials = [
            Trial(
                e,
                variant,
                e.name * (len(engines) > 1),
                query_variant_for(variant, study.query_variant),
            )
            for e in engines
            for variant in variants
        ]
        stack.enter_context(locked(out))
        output = Output(out)
        output.check_free(
            [*REPORT_FILES, *also_writes, *(name for t in trials for name in (t.index, t.run_file))]
        )
        store = inputs.store(out / "store", workers)
        contexts = {
            e: Context(
                study.rewrite_fields, inputs.descriptors, e.terms, TermStatistics(store, e, out)
            )
            for e in engines
        }
        trials = [replace(trial, context=contexts[trial.engine]) for trial in trials]
        yield Setup(
            plan,
            inputs,
            store,
            output,
            Bench(inputs, plan, store, output, study.depth),
            trials,
            count,
        )


def study_of(
    documents: FilePath | list[FilePath] | Study | None, settings: dict[str, Any]
) -> Study:
    paths = documents if isinstance(documents, list | tuple) else [documents] if documents else []
    if len(paths) == 1 and (isinstance(paths[0], Study) or str(paths[0]).lower().endswith(".toml")):
        base = paths[0] if isinstance(paths[0], Study) else Study.load(paths[0])
        return settings_of(Study, vars(base) | settings)
    return settings_of(Study, {"documents": paths, **settings})


def _variants(study: Study) -> list[Variant]:
    first = [parse_variant(study.baseline)] if study.baseline else []
    variants = first + parse_variants(study.variants)
    controls = [
        control
        for each in variants
        if study.controls and each.is_reduced()
        for control in controls_of(each)
    ]
    return list(dict.fromkeys(variants + controls))


def controls_of(variant: Variant) -> list[Variant]:
    seeds = (f"RAND({variant},seed={seed})" for seed in range(2, CONTROL_SEEDS + 1))
    return parse_variants([f"PRUNE({variant})", f"RAND({variant})", *seeds])


def _described(engine: Engine) -> str:
    parameters = [f"{name}={value:g}" for name, value in engine.parameters.items()]
    return ", ".join(
        filter(None, [engine.version(), engine.model, *parameters, f"stemmer {engine.stemmer}"])
    )


def _save_study(study: Study, output: Output) -> None:
    path, text = output.folder / STUDY_FILE, study.to_toml(output.folder)
    try:
        unchanged = Study.load(path).to_toml(output.folder) == text
    except LexsieveError:
        unchanged = False
    if not unchanged:  # or else the user's comments stay
        output.write(STUDY_FILE, text)
