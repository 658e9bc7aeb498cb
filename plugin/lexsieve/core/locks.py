"""One writer at a time in a folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lexsieve.core.atomic import remove_drafts
from lexsieve.core.paths import is_url
from lexsieve.core.progress import log

LOCK = ".lexsieve-lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder`, waiting for any other process. The system frees the lock if we are killed."""
    if is_url(folder):  # shared storage has no locks to take
        folder.mkdir(parents=True, exist_ok=True)
        yield
        return
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("Waiting for another lexsieve that is writing to %s.", folder)
        lock.acquire()
    try:
        remove_drafts(folder)
        yield
    finally:
        lock.release()
        if is_new and all(path.is_dir() or path.name == LOCK for path in folder.rglob("*")):
            shutil.rmtree(folder, ignore_errors=True)  # the input was refused
