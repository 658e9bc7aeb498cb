"""Tokens that every engine's analyser leaves whole."""

import xxhash

LONGEST_TERM = 20  # Terrier drops a longer token, or one with many digits or a letter four times
_LETTERS = ("bdfgkmpt", "chjlnrvw")


def opaque_token(text: str) -> str:
    """Letters that stand for `text`. No stemmer takes anything off a word that ends in q."""
    digest = xxhash.xxh3_64_intdigest(text.encode())
    return "zq" + "".join(_LETTERS[place % 2][digest >> 3 * place & 7] for place in range(17)) + "q"
