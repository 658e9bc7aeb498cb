"""The file that says what a store, index or model is, and what it was built from."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import xxhash

from lexsieve.core.atomic import write_whole
from lexsieve.core.errors import InputError
from lexsieve.core.paths import is_url, storage_errors

MANIFEST = "lexsieve.json"


def fingerprint(*parts: Any) -> str:
    """A short key for bytes, or for anything that JSON can hold."""
    digest = xxhash.xxh3_128()
    for part in parts:
        data = part if isinstance(part, bytes) else msgspec.json.encode(part, order="sorted")
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()


def damaged(path: Path, cause: object) -> InputError:
    return InputError(
        path,
        None,
        f"the file is damaged ({cause}). Delete the folder that holds it, and build that folder again.",
    )


def files_in(folder: Path) -> list[str]:
    """List the files that a folder holds beside its manifest."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if name != MANIFEST)


def check_removable(folder: Path, ours: Iterable[str]) -> None:
    """Refuse to delete or replace a folder in which the user has put a file."""
    for name in set(files_in(folder)).difference(ours):
        if not Path(name).name.startswith("."):
            raise InputError(
                folder / name,
                None,
                "lexsieve must replace the folder, but did not make this file. Move the file elsewhere.",
            )


class _Header(msgspec.Struct):
    kind: str
    format: int


class Manifest(msgspec.Struct, kw_only=True):
    KIND: ClassVar[str]
    FORMAT: ClassVar[int] = 1

    def write(self, folder: Path) -> None:
        content = {"kind": self.KIND, "format": self.FORMAT, **msgspec.to_builtins(self)}
        write_whole(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(content)))

    @classmethod
    def is_in(cls, folder: Path) -> bool:
        header = _decode(folder, _Header)
        return header is not None and header.kind == cls.KIND

    @classmethod
    def read(cls, folder: Path) -> Self:
        header = _decode(folder, _Header)
        if header is None or header.kind != cls.KIND:
            raise InputError(folder, None, f"not a lexsieve {cls.KIND}. Check the path.")
        if header.format > cls.FORMAT:
            raise InputError(
                folder, None, f"a newer lexsieve made this {cls.KIND}. Upgrade lexsieve."
            )
        manifest: Self = (
            _decode(folder, cls)
            if header.format == cls.FORMAT
            else cls.upgraded(_decode(folder, dict))
        )
        return manifest

    @classmethod
    def upgraded(cls, content: dict[str, Any]) -> Self:
        """Build the manifest from the content of an earlier format version."""
        return msgspec.convert(content, cls)


def _decode(folder: Path, kind: type) -> Any:
    """Decode the folder's manifest, or give None if it has none."""
    path = folder / MANIFEST
    # A URL is simply read, because fsspec's `is_file` says no whenever a request fails.
    if not is_url(path) and not path.is_file():
        return None
    try:
        with storage_errors(path):
            content = path.read_bytes()
        return msgspec.json.decode(content, type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise damaged(path, error) from None
