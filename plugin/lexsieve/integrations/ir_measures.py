"""DFI, LevelP and LevelR inside ir_measures. Importing this module registers them."""

from collections.abc import Iterable, Iterator
from typing import Any

import ir_measures
import polars as pl
from ir_measures import Evaluator, Measure, Metric, Provider
from ir_measures.util import QrelsConverter, RunConverter

from lexsieve.evaluation.judge import Judge
from lexsieve.evaluation.measures import DFI, OURS, LevelP, LevelR
from lexsieve.formats.qrels import SCHEMA, Qrels
from lexsieve.formats.runs import Run

__all__ = ["DFI", "LevelP", "LevelR"]


class _Evaluator(Evaluator):
    def __init__(self, measures: list[Measure], qrels: Any) -> None:
        judgements = Qrels(_table(QrelsConverter(qrels).as_dict_of_dict(), SCHEMA))
        super().__init__(measures, judgements.topics)
        self._judge = Judge(judgements, judgements.topics, measures)

    def _iter_calc(self, run: Any) -> Iterator[Metric]:
        """Every judged topic gets a value, or ir_measures would fill in 0: a better DFI than ideal."""
        schema = {"topic": pl.String, "doc": pl.String, "score": pl.Float64}
        scored = self._judge.score(
            [Run.ranked(_table(RunConverter(run).as_dict_of_dict(), schema))]
        )
        for measure, values in scored.values.items():
            for topic, value in zip(self._judge.topics, values.tolist(), strict=True):
                yield Metric(topic, measure, value)


class _Provider(Provider):
    NAME = "lexsieve"
    SUPPORTED_MEASURES = OURS

    def _evaluator(self, measures: Iterable[Measure], qrels: Any) -> Evaluator:
        return _Evaluator(list(measures), qrels)


def _table(nested: dict[str, dict[str, Any]], schema: Any) -> pl.DataFrame:
    rows = [
        (topic, doc, value) for topic, values in nested.items() for doc, value in values.items()
    ]
    return pl.DataFrame(rows, schema, orient="row", strict=False)


ir_measures.DefaultPipeline.providers.append(ir_measures.providers.register(_Provider()))
