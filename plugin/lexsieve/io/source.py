"""A user's file as text, whatever its container, encoding and line ends."""

import itertools
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, Self

from lexsieve.core.errors import InputError, excerpt, some
from lexsieve.core.inputs import STDIN, FilePath
from lexsieve.io import archives
from lexsieve.io.decoding import check_encoding, decoded, is_binary
from lexsieve.io.origin import Origin
from lexsieve.io.packing import Unpacker
from lexsieve.io.walking import format_suffix, is_documentation, visible_files

MAX_RECORD = 64_000_000  # characters in a line or a document


def check_exists(path: FilePath, name: str, kind: str) -> None:
    """Refuse a path that leads nowhere, and text that was given in place of a path."""
    try:
        os.stat(path)
    except PermissionError:
        return  # opening it will say so
    except (OSError, ValueError):
        problem = f"no such {kind}. Check the path."
        if len(name.split()) > 1:
            problem += " From Python, give text itself as a dict, {id: text}, or a DataFrame."
        raise InputError(name if len(name) < 300 else excerpt(name), None, problem) from None


class Source(Origin):
    """An open file. `head` can be looked at before the text is read, once, in any of three ways.

    An archive of one file serves as that file. `folder` holds the files of any archive, and
    `name` is what messages call the file. `stdin` stands for standard input, if that has been begun.
    """

    def __init__(
        self,
        path: FilePath,
        encoding: str | None = None,
        name: str = "",
        stdin: IO[bytes] | None = None,
    ) -> None:
        check_encoding(encoding)
        self.path = Path(path)
        super().__init__(name or ("stdin" if path == STDIN else str(path)))
        self.is_stdin = path == STDIN
        self.folder: Path | None = None
        self.is_workbook = False
        self._encoding = encoding
        self._why_not_text = ""
        with ExitStack() as self._resources:
            self._unpack((stdin or sys.stdin.buffer) if path == STDIN else self._opened())
            if self.folder:
                self._enter_only_file(self.folder)
            self._resources = self._resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @cached_property
    def on_disk(self) -> Path:
        """A file that holds the unpacked bytes, for the formats that need random access."""
        return self._bytes.on_disk()

    @cached_property
    def suffix(self) -> str:
        return format_suffix(self.path)

    @property
    def is_parquet(self) -> bool:
        return self.magic == b"PAR1" and b"\x15" in self._bytes.start[4:8]  # a gene is PAR1 too

    @property
    def is_binary_table(self) -> bool:
        return self.is_parquet or self.is_workbook

    @property
    def is_blank(self) -> bool:
        return not self.is_binary_table and not self.head.strip()

    @cached_property
    def head(self) -> str:
        """The start of the text, in whole lines. It is empty for Parquet and for a workbook."""
        if self._why_not_text:
            raise self.error(None, self._why_not_text)
        if self.is_binary_table:
            return ""
        self._rest = self._whole_lines()
        head = next(self._rest, "")
        if is_binary(head):
            raise self.error(
                None, "not a text file. If the file is UTF-16, add --encoding utf-16-le."
            )
        # A second line tells JSON Lines from one JSON value.
        return head if "\n" in head.strip() else head + next(self._rest, "")

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Yield runs of whole lines, each with the number of its first."""
        if self.is_binary_table:
            raise self.error(None, "not a text file, but a table. Export the data as text.")
        line = 1
        for block in itertools.chain([self.head], self._rest):
            yield line, block
            line += block.count("\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line with its number, and without its line end."""
        return itertools.chain.from_iterable(
            enumerate(block.removesuffix("\n").split("\n"), first) for first, block in self.blocks()
        )

    def text(self) -> str:
        """Read the whole text. It then becomes the `head`, so that it can be read again."""
        blocks, length = [], 0
        for line, block in self.blocks():
            length += len(block)
            self.check_length(line, length)
            blocks.append(block)
        self.head = "".join(blocks)
        return self.head

    def check_length(self, line: int, length: int) -> None:
        """Refuse a line or a record of too many characters."""
        if length > MAX_RECORD:
            raise self.error(
                line,
                f"a line or record is longer than {MAX_RECORD:,} characters. Split the record.",
            )

    def check_size(self, unpacked_size: int, remedy: str) -> None:
        """Refuse a format that unpacks its own content to far more than the file's size."""
        self._bytes.check_size(unpacked_size, remedy)

    def _opened(self) -> IO[bytes]:
        check_exists(self.path, self.name, "file")
        try:
            return self._resources.enter_context(self.path.open("rb"))
        except OSError as error:
            raise self.error(None, f"{error.strerror}. Name a file that you can read.") from None

    def _unpack(self, file: IO[bytes]) -> None:
        self._bytes = Unpacker(file, self.name, self._resources)
        self.magic = self._bytes.start[:4]
        if not archives.is_archive(self._bytes.start):
            return
        if parts := archives.office_parts(self.on_disk, self._bytes):
            self.is_workbook = "xl/workbook.xml" in parts
            if not self.is_workbook:
                self._why_not_text = "not a text file. Export the data as text, CSV or xlsx."
        elif self.folder:
            self._why_not_text = "an archive inside an archive. Unpack the outer archive first."
        else:
            self.folder = archives.extract(self.on_disk, self._bytes)

    def _enter_only_file(self, folder: Path) -> None:
        files = [file for file in visible_files(folder) if not is_documentation(file)]
        if len(files) == 1:
            self.path = folder / files[0]
            del self.on_disk
            self._unpack(self._opened())
        else:
            self._why_not_text = (
                f"an archive of {len(files)} files ({some(map(str, files))}), where one file is "
                "needed. Unpack the archive, and name the file that you mean."
            )

    def _whole_lines(self) -> Iterator[str]:
        line, unfinished = 1, ""
        for text in decoded(self._bytes.blocks(), self.name, self._encoding):
            lines, newline, rest = text.rpartition("\n")
            if newline:
                yield unfinished + lines + newline
                line, unfinished = line + text.count("\n"), ""
            unfinished += rest
            self.check_length(line, len(unfinished))
        if unfinished:
            yield unfinished
