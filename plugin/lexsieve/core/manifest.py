"""The file that says what a store, index or model is, and what it was built from."""

from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import xxhash

from lexsieve.core.atomic import write_whole
from lexsieve.core.errors import InputError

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
    return InputError(path, None, f"damaged ({cause}). Delete its folder and build it again.")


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
        path = folder / MANIFEST
        return path.is_file() and _decode(path, _Header).kind == cls.KIND

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not cls.is_in(folder):
            raise InputError(folder, None, f"not a lexsieve {cls.KIND}. Check the path.")
        if _decode(folder / MANIFEST, _Header).format > cls.FORMAT:
            raise InputError(
                folder, None, f"a newer lexsieve made this {cls.KIND}. Upgrade lexsieve."
            )
        manifest: Self = _decode(folder / MANIFEST, cls)
        return manifest


def _decode(path: Path, kind: type) -> Any:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise damaged(path, error) from None
