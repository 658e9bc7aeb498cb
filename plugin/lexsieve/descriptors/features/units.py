"""Chooses the units that a model knows, and finds them in documents."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array, following, previous
from lexsieve.corpus.words import Words
from lexsieve.descriptors.features.collocations import is_collocation
from lexsieve.descriptors.features.lookup import NOT_FOUND, Lookup
from lexsieve.descriptors.features.occurrences import (
    KINDS,
    LENGTH_MASK,
    Occurrences,
    is_most_specific,
)
from lexsieve.descriptors.sparse import top_indices
from lexsieve.tagging.features import distinct

NEVER_TOO_COMMON = 5  # documents; in so few, no share shows that a unit says nothing
DOCUMENT_SALT = np.uint64(0x9E3779B97F4A7C15)  # spreads documents' numbers over all 64 bits


class Selection(NamedTuple):
    """Which units to keep. The names are those of scikit-learn's vectorisers.

    Attributes:
        max_features: The most units to keep, commonest first.
        max_df: The greatest share of the documents that a unit may be in.
        min_df: The fewest documents that it must be in.
    """

    max_features: int
    max_df: float
    min_df: int = 1


PAPER_SELECTION = Selection(max_features=50_000, max_df=0.1)


@dataclass(frozen=True)
class Units:
    """The units that a model knows, held as hashes.

    Attributes:
        kind: A name in KINDS.
        keys: The units' keys, sorted. A unit's number is its place here.
    """

    kind: str
    keys: Array

    @classmethod
    def fit(
        cls,
        kind: str,
        shards: Sequence[Words],
        selection: Selection = PAPER_SELECTION,
        map_shards: Callable[..., Iterable[Array]] = map,
    ) -> Self:
        """Choose units by the number of documents that have them.

        Args:
            kind: A name in KINDS.
            shards: The words of the training documents.
            selection: Which units to keep.
            map_shards: Maps a function over the shards, such as a thread pool's `map`.
        """
        keys, support = _count_keys(map_shards(partial(_keys_once_a_document, kind), shards))
        documents = sum(words.documents for words in shards)
        max_support = max(selection.max_df * documents, NEVER_TOO_COMMON)
        is_allowed = (support >= selection.min_df) & (support <= max_support)
        if KINDS[kind].collocations_only:
            is_allowed &= is_collocation(keys, support, shards)
        keys, support = keys[is_allowed], support[is_allowed]
        commonest = top_indices(support, selection.max_features)
        return cls(kind, np.sort(keys[commonest]))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def lengths(self) -> Array:
        """The number of words in each unit."""
        return self.keys & LENGTH_MASK

    def find(self, words: Words) -> tuple[Occurrences, Array]:
        """Find these units among the words, and the number of each occurrence's unit."""
        kind = KINDS[self.kind]
        found = kind.find(words)
        numbers = self._lookup(found.key)
        kept = np.flatnonzero(numbers != NOT_FOUND)
        if kind.most_specific_only:
            is_specific = is_most_specific(found.take(kept), len(words.type))
            kept = kept[is_specific]
        return found.take(kept), numbers[kept]

    def texts(self, shards: Sequence[Words], wanted: Array) -> dict[int, str]:
        """Spell the units whose numbers are `wanted`, as each first occurs in the shards."""
        texts: dict[int, str] = {}
        is_missing = np.zeros(len(self), bool)
        is_missing[wanted] = True
        for words in shards:
            if not is_missing.any():
                break
            found, numbers = self.find(words)
            useful = np.flatnonzero(is_missing[numbers])
            new_units, first_of_each = np.unique(numbers[useful], return_index=True)
            examples = found.take(useful[first_of_each])
            texts.update(zip(new_units.tolist(), examples.texts(words), strict=True))
            is_missing[new_units] = False
        return texts

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.keys)


def _keys_once_a_document(kind: str, words: Words) -> Array:
    """List each unit's key once for each document that has it."""
    found = KINDS[kind].find(words)
    documents = words.document[found.first].astype(np.uint64)
    one_of_each, _ = distinct(found.key + documents * DOCUMENT_SALT)
    return found.key[one_of_each]


def _count_keys(parts: Iterable[Array]) -> tuple[Array, Array]:
    """Return the distinct keys, sorted, and how often each occurs."""
    keys = np.concatenate(list(parts))
    keys.sort()  # in place, where `np.unique` would copy the largest array of training
    starts = np.flatnonzero(keys != previous(keys, 0))
    ends = following(starts, len(keys))
    return keys[starts], (ends - starts).astype(np.int32)
