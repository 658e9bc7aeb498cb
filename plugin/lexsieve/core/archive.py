"""Named arrays in one file. Zip checksums catch damage, and nothing is ever unpickled."""

import errno
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.atomic import draft_of
from lexsieve.core.manifest import damaged
from lexsieve.core.paths import is_url, storage_errors


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    # A store has too many files to list for each new one, and is tidied when it is locked.
    with draft_of(path, tidy=False) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def read_archive(path: Path, *names: str) -> dict[str, Array]:
    """Read these arrays, or all of them."""
    try:
        with storage_errors(path), _opened(path) as file:
            return _parse(file, path, names)
    except FileNotFoundError:
        raise damaged(path, "the file is missing") from None


def _opened(path: Path) -> IO[bytes]:
    """Open a file, downloading it whole, because zipfile takes a failed read for damage."""
    return io.BytesIO(path.read_bytes()) if is_url(path) else path.open("rb")


def _parse(file: IO[bytes], path: Path, names: Sequence[str]) -> dict[str, Array]:
    try:
        with np.load(file, allow_pickle=False) as arrays:
            return {name: arrays[name] for name in names or arrays}
    except (BadZipFile, EOFError, KeyError, NotImplementedError, ValueError) as error:
        raise damaged(path, error) from None
    except OSError as error:
        if error.errno in (None, errno.EINVAL):  # a bad stream, or a seek to a bad offset
            raise damaged(path, error) from None
        raise
