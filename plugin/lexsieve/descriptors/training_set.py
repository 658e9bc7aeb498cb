"""Labelled documents, held as words while a model learns from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.manifest import fingerprint
from lexsieve.core.progress import log, progress
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.descriptors.sparse import Matrix, matrix_of


@dataclass(frozen=True)
class TrainingSet:
    """The words and descriptors of a whole collection, in memory.

    Attributes:
        words: The words of each shard.
        ids: The id of each document.
        descriptors: The descriptors of each document. One that is not yet indexed has none.
        key: A fingerprint of the text and the descriptors.
    """

    words: list[Words]
    ids: list[str]
    descriptors: list[tuple[str, ...]]
    key: str

    @classmethod
    def of(cls, shards: Iterable[TaggedShard]) -> Self:
        """Read every one of these shards."""
        words, ids, descriptors, key = [], [], [], ""
        with progress("Reading") as advance:
            for shard in shards:
                words.append(Words.of(shard))
                ids += shard.catalogue.ids
                descriptors += shard.catalogue.descriptors
                key = fingerprint(key, shard.text, shard.catalogue.descriptors)
                advance(len(shard.catalogue.ids))
        return cls(words, ids, descriptors, key)

    def in_terms_of(self, vocabulary: Vocabulary) -> Self:
        """Give the documents the vocabulary's current ids, in place of labels and deprecated ids."""
        if not vocabulary:
            return self
        current = {name: vocabulary.current([name]) for name in self.names()}
        if dropped := [name for name, successors in current.items() if not successors]:
            log.warning(
                "Left out %d deprecated descriptor(s) that have no successor: %s",
                len(dropped),
                some(dropped),
            )
        renamed = [(new for name in names for new in current[name]) for names in self.descriptors]
        return replace(self, descriptors=[tuple(dict.fromkeys(names)) for names in renamed])

    def labelled(self) -> Array:
        """Return the rows of the documents that have descriptors, and warn of the others."""
        return labelled_rows(np.array([len(each) for each in self.descriptors]))

    def names(self) -> list[str]:
        """List the descriptors that some document has, in alphabetical order."""
        return sorted({name for each in self.descriptors for name in each})

    def labels(self, names: Sequence[str]) -> Matrix:
        """Build the matrix of documents by the descriptors in `names`, skipping any others."""
        numbers = {name: number for number, name in enumerate(names)}
        pairs = [
            (row, numbers[name])
            for row, own in enumerate(self.descriptors)
            for name in own
            if name in numbers
        ]
        rows, columns = np.array(pairs, np.int32).reshape(-1, 2).T
        return matrix_of(rows, columns, (len(self.descriptors), len(names)))


def labelled_rows(descriptor_counts: Array) -> Array:
    """Return the rows of the documents that have descriptors, given how many each has.

    The others are not yet indexed, and prove nothing. They get a warning, or an error if
    there is no labelled document at all.
    """
    rows = np.flatnonzero(descriptor_counts)
    if not len(rows):
        raise LexsieveError(
            "no document has descriptors. Name their field or column with --descriptor-field."
        )
    if unlabelled := len(descriptor_counts) - len(rows):
        log.warning("Left out %d document(s) that have no descriptors.", unlabelled)
    return rows
