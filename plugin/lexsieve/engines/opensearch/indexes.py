"""The indexes that lexsieve makes in a cluster. Nothing here touches any other."""

import contextlib
import re
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

import psutil

from lexsieve.core.errors import LexsieveError
from lexsieve.engines.opensearch.bodies import Body
from lexsieve.engines.opensearch.client import Cluster, GatewayError, NoAnswerError
from lexsieve.engines.opensearch.mappings import NO_PIPELINE, PIPELINES
from lexsieve.engines.opensearch.size import primary_segments

PREFIX = "lexsieve-"
LONGEST_LABEL = 120
MOST_HITS = 1_000_000
# A copy is built once, searched deeply, and has no effect on anything else.
OF_A_COPY = {
    "refresh_interval": -1,
    "max_result_window": MOST_HITS,
    "write.wait_for_active_shards": 1,
    **dict.fromkeys(PIPELINES, NO_PIPELINE),
}
REPLICA_SETTINGS = ("auto_expand_replicas", "number_of_search_replicas")
COPIES_NEEDED = re.compile(r"multiple of total awareness attributes \[(\d+)\]")
MERGE_ATTEMPTS, LONGEST_MERGE, MERGE_PAUSE = 3, 86_400, 1
ONE_MERGE_AT_A_TIME = threading.Lock()  # a node would queue the others, and that looks like idling


class OurIndex(NamedTuple):
    """An index that a study made in a cluster.

    Attributes:
        name: It says who made it, and for which study and variant.
        documents: How many it has.
        bytes: Its size, with any replicas.
        created: When, in UTC.
    """

    name: str
    documents: int
    bytes: int
    created: datetime


@contextmanager
def created(cluster: Cluster, mapping: Body, label: str) -> Iterator[str]:
    """Create an index that bears our mark, and give its name. If the block fails, it is deleted."""
    words = re.findall("[a-z0-9]+", f"{psutil.Process().username()} {label}".lower())
    name = f"{PREFIX}{'-'.join(words)[:LONGEST_LABEL]}-{uuid.uuid4().hex[:8]}"
    own = {key: value for key, value in mapping["settings"].items() if key not in REPLICA_SETTINGS}
    mappings = mapping["mappings"] | {"_meta": _mark(name)}

    def create(replicas: int) -> None:
        settings = {"number_of_shards": 1, **own, **OF_A_COPY, "number_of_replicas": replicas}
        body = {"settings": settings, "mappings": mappings}
        cluster.ask(cluster.client.indices.create, index=name, body=body)

    try:
        try:
            create(replicas=0)
        except LexsieveError as error:
            if not (copies := COPIES_NEEDED.search(str(error))):
                raise
            create(int(copies[1]) - 1)
        yield name
    except BaseException:
        with contextlib.suppress(LexsieveError):
            delete(cluster, name)
        raise


def merge(cluster: Cluster, name: str) -> None:
    """Merge each shard to one segment. A gateway may give up on the request, which goes on."""
    indices = cluster.client.indices
    cluster.ask(indices.refresh, index=name)
    with ONE_MERGE_AT_A_TIME:
        for attempts_left in reversed(range(MERGE_ATTEMPTS)):
            try:
                cluster.ask(
                    indices.forcemerge,
                    index=name,
                    max_num_segments=1,
                    request_timeout=LONGEST_MERGE,
                )
                break
            except NoAnswerError as error:
                if _ends_merged(cluster, name) and isinstance(error, GatewayError):
                    break
                if not attempts_left:
                    raise
    cluster.ask(indices.refresh, index=name)
    cluster.ask(indices.flush, index=name)


def _ends_merged(cluster: Cluster, name: str) -> bool:
    """Wait until an index is no longer merging, and tell whether each shard is then one segment."""
    indices, is_merging = cluster.client.indices, True
    while is_merging:
        time.sleep(MERGE_PAUSE)
        statistics = cluster.ask(indices.stats, index=name, metric="merge")
        is_merging = statistics["_all"]["total"]["merges"]["current"] > 0
    cluster.ask(indices.refresh, index=name)
    return all(len(sizes) <= 1 for sizes in primary_segments(cluster, name))


def ours(cluster: Cluster, pattern: str = "*") -> list[OurIndex]:
    """List the indexes whose names fit a pattern, of those that have our prefix and our mark."""
    found = cluster.ask(cluster.client.indices.get, index=PREFIX + "*", expand_wildcards="open")
    statistics = cluster.ask(cluster.client.indices.stats, index=PREFIX + "*", metric="docs,store")
    return [
        OurIndex(
            name,
            own["primaries"]["docs"]["count"],
            own["total"]["store"]["size_in_bytes"],
            datetime.fromtimestamp(int(body["settings"]["index"]["creation_date"]) // 1000, UTC),
        )
        for name, body in sorted(found.items())
        if _is_ours(name, body) and fnmatchcase(name, pattern)
        if (own := statistics["indices"].get(name))
    ]


def delete(cluster: Cluster, name: str) -> None:
    """Delete an index, but only if it has our prefix and bears our mark under this very name."""
    if name.startswith(PREFIX):
        found = cluster.ask(cluster.client.indices.get_mapping, index=name, ignore=404)
        if _is_ours(name, found.get(name, {})):
            cluster.ask(cluster.client.indices.delete, index=name)


def _is_ours(name: str, body: Body) -> bool:
    return name.startswith(PREFIX) and body.get("mappings", {}).get("_meta") == _mark(name)


def _mark(name: str) -> Body:
    return {"made_by": "lexsieve", "name": name}
