"""Scores runs against one set of judgements, and keeps only what reports need of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from ir_measures import AP, Measure

from lexsieve.core.arrays import Array
from lexsieve.data.cost import Cost
from lexsieve.data.qrels import Qrels
from lexsieve.data.run import Run
from lexsieve.data.size import IndexSize
from lexsieve.evaluation.backend import IrMeasuresBackend, nested_run
from lexsieve.evaluation.formulas import (
    RECALL_LEVELS,
    apply_formula,
    has_formula,
    interpolated_precision,
)
from lexsieve.evaluation.grades import GRADE, gain_of
from lexsieve.evaluation.measures import relevance_level
from lexsieve.evaluation.ranking import PLACE_IN_TOPIC, Ranking

TOP = 10


@dataclass(frozen=True)
class Scored:
    """One run. Arrays have an item for each topic; tables name a topic by its `number`."""

    values: dict[Measure, Array]
    hits: Array
    curve: Array  # mean interpolated precision at RECALL_LEVELS
    top: pl.DataFrame  # number, rank, doc, grade (null if unjudged)
    relevant: pl.DataFrame  # the same columns, for the relevant hits at any rank
    has_judged_hits: bool
    size: IndexSize | None = None
    cost: Cost | None = None
    group: str = ""  # in a study, the dimensions of its name before the variant
    baseline: str = ""  # the run that it is compared with, if that is not simply its group's first
    engine: str = ""
    scoring: str = ""  # how that engine ranked it
    queries: dict[str, str] | None = None  # by topic, where the runs of a study differ in them
    is_weighted: bool = False  # by stored weights

    @property
    def unjudged(self) -> float:
        """The share of all top-ten places that unjudged documents fill."""
        return self.top["grade"].null_count() / max(len(self.top), 1)


class Evaluator:
    """Computes `measures` for each of `topics`. A grade of `min_grade` or more is relevant."""

    def __init__(
        self, qrels: Qrels, topics: Sequence[str], measures: Sequence[Measure], min_grade: float = 1
    ) -> None:
        self.topics, self.measures, self._min_grade = list(topics), measures, min_grade
        self._topic_type = pl.Enum(self.topics)
        self._judgements = self._numbered(qrels.table).select("number", "doc", "grade")
        self._backends = [
            IrMeasuresBackend(measure, self._judgements, min_grade)
            for measure in measures
            if not has_formula(measure)
        ]
        self._ideals: dict[str, Ranking] = {}

    def score(self, parts: Iterable[Run]) -> Scored:
        """Score a run that comes in one or more parts, each of whole topics.

        Only a part's judged hits and top tens outlive it, so memory does not follow the depth.
        """
        counts = np.zeros(len(self.topics), np.int64)
        values = {
            backend.measure: np.full(len(self.topics), backend.measure.DEFAULT)
            for backend in self._backends
        }
        judged_parts, top_parts = [], []
        for part in parts:
            hits = self._numbered(part.table).select("number", "rank", "doc")
            counts += np.bincount(hits["number"].to_numpy(), minlength=len(self.topics))
            judged = hits.join(self._judgements, ["number", "doc"])
            top = hits.filter(pl.col("rank") <= TOP).join(judged, ["number", "rank", "doc"], "left")
            judged_parts.append(_compact(judged))
            top_parts.append(_compact(top))
            nested = nested_run(hits) if self._backends else {}
            for backend in self._backends:
                found = backend.values(nested)
                values[backend.measure][list(found)] = list(found.values())
        judged, top = (pl.concat(each).sort("number", "rank") for each in (judged_parts, top_parts))
        for measure in filter(has_formula, self.measures):
            values[measure] = apply_formula(measure, *self._rankings(judged, measure))
        rankings = self._rankings(judged, AP)
        curve = [interpolated_precision(*rankings, level).mean() for level in RECALL_LEVELS]
        relevant = judged.filter(GRADE.ge(self._min_grade))
        return Scored(values, counts, np.array(curve), top, relevant, not judged.is_empty())

    def relevant(self, measure: Measure) -> pl.DataFrame:
        """The judgements that are worth something to the measure: number, doc, grade and gain."""
        return self._with_gain(self._judgements, measure)

    def _rankings(self, judged: pl.DataFrame, measure: Measure) -> tuple[Ranking, Ranking]:
        """The run's ranking and the ideal one, as the measure sees them."""
        if measure.params.get("judged_only"):
            judged = judged.filter(GRADE.ge(0)).with_columns(rank=PLACE_IN_TOPIC)
        kind = repr(
            (relevance_level(measure, self._min_grade), *map(measure.params.get, ("gains", "dcg")))
        )
        if kind not in self._ideals:
            self._ideals[kind] = Ranking.ideal(self.relevant(measure), len(self.topics))
        return Ranking.of(self._with_gain(judged, measure), len(self.topics)), self._ideals[kind]

    def _with_gain(self, table: pl.DataFrame, measure: Measure) -> pl.DataFrame:
        return table.with_columns(gain=gain_of(measure, self._min_grade)).filter(pl.col("gain") > 0)

    def _numbered(self, table: pl.DataFrame) -> pl.DataFrame:
        number = pl.col("topic").cast(self._topic_type, strict=False).to_physical().cast(pl.Int32)
        return table.with_columns(number=number).drop_nulls("number")


def _compact(table: pl.DataFrame) -> pl.DataFrame:
    """Copy the ids, which would otherwise keep the whole run file's text alive."""
    return table.with_columns(pl.col("doc") + "")
