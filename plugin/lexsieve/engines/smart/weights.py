"""SMART's weighting triples: term frequency, collection frequency, normalisation."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lexsieve.core.arrays import Array

SLOPE = 0.2


class Vectors(NamedTuple):
    """One item a posting, but for `characters`, which has one for each text."""

    text: Array
    tf: Array
    share: Array  # of the collection's documents that have the term
    characters: Array

    def total(self, values: Array | None = None) -> Array:
        """For each posting, the sum over its text."""
        return np.bincount(self.text, values)[self.text]

    def greatest(self, values: Array) -> Array:
        maxima = np.zeros(len(self.characters))
        np.maximum.at(maxima, self.text, values)
        return maxima[self.text]

    def pivot(self) -> float:
        return len(self.text) / len(self.characters)


TERM_FREQUENCY: dict[str, Callable[[Vectors], Array]] = {
    "n": lambda v: v.tf,
    "b": lambda v: np.ones(len(v.tf)),
    "l": lambda v: 1 + np.log(v.tf),
    "d": lambda v: 1 + np.log(1 + np.log(v.tf)),
    "a": lambda v: 0.5 + 0.5 * v.tf / v.greatest(v.tf),
    "m": lambda v: v.tf / v.greatest(v.tf),
    "s": lambda v: v.tf**2,
    "L": lambda v: (1 + np.log(v.tf)) / (1 + np.log(v.total(v.tf) / v.total())),
}
COLLECTION_FREQUENCY: dict[str, Callable[[Vectors], Array | float]] = {
    "n": lambda v: 1,
    "t": lambda v: -np.log(v.share),
    "p": lambda v: np.log((1 / v.share - 1).clip(min=1)),
}
NORM: dict[str, Callable[[Vectors, Array, float], Array | float]] = {
    "n": lambda v, weights, pivot: 1,
    "c": lambda v, weights, pivot: np.sqrt(v.total(weights**2)),
    "s": lambda v, weights, pivot: v.total(weights),
    "m": lambda v, weights, pivot: v.greatest(weights),
    "u": lambda v, weights, pivot: (1 - SLOPE) * pivot + SLOPE * v.total(),
    "b": lambda v, weights, pivot: np.sqrt(v.characters[v.text]),
}
TRIPLE = "".join(
    f"[{''.join(letters)}]" for letters in (TERM_FREQUENCY, COLLECTION_FREQUENCY, NORM)
)
MODEL = re.compile(rf"{TRIPLE}\.{TRIPLE}")


def weigh(triple: str, vectors: Vectors, pivot: float) -> Array:
    """`pivot` is the mean number of distinct terms in a document."""
    weights = TERM_FREQUENCY[triple[0]](vectors) * COLLECTION_FREQUENCY[triple[1]](vectors)
    return weights / np.maximum(NORM[triple[2]](vectors, weights, pivot), 1e-300)
