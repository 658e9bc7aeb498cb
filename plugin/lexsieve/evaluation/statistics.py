"""Paired tests and intervals over topics."""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array

ALPHA = 0.05
RESAMPLES = 10_000
ROUND_SIZES = [
    step * 10**power for power in range(4) for step in (10, 15, 20, 25, 30, 40, 50, 60, 80)
]


def interval(differences: Array, worth: float) -> tuple[float, float]:
    """The two-sided 95% t interval of the mean.

    Equal differences would give it no width, so they get the cautious one, for which `worth` is
    what one topic could lose or gain.
    """
    if len(differences) < 2:
        return -np.inf, np.inf
    if _are_equal(differences):
        return Summary.of(differences).cautious_interval(worth, ALPHA)
    return Summary.of(differences).t_interval(ALPHA)


class Summary(NamedTuple):
    """A sample of differences by topic, as far as an interval needs it."""

    size: float
    mean: float
    variance: float  # around the sample's own mean

    @classmethod
    def of(cls, differences: Array) -> Self:
        return cls(len(differences), float(differences.mean()), float(differences.var()))

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.variance / (self.size - 1))

    def t_interval(self, alpha: float) -> tuple[float, float]:
        from scipy.special import stdtrit

        half = float(stdtrit(self.size - 1, 1 - alpha / 2)) * self.standard_error
        return self.mean - half, self.mean + half

    def cautious_interval(self, worth: float, alpha: float) -> tuple[float, float]:
        """The t interval after adding one topic that loses `worth`, and one that gains it.

        Most topics tie and a few change a lot, so a small sample often has none of the few, and
        its own variance is then far too low. The two added topics stand for those not yet seen.
        """
        size = self.size + 2
        mean = self.size * self.mean / size
        squares = self.size * (self.variance + self.mean**2) + 2 * worth**2
        return Summary(size, mean, squares / size - mean**2).t_interval(alpha)


def topics_to_settle(summary: Summary, worth: float, alpha: float) -> int | None:
    """About how many topics like these would take the cautious interval clear of zero."""
    for size in ROUND_SIZES:
        low, high = summary._replace(size=size).cautious_interval(worth, alpha)
        if size > summary.size and (low > 0 or high < 0):
            return size
    return None


def _are_equal(differences: Array) -> bool:
    return bool((differences == differences[0]).all())


def _t_test(differences: Array) -> float:
    from scipy.special import stdtr

    if _are_equal(differences):  # t is undefined, so only their signs can be tested
        return 2 * 0.5 ** len(differences)
    summary = Summary.of(differences)
    return float(2 * stdtr(summary.size - 1, -abs(summary.mean) / summary.standard_error))


def _wilcoxon(differences: Array) -> float:
    from scipy.stats import wilcoxon

    return float(wilcoxon(differences).pvalue)


def _randomisation(differences: Array) -> float:
    from scipy.stats import permutation_test

    result = permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=RESAMPLES, batch=500, rng=0
    )
    return float(result.pvalue)


TESTS: dict[str, Callable[[Array], float]] = {
    "t": _t_test,
    "wilcoxon": _wilcoxon,
    "randomisation": _randomisation,
}


def p_value(test: str, differences: Array) -> float:
    """The two-sided p. One that is too small for a float is rounded up, as no test proves p = 0."""
    if len(differences) < 2 or not differences.any():
        return 1.0
    return max(TESTS[test](differences), sys.float_info.min)


def _holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


CORRECTIONS: dict[str, Callable[[Array], Array]] = {
    "holm": _holm,
    "bonferroni": lambda p_values: (p_values * len(p_values)).clip(max=1),
    "none": lambda p_values: p_values,
}
