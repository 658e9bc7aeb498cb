"""Batched searches of one OpenSearch index, with every reply checked."""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.engines.base import Hits, NamedHits, best_hits
from lexsieve.engines.opensearch.bodies import Body
from lexsieve.engines.opensearch.client import Cluster, resting
from lexsieve.engines.opensearch.indexes import MOST_HITS
from lexsieve.engines.opensearch.templates import filled, ranking_part

POSITION = "lexsieve_position"
SEARCHES_AT_ONCE, WORDS_AT_ONCE = 20, 300
REPLY_PARTS = [
    *(f"responses.{part}" for part in ("status", "error", "timed_out", "_shards")),
    *(f"responses.hits.hits.{part}" for part in ("_id", "_score", "sort", "fields")),
]


@dataclass(frozen=True)
class Searcher:
    """Runs a team's template on one index, as the team does, and names the hits by their ids."""

    cluster: Cluster
    index: str
    template: Body
    is_live: bool = False  # and so must be left most of its time

    def search(self, queries: Sequence[str], depth: int) -> Iterator[Hits | NamedHits]:
        """Yield each query's best `depth` documents."""
        for reply in self._replies(self._body(), queries, depth):
            hits = self._hits(reply)
            yield NamedHits([hit["_id"] for hit in hits], self._scores(hits))

    def serve(self, query: str, depth: int) -> None:
        """Answer one query as an application would have it, with its stored text and highlights."""
        for reply in self._replies(self.template, [query], depth, may_rest=False):
            self._hits(reply)

    def _scores(self, hits: list[Body]) -> Array:
        """Give scores that keep the hits' order. Under a sort or a rescore, they may be minus ranks."""
        scores = [hit["_score"] for hit in hits]
        if "sort" in self.template or any(earlier < later for earlier, later in pairwise(scores)):
            ties = groupby(hits, lambda hit: hit.get("sort", hit["_score"]))
            scores = [-rank for rank, (_, tied) in enumerate(ties) for _ in tied]
        return np.array(scores, np.float32)

    def _body(self) -> Body:
        return ranking_part(self.template) | {"_source": False, "track_total_hits": False}

    def _replies(
        self, body: Body, queries: Sequence[str], depth: int, may_rest: bool = True
    ) -> Iterator[Body]:
        """Yield the cluster's reply to each query, asking for several at a time."""
        header, page = {"request_cache": False}, {"size": min(depth, MOST_HITS), "from": 0}
        options = {"max_concurrent_searches": 1} if self.is_live else {}

        def send(some: list[str]) -> list[Body]:
            lines = [line for query in some for line in (header, filled(body, query) | page)]
            with resting() if self.is_live and may_rest else nullcontext():
                return self.cluster.client.msearch(
                    index=self.index, body=lines, filter_path=REPLY_PARTS, **options
                )["responses"]

        for start in range(0, len(queries), SEARCHES_AT_ONCE):
            yield from self.cluster.ask_for_each(queries[start : start + SEARCHES_AT_ONCE], send)

    def _hits(self, reply: Body) -> list[Body]:
        """Give the hits of a reply, and refuse one that failed even in part."""
        if "error" in reply:
            raise self.cluster.refusal(reply["error"])
        shards = reply["_shards"]
        if reply["timed_out"] or shards["successful"] < shards["total"]:
            raise self.cluster.refusal("a search reached only some of the shards")
        return reply.get("hits", {}).get("hits", [])


@dataclass(frozen=True, kw_only=True)
class PositionSearcher(Searcher):
    """Searches an index whose documents hold their positions, which are quicker to get than ids."""

    documents: int

    def search(self, queries: Sequence[str], depth: int) -> Iterator[Hits]:
        is_sum = list(self.template) == ["query"] and "match" in self.template["query"]
        for query, reply in zip(queries, self._replies(self._body(), queries, depth), strict=True):
            too_long = "too_many" in json.dumps(reply.get("error", ""))
            if too_long and is_sum and self.documents <= MOST_HITS:
                yield self._summed(query, depth)
            else:
                yield self._positions(reply)

    def serve(self, query: str, depth: int) -> None:
        next(self.search([query], depth))

    def _body(self) -> Body:
        body = super()._body() | {"docvalue_fields": [POSITION], "stored_fields": "_none_"}
        return body if {"sort", "rescore"} & set(body) else body | {"sort": ["_score", POSITION]}

    def _summed(self, query: str, depth: int) -> Hits:
        """Search for a long query in pieces, and add up their scores.

        A cluster takes only about 1,000 terms a query, but BM25 is a sum over terms.
        """
        words, scores = query.split(), np.zeros(self.documents)
        pieces = [
            " ".join(words[start : start + WORDS_AT_ONCE])
            for start in range(0, len(words), WORDS_AT_ONCE)
        ]
        for hits in map(self._positions, self._replies(self._body(), pieces, self.documents)):
            scores[hits.documents] += hits.scores
        return best_hits(np.flatnonzero(scores), scores[scores > 0], depth)

    def _positions(self, reply: Body) -> Hits:
        hits = self._hits(reply)
        positions = np.array([hit["fields"][POSITION][0] for hit in hits], int)
        return Hits(positions, self._scores(hits))
