"""Lucene, set up as Anserini sets it up, from the jar that pyserini bundles."""

import importlib.util
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from lexsieve.core.errors import LexsieveError
from lexsieve.data.size import IndexSize
from lexsieve.engines.base import Batch, Engine, Hits, bytes_in
from lexsieve.engines.jvm.process import Jvm
from lexsieve.engines.lucene.settings import LuceneSettings
from lexsieve.engines.weights import LINEAR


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


class Lucene(Engine):
    name = "lucene"
    Settings = LuceneSettings
    models: ClassVar[Mapping[str, Mapping[str, float]]] = {
        "bm25": {"k1": 0.9, "b": 0.4},
        "qld": {"mu": 1000},
        "tfidf": {},
    }
    stemmers = ("porter", "krovetz", "none")
    weights_model = "bm25", LINEAR

    def __init__(self, settings: LuceneSettings | None = None) -> None:
        super().__init__(settings)
        self._jar = anserini_jar()
        host = "lexsieve.engines.lucene.host:LuceneHost"
        self._jvm = Jvm(
            host, str(self._jar), self.stemmer, self.settings.stopwords, self.settings.language
        )

    def version(self) -> str:
        return self._jar.stem.removesuffix("-fatjar")

    def start(self) -> None:
        self._jvm.start()

    def close(self) -> None:
        self._jvm.close()

    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        path = str(folder.resolve())
        self._jvm.call("create", path, self.is_weighted)
        for batch in batches:
            self._jvm.call("add", path, batch.ids, batch.contents, batch.descriptor_tokens())
        return IndexSize(self._jvm.call("finish", path), bytes_in(folder))

    def search(self, folder: Path, queries: Sequence[str], depth: int) -> list[Hits]:
        return [Hits(*hits) for hits in self._ask("search", folder, queries, depth)]

    def query_seconds(self, folder: Path, queries: Sequence[str], depth: int) -> list[float]:
        return self._ask("query_seconds", folder, ["", *queries], depth)

    def _ask(self, method: str, folder: Path, queries: Sequence[str], depth: int) -> list[Any]:
        path = str(folder.resolve())
        return self._jvm.call(method, path, queries, depth, self.model, self.parameters)

    def terms(self, text: str) -> list[str]:
        return self._jvm.call("terms", text)
