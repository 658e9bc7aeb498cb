"""A user's file as text, whatever its compression, encoding and line ends."""

import codecs
import io
import itertools
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

from lexsieve.core.errors import InputError, LexsieveError
from lexsieve.formats.packing import Unpacker

FilePath = str | PathLike[str]
STDIN = "-"
MAX_RECORD = 64_000_000  # characters in a line or a document
# Letters and punctuation that other encodings hardly give by chance, but turn into Ã©, Î± and â€™.
UTF_8 = re.compile(
    rb"(?:[\xc2-\xc5\xce-\xd1]|\xe2[\x80-\x8b])[\x80-\xbf]|(?:[\xe3-\xec][\x80-\xbf]{2}){2}"
)


def listed(items: Any) -> list[Any]:
    """One name or path may stand for a list of one."""
    return [items] if isinstance(items, str | PathLike) else list(items)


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
        self._bytes = self._open.enter_context(closing(Unpacker(raw, self.name)))
        self.magic = self._bytes.magic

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
        for data in itertools.chain(self._bytes.blocks(), [b""]):
            if not encoding and not data.isascii():  # plain ASCII leaves the question open
                encoding = _encoding_of(data)
                decoder = codecs.getincrementaldecoder(encoding)()
            is_doubtful = encoding and not self._encoding and not encoding.startswith("utf")
            if is_doubtful and (found := UTF_8.search(data)):
                raise self.error(
                    line + data.count(b"\n", 0, found.start()),
                    f"{found[0].decode()!r} is UTF-8 here, but other bytes of this file are not. "
                    "Save it in one encoding, or give --encoding.",
                )
            try:
                text = newlines.decode(decoder.decode(data, not data), not data)
            except UnicodeError as error:
                line += data.count(b"\n", 0, getattr(error, "start", 0))
                problem = f"not {encoding} text. Mend this line, or give --encoding."
                raise self.error(line, problem) from None
            text = unfinished + text.replace("\ufeff", "")
            end = text.rfind("\n") + 1 if data else len(text)
            block, unfinished = text[:end], text[end:]
            self.check_length(line, len(unfinished))
            line += block.count("\n")
            if block:
                yield block


def _encoding_of(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return (
        UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
    )
