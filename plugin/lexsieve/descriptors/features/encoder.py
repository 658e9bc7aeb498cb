"""Turns documents' words into Counts."""

from dataclasses import dataclass, field

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.corpus.words import Words
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.features.label_matcher import LabelMatcher
from lexsieve.descriptors.features.occurrences import Occurrences, joined
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.sparse import matrix_of


@dataclass(frozen=True)
class Encoder:
    """Counts units and label matches in documents, much as a fitted CountVectorizer does.

    Attributes:
        units: The units, which take the first columns.
        label_matcher: The thesaurus's phrases, which take the rest. By default there are none.
    """

    units: Units
    label_matcher: LabelMatcher = field(default_factory=lambda: LabelMatcher.of([]))

    def transform(self, words: Words) -> Counts:
        """Count each column in each document of a shard's words."""
        return self.count(words, *self.find(words))

    def find(self, words: Words) -> tuple[Occurrences, Array]:
        """Find the units and label matches among the words, and the column of each."""
        units, unit_columns = self.units.find(words)
        if not len(self.label_matcher):
            return units, unit_columns
        matches, phrases = self.label_matcher.find(words)
        match_columns = len(self.units) + phrases
        return joined([units, matches]), np.concatenate([unit_columns, match_columns])

    def count(self, words: Words, found: Occurrences, columns: Array) -> Counts:
        """Add up, by document and column, the occurrences that `find` gave for these words."""
        shape = words.documents, len(self.units) + len(self.label_matcher)
        documents = words.document[found.first]
        in_title = words.in_title[found.first]
        return Counts(
            whole=matrix_of(documents, columns, shape),
            title=matrix_of(documents[in_title], columns[in_title], shape),
        )
