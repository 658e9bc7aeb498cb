"""Chooses settings by cross-validation over topics, and confirms them on the engine."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import progress
from lexsieve.core.spelling import one_spelling
from lexsieve.core.workers import threads
from lexsieve.corpus.store import Store
from lexsieve.data.ids import trec_ids
from lexsieve.data.run import Run
from lexsieve.data.run_files import trec_blocks
from lexsieve.engines.index import Index
from lexsieve.evaluation.evaluator import Scored
from lexsieve.evaluation.formulas import has_formula
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.parser import parse_variant
from lexsieve.rewriting.queries import rewritten_queries
from lexsieve.rewriting.rewritten import Rewritten
from lexsieve.study.bench import Trial, size_of
from lexsieve.study.definition import Study
from lexsieve.study.setup import TUNE_RUNS, Setup
from lexsieve.tagging.tagger import BUILT_IN
from lexsieve.tuning.search import best_settings
from lexsieve.tuning.settings import Settings, Text, expression, starting_point, weights
from lexsieve.tuning.simulator import Simulator, counts_by_category

FOLDS, MIN_TOPICS = 5, 10
MAX_SHARDS, MAX_SCORES = 150, 100_000_000  # about 30 million words; documents times topics
PLAIN = Settings(Text(weights(FT=1)))


def check_limits(store: Store, topics: int) -> None:
    if len(store.manifest.shards) > MAX_SHARDS or len(store) * topics > MAX_SCORES:
        raise LexsieveError(
            f"tune works in memory, on up to 30 million words and {MAX_SCORES:,} pairs of document and topic. "
            "Give it a sample of the documents that includes the judged ones."
        )


class Tuner:
    def __init__(
        self, setup: Setup, study: Study, max_size: float | None, documents_only: bool
    ) -> None:
        self._setup, self._depth, (self._plain,) = setup, study.hits_per_topic(True), setup.trials
        store, self._topics = setup.store, list(setup.inputs.queries)
        if not study.tagger and store.manifest.tagger == BUILT_IN:
            store.require_english()
        if not has_formula(setup.plan.deciding) or setup.plan.deciding.params.get("judged_only"):
            raise LexsieveError(
                "tune can fit AP, nDCG, P, R, RR, Success or DFI. Name one of them with --decide-by."
            )
        has = {"GOLD": store.has_descriptors(), "TITLE": len(store.manifest.fields) > 1}
        self._start = starting_point(has, documents_only, max_size)
        self._simulator = self._simulate(list(store.ids()))
        # Folds follow the topics' order, and owe nothing to the judgements.
        self._fold = np.arange(len(self._topics)) % FOLDS

    def _simulate(self, ids: list[str]) -> Simulator:
        setup, context, analyse = self._setup, self._plain.context, self._plain.engine.terms
        in_text, in_query = (
            {name: parse_variant(name) for name, _ in each}
            for each in (self._start.text.weights, self._start.query)
        )

        def batches() -> Iterator[dict[str, list[str]]]:
            for shard in setup.store:
                yield {
                    name: Rewritten(shard, variant, context).contents()
                    for name, variant in in_text.items()
                }

        queries = {name: self._queries(variant) for name, variant in in_query.items()}
        positions = pl.DataFrame({"doc": trec_ids(pl.Series(ids))}).with_row_index("position")
        relevant = setup.bench.judge.relevant(setup.plan.deciding).join(
            positions, "doc", "left", maintain_order="left"
        )
        tables = counts_by_category(batches(), analyse), counts_by_category([queries], analyse)
        return Simulator(
            *tables, relevant, (len(self._topics), len(ids)), setup.plan.deciding, self._depth
        )

    def _queries(self, variant: Variant) -> list[str]:
        setup = self._setup
        queries = list(setup.inputs.queries.values())
        return list(
            map(one_spelling, rewritten_queries(queries, variant, setup.store.manifest.tagger))
        )

    def cross_validate(self, scratch: Path) -> tuple[dict[str, Scored], Settings, Trial]:
        """The two runs, and the settings refitted on all topics with their variant."""
        all_topics = np.arange(len(self._topics))
        splits = [all_topics[self._fold != fold] for fold in range(FOLDS)]
        with threads(self._setup.workers) as pool:
            with progress("Searching"):
                best = partial(best_settings, self._simulator.gains)
                baselines = list(pool.map(partial(best, PLAIN), splits))
                *tuned, refitted = pool.map(partial(best, self._start), [*splits, all_topics])
            with progress("Confirming on the engine"):
                full = self._setup.bench.index(self._plain)
                texts = list(dict.fromkeys(each.text for each in [*tuned, refitted]))
                folders = [scratch / str(number) for number in range(len(texts))]
                built = pool.map(partial(self._build, full), texts, folders)
                indexes = {PLAIN.text: (self._plain, full), **dict(zip(texts, built, strict=True))}
                scored = {
                    name: self._score(name, each, indexes)
                    for name, each in zip(TUNE_RUNS, (baselines, tuned), strict=True)
                }
        return scored, refitted, indexes[refitted.text][0]

    def _build(self, full: Index, text: Text, folder: Path) -> tuple[Trial, Index]:
        """If the engine finds more postings than the budget allows, prune a little more."""
        share, least = self._simulator.share(text), text.least
        while True:
            name = expression(text.weights)
            if text.max_size:
                powers = f"idf={text.idf:g},burst={text.burst:g},lead={text.lead:g}"
                name = f"PRUNE({max(share, 0.001):.3f},of={name},{powers},least={least})"
            trial = replace(self._plain, variant=parse_variant(name))
            index = self._setup.bench.index(trial, folder)
            excess = index.manifest.postings / max(
                (text.max_size or np.inf) * full.manifest.postings, 1
            )
            if excess <= 1:
                return trial, index
            if share < 0.002 and not least:
                raise LexsieveError(
                    "the fields that are not rewritten already exceed --max-size. Raise it."
                )
            share, least = share / excess - 0.002, least - (share < 0.1 and least > 0)

    def _score(
        self, name: str, by_fold: list[Settings], indexes: dict[Text, tuple[Trial, Index]]
    ) -> Scored:
        parts: list[Run] = []
        for fold, settings in enumerate(by_fold):
            texts = self._queries(parse_variant(expression(settings.query)))
            queries = {
                self._topics[place]: texts[place] for place in np.flatnonzero(self._fold == fold)
            }
            engine = self._plain.engine.with_parameters(k1=settings.k1, b=settings.b)
            parts += indexes[settings.text][1].run(
                engine, queries, self._depth, self._setup.inputs.own_ids
            )
        self._setup.output.write(TUNE_RUNS[name], trec_blocks(parts, name))
        largest = max(
            (indexes[settings.text][1] for settings in by_fold),
            key=lambda index: index.manifest.postings,
        )
        return replace(self._setup.bench.judge.score(parts), size=size_of(largest))
