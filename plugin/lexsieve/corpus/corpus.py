"""The Corpus: tagged documents, wherever they come from."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import Any, Self, TypeVar

from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.inputs import InMemory, as_inputs
from lexsieve.core.paths import as_path
from lexsieve.core.progress import muted
from lexsieve.core.scratch import scratch_folder
from lexsieve.core.settings import declared
from lexsieve.core.unused import Unused, unless
from lexsieve.core.workers import Workers, in_order, threads, worker_count
from lexsieve.corpus.building import building
from lexsieve.corpus.language import require_english
from lexsieve.corpus.shard import (
    Catalogue,
    Shard,
    TaggedShard,
    bursts,
    sharded,
    tag_shard,
    until_full,
)
from lexsieve.corpus.store import Store, StoreManifest
from lexsieve.data.document import Document
from lexsieve.data.ids import trec_id
from lexsieve.data.layout import Layout
from lexsieve.data.readers.datasets import Dataset
from lexsieve.data.readers.documents.duplicates import Repeats
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY, load_tagger, pool_for

Result = TypeVar("Result")
LANGUAGE_SAMPLE = 8  # shards of a store
STREAM_SAMPLE = 500  # documents, where only the language is in question


@dataclass(frozen=True)
class Corpus:
    """Documents as tagged shards, which are read from a store or else tagged on the way.

    Iterating gives the shards in order. `Corpus.of` is the one way to get one.
    """

    documents: Callable[[], Iterator[Document]]  # as they were read, with their own rows
    tagger: str
    workers: Workers
    store: Store | None
    is_repeatable: bool  # whether `documents` can be called again
    must_be_english: bool

    @classmethod
    def of(
        cls,
        documents: Any,
        layout: Layout | None = None,
        *,
        tagger: str | None = None,
        default_tagger: str = BUILT_IN,
        workers: Workers = None,
        repeats: Repeats = "refuse",
        may_lack_text: bool = False,
    ) -> Self:
        """Open files, folders, stores, a dataset, a DataFrame or any iterable of documents.

        `tagger` is the user's choice. Without one, a store keeps its tags, and other documents get
        `default_tagger`, which for the built-in tagger means that they must be English. For `repeats`
        and `may_lack_text`, see `read_documents`.
        """
        layout = layout or Layout()
        sources = [_opened(item) for item in as_inputs(documents)]
        if not sources:
            raise LexsieveError("no documents. Name one or more files or folders.")
        first = sources[0]
        if len(sources) == 1 and isinstance(first, Store) and _has_tags_of(first, tagger):
            return cls(first.documents, first.manifest.tagger, workers, first, True, False)
        load_tagger(tagger or default_tagger)  # one that is missing is refused now
        return cls(
            documents=partial(_read, sources, layout, repeats, may_lack_text),
            tagger=tagger or default_tagger,
            workers=workers,
            store=None,
            is_repeatable=all(map(_is_repeatable, sources)),
            must_be_english=not tagger and default_tagger == BUILT_IN,
        )

    def __iter__(self) -> Iterator[TaggedShard]:
        return self.map(_unchanged)

    def map(
        self, work: Callable[[TaggedShard], Result], is_portable: bool = True
    ) -> Iterator[Result]:
        """Do some work on each shard, and give the results in order.

        Portable work runs where the shard is tagged or loaded, which may be another machine.
        """
        if self.store is not None and is_portable:
            load, shards = self.store.unlisted().tagged_shard, self.store.manifest.shards
            with pool_for(TOKENS_ONLY, self.workers) as (pool, count):
                yield from in_order(pool, partial(_load_and_work, load, work), shards, count + 1)
        elif self.store is not None:  # read here, and not by way of a cluster
            with threads(count := worker_count(self.workers)) as pool:
                yield from in_order(pool, work, self.store, ahead=count + 1)
        else:
            yield from self._map_stream(work, is_portable)

    def _map_stream(
        self, work: Callable[[TaggedShard], Result], is_portable: bool
    ) -> Iterator[Result]:
        """Tag and work on documents. All that a pipe has sent is answered before it is read again."""
        tag = partial(tag_shard, self.tagger)
        with (
            pool_for(self.tagger, self.workers) as (pool, count),
            threads(local_count := worker_count(self.workers)) as local,
        ):
            for shards in map(sharded, bursts(self.documents())):
                if is_portable:
                    yield from in_order(pool, partial(_load_and_work, tag, work), shards, count + 1)
                else:
                    tagged = in_order(pool, tag, shards, count + 1)
                    yield from in_order(local, work, tagged, local_count + 1)

    def shards_with(self, ids: Collection[str]) -> Iterator[TaggedShard]:
        """Give shards that hold the documents of these ids, as a run spells them, and few others."""

        def is_wanted(catalogue: Catalogue) -> bool:
            return any(trec_id(name) in ids for name in catalogue.ids)

        if (store := self.store) is not None:
            entries = (each for each in store.manifest.shards if is_wanted(store.catalogue(each)))
            return map(store.tagged_shard, entries)
        wanted = (document for document in self.documents() if trec_id(document.id) in ids)
        return (tag_shard(self.tagger, shard) for shard in sharded(wanted))

    def known_fields(self) -> list[str]:
        """Name the text fields of a store's first documents, in order. A stream's are not known."""
        if self.store is None:
            return []
        fullest = max(self.store.catalogue(self.store.manifest.shards[0]).fields, key=len)
        return list(fullest)

    def text_shards(self) -> Iterator[Shard]:
        """Give the shards without their tags."""
        if self.store is not None:
            return map(self.store.shard, self.store.manifest.shards)
        return sharded(self.documents())

    def checked(
        self, fields: Collection[str] = (), descriptors: bool = False, throughout: bool = True
    ) -> Self:
        """Refuse documents that lack these fields, descriptors if they are needed, or the language.

        Files are read `throughout`, so that no output comes before a refusal. Of a stream only the
        first shard can be seen. Use the corpus that is returned, as it still has that shard.
        """
        if self.store is not None:
            _check_contents(
                set(self.store.manifest.fields),
                fields,
                descriptors and not self.store.has_descriptors(),
            )
            if self.must_be_english:
                entries = self.store.manifest.shards
                require_english(
                    map(self.store.shard, entries[:: len(entries) // LANGUAGE_SAMPLE + 1])
                )
            return self
        if self.is_repeatable and throughout:
            with muted():
                documents = self.documents()
                self._check_documents(documents, documents, fields, descriptors)
            return self
        corpus, ahead = self.with_documents()
        burst = next(bursts(ahead), iter(()))
        sample = list(until_full(burst if fields or descriptors else islice(burst, STREAM_SAMPLE)))
        if not (sample and sample[-1].ends_burst):  # which may be a single row, and proves nothing
            self._check_documents(sample, (), fields, descriptors)
        return corpus

    def _check_documents(
        self,
        start: Iterable[Document],
        rest: Iterable[Document],
        fields: Collection[str],
        descriptors: bool,
    ) -> None:
        """Check the first shard that `start` gives, together with all of `rest`."""
        first = list(islice(sharded(start), 1))
        if self.must_be_english:
            require_english(first)
        present = {name for shard in first for name in shard.field_names}
        has_descriptors = any(any(shard.catalogue.descriptors) for shard in first)
        for document in rest:
            present.update(document.fields)
            has_descriptors = has_descriptors or bool(document.descriptors)
        _check_contents(present, fields, descriptors and not has_descriptors)

    def with_documents(self) -> tuple[Self, Iterator[Document]]:
        """Give the same corpus, and beside it the documents that its shards are made from."""
        if self.store is not None:
            return self, self.documents()
        own, other = tee(self.documents())
        return replace(self, documents=lambda: own, is_repeatable=False), other

    def held(self) -> Self:
        """Give a corpus whose documents can be read again, holding those of a stream in memory."""
        if self.is_repeatable:
            return self
        return replace(self, documents=list(self.documents()).__iter__, is_repeatable=True)

    @contextmanager
    def storing(self, folder: Path) -> Iterator[Self]:
        """Tag the documents into a store, unless they are one already.

        The block starts as soon as all text has been read, while the tagging goes on. It is the
        place for checks, and a refusal there leaves nothing behind.
        """
        if self.store is not None:
            yield self
            return
        with building(self.documents(), folder, self.tagger, self.workers) as store:
            stored = replace(self, store=store).checked()
            yield replace(stored, must_be_english=False)

    @contextmanager
    def stored_for_now(self) -> Iterator[Self]:
        """Keep the tags in a temporary store, for work that takes two passes."""
        if self.store is not None:
            yield self
            return
        local = replace(self, workers=worker_count(self.workers))  # a cluster could not read it
        with scratch_folder() as folder:
            with local.storing(folder) as stored:
                pass
            yield stored

    def stored(self) -> Store:
        """Give the store of a corpus that is known to have one."""
        assert self.store is not None
        return self.store


def unused_for_stores(documents: Any) -> Unused:
    """Name the options of reading, if all of these inputs are stores and so have been read."""
    inputs = as_inputs(documents)
    are_stores = inputs and all(isinstance(_opened(item), Store) for item in inputs)
    return unless(
        not are_stores, "on a tagged store, whose documents are already parsed", *declared(Layout)
    )


def _opened(item: str | InMemory) -> Any:
    if isinstance(item, InMemory):
        return item.data if isinstance(item.data, Store | Dataset) else item
    return Store.open(item) if StoreManifest.is_in(as_path(item)) else item


def _has_tags_of(store: Store, tagger: str | None) -> bool:
    return tagger is None or load_tagger(tagger).identity == store.manifest.tagger_identity


def _is_repeatable(source: Any) -> bool:
    if isinstance(source, str):
        return Path(source).is_file() or Path(source).is_dir()
    return isinstance(source, Store)


def _read(
    sources: list[Any], layout: Layout, repeats: Repeats, may_lack_text: bool
) -> Iterator[Document]:
    if isinstance(sources[0], Dataset):
        return sources[0].documents(layout)
    inputs = [InMemory(each.documents()) if isinstance(each, Store) else each for each in sources]
    return read_documents(inputs, layout, repeats, may_lack_text)


def _check_contents(present: set[str], fields: Collection[str], lacks_descriptors: bool) -> None:
    known = {name.casefold() for name in present}
    if missing := [name for name in fields if name.casefold() not in known]:
        raise LexsieveError(
            f"no document has the field {some(missing)}. Choose --rewrite-fields from {some(sorted(present), 10)}."
        )
    if lacks_descriptors:
        raise LexsieveError(
            "this variant needs the documents' own descriptors, and no document has descriptors. "
            "Name their field with --descriptor-field, or give --descriptor-model to assign descriptors."
        )


def _unchanged(shard: TaggedShard) -> TaggedShard:
    return shard


def _load_and_work(
    load: Callable[[Any], TaggedShard], work: Callable[[TaggedShard], Result], item: Any
) -> Result:
    return work(load(item))
