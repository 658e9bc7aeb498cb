"""A parsed variant expression: what it is made of, and how it prints."""

from collections.abc import Iterator
from dataclasses import dataclass

from lexsieve.rewriting.categories import ADDED, BUILT_IN

FILE_NAME = str.maketrans("*(),=", "x____")


SAMPLE_OPTIONS = {"RAND": ("OF", "SEED"), "PRUNE": ("OF", "IDF", "BURST", "LEAD", "LEAST")}


@dataclass(frozen=True)
class Sample:
    """RAND or PRUNE."""

    kind: str
    size: "float | Variant"  # a share of FT's postings, or the variant whose postings to match
    written: str  # the arguments
    of: "Variant | None" = None
    seed: int = 1
    # The powers of the factors in a term's merit.
    idf: float = 1
    burst: float = 0
    lead: float = 0
    least: int = 0  # postings that a document keeps in any case

    def __str__(self) -> str:
        return f"{self.kind}({self.written})"

    def categories(self) -> Iterator[str]:
        yield self.kind
        for each in (self.size, self.of):
            yield from each.categories() if isinstance(each, Variant) else ()

    def copies(self) -> int:
        return self.of.copies() if self.of else 1


@dataclass(frozen=True)
class Term:
    operand: "str | Variant | Sample"
    weight: int = 1
    removes: bool = False

    def __str__(self) -> str:
        operand = f"({self.operand})" if isinstance(self.operand, Variant) else self.operand
        weight = f"{self.weight}*" if self.weight != 1 else ""
        return f"{'-' if self.removes else '+'}{weight}{operand}"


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
                [term.operand] if isinstance(term.operand, str) else term.operand.categories()
            )

    def copies(self) -> int:
        """How many times over a document can be written."""
        added = [term for term in self.terms if not term.removes]
        return sum(
            t.weight * (1 if isinstance(t.operand, str) else t.operand.copies()) for t in added
        )

    def needs_tags(self) -> bool:
        return bool(set(self.categories()) - {"FT", "TITLE", "GOLD", "DESC", *SAMPLE_OPTIONS})

    def is_portable(self) -> bool:
        """Whether another process can apply it, having neither our engine nor the user's code."""
        return set(self.categories()) <= {*BUILT_IN, *ADDED}

    def is_reduced(self) -> bool:
        """Whether it keeps only some of the text, by category, and adds none."""
        whole = False
        for term in self.terms:
            whole = not term.removes and (whole or "FT" in Variant((term,)).categories())
        return not whole and not {*ADDED, *SAMPLE_OPTIONS} & set(self.categories())
