"""Rules from one unit, or from two together, to a descriptor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, previous
from lexsieve.descriptors.sparse import Matrix, cells, column_counts, matrix_of, rows_of

SMOOTHING, EPSILON = 0.02, 0.2
UNITS_AT_ONCE, DOCUMENTS_AT_ONCE = 4000, 2000
NO_UNIT = -1
PAIR_PARTNERS, MIN_PAIR_HITS = 20, 3


def probability(hits: Array, support: Array) -> Array:
    """The paper's estimate of P(d|w), from the documents that have both and that have w."""
    return (hits + SMOOTHING) / (support + 2 * SMOOTHING)


@dataclass(frozen=True)
class Rules:
    """`table` has unit, other, descriptor, support and score, with the best rules first."""

    table: pl.DataFrame
    units: int

    @classmethod
    def learn(cls, present: Matrix, answers: Matrix, floor: float, pairs: bool = False) -> Self:
        """Every rule whose score is above `floor`."""
        support = column_counts(present)
        by_unit = present.T.tocsr()
        parts = []
        for start in range(0, max(present.shape[1], 1), UNITS_AT_ONCE):
            hits = by_unit[start : start + UNITS_AT_ONCE] @ answers
            unit = rows_of(hits) + start
            parts.append(
                _table(
                    unit, np.full_like(unit, NO_UNIT), hits.indices, hits.data, support[unit], floor
                )
            )
        singles = cls(pl.concat(parts), present.shape[1])
        tables = [singles.table, *([singles._conjunctions(present, answers)] if pairs else [])]
        return cls.ordered(pl.concat(tables), present.shape[1])

    @classmethod
    def ordered(cls, table: pl.DataFrame, units: int) -> Self:
        order = ["score", "support", "other", "unit", "descriptor"]
        return cls(table.sort(order, descending=[True, True, False, False, False]), units)

    def where(self, condition: pl.Expr) -> "Rules":
        return Rules(self.table.filter(condition), self.units)

    @cached_property
    def _conditions(self) -> tuple[Matrix, Array]:
        """Units by rules, and how many units each rule needs."""
        unit = self.table["unit"].to_numpy()
        other = self.table["other"].to_numpy()
        pairs = np.flatnonzero(other != NO_UNIT)
        rule = np.append(np.arange(len(unit)), pairs)
        conditions = matrix_of(np.append(unit, other[pairs]), rule, (self.units, len(unit)))
        return conditions, np.where(other == NO_UNIT, 1, 2)

    def fired(self, present: Matrix) -> pl.DataFrame:
        """Each document, with each rule that it meets and that rule's columns."""
        conditions, needed = self._conditions
        met = present @ conditions
        whole = met.data == needed[met.indices]
        document, rule = rows_of(met)[whole], met.indices[whole]
        return self.table[rule].with_columns(document=document, rule=rule)

    def predict(self, present: Matrix) -> pl.DataFrame:
        """The best rule of each document and descriptor."""
        starts = range(0, max(present.shape[0], 1), DOCUMENTS_AT_ONCE)
        fired = (
            self.fired(present[s : s + DOCUMENTS_AT_ONCE]).with_columns(pl.col("document") + s)
            for s in starts
        )
        return pl.concat(map(best_rules, fired))

    def _conjunctions(self, present: Matrix, answers: Matrix) -> pl.DataFrame:
        """Pairs of a descriptor's most promising units, neither of which is a rule by itself."""
        promising = (
            self.table.filter(
                pl.col("score") <= 1 - EPSILON,
                pl.col("score") * pl.col("support") > MIN_PAIR_HITS - 0.5,
            )
            .sort("descriptor", -(pl.col("score") ** 2) * pl.col("support"), "unit")
            .group_by("descriptor", maintain_order=True)
            .head(PAIR_PARTNERS)
        )
        unit = promising["unit"].to_numpy()
        descriptor = promising["descriptor"].to_numpy()
        conditions, _ = Rules(promising, self.units)._conditions
        support = hits = Matrix((len(unit), len(unit)), dtype=np.float32)
        for start in range(0, present.shape[0], 5 * DOCUMENTS_AT_ONCE):
            met = present[start : start + 5 * DOCUMENTS_AT_ONCE] @ conditions
            met.sort_indices()
            # With a row for each document and descriptor, only units of one descriptor meet.
            document = rows_of(met) + start
            of = descriptor[met.indices]
            firsts = np.flatnonzero((document != previous(document, -1)) | (of != previous(of, -1)))
            met = Matrix(
                (met.data, met.indices, np.append(firsts, met.nnz)), (len(firsts), len(unit))
            )
            right = met[cells(answers, document[firsts], of[firsts]) > 0]
            support = support + met.T.tocsr() @ met
            hits = hits + right.T.tocsr() @ right
        kept = (rows_of(hits) < hits.indices) & (hits.data >= MIN_PAIR_HITS)
        one, two = rows_of(hits)[kept], hits.indices[kept]
        return _table(
            unit[one],
            unit[two],
            descriptor[one],
            hits.data[kept],
            cells(support, one, two),
            1 - EPSILON,
        )


def best_rules(fired: pl.DataFrame) -> pl.DataFrame:
    return fired.filter(pl.col("rule") == pl.col("rule").min().over("document", "descriptor"))


def _table(
    unit: Array, other: Array, descriptor: Array, hits: Array, support: Array, floor: float
) -> pl.DataFrame:
    score = probability(hits.astype(float), support.astype(float))
    kept = np.flatnonzero(score > floor)
    columns = {"unit": unit, "other": other, "descriptor": descriptor, "support": support}
    return pl.DataFrame(
        {name: column[kept].astype(np.int32) for name, column in columns.items()}
        | {"score": score[kept]}
    )
