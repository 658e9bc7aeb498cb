"""OpenSearch. The index lives in the cluster, and its folder holds only its name."""

import contextlib
import json
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from lexsieve.core.errors import LexsieveError
from lexsieve.data.size import IndexSize
from lexsieve.engines.base import Batch, Engine, Hits
from lexsieve.engines.opensearch import bodies
from lexsieve.engines.opensearch.bodies import CONTENTS, DESCRIPTORS, POSITION, Body
from lexsieve.engines.opensearch.client import Cluster
from lexsieve.engines.opensearch.search import Searcher
from lexsieve.engines.opensearch.settings import OpenSearchSettings
from lexsieve.engines.opensearch.size import index_size
from lexsieve.engines.settings import language_name
from lexsieve.engines.weights import LINEAR

PREFIX, NAME_FILE = "lexsieve-", "opensearch-index.txt"
ALL_FIELDS = {
    "query": {"multi_match": {"query": "{{query}}", "type": "most_fields", "lenient": True}}
}


class OpenSearch(Engine):
    name = "opensearch"
    models: ClassVar[Mapping[str, Mapping[str, float]]] = {"bm25": {"k1": 1.2, "b": 0.75}}
    stemmers = ("porter", "krovetz", "none")
    Settings = OpenSearchSettings
    settings: OpenSearchSettings

    def __init__(self, settings: OpenSearchSettings | None = None) -> None:
        super().__init__(settings)
        settings = self.settings
        self._cluster = Cluster(settings.url)
        self._client, self._ask = self._cluster.client, self._cluster.ask
        self._template = (
            bodies.read_template(settings.query_template) if settings.query_template else None
        )
        self.wants_fields = bool(settings.mapping or settings.query_template)
        self.weights_model = None if self.wants_fields else ("bm25", LINEAR)
        self.wants_text_as_written = bool(settings.mapping)
        if settings.mapping and (
            settings.stemmer or settings.language or settings.stopwords is not None
        ):
            raise LexsieveError(
                "--mapping brings its own analysers. Leave out --stemmer, --stopwords and --language."
            )
        language = settings.language and language_name(settings.language)
        self._mapping = (
            bodies.read_mapping(settings.mapping)
            if settings.mapping
            else bodies.default_mapping(self.stemmer, settings.stopwords, language)
        )
        if settings.k1 is not None or settings.b is not None:
            similarity = {"type": "BM25", **self.parameters}
            self._mapping["settings"] |= {
                f"similarity.default.{key}": value for key, value in similarity.items()
            }
        self._query = self._template or (ALL_FIELDS if settings.mapping else bodies.DEFAULT_QUERY)

    @cached_property
    def _version(self) -> str:
        return f"opensearch-{self._ask(self._client.info)['version']['number']}"

    def version(self) -> str:
        return self._version

    def start(self) -> None:
        self.version()  # is it there?

    def close(self) -> None:
        self._client.close()

    def for_weights(self) -> Self:
        other = super().for_weights()
        other._mapping = bodies.with_weights(self._mapping, CONTENTS)
        return other

    def index_settings(self) -> Any:
        return self.settings.url, self._mapping, self.wants_fields

    def search_settings(self) -> Any:
        return self._query

    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        name = PREFIX + uuid.uuid4().hex
        body = bodies.study_mapping(self._mapping, _mark(name))
        self._ask(self._client.indices.create, index=name, body=body)
        try:
            documents, fields = 0, set[str]()
            for batch in batches:
                rows = list(self._rows(batch, documents))
                self._cluster.bulk_index(name, rows, batch.ids)
                documents += len(rows)
                fields.update(*rows)
            (folder / NAME_FILE).write_text(f"{name} {documents}")
            self._merge(name)
            self._whole_index(folder)
            shards = int(body["settings"]["number_of_shards"])
            fields -= {POSITION, DESCRIPTORS}
            return index_size(self._cluster, name, shards, fields, bool(self.settings.mapping))
        except BaseException:
            with contextlib.suppress(LexsieveError):
                self._delete(name)
            raise

    def _merge(self, name: str) -> None:
        indices = self._client.indices
        self._ask(indices.refresh, index=name)
        self._ask(indices.forcemerge, index=name, max_num_segments=1, request_timeout=86_400)
        self._ask(indices.refresh, index=name)
        self._ask(indices.flush, index=name)

    def _rows(self, batch: Batch, first: int) -> Iterator[Body]:
        with_contents = (
            not self.wants_fields
            or CONTENTS in self._mapping["mappings"].get("properties", {})
            or f'"{CONTENTS}' in json.dumps(self._template)
        )
        for place, contents in enumerate(batch.contents):
            row: Body = {POSITION: first + place}
            if batch.fields:
                row |= {name: text for name, text in batch.fields[place].items() if text}
            if with_contents:
                row[CONTENTS] = contents
            if batch.descriptors:
                row[DESCRIPTORS] = list(batch.descriptors[place])
            yield row

    def holds(self, folder: Path) -> bool:
        name, documents = (folder / NAME_FILE).read_text().split()
        reply = self._ask(self._client.count, index=name, ignore=404)
        return bool(reply.get("count") == int(documents))

    def _whole_index(self, folder: Path) -> tuple[str, int]:
        name, documents = (folder / NAME_FILE).read_text().split()
        if not self.holds(folder):
            raise LexsieveError(
                f"the index {name} at {self.settings.url} is gone or lacks documents. Run the study again."
            )
        return name, int(documents)

    def discard(self, folder: Path) -> None:
        if (folder / NAME_FILE).exists():
            self._delete((folder / NAME_FILE).read_text().split()[0])

    def _delete(self, name: str) -> None:
        """Only an index that has our prefix, and bears our mark under this very name."""
        if not name.startswith(PREFIX):
            return
        found = self._ask(self._client.indices.get_mapping, index=name, ignore=404)
        if found.get(name, {}).get("mappings", {}).get("_meta") == _mark(name):
            self._ask(self._client.indices.delete, index=name)

    def search(self, folder: Path, queries: Sequence[str], depth: int) -> Iterator[Hits]:
        name, documents = self._whole_index(folder)
        return Searcher(self._cluster, name, documents, self._query, not self._template).search(
            queries, depth
        )

    def terms(self, text: str) -> list[str]:
        if self.settings.mapping:
            raise LexsieveError(
                "a variant that counts postings needs to know the analyser. Leave out --mapping."
            )
        body = bodies.analysis_of(self._mapping) | {"text": text}
        reply = self._ask(self._client.indices.analyze, body=body)
        return [token["token"] for token in reply["tokens"]]


def _mark(name: str) -> Body:
    return {"made_by": "lexsieve", "name": name}
