"""Rules from one unit, or from two together, to a descriptor.

A rule's *support* is the number of training documents that meet it, and its *hits* are those of
them that have its descriptor.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, previous
from lexsieve.descriptors.calibration import NO_UNIT
from lexsieve.descriptors.sparse import (
    Matrix,
    batches,
    cells,
    column_counts,
    empty,
    matrix_of,
    rows_of,
    transposed,
)

SMOOTHING = 0.02
RULE_THRESHOLD = 0.8  # the paper's 1 - ε: only a score above it assigns by itself
IS_STRONG = pl.col("score") > RULE_THRESHOLD

PAIRED_UNITS = 20  # for each descriptor
MIN_PAIR_HITS = 3

UNITS_AT_ONCE = 4000
DOCUMENTS_AT_ONCE = 2000
DOCUMENTS_PAIRED_AT_ONCE = 10_000


def probability(hits: Array, support: Array) -> Array:
    """Estimate P(descriptor | unit) as the paper does."""
    return (hits + SMOOTHING) / (support + 2 * SMOOTHING)


@dataclass(frozen=True)
class Rules:
    """A set of rules. Its methods take documents as `present`: ones in documents by units.

    Attributes:
        table: A row for each rule, best first: its `unit`, the `other` unit that it needs or
            NO_UNIT, and its `descriptor`, `support` and `score`.
        units: The number of columns in `present`.
    """

    table: pl.DataFrame
    units: int

    @classmethod
    def fit(cls, present: Matrix, labels: Matrix, floor: float, conjunctions: bool = False) -> Self:
        """Learn the rules of some training documents.

        Args:
            present: The documents by units.
            labels: The documents by descriptors.
            floor: A rule of one unit is kept if its score is above this.
            conjunctions: Whether to add the strong rules of two units.
        """
        tables = [_single_unit_rules(present, labels, floor)]
        if conjunctions:
            tables.append(_conjunctions(_worth_pairing(tables[0]), present, labels))
        return cls.ordered(pl.concat(tables), present.shape[1])

    @classmethod
    def ordered(cls, table: pl.DataFrame, units: int) -> Self:
        """Make a set of rules from the class's two fields, with the table in any order."""
        order = ["score", "support", "other", "unit", "descriptor"]
        return cls(table.sort(order, descending=[True, True, False, False, False]), units)

    def where(self, condition: pl.Expr) -> "Rules":
        """Keep the rules whose rows meet a condition."""
        return Rules(self.table.filter(condition), self.units)

    def fired(self, present: Matrix) -> pl.DataFrame:
        """List each `document` with each `rule` that it meets, beside that rule's columns."""
        needs, units_needed = self._needs
        units_met = present @ needs
        fires = units_met.data == units_needed[units_met.indices]
        document, rule = rows_of(units_met)[fires], units_met.indices[fires]
        return self.table[rule].with_columns(document=document, rule=rule)

    def predict(self, present: Matrix, usable: pl.Expr | bool = True) -> pl.DataFrame:
        """List the best `usable` rule that fires for each document and descriptor, as `fired` does."""
        is_best = pl.col("rule") == pl.col("rule").min().over("document", "descriptor")
        parts = []
        for batch in batches(present.shape[0], DOCUMENTS_AT_ONCE):
            best = self.fired(present[batch]).filter(usable).filter(is_best)
            parts.append(best.with_columns(pl.col("document") + batch.start))
        return pl.concat(parts)

    @cached_property
    def _needs(self) -> tuple[Matrix, Array]:
        """The units that each rule needs, as units by rules, and how many they are."""
        unit, other = self.table["unit"].to_numpy(), self.table["other"].to_numpy()
        is_pair = other != NO_UNIT
        rules = np.arange(len(unit))
        rows, columns = np.append(unit, other[is_pair]), np.append(rules, rules[is_pair])
        return matrix_of(rows, columns, (self.units, len(rules))), np.where(is_pair, 2, 1)


def _single_unit_rules(present: Matrix, labels: Matrix, floor: float) -> pl.DataFrame:
    """Score each unit with each descriptor that it has met, and keep those above `floor`."""
    support = column_counts(present)
    by_unit = transposed(present)
    parts = []
    for batch in batches(present.shape[1], UNITS_AT_ONCE):
        hits = by_unit[batch] @ labels
        unit = rows_of(hits) + batch.start
        other = np.full_like(unit, NO_UNIT)
        parts.append(_scored(unit, other, hits.indices, hits.data, support[unit], floor))
    return pl.concat(parts)


def _worth_pairing(rules: pl.DataFrame) -> pl.DataFrame:
    """Choose each descriptor's most promising rules among those too weak to assign alone."""
    score, support = pl.col("score"), pl.col("support")
    has_enough_hits = (score * support).round() >= MIN_PAIR_HITS
    promise = score**2 * support  # precision times hits
    return (
        rules.filter(~IS_STRONG, has_enough_hits)
        .sort("descriptor", -promise, "unit")
        .group_by("descriptor", maintain_order=True)
        .head(PAIRED_UNITS)
    )


def _conjunctions(singles: pl.DataFrame, present: Matrix, labels: Matrix) -> pl.DataFrame:
    """Find the pairs of one descriptor's rules that are strong together.

    `singles` must be sorted by descriptor.
    """
    unit, descriptor = singles["unit"].to_numpy(), singles["descriptor"].to_numpy()
    needs = matrix_of(unit, np.arange(len(unit)), (present.shape[1], len(unit)))
    support = hits = empty(len(unit), len(unit))
    for batch in batches(present.shape[0], DOCUMENTS_PAIRED_AT_ONCE):
        fired, documents, descriptors = _split_by_descriptor(present[batch] @ needs, descriptor)
        is_right = cells(labels, documents + batch.start, descriptors) > 0
        fired_rightly = fired[is_right]
        support = support + transposed(fired) @ fired
        hits = hits + transposed(fired_rightly) @ fired_rightly

    first, second = rows_of(hits), hits.indices
    kept = (first < second) & (hits.data >= MIN_PAIR_HITS)
    first, second = first[kept], second[kept]
    return _scored(
        unit=unit[first],
        other=unit[second],
        descriptor=descriptor[first],
        hits=hits.data[kept],
        support=cells(support, first, second),
        floor=RULE_THRESHOLD,
    )


def _split_by_descriptor(fired: Matrix, descriptor_of_rule: Array) -> tuple[Matrix, Array, Array]:
    """Split each row of documents by rules, so that only rules of one descriptor share a row.

    Returns the new matrix, and the document and the descriptor of each of its rows.
    """
    fired.sort_indices()
    document, descriptor = rows_of(fired), descriptor_of_rule[fired.indices]
    is_new_document = document != previous(document, -1)
    is_new_descriptor = descriptor != previous(descriptor, -1)
    starts = np.flatnonzero(is_new_document | is_new_descriptor)
    bounds = np.append(starts, fired.nnz)
    split = Matrix((fired.data, fired.indices, bounds), (len(starts), fired.shape[1]))
    return split, document[starts], descriptor[starts]


def _scored(
    unit: Array, other: Array, descriptor: Array, hits: Array, support: Array, floor: float
) -> pl.DataFrame:
    """Build a table of those of these rules whose score is above `floor`."""
    score = probability(hits.astype(float), support.astype(float))
    kept = np.flatnonzero(score > floor)
    columns = {"unit": unit, "other": other, "descriptor": descriptor, "support": support}
    whole_numbers = {name: column[kept].astype(np.int32) for name, column in columns.items()}
    return pl.DataFrame({**whole_numbers, "score": score[kept]})
