"""What an operator can need beyond the text: something that is given, or something that is learnt."""

import threading
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from lexsieve.corpus.corpus import Corpus

if TYPE_CHECKING:
    from lexsieve.rewriting.rewriter import Rewriter


class Resource:
    key: str  # changes whenever a rewritten text could
    is_portable: ClassVar[bool] = True  # whether it can be sent to another process


class Provided(Resource, ABC):
    """A resource that follows from a Rewriter's settings."""

    settings: ClassVar[tuple[str, ...]]  # those that it reads
    needs_tags = False

    @classmethod
    @abstractmethod
    def of(cls, rewriter: "Rewriter") -> Self: ...

    def save(self, folder: Path) -> dict[str, Any]:
        """Copy what it has read into `folder`, and give the settings that would read the copy."""
        return {}

    def start(self) -> None:
        """Begin to get ready in the background, for work that is about to come."""

    def close(self) -> None:
        """Release any process or connection."""


class Learnt(Resource, ABC):
    """A resource that `fit` learns from a corpus."""

    name: ClassVar[str]  # of its folder in a saved Rewriter
    meaning: ClassVar[str]  # for messages
    reads_descriptors: ClassVar[bool] = False
    suits_any_variant: ClassVar[bool] = True  # of its study, not only the one that learnt it

    @classmethod
    def is_needed(cls, rewriter: "Rewriter") -> bool:
        return True

    @classmethod
    @abstractmethod
    def inputs(cls, rewriter: "Rewriter") -> Any:
        """Give all that the result depends on beside the corpus, for its key."""

    @classmethod
    @abstractmethod
    def learn(cls, corpus: Corpus, rewriter: "Rewriter") -> Self: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...

    @classmethod
    def folder_name(cls, key: str) -> str:
        return f"{cls.name}-{key}"


class Cache:
    """Lets Rewriters share what one has learnt, or what any that is saved under `folder` had."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._learnt: dict[str, Learnt] = {}
        self._lock = threading.Lock()

    def get(self, kind: type[Learnt], key: str, corpus: Corpus, rewriter: "Rewriter") -> Learnt:
        with self._lock:
            if key not in self._learnt:
                saved = self._folder and next(self._folder.rglob(kind.folder_name(key)), None)
                self._learnt[key] = kind.load(saved) if saved else kind.learn(corpus, rewriter)
                self._learnt[key].key = key
            return self._learnt[key]
