"""What a study needs beside its text when it runs under a team's own set-up: whole rows."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import msgspec

from lexsieve.corpus.corpus import Corpus
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import find_columns
from lexsieve.engines.added_fields import ID
from lexsieve.engines.base import Engine
from lexsieve.engines.opensearch.engine import OpenSearch
from lexsieve.engines.opensearch.live import LiveIndex
from lexsieve.engines.opensearch.setups import Setup
from lexsieve.experiment.output import Output
from lexsieve.io.values import Row

ROWS = "inputs/documents.jsonl"


def live_index(engines: Sequence[Engine]) -> LiveIndex | None:
    return next((each.live for each in engines if isinstance(each, OpenSearch) and each.live), None)


def default_text_fields(engines: Sequence[Engine], rewritten: Sequence[str]) -> list[str]:
    """Choose the text fields among those that the templates match.

    They are those that have a usual name or are to be `rewritten`, or failing any, all. Where only
    the rows can tell which are matched, none is named.
    """
    setups = [each.setup for each in engines if isinstance(each, OpenSearch) and each.setup]
    if not (live_index(engines) or all(map(Setup.names_its_fields, setups))):
        return []
    matched = list(dict.fromkeys(name for setup in setups for name in setup.text_fields()))
    chosen = [*find_columns(Layout(), matched).text, *filter(rewritten.__contains__, matched)]
    return list(dict.fromkeys(chosen)) or matched


class RowLog:
    """Keeps the whole rows of documents as they are read.

    Attributes:
        examples: For each dotted name that has a value, the first row in which it does.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._encode = file, msgspec.json.Encoder(enc_hook=str).encode
        self.examples: dict[str, Row] = {}

    def watching(self, corpus: Corpus) -> Corpus:
        """Give the same corpus, whose rows are noted when it is stored. Those of a store are now."""
        if corpus.store is None:
            return replace(corpus, documents=lambda: map(self._noted, corpus.documents()))
        for document in corpus.documents():
            self._noted(document)
        return corpus

    def _noted(self, document: Document) -> Document:
        row = {ID: document.id} | (document.row or document.fields) | {ID: document.id}
        line = self._encode(row)
        self._file.write(line + b"\n")
        if new := [name for name in _names_with_values(row) if name not in self.examples]:
            self.examples |= dict.fromkeys(new, msgspec.json.decode(line))
        return document

    def save(self, output: Output) -> str:
        """Write the rows to the study's folder, and give a key for them."""
        self._file.seek(0)
        output.write(ROWS, self._file)
        return output.manifest.files[ROWS].digest


@contextmanager
def row_log(folder: Path) -> Iterator[RowLog]:
    with tempfile.TemporaryFile(dir=folder) as file:
        yield RowLog(file)


def saved_rows(output: Output) -> Iterator[Row]:
    with (output.folder / ROWS).open("rb") as lines:
        yield from map(msgspec.json.decode, lines)


def _names_with_values(row: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in row.items():
        for item in value if isinstance(value, list) else (value,):
            if item is not None:
                yield prefix + key
            if isinstance(item, dict):
                yield from _names_with_values(item, f"{prefix}{key}.")
