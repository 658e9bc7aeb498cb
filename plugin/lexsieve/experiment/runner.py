"""Takes each cell from text to scores, reusing what is still valid."""

import json
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.manifest import fingerprint
from lexsieve.core.progress import log, progress
from lexsieve.core.workers import threads, worker_count
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.data.qrels import SCHEMA, Qrels
from lexsieve.data.run_files import run_parts, trec_blocks
from lexsieve.engines.base import Batch, Engine
from lexsieve.engines.index import Index
from lexsieve.engines.models import POSITIONS, RAW
from lexsieve.evaluation.decision import USUAL_DEPTH, Decision
from lexsieve.evaluation.evaluator import Evaluator, Scored
from lexsieve.evaluation.measures import direction
from lexsieve.experiment.cross_validation import (
    Parameters,
    folds_of,
    parameters_by_fold,
    scoring_of,
)
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.output import Output
from lexsieve.experiment.team import live_index, saved_rows
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.descriptors import Descriptors
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.rows import fields_to_add, with_fields

NO_JUDGEMENTS = Qrels(pl.DataFrame(schema=SCHEMA))
NEEDED_NEXT = ["matplotlib.figure", "scipy.special"]  # by the charts and the tests
Advance = Callable[[int], None]  # moves a progress bar


class Runner:
    def __init__(
        self, corpus: Corpus, topics: TopicSet, decision: Decision, output: Output
    ) -> None:
        self._corpus, self._topics, self._decision, self._output = corpus, topics, decision, output
        self.depth = decision.depth or USUAL_DEPTH
        self.evaluator = self._evaluator(topics.qrels or NO_JUDGEMENTS)
        self.collection = ""  # its name, where there are others
        self._stopped = threading.Event()
        self._indexes: dict[Path, Index] = {}
        self._builders: dict[
            str, Cell
        ] = {}  # the first cell of each index, whose model `search` takes
        self._locks: dict[Path, threading.Lock] = {}

    def score_all(self, cells: Sequence[Cell]) -> dict[str, Scored]:
        """Index, search and score the cells, each on a thread of its own."""
        shards = len(self._corpus.stored().manifest.shards)
        futures: dict[str, Future[Scored]] = {}
        self._builders = {cell.index: cell for cell in reversed(cells)}
        with (
            progress(
                "Indexing and searching", shards * len(self._builders) + len(cells)
            ) as advance,
            threads(worker_count(self._corpus.workers)) as pool,
        ):
            try:
                for cell in self._new_first(cells):
                    futures[cell.name] = pool.submit(
                        self._score, cell, futures.get(cell.baseline), advance
                    )
                for module in NEEDED_NEXT:
                    import_module(module)  # slow, and this thread is idle now
                for future in as_completed(futures.values()):
                    future.result()
            except BaseException:
                self._stopped.set()
                for cell in cells:
                    cell.engine.close()
                raise
        if not all(futures[cell.baseline].result().hits.any() for cell in cells):
            log.warning(
                "The baseline has no hits at all. Check that the topics are this collection's."
            )
        return {cell.name: futures[cell.name].result() for cell in cells}

    def index(
        self,
        cell: Cell,
        folder: Path | None = None,
        advance: Advance = lambda steps: None,
        anew: bool = False,
    ) -> Index:
        """Build a cell's index in its own folder or this one: `anew`, or unless it is there already."""
        if cell.is_live and (live := live_index([cell.engine])):
            return Index.live(cell.engine, live.size())
        folder = folder or self._output.folder / cell.index
        with self._locks.setdefault(folder, threading.Lock()):  # cells can share one
            if anew or folder not in self._indexes:
                self._indexes[folder] = self._index(cell, folder, advance, anew)
            return self._indexes[folder]

    def _index(self, cell: Cell, folder: Path, advance: Advance, anew: bool) -> Index:
        rewriter = cell.rewriter
        for_queries = {
            "variant": str(rewriter.expression),
            "query_variant": str(rewriter.query_expression),
            "tagger": rewriter.tagger_name,
            "keep_spelling": rewriter.keep_spelling,
        }
        key = fingerprint(self._corpus.stored().key, rewriter.text_key)
        batches = self._batches(cell, advance)
        vocabulary = (
            rewriter.resource(Descriptors).all_known if Descriptors in rewriter.needs else None
        )
        return Index.reuse_or_build(
            cell.engine, for_queries, key, batches, folder, anew, vocabulary
        )

    def _new_first(self, cells: Sequence[Cell]) -> Sequence[Cell]:
        """Put new indexes ahead of those that may be reused, unless they must wait for a baseline."""
        if not self._decision.judged:
            return cells
        return sorted(cells, key=lambda cell: (self._output.folder / cell.index).exists())

    def _score(self, cell: Cell, baseline: Future[Scored] | None, advance: Advance) -> Scored:
        index = self.index(self._builders[cell.index], advance=advance)
        topics = self._topics.under(cell.labels.topic_fields)
        queries = dict(zip(topics.queries, cell.queries(topics.queries.values()), strict=True))
        folds = self._folds(cell, index, queries) if cell.is_cross_validated else []
        run = self._run_file(cell, index, queries, folds)
        evaluator = self.evaluator
        if not self._decision.judged:
            standard = baseline.result() if baseline else evaluator.score(run_parts(run))
            evaluator = self._evaluator(self._top_tens(standard))
        scored = described(evaluator.score(run_parts(run)), cell.engine, index)
        advance(1)
        return replace(
            scored,
            group=cell.group,
            baseline=cell.baseline,
            scoring=scoring_of(cell.engine.model, folds) if folds else scored.scoring,
            queries=topics.queries if cell.labels.topic_fields else None,
        )

    def _evaluator(self, qrels: Qrels) -> Evaluator:
        return Evaluator(
            qrels, list(self._topics.queries), self._decision.computed, self._decision.min_grade
        )

    def _top_tens(self, baseline: Scored) -> Qrels:
        """Make judgements in which the baseline's top tens are the relevant documents."""
        topic = pl.lit(pl.Series(list(self._topics.queries))).gather("number")
        grade = pl.lit(self._decision.min_grade, pl.Float64)
        return Qrels(baseline.top.select(topic.alias("topic"), "doc", grade=grade))

    def _batches(self, cell: Cell, advance: Advance) -> Iterator[Batch]:
        work = partial(_batch, cell.rewriter, cell.engine.wants_rows, cell.engine.structures)
        if isinstance(self._corpus.workers, str) and cell.rewriter.is_portable:
            batches = self._corpus.map(work)
        else:  # each core has a cell already
            batches = map(work, self._corpus.stored())
        rows = saved_rows(self._output)
        for batch in batches:
            if self._stopped.is_set():
                raise InterruptedError
            if batch.rows:  # so far they have only our fields
                pairs = zip(islice(rows, len(batch.ids)), batch.rows, strict=True)
                batch = replace(batch, rows=[with_fields(cell.rewriter, *pair) for pair in pairs])
            yield batch
            advance(1)

    def _folds(self, cell: Cell, index: Index, queries: dict[str, str]) -> list[Parameters]:
        """Give the k1 and b of each fold of the topics, searching the grid unless that is done."""
        topics, measure = self._topics, self._decision.deciding
        assert topics.qrels
        evaluator = Evaluator(topics.qrels, list(queries), [measure], self._decision.min_grade)

        def values_under(parameters: Parameters) -> Array:
            if self._stopped.is_set():
                raise InterruptedError
            engine = cell.engine.with_parameters(**parameters)
            parts = index.run(engine, queries, self.depth, topics.own_ids)
            return evaluator.score(parts).values[measure] * direction(measure)

        judging = topics.qrels.to_trec(), topics.counts, str(measure), self._decision.min_grade
        key = fingerprint(self._search_key(cell, index, queries), judging)
        if not self._output.holds(cell.folds_file, key):
            chosen = parameters_by_fold(values_under, topics.weights)
            self._output.write(cell.folds_file, json.dumps(chosen) + "\n", key)
        return json.loads((self._output.folder / cell.folds_file).read_text())

    def _run_file(
        self, cell: Cell, index: Index, queries: dict[str, str], folds: list[Parameters]
    ) -> Path:
        """Search the topics, each with the parameters of its fold if there are any."""
        searches = [(cell.engine, queries)]
        if folds:
            searches = [
                (cell.engine.with_parameters(**parameters), {name: queries[name] for name in own})
                for parameters, own in zip(folds, folds_of(list(queries)), strict=True)
            ]
        tag = cell.tag(self.collection)
        key = fingerprint(self._search_key(cell, index, queries), folds, tag)
        if not self._output.holds(cell.run_file, key):
            runs = (index.run(*search, self.depth, self._topics.own_ids) for search in searches)
            self._output.write(cell.run_file, trec_blocks(chain.from_iterable(runs), tag), key)
        return self._output.folder / cell.run_file

    def _search_key(self, cell: Cell, index: Index, queries: dict[str, str]) -> str:
        topics = self._topics.under(cell.labels.topic_fields)
        texts = list(topics.queries.items()), list(map(str, queries.values()))
        searching = cell.engine.search_settings(), texts, self.depth, topics.own_ids
        return fingerprint(index.manifest.key, searching)


def described(scored: Scored, engine: Engine, index: Index) -> Scored:
    """Add to a run's scores how it was ranked, and how large its index is."""
    return replace(
        scored,
        size=engine.counted(index.manifest.size, index.folder),
        engine=engine.name,
        scoring=engine.scoring(),
        is_weighted=engine.is_weighted,
    )


def _batch(
    rewriter: Rewriter, with_rows: bool, structures: Collection[str], shard: TaggedShard
) -> Batch:
    text = rewriter.transform_shard(shard)
    return Batch(
        shard.catalogue.ids,
        text.contents(),
        text.word_counts(),
        text.descriptors(),
        text.weighted,
        rows=fields_to_add(rewriter, text) if with_rows else None,
        with_gaps=text.with_gaps() if POSITIONS in structures else None,
        originals=shard.joined(shard.field_texts()) if RAW in structures else None,
    )
