"""Turns Counts into tf-idf vectors of unit length."""

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.sparse import Matrix, column_counts, normalised, with_values

PHRASE_WEIGHT = 0.6  # of a unit of several words, which are also counted one by one


def fit_idf(counts: Counts, unit_lengths: Array) -> Array:
    """Weigh each column: a unit by its smoothed idf, and a label match by zero.

    Args:
        counts: The training documents.
        unit_lengths: The number of words in each unit.
    """
    units = len(unit_lengths)
    support = column_counts(counts.whole)[:units]
    smoothed_idf = np.log((len(counts) + 1) / (support + 1)) + 1
    idf = np.zeros(counts.columns, np.float32)
    idf[:units] = smoothed_idf * np.where(unit_lengths > 1, PHRASE_WEIGHT, 1)
    return idf


def whole_vectors(counts: Counts, idf: Array) -> Matrix:
    """Make a vector of each whole document, in which a unit of the title counts more."""
    sublinear_tf = with_values(counts.whole, np.log1p(counts.whole.data))
    return _vectors(sublinear_tf + counts.present_in_title(), idf)


def title_vectors(counts: Counts, idf: Array) -> Matrix:
    """Make a vector of each title, in which a unit counts once."""
    return _vectors(counts.present_in_title(), idf)


def _vectors(tf: Matrix, idf: Array) -> Matrix:
    return normalised(with_values(tf, tf.data * idf[tf.indices]))
