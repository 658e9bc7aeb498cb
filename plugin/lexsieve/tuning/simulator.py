"""Lucene's BM25 over postings in memory, so that trying a setting needs no new index."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from ir_measures import Measure
from scipy import sparse

from lexsieve.core.arrays import Array
from lexsieve.data.ids import trec_ids
from lexsieve.engines.weights import lucene_idf
from lexsieve.evaluation.decision import USUAL_DEPTH, Decision
from lexsieve.evaluation.evaluator import Evaluator
from lexsieve.evaluation.formulas import apply_formula
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.ranking import Ranking
from lexsieve.experiment.topic_set import TopicSet

EXACT_LENGTHS, LENGTH_BITS = 24, 4  # Lucene keeps a document's length in one byte
SCORES_AT_ONCE = 2_000_000


def bm25(tf: sparse.csr_matrix, lengths: Array, k1: float, b: float) -> sparse.csr_matrix:
    """Score each posting, by term and document, as Lucene does."""
    documents, frequencies = max(int(np.count_nonzero(lengths)), 1), np.diff(tf.indptr)
    norms = k1 * (1 - b + b * _as_stored(lengths) * documents / max(lengths.sum(), 1))
    idf = np.repeat(lucene_idf(frequencies, documents), frequencies)
    scores = idf * tf.data / (tf.data + norms[tf.indices])
    return sparse.csr_matrix((scores.astype(np.float32), tf.indices, tf.indptr), tf.shape)


def _as_stored(lengths: Array) -> Array:
    excess = (lengths - EXACT_LENGTHS).clip(min=0)
    _, bits = np.frexp(excess)
    lost_bits = (bits - LENGTH_BITS).clip(min=0)
    return lengths - excess % 2**lost_bits


@dataclass(frozen=True)
class Simulator:
    """Ranks documents for some topics, and scores the rankings by one measure."""

    measure: Measure
    depth: int
    ideal: Ranking
    gains: sparse.csr_matrix  # by topic and document
    id_order: Array  # each document's place when they are sorted by id
    own_documents: dict[int, int]  # by topic: the one that it must not find

    @classmethod
    def of(cls, topics: TopicSet, ids: list[str], decision: Decision) -> "Simulator":
        """`ids` are those of the documents, in order."""
        assert topics.qrels
        names, measure = list(topics.queries), decision.deciding
        relevant = Evaluator(topics.qrels, names, [measure], decision.min_grade).relevant(measure)
        documents = pl.DataFrame({"doc": trec_ids(pl.Series(ids))}).with_row_index("position")
        gain, *cells = relevant.join(documents, "doc").select("gain", "number", "position")
        gains = sparse.csr_matrix((gain, tuple(cells)), (len(names), len(ids)), float)
        own = documents.filter(pl.col("doc").is_in(topics.own_ids))
        return cls(
            measure,
            decision.depth or USUAL_DEPTH,
            Ranking.ideal(relevant, len(names)),
            gains,
            documents["doc"].rank("ordinal").to_numpy().astype(np.int64),
            {names.index(name): position for position, name in own.iter_rows()},
        )

    def values(self, queries: sparse.csr_matrix, postings: sparse.csr_matrix) -> Array:
        """Give the measure by topic, turned so that more is better, for queries' term counts."""
        topics, documents = self.gains.shape
        block = max(SCORES_AT_ONCE // documents, 1)
        ranks = [
            self._ranks(topic, scores)
            for first in range(0, topics, block)
            for topic, scores in enumerate(
                (queries[first : first + block] @ postings).toarray(), first
            )
        ]
        topic, rank = (
            np.repeat(np.arange(topics), np.diff(self.gains.indptr)),
            np.concatenate(ranks),
        )
        order = np.lexsort((rank, topic))
        found = Ranking(topic[order], rank[order], self.gains.data[order], topics).top(self.depth)
        values = apply_formula(self.measure, found, self.ideal)
        return np.nan_to_num(values) * direction(self.measure)

    def _ranks(self, topic: int, scores: Array) -> Array:
        """Find the rank of each of a topic's relevant documents, or one past the depth."""
        if topic in self.own_documents:
            scores[self.own_documents[topic]] = 0
        relevant = self.gains.indices[self.gains.indptr[topic] : self.gains.indptr[topic + 1]]
        # Positive floats sort as their bits do, and trec_eval breaks ties by id.
        keys = scores.view(np.int32).astype(np.int64) << 32 | self.id_order
        own, is_hit = keys[relevant], scores[relevant] > 0
        if not is_hit.any():
            return np.full(len(relevant), self.depth + 1)
        rivals = np.sort(keys[keys >= own[is_hit].min()])
        return np.where(is_hit, len(rivals) - np.searchsorted(rivals, own), self.depth + 1)
