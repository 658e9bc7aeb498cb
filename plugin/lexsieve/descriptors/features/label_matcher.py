"""Finds the thesaurus's own labels in text, in any inflection and word order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array, following
from lexsieve.corpus.words import Words, words_of_texts
from lexsieve.descriptors.features.lookup import NOT_FOUND, Lookup
from lexsieve.descriptors.features.occurrences import STEM, Occurrences, joined
from lexsieve.descriptors.sparse import Matrix, matrix_of

LONGEST_PHRASE = 6  # words
QUALIFIER = re.compile(r"\s\([^()]*\)$")  # as in "Java (programming language)"


@dataclass(frozen=True)
class LabelMatcher:
    """The phrases by which a thesaurus names its descriptors. A phrase is a bag of stems.

    Attributes:
        keys: Each phrase's key, sorted. It is the sum of its stems' keys, so order is ignored.
        stems: The keys of the stems that occur in some label, sorted.
        lengths: The number of words in each phrase.
        descriptors: Phrases by descriptors: a one where the phrase names the descriptor.
        language: That of the stems.
    """

    keys: Array
    stems: Array
    lengths: Array
    descriptors: Matrix
    language: str = "en"

    @classmethod
    def of(cls, label_texts: Sequence[Sequence[str]], language: str = "en") -> Self:
        """Build a matcher from the preferred and alternative labels of each descriptor."""
        texts = [QUALIFIER.sub("", text) for own in label_texts for text in own]
        descriptor_of = np.repeat(np.arange(len(label_texts)), [len(own) for own in label_texts])
        words = words_of_texts(texts).stemmed_in(language)
        lengths = np.bincount(words.document, minlength=words.documents)
        text_keys = np.zeros(words.documents, np.uint64)
        np.add.at(text_keys, words.document, words.type_keys[words.type])

        usable = np.flatnonzero((lengths > 0) & (lengths <= LONGEST_PHRASE))
        text_keys, lengths, descriptor_of = (
            text_keys[usable],
            lengths[usable],
            descriptor_of[usable],
        )
        keys, first_text, phrase_of = np.unique(text_keys, return_index=True, return_inverse=True)
        descriptors = matrix_of(phrase_of, descriptor_of, (len(keys), len(label_texts))).sign()
        return cls(keys, np.unique(words.type_keys), lengths[first_text], descriptors, language)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, words: Words) -> tuple[Occurrences, Array]:
        """Find the label matches among the words, and the number of each one's phrase."""
        stem_of_type = words.stemmed_in(self.language).type_keys
        type_is_in_a_label = self._stem_lookup(stem_of_type) != NOT_FOUND
        runs = words.runs(type_is_in_a_label[words.type], words.linked, LONGEST_PHRASE)

        stems = stem_of_type[words.type]
        key_from_here = stems  # of the `length` words that start at each word
        parts = []
        for length, first in enumerate(runs, 1):
            lengths, marks = (np.full(len(first), each, np.uint8) for each in (length, STEM))
            parts.append(Occurrences(first, lengths, marks, key_from_here[first]))
            key_from_here = stems + following(key_from_here, 0)

        found = joined(parts)
        phrases = self._phrase_lookup(found.key)
        is_phrase = phrases != NOT_FOUND
        return found.take(is_phrase), phrases[is_phrase]

    @cached_property
    def _phrase_lookup(self) -> Lookup:
        return Lookup(self.keys)

    @cached_property
    def _stem_lookup(self) -> Lookup:
        return Lookup(self.stems)
