"""From the model's estimates to what an index keeps and stores."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.weighting.features import SATURATION, FeatureBuilder
from lexsieve.weighting.model import KeyModel
from lexsieve.weighting.pairs import Pairs

LEVELS = 9  # the whole number that stands for a weight of 1, in an index that keeps every pair
HIGHEST_LEVEL = 255
SMALLEST_IDF = 0.01  # an engine may give a term of every document none at all
NEGLIGIBLE_ERROR = 0.016  # the expected square of an error in a score
RARITY = 0.3  # the power of idf by which pruning favours a rare term, beyond its score


@dataclass(frozen=True)
class Estimates:
    """Arrays with one item a pair."""

    score: Array  # what a query gains by having the term: its weight times its idf
    chance: Array  # that a query for the document has the term
    worth: Array  # by which pairs are kept or dropped

    @classmethod
    def of(cls, pairs: Pairs, places: Array, builder: FeatureBuilder, model: KeyModel) -> Self:
        """Apply the model to pairs whose terms have these `places` in the statistics."""
        features = builder.of(pairs, places)
        inputs = model.inputs(features)
        idf = builder.statistics.idf[places]
        score = model.weights(inputs, features[SATURATION]) * idf
        chance = model.chances(inputs)
        gain = chance * score * idf**RARITY
        # Halfway to a share of its document's gain, so that a short document keeps enough.
        worth = gain / np.sqrt(pairs.by_document(gain))[pairs.document]
        return cls(score, chance, worth.astype(np.float32))


def step(share_kept: float) -> float:
    """Give the weight that a stored 1 stands for. Pruning raises idf, so its steps are finer."""
    return float(np.sqrt(share_kept) / LEVELS)


def levels(score: Array, chance: Array, engine_idf: Array, share_kept: float = 1) -> Array:
    """Choose the whole numbers that come closest to these scores under an engine's idf."""
    unit = np.maximum(engine_idf, SMALLEST_IDF) * step(share_kept)
    nearest = np.rint(score / unit).clip(1, HIGHEST_LEVEL)
    # Lucene stores a 1 for nothing, so a pair gets it wherever that would hardly be noticed.
    added_error = (score - unit) ** 2 - (score - nearest * unit) ** 2
    return np.where(chance * added_error < NEGLIGIBLE_ERROR, 1, nearest).astype(np.int32)
