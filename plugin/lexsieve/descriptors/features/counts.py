"""The features that every model reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lexsieve.core.arrays import Array
from lexsieve.descriptors.sparse import Matrix, binarised, stacked


@dataclass(frozen=True)
class Counts:
    """How often each document has each of an Encoder's columns. Indexing selects documents.

    Attributes:
        whole: Documents by columns: the occurrences anywhere, including the title.
        title: The same for the title alone.
    """

    whole: Matrix
    title: Matrix

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """Join the documents of several parts, in order."""
        return cls(stacked([part.whole for part in parts]), stacked([part.title for part in parts]))

    def __len__(self) -> int:
        return self.whole.shape[0]

    def __getitem__(self, documents: Array | slice) -> "Counts":
        if isinstance(documents, slice) and documents.indices(len(self)) == (0, len(self), 1):
            return self
        return Counts(self.whole[documents], self.title[documents])

    @property
    def columns(self) -> int:
        """The number of columns."""
        return self.whole.shape[1]

    def first_columns(self, count: int) -> "Counts":
        """Drop all but the first `count` columns."""
        return Counts(self.whole[:, :count], self.title[:, :count])

    def present(self) -> Matrix:
        """Return a one for each column that a document has."""
        return binarised(self.whole)

    def present_in_title(self) -> Matrix:
        """Return a one for each column that a document's title has."""
        return binarised(self.title)
