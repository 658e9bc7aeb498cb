"""One query against one index."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.core.errors import InputError, excerpt
from lexsieve.core.inputs import FilePath
from lexsieve.core.progress import log
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.engines.base import Engine, NamedHits, RewrittenQuery
from lexsieve.engines.index import Index, IndexManifest
from lexsieve.engines.models import CROSS_VALIDATED, STRUCTURE_FOR
from lexsieve.engines.registry import ENGINES
from lexsieve.rewriting.operators.category import FULL_TEXT
from lexsieve.rewriting.rewriter import Rewriter

REMEDY = "Only variants such as FT+GOLD and FT+DESC have descriptors."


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


class Facet(NamedTuple):
    """How many of the documents that match have a descriptor, or a narrower one."""

    descriptor: str
    label: str
    documents: int


class SearchResult(list[Hit]):
    """The hits of `search`, best first.

    Attributes:
        facets: On request, the counts over all documents that match, highest first.
    """

    facets: Sequence[Facet] = ()


def query_rewriter(manifest: IndexManifest) -> Rewriter:
    """Make the Rewriter that turns a query into what an index expects."""
    return Rewriter.of(manifest.rewriter | {"variant": FULL_TEXT})


def engine_of(manifest: IndexManifest, model: str | None = None) -> Engine:
    """Make the engine of an index, with the first model of its study, or with this one."""
    kind = ENGINES[manifest.engine]
    return kind(kind.Settings.of(manifest.settings | ({"model": model} if model else {})))


def search_index(
    folder: FilePath,
    query: str,
    hits: int,
    descriptors: Sequence[str],
    facets: bool,
    model: str | None,
) -> SearchResult:
    """Find the best documents that have all these descriptors. Without a query, any will do."""
    index = Index.open(Path(folder))
    table, vocabulary = index.documents(), index.vocabulary()
    conditions = [_has_descriptor(name, vocabulary, table, folder) for name in descriptors]
    if facets and not vocabulary:
        raise InputError(folder, None, f"no document has descriptors to count. {REMEDY}")
    if query:
        table = _ranked(index, table, query, len(table) if descriptors or facets else hits, model)
    else:
        table = table.with_columns(score=0.0)
    table = table.filter(True, *conditions)
    result = SearchResult(
        Hit(rank, name, score, dict(zip(own or (), labels or (), strict=True)))
        for rank, (name, own, labels, score) in enumerate(table.head(hits).iter_rows(), 1)
    )
    result.facets = _facets(table["descriptors"], vocabulary) if facets else ()
    return result


def _ranked(
    index: Index, documents: pl.DataFrame, query: str, depth: int, model: str | None
) -> pl.DataFrame:
    manifest = index.manifest
    (text,) = query_rewriter(manifest).transform_queries([query])
    with engine_of(manifest, model) as engine:
        if (needed := STRUCTURE_FOR.get(engine.extension)) not in (None, *manifest.structures):
            problem = f"{engine.model} needs {needed}, which this index does not have."
            raise InputError(index.folder, None, f"{problem} Run the study with that --model.")
        if engine.extension == CROSS_VALIDATED and not manifest.is_weighted:
            log.warning(
                "The cross-validated k1 and b apply only to the study's topics, so this search uses the defaults."
            )
        searcher = engine.for_weights() if manifest.is_weighted else engine
        searcher = searcher.restored(manifest.state)
        text = RewrittenQuery(text, query) if searcher.wants_rows else text
        (found,) = searcher.search(index.folder, [text], depth)
    if isinstance(found, NamedHits):
        ids = pl.DataFrame({"id": found.ids}, {"id": pl.String})
        table = ids.join(documents, "id", maintain_order="left")
    else:
        table = documents[np.asarray(found.documents, int)]
    table = table.with_columns(score=np.asarray(found.scores, float))
    return table.sort("score", "id", descending=True)


def _has_descriptor(
    name: str, vocabulary: Vocabulary, documents: pl.DataFrame, folder: FilePath
) -> pl.Expr:
    """Select the documents that have the descriptor of this id or label, or a narrower one."""
    wanted = set(vocabulary.current(vocabulary.named(name)))
    if not wanted:
        problem = f"no descriptor has the id or the label {excerpt(name)}."
        raise InputError(folder, None, f"{problem} Check the spelling. {REMEDY}")
    present = documents["descriptors"].explode().drop_nulls().unique()
    below = [each for each in present if wanted & vocabulary.with_broader([each])]
    return pl.col("descriptors").list.eval(pl.element().is_in(below)).list.any()


def _facets(descriptors: pl.Series, vocabulary: Vocabulary) -> list[Facet]:
    above = cache(lambda name: vocabulary.with_broader([name]))
    counts = Counter(
        name for own in descriptors.drop_nulls().to_list() for name in set().union(*map(above, own))
    )
    facets = (Facet(name, vocabulary.label(name), count) for name, count in counts.items())
    return sorted(facets, key=lambda facet: (-facet.documents, facet.label))
