"""The terms that an engine would index of a shard, each with the token that it comes from."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, bounds_of, following, owners, previous, unique
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import spelling_hashes
from lexsieve.engines.lexicon import Analysed, Spell
from lexsieve.tagging.features import distinct

LookUp = Callable[[Array, Spell], Analysed]  # as `Lexicon.look_up`, with one engine's analysis
PICTOGRAPH_OPENINGS = [int.from_bytes(each.encode()[:2]) for each in "©®™↔⌚⏰▶☀☕⚓⛄✅❤➕⬆⭐🚀"]


@dataclass(frozen=True)
class Spans:
    """The stretches of a shard between white space, without the marks at their ends.

    An engine's tokens never cross white space, but within a span they may differ from ours:
    we split don't, and Lucene does not. So the engine analyses whole spans.
    """

    words: Array  # the numbers of the shard's word tokens, and of its emoji
    first: Array  # each span's first word, as a place in `words`
    last: Array

    @classmethod
    def of(cls, shard: TaggedShard, ignored_fields: Collection[str]) -> Self:
        is_word = shard.is_word | _is_pictograph(shard)
        words = np.flatnonzero(
            is_word & shard.outside(ignored_fields) if ignored_fields else is_word
        )
        span = np.cumsum(~previous(shard.touches_next), dtype=np.int32)[words]
        first = np.flatnonzero(span != previous(span, -1))
        return cls(words, first, following(first, len(words)) - 1)

    def offsets(self, shard: TaggedShard) -> tuple[Array, Array]:
        """Give the bytes of the shard's text at which each span starts and ends."""
        first_tokens, last_tokens = self.words[self.first], self.words[self.last]
        return shard.tokens.starts[first_tokens], shard.tokens.ends[last_tokens]

    def of_words(self) -> Array:
        """Give each of `words` its span."""
        return owners(np.append(self.first, len(self.words)))


def _is_pictograph(shard: TaggedShard) -> Array:
    """Make the mask of the tokens such as ™, ☀ and 🚀, which Lucene indexes, by their first two bytes."""
    text, marks = np.frombuffer(shard.text, np.uint8), np.flatnonzero(~shard.is_word)
    foreign = marks[text[shard.tokens.starts[marks]] >= 0x80]  # and so of two bytes or more
    starts = shard.tokens.starts[foreign]
    openings = text[starts].astype(int) << 8 | text[starts + 1]
    is_pictograph = np.zeros_like(shard.is_word)
    is_pictograph[foreign] = np.isin(openings, PICTOGRAPH_OPENINGS)
    return is_pictograph


@dataclass(frozen=True)
class Occurrences:
    """Arrays with one item for each occurrence of a term, in the order of the text."""

    keys: Array  # the distinct terms' hashes, sorted
    terms: Callable[[], pl.Series]  # gives them in the same order
    term: Array  # a place in `keys`
    token: Array
    span: Array
    spans: Spans

    @classmethod
    def of(cls, shard: TaggedShard, look_up: LookUp, ignored_fields: Collection[str]) -> Self:
        spans = Spans.of(shard, ignored_fields)
        starts, ends = spans.offsets(shard)
        hashes = spelling_hashes(shard.text, starts, ends)
        examples, spelling = distinct(hashes)

        def spell(places: Array) -> list[str]:
            offsets = starts[examples[places]].tolist(), ends[examples[places]].tolist()
            return [shard.text[start:end].decode() for start, end in zip(*offsets, strict=True)]

        counts, all_keys, terms_at = look_up(hashes[examples], spell)
        keys, sources, numbers = unique(all_keys)

        bounds = bounds_of(counts[spelling])
        span = owners(bounds)
        nth = np.arange(len(span)) - bounds[span]
        term = numbers.astype(np.int32)[bounds_of(counts)[spelling[span]] + nth]
        # A span's nth term is taken to come from its nth word.
        word = np.minimum(spans.first[span] + nth, spans.last[span])
        return cls(keys, partial(terms_at, sources), term, spans.words[word], span, spans)
