"""Adds up the votes of the simple models for each pair of document and descriptor."""

from collections.abc import Sequence

import numpy as np

from lexsieve.core.arrays import Array, bounds_of
from lexsieve.descriptors.models.ensemble.candidates import Ballots


class Tally:
    """The pairs that have any vote, in order, with the sum of each kind of vote.

    Attributes:
        keys: Each pair as one number.
        sums: By the name of a feature, each pair's sum.
    """

    def __init__(self, ballots: Sequence[Ballots], documents: int, descriptors: int) -> None:
        keys = np.concatenate(
            [each.document.astype(np.int64) * descriptors + each.descriptor for each in ballots]
        )
        self.keys, pair_of = _numbered(keys, documents * descriptors)
        self.document, self.descriptor = np.divmod(self.keys, descriptors)
        bounds = bounds_of([len(each.document) for each in ballots])
        self.sums: dict[str, Array] = {
            name: np.bincount(pair_of[start:end], weights, len(self.keys))
            for each, start, end in zip(ballots, bounds, bounds[1:], strict=False)
            for name, weights in each.weights.items()
        }


def _numbered(keys: Array, limit: int) -> tuple[Array, Array]:
    """Give the distinct keys in order, and each key's place among them."""
    if limit > len(keys):
        return np.unique(keys, return_inverse=True)
    is_present = np.zeros(limit, bool)  # with few descriptors, this is quicker than sorting
    is_present[keys] = True
    return np.flatnonzero(is_present), (np.cumsum(is_present) - 1)[keys]
