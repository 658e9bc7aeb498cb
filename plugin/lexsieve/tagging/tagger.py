"""What a tagger is, and how one is chosen and run over many shards."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Protocol

from lexsieve.core.workers import in_order, worker_count
from lexsieve.tagging.builtin import BuiltInTagger, TokensOnly
from lexsieve.tagging.shard import Shard, TaggedShard, Tokens

BUILT_IN, TOKENS_ONLY = "builtin", "tokens-only"


class Tagger(Protocol):
    identity: str  # changes whenever the tags could

    def tag(self, shard: Shard) -> Tokens: ...

    def pool(self, workers: int) -> AbstractContextManager[Executor]: ...


@cache
def load_tagger(name: str) -> Tagger:
    """The built-in tagger, or the spaCy pipeline of this name or path."""
    if name in (BUILT_IN, TOKENS_ONLY):
        return BuiltInTagger() if name == BUILT_IN else TokensOnly()
    from lexsieve.tagging.spacy_tagger import SpacyTagger

    return SpacyTagger(name)


def tag_shard(tagger: str, shard: Shard) -> TaggedShard:
    return TaggedShard(shard.catalogue, shard.text, load_tagger(tagger).tag(shard))


def tag_stream(
    shards: Iterable[Shard], tagger: str, workers: int | None = None
) -> Iterator[TaggedShard]:
    """Tag shards in parallel, without storing them."""
    count = worker_count(workers)
    with load_tagger(tagger).pool(count) as pool:
        yield from in_order(pool, partial(tag_shard, tagger), shards, ahead=count + 1)
