"""Categories: the operators that keep the tokens of some kind."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.core.plugins import Registry
from lexsieve.corpus.shard import TaggedShard
from lexsieve.rewriting.operator import Operator, Part
from lexsieve.rewriting.operators import named_operators
from lexsieve.tagging.tagset import WORD_CLASSES

if TYPE_CHECKING:
    from lexsieve.rewriting.rewritten import Rewritten

Selector = Callable[[TaggedShard], Array]
FULL_TEXT = "FT"


def _tagged(tags: tuple[str, ...]) -> Selector:
    return lambda shard: shard.tagged(*tags)


BUILT_IN: dict[str, Selector] = {
    FULL_TEXT: lambda shard: np.ones_like(shard.is_word),
    "NP": lambda shard: shard.in_noun_phrase,
    **{name: _tagged(tags) for name, tags in WORD_CLASSES.items()},
    "H": lambda shard: shard.is_head,
    "TITLE": lambda shard: shard.in_title & shard.is_word,
}
WITHOUT_TAGS = (FULL_TEXT, "TITLE")
USERS_OWN: Registry[Selector] = Registry("category", "categories", {}, str.upper)


def register_category(name: str, select: Selector) -> None:
    """Let this process's expressions use a category of your own.

    Args:
        name: Its name, in letters only.
        select: A function from a tagged shard to the mask of the tokens to keep.
    """
    if not re.fullmatch("[A-Za-z]+", name) or name.upper() in BUILT_IN | named_operators():
        raise LexsieveError(f"{name!r} is taken, or is not just letters. Choose another name.")
    USERS_OWN.register(name, select)


@dataclass(frozen=True)
class Category(Operator):
    suits_queries = True

    category: str

    def __str__(self) -> str:
        return self.category

    def parts(self, text: "Rewritten") -> list[Part]:
        select = BUILT_IN.get(self.category) or USERS_OWN[self.category]
        mask = np.asarray(select(text.shard), bool)
        if mask.shape != text.scope.shape:
            raise LexsieveError(
                f"the category {self} must give one truth value for each token of a shard."
            )
        return [Part(mask & text.scope)]

    @property
    def needs_tags(self) -> bool:
        return self.category not in WITHOUT_TAGS

    @property
    def is_portable(self) -> bool:
        return self.category not in USERS_OWN.registered

    @property
    def is_ours(self) -> bool:
        return self.category in BUILT_IN
