"""Treebank-style tokens, found with whole-array operations.

A token is a run of letters and digits, or of one repeated mark. Only the marks need rules, and
they are a few percent of the text.
"""

import numpy as np

from lexsieve.core.arrays import Array

MARGIN = 8  # bytes of padding, so that a rule may look past either end of the text
CASE_BIT = np.uint8(0x20)  # set in lower-case letters
CLITICS = (b"s", b"d", b"m", b"re", b"ve", b"ll")


def is_digit(characters: Array) -> Array:
    return characters - np.uint8(ord("0")) < 10


def is_upper(characters: Array) -> Array:
    return characters - np.uint8(ord("A")) < 26


def is_letter(characters: Array) -> Array:
    return is_upper(characters & ~CASE_BIT)


def is_alphanumeric(characters: Array) -> Array:
    return is_letter(characters) | is_digit(characters)


def tokenize(folded: Array) -> tuple[Array, Array]:
    """Find the start and end offsets of the tokens of folded text."""
    text = np.pad(folded, MARGIN)
    visible = text > ord(" ")
    in_word = is_alphanumeric(text)
    marks = np.flatnonzero(visible & ~in_word)
    in_word[marks[_belongs_to_word(text, marks)]] = True

    continues = np.zeros_like(in_word)
    continues[1:] = in_word[1:] & in_word[:-1]
    repeated_marks = marks[text[marks] == text[marks - 1]]
    continues[repeated_marks] = True
    apostrophes = marks[text[marks] == ord("'")]
    continues[_clitic_starts(text, apostrophes)] = False

    starts = np.flatnonzero(visible & ~continues)
    ends = np.flatnonzero(visible[:-1] & ~continues[1:]) + 1
    return starts - MARGIN, ends - MARGIN


def _belongs_to_word(text: Array, marks: Array) -> Array:
    """Tell which of the marks at these offsets are part of a word."""
    mark, before, after = text[marks], text[marks - 1], text[marks + 1]
    two_before = text[marks - 2]

    def one_of(characters: bytes) -> Array:
        return np.isin(mark, list(characters), kind="table")

    inside = is_alphanumeric(before) & is_alphanumeric(after)
    joins = (
        one_of(b"._@&")
        | one_of(b",:/") & is_digit(before) & is_digit(after)  # 1,000
        | one_of(b"-") & is_letter(before) & is_digit(after)  # IL-2
        | one_of(b"'") & is_letter(after)  # O'Brien; clitics are cut off later
    )
    ends_initials = one_of(b".") & is_letter(before) & (two_before == ord("."))  # U.S.
    return inside & joins | ends_initials & (after != ord("."))


def _clitic_starts(text: Array, apostrophes: Array) -> Array:
    """Find where clitics such as 's and n't start, as each is a token of its own."""

    def lower(offset: int) -> Array:
        return text[apostrophes + offset] | CASE_BIT

    def word_ends_with(letters: bytes) -> Array:
        same = [lower(offset) == letter for offset, letter in enumerate(letters, 1)]
        return np.all(same, axis=0) & ~is_alphanumeric(text[apostrophes + len(letters) + 1])

    clitic = np.any([word_ends_with(letters) for letters in CLITICS], axis=0)
    negation = word_ends_with(b"t") & (lower(-1) == ord("n"))
    return np.concatenate([apostrophes[clitic], apostrophes[negation] - 1])
