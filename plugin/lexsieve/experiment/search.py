"""One query against one index."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.core.errors import InputError, excerpt
from lexsieve.core.inputs import FilePath
from lexsieve.engines.base import Engine, NamedHits, RewrittenQuery
from lexsieve.engines.index import Index, IndexManifest
from lexsieve.engines.registry import ENGINES
from lexsieve.rewriting.operators.category import FULL_TEXT
from lexsieve.rewriting.rewriter import Rewriter


class Hit(NamedTuple):
    """One result of `search`.

    Attributes:
        rank: Its place, from 1.
        id: The document's id.
        score: The engine's score.
        descriptors: Those that the index's variant added, each with its label.
    """

    rank: int
    id: str
    score: float
    descriptors: dict[str, str]


def query_rewriter(manifest: IndexManifest) -> Rewriter:
    """Make the Rewriter that turns a query into what an index expects."""
    return Rewriter.of(manifest.rewriter | {"variant": FULL_TEXT})


def engine_of(manifest: IndexManifest) -> Engine:
    kind = ENGINES[manifest.engine]
    return kind(kind.Settings.of(manifest.settings))


def search_index(index: FilePath, query: str, hits: int, descriptors: Sequence[str]) -> list[Hit]:
    opened = Index.open(Path(index))
    documents = opened.documents()
    names = pl.concat_list("descriptors", "labels").list.eval(pl.element().str.to_lowercase())
    conditions = [names.list.contains(name.lower()) for name in descriptors]
    for name, condition in zip(descriptors, conditions, strict=True):
        if documents.filter(condition).is_empty():
            remedy = "Check its spelling, and that the index's variant adds descriptors."
            raise InputError(
                index, None, f"no document has the descriptor {excerpt(name)}. {remedy}"
            )
    manifest = opened.manifest
    (text,) = query_rewriter(manifest).transform_queries([query])
    with engine_of(manifest) as engine:
        searcher = (engine.for_weights() if manifest.is_weighted else engine).restored(
            manifest.state
        )
        text = RewrittenQuery(text, query) if searcher.wants_rows else text
        (found,) = searcher.search(opened.folder, [text], len(documents) if descriptors else hits)
    if isinstance(found, NamedHits):
        ids = pl.DataFrame({"id": found.ids}, {"id": pl.String})
        table = ids.join(documents, "id", maintain_order="left")
    else:
        table = documents[np.asarray(found.documents, int)]
    table = table.with_columns(score=np.asarray(found.scores, float))
    best = table.filter(True, *conditions).sort("score", "id", descending=True).head(hits)
    return [
        Hit(rank, name, score, dict(zip(own or (), labels or (), strict=True)))
        for rank, (name, own, labels, score) in enumerate(best.iter_rows(), 1)
    ]
