"""The single term paper's experiment, on any labelled collection."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.progress import progress
from lexsieve.descriptors.features.encoder import Encoder, presence
from lexsieve.descriptors.features.label_matcher import Labels
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.models.rules import EPSILON, SMOOTHING, Rules
from lexsieve.descriptors.models.term_weighting import Weights
from lexsieve.descriptors.sparse import Matrix, column_counts, matrix_of, stacked
from lexsieve.descriptors.training_set import TrainingSet

COMMONEST = 520
# The paper's precision and recall on its RAPRA corpus. It has no learnt units of this kind.
PAPER_ROWS: dict[tuple[str, str, str], tuple[float, float] | None] = {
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
    assignment: str
    model: str
    units: str
    precision: float
    recall: float
    f1: float
    paper: tuple[float, float] | None


def paper_table(train: TrainingSet, test: TrainingSet) -> list[PaperRow]:
    rows = []
    for key, assigned, gold in paper_assignments(train, test):
        right = int(assigned.multiply(gold).sum())
        made = assigned.nnz
        wanted = gold.nnz
        f1 = 2 * right / max(made + wanted, 1)
        rows.append(
            PaperRow(*key, right / max(made, 1), right / max(wanted, 1), f1, PAPER_ROWS[key])
        )
    return sorted(
        rows, key=lambda row: list(PAPER_ROWS).index((row.assignment, row.model, row.units))
    )


def paper_assignments(
    train: TrainingSet, test: TrainingSet
) -> Iterator[tuple[tuple[str, str, str], Matrix, Matrix]]:
    """Each row's assignments, with the right answers: test documents by descriptors."""
    known = train.labelled()
    tested = test.labelled()
    names = train.names()
    commonest = np.argsort(-column_counts(train.answers(names)), kind="stable")[:COMMONEST]
    names = [names[number] for number in commonest]
    answers = train.answers(names)[known]
    gold = test.answers(names)[tested]
    quotas = np.rint(column_counts(answers) * len(tested) / len(known)).astype(int)
    kinds = dict.fromkeys(kind for _, _, kind in PAPER_ROWS)
    with progress("Studying", len(kinds)) as advance:
        for kind in kinds:
            encoder = Encoder(Units.learn(kind, train.words), Labels.of([]))
            learn, ask = (
                stacked([presence(encoder.encode(w)) for w in corpus.words])
                for corpus in (train, test)
            )
            learn, ask = learn[known], ask[tested]
            # A unit that never met a descriptor scores up to SMOOTHING, so less than that says nothing.
            best = Rules.learn(learn, answers, floor=SMOOTHING).predict(ask)
            single = matrix_of(best["document"], best["descriptor"], gold.shape, best["score"])
            rules = best.filter(best["score"] > 1 - EPSILON)
            assignments = {
                ("proportional", "term-weighting", kind): _proportional(
                    Weights.learn(learn, answers).log_odds(ask), quotas
                ),
                ("proportional", "single-term", kind): _proportional(single.toarray(), quotas),
                ("rule", "single-term", kind): matrix_of(
                    rules["document"], rules["descriptor"], gold.shape
                ),
            }
            yield from (
                (key, assigned, gold) for key, assigned in assignments.items() if key in PAPER_ROWS
            )
            advance(1)


def _proportional(scores: Array, quotas: Array) -> Matrix:
    """Each descriptor goes to its quota of best documents."""
    documents = [
        np.argsort(-column, kind="stable")[:quota]
        for column, quota in zip(scores.T, quotas, strict=True)
    ]
    return matrix_of(
        np.concatenate(documents), np.repeat(np.arange(len(quotas)), quotas), scores.shape
    )
