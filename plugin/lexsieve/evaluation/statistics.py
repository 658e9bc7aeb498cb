"""Paired tests and intervals over topics."""

from collections.abc import Callable

import numpy as np

from lexsieve.core.arrays import Array

ALPHA = 0.05
RESAMPLES = 10_000


def interval(differences: Array, alpha: float = ALPHA) -> tuple[float, float]:
    """The two-sided t interval of the mean. One topic bounds nothing."""
    from scipy.special import stdtrit

    if len(differences) < 2:
        return -np.inf, np.inf
    half = stdtrit(len(differences) - 1, 1 - alpha / 2) * _standard_error(differences)
    return float(differences.mean() - half), float(differences.mean() + half)


def _standard_error(differences: Array) -> float:
    return float(differences.std(ddof=1) / np.sqrt(len(differences)))


def _t_test(differences: Array) -> float:
    from scipy.special import stdtr

    error = _standard_error(differences)
    return (
        float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 0.0
    )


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
    return TESTS[test](differences) if len(differences) > 1 and differences.any() else 1.0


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
