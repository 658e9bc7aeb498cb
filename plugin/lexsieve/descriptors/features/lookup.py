"""Finds many hashes in a sorted array at once, faster than a binary search."""

import numpy as np

from lexsieve.core.arrays import Array

NOT_FOUND = -1
KEY_BITS = 64
ABOVE_EVERY_KEY = np.iinfo(np.uint64).max


class Lookup:
    """Maps hashes to their places, with a first guess from their top bits.

    Args:
        keys: Distinct 64-bit hashes, sorted.
    """

    def __init__(self, keys: Array) -> None:
        self._keys = np.append(keys, ABOVE_EVERY_KEY).astype(np.uint64)  # ends every scan
        bucket_bits = len(keys).bit_length() + 1  # at least two buckets a key
        self._shift = np.uint64(KEY_BITS - bucket_bits)
        sizes = np.bincount(self._buckets(keys), minlength=1 << bucket_bits)
        self._bucket_starts = (np.cumsum(sizes) - sizes).astype(np.int32)

    def __call__(self, keys: Array) -> Array:
        """Return the place of each of these keys, or NOT_FOUND."""
        places = self._bucket_starts[self._buckets(keys)]
        scanning = np.flatnonzero(self._keys[places] < keys)
        while len(scanning):
            places[scanning] += 1
            reached = self._keys[places[scanning]]
            scanning = scanning[reached < keys[scanning]]
        return np.where(self._keys[places] == keys, places, NOT_FOUND)

    def _buckets(self, keys: Array) -> Array:
        return (keys >> self._shift).view(np.int64)
