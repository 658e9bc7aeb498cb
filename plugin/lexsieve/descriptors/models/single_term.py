"""The paper's single term model: a descriptor's score is that of the best rule that fires."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from lexsieve.descriptors.calibration import (
    ENOUGH_HELD_OUT,
    MIN_DOCUMENTS,
    Calibration,
    Curve,
    Cut,
    folds,
    safe_share,
    with_truth,
)
from lexsieve.descriptors.features.encoder import presence
from lexsieve.descriptors.models.base import Examples, Scorer
from lexsieve.descriptors.models.rules import EPSILON, NO_UNIT, Rules, best_rules
from lexsieve.descriptors.sparse import Matrix, matrix_of, with_values

FLOOR, CALIBRATED_FLOOR = 0.1, 0.45  # weaker rules are not kept, or not tried for a precision
SUPPORTS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89)
PAIR_FACTORS = (1, 3, np.inf)  # pairs are many, so more of them look good by chance
IN_TITLE = "title: "  # before a unit, as people read it
RULE = ["unit", "other", "descriptor"]
IS_RULE = pl.col("score") > 1 - EPSILON


def conditions(counts: Matrix) -> Matrix:
    """Whether a document has each unit, then whether its title has, which says more."""
    return sparse.hstack([presence(counts), with_values(counts, counts.data.imag > 0)], "csr")


def passes(cut: Cut) -> pl.Expr:
    return pl.col("support") >= pl.when(pl.col("other") == NO_UNIT).then(cut.support).otherwise(
        cut.pair_support
    )


@dataclass(frozen=True)
class SingleTerm(Scorer):
    rules: Rules  # also with held_out_matches and held_out_right

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        # Few rules are very precise, so it takes many documents to show that they are.
        return cls.of(conditions(examples.counts), examples, enough=5 * ENOUGH_HELD_OUT)

    @classmethod
    def of(cls, present: Matrix, examples: Examples, enough: int = ENOUGH_HELD_OUT) -> Self:
        def learn(rows: slice | np.ndarray) -> Rules:
            rules = Rules.learn(present[rows], examples.answers[rows], FLOOR, examples.conjunctions)
            return rules.where(pl.col("support") >= (examples.min_support or 1))

        fired = pl.concat(
            learn(rows)
            .where(pl.col("score") > CALIBRATED_FLOOR)
            .fired(present[held_out])
            .with_columns(document=pl.lit(pl.Series(held_out)).gather("document"))
            for rows, held_out in folds(len(examples), enough)
        )
        fired = with_truth(fired, examples.answers)
        tests = (
            fired.filter(IS_RULE)
            .group_by(RULE)
            .agg(held_out_matches=pl.len(), held_out_right=pl.col("right").sum())
        )
        table = (
            learn(slice(None)).table.join(tests, RULE, "left", maintain_order="left").fill_null(0)
        )
        return cls(_calibration(fired, examples), Rules(table, present.shape[1]))

    def predict(self, counts: Matrix, cut: Cut) -> pl.DataFrame:
        return self.rules.where(passes(cut) & (pl.col("score") >= cut.threshold)).predict(
            conditions(counts)
        )

    def evidence(self, counts: Matrix, chosen: pl.DataFrame) -> Matrix:
        units = chosen.select("unit", "other").to_numpy()
        rows, sides = np.nonzero(units != NO_UNIT)
        return matrix_of(rows, units[rows, sides] % counts.shape[1], (len(chosen), counts.shape[1]))

    def in_force(self) -> pl.DataFrame:
        """The rules by which it assigns, unless asked for a precision or a number."""
        return self.rules.table.filter(IS_RULE, passes(self.calibration.cut(None)))


def _calibration(fired: pl.DataFrame, examples: Examples) -> Calibration:
    """By default, the supports that find most while the rules together are still right to 1 - ε."""
    threshold = np.nextafter(1 - EPSILON, 1)
    given = examples.min_support
    if len(examples) < MIN_DOCUMENTS:
        return Calibration.uncalibrated(Cut(threshold, given or 2, given or 2))
    curves, merits = {}, {}
    for support in SUPPORTS:
        for factor in PAIR_FACTORS if examples.conjunctions else PAIR_FACTORS[:1]:
            cut = Cut(threshold, support, support * factor)
            best = best_rules(fired.filter(passes(cut)))
            curves[cut.support, cut.pair_support] = Curve.of(best)
            right = best.filter(IS_RULE)["right"]
            safe = float(safe_share(np.array(right.sum()), np.array(len(right))))
            merits[cut] = min(safe, 1 - EPSILON), right.sum()
    return Calibration.of(
        Cut(threshold, given, given) if given else max(merits, key=merits.__getitem__), curves
    )
