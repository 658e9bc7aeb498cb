"""The tagged store: text is tagged once, and every later stage reads it from here.

A shard's files are named after their content and the tagger, so a stopped build resumes and
nothing stale can be found.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import msgspec

from lexsieve.core.archive import read_archive
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import Manifest, damaged, fingerprint
from lexsieve.core.paths import as_path, is_url
from lexsieve.corpus.language import require_english
from lexsieve.corpus.shard import Catalogue, Shard, TaggedShard
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.duplicates import Repeats
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.tagging.tagger import load_tagger
from lexsieve.tagging.tokens import Tokens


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
        path = text_path(self.folder, entry.key)
        try:
            return msgspec.json.decode(
                read_archive(path, "catalogue")["catalogue"].tobytes(), type=Catalogue
            )
        except msgspec.DecodeError as error:
            raise damaged(path, error) from None

    def shard(self, entry: ShardEntry) -> Shard:
        return Shard(
            self.catalogue(entry),
            read_archive(text_path(self.folder, entry.key), "text")["text"].tobytes(),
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

    def text_bytes(self) -> int:
        return sum(
            text_path(self.folder, entry.key).stat().st_size for entry in self.manifest.shards
        )

    def ids(self) -> Iterator[str]:
        for entry in self.manifest.shards:
            yield from self.catalogue(entry).ids

    def has_descriptors(self) -> bool:
        return any(any(self.catalogue(entry).descriptors) for entry in self.manifest.shards)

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


def documents_of(
    paths: Sequence[FilePath], layout: Layout, repeats: Repeats = "refuse"
) -> Iterator[Document]:
    """Like `read_documents`, but a path may also be a store."""
    stores = {
        path: Store.open(path).documents() for path in paths if StoreManifest.is_in(as_path(path))
    }
    return read_documents([stores.get(path, path) for path in paths], layout, repeats)


def text_path(folder: Path, key: str) -> Path:
    return folder / f"{key}.text.npz"
