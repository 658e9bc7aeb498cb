"""What rewriting needs to know beyond the shard."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from lexsieve.tagging.shard import TaggedShard

Labelled = list[list[tuple[str, str]]]  # by document: each descriptor and its label


@dataclass(frozen=True)
class Context:
    fields: Collection[str]  # to rewrite; all of them if none is named
    descriptors: Callable[[str, TaggedShard], Labelled]  # for GOLD or DESC

    def rewrites(self, field: str) -> bool:
        return not self.fields or field.casefold() in map(str.casefold, self.fields)
