"""The bytes inside a file that may be packed with gzip, bzip2 or Unix compress."""

import bz2
import gzip
import io
import tempfile
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from lexsieve.core.errors import InputError

BLOCK_BYTES = 1 << 21
MAX_EXPANSION = 200  # real text packs to a tenth at best
ALWAYS_UNPACKED = 1 << 28


class Unpacker:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._name = name
        self._packed = _Counted(file)
        self._stream = io.BufferedReader(self._packed)
        self._spool: BinaryIO | None = None
        self.magic = self._stream.peek(4)[:4]

    def blocks(self) -> Iterator[bytes]:
        try:
            stream, size = self._opened(), 0
            while data := _block_of(stream):
                size += len(data)
                self._check_size(size)
                yield data
        except (OSError, EOFError, ValueError, zlib.error) as error:
            problem = f"damaged or cut short ({error}). Fetch it again."
            raise InputError(self._name, None, problem) from None

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    def _opened(self) -> Any:
        if self.magic.startswith(b"\x1f\x8b"):
            return gzip.open(self._stream)
        if self.magic.startswith(b"BZh") and self.magic[3:].isdigit():
            return bz2.open(self._stream)
        if self.magic.startswith(b"\x1f\x9d"):
            return self._uncompressed()
        return self._stream

    def _uncompressed(self) -> BinaryIO:
        """Unix compress, as on the TREC disks. Its library can only push, so we spool to disk."""
        import ncompress

        check_size = self._check_size

        class Spool(io.BufferedRandom):
            def write(self, data: Any) -> int:
                check_size(self.tell() + len(data))
                return super().write(data)

        self._spool = spool = Spool(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        ncompress.decompress(self._stream, spool)
        spool.seek(0)
        return spool

    def _check_size(self, size: int) -> None:
        if size > max(ALWAYS_UNPACKED, MAX_EXPANSION * self._packed.count):
            problem = f"unpacks to over {MAX_EXPANSION} times its size. Unpack it first."
            raise InputError(self._name, None, problem)


def _block_of(stream: BinaryIO) -> bytes:
    """It ends on a whole character, in any encoding."""
    data = stream.read(BLOCK_BYTES)
    while len(data) < BLOCK_BYTES + 4096 and not data[-2:].isascii() and (more := stream.read(2)):
        data += more
    return data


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
