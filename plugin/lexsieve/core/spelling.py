"""Hashes of text: as numbers, and as tokens that every engine's analyser leaves whole."""

import xxhash

LONGEST_TERM = 20  # Terrier drops a longer token, or one with many digits or a letter four times
_LETTERS = ("bdfgkmpt", "chjlnrvw")


def key_of(text: str) -> int:
    """A hash that is the same in every process."""
    return xxhash.xxh3_64_intdigest(text.encode())


def opaque_token(text: str) -> str:
    """Letters that stand for `text`. No stemmer takes anything off a word that ends in q."""
    digest = key_of(text)
    return "zq" + "".join(_LETTERS[place % 2][digest >> 3 * place & 7] for place in range(17)) + "q"
