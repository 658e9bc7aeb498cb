"""What the network sees of a token: its first and last eight characters, and its length."""

from dataclasses import dataclass

import numpy as np

from lexsieve.core.arrays import Array

AFFIX_BITS = 15
PREFIXES = (2, 4)
SUFFIXES = (1, 2, 3, 4, 6)

FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
LAST_BYTES = ~FIRST_BYTES[::-1]
ODD = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)

_UPPER, _DIGITS = bytes(range(65, 91)), b"0123456789"
NORMAL = bytes.maketrans(_UPPER + _DIGITS, _UPPER.lower() + b"0" * 10)
SHAPE = bytes.maketrans(_UPPER + _UPPER.lower() + _DIGITS, b"X" * 26 + b"x" * 26 + b"0" * 10)


def scramble(*columns: Array) -> Array:
    """A 64-bit hash of each row."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= column
        hashes *= ODD[0]
        hashes ^= hashes >> np.uint64(32)
    return hashes * ODD[1]


def distinct(hashes: Array) -> tuple[Array, Array]:
    """One position of each distinct hash, and for every position the number of its hash."""
    positions = np.arange(len(hashes))
    bits = max(len(hashes).bit_length() - 1, 1)
    # A direct-mapped table settles nearly all positions without a sort.
    slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
    table = np.zeros(1 << bits, np.int64)
    table[slots] = positions
    example = table[slots]
    clashes = np.flatnonzero(hashes[example] != hashes)
    _, first, which = np.unique(hashes[clashes], return_index=True, return_inverse=True)
    example[clashes] = clashes[first][which]
    examples = np.flatnonzero(example == positions)
    positions[examples] = np.arange(len(examples))
    return examples, positions[example]


@dataclass(frozen=True)
class Spellings:
    """Tokens as three integer columns."""

    head: Array
    tail: Array
    length: Array

    @classmethod
    def of(cls, folded: Array, starts: Array, ends: Array) -> "Spellings":
        padded = np.pad(folded, 8)
        eight_bytes = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
        length = ends - starts
        kept = np.minimum(length, 8)
        head = eight_bytes[starts + 8] & FIRST_BYTES[kept]
        return cls(head, eight_bytes[ends] & LAST_BYTES[kept], length.astype(np.uint64))

    def hashes(self) -> Array:
        return scramble(self.head, self.tail, self.length)

    def types(self) -> tuple["Spellings", Array]:
        """The distinct spellings, and which of them each token has."""
        examples, which = distinct(self.hashes())
        return Spellings(self.head[examples], self.tail[examples], self.length[examples]), which

    def translate(self, table: bytes) -> "Spellings":
        head, tail = (
            np.frombuffer(c.tobytes().translate(table), "<u8") for c in (self.head, self.tail)
        )
        return Spellings(head, tail, self.length)

    def words(self) -> Array:
        """Hashes that ignore case and tell no digit from another."""
        return self.translate(NORMAL).hashes()

    def affixes(self) -> Array:
        """Rows of the affix table: one line a feature, one column a token."""
        normal, shape = self.translate(NORMAL), self.translate(SHAPE)
        features = [
            *(normal.head & FIRST_BYTES[count] for count in PREFIXES),
            *(normal.tail & LAST_BYTES[count] for count in SUFFIXES),
            shape.head & FIRST_BYTES[4] | shape.tail & LAST_BYTES[2],
            # Case tells short words apart: US and us, IT and it.
            np.where(self.length <= 3, self.head, np.minimum(self.length, 16)),
        ]
        hashes = [
            scramble(feature + np.uint64(kind << 28)) for kind, feature in enumerate(features)
        ]
        return (np.stack(hashes) >> np.uint64(64 - AFFIX_BITS)).astype(np.intp)


def word_rows(vocabulary: Array, words: Array) -> Array:
    """Each word's row in the word table. Row 0 stands for all unknown words."""
    places = np.searchsorted(vocabulary, words).clip(max=len(vocabulary) - 1)
    return np.where(vocabulary[places] == words, places + 1, 0)
