"""A parsed variant expression: what it is made of, and how it prints."""

from collections.abc import Iterator
from dataclasses import dataclass

from lexsieve.rewriting.operator import Operator
from lexsieve.rewriting.operators.category import FULL_TEXT, Category

FILE_NAME = str.maketrans("*(),=", "x____")


@dataclass(frozen=True)
class Term:
    operand: "Operator | Variant"
    weight: int = 1
    removes: bool = False

    def __str__(self) -> str:
        operand = f"({self.operand})" if isinstance(self.operand, Variant) else self.operand
        weight = f"{self.weight}*" if self.weight != 1 else ""
        return f"{'-' if self.removes else '+'}{weight}{operand}"

    def operators(self) -> Iterator[Operator]:
        if isinstance(self.operand, Variant):
            yield from self.operand.operators()
            return
        yield self.operand
        for variant in self.operand.inner():
            yield from variant.operators()


@dataclass(frozen=True)
class Variant:
    """A sum of terms, read from left to right."""

    terms: tuple[Term, ...]

    def __str__(self) -> str:
        return "".join(map(str, self.terms)).removeprefix("+")

    @property
    def file_name(self) -> str:
        """A name that is safe on Windows and in a shell."""
        return str(self).translate(FILE_NAME)

    def operators(self) -> list[Operator]:
        """List its operators, at any depth."""
        return [operator for term in self.terms for operator in term.operators()]

    def copies(self) -> int:
        """Say how many times over it can write a document."""
        return sum(term.weight * term.operand.copies() for term in self.terms if not term.removes)

    @property
    def is_weighted(self) -> bool:
        """Whether it gives weighted terms instead of text."""
        return any(operator.gives_weights for operator in self.operators())

    @property
    def is_live(self) -> bool:
        return any(operator.is_live for operator in self.operators())

    def is_reduced(self) -> bool:
        """Tell whether it keeps only some of the text, by category, and adds none."""
        is_whole = False
        for term in self.terms:
            is_whole = not term.removes and (is_whole or Category(FULL_TEXT) in term.operators())
        return not is_whole and all(isinstance(each, Category) for each in self.operators())


ALL_TEXT = Variant((Term(Category(FULL_TEXT)),))
