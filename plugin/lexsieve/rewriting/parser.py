"""The syntax of variant expressions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

from lexsieve.core.errors import LexsieveError, excerpt, unknown
from lexsieve.rewriting.expression import Term, Variant
from lexsieve.rewriting.operator import Operator
from lexsieve.rewriting.operators import named_operators
from lexsieve.rewriting.operators.category import BUILT_IN, USERS_OWN, Category

MAX_LENGTH, MAX_DEPTH, MAX_COPIES = 120, 8, 100
TOKEN = re.compile(r"[A-Z]+|[0-9.]+|\S")
NUMBER_START = re.compile("[0-9.]")


def parse_variant(text: str) -> Variant:
    parser = Parser(text)
    variant = parser.expression()
    parser.expect("")
    if variant.copies() > MAX_COPIES:
        parser.fail(f"the weights add up to more than {MAX_COPIES}. Use smaller weights")
    for operator in variant.operators():
        if operator.is_live and str(variant) != operator.name:
            parser.fail(
                f"{operator} stands for an existing index, and cannot be part of an expression"
            )
    if variant.is_weighted and not _only_adds_to_weights(variant):
        name = next(each.name for each in variant.operators() if each.gives_weights)
        adding = ", ".join(key for key, each in named_operators().items() if each.adds_text)
        parser.fail(f"{name} gives weights, not text. Put {name} first, and add only {adding}")
    return variant


def _only_adds_to_weights(variant: Variant) -> bool:
    first, *others = variant.terms
    leads = isinstance(first.operand, Operator) and first.operand.gives_weights
    added = (operator for term in others for operator in term.operators())
    return leads and first.weight == 1 and all(operator.adds_text for operator in added)


def parse_variants(texts: Iterable[str]) -> list[Variant]:
    """Parse texts that may each list several variants, separated by commas. Repeats are dropped."""
    variants = []
    for text in texts:
        depth, start = 0, 0
        for place, character in enumerate(text):
            depth += {"(": 1, ")": -1}.get(character, 0)
            if character == "," and depth <= 0:
                variants.append(parse_variant(text[start:place]))
                start = place + 1
        variants.append(parse_variant(text[start:]))
    if not variants:
        raise LexsieveError("no variants. Name variants such as FT,NP.")
    return list(dict.fromkeys(variants))


def only_variant(texts: Iterable[str]) -> str:
    """Give the one variant that these texts list."""
    first, *others = map(str, parse_variants(texts))
    if others:
        raise LexsieveError(f"name one variant with --variant, from {', '.join([first, *others])}.")
    return first


class Parser:
    """Reads one expression by recursive descent. Operators read their own arguments through it."""

    def __init__(self, text: str) -> None:
        self._text, self._depth, self.place = text, 0, 0
        if len(text) > 10 * MAX_LENGTH or len("".join(text.split())) > MAX_LENGTH:
            self.fail(f"the expression is longer than {MAX_LENGTH} characters")
        self._tokens = TOKEN.findall(text.upper())

    def fail(self, problem: str) -> NoReturn:
        raise LexsieveError(f"bad variant {excerpt(self._text)}: {problem}.")

    def expect(self, wanted: str) -> None:
        if (found := self._take()) != wanted:
            self._misplaced(found, repr(wanted) if wanted else "+, - or the end")

    def text_since(self, place: int) -> str:
        return "".join(self._tokens[place : self.place])

    def expression(self) -> Variant:
        if self._depth > MAX_DEPTH:
            self.fail(f"the expression nests more than {MAX_DEPTH} deep")
        self._depth += 1
        terms = [self._term(removes=False)]
        while self._peek() in ("+", "-"):
            terms.append(self._term(removes=self._take() == "-"))
        self._depth -= 1
        return Variant(tuple(terms))

    def is_at(self, token: str) -> bool:
        return self._peek() == token

    def size(self) -> float | Variant:
        """Read a share of FT's postings, or a variant whose postings are to be matched."""
        is_share = NUMBER_START.match(self._peek()) and self._peek(1) != "*"
        return self.number("a share", 1) if is_share else self.expression()

    def number(self, what: str, most: int, is_whole: bool = False) -> float:
        pattern = r"\d+" if is_whole else r"\d*\.?\d+"
        if not re.fullmatch(pattern, text := self._take(), re.ASCII) or float(text) > most:
            self.fail(f"{what} is a number from 0 to {most:,}")
        return int(text) if is_whole else float(text)

    def keywords(self, names: Sequence[str]) -> Iterator[str]:
        """Read each `,name=` in turn. The caller reads the value that follows it."""
        unused = list(names)
        while self._peek() == ",":
            self._take()
            if (name := self._take()).lower() not in unused:
                self._misplaced(name, " or ".join(f"{each}=" for each in unused) or "')'")
            unused.remove(name.lower())
            self.expect("=")
            yield name.lower()

    def _term(self, removes: bool) -> Term:
        weight = 1
        if NUMBER_START.match(self._peek()):
            number = self._take()
            if not number.isdigit() or int(number) == 0 or removes:
                self.fail("a weight is a whole number from 1 up, on a term that is added")
            weight = int(number)
            self.expect("*")
        term = Term(self._operand(), weight, removes)
        for operator in term.operators():
            if removes and operator.adds_text:
                self.fail(f"{operator} is not part of the text, so it cannot be subtracted")
        return term

    def _operand(self) -> Operator | Variant:
        token = self._take()
        if token == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if not token.isalpha():
            self._misplaced(token, "a category")
        if token in named_operators():
            return named_operators()[token].parse(self)
        if token not in BUILT_IN and USERS_OWN.find(token) is None:
            raise unknown("variant", token, [*BUILT_IN, *USERS_OWN.names(), *named_operators()])
        return Category(token)

    def _peek(self, ahead: int = 0) -> str:
        place = self.place + ahead
        return self._tokens[place] if place < len(self._tokens) else ""

    def _take(self) -> str:
        self.place += 1
        return self._peek(-1)

    def _misplaced(self, found: str, wanted: str) -> NoReturn:
        self.fail(
            f"{repr(found) if found else 'the expression ends'} where {wanted} should be. A valid example is 2*FT+NP-VB"
        )
