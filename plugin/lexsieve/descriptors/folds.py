"""Splits training documents into the folds of cross-validation."""

from collections.abc import Iterator

import numpy as np

from lexsieve.core.arrays import Array

FOLDS = 5
ENOUGH_HELD_OUT = 3000  # documents; more would cost time and teach little


def folds(documents: int, enough: int = ENOUGH_HELD_OUT) -> Iterator[tuple[Array, Array]]:
    """Yield the rows to train on and the rows to hold out, until `enough` have been held out.

    The same number of documents always gives the same folds.
    """
    fold_of = np.random.default_rng(0).permutation(documents) % FOLDS
    held_out_so_far = 0
    for fold in range(FOLDS):
        if held_out_so_far >= enough:
            return
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        held_out_so_far += len(test)
        yield train, test
