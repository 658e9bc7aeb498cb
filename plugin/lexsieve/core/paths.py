"""Local paths and fsspec URLs behind one interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import cast

from lexsieve.core.errors import InputError, LexsieveError, WorkerError

OBJECT_STORES = ("s3", "s3a", "gs", "gcs", "az", "abfs", "abfss")


class StorageError(WorkerError):
    """A disk or a service failed to answer. What it holds may be sound, so finished work is kept."""


def is_url(name: str | PathLike[str]) -> bool:
    return "://" in str(name)


def is_object_store(name: str | PathLike[str]) -> bool:
    """Tell whether a URL is in a bucket, where there are no folders and `mkdir` makes buckets."""
    return is_url(name) and str(name).partition("://")[0] in OBJECT_STORES


def as_path(name: str | PathLike[str]) -> Path:
    if not is_url(name):
        return Path(name)
    try:
        from upath import UPath

        # Other machines write to a bucket too, so a remembered listing would go stale.
        options = {"use_listings_cache": False} if is_object_store(name) else {}
        path = UPath(str(name), protocol=None, **options)
        path.fs  # noqa: B018  # finds the package for this kind of URL
    except (ImportError, ValueError) as error:
        raise InputError(
            name,
            None,
            f"{error}. A URL needs universal-pathlib and the fsspec package for its protocol. Install both with pip.",
        ) from None
    return Path(path.path) if path.protocol == "file" else cast(Path, path)


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Turn a failure to reach `path` into a message. A missing file is left to the caller."""
    try:
        yield
    except (FileNotFoundError, LexsieveError, MemoryError):
        raise
    except Exception as error:  # each fsspec package has exceptions of its own
        if not is_url(path) and not isinstance(error, OSError):
            raise
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        suspects = (
            "the credentials and the connection" if is_url(path) else "permissions and the disk"
        )
        raise StorageError(
            f"{path}: the storage failed ({cause}). Check {suspects}, and run the command again."
        ) from None
