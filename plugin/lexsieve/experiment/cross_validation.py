"""Chooses BM25's k1 and b for each topic by how they do on the other topics."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.evaluation.statistics import Sample

Parameters = dict[str, float]

FOLDS, MIN_TOPICS = 5, 10
K1 = (0.4, 0.6, 0.9, 1.2, 1.6, 2.2, 3.0, 4.0, 5.5, 7.5, 10.0, 14.0)
B = (0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0)
GRID = [{"k1": k1, "b": b} for k1, b in product(K1, B)]


def folds_of(topics: Sequence[str]) -> list[Sequence[str]]:
    """Deal the topics into folds in their own order, which owes nothing to the judgements."""
    return [topics[fold::FOLDS] for fold in range(FOLDS)]


def parameters_by_fold(
    values_under: Callable[[Parameters], Array], weights: Array | None
) -> list[Parameters]:
    """Give each fold the item of `GRID` that has the highest mean value outside that fold."""
    values = np.array([values_under(parameters) for parameters in GRID])
    chosen = []
    for fold in range(FOLDS):
        others = values.copy()
        others[:, fold::FOLDS] = np.nan
        means = [Sample.of(row, weights).mean for row in others]
        chosen.append(GRID[int(np.argmax(means))])
    return chosen


def scoring_of(model: str, chosen: Sequence[Parameters]) -> str:
    """Say what the folds chose."""
    spans = []
    for name in chosen[0]:
        values = [parameters[name] for parameters in chosen]
        ends = dict.fromkeys([f"{min(values):g}", f"{max(values):g}"])
        spans.append(f"{name}={' to '.join(ends)}")
    return f"{model} ({', '.join(spans)})"
