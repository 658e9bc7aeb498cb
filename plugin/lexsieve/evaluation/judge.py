"""Scores runs against one set of judgements, and keeps only what reports need of each."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from ir_measures import Measure

from lexsieve.core.arrays import Array
from lexsieve.evaluation.formulas import (
    FORMULAS,
    RECALL_LEVELS,
    has_formula,
    interpolated_precision,
)
from lexsieve.evaluation.library import Library
from lexsieve.evaluation.ranking import Ranking
from lexsieve.formats.qrels import Qrels
from lexsieve.formats.runs import Run

TOP = 10


@dataclass(frozen=True)
class Size:
    words: int
    postings: int
    index_bytes: int
    empty: int
    documents: int | None = None
    text_bytes: int | None = None
    postings_bytes: int | None = None
    stored_bytes: int | None = None

    def known(self) -> dict[str, int]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Scored:
    """One run. Arrays have an item for each topic; tables name a topic by its `number`."""

    values: dict[Measure, Array]
    hits: Array
    curve: Array  # mean interpolated precision at RECALL_LEVELS
    top: pl.DataFrame  # number, rank, doc, grade (null if unjudged)
    relevant: pl.DataFrame  # the same columns, for the relevant hits at any rank
    size: Size | None = None
    group: str = ""  # runs are compared within a group: in a study, an engine

    @property
    def unjudged(self) -> float:
        """The share of all top-ten places that unjudged documents fill."""
        return self.top["grade"].null_count() / max(len(self.top), 1)


class Judge:
    def __init__(self, qrels: Qrels, topics: Sequence[str], measures: Sequence[Measure]) -> None:
        self.topics, self.measures = list(topics), measures
        self._judgements = self._numbered(qrels.table).select("number", "doc", "grade")
        self.relevant = self._judgements.filter(pl.col("grade") > 0)
        self._ideal = ideal_ranking(self.relevant, len(topics))
        others = [measure for measure in measures if not has_formula(measure)]
        self._library = Library(others, self._judgements, len(topics)) if others else None
        self._library_lock = threading.Lock()

    def score(self, run: Run) -> Scored:
        hits = self._numbered(run.table).select("number", "rank", "doc")
        relevant = hits.join(self.relevant, ["number", "doc"]).sort("number", "rank")
        top = hits.filter(pl.col("rank") <= TOP).join(self._judgements, ["number", "doc"], "left")
        found = _ranking(relevant, len(self.topics))
        values = {
            measure: FORMULAS[str(measure.NAME)](found, self._ideal, **measure.params)
            for measure in filter(has_formula, self.measures)
        }
        if self._library:
            with self._library_lock:
                values |= self._library.values(hits)
        return Scored(
            values,
            hits=np.bincount(hits["number"].to_numpy(), minlength=len(self.topics)),
            curve=np.array(
                [
                    interpolated_precision(found, self._ideal, level).mean()
                    for level in RECALL_LEVELS
                ]
            ),
            top=_compact(top.sort("number", "rank")),
            relevant=_compact(relevant),
        )

    def _numbered(self, table: pl.DataFrame) -> pl.DataFrame:
        number = (
            pl.col("topic").cast(pl.Enum(self.topics), strict=False).to_physical().cast(pl.Int32)
        )
        return table.with_columns(number=number).drop_nulls("number")


def ideal_ranking(relevant: pl.DataFrame, topics: int) -> Ranking:
    best_first = relevant.sort("number", "grade", descending=[False, True])
    return _ranking(
        best_first.with_columns(rank=pl.int_range(1, pl.len() + 1).over("number")), topics
    )


def _ranking(table: pl.DataFrame, topics: int) -> Ranking:
    topic, rank, grade = (table[name].to_numpy() for name in ("number", "rank", "grade"))
    return Ranking(topic, rank, grade, topics)


def _compact(table: pl.DataFrame) -> pl.DataFrame:
    """Copy the ids, which would otherwise keep the whole run file's text alive."""
    return table.with_columns(pl.col("doc") + "")
