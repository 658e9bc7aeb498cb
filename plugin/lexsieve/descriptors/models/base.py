"""The base class of the descriptor models, what they learn from, and what they predict."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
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


class Predictions(NamedTuple):
    """Scored pairs of document and descriptor, as columns with one item a pair.

    Attributes:
        is_ruled: Whether a rule of a term bank has added the pair.
    """

    document: Array
    descriptor: Array
    score: Array
    is_ruled: Array

    @classmethod
    def of(cls, documents: Any, descriptors: Any, scores: Any) -> "Predictions":
        columns = map(np.asarray, (documents, descriptors, scores))
        return cls._make([*columns, np.zeros(len(scores), bool)])

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array) -> "Predictions":
        """Select pairs by their places, or by a mask."""
        return Predictions(*(column[which] for column in self))

    def table(self) -> pl.DataFrame:
        schema = {"document": pl.Int32, "descriptor": pl.Int32, "score": pl.Float64}
        return pl.DataFrame([self.document, self.descriptor, self.score], schema)


class Causes(NamedTuple):
    """What led to some predictions. Each matrix has a row for each, with its greatest cells first.

    Attributes:
        units: By the Encoder's columns: how much each that the document has raised the score.
        neighbours: By training documents: how similar those are that have the descriptor.
    """

    units: Matrix
    neighbours: Matrix | None = None


Explain = Callable[[Predictions], Causes]  # takes some of the predictions that it came with
MAX_CAUSES = 6  # units for each prediction, of which some will repeat others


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
    def predict(self, counts: Counts, cut: Cut, wanted: int = 0) -> tuple[Predictions, Explain]:
        """Score the plausible descriptors of each document, and give a way to explain the scores.

        Args:
            counts: The documents.
            cut: The supports that a rule needs. The caller applies its threshold.
            wanted: Score at least so many for each document, if the model can rank that many.
        """
