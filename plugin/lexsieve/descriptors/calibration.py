"""Chooses the cut-offs for a model's scores, on training documents that it did not learn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, following
from lexsieve.core.errors import LexsieveError
from lexsieve.descriptors.folds import folds
from lexsieve.descriptors.sparse import Matrix, cells

MIN_DOCUMENTS = 50  # with fewer, nothing is calibrated
MIN_ASSIGNMENTS = 20  # with fewer, no precision is promised
STANDARD_ERRORS = 2.0  # a margin, because many cuts are tried and the best of them flatters
PRECISIONS = np.arange(1, 1001) / 1000  # those that can be asked for
ROUNDING_ERROR = 1e-9


class Cut(NamedTuple):
    """What a prediction must pass to be assigned.

    Attributes:
        threshold: The lowest score.
        support: The fewest training documents behind a rule of one unit.
        pair_support: The same for a rule of two units.
    """

    threshold: float
    support: float = 0
    pair_support: float = 0


LIKELIER_THAN_NOT = Cut(0.5)


class Curve(NamedTuple):
    """Held-out results at each threshold that changes them, from high to low.

    Attributes:
        threshold: The lowest score that is assigned.
        assigned: How many predictions reach it.
        right: How many of those are right.
    """

    threshold: Array
    assigned: Array
    right: Array

    @classmethod
    def of(cls, predictions: pl.DataFrame) -> Self:
        """Trace the curve of predictions that have the columns `score` and `right`."""
        best_first = predictions.select("score", "right").sort("score", descending=True)
        scores = best_first["score"].to_numpy()
        right_so_far = np.cumsum(best_first["right"].to_numpy())
        last_of_ties = np.flatnonzero(scores != following(scores, np.nan))
        distinct = scores[last_of_ties]
        # Halfway to the next score, as nothing held out speaks for either end of the gap.
        midpoints = (distinct[:-1] + distinct[1:]) / 2
        thresholds = np.append(midpoints, distinct[-1:])
        return cls(thresholds, last_of_ties + 1, right_so_far[last_of_ties])

    def threshold_of_best_f1(self, gold: int) -> float:
        """Return the threshold with the highest F1, if there are `gold` descriptors to find."""
        f1 = 2 * self.right / (self.assigned + gold)
        return float(self.threshold[np.argmax(f1)])

    def at_precisions(self, precisions: Array) -> tuple[Array, Array]:
        """Find the lowest threshold that safely gives each precision, and how many it gets right.

        A precision that is out of reach gets NaN and zero.
        """
        precision = safe_precision(self.right, self.assigned)
        best_from_here_on = np.maximum.accumulate(precision[::-1])[::-1]
        # Negated, because a search needs rising values.
        points_that_reach = np.searchsorted(-best_from_here_on, -precisions, "right")
        thresholds, right = np.append(np.nan, self.threshold), np.append(0, self.right)
        return thresholds[points_that_reach], right[points_that_reach]


@dataclass(frozen=True)
class Calibration:
    """A model's default cut, and the cut for each precision that it can promise.

    Attributes:
        default: The fields of the Cut to use when no precision is asked for.
        cuts: A row for each of PRECISIONS that can be reached: the Cut with the most recall.
    """

    default: Array
    cuts: Array

    @classmethod
    def uncalibrated(cls, default: Cut) -> Self:
        """Make a calibration that has a default cut and promises no precision."""
        return cls(np.array(default, float), np.zeros((0, len(default))))

    @classmethod
    def of(cls, default: Cut, curves: Mapping[tuple[float, float], Curve]) -> Self:
        """Choose, for each precision, the threshold and supports that find most.

        Args:
            default: The cut to use when no precision is asked for.
            curves: Held-out results for each choice of a Cut's `support` and `pair_support`.
        """
        best_thresholds = np.zeros(len(PRECISIONS))
        best_supports = np.zeros((len(PRECISIONS), 2))
        most_right = np.zeros(len(PRECISIONS))
        for supports, curve in curves.items():
            thresholds, right = curve.at_precisions(PRECISIONS)
            is_better = right > most_right
            best_thresholds[is_better] = thresholds[is_better]
            best_supports[is_better] = supports
            most_right[is_better] = right[is_better]
        cuts = np.column_stack([best_thresholds, best_supports])
        return cls(np.array(default, float), cuts[most_right > 0])

    @classmethod
    def at_best_f1(cls, held_out: pl.DataFrame, labels: Matrix) -> Self:
        """Calibrate a model that has no rules, with the threshold of the best F1 as its default.

        Args:
            held_out: The `score` and `right` of predictions for what `folds` holds out.
            labels: The labels of all the training documents.
        """
        curve = Curve.of(held_out)
        gold = sum(labels[test].nnz for _, test in folds(labels.shape[0]))
        any_support = (0, 0)
        return cls.of(Cut(curve.threshold_of_best_f1(gold)), {any_support: curve})

    def cut(self, precision: float | None = None) -> Cut:
        """Return the cut that finds most at this precision, or the default cut for None."""
        if precision is None:
            return Cut(*self.default)
        if not 0 < precision < 1:
            raise LexsieveError(
                f"--precision is a share between 0 and 1, such as 0.8, not {precision:g}."
            )
        if not len(self.cuts):
            raise LexsieveError(
                "this model has too little held-out evidence to calibrate a precision. "
                "Use --top, or train it on more documents."
            )
        row = int(np.searchsorted(PRECISIONS, precision - ROUNDING_ERROR))
        if row >= len(self.cuts):
            highest = PRECISIONS[len(self.cuts) - 1]
            raise LexsieveError(
                f"on held-out documents this model cannot promise more than {highest:.3f}. "
                "Ask for a lower --precision, or train it on more documents."
            )
        return Cut(*self.cuts[row])


def with_truth(predictions: pl.DataFrame, labels: Matrix) -> pl.DataFrame:
    """Add the column `right`: whether `labels` gives the document that descriptor."""
    right = cells(labels, predictions["document"], predictions["descriptor"]) > 0
    return predictions.with_columns(right=right)


def safe_precision(right: Array, assigned: Array) -> Array:
    """Return Wilson's lower bound on `right / assigned`, or zero where too few are assigned."""
    z = STANDARD_ERRORS
    variance = right * (assigned - right) / assigned.clip(min=1)
    margin = z * np.sqrt(variance + z**2 / 4)
    lower_bound = (right + z**2 / 2 - margin) / (assigned + z**2)
    return np.where(assigned >= MIN_ASSIGNMENTS, lower_bound, 0)
