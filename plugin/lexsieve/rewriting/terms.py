"""What an engine would index of a shard's words, and how common each term is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.spelling import key_of, opaque_token
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words

Analyser = Callable[[str], list[str]]
WORDS_AT_ONCE = 2000
SEPARATOR = opaque_token("between two words")


def terms_of(words: Words, analyse: Analyser) -> pl.DataFrame:
    """A row for each term of each word: word, document, place in it, term, and `group` for all its terms together.

    A stop word has no row, and IL-2 has two. Terms are hashes, the same in every shard.
    """
    rows = [
        (number, key_of(term), key_of(" ".join(terms)))
        for number, terms in enumerate(_each_analysed(words.types, analyse))
        for term in terms
    ]
    types = pl.DataFrame(
        rows, {"type": pl.Int32, "term": pl.UInt64, "group": pl.UInt64}, orient="row"
    )
    occurrences = pl.DataFrame(
        {
            "type": words.type,
            "document": words.document,
            "place": np.arange(len(words.type))
            - np.searchsorted(words.document, np.arange(words.documents))[words.document],
        }
    ).with_row_index("word")
    return occurrences.join(types, "type", maintain_order="left_right").drop("type")


def _each_analysed(types: Sequence[str], analyse: Analyser) -> Iterable[list[str]]:
    (separator,) = analyse(SEPARATOR)
    for start in range(0, len(types), WORDS_AT_ONCE):
        # An engine sees 's and n't as part of the word before them.
        some = (
            "" if word.startswith(("'", "n't")) or word == SEPARATOR else word
            for word in types[start : start + WORDS_AT_ONCE]
        )
        terms: list[str] = []
        for term in analyse("".join(f"{word} {SEPARATOR} " for word in some)):
            if term == separator:
                yield terms
                terms = []
            else:
                terms.append(term)


@dataclass(frozen=True)
class Statistics:
    terms: Array  # sorted
    frequencies: Array  # of documents
    occurrences: Array
    documents: int

    @classmethod
    def of(cls, shards: Iterable[TaggedShard], analyse: Analyser) -> Self:
        parts, documents = list[pl.DataFrame](), 0
        for shard in shards:
            terms = terms_of(Words.of(shard), analyse)
            parts.append(terms.group_by("term").agg(pl.col("document").n_unique(), pl.len()))
            documents += len(shard.catalogue.ids)
            if len(parts) > 50:  # memory then follows the vocabulary, not the collection
                parts = [pl.concat(parts).group_by("term").sum()]
        table = pl.concat(parts).group_by("term").sum().sort("term")
        return cls(
            table["term"].to_numpy(),
            table["document"].to_numpy(),
            table["len"].to_numpy(),
            documents,
        )

    def of_terms(self, terms: Array) -> tuple[Array, Array]:
        """Their idf and their burstiness. A term that the collection lacks counts as seen once."""
        places = np.searchsorted(self.terms, terms)
        places[np.append(self.terms, np.uint64(0))[places] != terms] = len(self.terms)
        frequencies, occurrences = (
            np.append(each, 1)[places] for each in (self.frequencies, self.occurrences)
        )
        # A term that recurs where it occurs is what a document is about.
        return np.log((self.documents + 1) / frequencies), (occurrences + 5) / (frequencies + 5)
