"""How large an OpenSearch index is."""

from collections.abc import Collection

from lexsieve.data.size import IndexSize
from lexsieve.engines.added_fields import ROUTING
from lexsieve.engines.opensearch.client import Cluster

STORED_FILES = ("fdt", "fdx", "fdm")
# Statistics by file type are wrong for postings where a `completion` field has files of the same
# types. So postings are whatever is not one of these.
OTHER_FILES = (
    *("dvd", "dvm", "nvd", "nvm", "kdd", "kdi", "kdm", "tvd", "tvx", "tvm"),
    *("vec", "vex", "vem", "vemf", "fnm", "si", "liv"),
)


def primary_segments(cluster: Cluster, index: str) -> list[list[int]]:
    """Give the bytes of each segment that is searched, for each primary shard."""
    (own,) = cluster.ask(cluster.client.indices.segments, index=index)["indices"].values()
    return [
        [segment["size_in_bytes"] for segment in copy["segments"].values() if segment["search"]]
        for copies in own["shards"].values()
        for copy in copies
        if copy["routing"]["primary"]
    ]


def index_size(cluster: Cluster, index: str, fields: Collection[str], is_whole: bool) -> IndexSize:
    """Measure an index's postings in `fields`, and its bytes.

    Stored fields count towards the bytes only if it `is_whole`, and are then also given apart.
    """
    shards = primary_segments(cluster, index)
    postings = sum(_postings(cluster, index, n, fields) for n in range(len(shards)) if fields)
    statistics = cluster.ask(
        cluster.client.indices.stats,
        index=index,
        metric="segments",
        include_segment_file_sizes=True,
    )
    files = statistics["_all"]["primaries"]["segments"]["file_sizes"]
    stored, other = (
        sum(files[kind]["size_in_bytes"] for kind in kinds if kind in files)
        for kinds in (STORED_FILES, OTHER_FILES)
    )
    total = sum(map(sum, shards))
    if is_whole:
        return IndexSize(postings, total, total - stored - other, stored)
    return IndexSize(postings, total - stored)


def _postings(cluster: Cluster, index: str, shard: int, fields: Collection[str]) -> int:
    """Count one shard's postings in these fields."""
    where = {"preference": f"_shards:{shard}"}
    first = cluster.ask(cluster.client.search, index=index, size=1, _source=False, **where)
    if not (hits := first["hits"]["hits"]):
        return 0
    if ROUTING in hits[0]:  # the mapping may require one
        where = {"routing": hits[0][ROUTING]}
    # The term vectors of any made-up document come with their fields' statistics.
    probe = {"doc": dict.fromkeys(fields, "7 lexsieve"), "field_statistics": True}
    vectors = cluster.ask(cluster.client.termvectors, index=index, body=probe, **where)
    own = (vectors["term_vectors"].get(name, {}).get("field_statistics", {}) for name in fields)
    return sum(max(statistics.get("sum_doc_freq", 0), 0) for statistics in own)
