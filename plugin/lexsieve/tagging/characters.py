"""Text as one byte a character, which lets numpy tokenize all of Unicode with small tables."""

import unicodedata
from functools import lru_cache

import numpy as np

from lexsieve.core.arrays import Array

LONG_DASH = "\x7f"
STAND_INS = {"’": "'", "‘": "'", "…": ".", "—": LONG_DASH, "\xad": "x"}
BY_CATEGORY = {
    "Lu": "X",
    "Lt": "X",
    "L": "x",
    "M": "x",
    "N": "0",
    "Z": " ",
    "C": " ",
    "Pd": "-",
    "Ps": "(",
    "Pe": ")",
    "Pi": '"',
    "Pf": '"',
    "P": ";",
    "Sc": "$",
    "S": "+",
}


@lru_cache(maxsize=1 << 14)
def stand_in(code_point: int) -> int:
    """The ASCII character that behaves most like this one."""
    character = chr(code_point)
    if character in STAND_INS:
        return ord(STAND_INS[character])
    base = unicodedata.normalize("NFD", character)[0]
    if base.isascii():
        return ord(base)
    category = unicodedata.category(character)
    return ord(BY_CATEGORY.get(category) or BY_CATEGORY[category[0]])


def fold(text: bytes) -> Array:
    """One ASCII byte for each character of UTF-8 `text`."""
    if text.isascii():
        return np.frombuffer(text, np.uint8)
    code_points = np.frombuffer(text.decode().encode("utf-32-le"), np.uint32)
    folded = code_points.astype(np.uint8)
    wide = np.flatnonzero(code_points > 127)
    distinct, which = np.unique(code_points[wide], return_inverse=True)
    folded[wide] = np.array([stand_in(point) for point in distinct.tolist()], np.uint8)[which]
    return folded


def byte_offsets(text: bytes, character_offsets: Array) -> Array:
    if text.isascii():
        return character_offsets
    first_bytes = np.frombuffer(text + b" ", np.int8) >= -64
    return np.flatnonzero(first_bytes)[character_offsets]
