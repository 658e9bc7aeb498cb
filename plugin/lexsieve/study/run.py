"""A whole study: tag once, then index, search and score each variant."""

import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import as_completed
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from lexsieve import __version__
from lexsieve.core.errors import LexsieveError
from lexsieve.core.locks import locked
from lexsieve.core.manifest import fingerprint
from lexsieve.core.progress import progress
from lexsieve.core.workers import threads, worker_count
from lexsieve.engines.base import Batch, Engine, engine_class
from lexsieve.engines.index import Index
from lexsieve.engines.settings import EngineSettings
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.judge import Judge, Scored, Size
from lexsieve.evaluation.plan import Plan
from lexsieve.formats.runs import Run, read_run
from lexsieve.formats.source import FilePath
from lexsieve.study.definition import Study, settings_of
from lexsieve.study.evidence import evidence_from_store
from lexsieve.study.inputs import Inputs
from lexsieve.study.output import Output
from lexsieve.study.report import REPORT_FILES, write_report
from lexsieve.tagging.store import Store
from lexsieve.variants.categories import OURS
from lexsieve.variants.expression import Variant, parse_variant, parse_variants
from lexsieve.variants.rewriting import Rewritten

DEFAULT_OUT = "lexsieve-out"
STUDY_FILE = "study.toml"
MAX_DEPTH = 1_000_000


@dataclass(frozen=True)
class Trial:
    """One variant on one engine."""

    engine: Engine
    variant: Variant
    group: str

    @property
    def name(self) -> str:
        return f"{self.group}/{self.variant}".lstrip("/")

    @property
    def index(self) -> str:
        return Path("indexes", self.group, self.variant.file_name).as_posix()

    @property
    def run_file(self) -> str:
        return Path("runs", self.group, f"{self.variant.file_name}.run").as_posix()


def run(
    documents: FilePath | list[FilePath] | Study | None = None,
    *,
    out: FilePath = DEFAULT_OUT,
    workers: int | None = None,
    pdf: bool = False,
    **settings: Any,
) -> Comparison:
    """Run a study, and write its runs, indexes and report to `out`.

    `documents` are files, folders or a tagged store, or else a Study or a `.toml` study file, which
    `settings` then override. The settings are the fields of Study.
    """
    study = study_of(documents, settings)
    plan, variants, count = Plan(study), _variants(study), worker_count(workers)
    if not 1 <= study.depth <= MAX_DEPTH:
        raise LexsieveError(f"--depth must be from 1 to {MAX_DEPTH:,}, not {study.depth}.")
    with ExitStack() as stack:
        names = dict.fromkeys(
            name.strip().lower() for names in study.engine for name in names.split(",")
        )
        engines = [
            stack.enter_context(engine_class(name)(study.part(EngineSettings))) for name in names
        ]
        trials = [
            Trial(e, variant, e.name if len(engines) > 1 else "")
            for e in engines
            for variant in variants
        ]
        for engine in engines:
            engine.start()
        inputs = Inputs(study, variants, count)
        Judge(inputs.qrels, list(inputs.queries), plan.computed)  # is every measure at hand?
        stack.enter_context(locked(Path(out)))
        output = Output(Path(out))
        output.check_free(
            [*REPORT_FILES, *(name for t in trials for name in (t.index, t.run_file))]
        )
        store = inputs.store(output.folder / "store", count)

        scored = _Bench(study, inputs, plan, store, output).score_all(trials, count)
        only_relevant = bool((inputs.qrels.table["grade"] > 0).all())
        comparison = Comparison(scored, list(inputs.queries), plan, inputs.queries, only_relevant)
        _save_study(study, output)
        rewrites = {trial.name: trial.variant for trial in trials}
        write_report(
            comparison,
            output,
            lambda cases: evidence_from_store(comparison, cases, store, rewrites, inputs.context),
            settings=f"# lexsieve run {STUDY_FILE}\n{study.to_toml(output.folder)}",
            versions={"tagger": store.manifest.tagger_identity}
            | {e.name: _described(e) for e in engines},
            pdf=pdf,
        )
        return comparison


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
    return list(dict.fromkeys(first + parse_variants(study.variants)))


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


class _Bench:
    """Takes trials from text to scores, reusing the indexes and runs that are still valid."""

    def __init__(
        self, study: Study, inputs: Inputs, plan: Plan, store: Store, output: Output
    ) -> None:
        self._study, self._queries, self._store, self._output = study, inputs.queries, store, output
        self._judge = Judge(inputs.qrels, list(inputs.queries), plan.computed)
        self._inputs = inputs
        self._stopped = threading.Event()

    def score_all(self, trials: list[Trial], workers: int) -> dict[str, Scored]:
        steps = len(self._store.manifest.shards) + 1
        with (
            progress("Indexing and searching", steps * len(trials)) as self._advance,
            threads(workers) as pool,
        ):
            futures = {trial.name: pool.submit(self._score, trial) for trial in trials}
            try:
                import_module("lexsieve.reports.charts")  # slow, and this thread is idle now
                for future in as_completed(futures.values()):
                    future.result()
            except BaseException:
                self._stopped.set()
                for trial in trials:
                    trial.engine.close()
                raise
        return {name: future.result() for name, future in futures.items()}

    def _score(self, trial: Trial) -> Scored:
        # A user's own category can change without our knowing.
        known = set(trial.variant.categories()) <= set(OURS)
        text_key = [
            __version__ if known else uuid.uuid4(),
            self._store.key,
            str(trial.variant),
            self._study.rewrite_fields,
            self._inputs.descriptors.key(trial.variant),
        ]
        folder = self._output.folder / trial.index
        index = Index.reuse_or_build(
            trial.engine, str(trial.variant), text_key, self._batches(trial.variant), folder
        )
        made = index.manifest
        scored = self._judge.score(self._run(trial, index))
        self._advance(1)
        return replace(
            scored,
            size=Size(made.words, made.postings, made.index_bytes, made.empty),
            group=trial.group,
        )

    def _batches(self, variant: Variant) -> Iterator[Batch]:
        for shard in self._store:
            if self._stopped.is_set():
                raise InterruptedError
            rewritten = Rewritten(shard, variant, self._inputs.context)
            yield Batch(
                shard.catalogue.ids,
                rewritten.contents(),
                rewritten.word_counts(),
                rewritten.descriptors(),
            )
            self._advance(1)

    def _run(self, trial: Trial, index: Index) -> Run:
        engine, depth = trial.engine, self._study.depth
        key = fingerprint(
            index.manifest.key, engine.settings, list(self._queries.items()), depth, trial.name
        )
        if self._output.holds(trial.run_file, key):
            return read_run(self._output.folder / trial.run_file)
        found = index.run(engine, self._queries, depth)
        self._output.write(trial.run_file, found.to_trec(trial.name), key)
        return found
