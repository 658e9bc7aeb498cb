"""Which of the files under a path hold documents."""

import fnmatch
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from lexsieve.core.errors import InputError, some
from lexsieve.core.manifest import MANIFEST
from lexsieve.core.progress import log
from lexsieve.formats.document import Layout
from lexsieve.formats.document_formats import (
    PACKED_SUFFIX,
    format_suffix,
    recognise,
)
from lexsieve.formats.source import STDIN, FilePath, Source

DOCUMENTATION = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?|.*\.dtd", re.IGNORECASE)


class DocumentFile(NamedTuple):
    path: FilePath
    name: str  # the id, if the file is one document
    format: str | None


def document_files(path: FilePath, layout: Layout) -> list[DocumentFile]:
    folder = Path(path)
    if path != STDIN and not folder.exists():
        raise InputError(path, None, "no such file or folder. Check the path.")
    if path == STDIN or not folder.is_dir():
        return [
            DocumentFile(
                path, "stdin" if path == STDIN else _stem(Path(folder.name)), layout.doc_format
            )
        ]
    inside = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    outputs = {file.parent for file in inside if file.name == MANIFEST}
    visible = [
        file
        for file in inside
        if outputs.isdisjoint(file.parents) and not any(part.startswith(".") for part in file.parts)
    ]
    visible = [file for file in visible if not _is_left_out(file, layout)]
    files = []
    for file in visible:
        if not DOCUMENTATION.fullmatch(PACKED_SUFFIX.sub("", file.name)):
            with Source(folder / file, layout.encoding) as source:
                files.append(
                    DocumentFile(
                        folder / file, _stem(file), layout.doc_format or recognise(source, layout)
                    )
                )
    files = _of_one_format(folder, files)
    if skipped := sorted({folder / file for file in visible} - {Path(file.path) for file in files}):
        log.warning(
            "Passed over %d file(s) that hold no documents: %s",
            len(skipped),
            some(map(str, skipped)),
        )
    return files


def _is_left_out(file: Path, layout: Layout) -> bool:
    names = [
        name.lower()
        for name in (*file.parts, *(each.as_posix() for each in (file, *file.parents[:-1])))
    ]
    return any(fnmatch.filter(names, pattern.lower().rstrip("/")) for pattern in layout.leave_out)


def _of_one_format(folder: Path, files: list[DocumentFile]) -> list[DocumentFile]:
    """A folder holds data files, perhaps with notes among them, or else one document a file."""
    counts = Counter(file.format for file in files)
    if not files:
        raise InputError(folder, None, "this folder holds no documents. Check the path.")
    data = [file for file in files if file.format != "text"]
    # Prose can have a tab or a brace by chance, but then its name does not say that it is data.
    if counts["text"] >= len(data) and all(
        file.format != "trec" and format_suffix(Path(file.path)) in ("", "txt", "md")
        for file in data
    ):
        return [file._replace(format="text") for file in files]
    if len({file.format for file in data} - {"tsv"}) > 1 or 0 < counts["tsv"] < len(data):
        examples = {file.format: str(file.path) for file in data}
        raise InputError(
            folder, None, f"mixed formats ({some(examples.values())}). Name the document files."
        )
    return data


def _stem(path: Path) -> str:
    return re.sub(
        r"\.(txt|text|md)$", "", PACKED_SUFFIX.sub("", path.as_posix()), flags=re.IGNORECASE
    )
