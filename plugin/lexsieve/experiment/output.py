"""The `--out` folder. It knows which files are ours, so it never loses anyone else's."""

import hashlib
import itertools
import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import msgspec
import xxhash

from lexsieve.core.atomic import draft_of
from lexsieve.core.errors import InputError
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import MANIFEST, Manifest
from lexsieve.core.progress import log

Block = bytes | str
REPORT, UNJUDGED = "report.html", "unjudged.csv"


class Written(msgspec.Struct):
    made_from: str
    digest: str
    earlier_digest: str  # what the file still holds if we were stopped before replacing it
    setting: str = ""  # stands for the documents, topics and engines of the study that wrote it


class OutputManifest(Manifest):
    KIND = "results folder"
    files: dict[str, Written]
    documents: str = ""  # the key of the store that the indexes here were built from


class Output:
    """The caller must hold the folder's lock. Files among `inputs` are never moved or replaced."""

    def __init__(self, folder: Path, inputs: Iterable[FilePath] = ()) -> None:
        self.folder = folder
        self.manifest = (
            OutputManifest.read(folder)
            if (folder / MANIFEST).exists()
            else OutputManifest(files={})
        )
        self.setting = ""
        self._inputs = {Path(path).resolve() for path in inputs}
        self._lock = threading.Lock()

    def check_free(self, names: Iterable[str] = ()) -> None:
        """Refuse, before any work, if one of the user's files or folders is in the way."""
        for name in [REPORT, self.free_name(UNJUDGED), *names]:
            path = self.folder / name
            is_ours = name in self.manifest.files or (path / MANIFEST).exists()
            if path.exists() and not is_ours:
                raise InputError(
                    path,
                    None,
                    "lexsieve did not make this file or folder, and will not overwrite it. "
                    "Move the file or folder, or choose another --out.",
                )

    def free_name(self, name: str) -> str:
        """`name`, or if that file is an input, the first numbered name that is not."""
        path = Path(name)
        numbered = (path.with_stem(f"{path.stem}-{n}").as_posix() for n in itertools.count(2))
        return next(each for each in itertools.chain([name], numbered) if not self._is_input(each))

    def holds(self, name: str, made_from: str) -> bool:
        """Whether the file is as we wrote it from the same things. It is then this study's own."""
        written = self.manifest.files.get(name)
        if not written or (written.made_from, written.digest) != (
            made_from,
            _digest(self.folder / name),
        ):
            return False
        self._record(name, msgspec.structs.replace(written, setting=self.setting))
        return True

    def write(self, name: str, content: Block | Iterable[Block], made_from: str = "") -> None:
        path = self.folder / name
        with draft_of(path) as draft:
            with draft.open("wb") as file:
                for block in [content] if isinstance(content, Block) else content:
                    file.write(block.encode() if isinstance(block, str) else block)
            digest, found = _digest(draft), _digest(path)
            if found != digest and self._is_edited(name, found):
                self._set_aside(path)
            self._record(name, Written(made_from, digest, found, self.setting))

    def remove(self, is_stale: Callable[[str, Written], bool]) -> list[str]:
        """Delete these of our files, and return their names. An edited one is set aside."""
        stale = [
            name
            for name, written in self.manifest.files.items()
            if is_stale(name, written) and not self._is_input(name) and self._is_inside(name)
        ]
        for name in stale:
            path = self.folder / name
            if self._is_edited(name, _digest(path)):
                self._set_aside(path)
            path.unlink(missing_ok=True)
            self._record(name, None)
        return stale

    def _record(self, name: str, written: Written | None) -> None:
        with self._lock:
            if written:
                self.manifest.files[name] = written
            else:
                del self.manifest.files[name]
            self.manifest.write(self.folder)

    def _is_input(self, name: str) -> bool:
        return (self.folder / name).resolve() in self._inputs

    def _is_inside(self, name: str) -> bool:
        return (self.folder / name).resolve().is_relative_to(self.folder.resolve())

    def _is_edited(self, name: str, digest: str) -> bool:
        written = self.manifest.files.get(name, Written("", "", ""))
        return digest not in ("", written.digest, written.earlier_digest)

    def _set_aside(self, path: Path) -> None:
        names = (path.with_stem(f"{path.stem}.edited-{number}") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        log.warning("%s had been edited, so it is kept as %s.", path, kept.name)


def _digest(path: Path) -> str:
    """The `fingerprint` of a file's bytes, read a block at a time. Empty if there is no file."""
    if not path.exists():
        return ""
    start = partial(xxhash.xxh3_128, path.stat().st_size.to_bytes(8, "little"))
    with path.open("rb") as file:
        return hashlib.file_digest(file, start).hexdigest()
