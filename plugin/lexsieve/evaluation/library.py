"""Every other measure, computed by ir_measures."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import ir_measures
import numpy as np
import polars as pl
from ir_measures import Measure

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError


class Library:
    """Tables come with a topic's `number` for its id, since some providers take only numbers."""

    def __init__(self, measures: Sequence[Measure], judgements: pl.DataFrame, topics: int) -> None:
        self._measures, self._topics = measures, topics
        # pytrec_eval can crash on a topic whose grades are all negative; such a topic scores 0.
        judgements = judgements.filter(pl.col("grade").max().over("number") >= 0)
        try:
            self._evaluator = ir_measures.evaluator(measures, _nested(judgements, "grade"))
        except ValueError as error:
            raise LexsieveError(
                " ".join(f"ir_measures cannot compute this here: {error}".split())
            ) from None

    def values(self, hits: pl.DataFrame) -> dict[Measure, Array]:
        values = {measure: np.zeros(self._topics) for measure in self._measures}
        # Ranks stand in for scores, so that every provider breaks ties as we have.
        run = _nested(hits.with_columns(score=1 / pl.col("rank")), "score")
        for metric in self._evaluator.iter_calc(run):
            values[metric.measure][int(metric.query_id)] = metric.value
        return values


def _nested(table: pl.DataFrame, column: str) -> dict[str, dict[str, Any]]:
    nested: dict[str, dict[str, Any]] = defaultdict(dict)
    for number, doc, value in table.select(
        pl.col("number").cast(pl.String), "doc", column
    ).iter_rows():
        nested[number][doc] = value
    return dict(nested)
