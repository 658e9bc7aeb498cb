"""The simple models behind `best`. Each gives a sparse matrix of documents by descriptors."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from lexsieve.descriptors.sparse import (
    Matrix,
    best_of,
    best_of_product,
    column_counts,
    normalised,
    rows_of,
    with_values,
)

COMMON = 600  # documents; a commoner unit is slow to search, and finds no close neighbours
PROFILES_PER_UNIT = 90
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
