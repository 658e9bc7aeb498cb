"""Gathers the voters' candidates for each document, with a row of features for each."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.descriptors.features.label_matcher import Labels
from lexsieve.descriptors.models.base import Examples
from lexsieve.descriptors.models.ensemble.candidates import TITLE, WHOLE_TEXT, Voters, powered
from lexsieve.descriptors.models.ensemble.linear_svms import Separators
from lexsieve.descriptors.sparse import (
    Matrix,
    best_of,
    best_of_product,
    cells,
    column_counts,
    normalised,
    row_maxima,
    rows_of,
    stacked,
    with_values,
)

CANDIDATES, COMPANIONS = 30, 20
PHRASE_WEIGHT = 0.6
AGREEMENT, LABEL_FOUND = 0, 1  # two of the features, for a ranker that is set and not learnt


class Candidates(NamedTuple):
    document: Array
    descriptor: Array
    features: Array
    untrained: Array  # has no training example, and is here only for its label


@dataclass(frozen=True)
class Panel:
    idf: Array  # zero for the columns of labels
    answers: Matrix
    whole: Voters
    titles: Voters
    separators: Separators
    companions: Matrix  # P(descriptor | descriptor)
    label_columns: Matrix  # the Encoder's columns by descriptors; a cell is the label's length
    label_matches: Array  # by descriptor: the training documents that have its label
    label_right: Array  # and those of them that have the descriptor

    @classmethod
    def learn(cls, examples: Examples) -> Self:
        counts, answers = examples.counts, examples.answers
        support, trained = column_counts(counts), column_counts(answers)
        label_columns = _label_columns(
            examples.labels, counts.shape[1], (trained > 0) | examples.in_vocabulary
        )
        idf = np.zeros(counts.shape[1], np.float32)
        units = len(examples.unit_lengths)
        idf[:units] = (np.log((len(examples) + 1) / (support[:units] + 1)) + 1) * np.where(
            examples.unit_lengths > 1, PHRASE_WEIGHT, 1
        )
        whole, titles = vectors_of(counts, idf)
        voters = Voters.learn(whole, answers, WHOLE_TEXT)
        together = best_of_product(answers.T.tocsr(), answers, COMPANIONS)
        given = rows_of(together)
        matched = with_values(counts, counts.data.real) @ label_columns
        return cls(
            idf,
            answers,
            voters,
            Voters.learn(titles, answers, TITLE),
            Separators.learn(whole, answers, voters.profiles),
            with_values(
                together, (given != together.indices) * together.data / (trained[given] + 2)
            ),
            label_columns,
            column_counts(matched),
            column_counts(matched.multiply(answers).tocsr()),
        )

    def candidates(self, counts: Matrix) -> Candidates:
        whole, titles = vectors_of(counts, self.idf)
        proposing, describing = self.whole.votes(whole, self.answers, WHOLE_TEXT)
        more_proposing, more_describing = self.titles.votes(titles, self.answers, TITLE)
        proposing, describing = proposing + more_proposing, describing + more_describing
        label_worth = (self.label_right + 0.5) / (self.label_matches + 2)
        found, in_title = (
            with_values(counts, part) @ self.label_columns
            for part in (counts.data.real, counts.data.imag)
        )
        labels = with_values(found, label_worth[found.indices])
        agreement = sum((_relative(votes) for votes in proposing), 2 * labels + in_title.sign())
        best = best_of(agreement, CANDIDATES)
        document, descriptor = rows_of(best), best.indices
        companions = normalised(powered(best, 4), 1) @ self.companions

        columns = [best.data, np.log1p(cells(found, document, descriptor))]
        for votes in [*proposing, *describing, companions, labels, in_title]:
            values = cells(votes, document, descriptor)
            columns += [np.sqrt(values), values / (row_maxima(values, document) + 1e-6)]
        margins = self.separators.margins(whole, document, descriptor)
        trained = column_counts(self.answers)[descriptor]
        columns += [
            margins,
            margins - row_maxima(margins, document),
            self.separators.column[descriptor] >= 0,
        ]
        columns += [
            np.log1p(trained),
            1 / (trained + 1),
            label_worth[descriptor],
            best.data / row_maxima(best.data, document),
        ]
        columns += [
            np.log1p(np.arange(best.nnz) - best.indptr[document]),
            np.log1p(np.diff(whole.indptr))[document],
        ]
        return Candidates(
            document, descriptor, np.stack(columns, axis=1, dtype=np.float32), trained == 0
        )


def vectors_of(counts: Matrix, idf: Array) -> tuple[Matrix, Matrix]:
    """Unit-length tf-idf vectors of the whole text, in which the title counts more, and of the title."""
    weights, in_title = idf[counts.indices], counts.data.imag > 0
    whole = with_values(counts, (np.log1p(counts.data.real) + in_title) * weights)
    return normalised(whole), normalised(with_values(counts, in_title * weights))


def _relative(votes: Matrix) -> Matrix:
    return with_values(votes, votes.data / row_maxima(votes.data, rows_of(votes)))


def _label_columns(labels: Labels, columns: int, allowed: Array) -> Matrix:
    """A descriptor that only held-out documents have must not be findable by its name."""
    phrases = labels.descriptors
    lengths = with_values(phrases, labels.lengths[rows_of(phrases)] * allowed[phrases.indices])
    return stacked(
        [Matrix((columns - phrases.shape[0], phrases.shape[1]), dtype=np.float32), lengths]
    )
