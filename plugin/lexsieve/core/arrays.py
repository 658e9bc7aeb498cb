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


def ranges(starts: Array, lengths: Array) -> Array:
    """Join the ranges of whole numbers that have these starts and lengths."""
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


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


def unique(values: Array) -> tuple[Array, Array, Array]:
    """Give the distinct values in order, a place of each, and the number of each item's value.

    `np.unique` would find the first places, and for that sort several times as slowly.
    """
    distinct, numbers = np.unique(values, return_inverse=True)
    places = np.empty(len(distinct), np.intp)
    places[numbers] = np.arange(len(values))
    return distinct, places, numbers


def places_in(keys: Array, wanted: Array) -> Array:
    """Find each wanted item in sorted `keys`. One that is absent gets the place after the last."""
    places = np.searchsorted(keys, wanted)
    is_found = places < len(keys)
    is_found[is_found] = keys[places[is_found]] == wanted[is_found]
    return np.where(is_found, places, len(keys))


def places_in_runs(values: Array) -> Array:
    """Number the items of a sorted array from 0, starting again at each new value."""
    return np.arange(len(values)) - np.searchsorted(values, values)
