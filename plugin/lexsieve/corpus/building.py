"""Fills a store: reads the text into shards, and tags those that are new."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import msgspec
import numpy as np

from lexsieve.core.archive import write_arrays
from lexsieve.core.errors import LexsieveError, WorkerError
from lexsieve.core.locks import locked
from lexsieve.core.manifest import MANIFEST, fingerprint
from lexsieve.core.paths import is_url, storage_errors
from lexsieve.core.progress import progress
from lexsieve.core.workers import Workers
from lexsieve.corpus.shard import sharded
from lexsieve.corpus.store import ShardEntry, Store, StoreManifest, text_path
from lexsieve.data.document import Document
from lexsieve.tagging.tagger import load_tagger, pool_for

MANY_SHARDS = 8  # from here on, processes repay their start: threads wait for the reader's GIL
SHARD_FILE = re.compile(r"[0-9a-f]{32}\.(text|[0-9a-f]{8}\.tags)\.npz")


@contextmanager
def building(
    documents: Iterable[Document],
    folder: Path,
    tagger: str,
    workers: Workers = None,
) -> Iterator[Store]:
    """Tag what the folder lacks. The block runs as soon as all text has been read.

    Reading runs far ahead of tagging, so bad input is refused at once, and leaves nothing behind.
    """
    model = load_tagger(tagger)
    manifest = StoreManifest(tagger=tagger, tagger_identity=model.identity, fields=[], shards=[])
    store = Store(folder, manifest)
    unlisted = store.unlisted()
    with locked(folder):
        earlier = _file_names(folder)
        if MANIFEST in earlier:
            StoreManifest.read(folder)  # anything else is not ours to replace
        try:
            entries = _keep_text(documents, store, earlier)
            untagged = (entry for entry in entries if store.tags_path(entry).name not in earlier)
            first = list(islice(untagged, MANY_SHARDS))
            is_long = len(first) == MANY_SHARDS and not is_url(folder)
            with pool_for(tagger, workers, is_long) as (pool, _):
                jobs = [pool.submit(_tag, unlisted, entry) for entry in chain(first, untagged)]
                yield store
                with progress("Tagging", len(jobs)) as advance:
                    for job in jobs:
                        job.result()
                        advance(1)
        except WorkerError:
            raise
        except LexsieveError:
            _remove_shards(folder, lambda name: name not in earlier)
            raise
        manifest.write(folder)
        current = {entry.key for entry in manifest.shards}
        # Another tagger's tags for the current text may stay.
        _remove_shards(folder, lambda name: name.partition(".")[0] not in current)


def _file_names(folder: Path) -> set[str]:
    with storage_errors(folder):
        return {path.name for path in folder.iterdir()}


def _remove_shards(folder: Path, is_unwanted: Callable[[str], bool]) -> None:
    for name in _file_names(folder):
        if SHARD_FILE.fullmatch(name) and is_unwanted(name):
            with storage_errors(folder / name):
                (folder / name).unlink()


def _keep_text(
    documents: Iterable[Document], store: Store, earlier: set[str]
) -> Iterator[ShardEntry]:
    manifest = store.manifest
    with progress("Reading") as advance:
        for shard in sharded(documents):
            parts = {"catalogue": msgspec.json.encode(shard.catalogue), "text": shard.text}
            entry = ShardEntry(fingerprint(*parts.values()), len(shard.catalogue.ids))
            if (path := text_path(store.folder, entry.key)).name not in earlier:
                write_arrays(
                    path, {name: np.frombuffer(data, np.uint8) for name, data in parts.items()}
                )
            manifest.shards.append(entry)
            manifest.fields = sorted(shard.field_names.union(manifest.fields))
            advance(entry.documents)
            yield entry


def _tag(store: Store, entry: ShardEntry) -> None:
    tagger = load_tagger(store.manifest.tagger)
    if tagger.identity != store.manifest.tagger_identity:
        raise WorkerError(
            f"a worker has a different tagger, {tagger.identity}. Install the same versions everywhere."
        )
    tokens = tagger.tag(store.shard(entry).text)
    write_arrays(store.tags_path(entry), tokens._asdict())
