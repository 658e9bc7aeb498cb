"""The categories that an expression can name. Each is a mask over a shard's tokens."""

import re
from collections.abc import Callable

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.corpus.shard import TaggedShard
from lexsieve.tagging.tagset import HEAD, IN_PHRASE, WORD_CLASSES

Selector = Callable[[TaggedShard], Array]


def _tagged(tags: tuple[str, ...]) -> Selector:
    return lambda shard: shard.tagged(*tags)


BUILT_IN: dict[str, Selector] = {
    "FT": lambda shard: np.ones_like(shard.is_word),
    "NP": lambda shard: shard.marked(IN_PHRASE) & shard.is_word,
    **{name: _tagged(tags) for name, tags in WORD_CLASSES.items()},
    "H": lambda shard: shard.marked(HEAD) & shard.is_word,
    "TITLE": lambda shard: shard.in_title & shard.is_word,
}
CATEGORIES = dict(BUILT_IN)
DESCRIPTOR_CATEGORIES = ("DESC", "GOLD")
ADDED = ("PHRASE", *DESCRIPTOR_CATEGORIES)  # these add text, and select none
OURS = (*BUILT_IN, *ADDED, "RAND", "PRUNE")


def register_category(name: str, select: Selector) -> None:
    """Let expressions use `name` for the tokens where `select(shard)` is true."""
    if not re.fullmatch("[A-Za-z]+", name) or name.upper() in OURS:
        raise LexsieveError(f"{name!r} is taken, or is not just letters. Choose another name.")
    CATEGORIES[name.upper()] = select
