"""The simple models that propose candidates: neighbours, descriptor profiles and soft rules."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from lexsieve.descriptors.sparse import (
    Matrix,
    column_counts,
    masked,
    normalised,
    powered,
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
        neighbours: The training documents that vote on a document.
        profile_units: The units in a descriptor's profile.
        profiles: The descriptors whose profiles are matched with a document.
    """

    neighbours: int
    profile_units: int
    profiles: int


WHOLE_LIMITS = Limits(neighbours=25, profile_units=150, profiles=50)
TITLE_LIMITS = Limits(neighbours=15, profile_units=50, profiles=30)


class Votes(NamedTuple):
    """Scores of documents by descriptors, each under the name of its feature.

    Attributes:
        proposing: Those that decide which descriptors become candidates.
        describing: Those that only tell the ranker more about the candidates.
    """

    proposing: dict[str, Matrix]
    describing: dict[str, Matrix]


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

    def votes(self, vectors: Matrix, labels: Matrix, limits: Limits) -> Votes:
        """Score descriptors for documents by each of the models.

        Args:
            vectors: The documents' tf-idf vectors.
            labels: The labels that `fit` was given.
            limits: The limits that it was given.
        """
        similarities = top_of_product(vectors, self.documents, limits.neighbours)
        neighbour_shares = normalised(powered(similarities, 2), norm=1)
        sharp_similarities = powered(similarities, SOFT_MAX_POWER)
        present = vectors.sign()
        return Votes(
            proposing={
                "neighbour_share": neighbour_shares @ labels,
                "profile_cosine": top_of_product(vectors, self.postings, limits.profiles),
                "rule_sum": present @ self._squared_rules,
            },
            describing={
                "nearest_neighbour": powered(sharp_similarities @ labels, 1 / SOFT_MAX_POWER),
                "best_rule": powered(present @ self._sharp_rules, 1 / SOFT_MAX_POWER),
                "neighbour_sum": powered(similarities, 3) @ labels,
            },
        )

    @cached_property
    def _squared_rules(self) -> Matrix:
        return powered(self.rules, 2)

    @cached_property
    def _sharp_rules(self) -> Matrix:
        return powered(self.rules, SOFT_MAX_POWER)
