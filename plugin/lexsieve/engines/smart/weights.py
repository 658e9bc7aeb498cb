"""SMART's weighting triples: term frequency, collection frequency, normalisation."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lexsieve.core.arrays import Array

SLOPE = 0.2  # of pivoted normalisation
SMALLEST_NORM = 1e-300  # so that a text whose weights are all 0 keeps them


class Vectors(NamedTuple):
    """The term vectors of some texts, as arrays with one item a posting."""

    text: Array  # the number of the text that has the posting
    tf: Array
    share: Array  # of the collection's documents that have the term
    characters: Array  # each text's length: one item a text

    def total(self, values: Array | None = None) -> Array:
        """Give each posting the sum of `values` over its text, or else its text's postings."""
        return np.bincount(self.text, values)[self.text]

    def greatest(self, values: Array) -> Array:
        """Give each posting the maximum of `values` over its text."""
        maxima = np.zeros(len(self.characters))
        np.maximum.at(maxima, self.text, values)
        return maxima[self.text]

    def mean_tf(self) -> Array:
        """Give each posting the mean term frequency of its text."""
        return self.total(self.tf) / self.total()

    def pivot(self) -> float:
        """Compute the mean number of distinct terms in a text."""
        return len(self.text) / len(self.characters)


TERM_FREQUENCY: dict[str, Callable[[Vectors], Array]] = {
    "n": lambda v: v.tf,
    "b": lambda v: np.ones(len(v.tf)),
    "l": lambda v: 1 + np.log(v.tf),
    "d": lambda v: 1 + np.log(1 + np.log(v.tf)),
    "a": lambda v: 0.5 + 0.5 * v.tf / v.greatest(v.tf),
    "m": lambda v: v.tf / v.greatest(v.tf),
    "s": lambda v: v.tf**2,
    "L": lambda v: (1 + np.log(v.tf)) / (1 + np.log(v.mean_tf())),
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
    """Weight each posting by a triple such as `ltc`, or by a whole model's first triple.

    `pivot` is that of the documents' vectors.
    """
    tf_letter, idf_letter, norm_letter = triple[0], triple[1], triple[2]
    weights = TERM_FREQUENCY[tf_letter](vectors) * COLLECTION_FREQUENCY[idf_letter](vectors)
    norms = NORM[norm_letter](vectors, weights, pivot)
    return weights / np.maximum(norms, SMALLEST_NORM)
