"""The base class of the descriptor models."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.descriptors.calibration import Calibration, Cut
from lexsieve.descriptors.features.label_matcher import Labels
from lexsieve.descriptors.features.units import PAPER, Selection
from lexsieve.descriptors.sparse import Matrix

EVIDENCE = 3  # units shown for an assignment


@dataclass(frozen=True)
class Examples:
    """Labelled documents, as the Encoder gives them."""

    counts: Matrix
    answers: Matrix  # documents by descriptors
    unit_lengths: Array
    labels: Labels
    in_vocabulary: Array
    min_support: int | None = None  # None has it chosen on held-out documents
    conjunctions: bool = True
    workers: int = 1

    def __len__(self) -> int:
        return self.counts.shape[0]

    def take(self, rows: Array) -> Self:
        return replace(self, counts=self.counts[rows], answers=self.answers[rows])


@dataclass(frozen=True)
class Scorer(ABC):
    """Its fields are all that is saved of it."""

    UNITS: ClassVar[str] = "ng-all"
    SELECTION: ClassVar[Selection] = PAPER
    MATCHES_LABELS: ClassVar[bool] = False

    calibration: Calibration

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples) -> Self: ...

    @abstractmethod
    def predict(self, counts: Matrix, cut: Cut) -> pl.DataFrame:
        """Document, descriptor and score. The caller applies the cut's threshold."""

    @abstractmethod
    def evidence(self, counts: Matrix, chosen: pl.DataFrame) -> Matrix:
        """For each of the chosen predictions, what each of the Encoder's columns added to it."""
