"""Files and folders that appear whole or not at all: written beside, then renamed."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lexsieve.core.paths import is_object_store, is_url, storage_errors
from lexsieve.core.scratch import claimed, clear_if_abandoned, clear_leftovers, scratch_folder

DRAFT_PREFIX = ".lexsieve-draft-"


@contextmanager
def draft_of(path: Path, tidy: bool = True) -> Iterator[Path]:
    """Give a path to create, as a file or a folder, that replaces `path` if the block succeeds.

    With `tidy`, the drafts that killed processes left beside `path` are removed first. Only a
    file can be written to a URL.
    """
    if is_url(path):
        with scratch_folder() as scratch:
            yield scratch / "draft"
            _upload(scratch / "draft", path)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if tidy:
        clear_leftovers(path.parent, DRAFT_PREFIX)
    with claimed(path.parent, DRAFT_PREFIX) as draft:
        yield draft
        if draft.is_dir() and path.is_dir():
            with claimed(path.parent, DRAFT_PREFIX) as replaced:
                path.rename(replaced)
                draft.replace(path)
        else:
            draft.replace(path)


def write_whole(path: Path, content: bytes | str) -> None:
    with draft_of(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def remove_drafts(folder: Path) -> None:
    """Clear away what killed processes left at any depth. The caller must hold the folder's lock."""
    if not is_url(folder):
        for draft in list(folder.rglob(DRAFT_PREFIX + "*")):
            clear_if_abandoned(draft)
    elif not is_object_store(folder):
        with storage_errors(folder):
            for draft in list(folder.glob(DRAFT_PREFIX + "*")):
                draft.unlink()


def _upload(file: Path, url: Any) -> None:
    with storage_errors(url):
        if is_object_store(url):  # an object appears only once its upload is complete
            url.fs.put_file(str(file), url.path)
            return
        url.parent.mkdir(parents=True, exist_ok=True)
        draft = url.with_name(DRAFT_PREFIX + uuid.uuid4().hex)
        draft.write_bytes(file.read_bytes())
        draft.rename(url)
