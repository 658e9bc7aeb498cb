"""What an engine's analysis makes of single words, each asked for only once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, bounds_of, places_in, ranges, unique
from lexsieve.core.spelling import key_of

Analyse = Callable[[str], list[str]]
Spell = Callable[[Array], list[str]]  # gives the texts of the words at these places
SEPARATOR = "zqkjbvxq"  # no language has it, and no analyser drops or splits it
CHARACTERS_AT_ONCE = 50_000
MOST_CHUNKS = 100  # of a column, to which each request of a service may add one
MOST_WORDS = 2_000_000  # bounds the memory of an endless stream


class Analysed(NamedTuple):
    """Some words' terms: none for a stop word, and two for IL-2."""

    counts: Array  # by word
    keys: Array  # a hash of each term, word after word
    terms: Callable[[Array], pl.Series]  # gives the terms at these places of `keys`


@dataclass(frozen=True)
class _Table:
    """The known words' hashes in sorted order, with where each one's terms are."""

    words: Array
    starts: Array
    counts: Array
    terms: pl.Series
    keys: Array

    @classmethod
    def of(cls, words: Array, texts: list[str], analyse: Analyse) -> Self:
        """Analyse many words in few calls, with a separator before each."""
        mixed = pl.Series(list(chain.from_iterable(map(analyse, _separated(texts)))))
        is_separator = mixed == mixed[0]
        counts = np.diff(np.flatnonzero(is_separator), append=len(mixed)) - 1
        terms = mixed.filter(~is_separator)
        keys = np.fromiter(map(key_of, terms.to_list()), np.uint64, len(terms))
        return cls(words, bounds_of(counts)[:-1], counts, terms, keys)

    def __add__(self, other: "_Table") -> "_Table":
        places = np.searchsorted(self.words, other.words)
        return _Table(
            np.insert(self.words, places, other.words),
            np.insert(self.starts, places, other.starts + len(self.keys)),
            np.insert(self.counts, places, other.counts),
            pl.concat([self.terms, other.terms], rechunk=self.terms.n_chunks() >= MOST_CHUNKS),
            np.append(self.keys, other.keys),
        )


_NO_HASHES, _NO_NUMBERS = np.empty(0, np.uint64), np.empty(0, np.int32)
_EMPTY = _Table(_NO_HASHES, _NO_NUMBERS, _NO_NUMBERS, pl.Series(dtype=pl.String), _NO_HASHES)


class Lexicon:
    """Remembers each word's terms by the word's hash.

    Threads need no lock: a table never changes, and at worst a word is analysed twice.
    """

    def __init__(self) -> None:
        self._table = _EMPTY

    def look_up(self, hashes: Array, spell: Spell, analyse: Analyse) -> Analysed:
        """Give the terms of the words that have these hashes. Only new words are ever spelt out."""
        words, examples, which = unique(hashes)
        known = table = self._table
        places = places_in(table.words, words)
        if (is_new := places == len(table.words)).any():
            new = _Table.of(words[is_new], spell(examples[is_new]), analyse)
            table = known + new
            shared = table if self._table is known else self._table + new
            self._table = shared if len(shared.words) <= MOST_WORDS else _EMPTY
            places = np.searchsorted(table.words, words)
        counts = table.counts[places][which]
        own = ranges(table.starts[places][which], counts)
        return Analysed(counts, table.keys[own], lambda chosen: table.terms.gather(own[chosen]))


def _separated(words: list[str]) -> Iterator[str]:
    """Join words into texts that are short enough to be analysed at once."""
    if SEPARATOR in " ".join(words).lower():
        words = ["" if SEPARATOR in word.lower() else word for word in words]
    ends = np.cumsum(np.fromiter(map(len, words), int, len(words)) + 1)
    firsts = np.flatnonzero(np.diff(ends // CHARACTERS_AT_ONCE, prepend=-1))
    for first, last in pairwise([*firsts, len(words)]):
        yield f" {SEPARATOR} ".join(["", *words[first:last]])
