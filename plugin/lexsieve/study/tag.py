"""The public call that tags documents into a store."""

from typing import Any

from lexsieve.core.inputs import FilePath
from lexsieve.core.paths import as_path
from lexsieve.core.workers import Workers
from lexsieve.corpus.store import Store
from lexsieve.data.layout import Layout
from lexsieve.study.collection import Collection, Documents
from lexsieve.study.definition import settings_of
from lexsieve.study.placement import check_store_folder


def tag(
    documents: Documents,
    out: FilePath,
    *,
    tagger: str | None = None,
    workers: Workers = None,
    **layout: Any,
) -> Store:
    """Tag documents into a store at `out`. A build that was stopped goes on where it was."""
    collection = Collection(documents, settings_of(Layout, layout), tagger, workers)
    check_store_folder(out, collection.paths())
    return collection.new_store(as_path(out))
