"""What a shard says of each pair of a document and one of its terms."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, bounds_of, previous
from lexsieve.corpus.shard import TaggedShard
from lexsieve.tagging.tagset import HEAD, IN_PHRASE, TAGS, UNIVERSAL
from lexsieve.weighting.occurrences import LookUp, Occurrences

# The grammatical roles that an occurrence can have: a word class, or a place in a noun phrase.
WORD_CLASSES = {
    "noun": ["NOUN"],
    "name": ["PROPN"],
    "adjective": ["ADJ"],
    "verb": ["VERB"],
    "number": ["NUM"],
    "function word": ["DET", "PRON", "ADP", "PART", "CCONJ", "AUX", "INTJ"],
}
MARKS = {"in a noun phrase": IN_PHRASE, "head": HEAD}
ROLES = [*WORD_CLASSES, *MARKS]
HAS_CLASS = {
    name: np.isin([UNIVERSAL[tag] for tag in TAGS], classes)
    for name, classes in WORD_CLASSES.items()
}


@dataclass(frozen=True)
class Pairs:
    """Arrays with one item for each distinct term of each document."""

    shard: TaggedShard
    occurrences: Occurrences
    of_occurrences: Array  # each occurrence's pair
    first: Array  # the pair's first occurrence
    term: Array  # a place in `term_keys`
    document: Array
    tf: Array

    @classmethod
    def of(cls, shard: TaggedShard, look_up: LookUp, ignored_fields: Collection[str] = ()) -> Self:
        occurrences = Occurrences.of(shard, look_up, ignored_fields)
        # numpy sorts numbers of 16 bits by radix, which is several times as fast.
        small = occurrences.term.astype(np.min_scalar_type(len(occurrences.keys)))
        by_term = np.argsort(small, kind="stable")
        term, document = occurrences.term[by_term], shard.document_of[occurrences.token[by_term]]
        is_new = (term != previous(term, -1)) | (document != previous(document, -1))
        of_occurrences = np.empty(len(term), np.intp)
        of_occurrences[by_term] = np.cumsum(is_new) - 1
        starts = np.flatnonzero(is_new)
        tf = np.diff(starts, append=len(term))
        return cls(
            shard, occurrences, of_occurrences, by_term[starts], term[starts], document[starts], tf
        )

    def __len__(self) -> int:
        return len(self.term)

    @property
    def documents(self) -> int:
        return len(self.shard.catalogue.ids)

    @property
    def term_keys(self) -> Array:
        """A hash of each distinct term, which is the same in every shard."""
        return self.occurrences.keys

    @cached_property
    def lengths(self) -> Array:
        """Each document's number of occurrences."""
        return self.by_document(self.tf).astype(np.int64)

    @cached_property
    def places(self) -> Array:
        """Each occurrence's place in its document, from 0."""
        starts = bounds_of(self.lengths)[:-1]
        return np.arange(len(self.of_occurrences)) - np.repeat(starts, self.lengths)

    @cached_property
    def in_title(self) -> Array:
        """How many of each pair's occurrences are in a title."""
        return self.count(self.shard.in_title)

    def has_role(self, role: str) -> Array:
        """Make the mask of the occurrences that have one of `ROLES`."""
        tags, marks = self._tags_and_marks
        return HAS_CLASS[role][tags] if role in HAS_CLASS else marks & MARKS[role] > 0

    @cached_property
    def _tags_and_marks(self) -> tuple[Array, Array]:
        tokens = self.occurrences.token
        return self.shard.tokens.tags[tokens], self.shard.tokens.marks[tokens]

    def count(self, tokens: Array) -> Array:
        """Count each pair's occurrences within this mask of the shard's tokens."""
        return self.total(tokens[self.occurrences.token])

    def total(self, values: Array) -> Array:
        """Sum a value of each occurrence by pair."""
        return np.bincount(self.of_occurrences, values, len(self))

    def by_document(self, values: Array | None = None) -> Array:
        """Sum a value of each pair by document, or else count the pairs."""
        return np.bincount(self.document, values, self.documents)

    def table(self, chosen: Array, weights: Array) -> pl.DataFrame:
        """Give some pairs with their weights as the rows of `WeightedTerms`, in the text's order."""
        order = np.argsort(self.first[chosen])
        chosen, weights = chosen[order], weights[order].astype(np.int32)
        terms = self.occurrences.terms().gather(self.term[chosen])
        return pl.DataFrame({"document": self.document[chosen], "term": terms, "weight": weights})
