"""Finds the units and the training documents behind the ensemble's predictions."""

from collections.abc import Sequence

import numpy as np

from lexsieve.core.arrays import Array, places_in
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.models.base import MAX_CAUSES, Causes, Predictions
from lexsieve.descriptors.models.ensemble.feature_builder import FeatureBuilder
from lexsieve.descriptors.sparse import (
    Matrix,
    cells_of_rows,
    keys_of,
    row_maxima,
    rows_of,
    stacked,
    top_cells,
    top_of_rows,
    transposed,
    with_values,
)

MATCH_WEIGHT = 10  # puts a label match before any unit, whose weight is at most 1
WEAKEST_CAUSE = 0.3  # of the strongest unit's weight
UNITS_OF_SVM = 500
MAX_SIMILAR, LEAST_COSINE = 3, 0.1

Cells = tuple[Array, Array, Array]  # rows, columns and values


class Explainer:
    """Weighs a unit by what it adds to a descriptor's SVM or, if that has none, to its profile's cosine."""

    def __init__(self, builder: FeatureBuilder) -> None:
        self._builder, weights = builder, builder.svms.weights
        self._svm_weights = top_of_rows(
            with_values(weights, weights.data.clip(min=0)), UNITS_OF_SVM
        )
        self._label_columns = transposed(builder.match_lengths)

    def causes(
        self, counts: Counts, batches: Sequence[tuple[Matrix, Matrix]], chosen: Predictions
    ) -> Causes:
        """Explain some predictions for `counts`, whose `batches` have their vectors and neighbours."""
        vectors, neighbours = map(stacked, zip(*batches, strict=True))
        svm = self._builder.svms.svm_of[chosen.descriptor]
        has_svm = self._builder.svms.covers(chosen.descriptor)
        by_svm = _products(vectors, self._svm_weights, chosen.document, svm, has_svm)
        profiles = self._builder.whole.profiles
        by_profile = _products(vectors, profiles, chosen.document, chosen.descriptor, ~has_svm)
        everywhere = np.ones_like(has_svm)
        rows, columns, words = _products(
            counts.whole, self._label_columns, chosen.document, chosen.descriptor, everywhere
        )
        parts = (rows, columns, MATCH_WEIGHT * words), _strongest(*by_svm), _strongest(*by_profile)
        rows, columns, weights = map(np.concatenate, zip(*parts, strict=True))
        units = top_cells(rows, columns, weights, (len(svm), counts.columns), MAX_CAUSES)
        return Causes(units, self._similar(neighbours, chosen))

    def _similar(self, neighbours: Matrix, chosen: Predictions) -> Matrix:
        """Keep, for each prediction, the nearest of its document's neighbours that have the descriptor."""
        labels = self._builder.labels
        close = np.flatnonzero(neighbours.data >= LEAST_COSINE)
        voter, label = cells_of_rows(labels, neighbours.indices[close])
        votes = (
            rows_of(neighbours)[close[voter]].astype(np.int64) * labels.shape[1]
            + labels.indices[label]
        )
        pairs = chosen.document.astype(np.int64) * labels.shape[1] + chosen.descriptor
        order = np.argsort(pairs)
        places = places_in(pairs[order], votes)
        is_chosen = places < len(pairs)
        cells = close[voter[is_chosen]]
        shape = len(pairs), labels.shape[0]
        return top_cells(
            order[places[is_chosen]],
            neighbours.indices[cells],
            neighbours.data[cells],
            shape,
            MAX_SIMILAR,
        )


def _products(
    left: Matrix, right: Matrix, left_rows: Array, right_rows: Array, wanted: Array
) -> Cells:
    """Multiply the `wanted` pairs of rows cell by cell, and number the results by their pairs."""
    pairs = np.flatnonzero(wanted)
    owner, cells = cells_of_rows(right, right_rows[pairs])
    rows, columns = pairs[owner], right.indices[cells]
    left.sort_indices()
    places = places_in(keys_of(left), left_rows[rows].astype(np.int64) * left.shape[1] + columns)
    both = places < left.nnz
    return rows[both], columns[both], left.data[places[both]] * right.data[cells[both]]


def _strongest(rows: Array, columns: Array, weights: Array) -> Cells:
    is_strong = weights >= WEAKEST_CAUSE * row_maxima(weights, rows)
    return rows[is_strong], columns[is_strong], weights[is_strong]
