"""What a whole collection says of each of its terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, places_in
from lexsieve.engines.weights import lucene_idf
from lexsieve.weighting.pairs import ROLES, Pairs

SHARDS_AT_ONCE = 50  # are summed as they come, so that memory follows the vocabulary
COUNTS = ["documents", "occurrences", "titles", "log lengths", *ROLES]
Counted = tuple[pl.DataFrame, int]  # a shard's counts by term, and its documents that have terms


def counted(pairs: Pairs) -> Counted:
    """Count one shard."""
    terms = len(pairs.term_keys)
    log_lengths = np.log(pairs.lengths[pairs.document])
    by_pair = [None, pairs.tf, pairs.in_title > 0, log_lengths]
    columns = [np.bincount(pairs.term, values, terms) for values in by_pair]
    columns += [np.bincount(pairs.occurrences.term, pairs.has_role(role), terms) for role in ROLES]
    counts = {name: each.astype(float) for name, each in zip(COUNTS, columns, strict=True)}
    return pl.DataFrame({"key": pairs.term_keys, **counts}), int(np.count_nonzero(pairs.lengths))


@dataclass
class Statistics:
    """Counts by term. In the arrays that it gives, one more item stands for any unknown term."""

    keys: Array  # the terms' hashes, sorted
    counts: Array  # a row for each of COUNTS, and a column for each term
    documents: int  # those that have terms

    @classmethod
    def of(cls, shards: Iterable[Counted]) -> Self:
        parts, documents = [], 0
        for counts, own_documents in shards:
            parts.append(counts)
            documents += own_documents
            if len(parts) > SHARDS_AT_ONCE:
                parts = [pl.concat(parts).group_by("key").sum()]
        table = pl.concat(parts).group_by("key").sum().sort("key")
        # Single precision also hides the order in which the shards were summed.
        sums = table.select(COUNTS).to_numpy().T.astype(np.float32)
        return cls(table["key"].to_numpy(), sums, max(documents, 1))

    def places_of(self, pairs: Pairs) -> Array:
        """Find each pair's term among those of the collection."""
        return places_in(self.keys, pairs.term_keys)[pairs.term]

    @cached_property
    def totals(self) -> dict[str, float]:
        """Each of COUNTS over all terms. An empty collection counts as one occurrence."""
        totals = dict(zip(COUNTS, self.counts.sum(axis=1, dtype=float).tolist(), strict=True))
        return totals | {name: max(totals[name], 1) for name in ("documents", "occurrences")}

    def column(self, name: str) -> Array:
        """Give one of COUNTS by term. An unknown term is an ordinary one that was seen once."""
        of_what = "occurrences" if name == "occurrences" or name in ROLES else "documents"
        unknown = self.totals[name] / self.totals[of_what]
        return np.append(self.counts[COUNTS.index(name)], np.float32(unknown))

    @cached_property
    def frequencies(self) -> Array:
        """Each term's number of documents."""
        return self.column("documents")

    @cached_property
    def idf(self) -> Array:
        return lucene_idf(self.frequencies, self.documents)

    @property
    def mean_length(self) -> float:
        return self.totals["occurrences"] / self.documents

    @property
    def mean_tf(self) -> float:
        return self.totals["occurrences"] / self.totals["documents"]
