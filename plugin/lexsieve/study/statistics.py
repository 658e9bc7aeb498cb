"""The term statistics behind PRUNE. A study saves them, so that its variant can be shipped."""

import threading
from pathlib import Path

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.manifest import fingerprint
from lexsieve.corpus.store import Store
from lexsieve.engines.base import Engine
from lexsieve.rewriting.terms import Statistics


class TermStatistics:
    """Counted on first use, and kept beside the store under a name that covers what went in."""

    def __init__(self, store: Store, engine: Engine, folder: Path | None) -> None:
        self._store, self._engine, self._folder = store, engine, folder
        self._lock = threading.Lock()
        self._statistics: Statistics | None = None

    def __call__(self) -> Statistics:
        with self._lock:
            self._statistics = self._statistics or self._load_or_count()
            return self._statistics

    def saved(self) -> Path | None:
        self()
        return self._path()

    def _path(self) -> Path | None:
        engine = self._engine
        if not (self._folder and engine.version()):
            return None
        key = fingerprint(
            self._store.key, engine.name, engine.version(), engine.index_settings(), "one spelling"
        )
        return self._folder / "statistics" / f"{key}.npz"

    def _load_or_count(self) -> Statistics:
        if (path := self._path()) and path.exists():
            return load_statistics(path)
        statistics = Statistics.of(self._store, self._engine.terms)
        if path:
            write_arrays(path, vars(statistics))
        return statistics


def load_statistics(path: Path) -> Statistics:
    arrays = read_archive(path, "terms", "frequencies", "occurrences", "documents")
    return Statistics(
        arrays["terms"], arrays["frequencies"], arrays["occurrences"], int(arrays["documents"])
    )
