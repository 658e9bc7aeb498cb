"""KEY's model, and the JSON file that holds it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import InputError
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import fingerprint
from lexsieve.io.source import Source
from lexsieve.weighting.features import FEATURES, SATURATION, Features
from lexsieve.weighting.network import INPUT_STEP, Network, sigmoid

BUILT_IN = Path(__file__).with_name("model.json")
WIDEST_INPUT = 6  # standard deviations. A collection unlike any in training then does no harm
TOPIC_DIGITS = 10
Positive = Annotated[float, msgspec.Meta(gt=0)]


class Feature(msgspec.Struct, array_like=True):
    name: str
    mean: float
    deviation: Positive


class KeyModel(msgspec.Struct, kw_only=True):
    """Two small networks over the same features of a pair.

    Attributes:
        features: Their inputs, each with what standardises it.
        weighing: The parameters of the network that corrects BM25's saturation.
        scale: What keeps the mean weight near that of BM25's saturation.
        asking: Those of the network for the chance that a query for the document has the term.
        topics: A hash of each query whose judgements the model has learnt from.
    """

    kind: Literal["KEY model"]
    format: Literal[1]
    features: list[Feature]
    weighing: list[float]
    scale: Positive
    asking: list[float]
    topics: list[str]

    def inputs(self, features: Features) -> Array:
        """Standardise features, into a row for each."""
        inputs = np.empty((len(self.features), len(features[SATURATION])), np.float32)
        for row, feature in zip(inputs, self.features, strict=True):
            np.subtract(features[feature.name], feature.mean, row)
            row *= 1 / feature.deviation / INPUT_STEP
        np.rint(inputs, inputs)
        inputs *= INPUT_STEP
        return inputs.clip(-WIDEST_INPUT, WIDEST_INPUT, inputs)

    def weights(self, inputs: Array, saturation: Array) -> Array:
        """Give each pair its weight, which stands in the place of BM25's saturation."""
        return self.scale * sigmoid(saturation + Network(np.array(self.weighing))(inputs))

    def chances(self, inputs: Array) -> Array:
        """Estimate how likely a query for each pair's document is to have its term."""
        return sigmoid(Network(np.array(self.asking))(inputs))

    def count_seen(self, queries: Iterable[str]) -> int:
        """Count the queries that it has learnt from."""
        seen = set(self.topics)
        return sum(_topic_key(query) in seen for query in queries)

    def to_json(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def having_seen(model: KeyModel, queries: Iterable[str]) -> KeyModel:
    """Note in a model that it learns from these queries."""
    return msgspec.structs.replace(model, topics=sorted({*model.topics, *map(_topic_key, queries)}))


def _topic_key(query: str) -> str:
    return fingerprint(query.lower().split())[:TOPIC_DIGITS]


def read_model(path: FilePath | None) -> KeyModel:
    """Read a model's file, or without one the model that comes with lexsieve."""
    if path is None:
        return _built_in()
    remedy = "Give the key-model.json that tune wrote."
    with Source(path) as source:
        try:
            model = msgspec.json.decode(source.text(), type=KeyModel)
        except msgspec.DecodeError as error:
            raise InputError(path, None, f"not a model for KEY ({error}). {remedy}") from None
    is_known = all(feature.name in FEATURES for feature in model.features)
    if not is_known or {len(model.weighing), len(model.asking)} != {
        Network.size(len(model.features))
    }:
        raise InputError(path, None, f"this model's features are not those of KEY. {remedy}")
    return model


@cache
def _built_in() -> KeyModel:
    return read_model(BUILT_IN)
