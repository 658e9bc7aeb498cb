"""Scores what is fitted on some topics on the others, with real indexes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import progress
from lexsieve.core.workers import threads, worker_count
from lexsieve.data.run import Run
from lexsieve.data.run_files import trec_blocks
from lexsieve.engines.base import Engine
from lexsieve.engines.index import Index
from lexsieve.evaluation.evaluator import Scored
from lexsieve.experiment.cross_validation import FOLDS, folds_of
from lexsieve.experiment.experiment import Experiment
from lexsieve.experiment.runner import described
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.operators.key import Key
from lexsieve.rewriting.parser import parse_variant
from lexsieve.tuning.fitting import PLAIN_QUERY, Choice, Fitter
from lexsieve.tuning.settings import Tuning

BASELINE, TUNED = "baseline", "tuned"
RUN_FILES = {name: f"runs/{name}.run" for name in (BASELINE, TUNED)}
SHARE_DIGITS = 3


class Split(NamedTuple):
    training: Array  # the numbers of the topics to learn from
    test: Sequence[str]  # the ids of those to score


@dataclass(frozen=True)
class Search:
    """One split's part of a run."""

    index: Index
    engine: Engine
    query_variant: str
    topics: Sequence[str]


class Tuned(NamedTuple):
    """The runs, and what is fitted on all training topics."""

    scored: dict[str, Scored]
    parameters: dict[str, float]
    choice: Choice
    variant: Variant


def untuned(share: float | None) -> Variant:
    return parse_variant(f"{Key.name}({share:g})" if share else Key.name)


class Tuner:
    """Tunes an experiment whose cells are full text and untuned KEY.

    With `training` topics it learns from those. Without, the experiment's own go into folds.
    """

    def __init__(self, experiment: Experiment, tuning: Tuning, training: TopicSet | None) -> None:
        self._experiment, self._tuning = experiment, tuning
        self._training = training or experiment.topics
        self._all = np.arange(len(self._training.queries))
        names = list(experiment.topics.queries)
        folds = [
            Split(self._all[self._all % FOLDS != n], own) for n, own in enumerate(folds_of(names))
        ]
        self._splits = [Split(self._all, names)] if training else folds

    def tune(self, scratch: Path) -> Tuned:
        """Fit, index and score. The indexes of the splits are built in `scratch`."""
        experiment, splits = self._experiment, self._splits
        steps = experiment.runner.score_all(experiment.cells)
        share = self._share(*steps.values())
        scratch.mkdir()
        with threads(worker_count(experiment.corpus.workers)) as pool:
            with progress("Fitting"):
                fitter = Fitter(experiment, self._training, self._tuning)
                parameters = pool.submit(fitter.parameters, self._all)
                choices = list(pool.map(fitter.choice, [split.training for split in splits]))
                refitted = pool.submit(fitter.choice, self._all) if splits[1:] else None
            with progress("Scoring on the engine"):
                searches = pool.map(
                    lambda n: self._tuned_search(choices[n], splits[n], share, scratch / str(n)),
                    range(len(splits)),
                )
                tuned = self._score(TUNED, list(searches))
                baseline = self._baseline(fitter, parameters.result())
        choice = refitted.result() if refitted else choices[0]
        steps = {name: replace(run, baseline=BASELINE) for name, run in steps.items()}
        scored = {BASELINE: baseline, **steps, TUNED: tuned}
        return Tuned(scored, parameters.result(), choice, _variant(choice, share))

    def _share(self, full_text: Scored, pruned: Scored) -> float | None:
        """Find KEY's argument that meets --max-size, where some fields keep all their terms."""
        wanted = self._tuning.max_size
        if not wanted or wanted == 1 or not self._experiment.study.rewrite_fields:
            return wanted
        assert full_text.size and pruned.size
        reached = pruned.size.postings / max(full_text.size.postings, 1)
        untouched = max(reached - wanted, 0) / (1 - wanted)
        if untouched >= wanted - 0.01:
            raise LexsieveError(
                "the fields that are not rewritten already fill --max-size. Raise --max-size."
            )
        return round((wanted - untouched) / (1 - untouched) - 10**-SHARE_DIGITS, SHARE_DIGITS)

    def _baseline(self, fitter: Fitter, refitted: dict[str, float]) -> Scored:
        cell = self._experiment.cells[0]
        index = self._experiment.runner.index(cell)
        searches = [
            Search(index, cell.engine.with_parameters(**fitter.parameters(own)), PLAIN_QUERY, test)
            for own, test in self._splits
        ]
        scoring = cell.engine.with_parameters(**refitted).scoring()
        return replace(self._score(BASELINE, searches), scoring=scoring)

    def _tuned_search(
        self, choice: Choice, split: Split, share: float | None, folder: Path
    ) -> Search:
        model = folder.with_suffix(".json")
        model.write_bytes(choice.model.to_json())
        cell = self._experiment.cell(_variant(choice, share), key_model=model)
        index = self._experiment.runner.index(cell, folder)
        return Search(index, cell.engine, choice.query, split.test)

    def _score(self, name: str, searches: Sequence[Search]) -> Scored:
        """Score the splits' searches as one run, which has the size of the largest index."""
        experiment, topics = self._experiment, self._experiment.topics
        parts: list[Run] = []
        for search in searches:
            plain = [topics.queries[topic] for topic in search.topics]
            texts = experiment.queries_under(search.query_variant, plain)
            queries = dict(zip(search.topics, texts, strict=True))
            parts += search.index.run(
                search.engine, queries, experiment.runner.depth, topics.own_ids
            )
        experiment.output.write(RUN_FILES[name], trec_blocks(parts, f"lucene/bm25/{name}"))
        largest = max(searches, key=lambda search: search.index.manifest.size.postings)
        scored = experiment.runner.evaluator.score(parts)
        return described(scored, largest.engine, largest.index)


def _variant(choice: Choice, share: float | None) -> Variant:
    added = "".join(f"+{weight}*{name}" for name, weight in choice.added().items())
    return parse_variant(f"{untuned(share)}{added}")
