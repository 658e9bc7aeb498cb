"""Paired tests and intervals over topics, and over collections."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array

ALPHA = 0.05
RESAMPLES = 10_000
ROUND_SIZES = [
    step * 10**power for power in range(4) for step in (10, 15, 20, 25, 30, 40, 50, 60, 80)
]


def traffic(topics: Iterable[str], counts: Mapping[str, float]) -> Array | None:
    """Give the topics' weights: how often each was asked, unless that is the same for all."""
    weights = np.array([counts.get(topic, 1) for topic in topics], float)
    return None if _are_equal(weights) else weights


def effective_size(weights: Array) -> float:
    """Count the topics of equal weight that would give as sure a mean (Kish's formula)."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0


class Sample(NamedTuple):
    """A value for each of some topics, with their weights. A query that was asked twice is still one."""

    values: Array
    weights: Array

    @classmethod
    def of(cls, values: Array, weights: Array | None = None) -> Self:
        """Take the topics that have a value, and any weight."""
        weights = np.ones(len(values)) if weights is None else weights
        counts = ~np.isnan(values) & (weights > 0)
        return cls(values[counts], weights[counts])

    @property
    def size(self) -> float:
        return effective_size(self.weights)

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights)) if self.size else np.nan

    def summary(self) -> "Summary":
        variance = np.average((self.values - self.mean) ** 2, weights=self.weights)
        return Summary(self.size, self.mean, float(variance))


def interval(differences: Sample, worth: float) -> tuple[float, float]:
    """The two-sided 95% t interval of the mean.

    Equal differences would give it no width, so they get the cautious one, for which `worth` is
    what one topic could lose or gain.
    """
    if differences.size < 2:
        return -np.inf, np.inf
    if _are_equal(differences.values):
        return differences.summary().cautious_interval(worth, ALPHA)
    return differences.summary().t_interval(ALPHA)


class Summary(NamedTuple):
    """A sample of differences by topic, as far as an interval needs it."""

    size: float
    mean: float
    variance: float  # around the sample's own mean

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.variance / (self.size - 1))

    def t_interval(self, alpha: float) -> tuple[float, float]:
        from scipy.special import stdtrit

        half = float(stdtrit(self.size - 1, 1 - alpha / 2)) * self.standard_error
        return self.mean - half, self.mean + half

    def t_test(self) -> float:
        """Give the two-sided p of a mean of zero."""
        from scipy.special import stdtr

        if not self.mean:
            return 1.0
        t = abs(self.mean) / self.standard_error if self.variance else math.inf
        return max(float(2 * stdtr(self.size - 1, -t)), sys.float_info.min)

    def cautious_interval(self, worth: float, alpha: float) -> tuple[float, float]:
        """The t interval after adding one topic that loses `worth`, and one that gains it.

        Most topics tie and a few change a lot, so a small sample often has none of the few, and
        its own variance is then far too low. The two added topics stand for those not yet seen.
        """
        size = self.size + 2
        mean = self.size * self.mean / size
        squares = self.size * (self.variance + self.mean**2) + 2 * worth**2
        return Summary(size, mean, squares / size - mean**2).t_interval(alpha)


def over_collections(samples: Sequence[Sample]) -> Summary:
    """Summarise the mean differences of several collections, as a sample of collections.

    A few means can lie close together by chance. So their variance is taken to be at least what
    the choice of topics alone would give them. One topic says nothing of that, and counts as sure
    only to its own size.
    """
    count = len(samples)
    means = np.array([sample.mean for sample in samples])
    errors = [each.summary().standard_error if each.size >= 2 else each.mean for each in samples]
    variance = max(means.var(ddof=1), np.square(errors).mean())
    return Summary(count, float(means.mean()), float(variance) * (count - 1) / count)


def topics_to_settle(summary: Summary, worth: float, alpha: float) -> int | None:
    """About how many topics like these would take the cautious interval clear of zero."""
    for size in ROUND_SIZES:
        low, high = summary._replace(size=size).cautious_interval(worth, alpha)
        if size > summary.size and (low > 0 or high < 0):
            return size
    return None


def _are_equal(differences: Array) -> bool:
    return bool((differences == differences[0]).all())


def _t_test(differences: Sample) -> float:
    if _are_equal(differences.values):  # t is undefined, so only their signs can be tested
        return float(2 * 0.5**differences.size)
    return differences.summary().t_test()


def _wilcoxon(differences: Sample) -> float:
    from scipy.stats import rankdata, wilcoxon

    values, weights = differences
    if _are_equal(weights):
        return float(wilcoxon(values).pvalue)
    changed = values != 0  # weighted signed ranks have no table, so they are randomised
    signed_ranks = np.sign(values[changed]) * rankdata(abs(values[changed]))
    return _randomisation(Sample(signed_ranks, weights[changed])) if changed.sum() > 1 else 1


def _randomisation(differences: Sample) -> float:
    from scipy.stats import permutation_test

    weighted = differences.values * differences.weights
    result = permutation_test(
        (weighted,), np.mean, permutation_type="samples", n_resamples=RESAMPLES, batch=500, rng=0
    )
    return float(result.pvalue)


TESTS: dict[str, Callable[[Sample], float]] = {
    "t": _t_test,
    "wilcoxon": _wilcoxon,
    "randomisation": _randomisation,
}


def p_value(test: str, differences: Sample) -> float:
    """The two-sided p. One that is too small for a float is rounded up, as no test proves p = 0."""
    if differences.size < 2 or not differences.values.any():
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
