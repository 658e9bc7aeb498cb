"""Noun phrases: from B, I and O labels to the marks that tokens carry."""

import numpy as np

from lexsieve.core.arrays import Array, following, previous
from lexsieve.tagging.tagset import BEGINS_PHRASE, HEAD, IN_PHRASE, WORD

OUTSIDE, BEGINS, CONTINUES = range(3)


def phrase_marks(chunks: Array, is_word: Array, bounds: Array) -> Array:
    """Compute each token's marks from its chunk label. `bounds` divides the tokens into texts."""
    inside = chunks != OUTSIDE
    continues = (chunks == CONTINUES) & previous(inside)
    first_of_texts = bounds[bounds < len(chunks)]
    continues[first_of_texts] = False
    begins = inside & ~continues
    marks: Array = (
        is_word * np.uint8(WORD) | inside * np.uint8(IN_PHRASE) | begins * np.uint8(BEGINS_PHRASE)
    )
    # The head of an English base noun phrase is its last word.
    words = np.flatnonzero(inside & is_word)
    phrase = np.cumsum(begins, dtype=np.int32)[words]
    is_last = phrase != following(phrase, -1)
    marks[words[is_last]] |= HEAD
    return marks


def phrase_numbers(marks: Array) -> Array:
    """Number the noun phrases from 1, and give each token the number of the latest one."""
    return np.cumsum(marks & BEGINS_PHRASE > 0, dtype=np.int32)
