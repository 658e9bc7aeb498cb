"""How large an OpenSearch index is."""

from collections.abc import Collection

from lexsieve.data.size import IndexSize
from lexsieve.engines.opensearch.client import Cluster

STORED_FILES = ("fdt", "fdx", "fdm")
POSTINGS_FILES = ("tim", "tip", "tmd", "doc", "pos", "pay", "psm")


def index_size(
    cluster: Cluster, index: str, shards: int, fields: Collection[str], with_stored: bool
) -> IndexSize:
    """Measure an index's postings in `fields`, and its bytes.

    Stored fields count towards the bytes only `with_stored`, and are then also given apart.
    """
    postings = sum(_postings(cluster, index, shard, fields) for shard in range(shards) if fields)
    stats = cluster.ask(
        cluster.client.indices.stats,
        index=index,
        metric="segments",
        include_segment_file_sizes=True,
    )
    sizes = stats["_all"]["primaries"]["segments"]["file_sizes"]
    files = {kind: size["size_in_bytes"] for kind, size in sizes.items()}
    stored = sum(files.get(kind, 0) for kind in STORED_FILES)
    if with_stored:
        inverted = sum(files.get(kind, 0) for kind in POSTINGS_FILES)
        return IndexSize(postings, sum(files.values()), inverted, stored)
    return IndexSize(postings, sum(files.values()) - stored)


def _postings(cluster: Cluster, index: str, shard: int, fields: Collection[str]) -> int:
    """Count one shard's postings in these fields."""
    # The term vectors of any made-up document come with their fields' statistics.
    probe = {"doc": dict.fromkeys(fields, "7 lexsieve"), "field_statistics": True}
    vectors = cluster.ask(
        cluster.client.termvectors, index=index, body=probe, preference=f"_shards:{shard}"
    )
    statistics = [field.get("field_statistics", {}) for field in vectors["term_vectors"].values()]
    counts = [each.get("sum_doc_freq", 0) for each in statistics]
    return sum(count for count in counts if count > 0)
