"""What a tagger is, and how one is chosen and run over many shards."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager
from functools import cache

from lexsieve.core.cluster import cluster
from lexsieve.core.errors import LexsieveError
from lexsieve.core.plugins import Registry
from lexsieve.core.workers import Workers, processes, worker_count
from lexsieve.tagging.packing import pack
from lexsieve.tagging.tokens import END, Tokens
from lexsieve.tagging.tokens import Token as Token

BUILT_IN, TOKENS_ONLY = "builtin", "tokens-only"


class Tagger:
    r"""Splits texts into tokens, and gives each its part of speech and its place in a noun phrase.

    A subclass sets `identity` and defines `annotate`:

        class Capitals(lexsieve.Tagger):
            identity = "capitals 1"

            def annotate(self, text):
                for word in re.finditer(r"\w+", text):
                    if word[0].istitle():
                        yield lexsieve.Token(word.start(), word.end(), "NNP", "B")
                    else:
                        yield lexsieve.Token(word.start(), word.end(), "XX")

    Its package lists it in `pyproject.toml`, and `--tagger capitals` then finds it:

        [project.entry-points."lexsieve.taggers"]
        capitals = "my_package:Capitals"

    Each process makes one instance, with no arguments, so load a model in `__init__`.

    Attributes:
        identity: The tagger's name and version. Stored tags are reused for as long as it stays
            the same, so change it whenever the tags could change.
    """

    identity: str

    def annotate(self, text: str) -> Iterable[Token]:
        """Give the tokens of one field of a document, or of a query, from left to right."""
        raise LexsieveError(
            f"the tagger {type(self).__name__} has no method annotate(text). "
            "Define that method to yield a Token for each token."
        )

    def annotate_all(self, texts: Sequence[str]) -> Iterable[Iterable[Token]]:
        """Give the tokens of each text. Define this instead of `annotate` to work in batches."""
        return map(self.annotate, texts)

    def tag(self, text: bytes) -> Tokens:
        """Tag a shard's text, in which `END` closes each field. This is what lexsieve calls."""
        texts = text.decode().split(END)[:-1]
        return pack(text, texts, self.annotate_all(texts), self.identity)

    def pool(self, workers: int) -> AbstractContextManager[Executor]:
        """Open the pool in which shards are tagged: processes, as Python code holds the GIL."""
        return processes(workers)


TAGGERS: Registry[type[Tagger]] = Registry(
    "tagger",
    "taggers",
    {
        BUILT_IN: "lexsieve.tagging.builtin:BuiltInTagger",
        TOKENS_ONLY: "lexsieve.tagging.builtin:TokensOnly",
    },
    fold=str,  # a name may be the path of a spaCy pipeline, so case counts
)


@cache
def load_tagger(name: str) -> Tagger:
    """Load the tagger of this name: a built-in one, an installed one, or else a spaCy pipeline."""
    tagger_class = TAGGERS.find(name)
    if tagger_class is None:
        from lexsieve.tagging.spacy_tagger import SpacyTagger

        return SpacyTagger(name)
    if not (isinstance(tagger_class, type) and issubclass(tagger_class, Tagger)):
        raise LexsieveError(
            f"the tagger {name} is not a subclass of lexsieve.Tagger. Point the entry point at a subclass."
        )
    tagger = tagger_class()
    identity = getattr(tagger, "identity", None)
    if not identity or not isinstance(identity, str):
        raise LexsieveError(
            f'the tagger {name} has no identity. Set an identity in the class, as in identity = "{name} 1".'
        )
    return tagger


@contextmanager
def pool_for(
    tagger: str, workers: Workers, in_processes: bool = False
) -> Iterator[tuple[Executor, int]]:
    """Open the pool for this tagger's work, and give it with its number of workers."""
    if isinstance(workers, str):
        with cluster(workers) as pool_and_size:
            yield pool_and_size
    else:
        count = worker_count(workers)
        open_pool = processes if in_processes else load_tagger(tagger).pool
        with open_pool(count) as pool:
            yield pool, count
