"""Variant expressions: their syntax, and how they print."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NoReturn

from lexsieve.core.errors import LexsieveError, excerpt, unknown
from lexsieve.variants.categories import ADDED, CATEGORIES

MAX_LENGTH, MAX_DEPTH, MAX_COPIES = 120, 8, 100
FILE_NAME = str.maketrans("*(),=", "x____")


@dataclass(frozen=True)
class Term:
    operand: "str | Variant"
    weight: int = 1
    removes: bool = False

    def __str__(self) -> str:
        operand = f"({self.operand})" if isinstance(self.operand, Variant) else self.operand
        return f"{'-' if self.removes else '+'}{f'{self.weight}*' if self.weight != 1 else ''}{operand}"


@dataclass(frozen=True)
class Variant:
    """A sum of terms, read from left to right."""

    terms: tuple[Term, ...]

    def __str__(self) -> str:
        return "".join(map(str, self.terms))[1:]

    @property
    def file_name(self) -> str:
        """A name that is safe on Windows and in a shell."""
        return str(self).translate(FILE_NAME)

    def categories(self) -> Iterator[str]:
        for term in self.terms:
            yield from (
                term.operand.categories() if isinstance(term.operand, Variant) else [term.operand]
            )

    def copies(self) -> int:
        """How many times over a document can be written."""
        return sum(
            term.weight * (term.operand.copies() if isinstance(term.operand, Variant) else 1)
            for term in self.terms
            if not term.removes
        )


def parse_variant(text: str) -> Variant:
    parser = _Parser(text)
    variant = parser.sum(depth=0)
    parser.expect("")
    if variant.copies() > MAX_COPIES:
        parser.fail(f"its weights add up to more than {MAX_COPIES}. Use smaller ones")
    return variant


def parse_variants(texts: Iterable[str]) -> list[Variant]:
    """Each text may list several, parted by commas. Repeats are dropped."""
    variants = []
    for text in texts:
        depth, start = 0, 0
        for place, character in enumerate(text):
            depth += (character == "(") - (character == ")")
            if character == "," and depth <= 0:
                variants.append(parse_variant(text[start:place]))
                start = place + 1
        variants.append(parse_variant(text[start:]))
    if not variants:
        raise LexsieveError("no variants. Name some, such as FT,NP.")
    return list(dict.fromkeys(variants))


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = re.findall(r"[A-Z]+|[0-9.]+|\S", text[: 10 * MAX_LENGTH].upper())[::-1]
        if len("".join(text.split())) > MAX_LENGTH or len(text) > 10 * MAX_LENGTH:
            self.fail(f"it is longer than {MAX_LENGTH} characters. Shorten it")

    def fail(self, problem: str) -> NoReturn:
        raise LexsieveError(f"bad variant {excerpt(self.text)}: {problem}.")

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self) -> str:
        return self.tokens.pop() if self.tokens else ""

    def expect(self, wanted: str) -> None:
        if (found := self.take()) != wanted:
            self.misplaced(found, repr(wanted) if wanted else "+, - or the end")

    def misplaced(self, found: str, wanted: str) -> NoReturn:
        self.fail(
            f"{repr(found) if found else 'it ends'} where {wanted} should be. Write it like 2*FT+NP-VB"
        )

    def sum(self, depth: int) -> Variant:
        if depth > MAX_DEPTH:
            self.fail(f"it nests more than {MAX_DEPTH} deep. Flatten it")
        terms = [self.term(depth, removes=False)]
        while self.peek() in ("+", "-"):
            terms.append(self.term(depth, removes=self.take() == "-"))
        return Variant(tuple(terms))

    def term(self, depth: int, removes: bool) -> Term:
        weight = 1
        if re.match("[0-9.]", self.peek()):
            number = self.take()
            if not number.isdigit() or int(number) == 0 or removes:
                self.fail("a weight is a whole number from 1 up, on a term that is added")
            weight = int(number)
            self.expect("*")
        term = Term(self.operand(depth), weight, removes)
        if removes and (added := set(Variant((term,)).categories()) & set(ADDED)):
            self.fail(f"{min(added)} is no part of the text, so it cannot be taken away")
        return term

    def operand(self, depth: int) -> "str | Variant":
        token = self.take()
        if token == "(":
            inner = self.sum(depth + 1)
            self.expect(")")
            return inner
        if not token.isalpha():
            self.misplaced(token, "a category")
        if token not in CATEGORIES and token not in ADDED:
            raise unknown("variant", token, [*CATEGORIES, *ADDED])
        return token
