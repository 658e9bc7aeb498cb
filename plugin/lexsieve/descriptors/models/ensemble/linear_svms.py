"""Linear SVMs, as one more opinion on the commonest descriptors."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.descriptors.sparse import (
    Matrix,
    best_of_product,
    column_counts,
    matrix_of,
    stacked,
)

SVM_BUDGET = 1_000_000  # documents times descriptors
MOST_ALIKE, MOST_EXAMPLES = 1200, 3000
SMALLEST_WEIGHT = 0.02
# liblinear has one random generator, so two fits at once would differ from run to run.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class Separators:
    """A linear SVM for each of the commonest descriptors, which have the examples to need one."""

    column: Array  # by descriptor; -1 for one without
    weights: Matrix  # columns by units
    bias: Array

    @classmethod
    def learn(cls, vectors: Matrix, answers: Matrix, profiles: Matrix) -> Self:
        examples, documents = column_counts(answers), vectors.shape[0]
        most = max(20, min(100, SVM_BUDGET // max(documents, 1)))
        chosen = [
            d
            for d in np.argsort(-examples, kind="stable")[:most]
            if 3 <= examples[d] <= documents - 3
        ]
        column = np.full(len(examples), -1)
        column[chosen] = np.arange(len(chosen))
        alike = best_of_product(profiles[chosen], vectors.T.tocsr(), MOST_ALIKE)
        members, random = answers.T.tocsr(), np.random.default_rng(0)
        weights, bias = [Matrix((0, vectors.shape[1]), dtype=np.float32)], np.zeros(len(chosen))
        for place, descriptor in enumerate(chosen):
            own = members[descriptor].indices
            rows = _sample(own, alike[place].indices, documents, random)
            learnt, bias[place] = _fit(vectors[rows], np.isin(rows, own))
            weights.append(learnt)
        return cls(column, stacked(weights), bias)

    @cached_property
    def _by_unit(self) -> Matrix:
        return self.weights.T.tocsr()

    def margins(self, vectors: Matrix, documents: Array, descriptors: Array) -> Array:
        """-1 for a descriptor without an SVM."""
        margins = np.hstack(
            [(vectors @ self._by_unit).toarray() + self.bias, np.full((vectors.shape[0], 1), -1)]
        )
        return margins[documents, self.column[descriptors]]


def _sample(own: Array, alike: Array, documents: int, random: np.random.Generator) -> Array:
    """A descriptor's own examples, the documents most like them, and some of the rest."""
    others = random.permutation(np.delete(np.arange(documents), own))[: 100 + len(own)]
    parts = [random.permutation(own), alike[: 150 + 4 * len(own)], others]
    return np.unique(np.concatenate([part[:MOST_EXAMPLES] for part in parts]))


def _fit(vectors: Matrix, right: Array) -> tuple[Matrix, float]:
    from sklearn.svm import LinearSVC

    with _LIBLINEAR:
        svm = LinearSVC(dual=True, tol=0.5, random_state=0).fit(vectors, right)
    weights = svm.coef_[0]
    units = np.flatnonzero(np.abs(weights) > SMALLEST_WEIGHT)
    row = matrix_of(np.zeros_like(units), units, (1, len(weights)), weights[units])
    return row, svm.intercept_[0]
