"""A run reduced to what the measures need: where the relevant documents are."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array

PLACE_IN_TOPIC = pl.int_range(1, pl.len() + 1).over("number")


@dataclass(frozen=True)
class Ranking:
    """The relevant hits of all topics, by topic and then by rank. Topics are numbered from 0."""

    topic: Array
    rank: Array
    gain: Array
    topics: int

    @classmethod
    def of(cls, hits: pl.DataFrame, topics: int) -> Self:
        """From a table of number, rank and gain that is in this order already."""
        topic, rank, gain = (hits[name].to_numpy() for name in ("number", "rank", "gain"))
        return cls(topic, rank, gain, topics)

    @classmethod
    def ideal(cls, relevant: pl.DataFrame, topics: int) -> Self:
        """The best ranking that there is of a table of number and gain."""
        best_first = relevant.sort("number", "gain", descending=[False, True])
        return cls.of(best_first.with_columns(rank=PLACE_IN_TOPIC), topics)

    @cached_property
    def nth(self) -> Array:
        """For each hit, how many relevant ones its topic has had, itself included."""
        return np.arange(1, len(self.topic) + 1) - np.searchsorted(self.topic, self.topic)

    def top(self, cutoff: int | None) -> "Ranking":
        if cutoff is None:
            return self
        kept = self.rank <= cutoff
        return Ranking(self.topic[kept], self.rank[kept], self.gain[kept], self.topics)

    def total(self, values: Array | None = None) -> Array:
        """By topic: the sum of a value of each hit, or else the number of hits."""
        return np.bincount(self.topic, values, self.topics).astype(float)

    def at_nth(self, values: Array, nth: Array) -> Array:
        """By topic: the value of its nth relevant hit, or 0 where it has no such hit."""
        return self.total(values * (self.nth == nth[self.topic]))
