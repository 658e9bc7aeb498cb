"""Checks the `Token`s that a tagger yields, and packs them into a shard's columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError, excerpt
from lexsieve.tagging.characters import byte_offsets
from lexsieve.tagging.chunks import BEGINS, CONTINUES, OUTSIDE, phrase_marks, phrase_numbers
from lexsieve.tagging.tagset import HEAD, IN_PHRASE, TAG_IDS, TAGS
from lexsieve.tagging.tokens import END, Token, Tokens

CHUNK_IDS = {"B": BEGINS, "I": CONTINUES, "O": OUTSIDE}
# NLTK and the first Penn Treebank have these three tags too.
ACCEPTED_TAGS = TAG_IDS | {"(": TAG_IDS["-LRB-"], ")": TAG_IDS["-RRB-"], "#": TAG_IDS["$"]}
ROW = np.dtype(
    [
        ("text", np.int32),
        ("start", np.int64),
        ("end", np.int64),
        ("tag", np.uint8),
        ("chunk", np.uint8),
        ("is_word", bool),
        ("is_head", bool),
        ("states_head", bool),
    ]
)


def pack(
    shard_text: bytes, texts: Sequence[str], annotations: Iterable[Iterable[Token]], tagger: str
) -> Tokens:
    """Turn the tokens of each of a shard's `texts` into columns. `tagger` is named in errors."""
    rows = np.fromiter(_rows(texts, annotations, tagger), ROW)
    bounds = np.searchsorted(rows["text"], np.arange(len(texts) + 1))
    marks = phrase_marks(rows["chunk"], rows["is_word"], bounds)
    _use_stated_heads(marks, rows["is_head"], rows["states_head"])
    offsets = np.stack([rows["start"], rows["end"]])
    starts, ends = byte_offsets(shard_text, offsets).astype(np.uint32)
    return Tokens(starts, ends, rows["tag"].copy(), marks)


def _rows(
    texts: Sequence[str], annotations: Iterable[Iterable[Token]], tagger: str
) -> Iterator[tuple[int, ...]]:
    """Yield a `ROW` for each token, with offsets in characters of the whole shard."""
    offset = 0
    for number, (text, tokens) in enumerate(zip_longest(texts, annotations)):
        if text is None or tokens is None:
            raise LexsieveError(
                f"the tagger {tagger!r} must give one sequence of Tokens for each text, even an empty text."
            )
        previous_end = 0
        for token in tokens:
            if fault := _fault(token, previous_end, len(text)):
                raise LexsieveError(
                    f"the tagger {tagger!r} gave {token!r:.200} for the text {excerpt(text)}. {fault}"
                )
            start, end, tag, chunk, is_head = token
            is_word = any(map(str.isalnum, text[start:end]))
            span = offset + int(start), offset + int(end)
            labels = ACCEPTED_TAGS[tag], CHUNK_IDS[chunk]
            yield number, *span, *labels, is_word, bool(is_head), is_head is not None
            previous_end = end
        offset += len(text) + len(END)


def _fault(token: object, previous_end: int, text_length: int) -> str | None:
    """Say which rule the token breaks, if any."""
    if not isinstance(token, Token):
        return "Yield lexsieve.Token(start, end, tag, chunk)."
    start, end, tag, chunk, is_head = token
    if not (isinstance(start, int | np.integer) and isinstance(end, int | np.integer)):
        return "A token's start and end must be whole numbers."
    if not 0 <= start < end <= text_length:
        return f"Offsets count characters, so 0 <= start < end <= {text_length} must hold."
    if start < previous_end:
        return f"Tokens must come in order and not overlap, but the last ended at {previous_end}."
    if not isinstance(tag, str) or tag not in ACCEPTED_TAGS:
        return f"A token's tag must be one of the Penn tags {' '.join(TAGS)}"
    if not isinstance(chunk, str) or chunk not in CHUNK_IDS:
        return "A token's chunk must be B (begins a noun phrase), I (continues one) or O (outside)."
    if is_head and chunk == "O":
        return "A head must be inside a noun phrase, with the chunk B or I."
    return None


def _use_stated_heads(marks: Array, is_head: Array, states_head: Array) -> None:
    """Replace the default head of each phrase in which some token says whether it is the head."""
    phrase = phrase_numbers(marks)
    stated_phrases = phrase[states_head & (marks & IN_PHRASE > 0)]
    marks[np.isin(phrase, stated_phrases)] &= ~np.uint8(HEAD)
    marks[is_head] |= HEAD
