"""The simple models that propose candidates: neighbours, descriptor profiles and soft rules."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.descriptors.sparse import (
    Matrix,
    cells_of_rows,
    column_counts,
    masked,
    normalised,
    rows_of,
    top_of_product,
    top_of_rows,
    transposed,
    with_values,
)

MAX_SEARCHED_SUPPORT = 600  # a commoner unit is slow to search, and finds no close neighbours
PROFILES_PER_UNIT = 90
RULES_PER_UNIT = 6
RULE_SMOOTHING = 3  # imagined documents that have the unit and lack the descriptor
MIN_RULE_SCORE = 0.03
SOFT_MAX_POWER = 8  # this root of a sum of these powers is nearly the maximum


class Limits(NamedTuple):
    """How much a CandidateGenerator keeps.

    Attributes:
        profile_units: The units in a descriptor's profile.
        profiles: The descriptors whose profiles are matched with a document.
    """

    profile_units: int
    profiles: int


WHOLE_LIMITS = Limits(profile_units=150, profiles=50)
TITLE_LIMITS = Limits(profile_units=50, profiles=30)


class Ballots(NamedTuple):
    """Votes for pairs of document and descriptor. Those for the same pair add up.

    Attributes:
        weights: By the name of a feature, what each vote adds to it.
    """

    document: Array
    descriptor: Array
    weights: dict[str, Array]


@dataclass(frozen=True)
class CandidateGenerator:
    """The three simple models, fitted on one view of the documents: the whole text or the title.

    Attributes:
        documents: Units by training documents: their vectors, without the commonest units.
        profiles: Descriptors by units: the heaviest units in the sum of its examples' vectors.
        postings: Units by descriptors: the profiles in which each unit weighs most.
        rules: Units by descriptors: a smoothed P(descriptor | unit), for each unit's likeliest.
    """

    documents: Matrix
    profiles: Matrix
    postings: Matrix
    rules: Matrix

    @classmethod
    def fit(cls, vectors: Matrix, labels: Matrix, limits: Limits) -> Self:
        """Learn the three models from training documents' tf-idf vectors and labels."""
        by_unit, support = transposed(vectors), column_counts(vectors)

        centroids = top_of_product(transposed(labels), vectors, limits.profile_units)
        profiles = normalised(centroids).sorted_indices()
        postings = top_of_rows(transposed(profiles), PROFILES_PER_UNIT)

        hits = top_of_product(by_unit.sign(), labels, RULES_PER_UNIT)
        scores = hits.data / (support[rows_of(hits)] + RULE_SMOOTHING)
        scores[scores < MIN_RULE_SCORE] = 0

        is_searched = support <= MAX_SEARCHED_SUPPORT
        documents = masked(by_unit, is_searched[rows_of(by_unit)])
        return cls(documents, profiles, postings, with_values(hits, scores))

    def neighbours(self, vectors: Matrix, count: int) -> Matrix:
        """Find the training documents that are most like each of these, with their cosines."""
        return top_of_product(vectors, self.documents, count)

    def ballots(
        self, vectors: Matrix, neighbours: Matrix, labels: Matrix, limits: Limits
    ) -> list[Ballots]:
        """Let each of the models vote on documents.

        Args:
            vectors: The documents' tf-idf vectors.
            neighbours: What `neighbours` found for them.
            labels: The labels that `fit` was given.
            limits: The limits that it was given.
        """
        asker, cosine = rows_of(neighbours), neighbours.data.astype(float)
        voter, label = cells_of_rows(labels, neighbours.indices)
        share = cosine**2 / np.bincount(asker, cosine**2)[asker]
        of_neighbours = {
            "neighbour_share": share[voter],
            "nearest_neighbour": (cosine**SOFT_MAX_POWER)[voter],
            "neighbour_sum": (cosine**3)[voter],
            "neighbour_count": np.ones(len(voter)),
        }
        profiles = top_of_product(vectors, self.postings, limits.profiles)
        unit, rule = cells_of_rows(self.rules, vectors.indices)
        squares = self.rules.data[rule].astype(float) ** 2
        of_rules = {"rule_sum": squares, "best_rule": np.square(np.square(squares))}
        return [
            Ballots(asker[voter], labels.indices[label], of_neighbours),
            Ballots(rows_of(profiles), profiles.indices, {"profile_cosine": profiles.data}),
            Ballots(rows_of(vectors)[unit], self.rules.indices[rule], of_rules),
        ]
