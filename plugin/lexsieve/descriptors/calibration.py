"""What a model's scores are worth, found on training documents that it did not learn from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, following
from lexsieve.core.errors import LexsieveError
from lexsieve.descriptors.sparse import Matrix, cells

FOLDS, ENOUGH_HELD_OUT = 5, 8000
MIN_DOCUMENTS, MIN_ASSIGNMENTS = 50, 20
CAUTION = 2.0  # standard errors; many cuts are tried, and the best of them flatters
STEPS = np.arange(1, 1001) / 1000


def folds(documents: int, enough: int = ENOUGH_HELD_OUT) -> Iterator[tuple[Array, Array]]:
    """Rows to learn from and rows to hold out, until enough have been held out."""
    fold = np.random.default_rng(0).permutation(documents) % FOLDS
    for number in range(FOLDS):
        if (fold < number).sum() < enough:
            yield np.flatnonzero(fold != number), np.flatnonzero(fold == number)


def with_truth(predictions: pl.DataFrame, answers: Matrix) -> pl.DataFrame:
    right = cells(answers, predictions["document"], predictions["descriptor"]) > 0
    return predictions.with_columns(right=right)


class Cut(NamedTuple):
    """What an assignment must pass. The supports only concern rules."""

    threshold: float
    support: float = 0
    pair_support: float = 0


class Curve(NamedTuple):
    """Held-out results at each threshold, from high to low."""

    threshold: Array
    assigned: Array
    right: Array

    @classmethod
    def of(cls, predictions: pl.DataFrame) -> Self:
        scores, right = (
            c.to_numpy()
            for c in predictions.select("score", "right").sort("score", descending=True)
        )
        last = np.flatnonzero(scores != following(scores, np.nan))
        # Halfway to the next score, as nothing held out speaks for either end of the gap.
        thresholds = (scores[last] + following(scores, 0)[last]) / 2
        thresholds[-1:] = scores[-1:]
        return cls(thresholds, last + 1, np.cumsum(right)[last])

    def best_f1(self, answers: int) -> float:
        return float(self.threshold[np.argmax(self.right / (self.assigned + answers))])

    def safe_precision(self) -> Array:
        return safe_share(self.right, self.assigned)


def safe_share(right: Array, assigned: Array) -> Array:
    """Wilson's lower bound."""
    spread = CAUTION * np.sqrt(right * (assigned - right) / assigned.clip(min=1) + CAUTION**2 / 4)
    return np.where(
        assigned >= MIN_ASSIGNMENTS, (right + CAUTION**2 / 2 - spread) / (assigned + CAUTION**2), 0
    )


@dataclass(frozen=True)
class Calibration:
    default: Array  # a Cut
    cuts: Array  # for each of STEPS that can be reached, the Cut with the most recall

    @classmethod
    def uncalibrated(cls, default: Cut) -> Self:
        return cls(np.array(default, float), np.zeros((0, len(default))))

    @classmethod
    def of(cls, default: Cut, curves: Mapping[tuple[float, float], Curve]) -> Self:
        """`curves` has one for each choice of supports."""
        cuts, found = np.zeros((len(STEPS), len(default))), np.zeros(len(STEPS))
        for supports, curve in curves.items():
            reachable = np.maximum.accumulate(curve.safe_precision()[::-1])[::-1]
            last = np.searchsorted(-reachable, -STEPS, "right") - 1
            better = np.flatnonzero(np.append(curve.right, 0)[last] > found)
            cuts[better, 0], cuts[better, 1:] = curve.threshold[last[better]], supports
            found[better] = curve.right[last[better]]
        return cls(np.array(default, float), cuts[found > 0])

    @classmethod
    def at_best_f1(cls, held_out: pl.DataFrame, answers: Matrix) -> Self:
        """From the `score` and `right` of predictions for the documents that `folds` holds out."""
        curve = Curve.of(held_out)
        wanted = sum(answers[rows].nnz for _, rows in folds(answers.shape[0]))
        return cls.of(Cut(curve.best_f1(wanted)), {(0, 0): curve})

    def cut(self, precision: float | None) -> Cut:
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
        step = int(np.searchsorted(STEPS, precision - 1e-9))
        if step >= len(self.cuts):
            raise LexsieveError(
                f"on held-out documents this model cannot promise more than {STEPS[len(self.cuts) - 1]:.3f}. "
                "Ask for a lower --precision, or train it on more documents."
            )
        return Cut(*self.cuts[step])
