"""Fits the ensemble's ranker on held-out candidates, and scores with it."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array, places_in_runs
from lexsieve.core.workers import threads
from lexsieve.descriptors.calibration import (
    LIKELIER_THAN_NOT,
    MIN_ASSIGNMENTS,
    MIN_DOCUMENTS,
    Calibration,
    Cut,
    with_truth,
)
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.features.units import Selection
from lexsieve.descriptors.folds import folds
from lexsieve.descriptors.models.base import Examples, Explain, Predictions, Scorer
from lexsieve.descriptors.models.ensemble.explainer import Explainer
from lexsieve.descriptors.models.ensemble.feature_builder import Candidates, FeatureBuilder, Pairs
from lexsieve.descriptors.models.ranker import Ranker, without_warnings
from lexsieve.descriptors.sparse import batches, cells, row_maxima, top_indices

ZERO_SHOT_PRIOR_HITS, ZERO_SHOT_PRIOR_SUPPORT = 3, 4
DOCUMENTS_AT_ONCE = 200
RANKERS = 2  # each learns without a part of the held-out documents, and is calibrated on that part
WITHOUT_VOTES = 1e-3  # the most that a descriptor without any vote scores, of its document's lowest

# The ranker for too few documents. Of its first two features, the agreement and the label match,
# three models that agree make a candidate likelier than not.
FALLBACK_WEIGHTS, FALLBACK_BIAS = np.ones(2), -2.8


class HeldOut(NamedTuple):
    """The candidates of training documents, from models that did not learn from those."""

    ranked: Pairs
    new_matches: Pairs


@dataclass(frozen=True)
class Ensemble(Scorer):
    """Scores descriptors by stacking: a ranker learns how far to trust each of several models.

    Attributes:
        feature_builder: Proposes candidates, and describes each by the models' outputs.
        ranker: Turns those features into a probability.
        zero_shot_precision: How often a label match is right for a descriptor with no examples.
    """

    UNITS: ClassVar[str] = "stem-pairs"
    SELECTION: ClassVar[Selection] = Selection(max_features=600_000, max_df=0.6, min_df=2)
    MATCHES_LABELS: ClassVar[bool] = True

    feature_builder: FeatureBuilder
    ranker: Ranker
    zero_shot_precision: float

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        labels = examples.labels
        with threads(examples.workers) as pool:
            tests = [pool.submit(_test_fold, examples, *fold) for fold in folds(len(examples))]
            final_builder = pool.submit(FeatureBuilder.fit, examples)
            by_fold = (test.result() for test in tests)
            ranked, new_matches = map(Pairs.joined, zip(*by_fold, strict=True))
            right = cells(labels, ranked.document, ranked.descriptor) > 0
            zero_shot_precision = _zero_shot_precision(new_matches, examples)
            parts = [ranked.document % RANKERS == part for part in range(RANKERS)]
            if len(examples) < MIN_DOCUMENTS or not all(_can_teach(right[~own]) for own in parts):
                calibration = Calibration.uncalibrated(LIKELIER_THAN_NOT)
                ranker = Ranker.linear(FALLBACK_WEIGHTS, FALLBACK_BIAS)
                return cls(calibration, final_builder.result(), ranker, zero_shot_precision)
            with without_warnings():
                lessons = [(ranked.values[~own], right[~own]) for own in parts]
                rankers = list(pool.map(lambda lesson: Ranker.fit(*lesson), lessons))
            feature_builder = final_builder.result()

        scored = [_ranked(ranked.take(own), each) for own, each in zip(parts, rankers, strict=True)]
        held_out = Predictions.joined([*scored, _zero_shot(new_matches, zero_shot_precision)])
        calibration = Calibration.at_best_f1(with_truth(held_out.table(), labels), labels)
        return cls(calibration, feature_builder, Ranker.averaged(rankers), zero_shot_precision)

    def predict(self, counts: Counts, cut: Cut, wanted: int = 0) -> tuple[Predictions, Explain]:
        parts, found = [], []
        for batch in batches(len(counts), DOCUMENTS_AT_ONCE):
            candidates = self.feature_builder.transform(counts[batch])
            scored = self._scored(candidates, wanted)
            parts.append(scored._replace(document=scored.document + batch.start))
            found.append((candidates.vectors, candidates.neighbours))
        return Predictions.joined(parts), partial(self._explainer.causes, counts, found)

    def _scored(self, candidates: Candidates, wanted: int) -> Predictions:
        ranked = _ranked(candidates.ranked, self.ranker)
        new = _zero_shot(candidates.new_matches, self.zero_shot_precision)
        if not len(ranked.score) or wanted <= np.bincount(ranked.document).min():
            return Predictions.joined([ranked, new])
        return Predictions.joined([ranked, new, self._next_best(candidates, ranked, wanted)])

    def _next_best(self, candidates: Candidates, ranked: Predictions, wanted: int) -> Predictions:
        """Score descriptors below all that were ranked: by their votes, and then by their examples."""
        lowest = np.ones(candidates.vectors.shape[0])
        np.minimum.at(lowest, ranked.document, ranked.score)
        document, descriptor, agreement = candidates.others
        relative = agreement / (row_maxima(agreement, document) + WITHOUT_VOTES)
        is_wanted = places_in_runs(document) < wanted
        voted = Predictions.of(document, descriptor, lowest[document] * relative).take(is_wanted)
        np.minimum.at(lowest, voted.document, voted.score)

        examples = self.feature_builder.examples
        document, descriptor = map(
            np.ravel, np.meshgrid(np.unique(ranked.document), self._commonest[:wanted])
        )
        scores = lowest[document] * WITHOUT_VOTES * examples[descriptor] / examples.max()
        taken = Predictions.joined([ranked, voted])
        is_new = ~np.isin(
            document * len(examples) + descriptor, taken.document * len(examples) + taken.descriptor
        )
        return Predictions.joined(
            [voted, Predictions.of(document, descriptor, scores).take(is_new)]
        )

    @cached_property
    def _commonest(self) -> Array:
        examples = self.feature_builder.examples
        return top_indices(examples, int(np.count_nonzero(examples)))

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.feature_builder)


def _test_fold(examples: Examples, train: Array, test: Array) -> HeldOut:
    """Learn from the `train` rows, and propose candidates for the `test` rows."""
    builder, parts = FeatureBuilder.fit(examples.take(train)), []
    for batch in batches(len(test), DOCUMENTS_AT_ONCE):
        found = builder.transform(examples.counts[test[batch]])
        own = (found.ranked, found.new_matches)
        parts.append([pairs._replace(document=test[batch][pairs.document]) for pairs in own])
    return HeldOut(*map(Pairs.joined, zip(*parts, strict=True)))


def _can_teach(right: Array) -> bool:
    """Tell whether there are enough right candidates, and enough wrong ones, to learn from."""
    hits = int(np.count_nonzero(right))
    return min(hits, len(right) - hits) >= MIN_ASSIGNMENTS


def _zero_shot_precision(matches: Pairs, examples: Examples) -> float:
    """Estimate how often a label match is right when training saw neither label nor descriptor."""
    unseen = matches.take(matches.values == 0)
    hits = int(np.count_nonzero(cells(examples.labels, unseen.document, unseen.descriptor)))
    return (hits + ZERO_SHOT_PRIOR_HITS) / (len(unseen.document) + ZERO_SHOT_PRIOR_SUPPORT)


def _ranked(pairs: Pairs, ranker: Ranker) -> Predictions:
    return Predictions.of(pairs.document, pairs.descriptor, ranker.predict_proba(pairs.values))


def _zero_shot(matches: Pairs, precision: float) -> Predictions:
    """Score descriptors that have no examples. Each was wrong wherever training saw its label."""
    return Predictions.of(matches.document, matches.descriptor, precision / (1 + matches.values))
