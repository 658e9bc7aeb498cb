"""The base class of all engines."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.settings import Mark
from lexsieve.core.timing import seconds_after_first
from lexsieve.data.ids import trec_id
from lexsieve.data.size import IndexSize
from lexsieve.engines.lexicon import Lexicon
from lexsieve.engines.models import POSITIONS, SDM, Models, parts_of
from lexsieve.engines.settings import EngineSettings
from lexsieve.engines.weights import WeightedTerms, lucene_idf
from lexsieve.io.values import Row


@dataclass(frozen=True)
class Batch:
    """Finished documents, one item each."""

    ids: list[str]
    contents: list[str]
    words: Array  # how many each has
    descriptors: list[dict[str, str]] | None = None  # with their labels, for a field of their own
    weighted: WeightedTerms | None = None  # of which `contents` is then the delimited form
    rows: list[Row] | None = None  # whole, as they would ship, for an engine that `wants_rows`
    with_gaps: list[str] | None = None  # `contents` with its dropped words marked, for positions
    originals: list[str] | None = None  # for an engine that stores raw text

    def descriptor_tokens(self) -> list[str]:
        """Each document's descriptors as one text, or nothing if the variant adds none."""
        return [" ".join(map(trec_id, each)) for each in self.descriptors or ()]


class Hits(NamedTuple):
    """One query's results.

    Attributes:
        documents: Each hit's position in the order in which the documents were indexed.
        scores: Each hit's score. Higher is better.
    """

    documents: Array
    scores: Array


class NamedHits(NamedTuple):
    """One query's results from an engine that knows documents by their ids."""

    ids: list[str]
    scores: Array


class RewrittenQuery(str):
    """A query under a query variant, for an engine that also needs it as it was `asked`."""

    asked: str

    def __new__(cls, text: str, asked: str) -> Self:
        query = super().__new__(cls, text)
        query.asked = asked
        return query


class Engine(ABC):
    """Builds and searches indexes. Several threads may call one engine, each for its own index.

    A subclass needs `name`, `build` and `search`.

    Args:
        settings: An instance of the class's `Settings`.
    """

    name: ClassVar[str]
    Settings: ClassVar[type[EngineSettings]] = EngineSettings
    # Each ranking model with its parameters' defaults. The first model is the default.
    models: ClassVar[Models] = {"default": {}}
    stemmers: ClassVar[Sequence[str]] = ("none",)
    # The model and parameters that score a hit as the sum of its stored frequencies times `idf`.
    # An engine that has them can be given weighted terms.
    weights_model: tuple[str, Mapping[str, float]] | None = None
    is_weighted = False
    structures: frozenset[str] = frozenset()  # what its indexes hold beside counted terms
    index_label = ""  # sets its indexes apart from those of the engine's other models
    wants_rows = False
    has_own_analysis = False  # a team's, which gets text as it is written and not in one spelling
    memory_per_byte = 0  # of text, for an engine that holds an index in memory

    def __init__(self, settings: EngineSettings | None = None) -> None:
        settings = settings or self.Settings()
        # English is the default analysis, whose stemmer and stop list can be changed.
        self.settings = settings = (
            replace(settings, language=None) if settings.language == "en" else settings
        )
        model = self.find_model(settings.model or next(iter(self.models)))
        if model is None:
            raise unknown(f"{self.name} model", settings.model or "", self.models)
        self.model = model
        if settings.language and (settings.stemmer or settings.stopwords is not None):
            raise LexsieveError(
                "--language brings its own stemmer and stop list. Leave out --stemmer and --stopwords."
            )
        chosen = settings.changed()
        defaults = self.models.get(model, {})
        self.parameters = {name: chosen.get(name, value) for name, value in defaults.items()}
        self.stemmer = (settings.stemmer or self.stemmers[0]).lower()
        if self.stemmer not in self.stemmers:
            raise unknown(f"{self.name} stemmer", self.stemmer, self.stemmers)
        self.lexicon = Lexicon()

    @classmethod
    def find_model(cls, name: str) -> str | None:
        """Give the engine's own spelling of a model. An extension alone goes with its default model."""
        spellings = _plain(name), _plain(f"{next(iter(cls.models))}+{name}")
        return next((model for model in cls.models if _plain(model) in spellings), None)

    @property
    def extension(self) -> str:
        """What its model adds to the weighting model, such as rm3."""
        return parts_of(self.model)[1]

    def share_indexes(self, rivals: Sequence[Self]) -> None:  # noqa: B027
        """Make its indexes serve all the models of a study, which are those of `rivals`."""

    @abstractmethod
    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        """Index the documents, empty ones too, into an empty folder that will be renamed."""

    @abstractmethod
    def search(
        self, folder: Path, queries: Sequence[str], depth: int
    ) -> Iterable[Hits | NamedHits]:
        """Find the best `depth` documents for each query. A query is plain text, never syntax."""

    def query_seconds(self, folder: Path, queries: Sequence[str], depth: int) -> list[float]:
        """Time each query on its own. An engine whose `search` opens the index should leave that out."""
        return seconds_after_first(
            list(self.search(folder, [query], depth)) for query in [queries[0], *queries]
        )

    def setups(self) -> Mapping[tuple[str, ...], Self]:
        """Give an engine for each set-up that the settings ask to compare, under its labels."""
        return {(): self}

    def state(self) -> Any:
        """Give what a search needs beside the settings, as JSON's values, to be saved with an index."""
        return None

    def restored(self, state: Any) -> Self:
        """Give the same running engine, with that `state`."""
        return self

    def version(self) -> str | None:
        """Give a text that changes when the same documents could give another index. With None, nothing is reused."""
        return None

    def index_settings(self) -> Any:
        """Give the settings that shape an index, for its key."""
        return self.settings.values(Mark.SEARCH_ONLY) | {"stemmer": self.stemmer}

    def counted(self, size: IndexSize, folder: Path) -> IndexSize:
        """Give an index's size without the files that only other models read."""
        return size

    def with_parameters(self, **parameters: float) -> Self:
        """The same running engine, ranking with other values."""
        other = copy.copy(self)
        other.parameters = self.parameters | parameters
        return other

    def against_weights(self) -> str:
        """Say why it cannot rank weighted terms, or nothing if it can."""
        if not self.weights_model:
            return f"{self.name} cannot index weighted terms"
        return "SDM needs positions, and weighted terms have none" if self.extension == SDM else ""

    def for_weights(self) -> Self:
        """Give the same running engine, set up to index and search weighted terms.

        They take the place of the weighting model, and any feedback stays.
        """
        assert self.weights_model
        other = copy.copy(self)
        other.is_weighted, other.structures = True, self.structures - {POSITIONS}
        other.model, parameters = self.weights_model
        feedback = {name: x for name, x in self.parameters.items() if name.startswith("fb_")}
        other.parameters = {**parameters, **feedback}
        if feedback:
            other.model += "+" + self.model.partition("+")[2]
        return other

    def idf(self, frequencies: Array, documents: int) -> Array:
        """Compute what `weights_model` multiplies weights by, for terms of these frequencies."""
        return lucene_idf(frequencies, documents)

    def search_settings(self) -> Any:
        """Give the settings that shape a run, for its key."""
        return (
            self.settings.values()
            | {"model": self.model, "stemmer": self.stemmer}
            | self.parameters
        )

    def description(self) -> str:
        """Say in a line which engine this is, and how it analyses text."""
        return ", ".join(filter(None, [self.version(), f"stemmer {self.stemmer}"]))

    def scoring(self) -> str:
        """Say in a few words how the engine ranks."""
        parameters = ", ".join(f"{name}={value:g}" for name, value in self.parameters.items())
        model = f"{self.model} ({parameters})" if parameters else self.model
        return f"stored weight × idf, through {model}" if self.is_weighted else model

    def terms(self, text: str) -> list[str]:
        """Give the terms that the engine would index of a text. Variants that count postings need it."""
        raise LexsieveError(
            f"the engine {self.name} does not say how it analyses text. Add a `terms` method to the engine's class."
        )

    def holds(self, folder: Path) -> bool:
        """Whether any part of the index that lives outside its folder is still whole."""
        return True

    def discard(self, folder: Path) -> None:  # noqa: B027
        """Remove any such part, as the index is about to be replaced."""

    def borrow_from(self, other: "Engine") -> None:  # noqa: B027
        """Use another engine's process if that suits this one. The other must be closed last."""

    def start(self) -> None:  # noqa: B027
        """Begin any slow start-up, which can then overlap with tagging."""

    def close(self) -> None:  # noqa: B027
        """Release processes and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def best_hits(documents: Array, scores: Array, depth: int) -> Hits:
    """Among equal scores at the cut, the documents that were indexed first."""
    scores = scores.astype(np.float32)
    if len(scores) > depth:
        good = scores >= np.partition(scores, -depth)[-depth]
        documents, scores = documents[good], scores[good]
    order = np.lexsort((documents, -scores))[:depth]
    return Hits(documents[order], scores[order])


def _plain(model: str) -> str:
    return model.lower().replace("_", "").replace("-", "").replace(" ", "")
