"""A very small network that turns a candidate's features into a probability."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array

HIDDEN, BATCH, STEPS = 48, 512, 2500
MIN_RIGHT_FOR_HIDDEN = 1500


@dataclass(frozen=True)
class Ranker:
    """Plain arrays, so that neither scikit-learn nor a pickle is needed to use it."""

    first: Array
    first_bias: Array
    second: Array
    second_bias: float

    @classmethod
    def linear(cls, weights: Array, bias: float) -> Self:
        # x = max(x, 0) - max(-x, 0)
        return cls(
            np.stack([weights, -weights], axis=1),
            np.array([bias, -bias]),
            np.array([1.0, -1.0]),
            0.0,
        )

    @classmethod
    def fit(cls, features: Array, right: Array) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.neural_network import MLPClassifier

        mean, spread = features.mean(axis=0), features.std(axis=0)
        scale = np.where(spread > 1e-4, 1 / spread.clip(min=0.05), 0)
        scaled = ((features - mean) * scale).astype(np.float32)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            if right.sum() < MIN_RIGHT_FOR_HIDDEN or features.shape[1] == 1:
                line = LogisticRegression().fit(scaled, right)
                weights = line.coef_[0] * scale
                return cls.linear(weights, float(line.intercept_[0] - mean @ weights))
            epochs = int(np.clip(STEPS * BATCH // len(right), 5, 20))
            net = MLPClassifier(
                (HIDDEN,),
                batch_size=BATCH,
                max_iter=epochs,
                learning_rate_init=0.003,
                alpha=0.02,
                random_state=0,
            )
            net.fit(scaled, right)
        first = net.coefs_[0] * scale[:, None]
        return cls(
            first,
            net.intercepts_[0] - mean @ first,
            net.coefs_[1][:, 0],
            float(net.intercepts_[1][0]),
        )

    def __call__(self, features: Array) -> Array:
        hidden = (features.astype(float) @ self.first + self.first_bias).clip(min=0)
        return 1 / (1 + np.exp(-(hidden @ self.second + self.second_bias).clip(-30, 30)))
