"""Refuses an `--out` that would hide the user's documents, or be read as some of them."""

from collections.abc import Iterable
from pathlib import Path

from lexsieve.core.errors import InputError
from lexsieve.core.inputs import FilePath
from lexsieve.core.locks import LOCK
from lexsieve.core.manifest import MANIFEST
from lexsieve.core.paths import is_url


def local_folder(out: FilePath) -> Path:
    """Give the path of an `--out` that cannot be a URL, as only a store can."""
    if is_url(out):
        raise InputError(
            out, None, "only a tagged store can be written to a URL. Give a local --out."
        )
    return Path(out)


def check_apart(out: FilePath, documents: Iterable[FilePath]) -> None:
    """A folder that lexsieve writes to is no longer read as documents, so it may hold none."""
    if is_url(out):
        return
    folder = Path(out).resolve()
    for path in (Path(each).resolve() for each in documents if not is_url(each)):
        is_part = folder.is_relative_to(path) and _holds_other_files(folder)
        if path.is_dir() and (folder == path or is_part):
            raise InputError(
                out, None, "this folder holds the documents. Choose a separate folder for --out."
            )


def check_store_folder(out: FilePath, documents: Iterable[FilePath]) -> None:
    """A store's folder stands for its text alone, so other files there would go unread."""
    check_apart(out, documents)
    if not is_url(out) and _holds_other_files(Path(out)):
        raise InputError(
            out,
            None,
            "this folder holds other files, which a store would hide. Choose an empty --out.",
        )


def _holds_other_files(folder: Path) -> bool:
    if not folder.is_dir() or any((folder / name).exists() for name in (LOCK, MANIFEST)):
        return False
    return any(not path.name.startswith(".") for path in folder.iterdir())
