"""A point in the space that `tune` searches, and the steps from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from lexsieve.rewriting.operators.gold import Gold
from lexsieve.rewriting.operators.phrase import Phrase

Weights = tuple[tuple[str, int], ...]
K1 = (0.4, 0.6, 0.9, 1.2, 1.6, 2.2, 3.0, 4.0, 5.5, 7.5, 10.0, 14.0)
B = (0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0)
PRUNING: dict[str, tuple[float, ...]] = {
    "idf": (0, 0.25, 0.5, 1),
    "burst": (0, 1, 2, 4),
    "lead": (0, 0.25, 0.5, 1),
    "least": (0, 8, 16, 32),
}
DOCUMENT_WEIGHTS, QUERY_WEIGHTS = (0, 1, 2, 3), (0, 1, 2, 3, 5)


def weights(**by_category: int) -> Weights:
    return tuple(by_category.items())


def expression(weights: Weights) -> str:
    return "+".join(f"{weight}*{name}".removeprefix("1*") for name, weight in weights if weight)


@dataclass(frozen=True)
class Text:
    """All that shapes the index."""

    weights: Weights
    max_size: float | None = None  # with it, the text is pruned to this share of FT's postings
    idf: float = 0.25
    burst: float = 1
    lead: float = 0.25
    least: int = 0


@dataclass(frozen=True)
class Point:
    text: Text
    query: Weights = (("FT", 1),)
    k1: float = 0.9
    b: float = 0.4

    def steps(self) -> Iterator[list["Point"]]:
        """For each dimension in turn, give the points that differ in it alone."""
        text = self.text
        yield [replace(self, k1=k1) for k1 in K1]
        yield [replace(self, b=b) for b in B]
        for changed in _reweighted(self.query, QUERY_WEIGHTS):
            yield [replace(self, query=query) for query in changed]
        for changed in _reweighted(text.weights, DOCUMENT_WEIGHTS):
            yield [replace(self, text=replace(text, weights=each)) for each in changed]
        for name, values in PRUNING.items() if text.max_size else ():
            yield [replace(self, text=replace(text, **{name: value})) for value in values]  # type: ignore[arg-type]


def _reweighted(current: Weights, choices: tuple[int, ...]) -> Iterator[list[Weights]]:
    for name, weight in current if len(current) > 1 else ():
        place = choices.index(weight)
        near = choices[max(place - 1, 0) : place + 2]
        options = (tuple({**dict(current), name: each}.items()) for each in near)
        yield [option for option in options if any(w for n, w in option if n in ("FT", "NP", "N"))]


def starting_point(has: Mapping[str, bool], documents_only: bool, max_size: float | None) -> Point:
    """Start from what is known to help in most collections. Topics must give evidence for any step away."""
    text = {"FT": 1, "NP": 0, "N": 0, "JJ": 0, "VB": 0, "TITLE": 1, Gold.name: 1, Phrase.name: 1}
    query = {"FT": 1, "NP": 0, "N": 2, "JJ": 2, "VB": 1, Phrase.name: 1}
    unused = {name for name, present in has.items() if not present}
    if max_size:
        text |= {"N": 1, "JJ": 1, "TITLE": 2}
        unused |= {Gold.name, Phrase.name}
    if documents_only:
        query, unused = {"FT": 1}, unused | {Phrase.name}
    text, query = (
        {name: weight for name, weight in each.items() if name not in unused}
        for each in (text, query)
    )
    return Point(
        Text(weights(**text), max_size), weights(**query), k1=2.2 if max_size else 1.2, b=0.55
    )
