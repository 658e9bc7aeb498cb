"""The base class of the operators, and the parts that they make of a shard."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.engines.weights import WeightedTerms
from lexsieve.rewriting.resource import Resource
from lexsieve.weighting.occurrences import Spans

if TYPE_CHECKING:
    from lexsieve.rewriting.expression import Variant
    from lexsieve.rewriting.parser import Parser
    from lexsieve.rewriting.rewritten import Rewritten


class Weights(NamedTuple):
    """A shard as weighted terms, and what those make of its words."""

    terms: WeightedTerms
    spans: Spans
    scores: Array  # by span: what a query would gain by having it, whether or not it is kept


@dataclass(frozen=True)
class Part:
    """`weight` copies of each document of a shard, with some of its tokens and any added text."""

    kept: Array  # a mask over the tokens
    weight: int = 1
    added: list[str] | None = None  # by document
    descriptors: list[dict[str, str]] | None = None  # by document: each one added, with its label
    weights: Weights | None = None  # which then stand in the place of the kept text


def kept_by_any(parts: Sequence[Part]) -> Array:
    return np.any([part.kept for part in parts], axis=0)


@dataclass(frozen=True)
class Operator(ABC):
    """One name of the expression language, with its arguments as fields.

    Each subclass lives in a file of `operators/`, where it is found by its `name`.
    """

    name: ClassVar[str]
    needs: ClassVar[tuple[type[Resource], ...]] = ()
    reads_descriptors: ClassVar[bool] = False  # the documents' own
    adds_text: ClassVar[bool] = False  # and so cannot be taken away or sampled
    gives_weights: ClassVar[bool] = False  # and so comes first, and can only be added to
    is_live: ClassVar[bool] = False  # it stands for an index that exists, and so stands alone
    suits_queries: ClassVar[bool] = False
    joins_queries: ClassVar[bool] = False  # queries gain it whenever documents do
    control_meaning: ClassVar[str] = ""  # what its `controls` stand for, in a sentence

    @classmethod
    def parse(cls, parser: "Parser") -> Self:
        """Read any arguments that follow the name."""
        return cls()

    @abstractmethod
    def parts(self, text: "Rewritten") -> list[Part]:
        """Say what the operator makes of a shard."""

    @classmethod
    def controls(cls, variant: "Variant") -> list[str]:
        """Give the expressions by which this operator reaches a variant's size, if it can."""
        return []

    def __str__(self) -> str:
        return self.name

    def inner(self) -> Iterator["Variant"]:
        """Give the expressions among the arguments."""
        return iter(())

    def copies(self) -> int:
        """Say how many times over it can write a document."""
        return 1

    @property
    def needs_tags(self) -> bool:
        return False

    @property
    def is_portable(self) -> bool:
        """Whether another process can find its code."""
        return True

    @property
    def is_ours(self) -> bool:
        """Whether its code changes only with lexsieve's version."""
        return True
