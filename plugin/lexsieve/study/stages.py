"""The stages of a study, one at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from lexsieve.formats.document import Document, Layout
from lexsieve.formats.documents import read_documents
from lexsieve.formats.source import FilePath
from lexsieve.study.definition import settings_of
from lexsieve.tagging.language import require_english
from lexsieve.tagging.shard import Shard, TaggedShard, batched
from lexsieve.tagging.store import Store, build_store, documents_of, existing_store
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY, load_tagger, tag_stream
from lexsieve.variants.rewriting import check_fields

Documents = FilePath | Sequence[FilePath] | Iterable[Document]
OnRead = Callable[[Document], object] | None  # sees each document on its way to the tagger


def tag(
    documents: Documents,
    out: FilePath,
    *,
    tagger: str | None = None,
    workers: int | None = None,
    **layout: Any,
) -> Store:
    """Tag documents into a store at `out`. A build that was stopped goes on where it was."""
    return _new_store(_read(documents, settings_of(Layout, layout)), Path(out), tagger, workers)


def store_of(
    documents: Documents,
    layout: Layout,
    tagger: str | None,
    workers: int | None,
    folder: Path,
    on_read: OnRead = None,
) -> Store:
    """The store that was given, or else a new one in `folder`."""
    given = existing_store(_paths(documents), None if tagger == TOKENS_ONLY else tagger)
    return given or _new_store(_read(documents, layout, on_read), folder, tagger, workers)


def _new_store(
    documents: Iterable[Document], folder: Path, tagger: str | None, workers: int | None
) -> Store:
    if tagger:
        return build_store(documents, folder, tagger, workers)
    return build_store(documents, folder, BUILT_IN, workers, check=Store.require_english)


def tagged_shards(
    documents: Documents,
    layout: Layout,
    tagger: str | None,
    workers: int | None,
    fields: Sequence[str] = (),
    otherwise: str = BUILT_IN,
    check_first: bool = True,
    on_read: OnRead = None,
) -> Iterator[TaggedShard]:
    """From a store, or tagged on the way, by `otherwise` if no tagger is named.

    Files are checked in full first, so that no output comes before a refusal. A stream cannot be.
    """
    paths = _paths(documents)
    if store := existing_store(paths, tagger):
        check_fields(fields, store.manifest.fields)
        return iter(store)
    load_tagger(tagger or otherwise)
    if check_first and paths and all(Path(path).is_file() or Path(path).is_dir() for path in paths):
        check_fields(
            fields, sorted({name for document in _read(paths, layout) for name in document.fields})
        )
    shards = map(Shard.of, batched(_read(documents, layout, on_read)))
    first = list(islice(shards, 1))
    if not tagger and otherwise == BUILT_IN:
        require_english(first)
    return tag_stream(chain(first, shards), tagger or otherwise, workers)


def _paths(documents: Documents) -> list[FilePath]:
    if isinstance(documents, str | PathLike):
        return [documents]
    items = documents if isinstance(documents, Sequence) else ()
    return [item for item in items if isinstance(item, str | PathLike)]


def _read(documents: Documents, layout: Layout, on_read: OnRead = None) -> Iterator[Document]:
    paths = _paths(documents)
    read = documents_of(paths, layout) if paths else read_documents([documents], layout)  # type: ignore[list-item]
    return ((on_read(document), document)[1] for document in read) if on_read else read
