"""Finds how a document spells the units and label matches that were counted in it."""

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.descriptors.features.occurrences import Occurrences


class Quotations:
    """Quotes the first occurrence of each of `width` columns in each document of a shard.

    Args:
        found: The occurrences among the shard's `words`.
        columns: The column of each.
    """

    def __init__(
        self, shard: TaggedShard, words: Words, found: Occurrences, columns: Array, width: int
    ) -> None:
        self._shard, self._width = shard, width
        pairs = words.document[found.first].astype(np.int64) * width + columns
        order = np.argsort(pairs, kind="stable")
        self._pairs, first = pairs[order], found.first[order]
        tokens = np.flatnonzero(shard.is_word)
        self._starts = shard.tokens.starts[tokens[first]]
        self._ends = shard.tokens.ends[tokens[first + found.length[order] - 1]]

    def of(self, document: int, column: int) -> str:
        return self.of_each(np.array([document]), np.array([column]))[0]

    def of_each(self, documents: Array, columns: Array) -> list[str]:
        """Quote each of these columns from the document beside it, which must have it."""
        places = np.searchsorted(self._pairs, documents.astype(np.int64) * self._width + columns)
        spans = zip(self._starts[places].tolist(), self._ends[places].tolist(), strict=True)
        return [" ".join(self._shard.text[start:end].decode().split()) for start, end in spans]
