"""The `--out` folder. It knows which files are ours, so it never overwrites anyone else's."""

import itertools
import threading
from collections.abc import Iterable
from pathlib import Path

import msgspec

from lexsieve.core.atomic import write_whole
from lexsieve.core.errors import InputError
from lexsieve.core.manifest import MANIFEST, Manifest, fingerprint
from lexsieve.core.progress import log


class Written(msgspec.Struct):
    made_from: str
    digest: str
    earlier_digest: str  # what the file still holds if we were stopped before replacing it


class OutputManifest(Manifest):
    KIND = "results folder"
    files: dict[str, Written]


class Output:
    """The caller must hold the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._manifest = (
            OutputManifest.read(folder)
            if (folder / MANIFEST).exists()
            else OutputManifest(files={})
        )
        self._lock = threading.Lock()

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse, before any work, if one of the user's files or folders is in the way."""
        for name in names:
            path = self.folder / name
            if (
                path.exists()
                and name not in self._manifest.files
                and not (path / MANIFEST).exists()
            ):
                raise InputError(
                    path,
                    None,
                    "lexsieve would write here, but did not make this. Move it, or choose another --out.",
                )

    def holds(self, name: str, made_from: str) -> bool:
        written = self._manifest.files.get(name)
        return bool(
            written and written.made_from == made_from and written.digest == self._digest(name)
        )

    def write(self, name: str, content: bytes | str, made_from: str = "") -> None:
        content = content.encode() if isinstance(content, str) else content
        digest, found = fingerprint(content), self._digest(name)
        with self._lock:
            before = self._manifest.files.get(name, Written("", "", ""))
            if found not in ("", digest, before.digest, before.earlier_digest):
                self._set_aside(self.folder / name)
            self._manifest.files[name] = Written(made_from, digest, found)
            self._manifest.write(self.folder)
        write_whole(self.folder / name, content)

    def _digest(self, name: str) -> str:
        path = self.folder / name
        return fingerprint(path.read_bytes()) if path.exists() else ""

    def _set_aside(self, path: Path) -> None:
        names = (path.with_stem(f"{path.stem}.edited-{number}") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        log.warning("%s had been edited, so it is kept as %s.", path, kept.name)
