"""Which of a model's predictions become assignments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexsieve.core.arrays import Array, places_in_runs
from lexsieve.descriptors.calibration import Cut
from lexsieve.descriptors.models.base import Predictions


class Policy(NamedTuple):
    """A user's choice among predictions.

    Attributes:
        cut: What a prediction must pass, unless a term bank's rule has made it.
        top: The most for one document, or None for no limit.
        excluded: The numbers of the descriptors that are never assigned.
        language: That of the labels, where it is not the model's own.
    """

    cut: Cut
    top: int | None = None
    excluded: Sequence[int] = ()
    language: str | None = None

    @property
    def wanted(self) -> int:
        """How many descriptors of each document must have a score, however low, to fill `top`."""
        return self.top + len(self.excluded) if self.top and not self.cut.threshold else 0

    def choose(self, predictions: Predictions) -> Array:
        """Give the places of the predictions to assign, by document and best first."""
        passes = (predictions.score >= self.cut.threshold) | predictions.is_ruled
        if self.excluded:
            passes &= ~np.isin(predictions.descriptor, self.excluded)
        rows = np.flatnonzero(passes)
        document, descriptor, score, _ = predictions.take(rows)
        order = np.lexsort((descriptor, -score, document))
        if self.top:
            order = order[places_in_runs(document[order]) < self.top]
        return rows[order]
