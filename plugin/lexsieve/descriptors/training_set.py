"""Labelled documents, held as words while a model learns from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.core.manifest import fingerprint
from lexsieve.core.progress import log, progress
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.descriptors.sparse import Matrix, matrix_of


@dataclass(frozen=True)
class TrainingSet:
    words: list[Words]  # by shard
    descriptors: list[tuple[str, ...]]  # by document
    key: str

    @classmethod
    def of(cls, shards: Iterable[TaggedShard]) -> Self:
        words, descriptors, key = [], [], ""
        with progress("Reading") as advance:
            for shard in shards:
                words.append(Words.of(shard))
                descriptors += shard.catalogue.descriptors
                key = fingerprint(key, shard.text, shard.catalogue.descriptors)
                advance(len(shard.catalogue.ids))
        return cls(words, descriptors, key)

    def labelled(self) -> Array:
        """The documents that have descriptors. The others are not yet indexed, and prove nothing."""
        rows = np.flatnonzero([len(each) for each in self.descriptors])
        if not len(rows):
            raise no_descriptors()
        if unlabelled := len(self.descriptors) - len(rows):
            log.warning("Left out %d document(s) that have no descriptors.", unlabelled)
        return rows

    def names(self) -> list[str]:
        return sorted({name for each in self.descriptors for name in each})

    def answers(self, names: Sequence[str]) -> Matrix:
        """Documents by these descriptors."""
        numbers = {name: number for number, name in enumerate(names)}
        pairs = [
            (row, numbers[n])
            for row, each in enumerate(self.descriptors)
            for n in each
            if n in numbers
        ]
        rows, columns = np.array(pairs, np.int32).reshape(-1, 2).T
        return matrix_of(rows, columns, (len(self.descriptors), len(names)))


def no_descriptors() -> LexsieveError:
    return LexsieveError(
        "no document has descriptors. Name their field or column with --descriptor-field."
    )
