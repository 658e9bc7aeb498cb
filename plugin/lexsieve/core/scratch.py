"""Temporary files and folders that a later process clears away if their owner is killed.

Each has a lock file beside it, which its owner holds. The system frees a lock when its process
dies, so this tells the dead from the living even across containers and reused process ids.
"""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SCRATCH_PREFIX = "lexsieve-tmp-"
OWNER_SUFFIX = ".owner"
NAME_BYTES = 8  # few, because a socket's whole path must fit in about 100 characters


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private temporary folder, and remove it at the end of the block."""
    clear_scratch_folders()
    with claimed(Path(tempfile.gettempdir()), SCRATCH_PREFIX) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def clear_scratch_folders() -> None:
    """Remove the scratch folders of processes that have died."""
    clear_leftovers(Path(tempfile.gettempdir()), SCRATCH_PREFIX)


@contextmanager
def claimed(parent: Path, prefix: str) -> Iterator[Path]:
    """Reserve a new name in `parent`, and remove whatever has that name at the end of the block."""
    while True:
        path = parent / (prefix + secrets.token_hex(NAME_BYTES))
        with _owning(path) as is_ours:
            # A process that is clearing up may get between making a lock file and locking it.
            if is_ours:
                yield path
                return


def clear_leftovers(parent: Path, prefix: str) -> None:
    """Remove what dead processes had claimed in `parent` with this prefix."""
    ours = re.compile(rf"{re.escape(prefix)}[0-9a-f]{{{2 * NAME_BYTES}}}{re.escape(OWNER_SUFFIX)}")
    with suppress(OSError):  # a folder may be writable and yet not be listable
        for name in filter(ours.fullmatch, os.listdir(parent)):
            clear_if_abandoned(parent / name)


def clear_if_abandoned(path: Path) -> None:
    """Remove a claimed path, or the one that this lock file is for, unless its owner is alive."""
    with suppress(OSError):  # tidying up is no reason to fail
        is_another_users = hasattr(os, "getuid") and path.lstat().st_uid != os.getuid()
        if not is_another_users and not path.is_symlink():
            with _owning(path.with_name(path.name.removesuffix(OWNER_SUFFIX))):
                pass


@contextmanager
def _owning(path: Path) -> Iterator[bool]:
    """Try to become the owner of `path`. An owner removes it at the end of the block."""
    from filelock import FileLock, Timeout  # slow to load, and many commands write nothing

    lock_file = path.with_name(path.name + OWNER_SUFFIX)
    lock = FileLock(lock_file, thread_local=False)
    with suppress(Timeout):
        lock.acquire(timeout=0)
    is_ours = lock.is_locked and lock_file.exists()
    try:
        yield is_ours
    finally:
        # If this is interrupted, the lock file stays, and the next process finishes the job.
        with suppress(OSError):
            if is_ours:
                _remove(path)
                lock_file.unlink()
        lock.release()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
