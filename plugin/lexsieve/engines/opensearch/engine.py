"""OpenSearch. The index lives in the cluster, and its folder holds only its name."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, Self

from lexsieve.core.errors import LexsieveError
from lexsieve.core.timing import seconds_of
from lexsieve.data.size import IndexSize
from lexsieve.engines.added_fields import CONTENTS, DESCRIPTORS, ID, WEIGHTS
from lexsieve.engines.base import Batch, Engine, Hits, NamedHits
from lexsieve.engines.lucene.engine import Lucene
from lexsieve.engines.lucene.settings import LuceneSettings
from lexsieve.engines.opensearch import indexes, mappings
from lexsieve.engines.opensearch.bodies import Body
from lexsieve.engines.opensearch.client import Cluster, resting
from lexsieve.engines.opensearch.live import LiveIndex
from lexsieve.engines.opensearch.schema import TEXT_TYPES, Schema
from lexsieve.engines.opensearch.search import POSITION, PositionSearcher, Searcher
from lexsieve.engines.opensearch.settings import OpenSearchSettings
from lexsieve.engines.opensearch.setups import Setup, labelled
from lexsieve.engines.opensearch.shipping import Changes, plain_shipment, team_shipment
from lexsieve.engines.opensearch.size import index_size
from lexsieve.engines.opensearch.templates import QUERY, read_template
from lexsieve.engines.settings import language_name
from lexsieve.engines.weights import LINEAR

NAME_FILE = "opensearch-index.txt"
BM25 = {"k1": 1.2, "b": 0.75}


class OpenSearch(Engine):
    """One of these is copied for each set-up, and each copy again for each variant.

    Attributes:
        setup: A team's mapping and template, if there are any.
        shipment: The mapping and the template of one variant.
        live: The index of `--from-index`.
    """

    name = "opensearch"
    models: ClassVar[Mapping[str, Mapping[str, float]]] = {"bm25": BM25}
    stemmers = ("porter", "krovetz", "none")
    weights_model = "bm25", LINEAR
    Settings = OpenSearchSettings
    settings: OpenSearchSettings

    def __init__(self, settings: OpenSearchSettings | None = None) -> None:
        super().__init__(settings)
        settings = self.settings
        self.cluster = cluster = Cluster(settings.url)
        self._info = cache(partial(cluster.ask, cluster.client.info))
        language = settings.language and language_name(settings.language)
        self._analysis = mappings.our_analysis(self.stemmer, settings.stopwords, language)
        # Lucene has the same analysers, so a saved Rewriter needs no cluster.
        self._lucene = Lucene(settings.part(LuceneSettings, model=None))
        self._bm25 = {name: value for name, value in settings.changed().items() if name in BM25}
        self.wants_rows = bool(settings.from_index or settings.mapping or settings.query_template)
        self.has_own_analysis = bool(settings.from_index or settings.mapping)
        self.setup: Setup | None = None
        self.live: LiveIndex | None = None
        self.shipment = plain_shipment(self._own_mapping(), Changes(""), self._analysis)
        self._label, self._rows_key, self._is_live = "", "", False

    def _own_mapping(self) -> Body:
        settings = mappings.analyser_settings("default", self._analysis)
        body = {"settings": settings, "mappings": {"date_detection": False}}
        return mappings.with_bm25(body, self._bm25)

    def version(self) -> str:
        return f"opensearch-{self._info()['version']['number']}"

    def start(self) -> None:
        self.version()  # is it there?

    def close(self) -> None:
        self.cluster.client.close()
        self._lucene.close()

    def setups(self) -> dict[tuple[str, ...], Self]:
        """Give an engine for each pair of a mapping and a template."""
        if not self.wants_rows:
            return {(): self}
        settings = self.settings
        live = LiveIndex(self.cluster, settings.from_index) if settings.from_index else None
        files = labelled(settings.mapping, "--mapping")
        bodies = {label: mappings.read_mapping(path) for label, path in files.items()}
        bodies = bodies or {"": live.mapping if live else self._own_mapping()}
        templates = labelled(settings.query_template, "--query-template") or {"": ""}
        engines: dict[tuple[str, ...], Self] = {}
        for (first, mapping), (second, path) in product(bodies.items(), templates.items()):
            engines[first, second] = engine = copy.copy(self)
            engine.live, mapping = live, mappings.with_bm25(mapping, self._bm25)
            engine.setup = (
                Setup(mapping, read_template(path), path) if path else Setup(mapping, None)
            )
        return engines

    def with_setup(self, setup: Setup) -> Self:
        other = copy.copy(self)
        other.setup = setup
        return other

    def for_variant(self, changes: Changes, label: str, rows_key: str) -> Self:
        """Give the engine that indexes and searches one variant. Any set-up must be complete.

        Args:
            changes: What the variant does.
            label: What the name of its index says of it.
            rows_key: Stands for the whole rows that it will get under a team's set-up.
        """
        other, setup = copy.copy(self), self.setup
        other._label, other._rows_key = label, rows_key
        if setup and setup.template:
            # Before version 3, BM25's scores were multiplied by k1 + 1.
            is_legacy = int(self._info()["version"]["number"].partition(".")[0]) < 3
            saturation = BM25["k1"] + 1 if is_legacy else LINEAR["k1"]
            other.shipment = team_shipment(
                setup.mapping, setup.template, changes, self._analysis, saturation
            )
        else:
            other.shipment = plain_shipment(self._own_mapping(), changes, self._analysis)
        return other

    def for_live(self) -> Self:
        """Give the engine that searches the live index by this one's template, and builds nothing."""
        other = copy.copy(self)
        other._is_live = True
        return other

    def index_settings(self) -> Any:
        return self.settings.url, self._analysis, self.shipment.mapping, self._rows_key

    def search_settings(self) -> Any:
        return self.shipment.template, self.setup

    def scoring(self) -> str:
        if not self.wants_rows:
            return super().scoring()
        return "stored weight × idf, inside the template" if self.is_weighted else "the template"

    def state(self) -> Any:
        return {"template": self.shipment.template}

    def restored(self, state: Any) -> Self:
        """An index of format 1 has positions in any case, and no template but in its settings."""
        other = copy.copy(self)
        template = state["template"] if state else self._template_of_format_1()
        other.shipment = replace(self.shipment, template=template)
        other.wants_rows = self.wants_rows and bool(state)
        return other

    def _template_of_format_1(self) -> Body:
        if self.settings.query_template:
            return read_template(*self.settings.query_template)
        all_fields = {"multi_match": {"query": QUERY, "type": "most_fields", "lenient": True}}
        return {"query": all_fields if self.settings.mapping else {"match": {"contents": QUERY}}}

    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        mapping = copy.deepcopy(self.shipment.mapping)
        schema = Schema(mapping)
        if not self.wants_rows:
            mapping["mappings"]["properties"][POSITION] = {"type": "integer", "index": False}
        with indexes.created(self.cluster, mapping, self._label) as name:
            documents = 0
            for batch in batches:
                rows = batch.rows or list(self._plain_rows(batch, documents))
                self.cluster.bulk_index(name, rows, batch.ids)
                documents += len(rows)
            (folder / NAME_FILE).write_text(f"{name} {documents}")
            indexes.merge(self.cluster, name)
            self._whole_index(folder)
            top_level = mapping["mappings"].get("properties", ())
            text = [field for field in top_level if schema.type_of(field) in TEXT_TYPES]
            return index_size(self.cluster, name, text, self.wants_rows)

    def _plain_rows(self, batch: Batch, first: int) -> Iterator[Body]:
        """Rows go by their positions, as OpenSearch limits the length of an id."""
        field = WEIGHTS if self.is_weighted else CONTENTS
        for place, contents in enumerate(batch.contents):
            row: Body = {ID: str(first + place), POSITION: first + place, field: contents}
            if batch.descriptors:
                row[DESCRIPTORS] = list(batch.descriptors[place])
            yield row

    def holds(self, folder: Path) -> bool:
        name, documents = (folder / NAME_FILE).read_text().split()
        reply = self.cluster.ask(self.cluster.client.count, index=name, ignore=404)
        return bool(reply.get("count") == int(documents))

    def discard(self, folder: Path) -> None:
        if (folder / NAME_FILE).exists():
            indexes.delete(self.cluster, (folder / NAME_FILE).read_text().split()[0])

    def search(
        self, folder: Path, queries: Sequence[str], depth: int
    ) -> Iterator[Hits | NamedHits]:
        return self._searcher(folder).search(queries, depth)

    def query_seconds(self, folder: Path, queries: Sequence[str], depth: int) -> list[float]:
        searcher = self._searcher(folder)
        # Resting between queries would let the cores go cold, and so make the live index look slow.
        with resting() if self._is_live else nullcontext():
            return [seconds_of(partial(searcher.serve, query, depth)) for query in queries]

    def _searcher(self, folder: Path) -> Searcher:
        template = self.shipment.template
        if self.live and self._is_live:
            return Searcher(self.cluster, self.live.name, template, is_live=True)
        name, documents = self._whole_index(folder)
        if self.wants_rows:
            return Searcher(self.cluster, name, template)
        return PositionSearcher(self.cluster, name, template, documents=documents)

    def _whole_index(self, folder: Path) -> tuple[str, int]:
        """Give an index's name and its number of documents, or refuse it if any is missing."""
        name, documents = (folder / NAME_FILE).read_text().split()
        if not self.holds(folder):
            raise LexsieveError(
                f"the index {name} at {self.settings.url} is gone or lacks documents. Run the study again."
            )
        return name, int(documents)

    def terms(self, text: str) -> list[str]:
        return self._lucene.terms(text)
