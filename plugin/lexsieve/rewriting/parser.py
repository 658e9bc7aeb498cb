"""The syntax of variant expressions."""

import re
from collections.abc import Iterable
from typing import Any, NoReturn

from lexsieve.core.errors import LexsieveError, excerpt, unknown
from lexsieve.rewriting.categories import ADDED, CATEGORIES
from lexsieve.rewriting.expression import SAMPLE_OPTIONS, Sample, Term, Variant

MAX_LENGTH, MAX_DEPTH, MAX_COPIES = 120, 8, 100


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

    def operand(self, depth: int) -> str | Variant | Sample:
        token = self.take()
        if token == "(":
            inner = self.sum(depth + 1)
            self.expect(")")
            return inner
        if token in SAMPLE_OPTIONS:
            return self.sample(token, depth + 1)
        if not token.isalpha():
            self.misplaced(token, "a category")
        if token not in CATEGORIES and token not in ADDED:
            raise unknown("variant", token, [*CATEGORIES, *ADDED, *SAMPLE_OPTIONS])
        return token

    def sample(self, kind: str, depth: int) -> Sample:
        self.expect("(")
        ahead = self.tokens.copy()
        is_share = re.match("[0-9.]", self.peek()) and self.tokens[-2:-1] != ["*"]
        size = self.number("a share", 1) if is_share else self.sum(depth)
        options: dict[str, Any] = {}
        while self.peek() == ",":
            self.take()
            if (name := self.take()) not in SAMPLE_OPTIONS[kind] or name.lower() in options:
                self.misplaced(
                    name, " or ".join(f"{each.lower()}=" for each in SAMPLE_OPTIONS[kind])
                )
            self.expect("=")
            if name == "OF":
                options["of"] = self.sum(depth)
            else:
                options[name.lower()] = (
                    self.number(name, 4)
                    if name not in ("SEED", "LEAST")
                    else int(self.number(name, 10**6, r"\d+"))
                )
        sample = Sample(kind, size, "".join(reversed(ahead[len(self.tokens) :])), **options)
        self.expect(")")
        if added := set(sample.categories()) & set(ADDED):
            self.fail(f"{kind} chooses among the text's own words, and {min(added)} is not of them")
        return sample

    def number(self, what: str, most: int, pattern: str = r"\d*\.?\d+") -> float:
        if not re.fullmatch(pattern, text := self.take(), re.ASCII) or float(text) > most:
            self.fail(f"{what.lower()} is a number from 0 to {most:,}")
        return float(text)
