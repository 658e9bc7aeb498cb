"""Takes each variant on each engine from text to scores, reusing what is still valid."""

import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, as_completed
from dataclasses import dataclass, field, fields, replace
from functools import partial
from importlib import import_module
from pathlib import Path

import polars as pl

from lexsieve import __version__
from lexsieve.core.manifest import fingerprint
from lexsieve.core.progress import progress
from lexsieve.core.workers import Workers, threads, worker_count
from lexsieve.engines.base import Batch, Engine
from lexsieve.engines.index import Index
from lexsieve.evaluation.judge import TOP, Judge, Scored, Size
from lexsieve.evaluation.plan import Plan
from lexsieve.formats.qrels import SCHEMA, Qrels
from lexsieve.formats.runs import Run
from lexsieve.study.collection import Collection
from lexsieve.study.inputs import Inputs
from lexsieve.study.output import Output
from lexsieve.tagging.shard import TaggedShard
from lexsieve.tagging.store import Store
from lexsieve.variants.categories import OURS
from lexsieve.variants.context import Context
from lexsieve.variants.expression import Variant
from lexsieve.variants.queries import rewritten_queries
from lexsieve.variants.rewriting import Rewritten

NO_JUDGEMENTS = Qrels(pl.DataFrame(schema=SCHEMA))


@dataclass(frozen=True)
class Trial:
    """One variant on one engine."""

    engine: Engine
    variant: Variant
    group: str
    query_variant: Variant
    context: Context = field(default_factory=Context)

    @property
    def name(self) -> str:
        return f"{self.group}/{self.variant}".lstrip("/")

    @property
    def index(self) -> str:
        return Path("indexes", self.group, self.variant.file_name).as_posix()

    @property
    def run_file(self) -> str:
        return Path("runs", self.group, f"{self.variant.file_name}.run").as_posix()


class Bench:
    def __init__(
        self, inputs: Inputs, plan: Plan, store: Store, output: Output, depth: int, workers: Workers
    ) -> None:
        self._inputs, self._plan, self._store, self._output = inputs, plan, store, output
        self._depth, self._workers = depth, workers
        self.judge = Judge(inputs.qrels or NO_JUDGEMENTS, list(inputs.queries), plan.computed)
        self._stopped = threading.Event()
        self._advance: Callable[[int], None] = lambda steps: None

    def score_all(self, trials: list[Trial]) -> dict[str, Scored]:
        steps = len(self._store.manifest.shards) + 1
        baselines: dict[str, Future[Scored]] = {}
        futures = {}
        with (
            progress("Indexing and searching", steps * len(trials)) as self._advance,
            threads(worker_count(self._workers)) as pool,
        ):
            try:
                for trial in self._longest_first(trials):
                    futures[trial.name] = pool.submit(
                        self._score, trial, baselines.get(trial.group)
                    )
                    baselines.setdefault(trial.group, futures[trial.name])
                for name in ("lexsieve.reports.charts", "lexsieve.reports.page", "scipy.special"):
                    import_module(name)  # slow, and this thread is idle now
                for future in as_completed(futures.values()):
                    future.result()
            except BaseException:
                self._stopped.set()
                for trial in trials:
                    trial.engine.close()
                raise
        return {trial.name: futures[trial.name].result() for trial in trials}

    def _longest_first(self, trials: list[Trial]) -> list[Trial]:
        """New indexes go ahead of those that may be reused, unless they must wait for a baseline."""
        return sorted(
            trials,
            key=lambda trial: self._plan.judged and (self._output.folder / trial.index).exists(),
        )

    def _score(self, trial: Trial, baseline: Future[Scored] | None) -> Scored:
        index = self.index(trial)
        run = self._run(trial, index)
        judge = self.judge if self._plan.judged else self._judge_by_baseline(run, baseline)
        scored = judge.score(run)
        self._advance(1)
        return replace(scored, size=size_of(index), group=trial.group)

    def _judge_by_baseline(self, run: Run, baseline: Future[Scored] | None) -> Judge:
        """Without judgements, the baseline's top tens stand in for them."""
        topics = list(self._inputs.queries)
        top = run.table.filter(pl.col("rank") <= TOP)
        if baseline:
            top = baseline.result().top.with_columns(
                topic=pl.lit(pl.Series(topics)).gather("number")
            )
        return Judge(
            Qrels(top.select("topic", "doc").with_columns(grade=1)), topics, self._plan.computed
        )

    def index(self, trial: Trial, folder: Path | None = None) -> Index:
        # A user's own category can change without our knowing.
        code = __version__ if set(trial.variant.categories()) <= set(OURS) else uuid.uuid4()
        key = [
            code,
            self._store.key,
            str(trial.variant),
            list(trial.context.fields),
            self._inputs.descriptors.key(trial.variant),
        ]
        notes = {
            "variant": str(trial.variant),
            "query_variant": str(trial.query_variant),
            "tagger": self._store.manifest.tagger,
        }
        return Index.reuse_or_build(
            trial.engine,
            notes,
            key,
            self._batches(trial),
            folder or self._output.folder / trial.index,
        )

    def _batches(self, trial: Trial) -> Iterator[Batch]:
        work = partial(_batch, trial.variant, trial.engine.wants_fields)
        descriptors = self._inputs.descriptors
        is_portable = trial.variant.is_portable() and descriptors.is_portable()
        if isinstance(self._workers, str) and is_portable:
            context = Context(trial.context.fields, descriptors)
            batches = Collection(self._store, workers=self._workers).map(partial(work, context))
        else:  # each core has a variant already
            batches = map(partial(work, trial.context), self._store)
        for batch in batches:
            if self._stopped.is_set():
                raise InterruptedError
            yield batch
            self._advance(1)

    def _run(self, trial: Trial, index: Index) -> Run:
        texts = rewritten_queries(
            list(self._inputs.queries.values()), trial.query_variant, self._store.manifest.tagger
        )
        queries = dict(zip(self._inputs.queries, texts, strict=True))
        key = fingerprint(
            index.manifest.key,
            trial.engine.search_settings(),
            list(queries.items()),
            self._depth,
            trial.name,
        )
        if self._output.holds(trial.run_file, key):
            return Run.of_own_file(self._output.folder / trial.run_file)
        found = index.run(trial.engine, queries, self._depth)
        self._output.write(trial.run_file, found.to_trec(trial.name), key)
        return found


def _batch(variant: Variant, with_fields: bool, context: Context, shard: TaggedShard) -> Batch:
    text = Rewritten(shard, variant, context)
    fields = text.fields() if with_fields else None
    return Batch(
        shard.catalogue.ids, text.contents(), text.word_counts(), text.descriptors(), fields
    )


def size_of(index: Index) -> Size:
    return Size(**{each.name: getattr(index.manifest, each.name) for each in fields(Size)})
