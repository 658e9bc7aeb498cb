"""The paper's term weighting model: every unit adds its smoothed log odds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.descriptors.calibration import (
    MIN_DOCUMENTS,
    Calibration,
    Cut,
    folds,
    with_truth,
)
from lexsieve.descriptors.features.encoder import presence
from lexsieve.descriptors.models.base import Examples, Scorer
from lexsieve.descriptors.models.ranker import Ranker
from lexsieve.descriptors.models.rules import probability
from lexsieve.descriptors.sparse import Matrix, column_counts, predictions_of, with_values

CANDIDATES, CELLS_AT_ONCE = 30, 4_000_000


def _log_odds(hits: Array, support: Array) -> Array:
    share = probability(hits, support)
    return np.log(share / (1 - share))


@dataclass(frozen=True)
class Weights:
    """A unit's log odds for a descriptor are `never[unit] + gains[descriptor, unit]`."""

    gains: Matrix
    never: Array
    seen: Array
    prior: Array

    @classmethod
    def learn(cls, present: Matrix, answers: Matrix) -> Self:
        support = column_counts(present)
        hits = answers.T.tocsr() @ present
        never = _log_odds(np.zeros(len(support)), support)
        gains = with_values(
            hits, _log_odds(hits.data.astype(float), support[hits.indices]) - never[hits.indices]
        )
        examples = column_counts(answers)
        prior = np.where(examples > 0, _log_odds(examples, np.array(present.shape[0])), np.nan)
        return cls(gains, never, (support > 0).astype(float), prior)

    def log_odds(self, present: Matrix) -> Array:
        """Documents by descriptors: the prior, plus each unit's departure from it."""
        units, base = (present @ self.seen)[:, None], (present @ self.never)[:, None]
        return np.nan_to_num(
            (self.gains @ present.T.tocsr()).T.toarray() + base + (1 - units) * self.prior,
            nan=-np.inf,
        )

    def candidates(self, present: Matrix) -> pl.DataFrame:
        step, parts = max(CELLS_AT_ONCE // len(self.prior), 1), []
        for start in range(0, max(present.shape[0], 1), step):
            block = present[start : start + step]
            scores = self.log_odds(block)
            # With many rare descriptors, only those that some unit has met are plausible.
            scores[(self.gains @ block.T.tocsr()).T.toarray() == 0] = -np.inf
            best = np.argpartition(-scores, min(CANDIDATES, scores.shape[1]) - 1)[:, :CANDIDATES]
            documents = np.repeat(np.arange(len(best)), best.shape[1])
            parts.append(
                predictions_of(documents + start, best.ravel(), scores[documents, best.ravel()])
            )
        return pl.concat(parts).filter(pl.col("score") > -1e300)


@dataclass(frozen=True)
class TermWeighting(Scorer):
    weights: Weights
    ranker: Ranker  # summed log odds are far too sure of themselves

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        present = presence(examples.counts)
        weights = Weights.learn(present, examples.answers)
        held_out = pl.concat(
            with_truth(
                Weights.learn(present[rows], examples.answers[rows]).candidates(present[rest]),
                examples.answers[rest],
            )
            for rows, rest in folds(len(examples))
        )
        if len(examples) < MIN_DOCUMENTS or held_out["right"].n_unique() < 2:
            return cls(Calibration.uncalibrated(Cut(0.5)), weights, Ranker.linear(np.ones(1), 0))
        features = _squashed(held_out)
        ranker = Ranker.fit(features, held_out["right"].to_numpy())
        held_out = held_out.with_columns(score=ranker(features))
        return cls(Calibration.at_best_f1(held_out, examples.answers), weights, ranker)

    def predict(self, counts: Matrix, cut: Cut) -> pl.DataFrame:
        candidates = self.weights.candidates(presence(counts))
        return candidates.with_columns(score=self.ranker(_squashed(candidates)))

    def evidence(self, counts: Matrix, chosen: pl.DataFrame) -> Matrix:
        documents = chosen["document"].to_numpy()
        descriptors = chosen["descriptor"].to_numpy()
        gains = presence(counts)[documents].multiply(self.weights.gains[descriptors]).tocsr()
        return with_values(gains, np.exp(gains.data + self.weights.never[gains.indices]))


def _squashed(candidates: pl.DataFrame) -> Array:
    return np.arcsinh(candidates["score"].to_numpy())[:, None]
