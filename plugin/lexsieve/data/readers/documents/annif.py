"""Annif's corpora: lines of `text<TAB><uri> <uri>`, and texts with a file of subjects each."""

import re
from collections.abc import Sequence
from pathlib import Path

from lexsieve.data.readers.documents.columns import URIS
from lexsieve.data.readers.documents.tables import id_of_line
from lexsieve.data.readers.vocabulary import without_brackets
from lexsieve.io.delimited import cells
from lexsieve.io.source import Source
from lexsieve.io.values import Rows

BRACKETED = re.compile(r"\t(<[a-z]+:[^<>\s]+> *)+$", re.MULTILINE)
SUBJECT_SUFFIXES = (".key", ".tsv")  # of the two, the later counts
SAMPLE = 100_000  # characters


def is_annif(source: Source) -> bool:
    """Bare URIs count only after a text, as an id may well be followed by an address."""
    start = source.head[:SAMPLE]
    lines = [line.split("\t") for line in start.splitlines()[:100]]
    if lines and "subject_uris" in map(str.strip, lines[0]):  # the header of a table
        return False
    pairs = [line for line in lines if len(line) == 2 and line[1].strip()]
    with_uris = sum(" " in text and bool(URIS.fullmatch(uris)) for text, uris in pairs)
    return bool(BRACKETED.search(start)) or with_uris > len(pairs) / 2


def annif_rows(source: Source) -> Rows:
    for line, (text, *subjects) in cells(source, "\t"):
        descriptors = list(map(without_brackets, " ".join(subjects).split()))
        yield line, {"id": id_of_line(source, line), "text": text, "descriptors": descriptors}


def subject_files(folder: Path, files: Sequence[Path], encoding: str | None) -> dict[Path, Path]:
    """Pair each `.txt` file of a folder with the `.tsv` or `.key` of its name, if those are subjects."""
    present = set(files)
    pairs = {
        file.with_suffix(".txt"): file
        for suffix in SUBJECT_SUFFIXES
        for file in files
        if file.suffix == suffix and file.with_suffix(".txt") in present
    }
    if len(pairs) == 1:  # which could be a table of documents, and a note on it
        with Source(folder / next(iter(pairs.values())), encoding) as source:
            first, tab, _ = source.head.strip().partition("\n")[0].partition("\t")
        return pairs if not tab or URIS.fullmatch(first) else {}
    return pairs


def subjects_in(path: Path, encoding: str | None) -> list[str]:
    """Read a file that has a subject on each line: its URI, or else its label."""
    with Source(path, encoding) as source:
        firsts = (line.strip().partition("\t")[0] for _, line in source.lines())
        return [without_brackets(first) for first in firsts if first]
