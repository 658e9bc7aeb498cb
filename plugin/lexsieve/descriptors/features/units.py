"""The units that a model knows, and documents as sparse rows over them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array, following, previous
from lexsieve.corpus.words import Words
from lexsieve.descriptors.features.occurrences import (
    KINDS,
    LENGTH_BITS,
    Occurrences,
    most_specific,
    sequences,
)
from lexsieve.tagging.features import distinct

MIN_COHESION = 0.25


class Selection(NamedTuple):
    most: int
    max_share: float  # of the documents
    min_documents: int = 1


PAPER = Selection(most=50_000, max_share=0.1)


class Lookup:
    """Finds hashes in a sorted array, with a first guess from their top bits."""

    def __init__(self, keys: Array) -> None:
        self._keys = np.append(keys, np.iinfo(np.uint64).max).astype(np.uint64)
        bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        counts = np.bincount((keys >> self._shift).astype(np.int64), minlength=1 << bits)
        self._first = (np.cumsum(counts) - counts).astype(np.int32)

    def __call__(self, keys: Array) -> Array:
        """Each key's place, or -1."""
        places = self._first[(keys >> self._shift).view(np.int64)]
        behind = np.flatnonzero(self._keys[places] < keys)
        while len(behind):
            places[behind] += 1
            behind = behind[self._keys[places[behind]] < keys[behind]]
        return np.where(self._keys[places] == keys, places, -1)


@dataclass(frozen=True)
class Units:
    kind: str
    keys: Array  # sorted; a unit's number is its place here

    @classmethod
    def learn(
        cls,
        kind: str,
        corpus: Sequence[Words],
        selection: Selection = PAPER,
        each: Callable[..., Iterable[Array]] = map,
    ) -> Self:
        """`each` maps a function over the shards."""
        keys = np.concatenate(list(each(partial(_keys_by_document, kind), corpus)))
        keys.sort()
        firsts = np.flatnonzero(keys != previous(keys, 0))
        keys, counts = keys[firsts], (following(firsts, len(keys)) - firsts).astype(np.int32)
        documents = sum(words.documents for words in corpus)
        # In a handful of documents, no share is evidence that a unit says nothing.
        wanted = (counts <= max(selection.max_share * documents, 5)) & (
            counts >= selection.min_documents
        )
        if KINDS[kind].learnt:
            wanted &= _hold_together(keys, counts, corpus, documents)
        keys, counts = keys[wanted], counts[wanted]
        return cls(kind, np.sort(keys[np.argsort(-counts, kind="stable")[: selection.most]]))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def lengths(self) -> Array:
        return self.keys & LENGTH_BITS

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.keys)

    def find(self, words: Words) -> tuple[Occurrences, Array]:
        """The occurrences of these units, and the number of each one's unit."""
        found = KINDS[self.kind].find(words)
        numbers = self.lookup(found.key)
        kept = np.flatnonzero(numbers >= 0)
        if KINDS[self.kind].specific:
            kept = kept[most_specific(found.take(kept), len(words.type))]
        return found.take(kept), numbers[kept]

    def texts(self, corpus: Sequence[Words], wanted: Array) -> dict[int, str]:
        """These units as the corpus first spells them."""
        texts, unseen = dict[int, str](), np.zeros(len(self), bool)
        unseen[wanted] = True
        for words in takewhile(lambda _: unseen.any(), corpus):
            found, numbers = self.find(words)
            new = np.flatnonzero(unseen[numbers])
            numbers, first = np.unique(numbers[new], return_index=True)
            texts.update(zip(numbers.tolist(), found.take(new[first]).texts(words), strict=True))
            unseen[numbers] = False
        return texts


def _keys_by_document(kind: str, words: Words) -> Array:
    """Each unit once for each document that has it."""
    found = KINDS[kind].find(words)
    salt = words.document[found.first].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return found.key[distinct(found.key + salt)[0]]


def _hold_together(keys: Array, counts: Array, corpus: Sequence[Words], documents: int) -> Array:
    """Groups without a tagger: words, and runs in which each pair of neighbours attracts.

    Attraction is normalised pointwise mutual information over documents. Words that are nearly
    everywhere attract nothing, so function words drop out in any language.
    """
    lookup, wanted = Lookup(keys), np.zeros(len(keys), bool)
    for words in corpus:
        found = sequences(words)
        numbers = lookup(found.key)
        shares = np.log(counts[numbers] / (documents + 1))
        single, pairs = shares[found.length == 1], found.length == 2
        first, both = found.first[pairs], shares[pairs]
        attracts = np.zeros(len(single), bool)
        attracts[first] = (single[first] + single[first + 1]) / both - 1 > MIN_COHESION
        holds = (found.length < 2) | attracts[found.first] & (
            (found.length < 3) | following(attracts)[found.first]
        )
        wanted[numbers[holds]] = True
    return wanted
