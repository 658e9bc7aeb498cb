"""Small numpy idioms that several stages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def bounds_of(lengths: Any) -> Array:
    """Where consecutive pieces of these lengths start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(bounds: Array) -> Array:
    """For each item, the number of the piece that holds it."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def previous(values: Array, first: Any = False) -> Array:
    """Each item's left neighbour."""
    shifted = np.full_like(values, first)
    shifted[1:] = values[:-1]
    return shifted


def following(values: Array, last: Any = False) -> Array:
    """Each item's right neighbour."""
    shifted = np.full_like(values, last)
    shifted[:-1] = values[1:]
    return shifted
