"""Repeats the single term paper's experiment on any labelled collection."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.progress import progress
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.models.rules import IS_STRONG, SMOOTHING, Rules
from lexsieve.descriptors.models.term_weighting import Weights
from lexsieve.descriptors.sparse import Matrix, column_counts, matrix_of, stacked, top_indices
from lexsieve.descriptors.training_set import TrainingSet

Method = tuple[str, str, str]  # the way of assigning, the model, and the kind of unit

MAX_DESCRIPTORS = 520  # the commonest, as in the paper
# The paper's precision and recall on its RAPRA corpus. It has no learnt units of this kind.
PAPER_ROWS: dict[Method, tuple[float, float] | None] = {
    ("proportional", "term-weighting", "word"): (0.33, 0.32),
    ("proportional", "term-weighting", "seq-all"): (0.32, 0.34),
    ("proportional", "term-weighting", "seq-spec"): (0.33, 0.34),
    ("proportional", "term-weighting", "ng-all"): (0.31, 0.36),
    ("proportional", "term-weighting", "ng-spec"): (0.32, 0.32),
    ("proportional", "single-term", "word"): (0.54, 0.48),
    ("proportional", "single-term", "seq-all"): (0.57, 0.55),
    ("proportional", "single-term", "seq-spec"): (0.55, 0.55),
    ("proportional", "single-term", "ng-all"): (0.56, 0.60),
    ("rule", "single-term", "word"): (0.83, 0.07),
    ("rule", "single-term", "seq-all"): (0.77, 0.42),
    ("rule", "single-term", "seq-spec"): (0.80, 0.40),
    ("rule", "single-term", "ng-all"): (0.82, 0.42),
    ("rule", "single-term", "ng-spec"): (0.84, 0.37),
    ("proportional", "term-weighting", "learnt"): None,
    ("proportional", "single-term", "learnt"): None,
    ("rule", "single-term", "learnt"): None,
}


@dataclass(frozen=True)
class PaperRow:
    """One row of the paper's table, measured on the user's collection.

    Attributes:
        assignment: `proportional` gives each descriptor to as large a share of the test
            documents as it had in training. `rule` assigns by the rules that score above 0.8.
        model: `single-term` or `term-weighting`.
        units: The kind of unit.
        precision: The share of the assignments that are right.
        recall: The share of the test documents' descriptors that were assigned.
        f1: The harmonic mean of the two.
        paper: The paper's own precision and recall, or None if it has no such row.
    """

    assignment: str
    model: str
    units: str
    precision: float
    recall: float
    f1: float
    paper: tuple[float, float] | None


def paper_table(train: TrainingSet, test: TrainingSet) -> list[PaperRow]:
    """Measure each method of the paper's table, in its order.

    Args:
        train: The documents to learn from.
        test: The documents to score on.
    """
    rows = {}
    for method, assigned, gold in paper_assignments(train, test):
        right = int(assigned.multiply(gold).sum())
        rows[method] = PaperRow(
            *method,
            precision=right / max(assigned.nnz, 1),
            recall=right / max(gold.nnz, 1),
            f1=2 * right / max(assigned.nnz + gold.nnz, 1),
            paper=PAPER_ROWS[method],
        )
    return [rows[method] for method in PAPER_ROWS]


def paper_assignments(
    train: TrainingSet, test: TrainingSet
) -> Iterator[tuple[Method, Matrix, Matrix]]:
    """Yield each method with its assignments and the right ones, as documents by descriptors."""
    train_rows, test_rows = train.labelled(), test.labelled()
    names = _commonest_descriptors(train)
    labels, gold = train.labels(names)[train_rows], test.labels(names)[test_rows]
    quotas = np.rint(column_counts(labels) * len(test_rows) / len(train_rows)).astype(int)
    kinds = dict.fromkeys(kind for _, _, kind in PAPER_ROWS)
    with progress("Studying", len(kinds)) as advance:
        for kind in kinds:
            encoder = Encoder(Units.fit(kind, train.words))
            in_train = _present(encoder, train)[train_rows]
            in_test = _present(encoder, test)[test_rows]
            assignments = _assign_each_way(in_train, labels, in_test, quotas)
            for (assignment, model), assigned in assignments.items():
                method = assignment, model, kind
                if method in PAPER_ROWS:
                    yield method, assigned, gold
            advance(1)


def _commonest_descriptors(train: TrainingSet) -> list[str]:
    names = train.names()
    examples = column_counts(train.labels(names))
    return [names[number] for number in top_indices(examples, MAX_DESCRIPTORS)]


def _present(encoder: Encoder, documents: TrainingSet) -> Matrix:
    """Mark the units that each document has."""
    return stacked([encoder.transform(words).present() for words in documents.words])


def _assign_each_way(
    train: Matrix, labels: Matrix, test: Matrix, quotas: Array
) -> dict[tuple[str, str], Matrix]:
    """Fit both models, and return their assignments by the way of assigning and the model."""
    shape = test.shape[0], labels.shape[1]
    # A unit that never met a descriptor scores up to SMOOTHING, so less than that says nothing.
    fired = Rules.fit(train, labels, floor=SMOOTHING).predict(test)
    rule_scores = matrix_of(fired["document"], fired["descriptor"], shape, fired["score"])
    strong = fired.filter(IS_STRONG)
    weights = Weights.fit(train, labels)
    return {
        ("proportional", "term-weighting"): _proportional(weights.log_odds(test), quotas),
        ("proportional", "single-term"): _proportional(rule_scores.toarray(), quotas),
        ("rule", "single-term"): matrix_of(strong["document"], strong["descriptor"], shape),
    }


def _proportional(scores: Array, quotas: Array) -> Matrix:
    """Give each descriptor to its quota of the documents that score highest for it."""
    documents = [top_indices(own, quota) for own, quota in zip(scores.T, quotas, strict=True)]
    descriptors = np.repeat(np.arange(len(quotas)), quotas)
    return matrix_of(np.concatenate(documents), descriptors, scores.shape)
