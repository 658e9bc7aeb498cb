"""The base class of the descriptor models, what they learn from, and what they predict."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.descriptors.calibration import Calibration, Cut
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.features.units import PAPER_SELECTION, Selection
from lexsieve.descriptors.sparse import Matrix


@dataclass(frozen=True)
class Examples:
    """Encoded training documents, with the settings for learning from them.

    Attributes:
        counts: The features: scikit-learn's X.
        labels: Documents by descriptors, with a one for each right answer: its y.
        encoder: What made the counts, and so what their columns stand for.
        in_vocabulary: Whether the user's vocabulary lists each descriptor.
        min_support: The fewest documents behind a rule, or None to choose on held-out ones.
        conjunctions: Whether to learn rules of two units.
        workers: How many threads to use.
    """

    counts: Counts
    labels: Matrix
    encoder: Encoder
    in_vocabulary: Array
    min_support: int | None = None
    conjunctions: bool = True
    workers: int = 1

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: Array) -> Self:
        """Keep only the documents in these rows."""
        return replace(self, counts=self.counts[rows], labels=self.labels[rows])


@dataclass(frozen=True)
class Scorer(ABC):
    """A fitted model that scores descriptors for documents. Its fields are all that is saved.

    Attributes:
        UNITS: The kind of unit that it learns from unless the user names another.
        SELECTION: Which of those units it keeps.
        MATCHES_LABELS: Whether its Encoder also looks for the thesaurus's labels.
        calibration: The cut-offs for its scores.
    """

    UNITS: ClassVar[str] = "ng-all"
    SELECTION: ClassVar[Selection] = PAPER_SELECTION
    MATCHES_LABELS: ClassVar[bool] = False

    calibration: Calibration

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples) -> Self:
        """Learn a model from the examples, and calibrate it by cross-validation."""

    @abstractmethod
    def predict(self, counts: Counts, cut: Cut) -> pl.DataFrame:
        """Score the plausible descriptors of each document.

        Args:
            counts: The documents.
            cut: The supports that a rule needs. The caller applies its threshold.

        Returns:
            A table with at least the columns `document`, `descriptor` and `score`.
        """

    @abstractmethod
    def evidence(self, counts: Counts, chosen: pl.DataFrame) -> Matrix:
        """Weigh the columns of `counts` that led to each of some predictions.

        Args:
            counts: The documents that `predict` was given.
            chosen: Some of the rows that it returned.

        Returns:
            A row for each of `chosen`, in which a column that mattered more is greater.
        """


def predictions_of(documents: Array, descriptors: Array, scores: Array) -> pl.DataFrame:
    """Build the table that `Scorer.predict` returns."""
    schema = {"document": pl.Int32, "descriptor": pl.Int32, "score": pl.Float64}
    return pl.DataFrame([documents, descriptors, scores], schema)
