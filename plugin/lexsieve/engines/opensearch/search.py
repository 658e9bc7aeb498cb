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
HIT_PARTS = [
    f"responses.{part}"
    for part in ("status", "error", "timed_out", "_shards", "hits.hits._score", "hits.hits.fields")
]


@dataclass(frozen=True)
class Searcher:
    cluster: Cluster
    index: str
    documents: int
    template: Body
    is_sum: bool  # whether a document's score is a plain sum over the query's words

    def search(self, queries: Sequence[str], depth: int) -> Iterator[Hits]:
        for query, reply in zip(queries, self._replies(queries, depth), strict=True):
            too_long = "too_many" in json.dumps(reply.get("error", ""))
            if too_long and self.is_sum and self.documents <= MOST_HITS:
                yield self._summed(query, depth)
            else:
                yield self._hits(reply)

    def _summed(self, query: str, depth: int) -> Hits:
        """A cluster takes about 1,000 terms a query, but BM25 is a sum over terms."""
        words, scores = query.split(), np.zeros(self.documents)
        pieces = [
            " ".join(words[start : start + WORDS_AT_ONCE])
            for start in range(0, len(words), WORDS_AT_ONCE)
        ]
        for hits in map(self._hits, self._replies(pieces, self.documents)):
            scores[hits.documents] += hits.scores
        return best_hits(np.flatnonzero(scores), scores[scores > 0], depth)

    def _replies(self, queries: Sequence[str], depth: int) -> Iterator[Body]:
        ours = {
            "size": min(depth, MOST_HITS),
            "from": 0,
            "docvalue_fields": [POSITION],
            "stored_fields": "_none_",
            "track_total_hits": False,
        }
        kept = {
            key: value
            for key, value in self.template.items()
            if key in ("query", "sort", "rescore", "post_filter", "min_score", "collapse")
        }
        if not {"sort", "rescore"} & set(kept):
            ours |= {"sort": ["_score", POSITION]}

        def send(some: list[str]) -> list[Body]:
            lines = [line for query in some for line in (Body(), bodies.filled(kept, query) | ours)]
            return self.cluster.client.msearch(
                index=self.index,
                body=lines,
                filter_path=HIT_PARTS,
                search_type="dfs_query_then_fetch",
            )["responses"]

        for start in range(0, len(queries), SEARCHES_AT_ONCE):
            yield from self.cluster.ask_for_each(queries[start : start + SEARCHES_AT_ONCE], send)

    def _hits(self, reply: Body) -> Hits:
        if (
            "error" in reply
            or reply["timed_out"]
            or reply["_shards"]["successful"] < reply["_shards"]["total"]
        ):
            raise self.cluster.refusal(
                reply.get("error", "a search reached only some of the shards")
            )
        hits = reply.get("hits", {}).get("hits", [])
        # Under a team's own sort the order is the ranking, whatever the scores.
        scores = (
            -np.arange(len(hits)) if "sort" in self.template else [hit["_score"] for hit in hits]
        )
        return Hits(
            np.array([hit["fields"][POSITION][0] for hit in hits], int),
            np.array(scores, np.float32),
        )
