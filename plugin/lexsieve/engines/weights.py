"""Documents as weighted terms, which an engine stores in the place of term frequencies."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array

# With these, BM25 neither saturates nor looks at lengths: a hit's score is its weights times idf.
LINEAR = {"k1": 1000.0, "b": 0.0}
DELIMITER = "|"  # between a term and its weight, as Lucene's delimited_term_freq reads them
LONGEST_POSTING = 1024  # characters of the two together. No analyser makes a term of over 255


@dataclass(frozen=True)
class WeightedTerms:
    """Analysed terms with whole-number weights.

    Attributes:
        table: A row of `document`, `term` and `weight` for each posting, in order of documents.
        documents: How many there are, counting those with no terms.
    """

    table: pl.DataFrame
    documents: int

    def vectors(self) -> list[dict[str, int]]:
        """Give each document's weights by term."""
        terms, weights = self.table["term"].to_list(), self.table["weight"].to_list()
        return [
            dict(zip(terms[start:end], weights[start:end], strict=True))
            for start, end in pairwise(self._bounds().tolist())
        ]

    def delimited(self) -> list[str]:
        """Give each document as a text such as `bridg|7 rust|3`."""
        postings = self.table.select(pl.concat_str("term", "weight", separator=DELIMITER))
        items = postings.to_series().to_list()
        return [" ".join(items[start:end]) for start, end in pairwise(self._bounds().tolist())]

    def _bounds(self) -> Array:
        return np.searchsorted(self.table["document"].to_numpy(), np.arange(self.documents + 1))


def lucene_idf(frequencies: Array, documents: int) -> Array:
    """Compute the idf of Lucene's BM25 from terms' document frequencies."""
    return np.log((documents + 1) / (frequencies + 0.5))
