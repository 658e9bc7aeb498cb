"""What the network sees of a token: its first and last eight characters, and its length."""

from dataclasses import dataclass
from string import ascii_uppercase, digits

import numpy as np

from lexsieve.core.arrays import Array

AFFIX_BITS = 15
PREFIXES = (2, 4)
SUFFIXES = (1, 2, 3, 4, 6)
SHORT_WORD, LONG_WORD = 3, 16  # characters
KIND_SHIFT = 28  # where a feature's number goes, so that equal affixes of two kinds hash apart

# Eight characters are held as one little-endian integer. Item n keeps the first or last n of them.
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
LAST_BYTES = ~FIRST_BYTES[::-1]
MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)

_UPPER, _DIGITS = ascii_uppercase.encode(), digits.encode()
NORMAL = bytes.maketrans(_UPPER + _DIGITS, _UPPER.lower() + b"0" * 10)  # IL-2 is il-0
SHAPE = bytes.maketrans(  # IL-2 is XX-0
    _UPPER + _UPPER.lower() + _DIGITS, b"X" * 26 + b"x" * 26 + b"0" * 10
)


def scramble(*columns: Array) -> Array:
    """Hash each row of these columns to 64 bits."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= column
        hashes *= MULTIPLIERS[0]
        hashes ^= hashes >> np.uint64(32)
    return hashes * MULTIPLIERS[1]


def _top_bits(hashes: Array, count: int) -> Array:
    return hashes >> np.uint64(64 - count)


def distinct(hashes: Array) -> tuple[Array, Array]:
    """Find one position of each distinct hash, and number every position by its hash.

    This is `np.unique` with an index and an inverse, but unsorted and faster.
    """
    positions = np.arange(len(hashes))
    # A direct-mapped table settles nearly all positions without a sort.
    bits = max(len(hashes).bit_length() - 1, 1)
    slots = _top_bits(hashes, bits).view(np.int64)
    table = np.zeros(1 << bits, np.int64)
    table[slots] = positions
    example = table[slots]
    # The rest share their slot with another hash, and are sorted.
    collisions = np.flatnonzero(hashes[example] != hashes)
    _, first, inverse = np.unique(hashes[collisions], return_index=True, return_inverse=True)
    example[collisions] = collisions[first][inverse]

    examples = np.flatnonzero(example == positions)
    numbers = np.empty_like(positions)
    numbers[examples] = np.arange(len(examples))
    return examples, numbers[example]


@dataclass(frozen=True)
class Spellings:
    """Tokens as three integer columns: the first eight bytes, the last eight, and the length."""

    head: Array
    tail: Array
    length: Array

    @classmethod
    def of(cls, folded: Array, starts: Array, ends: Array) -> "Spellings":
        """Read the tokens that lie between these offsets of `folded`."""
        padded = np.pad(folded, 8)
        # Overlapping windows: item i is the eight bytes before offset i of the text.
        bytes_before = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
        length = ends - starts
        own_bytes = np.minimum(length, 8)
        head = bytes_before[starts + 8] & FIRST_BYTES[own_bytes]
        tail = bytes_before[ends] & LAST_BYTES[own_bytes]
        return cls(head, tail, length.astype(np.uint64))

    def hashes(self) -> Array:
        """Hash each spelling as it is written."""
        return scramble(self.head, self.tail, self.length)

    def types(self) -> tuple["Spellings", Array]:
        """Find the distinct spellings, and which of them each token has."""
        examples, which = distinct(self.hashes())
        return Spellings(self.head[examples], self.tail[examples], self.length[examples]), which

    def translate(self, table: bytes) -> "Spellings":
        """Map each byte through `table`, as `bytes.translate` does."""

        def translated(column: Array) -> Array:
            return np.frombuffer(column.tobytes().translate(table), "<u8")

        return Spellings(translated(self.head), translated(self.tail), self.length)

    def words(self) -> Array:
        """Hash each spelling, ignoring case and telling no digit from another."""
        return self.translate(NORMAL).hashes()

    def affixes(self) -> Array:
        """Hash each token's features to rows of the affix table, in an array of feature by token."""
        normal, shape = self.translate(NORMAL), self.translate(SHAPE)
        prefixes = [normal.head & FIRST_BYTES[count] for count in PREFIXES]
        suffixes = [normal.tail & LAST_BYTES[count] for count in SUFFIXES]
        word_shape = (shape.head & FIRST_BYTES[4]) | (shape.tail & LAST_BYTES[2])
        # Case tells short words apart: US and us, IT and it.
        is_short = self.length <= SHORT_WORD
        spelling_or_length = np.where(is_short, self.head, np.minimum(self.length, LONG_WORD))
        features = [*prefixes, *suffixes, word_shape, spelling_or_length]
        hashes = [
            scramble(feature + np.uint64(kind << KIND_SHIFT))
            for kind, feature in enumerate(features)
        ]
        return _top_bits(np.stack(hashes), AFFIX_BITS).astype(np.intp)


def word_rows(vocabulary: Array, words: Array) -> Array:
    """Look up each word's row in the word table. Row 0 stands for all unknown words."""
    places = np.searchsorted(vocabulary, words).clip(max=len(vocabulary) - 1)
    is_known = vocabulary[places] == words
    return np.where(is_known, places + 1, 0)
