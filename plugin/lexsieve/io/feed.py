"""A pipe of JSON Lines that may stay open, read as its lines arrive."""

import io
import os
import select
import stat
import sys
from collections.abc import Iterator
from typing import IO, Any, cast

from lexsieve.io.decoding import decoded
from lexsieve.io.origin import Origin
from lexsieve.io.packing import BLOCK_BYTES
from lexsieve.io.source import MAX_RECORD

PAUSE = 0.002  # seconds of silence, after which the writer is taken to wait for answers


def is_stdin_a_pipe() -> bool:
    try:
        return not stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    except (OSError, ValueError, AttributeError):  # something else has taken its place
        return False


class Feed(Origin):
    """Standard input, of which the first line has been read.

    Attributes:
        has_paused: Whether `lines` has given all that there is for now.
    """

    def __init__(self) -> None:
        super().__init__("stdin")
        self._stream = cast(io.BufferedReader, sys.stdin.buffer)
        # Unlike readline, read1 leaves nothing in Python's buffer, where `select` would miss it.
        self._start = b""
        while b"\n" not in self._start and len(self._start) < BLOCK_BYTES:
            if not (data := self._stream.read1(BLOCK_BYTES)):
                break
            self._start += data
        self.first_line = self._start.partition(b"\n")[0]
        self.has_paused = False

    def from_start(self) -> IO[bytes]:
        """Give the whole input, to be read as any file is."""
        return io.BufferedReader(_Resumed(self._start, self._stream))

    def lines(self, encoding: str | None) -> Iterator[tuple[int, str]]:
        """Yield each line that is not blank with its number, as soon as it is whole."""
        first = 1
        for block in decoded(self._blocks(), self.name, encoding):
            lines = [pair for pair in enumerate(block.split("\n"), first) if pair[1].strip()]
            first += block.count("\n")
            self.has_paused = False
            yield from lines[:-1]
            self.has_paused = bool(lines) and self._is_silent()
            yield from lines[-1:]

    def _blocks(self) -> Iterator[bytes]:
        """Yield runs of whole lines."""
        waiting = bytearray(self._start)
        while True:
            if end := waiting.rfind(b"\n") + 1:
                yield bytes(waiting[:end])
                del waiting[:end]
            if len(waiting) > MAX_RECORD:
                raise self.error(
                    None, f"a line is longer than {MAX_RECORD:,} bytes. Split the line."
                )
            if not (data := self._stream.read1(BLOCK_BYTES)):
                break
            waiting += data
        if waiting:
            yield bytes(waiting)

    def _is_silent(self) -> bool:
        """Windows cannot wait on a pipe, so there every read counts as the last for now."""
        return sys.platform == "win32" or not select.select([self._stream], [], [], PAUSE)[0]


class _Resumed(io.RawIOBase):
    """Some bytes that have been read from a stream, and then the rest of it."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._start.readinto(buffer)
        return size + self._rest.readinto(memoryview(buffer)[size:])  # type: ignore[attr-defined]
