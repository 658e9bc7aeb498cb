"""Which of the files in a folder or an archive hold documents."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lexsieve.core.errors import InputError, some
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import MANIFEST
from lexsieve.core.progress import log
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.annif import SUBJECT_SUFFIXES, subject_files
from lexsieve.data.readers.documents.formats import PAGE_SUFFIXES, WHOLE_FILE, recognise
from lexsieve.io.source import Source
from lexsieve.io.walking import PACKED_SUFFIX, format_suffix, is_documentation, visible_files

DOCUMENT_SUFFIX = re.compile(rf"\.(txt|text|md|{'|'.join(PAGE_SUFFIXES)})$", re.IGNORECASE)
PAGE_ASSET = re.compile(r"css|js|xs[dl]t?|png|jpe?g|gif|svg|webp|ico|woff2?|ttf|eot")
SMALL_FILE = 500_000  # characters
KEPT_IN_MEMORY = 32_000_000  # characters, in all

NOTES_RATIO = 10  # data files that are this many times as large make the other files mere notes


class DocumentFile(NamedTuple):
    path: FilePath
    name: str  # what messages call it
    id: str  # if the file is one document
    format: str | None
    text: str | None = None  # if it was read whole to recognise it
    subjects: Path | None = None  # the file of its descriptors, in a folder of Annif's


class LeaveOut:
    """The patterns of --leave-out, which remember whether they have matched."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self.unmatched = set(patterns)

    def __call__(self, path: Path) -> bool:
        matching = {
            pattern
            for pattern in self._patterns
            if fnmatch.filter([path.name.lower(), path.as_posix().lower()], _glob(pattern))
        }
        self.unmatched -= matching
        return bool(matching)


def _glob(pattern: str) -> str:
    return pattern.lower().removeprefix("./").rstrip("/")


def document_id(path: Path) -> str:
    """Make the id of a file that is one document: its path, without the suffix."""
    return DOCUMENT_SUFFIX.sub("", PACKED_SUFFIX.sub("", path.as_posix()))


def document_files(
    folder: Path, name: str, layout: Layout, leave_out: LeaveOut
) -> list[DocumentFile]:
    """List a folder's files of documents, each with its format. Messages call the folder `name`."""
    if (folder / MANIFEST).exists():
        problem = (
            "lexsieve wrote to this folder, and cannot distinguish its own files from documents."
        )
        raise InputError(name, None, f"{problem} Give a folder that holds only your documents.")
    visible = visible_files(folder, leave_out)
    subjects = subject_files(folder, visible, layout.encoding)
    visible = [file for file in visible if not _lists_subjects(file, subjects)]
    has_pages = any(format_suffix(file) in PAGE_SUFFIXES for file in visible)
    candidates = [
        DocumentFile(
            folder / file,
            str(name / file),
            document_id(file),
            layout.doc_format or ("text" if subjects and file.suffix == ".txt" else None),
            subjects=folder / subjects[file] if file in subjects else None,
        )
        for file in visible
        if not is_documentation(file)
        and not (has_pages and PAGE_ASSET.fullmatch(format_suffix(file)))
    ]
    if not candidates:
        raise InputError(name, None, "this folder or archive holds no documents. Check the path.")
    files = (
        candidates
        if layout.doc_format
        else _of_one_format(name, list(_recognised(candidates, layout)))
    )
    if skipped := sorted({str(name / file) for file in visible} - {file.name for file in files}):
        log.warning(
            "Skipped %d file(s) that seem not to be documents: %s", len(skipped), some(skipped)
        )
    return files


def _lists_subjects(file: Path, subjects: dict[Path, Path]) -> bool:
    return file.suffix in SUBJECT_SUFFIXES and file.with_suffix(".txt") in subjects


def _recognised(files: list[DocumentFile], layout: Layout) -> Iterator[DocumentFile]:
    """Find each file's format. Small documents are kept, which saves opening them again."""
    room = KEPT_IN_MEMORY
    for file in files:
        with Source(file.path, layout.encoding, file.name) as source:
            format = file.format or recognise(source, layout)
            is_kept = format in WHOLE_FILE and len(source.head) < min(SMALL_FILE, room)
            text = source.text() if is_kept else None
        room -= len(text or "")
        yield file._replace(format=format, text=text)


def _of_one_format(folder: str, files: list[DocumentFile]) -> list[DocumentFile]:
    """Choose between data files, perhaps with notes among them, and one document a file."""
    data = [file for file in files if file.format not in WHOLE_FILE]
    # Prose can have a tab or a brace by chance, but then its name does not say that it is data.
    may_be_prose = all(
        file.format not in ("trec", "parquet", "xlsx")
        and format_suffix(Path(file.path)) in ("", "txt", "md")
        for file in data
    )
    if may_be_prose and len(data) <= len(files) / 2:
        return [
            file if file.format in WHOLE_FILE else file._replace(format="text") for file in files
        ]
    examples = {file.format: file.name for file in data}
    if len(examples) > 1:
        remedy = "Name the document files, or skip the others with --leave-out."
        raise InputError(folder, None, f"mixed formats ({some(examples.values())}). {remedy}")
    others = [file for file in files if file.format in WHOLE_FILE]
    may_be_metadata = not examples.keys() & {"trec", "smart"} and len(others) > len(data)
    if may_be_metadata and _bytes_of(data) < NOTES_RATIO * _bytes_of(others):
        raise InputError(
            folder,
            None,
            f"the documents may be the rows of {some(file.name for file in data)}, or the files "
            f"{some(file.name for file in others)}. Skip the files that are not documents with --leave-out.",
        )
    return data


def _bytes_of(files: list[DocumentFile]) -> int:
    return sum(Path(file.path).stat().st_size for file in files)
