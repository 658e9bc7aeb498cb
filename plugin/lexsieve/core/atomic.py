"""Files and folders that appear whole or not at all: written beside, then renamed."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexsieve.core.paths import is_url

DRAFT_PREFIX = ".lexsieve-draft-"


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A path to create, as a file or a folder, that replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, replaced = (path.with_name(DRAFT_PREFIX + uuid.uuid4().hex) for _ in range(2))
    try:
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rename(replaced)
        (draft.rename if is_url(path) else draft.replace)(path)
    finally:
        _remove(draft)
        _remove(replaced)


def write_whole(path: Path, content: bytes | str) -> None:
    with draft_of(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def remove_drafts(folder: Path) -> None:
    """Clear away what a killed process left. The caller must hold the folder's lock."""
    for draft in list(folder.rglob(DRAFT_PREFIX + "*")):
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
