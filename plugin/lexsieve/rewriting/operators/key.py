"""KEY: a learnt weight for each of a document's terms, and only the best of them if a size is given."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.engines.weights import WeightedTerms
from lexsieve.rewriting.cutoff import Cutoff, Sized
from lexsieve.rewriting.key_model import CollectionStatistics, Weigher, weighed
from lexsieve.rewriting.operator import Part, Weights
from lexsieve.rewriting.terms import Analyser
from lexsieve.weighting.pairs import Pairs
from lexsieve.weighting.weighing import levels

if TYPE_CHECKING:
    from lexsieve.rewriting.parser import Parser
    from lexsieve.rewriting.rewritten import Rewritten


@dataclass(frozen=True)
class Key(Sized):
    name = "KEY"
    needs = (Analyser, Weigher, CollectionStatistics, Cutoff)
    gives_weights = True

    @classmethod
    def parse(cls, parser: "Parser") -> Self:
        if not parser.is_at("("):
            return cls()
        parser.expect("(")
        key = cls(parser.size())
        parser.expect(")")
        if key.size == 0:
            parser.fail(f"{key} would keep nothing. Give a share above 0")
        for operator in (each for variant in key.inner() for each in variant.operators()):
            if operator.needs or operator.adds_text:
                parser.fail(f"{cls.name} takes a share, or the size of categories, not {operator}")
        return key

    def __str__(self) -> str:
        if isinstance(self.size, float | int):
            return f"{self.name}({np.format_float_positional(self.size, trim='-')})"
        return f"{self.name}({self.size})" if self.size else self.name

    @property
    def needs_tags(self) -> bool:
        return True

    def parts(self, text: "Rewritten") -> list[Part]:
        statistics = text.resource(CollectionStatistics)
        pairs, places, estimates = weighed(text)
        is_kept, frequencies, share = np.ones(len(pairs), bool), statistics.frequencies, 1.0
        if self.size is not None:
            cutoff = text.resource(Cutoff)
            is_kept = estimates.worth >= cutoff.threshold
            frequencies, share = cutoff.frequencies, cutoff.share

        kept = np.flatnonzero(is_kept)
        idf = text.resource(Analyser).idf(frequencies[places[kept]], statistics.documents)
        stored = levels(estimates.score[kept], estimates.chance[kept], idf, share)

        spans = pairs.occurrences.spans
        tokens = np.zeros_like(text.scope)
        tokens[spans.words] = (_by_span(pairs, is_kept) > 0)[spans.of_words()]
        weighted = WeightedTerms(pairs.table(kept, stored), pairs.documents)
        return [Part(tokens, weights=Weights(weighted, spans, _by_span(pairs, estimates.score)))]


def _by_span(pairs: Pairs, values: Array) -> Array:
    """Sum a value of each pair over the terms of each span."""
    occurrences = pairs.occurrences
    return np.bincount(occurrences.span, values[pairs.of_occurrences], len(occurrences.spans.first))
