"""One query against one index."""

from pathlib import Path
from typing import NamedTuple

from lexsieve.core.errors import LexsieveError
from lexsieve.engines.base import engine_class
from lexsieve.engines.index import Index
from lexsieve.formats.source import FilePath


class Hit(NamedTuple):
    rank: int
    id: str
    score: float


def search(index: FilePath, query: str, hits: int = 10) -> list[Hit]:
    """Search an index that `run` built, with the engine, model and analysis of that study."""
    if not 1 <= hits < 2**31:
        raise LexsieveError(f"--hits must be 1 or more, not {hits}.")
    opened = Index.open(Path(index))
    with engine_class(opened.manifest.engine)(opened.manifest.settings) as engine:
        (found,) = engine.search(opened.folder, [query], hits)
    ids = opened.ids().gather(found.documents)
    best_first = sorted(zip(map(float, found.scores), ids, strict=True), reverse=True)
    return [Hit(rank, name, score) for rank, (score, name) in enumerate(best_first, 1)]
