"""Chooses weights and parameters by cross-validation over topics, and confirms them on the engine."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import progress
from lexsieve.core.workers import threads, worker_count
from lexsieve.corpus.corpus import Corpus
from lexsieve.data.ids import trec_ids
from lexsieve.data.run import Run
from lexsieve.data.run_files import trec_blocks
from lexsieve.engines.index import Index
from lexsieve.evaluation.evaluator import Scored
from lexsieve.evaluation.formulas import has_formula
from lexsieve.experiment.experiment import Experiment
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.expression import ALL_TEXT, Variant
from lexsieve.rewriting.operators.gold import Gold
from lexsieve.rewriting.operators.prune import Prune
from lexsieve.rewriting.parser import parse_variant
from lexsieve.tuning.search import best_point
from lexsieve.tuning.settings import Tuning
from lexsieve.tuning.simulator import Simulator, counts_by_category
from lexsieve.tuning.space import Point, Text, expression, starting_point, weights

FOLDS, MIN_TOPICS = 5, 10
MAX_SHARDS, MAX_SCORES = 150, 100_000_000  # about 30 million words; documents times topics
SMALLEST_SHARE, SHARE_STEP, SMALL_SHARE = 0.001, 0.002, 0.1
PLAIN = Point(Text(weights(FT=1)))
RUN_FILES = {name: f"runs/{name}.run" for name in ("baseline", "tuned")}
Built = dict[Text, tuple[Variant, Index]]


def check_limits(corpus: Corpus, topics: TopicSet) -> None:
    store, count = corpus.stored(), len(topics.queries)
    if not topics.qrels:
        raise LexsieveError("tune needs judgements. Give --qrels.")
    if count < MIN_TOPICS:
        raise LexsieveError(
            f"{count} judged topics are too few: tune needs {MIN_TOPICS} or more. Judge more."
        )
    if len(store.manifest.shards) > MAX_SHARDS or len(store) * count > MAX_SCORES:
        raise LexsieveError(
            f"tune works in memory, on up to 30 million words and {MAX_SCORES:,} pairs of document and topic. "
            "Give it a sample of the documents that includes the judged ones."
        )


class Tuner:
    def __init__(self, experiment: Experiment, tuning: Tuning) -> None:
        self._experiment, (self._plain,) = experiment, experiment.cells
        self._runner, self._topics = experiment.runner, list(experiment.topics.queries)
        measure, store = experiment.decision.deciding, experiment.corpus.stored()
        if not has_formula(measure) or measure.params.get("judged_only"):
            raise LexsieveError(
                "tune can fit AP, nDCG, P, R, RR, Success or DFI. Name one of them with --decide-by."
            )
        has = {Gold.name: store.has_descriptors(), "TITLE": len(store.manifest.fields) > 1}
        self._start = starting_point(has, tuning.documents_only, tuning.max_size)
        self._simulator = self._simulate()
        # Folds follow the topics' order, and owe nothing to the judgements.
        self._fold = np.arange(len(self._topics)) % FOLDS

    def cross_validate(self, scratch: Path) -> tuple[dict[str, Scored], Point, Variant]:
        """Give the two runs, and the point that is refitted on all topics with its variant."""
        all_topics = np.arange(len(self._topics))
        splits = [all_topics[self._fold != fold] for fold in range(FOLDS)]
        with threads(worker_count(self._experiment.corpus.workers)) as pool:
            with progress("Searching"):
                best = partial(best_point, self._simulator.gains)
                baselines = list(pool.map(partial(best, PLAIN), splits))
                *tuned, refitted = pool.map(partial(best, self._start), [*splits, all_topics])
            with progress("Confirming on the engine"):
                full = self._runner.index(self._plain)
                texts = list(dict.fromkeys(each.text for each in [*tuned, refitted]))
                folders = [scratch / str(number) for number in range(len(texts))]
                indexes = pool.map(partial(self._build, full), texts, folders)
                built = {PLAIN.text: (ALL_TEXT, full), **dict(zip(texts, indexes, strict=True))}
                by_run = zip(RUN_FILES, (baselines, tuned), strict=True)
                scored = {name: self._score(name, points, built) for name, points in by_run}
        variant, _ = built[refitted.text]
        return scored, refitted, variant

    def _simulate(self) -> Simulator:
        experiment, analyse = self._experiment, self._plain.engine.terms
        store, measure = experiment.corpus.stored(), experiment.decision.deciding
        rewriters = {
            name: experiment.cell(parse_variant(name)).rewriter
            for name, _ in self._start.text.weights
        }

        def batches() -> Iterator[dict[str, list[str]]]:
            for shard in store:
                yield {
                    name: each.transform_shard(shard).contents() for name, each in rewriters.items()
                }

        queries = {name: self._queries(name) for name, _ in self._start.query}
        positions = pl.DataFrame({"doc": trec_ids(pl.Series(list(store.ids())))}).with_row_index(
            "position"
        )
        relevant = self._runner.evaluator.relevant(measure).join(
            positions, "doc", "left", maintain_order="left"
        )
        tables = counts_by_category(batches(), analyse), counts_by_category([queries], analyse)
        return Simulator(
            *tables, relevant, (len(self._topics), len(store)), measure, self._runner.depth
        )

    def _queries(self, query_variant: str) -> list[str]:
        plain = self._plain.rewriter
        rewriter = replace(plain, query_variant=query_variant, tagger=plain.tagger_name)
        return rewriter.transform_queries(self._experiment.topics.queries.values(), are_clean=True)

    def _build(self, full: Index, text: Text, folder: Path) -> tuple[Variant, Index]:
        """Build a text's index. If the engine finds more postings than the budget allows, prune more."""
        share, least = self._simulator.share(text), text.least
        allowed = max((text.max_size or np.inf) * full.manifest.size.postings, 1)
        while True:
            name = expression(text.weights)
            if text.max_size:
                numbers = {number: getattr(text, number) for number in Prune.numbers} | {
                    "least": least
                }
                name = Prune.spelt(max(share, SMALLEST_SHARE), name, numbers)
            variant = parse_variant(name)
            index = self._runner.index(self._experiment.cell(variant), folder)
            excess = index.manifest.size.postings / allowed
            if excess <= 1:
                return variant, index
            if share < SHARE_STEP and not least:
                raise LexsieveError(
                    "the fields that are not rewritten already exceed --max-size. Raise it."
                )
            if share < SMALL_SHARE:  # the floor on each document is then what takes the room
                least = max(least - 1, 0)
            share = share / excess - SHARE_STEP

    def _score(self, name: str, by_fold: list[Point], built: Built) -> Scored:
        """Search each fold's topics with its own point, and score them as one run."""
        parts: list[Run] = []
        indexes = [built[point.text][1] for point in by_fold]
        for fold, (point, index) in enumerate(zip(by_fold, indexes, strict=True)):
            texts = self._queries(expression(point.query))
            queries = {
                self._topics[place]: texts[place] for place in np.flatnonzero(self._fold == fold)
            }
            engine = self._plain.engine.with_parameters(k1=point.k1, b=point.b)
            parts += index.run(engine, queries, self._runner.depth, self._experiment.topics.own_ids)
        self._experiment.output.write(RUN_FILES[name], trec_blocks(parts, name))
        largest = max((index.manifest.size for index in indexes), key=lambda size: size.postings)
        return replace(self._runner.evaluator.score(parts), size=largest)
