"""The paper's single term model: a descriptor's score is that of the best rule that fires."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from lexsieve.descriptors.calibration import (
    MIN_DOCUMENTS,
    NO_UNIT,
    Calibration,
    Cut,
    best_of_pairs,
    has_support,
    safe_precision,
    with_truth,
)
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.folds import ENOUGH_HELD_OUT, folds
from lexsieve.descriptors.models.base import Causes, Examples, Explain, Predictions, Scorer
from lexsieve.descriptors.models.rules import IS_STRONG, RULE_THRESHOLD, Rules
from lexsieve.descriptors.sparse import Matrix, matrix_of

MIN_KEPT_SCORE = 0.1
MIN_CALIBRATED_SCORE = 0.45  # weaker rules are not tried for a precision
HELD_OUT_FOR_RULES = 40_000  # it takes many documents to show that a rule is precise

SUPPORTS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89)
PAIR_FACTORS = (1, 3, np.inf)  # pairs are many, so more of them look good by chance
UNCALIBRATED_SUPPORT = 2

RULE_IDENTITY = ["unit", "other", "descriptor"]


@dataclass(frozen=True)
class SingleTerm(Scorer):
    """Scores descriptors by rules that people can read.

    Attributes:
        rules: Rules over the columns of `conditions`. Those that were learnt also have the
            columns `held_out_matches` and `held_out_right`.
    """

    rules: Rules

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls.fit_conditions(conditions(examples.counts), examples, HELD_OUT_FOR_RULES)

    @classmethod
    def fit_conditions(
        cls, present: Matrix, examples: Examples, enough: int = ENOUGH_HELD_OUT
    ) -> Self:
        """Learn and calibrate rules on conditions that the caller has chosen.

        Args:
            present: The `conditions` of the examples, less any that should make no rule.
            examples: The labels and the settings.
            enough: How many documents to hold out.
        """
        fired = _fired_when_held_out(present, examples, enough)
        records = (
            fired.filter(IS_STRONG)
            .group_by(RULE_IDENTITY)
            .agg(held_out_matches=pl.len(), held_out_right=pl.col("right").sum())
        )
        rules = _fit_rules(present, examples.labels, examples)
        table = rules.table.join(records, RULE_IDENTITY, "left", maintain_order="left").fill_null(0)
        return cls(_calibration(fired, examples), Rules(table, rules.units))

    def predict(self, counts: Counts, cut: Cut, wanted: int = 0) -> tuple[Predictions, Explain]:
        fired = self.rules.predict(conditions(counts), has_support(cut))
        predictions = Predictions.of(*fired.select("document", "descriptor", "score"))
        return predictions, partial(_causes, counts.columns, fired)

    @classmethod
    def without_rules(cls) -> Self:
        """Make the model beneath a term bank that stands alone."""
        whole_numbers = dict.fromkeys(("unit", "other", "descriptor", "support"), pl.Int32)
        table = pl.DataFrame(schema={**whole_numbers, "score": pl.Float64})
        return cls(Calibration.uncalibrated(Cut(threshold=0)), Rules(table, units=0))

    def in_force(self) -> pl.DataFrame:
        """List the rules by which it assigns, unless asked for a precision or a number."""
        return self.rules.table.filter(IS_STRONG, has_support(self.calibration.cut()))


def conditions(counts: Counts) -> Matrix:
    """Mark what a rule can ask of each document: that it has a unit, or that its title has.

    Of n units, unit u anywhere is column u, and unit u in the title is column n + u.
    """
    return sparse.hstack([counts.present(), counts.present_in_title()], "csr")


def _causes(width: int, fired: pl.DataFrame, chosen: Predictions) -> Causes:
    """Give the units of the rule behind each prediction, whether or not they had to be in the title."""
    pair = ["document", "descriptor"]
    rules = chosen.table().join(
        fired.cast(dict.fromkeys(pair, pl.Int32)), pair, maintain_order="left"
    )
    needed = rules.select("unit", "other").to_numpy()
    rows, sides = np.nonzero(needed != NO_UNIT)
    return Causes(matrix_of(rows, needed[rows, sides] % width, (len(rules), width)))


def _fit_rules(present: Matrix, labels: Matrix, settings: Examples) -> Rules:
    rules = Rules.fit(present, labels, MIN_KEPT_SCORE, settings.conjunctions)
    return rules.where(pl.col("support") >= (settings.min_support or 1))


def _fired_when_held_out(present: Matrix, examples: Examples, enough: int) -> pl.DataFrame:
    """List the rules of other folds that each held-out document meets, and if they are `right`."""
    parts = []
    for train, test in folds(len(examples), enough):
        rules = _fit_rules(present[train], examples.labels[train], examples)
        rules = rules.where(pl.col("score") > MIN_CALIBRATED_SCORE)
        row_among_examples = pl.lit(pl.Series(test)).gather("document")
        parts.append(rules.fired(present[test]).with_columns(document=row_among_examples))
    return with_truth(pl.concat(parts), examples.labels)


def _calibration(fired: pl.DataFrame, examples: Examples) -> Calibration:
    """Try each choice of supports on the held-out firings, and make the best one the default."""
    threshold = np.nextafter(RULE_THRESHOLD, 1)  # a rule must be above it, not at it
    given = examples.min_support
    if len(examples) < MIN_DOCUMENTS:
        support = given or UNCALIBRATED_SUPPORT
        return Calibration.uncalibrated(Cut(threshold, support, support))
    pair_factors = PAIR_FACTORS if examples.conjunctions else (1,)
    cuts = [Cut(threshold, n, n * factor) for n, factor in product(SUPPORTS, pair_factors)]
    held_out = _deciding(fired)

    def rating(cut: Cut) -> tuple[float, float]:
        return _score_as_default(
            best_of_pairs(held_out.filter(IS_STRONG, has_support(cut)))["right"]
        )

    default = Cut(threshold, given, given) if given else max(cuts, key=rating)
    return Calibration.of(default, held_out, [(cut.support, cut.pair_support) for cut in cuts])


def _deciding(fired: pl.DataFrame) -> pl.DataFrame:
    """Keep the firings that are the best under some support: no better rule has as much."""
    kind = "document", "descriptor", pl.col("other") == NO_UNIT
    most_before = pl.col("support").cum_max().shift(fill_value=0).over(*kind)
    best_first = fired.sort("score", "support", descending=True, maintain_order=True)
    columns = "document", "descriptor", "score", "right", "support", "other"
    return best_first.filter(pl.col("support") > most_before).select(columns)


def _score_as_default(is_right: pl.Series) -> tuple[float, float]:
    """Rate assignments by their precision, up to what each rule claims, and then by their hits."""
    hits = is_right.sum()
    precision = float(safe_precision(np.array(hits), np.array(len(is_right))))
    return min(precision, RULE_THRESHOLD), float(hits)
