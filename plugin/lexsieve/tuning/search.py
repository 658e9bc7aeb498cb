"""Coordinate ascent that takes a step only on evidence, since a few dozen topics mislead easily."""

from collections.abc import Callable

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.tuning.space import Point

ROUNDS = 3
EVIDENCE = 0.5  # standard errors by which a step must gain


def best_point(gains: Callable[[Point], Array | None], start: Point, topics: Array) -> Point:
    """Climb from `start`, looking only at these topics' gains."""
    current = start
    for _ in range(ROUNDS):
        before = current
        for dimension in range(len(list(start.steps()))):
            options = [current, *list(current.steps())[dimension]]
            scores = [_score(gains(each), gains(current), topics) for each in options]
            current = options[int(np.argmax(scores))]
        if current == before:
            break
    return current


def _score(new: Array | None, old: Array | None, topics: Array) -> float:
    if new is None or old is None:
        return -np.inf if new is None else np.inf
    differences = (new - old)[topics]
    return float(differences.mean() - EVIDENCE * differences.std() / np.sqrt(len(differences)))
