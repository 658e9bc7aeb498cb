"""A user's file as text, whatever its compression, encoding and line ends."""

import bz2
import codecs
import gzip
import io
import itertools
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Self

from lexsieve.core.errors import InputError, LexsieveError

FilePath = str | PathLike[str]
STDIN = "-"
BLOCK_BYTES = 1 << 21
MAX_RECORD = 64_000_000  # characters in a line or a document
MAX_EXPANSION = 200  # real text packs to a tenth at best
ALWAYS_UNPACKED = 1 << 28


def listed(paths: FilePath | Sequence[FilePath]) -> list[FilePath]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


class Source:
    """An open file. `head` can be looked at before the text is read, once, in any of three ways."""

    def __init__(self, path: FilePath, encoding: str | None = None) -> None:
        self.path = Path(path)
        self.name = "stdin" if path == STDIN else str(path)
        self._encoding = encoding
        self._open = ExitStack()
        try:
            if encoding:
                b" ".decode(encoding, "ignore")
            raw = (
                sys.stdin.buffer
                if path == STDIN
                else self._open.enter_context(self.path.open("rb"))
            )
        except LookupError:
            raise LexsieveError(f"unknown --encoding {encoding!r}. Try utf-8 or cp1252.") from None
        except FileNotFoundError:
            raise self.error(None, "no such file. Check the path.") from None
        except OSError as error:
            raise self.error(None, f"{error.strerror}. Name a file that you can read.") from None
        self._packed = _Counted(raw)
        buffered = io.BufferedReader(self._packed)
        self.magic = buffered.peek(4)[:4]
        self._stream = buffered

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def error(self, line: int | None, problem: str) -> InputError:
        return InputError(self.name, line, problem)

    @cached_property
    def head(self) -> str:
        """The start of the text, in whole lines."""
        self._rest = self._decoded()
        head = next(self._rest, "")
        if head.count("\0", 0, 1000) > 0.2 * min(len(head), 1000):
            raise self.error(None, "not a text file. If it is UTF-16, add --encoding utf-16-le.")
        return head

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first."""
        line = 1
        for block in itertools.chain([self.head], self._rest):
            yield line, block
            line += block.count("\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        for first, block in self.blocks():
            yield from enumerate(block.removesuffix("\n").split("\n"), first)

    def text(self) -> str:
        blocks, length = [], 0
        for line, block in self.blocks():
            length += len(block)
            self.check_length(line, length)
            blocks.append(block)
        return "".join(blocks)

    def check_length(self, line: int, length: int) -> None:
        if length > MAX_RECORD:
            raise self.error(line, f"a line or record of over {MAX_RECORD:,} characters. Split it.")

    def _decoded(self) -> Iterator[str]:
        encoding, line, unfinished = self._encoding, 1, ""
        decoder = codecs.getincrementaldecoder(encoding or "ascii")()
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for data in itertools.chain(self._unpacked(), [b""]):
            if not encoding and not data.isascii():  # plain ASCII leaves the question open
                encoding = _encoding_of(data)
                decoder = codecs.getincrementaldecoder(encoding)()
            try:
                text = newlines.decode(decoder.decode(data, not data), not data)
            except UnicodeError as error:
                line += data.count(b"\n", 0, getattr(error, "start", 0))
                raise self.error(line, f"not {encoding} text. Give --encoding.") from None
            text = unfinished + text.replace("\ufeff", "")
            end = text.rfind("\n") + 1 if data else len(text)
            block, unfinished = text[:end], text[end:]
            self.check_length(line, len(unfinished))
            line += block.count("\n")
            if block:
                yield block

    def _unpacked(self) -> Iterator[bytes]:
        size = 0

        def count(data: bytes) -> None:
            nonlocal size
            size += len(data)
            if size > max(ALWAYS_UNPACKED, MAX_EXPANSION * self._packed.count):
                raise self.error(
                    None, f"unpacks to over {MAX_EXPANSION} times its size. Unpack it first."
                )

        try:
            stream: Any = self._stream
            if self.magic.startswith(b"\x1f\x8b"):
                stream = gzip.open(stream)  # noqa: SIM115
            elif self.magic.startswith(b"BZh") and self.magic[3:].isdigit():
                stream = bz2.open(stream)  # noqa: SIM115
            elif self.magic.startswith(b"\x1f\x9d"):
                stream = self._open.enter_context(_uncompressed(stream, count))
                size = 0
            while data := stream.read(BLOCK_BYTES):
                # End on a whole character, in any encoding.
                while (
                    len(data) < BLOCK_BYTES + 4096
                    and not data[-2:].isascii()
                    and (more := stream.read(2))
                ):
                    data += more
                count(data)
                yield data
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise self.error(None, f"damaged or cut short ({error}). Fetch it again.") from None


def _encoding_of(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return (
        UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
    )


def _uncompressed(stream: BinaryIO, count: Callable[[bytes], None]) -> BinaryIO:
    """Unix compress, as on the TREC disks. Its library can only push, so we spool to disk."""
    import ncompress

    class Spool(io.BufferedRandom):
        def write(self, data: Any) -> int:
            count(data)
            return super().write(data)

    spool = Spool(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
    ncompress.decompress(stream, spool)
    spool.seek(0)
    return spool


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
