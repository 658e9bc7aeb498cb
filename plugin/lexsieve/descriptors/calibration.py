"""Chooses the cut-offs for a model's scores, on training documents that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, following
from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import log
from lexsieve.descriptors.folds import folds
from lexsieve.descriptors.sparse import Matrix, cells

MIN_DOCUMENTS = 50  # with fewer, nothing is calibrated
MIN_ASSIGNMENTS = 20  # with fewer, no precision is promised
# A margin, because the best of many cuts flatters. Rules also try many supports, and need more.
STANDARD_ERRORS, STANDARD_ERRORS_OF_RULES = 1.0, 2.0
PRECISIONS = np.arange(1, 1001) / 1000  # those that can be asked for
ROUNDING_ERROR = 1e-9
LOWEST_KEPT_SCORE = 0.005  # of the held-out predictions that are saved
NO_UNIT = -1  # as the second unit of a rule that has only one
ANY_SUPPORT = [(0.0, 0.0)]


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

    def at_precisions(self, precisions: Array, z: float) -> tuple[Array, Array]:
        """Find the lowest threshold that safely gives each precision, and how many it gets right.

        A precision that is out of reach gets NaN and zero.
        """
        precision = safe_precision(self.right, self.assigned, z)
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
        held_out: The predictions that those rest on: `document`, `descriptor`, `score` and
            `right`, and for rules `support` and `other`. A model of format 1 has none.
        supports: The choices of a Cut's `support` and `pair_support` that were tried.
    """

    default: Array
    cuts: Array
    held_out: pl.DataFrame = field(default_factory=pl.DataFrame)
    supports: Array = field(default_factory=lambda: np.array(ANY_SUPPORT))

    @classmethod
    def uncalibrated(cls, default: Cut) -> Self:
        """Make a calibration that has a default cut and promises no precision."""
        return cls(np.array(default, float), np.zeros((0, len(default))))

    @classmethod
    def of(
        cls,
        default: Cut,
        held_out: pl.DataFrame,
        supports: Any = ANY_SUPPORT,
        top: int | None = None,
    ) -> Self:
        """Choose, for each precision, the threshold and supports that find most.

        Args:
            default: The cut to use when no precision is asked for.
            held_out: Predictions for documents that the model did not learn from, best first.
            supports: The choices to try.
            top: The most that will be assigned to one document.
        """
        best_thresholds = np.zeros(len(PRECISIONS))
        best_supports = np.zeros((len(PRECISIONS), 2))
        most_right = np.zeros(len(PRECISIONS))
        for choice in supports:
            usable, z = held_out, STANDARD_ERRORS
            if "support" in held_out.columns:
                z = STANDARD_ERRORS_OF_RULES
                usable = best_of_pairs(held_out.filter(has_support(Cut(0, *choice))))
            if top:
                usable = usable.filter(pl.int_range(pl.len()).over("document") < top)
            thresholds, right = Curve.of(usable).at_precisions(PRECISIONS, z)
            is_better = right > most_right
            best_thresholds[is_better] = thresholds[is_better]
            best_supports[is_better] = choice
            most_right[is_better] = right[is_better]
        cuts = np.column_stack([best_thresholds, best_supports])
        return cls(
            np.array(default, float), cuts[most_right > 0], held_out, np.array(supports, float)
        )

    @classmethod
    def at_best_f1(cls, held_out: pl.DataFrame, labels: Matrix) -> Self:
        """Calibrate a model that has no rules, with the threshold of the best F1 as its default.

        Args:
            held_out: The predictions for what `folds` holds out, and whether each is `right`.
            labels: The labels of all the training documents.
        """
        gold = sum(labels[test].nnz for _, test in folds(labels.shape[0]))
        default = Cut(Curve.of(held_out).threshold_of_best_f1(gold))
        kept = held_out.filter(pl.col("score") >= LOWEST_KEPT_SCORE)
        return cls.of(default, kept.sort("score", descending=True, maintain_order=True))

    def under(self, excluded: Sequence[int], top: int | None) -> Self:
        """Calibrate again for a user who leaves out some descriptors, or takes only the best few."""
        if self.held_out.is_empty():
            if excluded and len(self.cuts):
                log.warning(
                    "This model's precision was calibrated with all descriptors, so it may fall short "
                    "without those excluded. Train it again to have that allowed for."
                )
            return self
        held_out = self.held_out.filter(~pl.col("descriptor").is_in(excluded))
        return self.of(Cut(*self.default), held_out, self.supports, top)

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


def has_support(cut: Cut) -> pl.Expr:
    """Select the rules that have the support which the cut asks of their number of units."""
    needed = pl.when(pl.col("other") == NO_UNIT).then(cut.support).otherwise(cut.pair_support)
    return pl.col("support") >= needed


def best_of_pairs(firings: pl.DataFrame) -> pl.DataFrame:
    """Keep the first of the firings, which come best first, for each document and descriptor."""
    return firings.unique(["document", "descriptor"], keep="first", maintain_order=True)


def with_truth(predictions: pl.DataFrame, labels: Matrix) -> pl.DataFrame:
    """Add the column `right`: whether `labels` gives the document that descriptor."""
    right = cells(labels, predictions["document"], predictions["descriptor"]) > 0
    return predictions.with_columns(right=right)


def safe_precision(right: Array, assigned: Array, z: float = STANDARD_ERRORS_OF_RULES) -> Array:
    """Return Wilson's lower bound on `right / assigned`, or zero where too few are assigned."""
    variance = right * (assigned - right) / assigned.clip(min=1)
    margin = z * np.sqrt(variance + z**2 / 4)
    lower_bound = (right + z**2 / 2 - margin) / (assigned + z**2)
    return np.where(assigned >= MIN_ASSIGNMENTS, lower_bound, 0)
