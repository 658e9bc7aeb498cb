"""A collection as its judged topics see it: the pairs of their terms, held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from lexsieve.core.arrays import Array, places_in
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import tag_texts
from lexsieve.weighting.features import SATURATION, FeatureBuilder
from lexsieve.weighting.model import KeyModel
from lexsieve.weighting.network import sigmoid
from lexsieve.weighting.occurrences import LookUp
from lexsieve.weighting.pairs import Pairs
from lexsieve.weighting.training import Lists

CANDIDATES = 100
TOPICS_AT_ONCE = 100


class QueryTerms:
    """Numbers the terms of some queries, and counts them in other texts."""

    def __init__(self, queries: Sequence[str], look_up: LookUp) -> None:
        self.look_up = look_up
        self.keys = Pairs.of(tag_texts(queries), look_up).term_keys

    def numbers(self, pairs: Pairs) -> Array:
        """Give the number of each pair's term, or `len(keys)` if no query has it."""
        return places_in(self.keys, pairs.term_keys)[pairs.term]

    def counts(self, texts: Sequence[str]) -> sparse.csr_matrix:
        """Count the terms in each text, as a row."""
        pairs = Pairs.of(tag_texts(texts), self.look_up)
        cells = pairs.document, self.numbers(pairs)
        shape = len(texts), len(self.keys) + 1
        return sparse.csr_matrix((pairs.tf, cells), shape, np.float32)[:, :-1]


@dataclass(frozen=True)
class AskedPairs:
    """Arrays with one item for each pair whose term is in some query."""

    document: Array
    term: Array  # its number among the queries' terms
    tf: Array
    idf: Array
    chance: Array  # as in `Estimates`
    saturation: Array
    inputs: Array  # a column for each pair
    lengths: Array  # one item for each document
    terms: int

    @classmethod
    def of(
        cls, corpus: Corpus, terms: QueryTerms, builder: FeatureBuilder, model: KeyModel
    ) -> Self:
        def of_shard(shard: TaggedShard) -> list[Array]:
            pairs = Pairs.of(shard, terms.look_up)
            places, numbers = builder.statistics.places_of(pairs), terms.numbers(pairs)
            features = builder.of(pairs, places)
            inputs = model.inputs(features)
            chance = model.chances(inputs)
            saturation, idf = (
                features[SATURATION].astype(np.float32),
                builder.statistics.idf[places],
            )
            columns = pairs.document, numbers, pairs.tf, idf, chance, saturation, inputs
            wanted = np.flatnonzero(numbers < len(terms.keys))
            return [*(column.take(wanted, axis=-1) for column in columns), pairs.lengths]

        shards, documents = [], 0
        for document, *others, lengths in corpus.map(of_shard, is_portable=False):
            shards.append([document + documents, *others, lengths])
            documents += len(lengths)
        columns = (np.concatenate(each, axis=-1) for each in zip(*shards, strict=True))
        return cls(*columns, terms=len(terms.keys))  # type: ignore[misc, arg-type]

    def matrix(self, values: Array) -> sparse.csr_matrix:
        """Lay out a value of each pair by term and document."""
        shape = self.terms, len(self.lengths)
        return sparse.csr_matrix((values, (self.term, self.document)), shape)

    def lists(self, counts: sparse.csr_matrix, gains: sparse.csr_matrix) -> Lists:
        """Gather what training needs of some topics, from their term `counts` and judgements.

        A topic's candidates are BM25's best. A relevant document from further down would teach the
        model to prefer low scores, so a topic with none among them is left out.
        """
        candidates, scores = self._best(counts)
        topics = np.arange(len(candidates))[:, None]
        own_gains = gains[topics, candidates].toarray() * (scores > 0)
        useful = np.flatnonzero(own_gains.any(axis=1))

        # Each candidate gets a row of its query's counts, and a row of its own pairs' numbers.
        asked = counts[np.repeat(useful, candidates.shape[1])]
        present = self._numbers_from_one[candidates[useful].ravel()]
        matches, numbers = asked.multiply(present > 0), present.multiply(asked > 0)
        used, columns = np.unique(numbers.data - 1, return_inverse=True)
        values = (matches.data * self.idf[used][columns]).astype(np.float32)
        return Lists(
            self.inputs.take(used, axis=1),
            self.saturation[used],
            sparse.csr_matrix((values, columns, numbers.indptr), (asked.shape[0], len(used))),
            own_gains[useful],
        )

    @cached_property
    def _numbers_from_one(self) -> sparse.csr_matrix:
        return self.matrix(np.arange(1, len(self.term) + 1)).T.tocsr()

    def _best(self, counts: sparse.csr_matrix) -> tuple[Array, Array]:
        """Give each query's candidates, and their scores under BM25."""
        postings = self.matrix(sigmoid(self.saturation) * self.idf)
        depth = min(CANDIDATES, len(self.lengths))
        best, scores = [], []
        for start in range(0, counts.shape[0], TOPICS_AT_ONCE):
            of_all = (counts[start : start + TOPICS_AT_ONCE] @ postings).toarray()
            best.append(np.argpartition(-of_all, depth - 1, axis=1)[:, :depth])
            scores.append(np.take_along_axis(of_all, best[-1], axis=1))
        return np.concatenate(best), np.concatenate(scores)
