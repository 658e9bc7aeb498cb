"""A run reduced to what the measures need: where the relevant documents are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexsieve.core.arrays import Array


@dataclass(frozen=True)
class Ranking:
    """The relevant hits of all topics, by topic and then by rank. Topics are numbered from 0."""

    topic: Array
    rank: Array
    grade: Array
    topics: int

    @cached_property
    def nth(self) -> Array:
        """For each hit, how many relevant ones its topic has had, itself included."""
        return np.arange(1, len(self.topic) + 1) - np.searchsorted(self.topic, self.topic)

    def top(self, cutoff: int | None) -> "Ranking":
        if cutoff is None:
            return self
        kept = self.rank <= cutoff
        return Ranking(self.topic[kept], self.rank[kept], self.grade[kept], self.topics)

    def total(self, values: Array | None = None) -> Array:
        """By topic: the sum of a value of each hit, or else the number of hits."""
        return np.bincount(self.topic, values, self.topics).astype(float)

    def at_nth(self, values: Array, nth: Array) -> Array:
        """By topic: the value of its nth relevant hit, or 0 where it has no such hit."""
        return self.total(values * (self.nth == nth[self.topic]))
