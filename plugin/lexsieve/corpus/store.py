"""The tagged store: text is tagged once, and every later stage reads it from here.

A shard's files are named after their content and the tagger, so a stopped build resumes and
nothing stale can be found.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import msgspec

from lexsieve.core.archive import read_archive
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import Manifest, damaged, fingerprint
from lexsieve.core.paths import as_path, is_url
from lexsieve.corpus.shard import Catalogue, Shard, TaggedShard
from lexsieve.data.document import Document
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
    """Tagged documents on disk. Iterating gives its shards, and `len` the number of documents.

    Attributes:
        folder: Where it is, as a path or an fsspec URL.
        manifest: Its tagger, its fields and its shards.
    """

    folder: Path
    manifest: StoreManifest

    @classmethod
    def open(cls, folder: FilePath) -> Self:
        """Open the store that `tag` wrote to this path or URL."""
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
        """Give a copy to send with each task: without its list of shards, and at an absolute path."""
        folder = self.folder if is_url(self.folder) else self.folder.resolve()
        return Store(folder, msgspec.structs.replace(self.manifest, shards=[]))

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
        """Give the documents in order, without their tags."""
        for entry in self.manifest.shards:
            yield from self.shard(entry).documents()


def text_path(folder: Path, key: str) -> Path:
    return folder / f"{key}.text.npz"
