"""Terrier, through PyTerrier."""

import importlib.util
import json
import os
import re
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import Stemmer

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.core.spelling import LONGEST_TERM, opaque_token
from lexsieve.data.size import IndexSize
from lexsieve.engines.base import Batch, bytes_in
from lexsieve.engines.jvm.engine import JvmEngine
from lexsieve.engines.models import VECTORS, Models, extended
from lexsieve.engines.settings import language_name
from lexsieve.engines.toolkit_settings import ToolkitSettings
from lexsieve.engines.weights import LINEAR

VERSION, HELPER_VERSION = "5.11", "0.0.8"
JARS = [
    ("terrier-assemblies", VERSION, "jar-with-dependencies"),
    ("terrier-python-helper", HELPER_VERSION, ""),
]
LONG_WORD = re.compile(rf"(?<![^\W_])[^\W_]{{{LONGEST_TERM + 1},}}")
WEIGHTING_MODELS: Models = {"BM25": {"k1": 1.2, "b": 0.75}, "TF_IDF": {}, "PL2": {}, "DPH": {}}
FEEDBACK = {"fb_docs": 3, "fb_terms": 10}
EXTENSIONS: Models = {"Bo1": FEEDBACK, "RM3": {**FEEDBACK, "fb_weight": 0.6}, "SDM": {}}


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


class Terrier(JvmEngine):
    name = "terrier"
    Settings = ToolkitSettings
    models: ClassVar[Models] = {
        **extended(WEIGHTING_MODELS, EXTENSIONS),
        "BM25+CV": WEIGHTING_MODELS["BM25"],
    }
    stemmers = ("porter", "weakporter", "none")
    weights_model = "TF_IDF", LINEAR  # its BM25 gives common terms a negative idf
    files_of: ClassVar[dict[str, str]] = {VECTORS: r"data\.(direct\.bf|lexicon\.fsomapid)"}

    def __init__(self, settings: ToolkitSettings | None = None) -> None:
        super().__init__(settings)
        check_installed()
        language = self.settings.language and language_name(self.settings.language)
        host = "lexsieve.engines.terrier.host:TerrierHost"
        analysis = self.stemmer, self.settings.stopwords, language
        self._host_in(host, VERSION, HELPER_VERSION, *analysis)
        # pyjnius binds a method to whichever object last looked it up, and Terrier keeps an indexer's
        # settings in globals. So threads that ran side by side could search each other's indexes.
        self._turn = threading.Lock()

    def version(self) -> str:
        return f"terrier-{VERSION}"

    def idf(self, frequencies: Array, documents: int) -> Array:
        return np.log(documents / frequencies + 1)

    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        """Terrier must know the longest id first, and pulls its documents, so they wait in a file."""
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            spool = Path(scratch, "documents.jsonl")
            lengths = self._spool(batches, spool)
            paths = str(spool.resolve()), str(folder.resolve())
            postings = self._call("build", *paths, lengths, self.is_weighted, self.structures)
        return IndexSize(postings, bytes_in(folder) - (folder / "data.properties").stat().st_size)

    def _spool(self, batches: Iterable[Batch], path: Path) -> dict[str, int]:
        """Write the documents as JSON Lines, and give the most bytes that each stored field needs."""
        lengths: dict[str, int] = {}
        with path.open("w") as file:
            for batch in batches:
                columns: dict[str, list[Any]] = {"docno": batch.ids}
                if batch.descriptors:
                    columns["descriptors"] = batch.descriptor_tokens()
                if batch.originals:
                    columns["text"] = batch.originals
                for name, values in columns.items():
                    lengths[name] = max(lengths.get(name, 1), *(len(v.encode()) for v in values))
                if batch.weighted:
                    columns["toks"] = batch.weighted.vectors()
                else:
                    columns["contents"] = list(
                        map(self.prepared, batch.with_gaps or batch.contents)
                    )
                for row in zip(*columns.values(), strict=True):
                    print(json.dumps(dict(zip(columns, row, strict=True))), file=file)
        return lengths

    def prepared(self, text: str) -> str:
        """Shorten the words that Terrier would drop. A higher limit would pad its whole lexicon."""
        has_long_word = max(map(len, text.split()), default=0) > LONGEST_TERM
        return LONG_WORD.sub(self._shortened, text) if has_long_word else text

    def _shortened(self, found: re.Match[str]) -> str:
        word = found[0].lower()
        stem = Stemmer.Stemmer("porter").stemWord(word) if self.stemmer == "porter" else word
        return stem if len(stem) <= LONGEST_TERM else opaque_token(stem)
