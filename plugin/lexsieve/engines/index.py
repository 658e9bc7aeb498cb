"""An index on disk: the engine's own files, the documents' ids, and a manifest."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self

import msgspec
import numpy as np
import polars as pl
import xxhash

from lexsieve.core.atomic import draft_of
from lexsieve.core.manifest import MANIFEST, Manifest, damaged, fingerprint
from lexsieve.data.ids import trec_ids
from lexsieve.data.run import Run
from lexsieve.engines.base import Batch, Engine, IndexSize
from lexsieve.engines.settings import EngineSettings

IDS = "lexsieve-ids.jsonl"
QUERIES_AT_ONCE, HITS_AT_ONCE = 100, 200_000


class IndexManifest(Manifest):
    KIND = "index"
    engine: str
    settings: EngineSettings
    variant: str
    key: str
    tagger: str = ""  # these three turn a query into what the index expects
    query_variant: str = "FT"
    one_spelling: bool = False  # whether the text had it, and so a query must
    documents: int = 0
    words: int = 0
    text_bytes: int = 0
    empty: int = 0
    postings: int = 0
    index_bytes: int = 0
    postings_bytes: int | None = None
    stored_bytes: int | None = None
    files: dict[str, str] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Index:
    folder: Path
    manifest: IndexManifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        index = cls(folder, IndexManifest.read(folder))
        if not index.is_whole():
            raise damaged(folder / MANIFEST, "some of the index's files are missing or changed")
        return index

    @classmethod
    def reuse_or_build(
        cls,
        engine: Engine,
        notes: Mapping[str, Any],
        text_key: Any,
        batches: Iterable[Batch],
        folder: Path,
    ) -> Self:
        """`text_key` stands for the text of `batches`, which are only read if it has changed."""
        key = fingerprint(
            engine.name, engine.version() or uuid.uuid4(), engine.index_settings(), text_key
        )
        manifest = IndexManifest(engine=engine.name, settings=engine.settings, key=key, **notes)
        if IndexManifest.is_in(folder):
            found = cls(
                folder,
                msgspec.structs.replace(
                    IndexManifest.read(folder), settings=engine.settings, **notes
                ),
            )
            if found.manifest.key == key and found.is_whole() and engine.holds(folder):
                found.manifest.write(folder)  # `search` ranks as the latest study did
                return found
            engine.discard(folder)
        with draft_of(folder) as draft, tempfile.TemporaryFile(dir=folder.parent) as ids:
            draft.mkdir()
            size = engine.build(_counted(batches, manifest, ids), draft)
            manifest = msgspec.structs.replace(manifest, **IndexSize(*size)._asdict())
            ids.seek(0)
            with (draft / IDS).open("wb") as file:
                shutil.copyfileobj(ids, file)
            manifest.files = _digests(draft)
            manifest.write(draft)
        return cls(folder, manifest)

    def is_whole(self) -> bool:
        return self.manifest.files.items() <= _digests(self.folder).items()

    def documents(self) -> pl.DataFrame:
        """Id, descriptors and labels, by position."""
        schema = {
            "id": pl.String(),
            "descriptors": pl.List(pl.String),
            "labels": pl.List(pl.String),
        }
        return pl.read_ndjson((self.folder / IDS).read_bytes(), schema=schema)

    def run(
        self, engine: Engine, queries: Mapping[str, str], depth: int, own_ids: Collection[str] = ()
    ) -> Iterator[Run]:
        """Search for each topic's query, and give the run in parts of a bounded size.

        `own_ids` are the topics that must not find the document of their own id.
        """
        ids = trec_ids(self.documents()["id"])
        own = set(own_ids)
        others = ((topic, query) for topic, query in queries.items() if topic not in own)
        for part in _in_parts(others, depth):
            yield Run.ranked(self._hits(engine, part, depth, ids))
        for part in _in_parts((pair for pair in queries.items() if pair[0] in own), depth):
            hits = self._hits(engine, part, depth + 1, ids).filter(pl.col("topic") != pl.col("doc"))
            yield Run(Run.ranked(hits).table.filter(pl.col("rank") <= depth))

    def _hits(
        self, engine: Engine, queries: Mapping[str, str], depth: int, ids: pl.Series
    ) -> pl.DataFrame:
        texts = list(queries.values())
        hits = [
            found
            for start in range(0, len(texts), QUERIES_AT_ONCE)
            for found in engine.search(self.folder, texts[start : start + QUERIES_AT_ONCE], depth)
        ]
        topic = np.repeat(np.arange(len(hits)), [len(found.documents) for found in hits])
        documents = np.concatenate([np.asarray(found.documents, np.int64) for found in hits])
        columns = {
            "topic": pl.Series(list(queries)).gather(topic),
            "doc": ids.gather(documents),
            "score": np.concatenate([np.asarray(found.scores, np.float32) for found in hits]),
        }
        return pl.DataFrame(columns)


def _in_parts(queries: Iterator[tuple[str, str]], depth: int) -> Iterator[dict[str, str]]:
    while part := dict(islice(queries, max(HITS_AT_ONCE // depth, 1))):
        yield part


def _counted(batches: Iterable[Batch], manifest: IndexManifest, ids: IO[bytes]) -> Iterator[Batch]:
    for batch in batches:
        manifest.documents += len(batch.ids)
        manifest.words += int(batch.words.sum())
        manifest.text_bytes += sum(len(text.encode()) for text in batch.contents)
        manifest.empty += int((batch.words == 0).sum())
        rows: list[dict[str, Any]] = [{"id": name} for name in batch.ids]
        for row, labels in zip(rows, batch.descriptors or (), strict=False):
            row |= {"descriptors": list(labels), "labels": list(labels.values())}
        ids.write(msgspec.json.Encoder().encode_lines(rows))
        yield batch


def _digests(folder: Path) -> dict[str, str]:
    digests = {}
    for path in folder.rglob("*"):
        if path.is_file() and path.name != MANIFEST:
            with path.open("rb") as file:
                digests[path.relative_to(folder).as_posix()] = hashlib.file_digest(
                    file, xxhash.xxh3_64
                ).hexdigest()
    return digests
