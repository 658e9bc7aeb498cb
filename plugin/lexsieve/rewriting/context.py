"""What rewriting needs to know beyond the shard."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NoReturn

from lexsieve.core.errors import LexsieveError
from lexsieve.corpus.shard import TaggedShard
from lexsieve.rewriting.terms import Analyser, Statistics

Labelled = list[list[tuple[str, str]]]  # by document: each descriptor and its label


def _unavailable(*_: object) -> NoReturn:
    raise LexsieveError("this variant needs the whole collection, and here there is none.")


@dataclass(frozen=True)
class Context:
    fields: Collection[str] = ()  # to rewrite; all of them if none is named
    descriptors: Callable[[str, TaggedShard], Labelled] = _unavailable  # for GOLD and DESC
    analyse: Analyser = _unavailable  # for RAND and PRUNE
    statistics: Callable[[], Statistics] = _unavailable  # for PRUNE

    def rewrites(self, field: str) -> bool:
        return not self.fields or field.casefold() in map(str.casefold, self.fields)
