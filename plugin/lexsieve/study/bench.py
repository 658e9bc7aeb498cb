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
from lexsieve.core.spelling import one_spelling
from lexsieve.core.workers import Workers, threads, worker_count
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.store import Store
from lexsieve.data.qrels import SCHEMA, Qrels
from lexsieve.data.run_files import run_parts, trec_blocks
from lexsieve.engines.base import Batch, Engine
from lexsieve.engines.index import Index
from lexsieve.evaluation.evaluator import Evaluator, Scored, Size
from lexsieve.evaluation.plan import Plan
from lexsieve.rewriting.categories import OURS
from lexsieve.rewriting.context import Context
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.queries import rewritten_queries
from lexsieve.rewriting.rewritten import Rewritten
from lexsieve.study.collection import Collection
from lexsieve.study.inputs import Inputs
from lexsieve.study.output import Output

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
    def spelling(self) -> Callable[[str], str]:
        return str if self.engine.wants_text_as_written else one_spelling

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
        self.judge = Evaluator(
            inputs.qrels or NO_JUDGEMENTS,
            list(inputs.queries),
            plan.computed,
            plan.decision.min_grade,
        )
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
        scored = judge.score(run_parts(run))
        self._advance(1)
        return replace(scored, size=size_of(index), group=trial.group)

    def _judge_by_baseline(self, run: Path, baseline: Future[Scored] | None) -> Evaluator:
        """Without judgements, the baseline's top tens stand in for them."""
        topics = list(self._inputs.queries)
        top = (baseline.result() if baseline else self.judge.score(run_parts(run))).top
        topic = pl.lit(pl.Series(topics)).gather("number")
        stand_ins = top.select(topic.alias("topic"), "doc", grade=pl.lit(1.0))
        return Evaluator(Qrels(stand_ins), topics, self._plan.computed)

    def index(self, trial: Trial, folder: Path | None = None) -> Index:
        # A user's own category can change without our knowing.
        code = __version__ if set(trial.variant.categories()) <= set(OURS) else uuid.uuid4()
        key = [
            code,
            self._store.key,
            str(trial.variant),
            list(trial.context.fields),
            self._inputs.descriptors.key(trial.variant),
            trial.engine.wants_text_as_written,
        ]
        notes = {
            "variant": str(trial.variant),
            "query_variant": str(trial.query_variant),
            "tagger": self._store.manifest.tagger,
            "one_spelling": not trial.engine.wants_text_as_written,
        }
        return Index.reuse_or_build(
            trial.engine,
            notes,
            key,
            self._batches(trial),
            folder or self._output.folder / trial.index,
        )

    def _batches(self, trial: Trial) -> Iterator[Batch]:
        work = partial(_batch, trial.variant, trial.engine.wants_fields, trial.spelling)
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

    def _run(self, trial: Trial, index: Index) -> Path:
        texts = rewritten_queries(
            list(self._inputs.queries.values()), trial.query_variant, self._store.manifest.tagger
        )
        queries = dict(zip(self._inputs.queries, map(trial.spelling, texts), strict=True))
        key = fingerprint(
            index.manifest.key,
            trial.engine.search_settings(),
            list(queries.items()),
            self._depth,
            trial.name,
            self._inputs.own_ids,
        )
        if not self._output.holds(trial.run_file, key):
            parts = index.run(trial.engine, queries, self._depth, self._inputs.own_ids)
            self._output.write(trial.run_file, trec_blocks(parts, trial.name), key)
        return self._output.folder / trial.run_file


def _batch(
    variant: Variant,
    with_fields: bool,
    spelling: Callable[[str], str],
    context: Context,
    shard: TaggedShard,
) -> Batch:
    text = Rewritten(shard, variant, context)
    contents, fields = list(map(spelling, text.contents())), None
    if with_fields:
        fields = [{name: spelling(value) for name, value in each.items()} for each in text.fields()]
    return Batch(shard.catalogue.ids, contents, text.word_counts(), text.descriptors(), fields)


def size_of(index: Index) -> Size:
    return Size(**{each.name: getattr(index.manifest, each.name) for each in fields(Size)})
