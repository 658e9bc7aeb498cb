"""The one threshold of worth that brings a whole collection down to a number of postings."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.arrays import Array
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.key_model import CollectionStatistics, Weigher, weighed
from lexsieve.rewriting.operator import Operator, kept_by_any
from lexsieve.rewriting.resource import Learnt
from lexsieve.weighting.weighing import step

if TYPE_CHECKING:
    from lexsieve.rewriting.rewriter import Rewriter

FILE = "cutoff.npz"
POSTING = np.dtype([("worth", np.float32), ("place", np.int32)])
POSTINGS_AT_ONCE = 1_000_000
# Positive floats sort as their bits do. Without the last 12 of them, they make a fine histogram.
DROPPED_BITS = 12
INFINITE_BIN = int(np.float32(np.inf).view(np.int32)) >> DROPPED_BITS


@dataclass(frozen=True)
class Sized(Operator):
    """An operator that may keep only so many postings of the whole collection."""

    size: float | Variant | None = None  # a share of FT's, or a variant whose postings to match

    def inner(self) -> Iterator[Variant]:
        return iter([self.size] if isinstance(self.size, Variant) else [])


@dataclass
class Cutoff(Learnt):
    name = "cutoff"
    meaning = "a threshold for its size"
    suits_any_variant = False

    threshold: float
    frequencies: Array  # of documents, by term, among the pairs that are kept
    share: float  # of all pairs, that are kept

    @classmethod
    def is_needed(cls, rewriter: "Rewriter") -> bool:
        return _size_of(rewriter) is not None

    @classmethod
    def inputs(cls, rewriter: "Rewriter") -> Any:
        weighing = CollectionStatistics.inputs(rewriter), rewriter.resource(Weigher).key
        return weighing, str(_size_of(rewriter)), rewriter.rewrite_fields, rewriter.code_version

    @classmethod
    def learn(cls, corpus: Corpus, rewriter: "Rewriter") -> Self:
        """Weigh every pair once. They wait in a file, so that memory follows the vocabulary."""
        terms = len(rewriter.resource(CollectionStatistics).frequencies)
        histogram, frequencies, budget = np.zeros(INFINITE_BIN + 1, int), np.zeros(terms, int), 0.0
        with tempfile.TemporaryFile() as spool:
            for postings, allowed in corpus.map(lambda s: _postings(rewriter, s), False):
                np.add.at(histogram, postings["worth"].view(np.int32) >> DROPPED_BITS, 1)
                spool.write(postings.tobytes())
                budget += allowed
            threshold = _threshold(histogram, budget)
            spool.seek(0)
            while block := spool.read(POSTINGS_AT_ONCE * POSTING.itemsize):
                postings = np.frombuffer(block, POSTING)
                np.add.at(frequencies, postings["place"][postings["worth"] >= threshold], 1)
        share = max(frequencies.sum(), 1) / max(histogram.sum(), 1)
        return cls(threshold, frequencies.clip(min=1).astype(np.int32), float(share))

    def save(self, folder: Path) -> None:
        arrays = {"threshold": self.threshold, "frequencies": self.frequencies, "share": self.share}
        write_arrays(folder / FILE, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = read_archive(folder / FILE, "threshold", "frequencies", "share")
        return cls(float(arrays["threshold"]), arrays["frequencies"], float(arrays["share"]))


def weight_unit(rewriter: "Rewriter") -> float:
    """Give the weight that a stored 1 stands for, under a fitted variant."""
    return step(rewriter.resource(Cutoff).share if Cutoff in rewriter.needs else 1)


def _size_of(rewriter: "Rewriter") -> float | Variant | None:
    return next(each.size for each in rewriter.expression.operators() if isinstance(each, Sized))


def _postings(rewriter: "Rewriter", shard: TaggedShard) -> tuple[Array, float]:
    """Give a shard's postings, and what it adds to the budget for those that may be dropped."""
    text, size = rewriter.whole(shard), _size_of(rewriter)
    pairs, places, estimates = weighed(text)
    postings = np.empty(len(pairs), POSTING)
    postings["worth"], postings["place"] = estimates.worth, places
    may_go = np.isfinite(estimates.worth)
    if isinstance(size, Variant):
        in_model = pairs.count(kept_by_any(text.parts_of(size))) > 0
        return postings, float(np.sum(may_go & in_model))
    return postings, (size or 0) * float(may_go.sum())


def _threshold(histogram: Array, budget: float) -> float:
    """Find the lowest worth that no more than `budget` finite ones reach."""
    at_least = np.cumsum(histogram[:INFINITE_BIN][::-1])[::-1]
    first_bin = np.count_nonzero(at_least > round(budget, 6))
    return float(np.int32(first_bin << DROPPED_BITS).view(np.float32))
