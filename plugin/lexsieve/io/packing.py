"""The bytes inside a file that may be packed with gzip, bzip2, xz, zstd or Unix compress."""

import errno
import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from lexsieve.core.errors import InputError, LexsieveError
from lexsieve.core.scratch import scratch_folder

BLOCK_BYTES = 1 << 21
MAX_EXPANSION = 200  # real text packs to a tenth at best
ALWAYS_UNPACKED = 1 << 28
UNIX_COMPRESS = b"\x1f\x9d"


class Unpacker:
    """Reads a file's unpacked bytes once. `resources` holds what must be closed or deleted."""

    def __init__(self, file: IO[bytes], name: str, resources: ExitStack) -> None:
        from xopen import xopen

        self.name, self._resources = name, resources
        self._file, self._counted = file, _Counted(file)
        packed = io.BufferedReader(self._counted)
        with self.reading():
            is_compress = packed.peek().startswith(UNIX_COMPRESS)
            unpacked: Any = (
                self._decompressed(packed) if is_compress else xopen(packed, "rb", threads=0)
            )
            self._is_packed = unpacked is not packed
            self._stream = io.BufferedReader(unpacked) if self._is_packed else packed
            self.start = self._stream.peek()

    def blocks(self) -> Iterator[bytes]:
        """Yield the unpacked bytes, within the limit on their size."""
        size = 0
        with self.reading():
            while data := _block_of(self._stream):
                size += len(data)
                self.check_size(size)
                yield data

    def on_disk(self) -> Path:
        """Give the unpacked bytes as a file, for the formats that need random access."""
        own_path = Path(str(getattr(self._file, "name", "")))
        if not self._is_packed and own_path.is_file():
            self._counted.count = own_path.stat().st_size
            return own_path
        copy = self.scratch_folder() / "unpacked"
        with copy.open("wb") as file:
            file.writelines(self.blocks())
        return copy

    def scratch_folder(self) -> Path:
        return self._resources.enter_context(scratch_folder())

    def check_size(self, unpacked_size: int, remedy: str = "Unpack the file first.") -> None:
        """Refuse a file that unpacks to far more than has been read of it."""
        if unpacked_size > max(ALWAYS_UNPACKED, MAX_EXPANSION * self._counted.count):
            problem = f"the file unpacks to over {MAX_EXPANSION} times its size. {remedy}"
            raise InputError(self.name, None, problem)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn a library's complaint about the file into a message that names the file."""
        try:
            yield
        except Exception as error:  # each codec has its own exceptions
            if isinstance(error, LexsieveError) or getattr(error, "errno", 0) == errno.ENOSPC:
                raise
            problem = f"the file is damaged or cut short ({error}). Fetch the file again."
            raise InputError(self.name, None, problem) from None

    def _decompressed(self, packed: IO[bytes]) -> io.BufferedRandom:
        """Undo Unix compress, as on the TREC disks. Its library can only push, so we spool."""
        import ncompress

        spool = self._resources.enter_context(_Spool(self.check_size))
        ncompress.decompress(packed, spool)
        spool.seek(0)
        return spool


def _block_of(stream: IO[bytes]) -> bytes:
    """Read a block that ends on a whole character, in any encoding."""
    data = stream.read(BLOCK_BYTES)
    while len(data) < BLOCK_BYTES + 4096 and not data[-2:].isascii() and (more := stream.read(2)):
        data += more
    return data


class _Spool(io.BufferedRandom):
    """A temporary file that has its size checked before each write."""

    def __init__(self, check_size: Callable[[int], None]) -> None:
        super().__init__(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        self._check_size = check_size

    def write(self, data: Any) -> int:
        self._check_size(self.tell() + len(data))
        return super().write(data)


class _Counted(io.RawIOBase):
    """Counts the bytes read, since a pipe has no size to ask for."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.count = stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(buffer)
        self.count += size
        return size
