"""Lucene, set up as Anserini sets it up, from the jar that pyserini bundles."""

import importlib.util
import re
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

import msgspec

from lexsieve.core.errors import LexsieveError
from lexsieve.data.size import IndexSize
from lexsieve.engines.base import Batch, bytes_in
from lexsieve.engines.jvm.engine import JvmEngine
from lexsieve.engines.lucene.settings import LuceneSettings
from lexsieve.engines.models import DROPPED, PLACEHOLDER, POSITIONS, VECTORS, Models, extended
from lexsieve.engines.weights import LINEAR

WEIGHTING_MODELS: Models = {"bm25": {"k1": 0.9, "b": 0.4}, "qld": {"mu": 1000}, "tfidf": {}}
EXTENSIONS: Models = {"rm3": {"fb_docs": 10, "fb_terms": 10, "fb_weight": 0.5}, "sdm": {}}
DROPPED_WORD = re.compile(f"{DROPPED}[^ ]*")


def anserini_jar() -> Path:
    """Found without importing pyserini, which would load torch and use the network."""
    spec = importlib.util.find_spec("pyserini")
    jars = (
        sorted(Path(spec.origin).parent.glob("resources/jars/anserini*.jar"))
        if spec and spec.origin
        else []
    )
    if not jars:
        raise LexsieveError(
            "the Lucene engine needs pyserini's jar: pip install --no-deps pyserini"
        )
    return jars[-1]


class Lucene(JvmEngine):
    name = "lucene"
    Settings = LuceneSettings
    models: ClassVar[Models] = {
        **extended(WEIGHTING_MODELS, EXTENSIONS),
        "bm25+cv": WEIGHTING_MODELS["bm25"],
    }
    stemmers = ("porter", "krovetz", "none")
    weights_model = "bm25", LINEAR
    files_of: ClassVar[dict[str, str]] = {POSITIONS: r".*\.pos", VECTORS: r".*\.tv[dmx]"}

    def __init__(self, settings: LuceneSettings | None = None) -> None:
        super().__init__(settings)
        self._jar = anserini_jar()
        analysis = self.stemmer, self.settings.stopwords, self.settings.language
        self._host_in("lexsieve.engines.lucene.host:LuceneHost", str(self._jar), *analysis)

    def version(self) -> str:
        return self._jar.stem.removesuffix("-fatjar")

    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        path = str(folder.resolve())
        self._call("create", path, self.is_weighted, self.structures)
        for batch in batches:
            contents = batch.contents
            if batch.with_gaps:
                contents = [DROPPED_WORD.sub(PLACEHOLDER, text) for text in batch.with_gaps]
            self._call("add", path, batch.ids, contents, batch.descriptor_tokens(), _raw(batch))
        return IndexSize(self._call("finish", path), bytes_in(folder))


def _raw(batch: Batch) -> list[str]:
    """Write each original document as Anserini stores a row of a JsonCollection."""
    pairs = zip(batch.ids, batch.originals or (), strict=False)
    return [msgspec.json.encode({"id": name, "contents": text}).decode() for name, text in pairs]
