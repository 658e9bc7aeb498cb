"""How common each term of a collection is."""

from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.arrays import Array, places_in
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.rewriting.resource import Learnt
from lexsieve.rewriting.terms import Analyser, terms_of

if TYPE_CHECKING:
    from lexsieve.rewriting.rewriter import Rewriter

FILE = "counts.npz"
SHARDS_AT_ONCE = 50  # are summed as they come, so that memory follows the vocabulary
BURST_SMOOTHING = 5


@dataclass
class TermStatistics(Learnt):
    name = "statistics"
    meaning = "term statistics"

    terms: Array  # their hashes, sorted
    frequencies: Array  # of documents
    occurrences: Array
    documents: int

    @classmethod
    def inputs(cls, rewriter: "Rewriter") -> Any:
        return rewriter.resource(Analyser).key

    @classmethod
    def learn(cls, corpus: Corpus, rewriter: "Rewriter") -> Self:
        parts: list[pl.DataFrame] = []
        for counts in corpus.map(partial(_counts, rewriter.resource(Analyser)), is_portable=False):
            parts.append(counts)
            if len(parts) > SHARDS_AT_ONCE:
                parts = [pl.concat(parts).group_by("term").sum()]
        table = pl.concat(parts).group_by("term").sum().sort("term")
        terms, frequencies, occurrences = (column.to_numpy() for column in table)
        return cls(terms, frequencies, occurrences, len(corpus.stored()))

    def save(self, folder: Path) -> None:
        write_arrays(folder / FILE, asdict(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.read(folder / FILE)

    @classmethod
    def read(cls, path: Path) -> Self:
        *arrays, documents = read_archive(path, *(field.name for field in fields(cls))).values()
        terms, frequencies, occurrences = arrays
        return cls(terms, frequencies, occurrences, int(documents))

    def of_terms(self, terms: Array) -> tuple[Array, Array]:
        """Give these terms' idf and burstiness. One that the collection lacks counts as seen once."""
        places = places_in(self.terms, terms)
        is_known = places < len(self.terms)
        frequencies, occurrences = np.ones((2, len(terms)))
        frequencies[is_known] = self.frequencies[places[is_known]]
        occurrences[is_known] = self.occurrences[places[is_known]]
        idf = np.log((self.documents + 1) / frequencies)
        # A term that recurs where it occurs is what a document is about.
        return idf, (occurrences + BURST_SMOOTHING) / (frequencies + BURST_SMOOTHING)


def _counts(analyser: Analyser, shard: TaggedShard) -> pl.DataFrame:
    terms = terms_of(Words.of(shard), analyser)
    return terms.group_by("term").agg(pl.col("document").n_unique(), pl.len())
