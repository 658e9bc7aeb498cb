"""What a tagger is, and how one is chosen and run over many shards."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Protocol

from lexsieve.core.cluster import cluster
from lexsieve.core.workers import Workers, processes, worker_count
from lexsieve.tagging.builtin import BuiltInTagger, TokensOnly
from lexsieve.tagging.tokens import Tokens

BUILT_IN, TOKENS_ONLY = "builtin", "tokens-only"


class Tagger(Protocol):
    identity: str  # changes whenever the tags could

    def tag(self, text: bytes) -> Tokens: ...

    def pool(self, workers: int) -> AbstractContextManager[Executor]: ...


@cache
def load_tagger(name: str) -> Tagger:
    """The built-in tagger, or the spaCy pipeline of this name or path."""
    if name in (BUILT_IN, TOKENS_ONLY):
        return BuiltInTagger() if name == BUILT_IN else TokensOnly()
    from lexsieve.tagging.spacy_tagger import SpacyTagger

    return SpacyTagger(name)


@contextmanager
def pool_for(
    tagger: str, workers: Workers, in_processes: bool = False
) -> Iterator[tuple[Executor, int]]:
    """Where this tagger's work runs, and how many shards that takes at once."""
    if isinstance(workers, str):
        with cluster(workers) as pool_and_size:
            yield pool_and_size
    else:
        count = worker_count(workers)
        with (processes if in_processes else load_tagger(tagger).pool)(count) as pool:
            yield pool, count
