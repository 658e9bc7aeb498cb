"""The paper's diagnostic units, found in a shard's words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lexsieve.core.arrays import Array, bounds_of
from lexsieve.corpus.words import LONGEST_GROUP, Words, words_of_texts
from lexsieve.tagging.features import scramble
from lexsieve.tagging.tagset import TAGS

GROUP_MARKS = ("NG", "NGS", "NP", "AG")
MARKS = ("", *GROUP_MARKS, "STEM")
LENGTH_BITS = np.uint64(3)  # of a key, which is otherwise a hash
MARK_OF_TAG = np.array(
    [
        MARKS.index({"NN": "NG", "NNS": "NGS", "NNP": "NP", "NNPS": "NP"}.get(tag, "AG"))
        for tag in TAGS
    ],
    np.uint8,
)


class Occurrences(NamedTuple):
    first: Array  # word
    length: Array
    mark: Array
    key: Array

    def take(self, which: Array) -> "Occurrences":
        return Occurrences(*(column[which] for column in self))

    def texts(self, words: Words) -> list[str]:
        """As the paper prints them: `polymer melts/NGS`."""
        rows = zip(self.first.tolist(), self.length.tolist(), self.mark.tolist(), strict=True)
        return [
            words.text(first, length) + f"/{MARKS[mark]}" * bool(mark)
            for first, length, mark in rows
        ]


def spanning(words: Words, first: Array, length: int, mark: Array) -> Occurrences:
    keys = [words.type_keys[words.type[first + offset]] for offset in range(length)]
    key = scramble(mark.astype(np.uint64), *keys) & ~LENGTH_BITS | np.uint64(length)
    return Occurrences(first, np.full(len(first), length, np.uint8), mark, key)


def joined(parts: list[Occurrences]) -> Occurrences:
    return Occurrences(*map(np.concatenate, zip(*parts, strict=True)))


def sequences(words: Words, longest: int = 3, mark: str = "") -> Occurrences:
    runs = words.runs(np.ones_like(words.linked), words.linked, longest)
    return joined(
        [
            spanning(words, first, n, np.full(len(first), MARKS.index(mark), np.uint8))
            for n, first in enumerate(runs, 1)
        ]
    )


def stem_pairs(words: Words) -> Occurrences:
    return sequences(words.stemmed, 2, "STEM")


def groups(words: Words) -> Occurrences:
    runs = [*enumerate(words.noun_groups(), 1), *enumerate(words.adjective_groups(), 1)]
    return joined(
        [spanning(words, first, n, MARK_OF_TAG[words.tags[first + n - 1]]) for n, first in runs]
    )


def most_specific(found: Occurrences, words: int) -> Array:
    """The mask of the occurrences that no longer one of them contains."""
    longest = np.zeros(words + 2, np.int8)
    np.maximum.at(longest, found.first + 2, found.length.astype(np.int8))
    here, one_before, two_before = (longest[found.first + 2 - back] - back for back in range(3))
    return (here == found.length) & (one_before < found.length) & (two_before < found.length)


class Kind(NamedTuple):
    find: Callable[[Words], Occurrences]
    needs_tags: bool = False
    specific: bool = False
    learnt: bool = False


KINDS = {
    "word": Kind(lambda words: sequences(words, 1)),
    "seq-all": Kind(sequences),
    "seq-spec": Kind(sequences, specific=True),
    "ng-all": Kind(groups, needs_tags=True),
    "ng-spec": Kind(groups, needs_tags=True, specific=True),
    "learnt": Kind(sequences, learnt=True),
    "stem-pairs": Kind(stem_pairs),
    # A term bank may mix them all.
    "all": Kind(
        lambda words: joined([sequences(words), groups(words), stem_pairs(words)]), needs_tags=True
    ),
}


def keys_of_texts(texts: Sequence[str]) -> tuple[Array, Array, Array]:
    """The keys, lengths and marks of units as a person writes them."""
    parts = [text.rpartition("/") for text in texts]
    marks = np.array(
        [MARKS.index(mark) if text and mark in MARKS else 0 for text, _, mark in parts], np.uint8
    )
    words = words_of_texts(
        [part[0] if mark else text for text, part, mark in zip(texts, parts, marks, strict=True)]
    )
    lengths = np.bincount(words.document, minlength=len(texts))
    firsts = bounds_of(lengths)[:-1]
    keys = np.zeros(len(texts), np.uint64)
    for length in range(1, LONGEST_GROUP + 1):
        for view, is_stem in ((words, False), (words.stemmed, True)):
            which = (lengths == length) & ((marks == MARKS.index("STEM")) == is_stem)
            keys[which] = spanning(view, firsts[which], length, marks[which]).key
    return keys, lengths, marks
