"""Finds each kind of unit in a shard's words: sequences, noun groups and stems."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lexsieve.core.arrays import Array, bounds_of
from lexsieve.corpus.words import LONGEST_GROUP, Words, words_of_texts
from lexsieve.tagging.features import scramble
from lexsieve.tagging.tagset import TAGS

# A mark follows a unit's words, as in `polymer melts/NGS`. Its number is part of the unit's key.
MARKS = ("", "NG", "NGS", "NP", "AG", "STEM")
PLAIN, SINGULAR, PLURAL, PROPER, ADJECTIVE, STEM = range(len(MARKS))
GROUP_MARKS = (SINGULAR, PLURAL, PROPER, ADJECTIVE)
MARK_OF_NOUN = {"NN": SINGULAR, "NNS": PLURAL, "NNP": PROPER, "NNPS": PROPER}
MARK_OF_TAG = np.array([MARK_OF_NOUN.get(tag, ADJECTIVE) for tag in TAGS], np.uint8)

LONGEST_STEM_UNIT = 2
LENGTH_MASK = np.uint64(0b11)  # these bits of a key hold the unit's length; the rest are a hash


class Occurrences(NamedTuple):
    """Places where units occur, as columns with one item an occurrence.

    Attributes:
        first: The position of its first word in the shard's Words.
        length: Its number of words.
        mark: The number of its mark in MARKS.
        key: The hash that stands for its unit.
    """

    first: Array
    length: Array
    mark: Array
    key: Array

    def take(self, which: Array) -> "Occurrences":
        """Select occurrences by their positions, or by a mask."""
        return Occurrences(*(column[which] for column in self))

    def texts(self, words: Words) -> list[str]:
        """Spell each occurrence among these words as the paper does: `polymer melts/NGS`."""
        suffixes = [f"/{mark}" if mark else "" for mark in MARKS]
        rows = zip(self.first.tolist(), self.length.tolist(), self.mark.tolist(), strict=True)
        return [words.text(first, length) + suffixes[mark] for first, length, mark in rows]


def joined(parts: list[Occurrences]) -> Occurrences:
    """Put several sets of occurrences end to end."""
    return Occurrences(*map(np.concatenate, zip(*parts, strict=True)))


def single_words(words: Words) -> Occurrences:
    """Find every word."""
    return sequences(words, longest=1)


def sequences(words: Words, longest: int = LONGEST_GROUP, mark: int = PLAIN) -> Occurrences:
    """Find every unbroken run of up to `longest` words, shortest first, and give it this mark."""
    every_word = np.ones_like(words.linked)
    parts = []
    for length, first in enumerate(words.runs(every_word, words.linked, longest), 1):
        parts.append(_spanning(words, first, length, np.full(len(first), mark, np.uint8)))
    return joined(parts)


def stem_pairs(words: Words) -> Occurrences:
    """Find every stem, and every pair of neighbouring stems."""
    return sequences(words.stemmed, LONGEST_STEM_UNIT, STEM)


def groups(words: Words) -> Occurrences:
    """Find the noun groups and adjective groups, each marked by the tag of its last word."""
    parts = []
    for runs in (words.noun_groups(), words.adjective_groups()):
        for length, first in enumerate(runs, 1):
            last_tags = words.tags[first + length - 1]
            parts.append(_spanning(words, first, length, MARK_OF_TAG[last_tags]))
    return joined(parts)


def every_kind(words: Words) -> Occurrences:
    """Find sequences, groups and stems together, as a term bank may mix them."""
    return joined([sequences(words), groups(words), stem_pairs(words)])


class UnitKind(NamedTuple):
    """One choice of `--units`.

    Attributes:
        find: Finds all the possible units in a shard's words.
        needs_tags: Whether that takes a tagger.
        most_specific_only: Whether an occurrence inside a longer unit of the model is skipped.
        collocations_only: Whether a sequence is a unit only if its words attract each other.
    """

    find: Callable[[Words], Occurrences]
    needs_tags: bool = False
    most_specific_only: bool = False
    collocations_only: bool = False


KINDS = {
    "word": UnitKind(single_words),
    "seq-all": UnitKind(sequences),
    "seq-spec": UnitKind(sequences, most_specific_only=True),
    "ng-all": UnitKind(groups, needs_tags=True),
    "ng-spec": UnitKind(groups, needs_tags=True, most_specific_only=True),
    "learnt": UnitKind(sequences, collocations_only=True),
    "stem-pairs": UnitKind(stem_pairs),
    "all": UnitKind(every_kind, needs_tags=True),
}


def is_most_specific(found: Occurrences, word_count: int) -> Array:
    """Tell which occurrences, in a shard of this many words, lie inside no longer one of them."""
    padding = LONGEST_GROUP - 1  # room to look back from the first word
    starts = found.first + padding
    longest_from = np.zeros(word_count + padding, np.int8)
    np.maximum.at(longest_from, starts, found.length.astype(np.int8))
    is_specific = longest_from[starts] == found.length
    for back in range(1, LONGEST_GROUP):
        words_covered = longest_from[starts - back] - back
        is_specific &= words_covered < found.length
    return is_specific


def keys_of_texts(texts: Sequence[str]) -> tuple[Array, Array, Array]:
    """Parse units as a person writes them, giving their keys, lengths and marks.

    A text with no words, or with too many, gets the key zero.
    """
    parts = [split_mark(text) for text in texts]
    words = words_of_texts([phrase for phrase, _ in parts])
    marks = np.array([mark for _, mark in parts], np.uint8)
    lengths = np.bincount(words.document, minlength=len(texts))
    firsts = bounds_of(lengths)[:-1]
    keys = np.zeros(len(texts), np.uint64)
    for spelling, is_spelt_so in ((words, marks != STEM), (words.stemmed, marks == STEM)):
        for length in range(1, LONGEST_GROUP + 1):
            which = is_spelt_so & (lengths == length)
            keys[which] = _spanning(spelling, firsts[which], length, marks[which]).key
    return keys, lengths, marks


def split_mark(text: str) -> tuple[str, int]:
    """Separate a unit's words from its mark, if it has one."""
    phrase, _, mark = text.rpartition("/")
    mark = "STEM" if mark.lower() == "stem" else mark
    if phrase and mark and mark in MARKS:
        return phrase, MARKS.index(mark)
    return text, PLAIN


def _spanning(words: Words, first: Array, length: int, marks: Array) -> Occurrences:
    """Make an occurrence of `length` words from each of these first words."""
    types = (words.type[first + offset] for offset in range(length))
    hashes = scramble(marks.astype(np.uint64), *(words.type_keys[each] for each in types))
    keys = (hashes & ~LENGTH_MASK) | np.uint64(length)
    return Occurrences(first, np.full(len(first), length, np.uint8), marks, keys)
