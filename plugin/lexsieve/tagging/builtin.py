"""The default tagger: our tokenizer and a small distilled network."""

from collections.abc import Sequence

import numpy as np

from lexsieve.core.arrays import Array, bounds_of, following, previous
from lexsieve.core.manifest import fingerprint
from lexsieve.core.workers import threads
from lexsieve.tagging.characters import byte_offsets, fold
from lexsieve.tagging.features import Spellings
from lexsieve.tagging.network import CONTINUES, OUTSIDE, REACH, WEIGHTS, Network
from lexsieve.tagging.tagset import BEGINS_PHRASE, HEAD, IN_PHRASE, TAG_IDS, TAGS, WORD
from lexsieve.tagging.tokenizer import is_alphanumeric, is_upper, tokenize
from lexsieve.tagging.tokens import Tokens

RULES_VERSION = 1  # raise it when the tokenizer or the phrase rules change
IS_MODIFIER = np.isin(TAGS, ["JJ", "VBG", "VBN"])
STRETCH = 500_000  # tokens at a time, so that one huge document needs no huge tables


class TokensOnly:
    """For work that needs no tags, in any language that parts its words with spaces."""

    pool = staticmethod(threads)
    identity = f"tokens {RULES_VERSION}"

    def tag(self, text: bytes) -> Tokens:
        folded = fold(text)
        starts, ends = tokenize(folded)
        bounds = np.append(0, np.searchsorted(starts, np.flatnonzero(folded == 0)))
        tags, marks = self._label(folded, starts, ends, bounds)
        starts, ends = byte_offsets(text, np.stack([starts, ends])).astype(np.uint32)
        return Tokens(starts, ends, tags, marks)

    def _label(
        self, folded: Array, starts: Array, ends: Array, bounds: Array
    ) -> tuple[Array, Array]:
        """Tags and marks. `bounds` divides the tokens into texts."""
        is_word = is_alphanumeric(folded[starts]) | is_alphanumeric(folded[ends - 1])
        return np.full(len(starts), TAG_IDS["XX"], np.uint8), is_word * np.uint8(WORD)


class BuiltInTagger(TokensOnly):
    def __init__(self) -> None:
        self.identity = f"builtin {RULES_VERSION} {fingerprint(WEIGHTS.read_bytes())[:12]}"
        self._network = Network()

    def tag_tokens(
        self, spellings: Sequence[str], tokens: Array, bounds: Array
    ) -> tuple[Array, Array]:
        """Tags and marks of ready-made tokens: places in `spellings`, cut into texts by `bounds`."""
        offsets = bounds_of([len(spelling) for spelling in spellings])
        folded = fold("".join(spellings).encode(errors="replace"))
        return self._label(folded, offsets[tokens], offsets[tokens + 1], bounds)

    def _label(
        self, folded: Array, starts: Array, ends: Array, bounds: Array
    ) -> tuple[Array, Array]:
        tags, marks = super()._label(folded, starts, ends, bounds)
        chunks = np.empty_like(tags)
        for first in range(0, len(starts), STRETCH):
            low = max(first - REACH, 0)
            high = min(first + STRETCH + REACH, len(starts))
            types, tokens = Spellings.of(folded, starts[low:high], ends[low:high]).types()
            labels = self._network.predict(types, tokens, bounds.clip(low, high) - low)
            for column, predicted in zip((tags, chunks), labels, strict=True):
                column[first:high] = predicted[first - low :]
        marks = _marks(chunks, marks > 0, bounds)
        tags[_in_names(folded, starts, ends, tags, marks)] = TAG_IDS["NNP"]
        return tags, marks


def _marks(chunks: Array, is_word: Array, bounds: Array) -> Array:
    inside = chunks != OUTSIDE
    continues = (chunks == CONTINUES) & previous(inside)
    continues[bounds[bounds < len(chunks)]] = False
    begins = inside & ~continues
    # The head of an English base noun phrase is its last word.
    words = np.flatnonzero(inside & is_word)
    phrase = np.cumsum(begins, dtype=np.int32)[words]
    marks: Array = (
        is_word * np.uint8(WORD) | inside * np.uint8(IN_PHRASE) | begins * np.uint8(BEGINS_PHRASE)
    )
    marks[words[phrase != following(phrase, -1)]] |= HEAD
    return marks


def _in_names(folded: Array, starts: Array, ends: Array, tags: Array, marks: Array) -> Array:
    """The Penn Treebank tags a capitalised name's modifiers as proper nouns: Linear Algebra.

    The network has learnt to distrust capitals, so that convention is put back here.
    """
    words = np.flatnonzero(is_upper(folded[starts]) & (marks & IN_PHRASE > 0))
    words = words[~is_upper(folded[ends[words] - 1])]
    phrase = np.cumsum(marks & BEGINS_PHRASE > 0, dtype=np.int32)[words]
    ends_in_name = np.zeros(phrase.max(initial=0) + 1, bool)
    ends_in_name[phrase[marks[words] & HEAD > 0]] = True
    return words[ends_in_name[phrase] & (marks[words] & HEAD == 0) & IS_MODIFIER[tags[words]]]
