"""One query against one index."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.core.errors import InputError, LexsieveError, excerpt
from lexsieve.core.inputs import FilePath, listed
from lexsieve.core.spelling import one_spelling
from lexsieve.engines.index import Index, IndexManifest
from lexsieve.engines.registry import engine_class


class Hit(NamedTuple):
    rank: int
    id: str
    score: float
    descriptors: dict[str, str]  # with their labels; only an index with DESC or GOLD has any


def search(
    index: FilePath, query: str, hits: int = 10, descriptors: Sequence[str] = ()
) -> list[Hit]:
    """Search an index that `run` built, with the engine, model and analysis of that study.

    Hits must have all of `descriptors`, each given by id or by label.
    """
    if not 1 <= hits < 2**31:
        raise LexsieveError(f"--hits must be 1 or more, not {hits}.")
    descriptors = listed(descriptors)
    opened = Index.open(Path(index))
    documents = opened.documents()
    names = pl.concat_list("descriptors", "labels").list.eval(pl.element().str.to_lowercase())
    conditions = [names.list.contains(name.lower()) for name in descriptors]
    for name, condition in zip(descriptors, conditions, strict=True):
        if documents.filter(condition).is_empty():
            remedy = "Check its spelling, and that the index's variant has DESC or GOLD."
            raise InputError(
                index, None, f"no document has the descriptor {excerpt(name)}. {remedy}"
            )
    if opened.manifest.query_variant != "FT":
        query = _rewritten(query, opened.manifest)
    if opened.manifest.one_spelling:
        query = one_spelling(query)
    with engine_class(opened.manifest.engine)(opened.manifest.settings) as engine:
        (found,) = engine.search(opened.folder, [query], len(documents) if descriptors else hits)
    table = documents[np.asarray(found.documents, int)].with_columns(
        score=np.asarray(found.scores, float)
    )
    best = table.filter(True, *conditions).sort("score", "id", descending=True).head(hits)
    return [
        Hit(rank, name, score, dict(zip(ids or (), labels or (), strict=True)))
        for rank, (name, ids, labels, score) in enumerate(best.iter_rows(), 1)
    ]


def _rewritten(query: str, manifest: IndexManifest) -> str:
    from lexsieve.rewriting.parser import parse_variant
    from lexsieve.rewriting.queries import rewritten_queries

    return rewritten_queries([query], parse_variant(manifest.query_variant), manifest.tagger)[0]
