"""Batched searches of one OpenSearch index, with every reply checked."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lexsieve.engines.base import Hits, best_hits
from lexsieve.engines.opensearch import bodies
from lexsieve.engines.opensearch.bodies import MOST_HITS, POSITION, Body
from lexsieve.engines.opensearch.client import Cluster

SEARCHES_AT_ONCE, WORDS_AT_ONCE = 20, 300
TEMPLATE_KEYS = ("query", "sort", "rescore", "post_filter", "min_score", "collapse")
HIT_PARTS = [
    f"responses.{part}"
    for part in ("status", "error", "timed_out", "_shards", "hits.hits._score", "hits.hits.fields")
]


@dataclass(frozen=True)
class Searcher:
    """Runs a query template on one index, which holds this many `documents`."""

    cluster: Cluster
    index: str
    documents: int
    template: Body
    is_sum: bool  # whether a document's score is a plain sum over the query's words

    def search(self, queries: Sequence[str], depth: int) -> Iterator[Hits]:
        """Yield each query's best `depth` documents."""
        for query, reply in zip(queries, self._replies(queries, depth), strict=True):
            too_long = "too_many" in json.dumps(reply.get("error", ""))
            if too_long and self.is_sum and self.documents <= MOST_HITS:
                yield self._summed(query, depth)
            else:
                yield self._hits(reply)

    def _summed(self, query: str, depth: int) -> Hits:
        """Search for a long query in pieces, and add up their scores.

        A cluster takes only about 1,000 terms a query, but BM25 is a sum over terms.
        """
        words, scores = query.split(), np.zeros(self.documents)
        pieces = [
            " ".join(words[start : start + WORDS_AT_ONCE])
            for start in range(0, len(words), WORDS_AT_ONCE)
        ]
        for hits in map(self._hits, self._replies(pieces, self.documents)):
            scores[hits.documents] += hits.scores
        return best_hits(np.flatnonzero(scores), scores[scores > 0], depth)

    def _replies(self, queries: Sequence[str], depth: int) -> Iterator[Body]:
        """Yield the cluster's reply to each query, asking for several at a time."""
        ours = {
            "size": min(depth, MOST_HITS),
            "from": 0,
            "docvalue_fields": [POSITION],
            "stored_fields": "_none_",
            "track_total_hits": False,
        }
        kept = {key: value for key, value in self.template.items() if key in TEMPLATE_KEYS}
        if not {"sort", "rescore"} & set(kept):
            ours |= {"sort": ["_score", POSITION]}

        def send(some: list[str]) -> list[Body]:
            searches = [bodies.filled(kept, query) | ours for query in some]
            empty_header = Body()
            lines = [line for search in searches for line in (empty_header, search)]
            return self.cluster.client.msearch(
                index=self.index,
                body=lines,
                filter_path=HIT_PARTS,
                search_type="dfs_query_then_fetch",
            )["responses"]

        for start in range(0, len(queries), SEARCHES_AT_ONCE):
            yield from self.cluster.ask_for_each(queries[start : start + SEARCHES_AT_ONCE], send)

    def _hits(self, reply: Body) -> Hits:
        """Read the hits of a reply, and refuse one that failed even in part."""
        if "error" in reply:
            raise self.cluster.refusal(reply["error"])
        shards = reply["_shards"]
        if reply["timed_out"] or shards["successful"] < shards["total"]:
            raise self.cluster.refusal("a search reached only some of the shards")
        hits = reply.get("hits", {}).get("hits", [])
        positions = [hit["fields"][POSITION][0] for hit in hits]
        scores = [hit["_score"] for hit in hits]
        if "sort" in self.template:  # a team's own order is the ranking, whatever the scores
            scores = [-rank for rank in range(len(hits))]
        return Hits(np.array(positions, int), np.array(scores, np.float32))
