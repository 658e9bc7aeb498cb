"""The measures that we compute ourselves, for all topics at once.

Each takes the run's ranking, the ideal ranking, and the measure's parameters. The parameters that
say what a grade is worth have been applied to the rankings already.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from ir_measures import Measure

from lexsieve.core.arrays import Array
from lexsieve.evaluation.ranking import Ranking

RECALL_LEVELS = np.arange(11) / 10
GRADE_PARAMETERS = ("rel", "judged_only", "gains", "dcg")


def share(part: Array, whole: Array) -> Array:
    quotient: Array = np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)
    return quotient


def precision(found: Ranking, ideal: Ranking, cutoff: int) -> Array:
    return found.top(cutoff).total() / cutoff


def recall(found: Ranking, ideal: Ranking, cutoff: int) -> Array:
    return share(found.top(cutoff).total(), ideal.total())


def average_precision(found: Ranking, ideal: Ranking, cutoff: int | None = None) -> Array:
    found = found.top(cutoff)
    return share(found.total(found.nth / found.rank), ideal.total())


def reciprocal_rank(found: Ranking, ideal: Ranking, cutoff: int | None = None) -> Array:
    found = found.top(cutoff)
    return found.total((found.nth == 1) / found.rank)


def success(found: Ranking, ideal: Ranking, cutoff: int) -> Array:
    return found.top(cutoff).total().clip(max=1)


def ndcg(found: Ranking, ideal: Ranking, cutoff: int | None = None) -> Array:
    def gain(ranking: Ranking) -> Array:
        return ranking.total(ranking.gain / np.log2(ranking.rank + 1))

    return share(gain(found.top(cutoff)), gain(ideal.top(cutoff)))


def distance_from_ideal(
    found: Ranking, ideal: Ranking, cutoff: int = 1000, missed: str = "penalise"
) -> Array:
    found = found.top(cutoff)
    rank_sum = found.total(found.rank)
    if missed == "penalise":
        misses = ideal.total() - found.total()
        rank_sum += misses * cutoff + misses * (misses + 1) / 2
    return np.where(ideal.total() > 0, share(rank_sum, ideal.total(ideal.rank)), np.nan)


def _over_ten_levels(found: Ranking, ideal: Ranking, values: Array) -> Array:
    stops = (
        np.minimum(np.ceil(level * ideal.total() / 10), found.total()) for level in range(1, 11)
    )
    mean: Array = np.mean([found.at_nth(values, stop) for stop in stops], axis=0)
    return mean


def level_precision(found: Ranking, ideal: Ranking, cutoff: int = 1000) -> Array:
    found = found.top(cutoff)
    return _over_ten_levels(found, ideal, found.nth / found.rank)


def level_recall(found: Ranking, ideal: Ranking, cutoff: int = 1000) -> Array:
    found = found.top(cutoff)
    return share(_over_ten_levels(found, ideal, found.nth), ideal.total())


def interpolated_precision(found: Ranking, ideal: Ranking, recall: float) -> Array:
    needed = np.floor(recall * ideal.total() + 0.9)  # trec_eval 9.0.8's rounding
    reached = found.nth >= needed[found.topic]
    best = np.zeros(found.topics)
    np.maximum.at(best, found.topic[reached], (found.nth / found.rank)[reached])
    return best


FORMULAS: dict[str, Callable[..., Array]] = {
    "P": precision,
    "R": recall,
    "AP": average_precision,
    "RR": reciprocal_rank,
    "Success": success,
    "nDCG": ndcg,
    "IPrec": interpolated_precision,
    "Kept": lambda found, ideal, cutoff: np.where(
        ideal.total() > 0, recall(found, ideal, cutoff), np.nan
    ),
    "DFI": distance_from_ideal,
    "LevelP": level_precision,
    "LevelR": level_recall,
    # ir_measures would give 0 for a topic without hits.
    "NumRel": lambda found, ideal: ideal.total(),
    "NumQ": lambda found, ideal: np.ones(ideal.topics),
}


def has_formula(measure: Measure) -> bool:
    lacks_cutoff = measure.NAME in ("P", "R", "Success") and "cutoff" not in measure.params
    return measure.NAME in FORMULAS and not lacks_cutoff


def apply_formula(measure: Measure, found: Ranking, ideal: Ranking) -> Array:
    """The measure's value for each topic."""
    parameters: dict[str, Any] = {
        name: value for name, value in measure.params.items() if name not in GRADE_PARAMETERS
    }
    return FORMULAS[str(measure.NAME)](found, ideal, **parameters)
