"""The model and the statistics by which a Rewriter weighs terms."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.arrays import Array
from lexsieve.core.manifest import fingerprint
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.rewriting.resource import Learnt, Provided
from lexsieve.rewriting.terms import Analyser
from lexsieve.weighting.features import FeatureBuilder
from lexsieve.weighting.model import KeyModel, read_model
from lexsieve.weighting.pairs import Pairs
from lexsieve.weighting.statistics import Counted, Statistics, counted
from lexsieve.weighting.weighing import Estimates

if TYPE_CHECKING:
    from lexsieve.rewriting.rewriter import Rewriter
    from lexsieve.rewriting.rewritten import Rewritten

MODEL_FILE, COUNTS_FILE = "key-model.json", "counts.npz"


@dataclass
class Weigher(Provided):
    settings = ("key_model",)

    model: KeyModel

    def __post_init__(self) -> None:
        self.key = fingerprint(self.model)

    @classmethod
    def of(cls, rewriter: "Rewriter") -> Self:
        return cls(read_model(rewriter.key_model))

    def save(self, folder: Path) -> dict[str, Any]:
        """The built-in model is copied too, as the next release may have another."""
        (folder / MODEL_FILE).write_bytes(self.model.to_json())
        return {"key_model": MODEL_FILE}


class CollectionStatistics(Statistics, Learnt):
    name = "key-statistics"
    meaning = "term statistics"

    @classmethod
    def inputs(cls, rewriter: "Rewriter") -> Any:
        return rewriter.resource(Analyser).key, rewriter.keep_spelling, rewriter.ignored_fields

    @classmethod
    def learn(cls, corpus: Corpus, rewriter: "Rewriter") -> Self:
        def count(shard: TaggedShard) -> Counted:
            return counted(Pairs.of(shard, rewriter.look_up, rewriter.ignored_fields))

        return cls.of(corpus.map(count, is_portable=False))

    def save(self, folder: Path) -> None:
        arrays = {"keys": self.keys, "counts": self.counts, "documents": self.documents}
        write_arrays(folder / COUNTS_FILE, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = read_archive(folder / COUNTS_FILE, "keys", "counts", "documents")
        return cls(arrays["keys"], arrays["counts"], int(arrays["documents"]))

    @cached_property
    def builder(self) -> FeatureBuilder:
        return FeatureBuilder(self)


def weighed(text: "Rewritten") -> tuple[Pairs, Array, Estimates]:
    """Give a shard's pairs, their terms' places in the statistics, and the model's estimates.

    A term of a field that is not rewritten is worth more than any other, and so is never dropped.
    """
    statistics = text.resource(CollectionStatistics)
    pairs = Pairs.of(text.shard, text.look_up, text.ignored_fields)
    places = statistics.places_of(pairs)
    estimates = Estimates.of(pairs, places, statistics.builder, text.resource(Weigher).model)
    if not text.scope.all():
        worth = np.where(pairs.count(~text.scope) > 0, np.inf, estimates.worth)
        estimates = replace(estimates, worth=worth)
    return pairs, places, estimates
