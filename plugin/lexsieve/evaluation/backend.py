"""The measures that we have no formula for, computed by ir_measures and by trec_eval's own code."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from subprocess import CalledProcessError
from typing import Any

import ir_measures
import polars as pl
from ir_measures import Measure

from lexsieve.core.errors import LexsieveError
from lexsieve.evaluation.grades import GRADE
from lexsieve.evaluation.measures import TrecEvalMeasure, relevance_level

Nested = dict[str, dict[str, Any]]  # by topic, then by document
HIGHEST_GRADE = {"ERR": 4}
_ONE_AT_A_TIME = threading.Lock()  # trec_eval keeps its state in globals


class IrMeasuresBackend:
    """One measure. Given several at once, ir_measures lets one's parameters reach another.

    Tables come with a topic's `number` for its id, since some providers take only numbers.
    """

    def __init__(self, measure: Measure, judgements: pl.DataFrame, min_grade: float) -> None:
        self.measure = measure
        # trec_eval can crash on a topic whose grades are all negative; such a topic scores 0.
        judgements = judgements.filter(GRADE.max().over("number") >= 0)
        grades = _whole_grades(measure, judgements, min_grade)
        self._qrels = _nested(
            judgements.with_columns(grades.cast(pl.Int64).alias("grade")), "grade"
        )
        self._at_level_one = measure(rel=1) if "rel" in measure.params else measure
        if not isinstance(measure, TrecEvalMeasure):
            try:
                self._evaluator = ir_measures.evaluator([self._at_level_one], self._qrels)
            except ValueError as error:
                reason = " ".join(str(error).split())
                raise LexsieveError(
                    f"ir_measures cannot compute the measure on this machine: {reason}"
                ) from None

    def values(self, run: Nested) -> dict[int, float]:
        """The value of each of the run's topics, by its number."""
        try:
            with _ONE_AT_A_TIME:
                return {int(topic): value for topic, value in self._compute(run) if topic in run}
        except CalledProcessError as error:
            raise LexsieveError(
                f"the script that computes {self.measure} for ir_measures failed with status "
                f"{error.returncode}. Choose another measure."
            ) from None

    def _compute(self, run: Nested) -> Iterator[tuple[str, float]]:
        if isinstance(self.measure, TrecEvalMeasure):
            from pytrec_eval import RelevanceEvaluator

            name = str(self.measure)
            by_topic = RelevanceEvaluator(self._qrels, [name]).evaluate(run)
            return ((topic, values[name]) for topic, values in by_topic.items())
        return ((metric.query_id, metric.value) for metric in self._evaluator.iter_calc(run))


def nested_run(hits: pl.DataFrame) -> Nested:
    """Hits as the libraries take them. Ranks stand in for scores, so that ties break as ours do."""
    return _nested(hits.with_columns(score=1 / pl.col("rank")), "score")


def _whole_grades(measure: Measure, judgements: pl.DataFrame, min_grade: float) -> pl.Expr:
    """The libraries take whole grades. A negative one stays so, as it marks a document unjudged."""
    if (level := relevance_level(measure, min_grade)) is not None:
        return pl.when(GRADE.lt(0)).then(GRADE.floor()).otherwise(GRADE.ge(level))
    if measure.NAME in ("NumRet", "Judged"):  # these do not look at the grade
        return GRADE.floor()
    highest = HIGHEST_GRADE.get(str(measure.NAME), float("inf"))
    for grade in judgements.filter(GRADE.ne(GRADE.floor()) | GRADE.gt(highest))["grade"].head(1):
        limit = f" up to {highest}" if grade > highest else ""
        raise LexsieveError(
            f"{measure} is defined for whole grades{limit}, and the judgements have {grade:g}. "
            "Use nDCG, which takes any grade."
        )
    return GRADE


def _nested(table: pl.DataFrame, column: str) -> Nested:
    nested: Nested = defaultdict(dict)
    rows = table.select(pl.col("number").cast(pl.String), "doc", column)
    for number, doc, value in rows.iter_rows():
        nested[number][doc] = value
    return dict(nested)
