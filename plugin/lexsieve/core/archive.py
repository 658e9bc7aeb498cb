"""Named arrays in one file. Zip checksums catch damage, and nothing is ever unpickled."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.atomic import draft_of
from lexsieve.core.manifest import damaged


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with draft_of(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def read_archive(path: Path, *names: str) -> dict[str, Array]:
    """These arrays, or all of them."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return {name: arrays[name] for name in names or arrays}
    except (BadZipFile, EOFError, KeyError, NotImplementedError, OSError, ValueError) as error:
        raise damaged(path, error) from None
