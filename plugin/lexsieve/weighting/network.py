"""A network of one hidden layer, with the gradient that training needs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array

HIDDEN = 8
STARTING_SPREAD = 0.05
# Inputs and parameters are whole numbers of these steps. The hidden layer's sums are then exact
# in single precision, and so the same in any batch and with any BLAS.
INPUT_STEP, PARAMETER_STEP = 2**-6, 2**-11


@dataclass(frozen=True)
class Network:
    """Gives one number for each column of inputs.

    Attributes:
        parameters: The hidden layer's weights and biases, then the output's, in one flat array.
    """

    parameters: Array

    @staticmethod
    def size(inputs: int) -> int:
        """Count the parameters of a network with this many inputs."""
        return (inputs + 2) * HIDDEN + 1

    @classmethod
    def untrained(cls, inputs: int) -> Self:
        """Make a network whose output is near 0, the same every time."""
        return cls(np.random.default_rng(0).normal(0, STARTING_SPREAD, cls.size(inputs)))

    def __call__(self, inputs: Array) -> Array:
        return self.output(self.hidden(inputs))

    def hidden(self, inputs: Array) -> Array:
        weights, biases, _, _ = self._layers()
        sums = weights @ inputs
        sums += biases[:, None]
        return np.tanh(sums, out=sums)

    def output(self, hidden: Array) -> Array:
        _, _, weights, bias = self._layers()
        # Not a matrix product, whose order of additions would depend on the batch.
        return (weights[:, None] * hidden).sum(axis=0, dtype=float) + bias

    def gradient(self, inputs: Array, hidden: Array, by_output: Array) -> Array:
        """Turn a loss's gradient by each output into its gradient by the parameters."""
        _, _, output_weights, _ = self._layers()
        by_output = by_output.astype(np.float32)
        by_sums = (1 - hidden * hidden) * by_output * output_weights[:, None]
        layers = by_sums @ inputs.T, by_sums.sum(axis=1), hidden @ by_output, by_output.sum()
        return np.concatenate([np.ravel(layer) for layer in layers])

    def _layers(self) -> tuple[Array, Array, Array, Array]:
        ends = [-2 * HIDDEN - 1, -HIDDEN - 1, -1]
        weights, biases, output_weights, bias = np.split(self.parameters.astype(np.float32), ends)
        return weights.reshape(HIDDEN, -1), biases, output_weights, bias


def sigmoid(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
