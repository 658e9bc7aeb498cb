"""One writer at a time in a folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lexsieve.core.atomic import remove_drafts, write_whole
from lexsieve.core.errors import InputError
from lexsieve.core.paths import is_url
from lexsieve.core.progress import log
from lexsieve.core.scratch import clear_scratch_folders

LOCK = ".lexsieve-lock"  # it also marks a folder as ours, so it comes first and stays


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder`, waiting for any other process. The system frees the lock if we are killed."""
    if is_url(folder):  # shared storage has no locks to take
        _mark(folder)
        remove_drafts(folder)
        yield
        return
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("Waiting for another lexsieve process that is writing to %s.", folder)
        lock.acquire()
    try:
        remove_drafts(folder)
        clear_scratch_folders()
        yield
    finally:
        lock.release()
        if is_new and all(path.is_dir() or path.name == LOCK for path in folder.rglob("*")):
            shutil.rmtree(folder, ignore_errors=True)  # the input was refused
        elif folder.is_dir() and not (folder / LOCK).exists():
            (folder / LOCK).touch()  # some versions of filelock delete their file


def _mark(url: Path) -> None:
    """Write the mark. In a bucket, this first object is what makes the folder exist."""
    try:
        write_whole(url / LOCK, b"")
    except FileNotFoundError:
        raise InputError(
            url, None, "there is no such bucket. Check the name, or create the bucket first."
        ) from None
