"""The default model: a panel of simple models, and a ranker that learns how far to trust each."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.workers import threads
from lexsieve.descriptors.calibration import (
    MIN_ASSIGNMENTS,
    MIN_DOCUMENTS,
    Calibration,
    Cut,
    folds,
)
from lexsieve.descriptors.features.encoder import presence
from lexsieve.descriptors.features.units import Selection
from lexsieve.descriptors.models.base import Examples, Scorer
from lexsieve.descriptors.models.ensemble.feature_builder import (
    AGREEMENT,
    LABEL_FOUND,
    Candidates,
    Panel,
    vectors_of,
)
from lexsieve.descriptors.models.ranker import Ranker
from lexsieve.descriptors.sparse import Matrix, cells, predictions_of

DOCUMENTS_AT_ONCE = 2000
NEW_LABEL_PRIOR, NEW_LABEL_WEIGHT = 0.75, 4


@dataclass(frozen=True)
class Best(Scorer):
    UNITS: ClassVar[str] = "stem-pairs"
    SELECTION: ClassVar[Selection] = Selection(most=600_000, max_share=0.6, min_documents=2)
    MATCHES_LABELS: ClassVar[bool] = True

    panel: Panel
    ranker: Ranker
    new_label_worth: float  # how often a label is right for a descriptor that has no examples

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        with threads(examples.workers) as pool:
            tests = [pool.submit(_held_out, examples, *fold) for fold in folds(len(examples))]
            panel = pool.submit(Panel.learn, examples)
            features, untrained, doubts, right = map(
                np.concatenate, zip(*(test.result() for test in tests), strict=True)
            )
            enough = (
                len(examples) >= MIN_DOCUMENTS
                and min(right[~untrained].sum(), (~right[~untrained]).sum()) >= MIN_ASSIGNMENTS
            )
            ranker = (
                Ranker.fit(features[~untrained], right[~untrained])
                if enough
                else _by_agreement(features.shape[1])
            )
        new = right[untrained & (doubts == 0)]
        worth = float(
            (new.sum() + NEW_LABEL_PRIOR * NEW_LABEL_WEIGHT) / (len(new) + NEW_LABEL_WEIGHT)
        )
        if not enough:
            return cls(Calibration.uncalibrated(Cut(0.5)), panel.result(), ranker, worth)
        scores = _scores(ranker, worth, features, untrained, doubts)
        held_out = pl.DataFrame({"score": scores, "right": right})
        return cls(
            Calibration.at_best_f1(held_out, examples.answers), panel.result(), ranker, worth
        )

    def predict(self, counts: Matrix, cut: Cut) -> pl.DataFrame:
        found = _candidates(self.panel, counts)
        doubts = self.panel.label_matches[found.descriptor]
        scores = _scores(self.ranker, self.new_label_worth, found.features, found.untrained, doubts)
        return predictions_of(found.document, found.descriptor, scores)

    @cached_property
    def _label_columns(self) -> Matrix:
        return self.panel.label_columns.T.tocsr()

    def evidence(self, counts: Matrix, chosen: pl.DataFrame) -> Matrix:
        documents = chosen["document"].to_numpy()
        descriptors = chosen["descriptor"].to_numpy()
        vectors = vectors_of(counts, self.panel.idf)[0]
        labels = self._label_columns
        vectors.sort_indices()
        added = vectors[documents].multiply(self.panel.whole.profiles[descriptors]).tocsr()
        added += 10 * presence(counts)[documents].multiply(labels[descriptors]).tocsr()
        # What is left was proposed by neighbours or rules, for units that its examples have too.
        left = np.flatnonzero(np.diff(added.indptr) == 0)
        shared = self._examples[descriptors[left]] @ self._documents
        places = Matrix(
            (np.ones(len(left), np.float32), (left, np.arange(len(left)))), (len(chosen), len(left))
        )
        return added + places @ vectors[documents[left]].multiply(shared).tocsr()

    @cached_property
    def _examples(self) -> Matrix:
        return self.panel.answers.T.tocsr()

    @cached_property
    def _documents(self) -> Matrix:
        return self.panel.whole.documents.T.tocsr()


def _candidates(panel: Panel, counts: Matrix) -> Candidates:
    parts = []
    for start in range(0, max(counts.shape[0], 1), DOCUMENTS_AT_ONCE):
        part = panel.candidates(counts[start : start + DOCUMENTS_AT_ONCE])
        parts.append(part._replace(document=part.document + start))
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _held_out(examples: Examples, rows: Array, rest: Array) -> tuple[Array, Array, Array, Array]:
    panel = Panel.learn(examples.take(rows))
    found = _candidates(panel, examples.counts[rest])
    right = cells(examples.answers[rest], found.document, found.descriptor) > 0
    return found.features, found.untrained, panel.label_matches[found.descriptor], right


def _scores(
    ranker: Ranker, worth: float, features: Array, untrained: Array, doubts: Array
) -> Array:
    """`doubts` counts the training documents that had a new descriptor's label, and lacked it."""
    return np.where(untrained, worth / (1 + doubts), ranker(features))


def _by_agreement(features: int) -> Ranker:
    """For too few documents to learn from. Three voters that agree make it likelier than not."""
    weights = np.zeros(features)
    weights[[AGREEMENT, LABEL_FOUND]] = 1
    return Ranker.linear(weights, -2.8)
