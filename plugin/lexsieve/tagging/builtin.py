"""The default tagger: our tokenizer and a small distilled network."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager

import numpy as np

from lexsieve.core.arrays import Array, bounds_of
from lexsieve.core.manifest import fingerprint
from lexsieve.core.workers import threads
from lexsieve.tagging.characters import byte_offsets, fold
from lexsieve.tagging.chunks import phrase_marks, phrase_numbers
from lexsieve.tagging.features import Spellings
from lexsieve.tagging.network import REACH, WEIGHTS, Network
from lexsieve.tagging.tagger import Tagger
from lexsieve.tagging.tagset import HEAD, IN_PHRASE, TAG_IDS, TAGS, WORD
from lexsieve.tagging.tokenizer import is_alphanumeric, is_upper, tokenize
from lexsieve.tagging.tokens import Tokens

RULES_VERSION = 1  # raise it when the tokenizer or the phrase rules change
IS_MODIFIER = np.isin(TAGS, ["JJ", "VBG", "VBN"])
STRETCH = 500_000  # tokens at a time, so that one huge document needs no huge tables


class TokensOnly(Tagger):
    """Finds tokens and tags them all `XX`, in any language that separates its words by spaces."""

    identity = f"tokens {RULES_VERSION}"

    def pool(self, workers: int) -> AbstractContextManager[Executor]:
        """Open a pool of threads, as numpy releases the GIL."""
        return threads(workers)

    def tag(self, text: bytes) -> Tokens:
        """Tag a whole shard with array operations, making no object for a token."""
        folded = fold(text)
        starts, ends = tokenize(folded)
        field_ends = np.flatnonzero(folded == 0)
        bounds = np.append(0, np.searchsorted(starts, field_ends))
        tags, marks = self._label(folded, starts, ends, bounds)
        starts, ends = byte_offsets(text, np.stack([starts, ends])).astype(np.uint32)
        return Tokens(starts, ends, tags, marks)

    def _label(
        self, folded: Array, starts: Array, ends: Array, bounds: Array
    ) -> tuple[Array, Array]:
        """Compute the tokens' tags and marks. `bounds` divides the tokens into texts."""
        is_word = is_alphanumeric(folded[starts]) | is_alphanumeric(folded[ends - 1])
        return np.full(len(starts), TAG_IDS["XX"], np.uint8), is_word * np.uint8(WORD)


class BuiltInTagger(TokensOnly):
    """Tags English, and finds its base noun phrases, with the network that ships in lexsieve."""

    def __init__(self) -> None:
        self.identity = f"builtin {RULES_VERSION} {fingerprint(WEIGHTS.read_bytes())[:12]}"
        self._network = Network()

    def tag_tokens(
        self, spellings: Sequence[str], tokens: Array, bounds: Array
    ) -> tuple[Array, Array]:
        """Compute the tags and marks of text that is already tokenized.

        `tokens` are places in `spellings`, and `bounds` divides them into texts.
        """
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
            stretch_bounds = bounds.clip(low, high) - low
            labels = self._network.predict(types, tokens, stretch_bounds)
            for column, predicted in zip((tags, chunks), labels, strict=True):
                column[first:high] = predicted[first - low :]
        marks = phrase_marks(chunks, marks > 0, bounds)
        tags[_name_modifiers(folded, starts, ends, tags, marks)] = TAG_IDS["NNP"]
        return tags, marks


def _name_modifiers(folded: Array, starts: Array, ends: Array, tags: Array, marks: Array) -> Array:
    """Find the capitalised modifiers of capitalised heads, such as Linear in Linear Algebra.

    The Penn Treebank tags these as proper nouns, but the network has learnt to distrust capitals.
    """
    capitalised = np.flatnonzero(is_upper(folded[starts]) & (marks & IN_PHRASE > 0))
    ends_in_capital = is_upper(folded[ends[capitalised] - 1])
    words = capitalised[~ends_in_capital]
    phrase = phrase_numbers(marks)[words]
    is_head = marks[words] & HEAD > 0
    is_name = np.zeros(phrase.max(initial=0) + 1, bool)
    is_name[phrase[is_head]] = True
    return words[is_name[phrase] & ~is_head & IS_MODIFIER[tags[words]]]
