"""Fits the ensemble's ranker on held-out candidates, and scores and explains with it."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.workers import threads
from lexsieve.descriptors.calibration import (
    LIKELIER_THAN_NOT,
    MIN_ASSIGNMENTS,
    MIN_DOCUMENTS,
    Calibration,
    Cut,
)
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.features.units import Selection
from lexsieve.descriptors.folds import folds
from lexsieve.descriptors.models.base import Examples, Scorer, predictions_of
from lexsieve.descriptors.models.ensemble.feature_builder import Candidates, FeatureBuilder
from lexsieve.descriptors.models.ensemble.tfidf import whole_vectors
from lexsieve.descriptors.models.ranker import Ranker
from lexsieve.descriptors.sparse import Matrix, cells, matrix_of, row_counts, transposed

ZERO_SHOT_PRIOR_HITS, ZERO_SHOT_PRIOR_SUPPORT = 3, 4
MATCH_EVIDENCE = 10  # puts a label match before any unit, whose evidence is at most 1

# The ranker for too few documents: three models that agree make a candidate likelier than not.
FALLBACK_WEIGHTS = {"agreement": 1.0, "log_matched_words": 1.0}
FALLBACK_BIAS = -2.8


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
        with threads(examples.workers) as pool:
            tests = [pool.submit(_test_fold, examples, *fold) for fold in folds(len(examples))]
            final_builder = pool.submit(FeatureBuilder.fit, examples)
            candidates_by_fold, right_by_fold = zip(*(test.result() for test in tests), strict=True)
            held_out, right = Candidates.joined(candidates_by_fold), np.concatenate(right_by_fold)

            has_examples = ~held_out.is_zero_shot
            can_learn = len(examples) >= MIN_DOCUMENTS and _has_enough_of_both(right[has_examples])
            if can_learn:
                ranker = Ranker.fit(held_out.features[has_examples], right[has_examples])
            else:
                ranker = _fallback_ranker(held_out.feature_names)
            feature_builder = final_builder.result()

        zero_shot_precision = _zero_shot_precision(held_out, right)
        if can_learn:
            scores = _probabilities(held_out, ranker, zero_shot_precision)
            predictions = pl.DataFrame({"score": scores, "right": right})
            calibration = Calibration.at_best_f1(predictions, examples.labels)
        else:
            calibration = Calibration.uncalibrated(LIKELIER_THAN_NOT)
        return cls(calibration, feature_builder, ranker, zero_shot_precision)

    def predict(self, counts: Counts, cut: Cut) -> pl.DataFrame:
        candidates = self.feature_builder.transform(counts)
        scores = _probabilities(candidates, self.ranker, self.zero_shot_precision)
        return predictions_of(candidates.document, candidates.descriptor, scores)

    def evidence(self, counts: Counts, chosen: pl.DataFrame) -> Matrix:
        documents, descriptors = chosen["document"].to_numpy(), chosen["descriptor"].to_numpy()
        vectors = whole_vectors(counts, self.feature_builder.idf)
        vectors.sort_indices()
        vectors = vectors[documents]

        profiles = self.feature_builder.whole.profiles[descriptors]
        in_profile = vectors.multiply(profiles).tocsr()
        matches = counts.present()[documents].multiply(self._match_lengths[descriptors]).tocsr()
        direct = in_profile + MATCH_EVIDENCE * matches

        # The rest were proposed by neighbours or rules, for units that their examples have too.
        rest = np.flatnonzero(row_counts(direct) == 0)
        units_of_examples = self._examples[descriptors[rest]] @ self._training_vectors
        in_examples = vectors[rest].multiply(units_of_examples).tocsr()
        back_to_their_rows = matrix_of(rest, np.arange(len(rest)), (len(chosen), len(rest)))
        return direct + back_to_their_rows @ in_examples

    @cached_property
    def _match_lengths(self) -> Matrix:
        """Descriptors by the Encoder's columns."""
        return transposed(self.feature_builder.match_lengths)

    @cached_property
    def _examples(self) -> Matrix:
        """Descriptors by training documents."""
        return transposed(self.feature_builder.labels)

    @cached_property
    def _training_vectors(self) -> Matrix:
        """Training documents by the Encoder's columns."""
        return transposed(self.feature_builder.whole.documents)


def _test_fold(examples: Examples, train: Array, test: Array) -> tuple[Candidates, Array]:
    """Learn from the `train` rows, propose candidates for `test`, and tell which are right."""
    candidates = FeatureBuilder.fit(examples.take(train)).transform(examples.counts[test])
    right = cells(examples.labels[test], candidates.document, candidates.descriptor) > 0
    return candidates, right


def _has_enough_of_both(right: Array) -> bool:
    """Tell whether there are enough right candidates, and enough wrong ones, to learn from."""
    hits = int(np.count_nonzero(right))
    return min(hits, len(right) - hits) >= MIN_ASSIGNMENTS


def _fallback_ranker(feature_names: list[str]) -> Ranker:
    """Build a ranker from fixed weights, for too few documents to learn one."""
    weights = np.zeros(len(feature_names))
    for name, weight in FALLBACK_WEIGHTS.items():
        weights[feature_names.index(name)] = weight
    return Ranker.linear(weights, FALLBACK_BIAS)


def _zero_shot_precision(held_out: Candidates, right: Array) -> float:
    """Estimate how often a label match is right when training saw neither label nor descriptor."""
    outcomes = right[held_out.is_zero_shot & (held_out.match_support == 0)]
    hits = int(np.count_nonzero(outcomes))
    return (hits + ZERO_SHOT_PRIOR_HITS) / (len(outcomes) + ZERO_SHOT_PRIOR_SUPPORT)


def _probabilities(candidates: Candidates, ranker: Ranker, zero_shot_precision: float) -> Array:
    """Score each candidate by the ranker or, if it has no examples, by its label match alone."""
    # A descriptor with no examples was wrong for every training document that matched its label.
    zero_shot = zero_shot_precision / (1 + candidates.match_support)
    return np.where(candidates.is_zero_shot, zero_shot, ranker.predict_proba(candidates.features))
