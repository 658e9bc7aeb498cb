"""The simple models behind `best`. Each gives a sparse matrix of documents by descriptors."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.descriptors.sparse import (
    Matrix,
    best_of,
    best_of_product,
    column_counts,
    normalised,
    rows_of,
    stacked,
    with_values,
)

COMMON = 600  # documents; a commoner unit is slow to search, and finds no close neighbours
PROFILES_PER_UNIT, SMALLEST_WEIGHT = 90, 0.02
SVM_BUDGET = 1_000_000  # documents times descriptors
RULES_PER_UNIT, RULE_DOUBT, WEAKEST_RULE = 6, 3, 0.03


class Reach(NamedTuple):
    """How much a set of voters keeps."""

    neighbours: int
    profile_units: int
    descriptors: int


WHOLE_TEXT, TITLE = Reach(25, 150, 50), Reach(15, 50, 30)


def powered(matrix: Matrix, power: float) -> Matrix:
    return with_values(matrix, matrix.data.astype(float) ** power)


@dataclass(frozen=True)
class Voters:
    """Nearest neighbours, descriptor profiles and soft rules, over one view of the documents."""

    documents: Matrix  # units by training documents
    profiles: Matrix  # descriptors by units
    postings: Matrix  # the same by unit, and only the weightiest of each
    rules: Matrix  # units by descriptors

    @classmethod
    def learn(cls, vectors: Matrix, answers: Matrix, reach: Reach) -> Self:
        by_unit, support = vectors.T.tocsr(), column_counts(vectors)
        profiles = normalised(
            best_of_product(answers.T.tocsr(), vectors, reach.profile_units)
        ).sorted_indices()
        hits = best_of_product(by_unit.sign(), answers, RULES_PER_UNIT)
        shares = hits.data / (support[rows_of(hits)] + RULE_DOUBT)
        rare = with_values(by_unit, by_unit.data * (support <= COMMON)[rows_of(by_unit)])
        postings = best_of(profiles.T.tocsr(), PROFILES_PER_UNIT)
        return cls(rare, profiles, postings, with_values(hits, shares * (shares >= WEAKEST_RULE)))

    @cached_property
    def _rule_powers(self) -> tuple[Matrix, Matrix]:
        return powered(self.rules, 2), powered(self.rules, 8)

    def votes(
        self, vectors: Matrix, answers: Matrix, reach: Reach
    ) -> tuple[list[Matrix], list[Matrix]]:
        """Votes that propose candidates, and votes that only describe them."""
        squared, sharp = self._rule_powers
        neighbours = best_of_product(vectors, self.documents, reach.neighbours)
        present = vectors.sign()
        proposing = [
            normalised(powered(neighbours, 2), 1) @ answers,
            best_of_product(vectors, self.postings, reach.descriptors),
            present @ squared,
        ]
        # A sum of eighth powers is nearly the maximum: the closest neighbour, the single best term.
        nearly_best = [
            powered(powered(neighbours, 8) @ answers, 1 / 8),
            powered(present @ sharp, 1 / 8),
        ]
        return proposing, [*nearly_best, powered(neighbours, 3) @ answers]


@dataclass(frozen=True)
class Separators:
    """A linear SVM for each of the commonest descriptors, which have the examples to need one."""

    column: Array  # by descriptor; -1 for one without
    weights: Matrix  # columns by units
    bias: Array

    @classmethod
    def learn(cls, vectors: Matrix, answers: Matrix, profiles: Matrix) -> Self:
        from sklearn.svm import LinearSVC

        examples, documents = column_counts(answers), vectors.shape[0]
        most = max(20, min(100, SVM_BUDGET // max(documents, 1)))
        chosen = [
            d
            for d in np.argsort(-examples, kind="stable")[:most]
            if 3 <= examples[d] <= documents - 3
        ]
        column = np.full(len(examples), -1)
        column[chosen] = np.arange(len(chosen))
        # Each learns from its own examples, the documents most like them, and a sample of the rest.
        alike = best_of_product(profiles[chosen], vectors.T.tocsr(), 1200)
        members, random = answers.T.tocsr(), np.random.default_rng(0)
        weights = [Matrix((0, vectors.shape[1]), dtype=np.float32)]
        bias = []
        for place, descriptor in enumerate(chosen):
            own = members[descriptor].indices
            others = random.permutation(np.delete(np.arange(documents), own))[: 300 + len(own)]
            rows = np.unique(
                np.concatenate(
                    [random.permutation(own)[:3000], alike[place].indices, others[:3000]]
                )
            )
            svm = LinearSVC(dual=True, tol=0.1, random_state=0).fit(
                vectors[rows], np.isin(rows, own)
            )
            weights.append(
                Matrix(
                    np.where(np.abs(svm.coef_) > SMALLEST_WEIGHT, svm.coef_, 0), dtype=np.float32
                )
            )
            bias.append(svm.intercept_[0])
        return cls(column, stacked(weights), np.array(bias))

    @cached_property
    def _by_unit(self) -> Matrix:
        return self.weights.T.tocsr()

    def margins(self, vectors: Matrix, documents: Array, descriptors: Array) -> Array:
        """-1 for a descriptor without an SVM."""
        margins = np.hstack(
            [(vectors @ self._by_unit).toarray() + self.bias, np.full((vectors.shape[0], 1), -1)]
        )
        return margins[documents, self.column[descriptors]]
