"""An index on disk: the engine's own files, the documents' ids, and a manifest."""

import hashlib
import shutil
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import polars as pl
import xxhash

from lexsieve.core.atomic import draft_of
from lexsieve.core.manifest import (
    MANIFEST,
    Manifest,
    check_removable,
    damaged,
    files_in,
    fingerprint,
)
from lexsieve.core.timing import Timed
from lexsieve.data.ids import trec_ids
from lexsieve.data.run import Run
from lexsieve.data.size import IndexSize
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.engines.base import Batch, Engine, NamedHits

IDS, VOCABULARY = "lexsieve-ids.jsonl", "lexsieve-vocabulary.json"
QUERIES_AT_ONCE, HITS_AT_ONCE = 100, 200_000


class IndexManifest(Manifest):
    KIND = "index"
    FORMAT = 2
    engine: str
    settings: dict[str, Any]  # the engine's, where they differ from its defaults
    key: str
    size: IndexSize
    files: dict[str, str]  # each with its digest
    rewriter: dict[str, Any]  # the settings of a Rewriter that turns a query into what it expects
    is_weighted: bool = False
    state: Any = None  # the engine's
    structures: Sequence[str] = ()  # such as positions

    @classmethod
    def upgraded(cls, content: dict[str, Any]) -> Self:
        """Format 1 had the sizes and the Rewriter's settings among its own fields."""
        rewriter = {
            name: content.get(name) or None for name in ("variant", "query_variant", "tagger")
        }
        changes = {
            "settings": {
                name: value for name, value in content["settings"].items() if value is not None
            },
            "size": content,
            "rewriter": rewriter | {"keep_spelling": True},
        }
        return msgspec.convert(content | changes, cls)


@dataclass(frozen=True)
class Index:
    folder: Path
    manifest: IndexManifest
    seconds: float | None = None  # that the engine took, if it has just been built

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
        rewriter: dict[str, Any],
        text_key: str,
        batches: Iterable[Batch],
        folder: Path,
        anew: bool = False,
        vocabulary: Vocabulary | None = None,
    ) -> Self:
        """Give the index of these batches, which are only read if `text_key` or the engine changed.

        `anew` builds it in any case. The `vocabulary` is that of the batches' descriptors.
        """
        version, structures = engine.version() or uuid.uuid4(), sorted(engine.structures)
        key = fingerprint(engine.name, version, engine.index_settings(), structures, text_key)
        notes: dict[str, Any] = {
            "settings": engine.settings.changed(),
            "rewriter": rewriter,
            "is_weighted": engine.is_weighted,
            "state": engine.state(),
            "structures": structures,
        }
        if IndexManifest.is_in(folder):
            found = cls(folder, msgspec.structs.replace(IndexManifest.read(folder), **notes))
            if not anew and found.manifest.key == key and found.is_whole() and engine.holds(folder):
                found.manifest.write(folder)  # `search` ranks as the latest study did
                return found
            check_removable(folder, found.manifest.files)
            engine.discard(folder)
        with draft_of(folder) as draft:
            draft.mkdir()
            size, seconds = _build(engine, batches, draft)
            if vocabulary:
                (draft / VOCABULARY).write_bytes(vocabulary.to_json())
            manifest = IndexManifest(
                engine=engine.name, key=key, size=size, files=_digests(draft), **notes
            )
            manifest.write(draft)
        return cls(folder, manifest, seconds)

    @classmethod
    def live(cls, engine: Engine, size: IndexSize) -> Self:
        """Stand for an index that is not ours. It may change at any time, so no run of it is reused."""
        manifest = IndexManifest(
            engine=engine.name, settings={}, key=uuid.uuid4().hex, size=size, files={}, rewriter={}
        )
        return cls(Path(), manifest)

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

    def vocabulary(self) -> Vocabulary:
        """Give the concepts of its documents' descriptors, with any that stand above them."""
        given = Vocabulary()
        if VOCABULARY in self.manifest.files:
            given = msgspec.json.decode((self.folder / VOCABULARY).read_bytes(), type=Vocabulary)
        pairs = self.documents().select("descriptors", "labels").explode("descriptors", "labels")
        own = Vocabulary.of_labels(pairs.drop_nulls().unique().iter_rows())
        return Vocabulary(own.concepts | given.concepts, given.language)

    def run(
        self, engine: Engine, queries: Mapping[str, str], depth: int, own_ids: Collection[str] = ()
    ) -> Iterator[Run]:
        """Search for each topic's query, and give the run in parts of a bounded size.

        `own_ids` are the topics that must not find the document of their own id.
        """
        ids = cache(lambda: trec_ids(self.documents()["id"]))
        own = set(own_ids)
        others = ((topic, query) for topic, query in queries.items() if topic not in own)
        for part in _in_parts(others, depth):
            yield Run.ranked(self._hits(engine, part, depth, ids))
        for part in _in_parts((pair for pair in queries.items() if pair[0] in own), depth):
            hits = self._hits(engine, part, depth + 1, ids).filter(pl.col("topic") != pl.col("doc"))
            yield Run(Run.ranked(hits).table.filter(pl.col("rank") <= depth))

    def _hits(
        self, engine: Engine, queries: Mapping[str, str], depth: int, ids: Callable[[], pl.Series]
    ) -> pl.DataFrame:
        texts = list(queries.values())
        hits = [
            found
            for start in range(0, len(texts), QUERIES_AT_ONCE)
            for found in engine.search(self.folder, texts[start : start + QUERIES_AT_ONCE], depth)
        ]
        topic = np.repeat(np.arange(len(hits)), [len(found.scores) for found in hits])
        if isinstance(hits[0], NamedHits):
            names = [name for found, _ in hits for name in found]
            documents = trec_ids(pl.Series(names, dtype=pl.String))
        else:
            documents = ids().gather(np.concatenate([np.asarray(own, np.int64) for own, _ in hits]))
        columns = {
            "topic": pl.Series(list(queries)).gather(topic),
            "doc": documents,
            "score": np.concatenate([np.asarray(found.scores, np.float32) for found in hits]),
        }
        return pl.DataFrame(columns)


def _in_parts(queries: Iterator[tuple[str, str]], depth: int) -> Iterator[dict[str, str]]:
    while part := dict(islice(queries, max(HITS_AT_ONCE // depth, 1))):
        yield part


def _build(engine: Engine, batches: Iterable[Batch], folder: Path) -> tuple[IndexSize, float]:
    """Build the engine's files with the documents' ids beside them, and give their size and its time."""
    totals: dict[str, Any] = Counter()
    # The ids wait elsewhere, so that the engine does not count them among its bytes.
    with tempfile.TemporaryFile(dir=folder.parent) as ids:

        def noted(batch: Batch) -> Batch:
            totals.update(_text_size(batch))
            ids.write(_id_lines(batch))
            return batch

        feed, start = Timed(map(noted, batches)), time.perf_counter()
        size = engine.build(iter(feed), folder)
        seconds = time.perf_counter() - start - sum(feed.seconds)
        ids.seek(0)
        with (folder / IDS).open("wb") as file:
            shutil.copyfileobj(ids, file)
    return replace(size, **totals), seconds


def _text_size(batch: Batch) -> dict[str, int]:
    return {
        "documents": len(batch.ids),
        "words": int(batch.words.sum()),
        "text_bytes": sum(len(text.encode()) for text in batch.contents),
        "empty": int((batch.words == 0).sum()),
    }


def _id_lines(batch: Batch) -> bytes:
    rows: list[dict[str, Any]] = [{"id": name} for name in batch.ids]
    for row, labels in zip(rows, batch.descriptors or (), strict=False):
        row |= {"descriptors": list(labels), "labels": list(labels.values())}
    return msgspec.json.Encoder().encode_lines(rows)


def _digests(folder: Path) -> dict[str, str]:
    digests = {}
    for name in files_in(folder):
        with (folder / name).open("rb") as file:
            digests[name] = hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
    return digests
