"""Fits the weights to judgements. `tune` and the script that trains the built-in model share it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from scipy import optimize, sparse

from lexsieve.core.arrays import Array
from lexsieve.weighting.model import KeyModel
from lexsieve.weighting.network import PARAMETER_STEP, Network, sigmoid

STEPS = 40
DECIMALS = 6
ENOUGH_TOPICS = 100  # a collection with fewer counts for less, as they would mislead
Objective = Callable[[Array], tuple[float, Array]]  # gives a loss and its gradient


@dataclass(frozen=True)
class Lists:
    """One collection's topics, each with as many candidate documents, of which some are relevant."""

    inputs: Array  # a column for each pair that some candidate matches by
    saturation: Array
    matches: sparse.csr_matrix  # by candidate and pair: the score for a weight of 1
    gains: Array  # by topic and candidate
    importance: float = 1  # against other collections

    @property
    def topics(self) -> int:
        return len(self.gains)


def trained(
    start: KeyModel, collections: Sequence[Lists], decay: float, towards: Array | float
) -> KeyModel:
    """Fit a model's weights, beginning at `start`.

    Args:
        start: The model, whose other parts stay as they are.
        collections: What to learn from.
        decay: The cost of the squared distance of the parameters from `towards`.
        towards: The parameters that stand where the judgements say nothing.
    """
    size = len(start.weighing)
    shares = np.array([min(each.topics, ENOUGH_TOPICS) * each.importance for each in collections])
    losses = [_ListLoss(each) for each in collections]

    def objective(values: Array) -> tuple[float, Array]:
        """The values are the network's parameters, and then each collection's log temperature."""
        network, distance = Network(values[:size]), values[:size] - towards
        total, gradient = decay * distance @ distance, np.zeros_like(values)
        gradient[:size] = 2 * decay * distance
        for place, (loss, share) in enumerate(zip(losses, shares / shares.sum(), strict=True)):
            value, by_parameters, by_temperature = loss(network, values[size + place])
            total += share * value
            gradient[:size] += share * by_parameters
            gradient[size + place] = share * by_temperature
        return float(total), gradient

    values = minimum(objective, np.append(start.weighing, np.zeros(len(collections))))
    model = replace(start, weighing=values[:size])
    drift = _mean_weight(model, collections) / _mean_weight(start, collections)
    return replace(model, scale=round(start.scale / drift, DECIMALS))


def minimum(objective: Objective, start: Array) -> list[float]:
    """Minimise a loss, and round the parameters as a model holds them."""
    found = optimize.minimize(
        objective, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}
    )
    return (np.rint(found.x / PARAMETER_STEP) * PARAMETER_STEP).tolist()


def _mean_weight(model: KeyModel, collections: Iterable[Lists]) -> float:
    return float(np.mean([model.weights(c.inputs, c.saturation).mean() for c in collections]))


class _ListLoss:
    """The cross-entropy of a softmax over one relevant candidate and all the irrelevant ones."""

    def __init__(self, lists: Lists) -> None:
        self._lists = lists
        self._targets = lists.gains / lists.gains.sum(axis=1, keepdims=True) / lists.topics
        # Long queries have greater scores, but not surer ones in proportion.
        scores = self._scores(sigmoid(lists.saturation))
        by_length = np.sqrt(scores.max(axis=1, keepdims=True))
        spread = (scores / by_length).std(axis=1).mean()
        self._units = by_length * (spread or 1)

    def __call__(self, network: Network, log_temperature: float) -> tuple[float, Array, float]:
        """Give the loss, and its gradients by the parameters and by the log temperature."""
        lists = self._lists
        hidden = network.hidden(lists.inputs)
        weights = sigmoid(lists.saturation + network.output(hidden))
        factors = np.exp(-log_temperature) / self._units
        logits = self._scores(weights) * factors
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)) + np.finfo(float).tiny
        irrelevant = odds * (lists.gains == 0)
        with_irrelevant = odds + irrelevant.sum(axis=1, keepdims=True)
        chances = odds / with_irrelevant
        loss = -(self._targets * np.log(chances)).sum()

        pull = (self._targets / with_irrelevant).sum(axis=1, keepdims=True)
        by_logits = irrelevant * pull - self._targets * (1 - chances)
        by_weights = lists.matches.T @ (by_logits * factors).astype(np.float32).ravel()
        by_outputs = by_weights * weights * (1 - weights)
        return loss, network.gradient(lists.inputs, hidden, by_outputs), -(by_logits * logits).sum()

    def _scores(self, weights: Array) -> Array:
        scores = self._lists.matches @ weights.astype(np.float32)
        return scores.reshape(self._lists.gains.shape).astype(float)
