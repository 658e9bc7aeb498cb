"""Documents as tagged shards: from a store, into one, or tagged on the way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from lexsieve.core.inputs import FilePath
from lexsieve.core.paths import as_path
from lexsieve.core.scratch import scratch_folder
from lexsieve.core.workers import Workers, in_order, worker_count
from lexsieve.corpus.building import build_store
from lexsieve.corpus.language import require_english
from lexsieve.corpus.shard import TaggedShard, sharded, tag_shard
from lexsieve.corpus.store import Store, documents_of, existing_store
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.duplicates import Repeats
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.rewriting.rewritten import check_fields
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY, load_tagger, pool_for

Documents = FilePath | Sequence[FilePath] | Iterable[Document] | Store
Result = TypeVar("Result")


@dataclass(frozen=True)
class Retrieved:
    """Documents among which an id may recur, as in the results of several queries."""

    documents: Iterable[Document]

    def __iter__(self) -> Iterator[Document]:
        return iter(self.documents)


@dataclass(frozen=True)
class Collection:
    documents: Documents
    layout: Layout = Layout()  # noqa: RUF009
    tagger: str | None = None  # the user's choice
    workers: Workers = None
    default_tagger: str = BUILT_IN
    fields: Sequence[str] = ()  # that some document must have
    repeats: Repeats = "refuse"
    on_read: Callable[[Document], object] | None = None  # not for those of a store

    def given_store(self) -> Store | None:
        if isinstance(self.documents, Store):
            return self.documents
        return existing_store(self.paths(), self.tagger)

    def new_store(self, folder: Path) -> Store:
        tagger = self.tagger or self.default_tagger
        check = Store.require_english if self._must_be_english() else lambda store: None
        return build_store(self._watched(), folder, tagger, self.workers, check)

    @contextmanager
    def stored(self) -> Iterator[tuple["Collection", Store]]:
        """For work that takes two passes. A temporary store is out of a cluster's reach."""
        if store := self.given_store():
            yield self, store
            return
        local = replace(self, workers=worker_count(self.workers))
        with scratch_folder() as folder:
            store = local.new_store(folder)
            yield replace(local, documents=store), store

    def check(self) -> None:
        """Read files through first, so that no output comes before a refusal. A stream cannot be."""
        if store := self.given_store():
            check_fields(self.fields, store.manifest.fields)
        elif self._is_in_files():
            load_tagger(self.tagger or self.default_tagger)
            check_fields(
                self.fields, sorted({name for document in self._read() for name in document.fields})
            )

    def _is_in_files(self) -> bool:
        paths = [as_path(path) for path in self.paths()]
        return bool(paths) and all(path.is_file() or path.is_dir() for path in paths)

    def __iter__(self) -> Iterator[TaggedShard]:
        return self.map(_unchanged)

    def map(self, work: Callable[[TaggedShard], Result]) -> Iterator[Result]:
        """In order. `work` runs where the shard is tagged or loaded, which may be another machine."""
        items: Iterable[Any]
        if store := self.given_store():
            tagger = TOKENS_ONLY
            load = store.unlisted().tagged_shard
            items = store.manifest.shards
        else:
            shards = sharded(self._watched())
            first = list(islice(shards, 1))
            tagger = self.tagger or self.default_tagger
            if first and not self._is_in_files():
                check_fields(self.fields, sorted(first[0].field_names))
            if self._must_be_english():
                require_english(first)
            load = partial(tag_shard, tagger)
            items = chain(first, shards)
        with pool_for(tagger, self.workers) as (pool, count):
            yield from in_order(pool, partial(_load_and_work, load, work), items, ahead=count + 1)

    def _must_be_english(self) -> bool:
        return not self.tagger and self.default_tagger == BUILT_IN

    def paths(self) -> list[FilePath]:
        if isinstance(self.documents, str | PathLike):
            return [self.documents]
        items = self.documents if isinstance(self.documents, Sequence) else ()
        return [item for item in items if isinstance(item, str | PathLike)]

    def _read(self) -> Iterator[Document]:
        if isinstance(self.documents, Retrieved):
            return iter(self.documents)
        if paths := self.paths():
            return documents_of(paths, self.layout, self.repeats)
        given: Any = (
            self.documents.documents() if isinstance(self.documents, Store) else self.documents
        )
        return read_documents([given], self.layout, self.repeats)

    def _watched(self) -> Iterator[Document]:
        for document in self._read():
            if self.on_read:
                self.on_read(document)
            yield document


def _unchanged(shard: TaggedShard) -> TaggedShard:
    return shard


def _load_and_work(
    load: Callable[[Any], TaggedShard], work: Callable[[TaggedShard], Result], item: Any
) -> Result:
    return work(load(item))
