"""PRUNE: a document's terms of highest tf·idf."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from lexsieve.core.arrays import Array
from lexsieve.rewriting.sampling import Candidates, Number, Sample
from lexsieve.rewriting.statistics import TermStatistics
from lexsieve.rewriting.terms import Analyser

if TYPE_CHECKING:
    from lexsieve.rewriting.expression import Variant
    from lexsieve.rewriting.rewritten import Rewritten

POWER = Number(4)
LEAD_IN = 5.0  # added to a term's first place, so that the very first words do not take all


@dataclass(frozen=True)
class Prune(Sample):
    name = "PRUNE"
    needs = (Analyser, TermStatistics)
    numbers: ClassVar = {
        "idf": POWER,
        "burst": POWER,
        "lead": POWER,
        "least": Number(1_000_000, is_whole=True),
    }
    control_meaning = "pruning by tf·idf to as many postings"

    idf: float = 1
    burst: float = 0
    lead: float = 0

    def scores(self, candidates: Candidates, text: "Rewritten") -> Array:
        idf, burstiness = text.resource(TermStatistics).of_terms(candidates.term)
        lateness = LEAD_IN + candidates.place
        return candidates.tf * idf**self.idf * burstiness**self.burst / lateness**self.lead

    @classmethod
    def controls(cls, variant: "Variant") -> list[str]:
        return [f"{cls.name}({variant})"]
