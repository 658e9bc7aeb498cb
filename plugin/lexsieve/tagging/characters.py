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
    """Choose the ASCII character that behaves most like this one."""
    character = chr(code_point)
    if character in STAND_INS:
        return ord(STAND_INS[character])
    base = unicodedata.normalize("NFD", character)[0]
    if base.isascii():
        return ord(base)
    category = unicodedata.category(character)
    return ord(BY_CATEGORY.get(category) or BY_CATEGORY[category[0]])


def fold(text: bytes) -> Array:
    """Turn each character of UTF-8 `text` into one ASCII byte."""
    if text.isascii():
        return np.frombuffer(text, np.uint8)
    code_points = np.frombuffer(text.decode().encode("utf-32-le"), np.uint32)
    folded = code_points.astype(np.uint8)
    wide = np.flatnonzero(code_points > 127)
    distinct, which = np.unique(code_points[wide], return_inverse=True)
    stand_ins = np.array([stand_in(point) for point in distinct.tolist()], np.uint8)
    folded[wide] = stand_ins[which]
    return folded


def byte_offsets(text: bytes, character_offsets: Array) -> Array:
    """Turn offsets that count the characters of UTF-8 `text` into ones that count bytes."""
    if text.isascii():
        return character_offsets
    # As signed numbers, UTF-8's continuation bytes 0x80 to 0xBF are the only ones below -64.
    starts_character = np.frombuffer(text + b" ", np.int8) >= -64
    return np.flatnonzero(starts_character)[character_offsets]
