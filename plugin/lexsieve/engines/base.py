"""The base class of all engines."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple, Self

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.engines import ENGINES
from lexsieve.engines.settings import EngineSettings

RANGES = {"k1": (0, math.inf), "b": (0, 1), "mu": (0, math.inf)}


@dataclass(frozen=True)
class Batch:
    """Finished documents, one item each."""

    ids: list[str]
    contents: list[str]
    words: Array  # how many each has
    descriptors: list[dict[str, str]] | None = None  # with their labels, for a field of their own


class IndexSize(NamedTuple):
    postings: int
    index_bytes: int


class Hits(NamedTuple):
    """One query's results. A document is its position in the order in which it was indexed."""

    documents: Array
    scores: Array


class Engine(ABC):
    """Builds and searches indexes. Several threads may call one engine, each for its own index."""

    name: ClassVar[str]
    # Each ranking model with its parameters' defaults. The first model is the default.
    models: ClassVar[Mapping[str, Mapping[str, float]]] = {"default": {}}
    stemmers: ClassVar[Sequence[str]] = ("none",)

    def __init__(self, settings: EngineSettings | None = None) -> None:
        self.settings = settings = settings or EngineSettings()
        self.model = self.choose_model(settings.model)
        self.parameters = dict(self.models.get(self.model, {}))
        for name, (lowest, highest) in RANGES.items():
            if (value := getattr(settings, name)) is None:
                continue
            if name not in self.parameters:
                raise LexsieveError(
                    f"{self.name}'s {self.model} has no {name}. Leave out --{name}."
                )
            if not (lowest <= value <= highest and math.isfinite(value)):
                raise LexsieveError(f"--{name} must be from {lowest} to {highest}, not {value}.")
            self.parameters[name] = value
        self.stemmer = (settings.stemmer or self.stemmers[0]).lower()
        if self.stemmer not in self.stemmers:
            raise unknown(f"{self.name} stemmer", self.stemmer, self.stemmers)

    def choose_model(self, name: str | None) -> str:
        by_lower_case = {model.lower(): model for model in self.models}
        if name and name.lower() not in by_lower_case:
            raise unknown(f"{self.name} model", name, self.models)
        return by_lower_case[name.lower()] if name else next(iter(self.models))

    @abstractmethod
    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        """Index the documents, empty ones too, into an empty folder that will be renamed."""

    @abstractmethod
    def search(self, folder: Path, queries: Sequence[str], depth: int) -> list[Hits]:
        """The best `depth` documents for each query. A query is plain text, never syntax."""

    def version(self) -> str | None:
        """Changes when the same text could give another index. With None, nothing is reused."""
        return None

    def index_settings(self) -> Any:
        """The settings that shape an index, as opposed to a search."""
        return self.stemmer, self.settings.stopwords, self.settings.language

    def start(self) -> None:  # noqa: B027
        """Begin any slow start-up, which can then overlap with tagging."""

    def close(self) -> None:  # noqa: B027
        """Release processes and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_registered: dict[str, type[Engine]] = {}


def register_engine(engine: type[Engine]) -> type[Engine]:
    """Let studies choose this class by its `name`."""
    _registered[engine.name.lower()] = engine
    return engine


def engine_class(name: str) -> type[Engine]:
    name = name.lower()
    if name not in ENGINES | _registered:
        raise unknown("engine", name, ENGINES | _registered)
    return _registered.get(name) or resolve_name(ENGINES[name])


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
