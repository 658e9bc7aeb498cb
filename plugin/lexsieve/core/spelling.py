"""One spelling for text that can be typed in several ways, and hashes of text."""

import re
import unicodedata

import xxhash

LONGEST_TERM = 20  # Terrier drops a longer token, or one with many digits or a letter four times
_LETTERS = ("bdfgkmpt", "chjlnrvw")
# Full compatibility folding would go too far: it makes Lego™ into LegoTM, and 10² into 102.
_PLAIN = {"\xad": ""} | {each: unicodedata.normalize("NFKC", each) for each in "ﬀﬁﬂﬃﬄﬅﬆĳĲ"}
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]+")
_APOSTROPHES = {mark: re.compile(rf"{mark}(?<=\w.)(?=\w)") for mark in "’‘ʼ´"}


def one_spelling(text: str) -> str:
    """Compose accents, straighten apostrophes, and drop ligatures, soft hyphens and full-width forms."""
    if text.isascii():
        return text
    for fancy, plain in _PLAIN.items():
        text = text.replace(fancy, plain)
    if not unicodedata.is_normalized("NFKC", text):
        text = _FULL_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", text)
    for mark, inside_word in _APOSTROPHES.items():
        if mark in text:
            text = inside_word.sub("'", text)
    return text


def key_of(text: str) -> int:
    """A hash that is the same in every process."""
    return xxhash.xxh3_64_intdigest(text.encode())


def opaque_token(text: str) -> str:
    """Letters that stand for `text`, and that every engine's analyser leaves whole.

    No stemmer takes anything off a word that ends in q.
    """
    digest = key_of(text)
    return "zq" + "".join(_LETTERS[place % 2][digest >> 3 * place & 7] for place in range(17)) + "q"
