"""Turns words into the one sparse matrix that every model reads."""

from dataclasses import dataclass

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.corpus.words import Words
from lexsieve.descriptors.features.label_matcher import Labels
from lexsieve.descriptors.features.occurrences import Occurrences, joined
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.sparse import Matrix, with_values


@dataclass(frozen=True)
class Encoder:
    """A column for each unit, then for each label phrase.

    A cell holds two counts as one complex number: in the whole document, and in its title.
    """

    units: Units
    labels: Labels

    def find(self, words: Words) -> tuple[Occurrences, Array]:
        """Occurrences, and the column of each."""
        units, numbers = self.units.find(words)
        if not len(self.labels.keys):
            return units, numbers
        labels, phrases = self.labels.find(words)
        return joined([units, labels]), np.concatenate([numbers, phrases + len(self.units)])

    def matrix(self, words: Words, found: Occurrences, columns: Array) -> Matrix:
        counts = np.where(words.in_title[found.first], np.complex64(1 + 1j), np.complex64(1))
        shape = words.documents, len(self.units) + len(self.labels.keys)
        return Matrix((counts, (words.document[found.first], columns)), shape)

    def encode(self, words: Words) -> Matrix:
        return self.matrix(words, *self.find(words))


def presence(counts: Matrix) -> Matrix:
    return with_values(counts, counts.data.real > 0)
