"""Zip and tar archives, unpacked into a temporary folder."""

import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from lexsieve.core.errors import InputError, excerpt, some
from lexsieve.core.progress import log
from lexsieve.io.packing import BLOCK_BYTES, Unpacker
from lexsieve.io.walking import is_hidden

ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}  # xlsx, docx, odt and epub files are zips too

# Each file's name and content. A link that leads to no file of the archive has no content.
Members = Iterator[tuple[str, IO[bytes] | None]]


def is_archive(start: bytes) -> bool:
    """Tell whether these first bytes of a file open a zip or a tar."""
    with suppress(tarfile.HeaderError):
        return bool(tarfile.TarInfo.frombuf(start[: tarfile.BLOCKSIZE], "utf-8", "replace"))
    return start.startswith(ZIP_MAGIC)


def office_parts(path: Path, unpacker: Unpacker) -> list[str]:
    """List the parts of an office file, once their size is checked. Other archives have none."""
    if not unpacker.start.startswith(ZIP_MAGIC):
        return []
    with unpacker.reading(), zipfile.ZipFile(path) as archive:
        unpacker.check_size(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        return names if OFFICE_PARTS.intersection(names) else []


def extract(path: Path, unpacker: Unpacker) -> Path:
    """Copy an archive's files into a temporary folder, and return the folder that holds them.

    Only plain files are made, never links, so nothing can be written anywhere else.
    """
    folder, size, dead_links = unpacker.scratch_folder(), 0, []
    members = _zip_members if unpacker.start.startswith(ZIP_MAGIC) else _tar_members
    with unpacker.reading():
        for name, content in members(path, unpacker.name):
            parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
            if ".." in parts:
                problem = f"the path {excerpt(name)} leads out of this archive. Repack the archive."
                raise InputError(unpacker.name, None, problem)
            if content is None:
                dead_links.append(name)
                continue
            target = folder.joinpath(*parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            with content, target.open("wb") as file:
                while data := content.read(BLOCK_BYTES):
                    size += len(data)
                    unpacker.check_size(size)
                    file.write(data)
    if dead_links:
        message = "Skipped %d link(s) in %s that lead to none of its files: %s"
        log.warning(message, len(dead_links), unpacker.name, some(dead_links))
    # An archive of a folder stands for that folder, so that both give the same ids.
    top = [entry for entry in folder.iterdir() if not is_hidden(entry.name)]
    return top[0] if len(top) == 1 and top[0].is_dir() else folder


def _zip_members(path: Path, name: str) -> Members:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            is_encrypted = member.flag_bits & 1
            if is_encrypted:
                raise InputError(
                    name, None, "this archive needs a password. Unpack the archive first."
                )
            if not member.is_dir():
                yield member.filename, archive.open(member)


def _tar_members(path: Path, name: str) -> Members:
    with path.open("rb") as file, tarfile.open(fileobj=file, mode="r:") as archive:
        for member in archive.getmembers():
            if not member.isdir():
                try:
                    yield member.name, archive.extractfile(member)
                except (KeyError, RecursionError):
                    yield member.name, None
        # tarfile takes a missing or broken header for the end of the archive.
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("the archive has no end mark")
