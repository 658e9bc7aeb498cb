"""The term statistics behind PRUNE. A study saves them, so that its variant can be shipped."""

import threading
from pathlib import Path

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.manifest import fingerprint
from lexsieve.engines.base import Engine
from lexsieve.tagging.store import Store
from lexsieve.variants.terms import Statistics


class TermStatistics:
    """Counted on first use, and kept beside the store under a name that covers what went in."""

    def __init__(self, store: Store, engine: Engine, folder: Path | None) -> None:
        self._store = store
        self._engine = engine
        self._lock = threading.Lock()
        self._folder = folder
        self._statistics: Statistics | None = None

    def __call__(self) -> Statistics:
        with self._lock:
            self._statistics = self._statistics or self._load_or_count()
            return self._statistics

    @property
    def path(self) -> Path | None:
        key = fingerprint(
            self._store.key,
            self._engine.name,
            self._engine.version(),
            self._engine.index_settings(),
        )
        return (
            self._folder / "statistics" / f"{key}.npz"
            if self._folder and self._engine.version()
            else None
        )

    def _load_or_count(self) -> Statistics:
        if self.path and self.path.exists():
            return load_statistics(self.path)
        statistics = Statistics.of(self._store, self._engine.terms)
        if self.path:
            write_arrays(self.path, vars(statistics))
        return statistics


def load_statistics(path: Path) -> Statistics:
    arrays = read_archive(path, "terms", "frequencies", "occurrences", "documents")
    return Statistics(
        arrays["terms"], arrays["frequencies"], arrays["occurrences"], int(arrays["documents"])
    )
