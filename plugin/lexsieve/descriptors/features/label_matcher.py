"""Finds the descriptors' own labels in text, in any inflection and word order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array, following
from lexsieve.corpus.words import Words, words_of_texts
from lexsieve.descriptors.features.occurrences import Occurrences, joined
from lexsieve.descriptors.features.units import Lookup
from lexsieve.descriptors.sparse import Matrix, matrix_of

LONGEST = 6
QUALIFIER = re.compile(r"\s\([^()]*\)$")  # as in "Java (programming language)"


@dataclass(frozen=True)
class Labels:
    keys: Array  # sorted; a phrase's key is the sum of its stems' keys
    stems: Array  # sorted
    lengths: Array
    descriptors: Matrix  # phrases by descriptors

    @classmethod
    def of(cls, labels: Sequence[Sequence[str]]) -> Self:
        """From each descriptor's labels."""
        owner = np.repeat(np.arange(len(labels)), [len(each) for each in labels])
        words = words_of_texts(
            [QUALIFIER.sub("", label) for each in labels for label in each]
        ).stemmed
        sums = np.zeros(words.documents, np.uint64)
        np.add.at(sums, words.document, words.type_keys[words.type])
        lengths = np.bincount(words.document, minlength=words.documents)
        usable = np.flatnonzero((lengths > 0) & (lengths <= LONGEST))
        keys, example, phrase = np.unique(sums[usable], return_index=True, return_inverse=True)
        descriptors = matrix_of(phrase, owner[usable], (len(keys), len(labels))).sign()
        return cls(keys, np.unique(words.type_keys), lengths[usable[example]], descriptors)

    @cached_property
    def _lookups(self) -> tuple[Lookup, Lookup]:
        return Lookup(self.keys), Lookup(self.stems)

    def find(self, words: Words) -> tuple[Occurrences, Array]:
        """The occurrences of labels, and the number of each one's phrase."""
        phrases, stems = self._lookups
        keys = words.stemmed.type_keys
        members = (stems(keys) >= 0)[words.type]
        sums = keys[words.type]
        parts = []
        for length, first in enumerate(words.runs(members, words.linked, LONGEST), 1):
            ones = np.ones(len(first), np.uint8)
            parts.append(Occurrences(first, ones * length, ones, sums[first]))
            sums = keys[words.type] + following(sums, 0)
        found = joined(parts)
        numbers = phrases(found.key)
        return found.take(numbers >= 0), numbers[numbers >= 0]
