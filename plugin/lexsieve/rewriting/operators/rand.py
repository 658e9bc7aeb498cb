"""RAND: a random choice of a document's terms, seeded by its id."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.rewriting.sampling import Candidates, Number, Sample
from lexsieve.tagging.features import scramble

if TYPE_CHECKING:
    from lexsieve.rewriting.expression import Variant
    from lexsieve.rewriting.rewritten import Rewritten

CONTROL_SEEDS = 3


@dataclass(frozen=True)
class Rand(Sample):
    name = "RAND"
    numbers: ClassVar = {"seed": Number(1_000_000, is_whole=True)}
    control_meaning = "a random choice of as many postings"

    seed: int = 1

    def scores(self, candidates: Candidates, text: "Rewritten") -> Array:
        seeds = np.full(len(candidates.term), self.seed, np.uint64)
        return scramble(candidates.document_key, candidates.word_key, seeds) / 2**64

    @classmethod
    def controls(cls, variant: "Variant") -> list[str]:
        more = (f"{cls.name}({variant},seed={seed})" for seed in range(2, CONTROL_SEEDS + 1))
        return [f"{cls.name}({variant})", *more]
