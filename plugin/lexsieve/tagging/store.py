"""The tagged store: text is tagged once, and every later stage reads it from here.

A shard's files are named after their content and the tagger, so a stopped build resumes and
nothing stale can be found.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.errors import LexsieveError, WorkerError
from lexsieve.core.locks import locked
from lexsieve.core.manifest import MANIFEST, Manifest, damaged, fingerprint
from lexsieve.core.paths import as_path, is_url
from lexsieve.core.progress import progress
from lexsieve.core.workers import Workers
from lexsieve.formats.document import Document, Layout
from lexsieve.formats.documents import read_documents
from lexsieve.formats.source import FilePath
from lexsieve.tagging.language import require_english
from lexsieve.tagging.shard import Catalogue, Shard, TaggedShard, Tokens, batched
from lexsieve.tagging.tagger import load_tagger, pool_for

MANY_SHARDS = 8  # from here on, processes repay their start: threads wait for the reader's GIL
SHARD_FILE = re.compile(r"[0-9a-f]{32}\.(text|[0-9a-f]{8}\.tags)\.npz")


class ShardEntry(msgspec.Struct):
    key: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]
    documents: int


class StoreManifest(Manifest):
    KIND = "tagged store"
    tagger: str
    tagger_identity: str
    fields: list[str]
    shards: list[ShardEntry]


@dataclass(frozen=True)
class Store:
    folder: Path
    manifest: StoreManifest

    @classmethod
    def open(cls, folder: FilePath) -> Self:
        return cls(as_path(folder), StoreManifest.read(as_path(folder)))

    def __len__(self) -> int:
        return sum(entry.documents for entry in self.manifest.shards)

    def __iter__(self) -> Iterator[TaggedShard]:
        return map(self.tagged_shard, self.manifest.shards)

    @property
    def key(self) -> str:
        return fingerprint(self.manifest.tagger_identity, self.manifest.shards)

    def catalogue(self, entry: ShardEntry) -> Catalogue:
        path = _text_path(self.folder, entry.key)
        try:
            return msgspec.json.decode(
                read_archive(path, "catalogue")["catalogue"].tobytes(), type=Catalogue
            )
        except msgspec.DecodeError as error:
            raise damaged(path, error) from None

    def shard(self, entry: ShardEntry) -> Shard:
        return Shard(
            self.catalogue(entry),
            read_archive(_text_path(self.folder, entry.key), "text")["text"].tobytes(),
        )

    def tagged_shard(self, entry: ShardEntry) -> TaggedShard:
        shard = self.shard(entry)
        return TaggedShard(
            shard.catalogue,
            shard.text,
            Tokens(**read_archive(self.tags_path(entry), *Tokens._fields)),
        )

    def tags_path(self, entry: ShardEntry) -> Path:
        return (
            self.folder / f"{entry.key}.{fingerprint(self.manifest.tagger_identity)[:8]}.tags.npz"
        )

    def unlisted(self) -> "Store":
        """Small enough to send with each task, and at a path that holds in any process."""
        folder = self.folder if is_url(self.folder) else self.folder.resolve()
        return Store(folder, msgspec.structs.replace(self.manifest, shards=[]))

    def require_english(self) -> None:
        entries = self.manifest.shards
        require_english(map(self.shard, entries[:: len(entries) // 8 + 1]))

    def documents(self) -> Iterator[Document]:
        for entry in self.manifest.shards:
            yield from self.shard(entry).documents()


def existing_store(paths: Sequence[FilePath], tagger: str | None) -> Store | None:
    """The store that `paths` names, if it can serve as it is."""
    if len(paths) == 1 and StoreManifest.is_in(as_path(paths[0])):
        store = Store.open(paths[0])
        if tagger is None or load_tagger(tagger).identity == store.manifest.tagger_identity:
            return store
    return None


def documents_of(paths: Sequence[FilePath], layout: Layout) -> Iterator[Document]:
    """Like `read_documents`, but a path may also be a store."""
    stores = {
        path: Store.open(path).documents() for path in paths if StoreManifest.is_in(as_path(path))
    }
    return read_documents([stores.get(path, path) for path in paths], layout)


def build_store(
    documents: Iterable[Document],
    folder: Path,
    tagger: str,
    workers: Workers = None,
    check: Callable[[Store], None] = lambda store: None,
) -> Store:
    """Tag what the folder lacks. `check` sees the store as soon as all its text has been read.

    Reading runs far ahead of tagging, so bad input is refused at once, and leaves nothing behind.
    """
    model = load_tagger(tagger)
    manifest = StoreManifest(tagger=tagger, tagger_identity=model.identity, fields=[], shards=[])
    store = Store(folder, manifest)
    unlisted = store.unlisted()
    with locked(folder):
        if (folder / MANIFEST).exists():
            StoreManifest.read(folder)  # anything else is not ours to replace
        earlier = set(_shard_files(folder))
        try:
            untagged = (e for e in _keep_text(documents, store) if not store.tags_path(e).exists())
            first = list(islice(untagged, MANY_SHARDS))
            is_long = len(first) == MANY_SHARDS and not is_url(folder)
            with pool_for(tagger, workers, is_long) as (pool, _):
                jobs = [pool.submit(_tag, unlisted, entry) for entry in chain(first, untagged)]
                check(store)
                with progress("Tagging", len(jobs)) as advance:
                    for job in jobs:
                        job.result()
                        advance(1)
        except WorkerError:
            raise
        except LexsieveError:
            for path in set(_shard_files(folder)) - earlier:
                path.unlink()
            raise
        manifest.write(folder)
        current = {entry.key for entry in manifest.shards}
        for path in _shard_files(folder):
            if path.name.partition(".")[0] not in current:  # another tagger's tags may stay
                path.unlink()
    return store


def _shard_files(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if SHARD_FILE.fullmatch(path.name)]


def _keep_text(documents: Iterable[Document], store: Store) -> Iterator[ShardEntry]:
    manifest = store.manifest
    with progress("Reading") as advance:
        for batch in batched(documents):
            shard = Shard.of(batch)
            parts = {"catalogue": msgspec.json.encode(shard.catalogue), "text": shard.text}
            entry = ShardEntry(fingerprint(*parts.values()), len(batch))
            if not (path := _text_path(store.folder, entry.key)).exists():
                write_arrays(
                    path, {name: np.frombuffer(data, np.uint8) for name, data in parts.items()}
                )
            manifest.shards.append(entry)
            manifest.fields = sorted(set(manifest.fields).union(*shard.catalogue.fields))
            advance(len(batch))
            yield entry


def _tag(store: Store, entry: ShardEntry) -> None:
    tagger = load_tagger(store.manifest.tagger)
    if tagger.identity != store.manifest.tagger_identity:
        raise WorkerError(
            f"a worker has the tagger {tagger.identity}. Install the same versions everywhere."
        )
    tokens = tagger.tag(store.shard(entry))
    write_arrays(store.tags_path(entry), tokens._asdict())


def _text_path(folder: Path, key: str) -> Path:
    return folder / f"{key}.text.npz"
