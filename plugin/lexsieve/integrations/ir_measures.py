"""DFI, LevelP and LevelR inside ir_measures. Importing this module registers them."""

from collections.abc import Iterable, Iterator
from typing import Any

import ir_measures
import polars as pl
from ir_measures import Measure, Metric, Provider
from ir_measures.util import QrelsConverter, RunConverter

from lexsieve.data.qrels import SCHEMA, Qrels
from lexsieve.data.run import Run
from lexsieve.evaluation.evaluator import Evaluator
from lexsieve.evaluation.measures import DFI, OURS, LevelP, LevelR

__all__ = ["DFI", "LevelP", "LevelR"]


class _Evaluator(ir_measures.Evaluator):
    def __init__(self, measures: list[Measure], qrels: Any) -> None:
        judgements = Qrels(_table(QrelsConverter(qrels).as_dict_of_dict(), SCHEMA))
        super().__init__(measures, judgements.topics)
        self._evaluator = Evaluator(judgements, judgements.topics, measures)

    def _iter_calc(self, run: Any) -> Iterator[Metric]:
        """Every judged topic gets a value, or ir_measures would fill in 0: a better DFI than ideal."""
        schema = {"topic": pl.String, "doc": pl.String, "score": pl.Float64}
        scored = self._evaluator.score(
            [Run.ranked(_table(RunConverter(run).as_dict_of_dict(), schema))]
        )
        for measure, values in scored.values.items():
            for topic, value in zip(self._evaluator.topics, values.tolist(), strict=True):
                yield Metric(topic, measure, value)


class _Provider(Provider):
    NAME = "lexsieve"
    SUPPORTED_MEASURES = OURS

    def _evaluator(self, measures: Iterable[Measure], qrels: Any) -> ir_measures.Evaluator:
        return _Evaluator(list(measures), qrels)


def _table(nested: dict[str, dict[str, Any]], schema: Any) -> pl.DataFrame:
    rows = [
        (topic, doc, value) for topic, values in nested.items() for doc, value in values.items()
    ]
    return pl.DataFrame(rows, schema, orient="row", strict=False)


ir_measures.DefaultPipeline.providers.append(ir_measures.providers.register(_Provider()))
