"""The paper's term weighting model: every unit adds its smoothed log odds."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.descriptors.calibration import (
    LIKELIER_THAN_NOT,
    MIN_DOCUMENTS,
    Calibration,
    Cut,
    with_truth,
)
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.folds import folds
from lexsieve.descriptors.models.base import (
    MAX_CAUSES,
    Causes,
    Examples,
    Explain,
    Predictions,
    Scorer,
)
from lexsieve.descriptors.models.ranker import Ranker
from lexsieve.descriptors.models.rules import probability
from lexsieve.descriptors.sparse import (
    Matrix,
    batches,
    column_counts,
    rows_of,
    top_of_rows,
    transposed,
    with_values,
)

CANDIDATES = 30  # for each document
CELLS_AT_ONCE = 4_000_000  # of documents by descriptors


@dataclass(frozen=True)
class Weights:
    """Each unit's log odds for each descriptor, which are `never[unit] + gains[descriptor, unit]`.

    Its methods take documents as `present`: ones in documents by units.

    Attributes:
        gains: Descriptors by units: what having met in training adds to `never`.
        never: Each unit's log odds for a descriptor that it never met.
        seen: A one for each unit that some training document has.
        prior: Each descriptor's log odds before any unit is seen; NaN if it has no examples.
    """

    gains: Matrix
    never: Array
    seen: Array
    prior: Array

    @classmethod
    def fit(cls, present: Matrix, labels: Matrix) -> Self:
        """Learn the weights from training documents and their labels."""
        support = column_counts(present)
        never = _log_odds(np.zeros(len(support)), support)
        hits = transposed(labels) @ present
        met = _log_odds(hits.data.astype(float), support[hits.indices])
        examples = column_counts(labels)
        prior = _log_odds(examples, np.array(present.shape[0]))
        return cls(
            gains=with_values(hits, met - never[hits.indices]),
            never=never,
            seen=np.where(support > 0, 1.0, 0.0),
            prior=np.where(examples > 0, prior, np.nan),
        )

    def log_odds(self, present: Matrix) -> Array:
        """Score documents by descriptors: the prior, plus each unit's departure from it."""
        return self._total(present, self._summed_gains(present))

    def candidates(self, present: Matrix, wanted: int = 0) -> Predictions:
        """Predict each document's likeliest descriptors, with their log odds as the score."""
        descriptors = len(self.prior)
        kept = min(max(CANDIDATES, wanted), descriptors)
        parts = []
        for batch in batches(present.shape[0], max(CELLS_AT_ONCE // descriptors, 1)):
            documents = present[batch]
            gains = self._summed_gains(documents)
            scores = self._total(documents, gains)
            # With many rare descriptors, only those that some unit has met are plausible.
            scores[gains == 0] = -np.inf
            best_first = np.argpartition(-scores, kept - 1)
            columns = best_first[:, :kept].ravel()
            rows = np.repeat(np.arange(len(scores)), kept)
            parts.append(Predictions.of(rows + batch.start, columns, scores[rows, columns]))
        found = Predictions.joined(parts)
        return found.take(np.isfinite(found.score))

    def _summed_gains(self, present: Matrix) -> Array:
        """Add up the gains of each document's units, giving documents by descriptors."""
        return (self.gains @ transposed(present)).T.toarray()

    def _total(self, present: Matrix, summed_gains: Array) -> Array:
        unit_counts = (present @ self.seen)[:, np.newaxis]
        summed_never = (present @ self.never)[:, np.newaxis]
        # Each unit's log odds include the prior, which should count only once.
        total = summed_gains + summed_never + (1 - unit_counts) * self.prior
        return np.nan_to_num(total, nan=-np.inf)


@dataclass(frozen=True)
class TermWeighting(Scorer):
    """Scores descriptors by summed log odds, scaled to a probability.

    Attributes:
        weights: The log odds.
        ranker: Turns their sum, which is far too sure of itself, into a probability.
    """

    weights: Weights
    ranker: Ranker

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        present, labels = examples.counts.present(), examples.labels
        weights = Weights.fit(present, labels)
        held_out = _held_out_candidates(present, labels)
        has_right_and_wrong = held_out["right"].n_unique() == 2
        if len(examples) < MIN_DOCUMENTS or not has_right_and_wrong:
            unscaled = Ranker.linear(np.ones(1), bias=0)
            return cls(Calibration.uncalibrated(LIKELIER_THAN_NOT), weights, unscaled)
        features = _features(held_out["score"].to_numpy())
        ranker = Ranker.fit(features, held_out["right"].to_numpy())
        held_out = held_out.with_columns(score=ranker.predict_proba(features))
        return cls(Calibration.at_best_f1(held_out, labels), weights, ranker)

    def predict(self, counts: Counts, cut: Cut, wanted: int = 0) -> tuple[Predictions, Explain]:
        present = counts.present()
        found = self.weights.candidates(present, wanted)
        scores = self.ranker.predict_proba(_features(found.score))
        return found._replace(score=scores), partial(self._causes, present)

    def _causes(self, present: Matrix, chosen: Predictions) -> Causes:
        """Find the units whose log odds for the descriptor are above its prior."""
        gains = present[chosen.document].multiply(self.weights.gains[chosen.descriptor]).tocsr()
        log_odds = gains.data + self.weights.never[gains.indices]
        rise = log_odds - self.weights.prior[chosen.descriptor][rows_of(gains)]
        return Causes(top_of_rows(with_values(gains, rise.clip(min=0)), MAX_CAUSES))


def _log_odds(hits: Array, support: Array) -> Array:
    share = probability(hits, support)
    return np.log(share / (1 - share))


def _held_out_candidates(present: Matrix, labels: Matrix) -> pl.DataFrame:
    """Predict for each fold with the weights of the others, and mark what is `right`."""
    parts = []
    for train, test in folds(present.shape[0]):
        weights = Weights.fit(present[train], labels[train])
        found = weights.candidates(present[test])
        parts.append(found._replace(document=test[found.document]))
    return with_truth(Predictions.joined(parts).table(), labels)


def _features(log_odds: Array) -> Array:
    """Make the ranker's one feature: the summed log odds, with their long tails drawn in."""
    return np.arcsinh(log_odds)[:, np.newaxis]
