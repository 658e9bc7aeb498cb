"""A team's own index, which is only ever read."""

import contextlib
from collections.abc import Iterator

from lexsieve.core.errors import LexsieveError, some
from lexsieve.data.size import LiveSize
from lexsieve.engines.added_fields import ID, ROUTING
from lexsieve.engines.opensearch.bodies import Body
from lexsieve.engines.opensearch.client import Cluster, resting
from lexsieve.engines.opensearch.mappings import copy_of
from lexsieve.engines.opensearch.size import primary_segments
from lexsieve.io.values import Row

PAGE = 500
PAGE_KEPT_FOR = "10m"  # a slow tagger must get through a few shards in this time


class LiveIndex:
    """The index of this name, or the one that an alias of this name stands for."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster, self.name = cluster, name
        found = cluster.ask(cluster.client.indices.get, index=name, ignore=404)
        if not found or found.get("status") == 404:
            raise LexsieveError(f"{cluster.url} has no index {name!r}. Check --from-index.")
        if len(found) > 1:
            raise LexsieveError(
                f"{name!r} stands for several indexes: {some(found)}. Give --from-index one of those indexes."
            )
        (body,) = found.values()
        if "filter" in body.get("aliases", {}).get(name, {}):
            raise LexsieveError(
                f"the alias {name!r} shows only a part of {some(found)}, so a copy would score "
                "differently. Give --from-index that index, and put the filter in the template."
            )
        self.mapping = copy_of(body, f"the index {name}")
        self._source: Body = self.mapping["mappings"].get("_source", {})
        if self._source.get("enabled") is False:
            raise LexsieveError(
                f"the index {name} keeps no _source. Give the documents as files, with --mapping."
            )

    @property
    def keeps_whole_rows(self) -> bool:
        return not (self._source.get("includes") or self._source.get("excludes"))

    def rows(self) -> Iterator[Row]:
        """Yield every row as of now, a page at a time."""
        cluster, client = self._cluster, self._cluster.client
        first_page = {"size": PAGE, "sort": ["_doc"]}
        reply = cluster.ask(client.search, index=self.name, body=first_page, scroll=PAGE_KEPT_FOR)
        try:
            while hits := reply["hits"]["hits"]:
                for hit in hits:
                    yield {key: hit[key] for key in (ID, ROUTING) if key in hit} | hit["_source"]
                with resting():
                    body = {"scroll_id": reply["_scroll_id"], "scroll": PAGE_KEPT_FOR}
                    reply = cluster.ask(client.scroll, body=body)
        finally:
            with contextlib.suppress(LexsieveError):  # it expires in any case
                cluster.ask(client.clear_scroll, body={"scroll_id": [reply["_scroll_id"]]})

    def size(self) -> LiveSize:
        documents = self._cluster.ask(self._cluster.client.count, index=self.name)["count"]
        index_bytes = sum(map(sum, primary_segments(self._cluster, self.name)))
        return LiveSize(0, index_bytes, documents=documents)
