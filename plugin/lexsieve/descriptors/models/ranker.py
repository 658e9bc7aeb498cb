"""A very small network that turns a candidate's features into a probability."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array

MIN_RIGHT_FOR_NETWORK = 1500  # with fewer right candidates, a logistic regression is fitted
HIDDEN_UNITS = 32
BATCH_SIZE = 1024
TARGET_UPDATES = 600
MIN_EPOCHS, MAX_EPOCHS = 4, 24
LEARNING_RATE = 0.02
# Large steps leave the weights noisy, so a quarter as many small steps follow them.
SETTLING_RATE, SETTLING_SHARE = LEARNING_RATE / 8, 0.25
L2_PENALTY = 0.1

CONSTANT_STD = 1e-4  # a feature that varies less is ignored
MIN_STD = 0.05  # a feature that varies less is not magnified further
MAX_LOGIT = 30


def without_warnings() -> warnings.catch_warnings:
    """Hide that training stops before it converges. All threads share the filters, so wrap them too."""
    from sklearn.exceptions import ConvergenceWarning

    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)


@dataclass(frozen=True)
class Ranker:
    """One hidden layer of ReLUs, as plain arrays: using it takes no scikit-learn and no pickle.

    Attributes:
        hidden_weights: Features by hidden units. The features' standardisation is folded in.
        hidden_bias: One for each hidden unit.
        output_weights: One for each hidden unit.
        output_bias: Added to the logit.
    """

    hidden_weights: Array
    hidden_bias: Array
    output_weights: Array
    output_bias: float

    @classmethod
    def linear(cls, weights: Array, bias: float) -> Self:
        """Build the ranker whose logit is `features @ weights + bias`."""
        # Two ReLUs pass any value through, as x = max(x, 0) - max(-x, 0).
        return cls(
            hidden_weights=np.stack([weights, -weights], axis=1),
            hidden_bias=np.array([bias, -bias]),
            output_weights=np.array([1.0, -1.0]),
            output_bias=0.0,
        )

    @classmethod
    def averaged(cls, rankers: Sequence["Ranker"]) -> Self:
        """Build the ranker whose logit is the mean of theirs."""
        return cls(
            hidden_weights=np.hstack([each.hidden_weights for each in rankers]),
            hidden_bias=np.hstack([each.hidden_bias for each in rankers]),
            output_weights=np.hstack([each.output_weights for each in rankers]) / len(rankers),
            output_bias=sum(each.output_bias for each in rankers) / len(rankers),
        )

    @classmethod
    def fit(cls, features: Array, right: Array) -> Self:
        """Learn the probability that a candidate is right.

        Args:
            features: Candidates by features.
            right: Whether each candidate is right.
        """
        # Importing scikit-learn takes longer than most assignments do.
        from sklearn.linear_model import LogisticRegression
        from sklearn.neural_network import MLPClassifier

        mean, std = features.mean(axis=0), features.std(axis=0)
        scale = np.where(std > CONSTANT_STD, 1 / std.clip(min=MIN_STD), 0)
        standardised = ((features - mean) * scale).astype(np.float32)
        with without_warnings():
            if np.count_nonzero(right) < MIN_RIGHT_FOR_NETWORK or features.shape[1] == 1:
                regression = LogisticRegression().fit(standardised, right)
                weights = regression.coef_[0] * scale
                return cls.linear(weights, float(regression.intercept_[0] - mean @ weights))
            epochs = int(np.clip(TARGET_UPDATES * BATCH_SIZE / len(right), MIN_EPOCHS, MAX_EPOCHS))
            network = MLPClassifier(
                hidden_layer_sizes=(HIDDEN_UNITS,),
                batch_size=BATCH_SIZE,
                max_iter=epochs,
                learning_rate_init=LEARNING_RATE,
                alpha=L2_PENALTY,
                random_state=0,
                warm_start=True,
            ).fit(standardised, right)
            network.set_params(
                learning_rate_init=SETTLING_RATE, max_iter=int(epochs * SETTLING_SHARE)
            ).fit(standardised, right)
        hidden_weights, output_weights = network.coefs_
        hidden_bias, output_bias = network.intercepts_
        hidden_weights = hidden_weights * scale[:, np.newaxis]
        hidden_bias = hidden_bias - mean @ hidden_weights
        return cls(hidden_weights, hidden_bias, output_weights.ravel(), output_bias.item())

    def predict_proba(self, features: Array) -> Array:
        """Return the probability that each candidate, a row of `features`, is right."""
        known = features[:, : len(self.hidden_weights)]  # a ranker knows none that came after it
        hidden = (known.astype(float) @ self.hidden_weights + self.hidden_bias).clip(min=0)
        logits = (hidden @ self.output_weights + self.output_bias).clip(-MAX_LOGIT, MAX_LOGIT)
        return 1 / (1 + np.exp(-logits))
