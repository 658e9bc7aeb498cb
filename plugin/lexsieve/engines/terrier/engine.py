"""Terrier, through PyTerrier."""

import importlib.util
import json
import os
import re
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import Stemmer

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.core.spelling import LONGEST_TERM, opaque_token
from lexsieve.data.size import IndexSize
from lexsieve.engines.base import Batch, Engine, Hits, bytes_in
from lexsieve.engines.jvm.process import Jvm
from lexsieve.engines.settings import Bm25Settings, language_name
from lexsieve.engines.weights import LINEAR

VERSION, HELPER_VERSION = "5.11", "0.0.8"
JARS = [
    ("terrier-assemblies", VERSION, "jar-with-dependencies"),
    ("terrier-python-helper", HELPER_VERSION, ""),
]
LONG_WORD = re.compile(rf"(?<![^\W_])[^\W_]{{{LONGEST_TERM + 1},}}")


def check_installed() -> None:
    if not importlib.util.find_spec("pyterrier"):
        raise LexsieveError("the Terrier engine needs PyTerrier: pip install pyterrier[java]")
    home = Path(os.environ.get("PYTERRIER_HOME") or Path.home() / ".pyterrier")
    for artifact, version, classifier in JARS:
        name = "-".join(filter(None, [artifact, version, classifier])) + ".jar"
        if not any(
            (folder / name).exists()
            for folder in (home, Path.home() / ".m2/repository/org/terrier" / artifact / version)
        ):
            raise LexsieveError(
                f"Terrier's {name} is missing. Fetch its jars once:\n"
                f"  TERRIER_VERSION={VERSION} TERRIER_HELPER_VERSION={HELPER_VERSION} "
                "python -c 'import pyterrier as pt; pt.java.init()'\n"
                f"or with Maven: mvn dependency:get -Dtransitive=false "
                f"-Dartifact=org.terrier:{artifact}:{version}:jar:{classifier}".rstrip(":")
            )


class Terrier(Engine):
    name = "terrier"
    Settings = Bm25Settings
    models: ClassVar[Mapping[str, Mapping[str, float]]] = {
        "BM25": {"k1": 1.2, "b": 0.75},
        "TF_IDF": {},
        "PL2": {},
        "DPH": {},
    }
    stemmers = ("porter", "weakporter", "none")
    weights_model = "TF_IDF", LINEAR  # its BM25 gives common terms a negative idf

    def __init__(self, settings: Bm25Settings | None = None) -> None:
        super().__init__(settings)
        check_installed()
        language = self.settings.language and language_name(self.settings.language)
        host = "lexsieve.engines.terrier.host:TerrierHost"
        self._jvm = Jvm(
            host, VERSION, HELPER_VERSION, self.stemmer, self.settings.stopwords, language
        )
        self._turn = threading.Lock()

    def version(self) -> str:
        return f"terrier-{VERSION}"

    def idf(self, frequencies: Array, documents: int) -> Array:
        return np.log(documents / frequencies + 1)

    def start(self) -> None:
        self._jvm.start()

    def close(self) -> None:
        self._jvm.close()

    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        """Terrier must know the longest id first, and pulls its documents, so they wait in a file."""
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            spool = Path(scratch, "documents.jsonl")
            lengths = self._spool(batches, spool)
            paths = str(spool.resolve()), str(folder.resolve())
            postings = self._call("build", *paths, lengths, self.is_weighted)
        return IndexSize(postings, bytes_in(folder) - (folder / "data.properties").stat().st_size)

    def _spool(self, batches: Iterable[Batch], path: Path) -> dict[str, int]:
        """Returns the most bytes that each stored field needs."""
        lengths: dict[str, int] = {}
        with path.open("w") as file:
            for batch in batches:
                columns: dict[str, list[Any]] = {"docno": batch.ids}
                if batch.descriptors:
                    columns["descriptors"] = batch.descriptor_tokens()
                for name, values in columns.items():
                    lengths[name] = max(lengths.get(name, 1), *(len(v.encode()) for v in values))
                if batch.weighted:
                    columns["toks"] = batch.weighted.vectors()
                else:
                    columns["text"] = [self._shortened(text) for text in batch.contents]
                for row in zip(*columns.values(), strict=True):
                    print(json.dumps(dict(zip(columns, row, strict=True))), file=file)
        return lengths

    def search(self, folder: Path, queries: Sequence[str], depth: int) -> list[Hits]:
        return [Hits(*hits) for hits in self._ask("search", folder, queries, depth)]

    def query_seconds(self, folder: Path, queries: Sequence[str], depth: int) -> list[float]:
        return self._ask("query_seconds", folder, ["", *queries], depth)

    def _ask(self, method: str, folder: Path, queries: Sequence[str], depth: int) -> list[Any]:
        texts = [self._shortened(query) for query in queries]
        return self._call(method, str(folder.resolve()), texts, depth, self.model, self.parameters)

    def terms(self, text: str) -> list[str]:
        return self._call("terms", self._shortened(text))

    def _call(self, method: str, *arguments: Any) -> Any:
        """Call the host, one thread at a time.

        pyjnius binds a method to whichever object last looked it up, and Terrier keeps an indexer's
        settings in globals. So threads that ran side by side could search each other's indexes.
        """
        with self._turn:
            return self._jvm.call(method, *arguments)

    def _shortened(self, text: str) -> str:
        """Terrier drops long words. Raising its limit would pad every term of the lexicon."""

        def shorten(word: re.Match[str]) -> str:
            stem = (
                Stemmer.Stemmer("porter").stemWord(word[0].lower())
                if self.stemmer == "porter"
                else word[0].lower()
            )
            return stem if len(stem) <= LONGEST_TERM else opaque_token(stem)

        return (
            LONG_WORD.sub(shorten, text)
            if max(map(len, text.split()), default=0) > LONGEST_TERM
            else text
        )
