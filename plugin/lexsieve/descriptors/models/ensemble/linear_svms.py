"""Linear SVMs, as one more opinion on the commonest descriptors."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.descriptors.sparse import (
    Matrix,
    column_counts,
    empty,
    matrix_of,
    stacked,
    top_indices,
    top_of_product,
    transposed,
)

NO_SVM = -1
MARGIN_WITHOUT_SVM = -1

BUDGET = 1_000_000  # documents times SVMs
MIN_SVMS, MAX_SVMS = 20, 100
MIN_CLASS_SIZE = 3  # documents with the descriptor, and without

# An SVM learns from a sample in three parts: its positives, similar documents and random ones.
MAX_PART_SIZE = 3000
MIN_SIMILAR, SIMILAR_PER_POSITIVE, MAX_SIMILAR = 150, 4, 1200
MIN_RANDOM = 100

TOLERANCE = 0.5
SMALLEST_WEIGHT = 0.02
# liblinear has one random generator, so two fits at once would differ from run to run.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class LinearSvms:
    """A one-against-the-rest SVM for each of the commonest descriptors.

    Attributes:
        svm_of: The number of each descriptor's SVM, or NO_SVM.
        weights: SVMs by units.
        bias: One for each SVM.
    """

    svm_of: Array
    weights: Matrix
    bias: Array

    @classmethod
    def fit(cls, vectors: Matrix, labels: Matrix, profiles: Matrix) -> Self:
        """Learn as many SVMs as the budget allows.

        Args:
            vectors: The training documents' tf-idf vectors.
            labels: Their labels.
            profiles: Descriptors by units, to find the documents that are hard to tell apart.
        """
        documents, units = vectors.shape
        chosen = _descriptors_worth_an_svm(labels)
        svm_of = np.full(labels.shape[1], NO_SVM)
        svm_of[chosen] = np.arange(len(chosen))

        similar = top_of_product(profiles[chosen], transposed(vectors), MAX_SIMILAR)
        examples_of = transposed(labels)
        random = np.random.default_rng(0)
        weights, bias = [empty(0, units)], np.zeros(len(chosen))
        for svm, descriptor in enumerate(chosen):
            positives = examples_of[descriptor].indices
            rows = _sample(positives, similar[svm].indices, documents, random)
            own_weights, bias[svm] = _fit_one(vectors[rows], np.isin(rows, positives))
            weights.append(own_weights)
        return cls(svm_of, stacked(weights), bias)

    def covers(self, descriptors: Array) -> Array:
        """Tell which of these descriptors have an SVM."""
        return self.svm_of[descriptors] != NO_SVM

    def decision_function(self, vectors: Matrix, documents: Array, descriptors: Array) -> Array:
        """Return the margin of each pair of a row of `vectors` and a descriptor."""
        margins = (vectors @ self._by_unit).toarray() + self.bias
        without_svm = np.full((vectors.shape[0], 1), MARGIN_WITHOUT_SVM)
        margins = np.hstack([margins, without_svm])  # NO_SVM indexes the last column
        return margins[documents, self.svm_of[descriptors]]

    @cached_property
    def _by_unit(self) -> Matrix:
        return transposed(self.weights)


def _descriptors_worth_an_svm(labels: Matrix) -> Array:
    """Choose the commonest descriptors, less those that too few documents have or lack."""
    documents = labels.shape[0]
    affordable = int(np.clip(BUDGET // max(documents, 1), MIN_SVMS, MAX_SVMS))
    positives = column_counts(labels)
    smaller_class = np.minimum(positives, documents - positives)
    commonest = top_indices(positives, affordable)
    return commonest[smaller_class[commonest] >= MIN_CLASS_SIZE]


def _sample(positives: Array, similar: Array, documents: int, random: np.random.Generator) -> Array:
    """Choose the rows for one SVM: its positives, the documents most like them, and some others."""
    negatives = np.delete(np.arange(documents), positives)
    random_count = MIN_RANDOM + len(positives)
    similar_count = MIN_SIMILAR + SIMILAR_PER_POSITIVE * len(positives)
    parts = [
        random.permutation(negatives)[:random_count],
        random.permutation(positives),
        similar[:similar_count],
    ]
    return np.unique(np.concatenate([part[:MAX_PART_SIZE] for part in parts]))


def _fit_one(vectors: Matrix, is_positive: Array) -> tuple[Matrix, float]:
    """Fit an SVM, and return its larger weights as a row, with its bias."""
    from sklearn.svm import LinearSVC  # slow to import, and only training needs it

    with _LIBLINEAR:
        svm = LinearSVC(dual=True, tol=TOLERANCE, random_state=0).fit(vectors, is_positive)
    weights = svm.coef_[0]
    units = np.flatnonzero(np.abs(weights) > SMALLEST_WEIGHT)
    row = matrix_of(np.zeros_like(units), units, (1, len(weights)), weights[units])
    return row, svm.intercept_[0]
