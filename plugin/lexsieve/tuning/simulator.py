"""BM25 over term counts by category, so that trying a setting needs no new index."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
import polars as pl
from ir_measures import Measure
from scipy import sparse

from lexsieve.core.arrays import Array, bounds_of
from lexsieve.corpus.words import words_of_texts
from lexsieve.evaluation.formulas import apply_formula
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.ranking import Ranking
from lexsieve.rewriting.operators.prune import pruning_score
from lexsieve.rewriting.sampling import budgets
from lexsieve.rewriting.statistics import TermStatistics
from lexsieve.rewriting.terms import Analyse, terms_of
from lexsieve.tuning.space import Point, Text, Weights

SAFETY = 0.995  # of a size budget, as the engine's tokens differ a little from ours
SHARES = np.arange(1, 201) / 200
GOLDEN_RATIO = 0.6180339887  # its multiples spread evenly from 0 to 1


def counts_by_category(
    batches: Iterable[Mapping[str, Sequence[str]]], analyse: Analyse
) -> pl.DataFrame:
    """Document, term, and a count for each category, from each category's texts.

    `place` is where the term first stands in the first category, which is FT.
    """
    parts, first = [], 0
    for texts in batches:
        size = len(next(iter(texts.values())))
        terms = terms_of(
            words_of_texts([text for each in texts.values() for text in each]), analyse
        )
        category = pl.col("document") // size
        columns = {name: (category == place).cast(pl.UInt32) for place, name in enumerate(texts)}
        rows = terms.select(
            "term",
            pl.col("document") % size + first,
            pl.when(category == 0).then("place").alias("place"),
            **columns,
        )
        parts.append(
            rows.group_by("document", "term").agg(
                pl.col("place").min().fill_null(0), pl.col(*texts).sum()
            )
        )
        first += size
    return pl.concat(parts).sort("term", "document")


class Simulator:
    def __init__(
        self,
        postings: pl.DataFrame,
        queries: pl.DataFrame,
        relevant: pl.DataFrame,
        shape: tuple[int, int],
        measure: Measure,
        depth: int,
    ) -> None:
        """`relevant` has number, gain and position, which is null for a document that is absent."""
        self._topics, self._documents = shape
        self._measure, self._depth = measure, depth
        self._ideal = Ranking.ideal(relevant, self._topics)
        self._relevant = relevant.drop_nulls("position").sort("number")
        self._postings = postings
        self._document = postings["document"].to_numpy()
        asked = np.unique(queries["term"].to_numpy())
        self._asked = np.flatnonzero(postings["term"].is_in(pl.Series(asked).implode()).to_numpy())
        self._term = np.searchsorted(asked, postings["term"].to_numpy()[self._asked])
        self._queries, self._terms = queries, len(asked)
        self._query_cells = (
            queries["document"].to_numpy(),
            np.searchsorted(asked, queries["term"].to_numpy()),
        )
        in_text = postings["FT"].to_numpy() > 0
        self._sizes = np.bincount(self._document[in_text], minlength=self._documents)
        totals = (
            postings.filter(in_text)
            .group_by("term", maintain_order=True)
            .agg(pl.len(), pl.col("FT").sum())
        )
        terms, frequencies, occurrences = (column.to_numpy() for column in totals)
        statistics = TermStatistics(terms, frequencies, occurrences, self._documents)
        self._factors = (
            *statistics.of_terms(postings["term"].to_numpy()),
            postings["place"].to_numpy(),
        )
        self._index = lru_cache(64)(self._build)
        self.gains = lru_cache(None)(self._gains)

    def share(self, text: Text) -> float:
        """Give the share of each document's postings that fills the size budget."""
        index = self._index(text)
        return index[2] if index else 0

    def _build(self, text: Text) -> tuple[sparse.csr_matrix, Array, float] | None:
        """Counts of the query terms, and documents' lengths. None if it cannot fit the budget."""
        tf, share = _weighted(self._postings, text.weights), 1.0
        if text.max_size:
            if not (share := self._largest_share(text, tf, text.max_size)):
                return None
            tf[self._pruned(text, tf, share)] = 0
        counts = sparse.csr_matrix(
            (tf[self._asked], (self._term, self._document[self._asked])),
            (self._terms, self._documents),
        )
        counts.eliminate_zeros()
        return counts, np.bincount(self._document, tf, self._documents).astype(np.float32), share

    def _budgets(self, text: Text, share: float) -> Array:
        jitter = np.arange(self._documents) * GOLDEN_RATIO % 1
        return budgets(share, text.least, self._sizes, jitter)

    def _largest_share(self, text: Text, tf: Array, max_size: float) -> float:
        """Find the largest share of each document that keeps the index within its size, or 0."""
        available = np.bincount(self._document[tf > 0], minlength=self._documents)
        totals = [np.minimum(self._budgets(text, share), available).sum() for share in SHARES]
        fits = np.array(totals) <= SAFETY * max_size * self._sizes.sum()
        return float(SHARES[fits].max(initial=0))

    def _pruned(self, text: Text, tf: Array, share: float) -> Array:
        """Find the postings that fall outside their document's budget."""
        offered = np.flatnonzero(tf)
        documents = self._document[offered]
        idf, burstiness, place = (factor[offered] for factor in self._factors)
        scores = pruning_score(
            tf[offered], idf, burstiness, place, (text.idf, text.burst, text.lead)
        )
        # One key sorts by document, and then best first.
        below_one = scores / (scores.max(initial=0) + 1)
        order = np.argsort(documents - below_one, kind="stable")
        postings, documents = offered[order], documents[order]
        first_of_document = bounds_of(np.bincount(documents, minlength=self._documents))
        rank = np.arange(len(postings)) - first_of_document[documents]
        return postings[rank >= self._budgets(text, share)[documents]]

    def _gains(self, point: Point) -> Array | None:
        """The measure by topic, turned so that more is better."""
        if not (index := self._index(point.text)):
            return None
        counts, lengths, _ = index
        indexed = max(int(np.count_nonzero(lengths)), 1)
        frequencies = np.diff(counts.indptr)
        norms = point.k1 * (1 - point.b + point.b * lengths * indexed / max(lengths.sum(), 1))
        saturated = counts.data / (counts.data + norms.astype(np.float32)[counts.indices])
        idf = np.log(1 + (indexed - frequencies + 0.5) / (frequencies + 0.5)).astype(np.float32)
        topic, term = self._query_cells
        queries = sparse.csr_matrix(
            (_weighted(self._queries, point.query) * idf[term], (topic, term)),
            (self._topics, self._terms),
        )
        scores = (
            queries @ sparse.csr_matrix((saturated, counts.indices, counts.indptr), counts.shape)
        ).toarray()
        values = apply_formula(self._measure, self._ranking(scores), self._ideal)
        return np.nan_to_num(values) * direction(self._measure)

    def _ranking(self, scores: Array) -> Ranking:
        topic, position, gain = (
            self._relevant[name].to_numpy() for name in ("number", "position", "gain")
        )
        own = scores[topic, position]
        scores.sort(axis=1)
        bounds = np.searchsorted(topic, np.arange(self._topics + 1))
        above = np.concatenate(
            [
                len(row) - np.searchsorted(row, own[a:b], "right")
                for row, a, b in zip(scores, bounds, bounds[1:], strict=False)
            ]
        )
        order = np.lexsort((above, topic))
        found = Ranking(topic[order], above[order] + 1, gain[order], self._topics)
        rank = np.maximum(found.rank, found.nth)  # documents that tie take turns
        kept = (own[order] > 0) & (rank <= self._depth)
        return Ranking(found.topic[kept], rank[kept], found.gain[kept], self._topics)


def _weighted(table: pl.DataFrame, weights: Weights) -> Array:
    total = np.zeros(len(table), np.float32)
    for name, weight in weights:
        if weight:
            total += np.float32(weight) * table[name].to_numpy().astype(np.float32)
    return total
