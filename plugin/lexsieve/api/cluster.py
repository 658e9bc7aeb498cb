"""The call that looks after lexsieve's indexes in an OpenSearch cluster."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from lexsieve.core.errors import LexsieveError
from lexsieve.core.settings import ENGINE, Given, Settings, takes
from lexsieve.engines.opensearch.settings import Url

if TYPE_CHECKING:
    from lexsieve.engines.opensearch.indexes import OurIndex


@dataclass(frozen=True)
class IndexesArguments(Settings):
    url: Url = None
    delete: Annotated[
        str | None,
        ENGINE("Delete the indexes whose names match this pattern; * matches any text.", "PATTERN"),
    ] = None


@takes(IndexesArguments)
def indexes(arguments: IndexesArguments, given: Given) -> list["OurIndex"]:
    """List the indexes that studies have made in a cluster, or delete some and list those.

    No other index is ever listed or deleted.
    """
    from lexsieve.engines.opensearch.client import Cluster
    from lexsieve.engines.opensearch.indexes import delete, ours

    cluster = Cluster(arguments.url)
    with cluster.client:
        if arguments.delete is None:
            return ours(cluster)
        found = ours(cluster, arguments.delete)
        if not found and "*" not in arguments.delete:
            raise LexsieveError(f"lexsieve made no index {arguments.delete!r} at {cluster.url}.")
        for index in found:
            delete(cluster, index.name)
        return found
