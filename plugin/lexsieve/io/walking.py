"""The files of a folder that may be a user's data."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from lexsieve.core.errors import InputError
from lexsieve.core.manifest import MANIFEST
from lexsieve.core.progress import log

PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst|z|zip)$", re.IGNORECASE)
DOCUMENTATION = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?|.*\.dtd", re.IGNORECASE)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def format_suffix(file: Path) -> str:
    """Give the suffix that names a file's format: `jsonl` for `docs.jsonl.gz`."""
    return os.path.splitext(PACKED_SUFFIX.sub("", file.name))[1][1:].lower()


def is_documentation(file: Path) -> bool:
    return bool(DOCUMENTATION.fullmatch(PACKED_SUFFIX.sub("", file.name)))


def visible_files(
    folder: Path, is_left_out: Callable[[Path], bool] = lambda _: False
) -> list[Path]:
    """List the files under a folder in order, as relative paths, following links.

    Hidden names are skipped, and so are the sub-folders that lexsieve wrote.
    """
    from lexsieve.core.locks import LOCK  # its library is slow to load, and few files need this

    seen: set[Path] = set()
    linked_folders = [Path()]

    def walk(inside: Path) -> Iterator[Path]:
        if (real := (folder / inside).resolve()) in seen:
            return
        seen.add(real)
        entries = _entries(folder / inside)
        if inside.parts and any(entry.name in (MANIFEST, LOCK) for entry in entries):
            return
        for entry in entries:
            path = inside / entry.name
            if is_hidden(entry.name) or is_left_out(path):
                continue
            if entry.is_symlink() and not os.path.exists(entry):
                log.warning("Skipped the link %s, which leads nowhere.", entry.path)
            elif entry.is_file():
                yield path
            elif entry.is_dir() and not entry.is_symlink():
                yield from walk(path)
            elif entry.is_dir() and not real.is_relative_to(Path(entry).resolve()):
                # Links wait their turn, so that a folder with two names keeps its own.
                linked_folders.append(path)

    return sorted(file for start in linked_folders for file in walk(start))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError as error:
        problem = f"{error.strerror}. Make the path readable, or skip it with --leave-out."
        raise InputError(folder, None, problem) from None
