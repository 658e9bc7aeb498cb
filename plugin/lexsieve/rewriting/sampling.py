"""What the operators share that keep some of a document's terms, up to a number of postings."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.spelling import key_of
from lexsieve.corpus.words import Words
from lexsieve.rewriting.expression import ALL_TEXT, Variant
from lexsieve.rewriting.operator import Operator, Part, kept_by_any
from lexsieve.rewriting.resource import Resource
from lexsieve.rewriting.terms import Analyser, terms_of

if TYPE_CHECKING:
    from lexsieve.rewriting.parser import Parser
    from lexsieve.rewriting.rewritten import Rewritten

WORD = [
    "document",
    "word_key",
]  # the occurrences of a word in a document are kept or dropped together
SCORE_DECIMALS = 9  # scores that differ only beyond these are a tie, on any machine


class Number(NamedTuple):
    """What a numeric argument may be."""

    most: int
    is_whole: bool = False


class Candidates(NamedTuple):
    """One item for each term of each distinct word that a document could keep."""

    document_key: Array
    word_key: Array
    term: Array
    tf: Array
    place: Array  # of its first occurrence among the document's words


@dataclass(frozen=True)
class Sample(Operator):
    """Keeps each document's words of highest score. A subclass says what the score is."""

    needs: ClassVar[tuple[type[Resource], ...]] = (Analyser,)
    numbers: ClassVar[Mapping[str, Number]]  # its arguments beside the size and `of`

    size: (
        float | Variant
    )  # a share of the full text's postings, or a variant whose postings to match
    written: str  # the arguments
    of: Variant = ALL_TEXT
    least: int = 0  # postings that a document keeps in any case

    @abstractmethod
    def scores(self, candidates: Candidates, text: "Rewritten") -> Array: ...

    @classmethod
    def parse(cls, parser: "Parser") -> Self:
        parser.expect("(")
        start = parser.place
        size = parser.size()
        arguments: dict[str, Any] = {}
        for name in parser.keywords(["of", *cls.numbers]):
            arguments[name] = (
                parser.expression() if name == "of" else parser.number(name, *cls.numbers[name])
            )
        sample = cls(size, parser.text_since(start), **arguments)
        parser.expect(")")
        for operator in (each for variant in sample.inner() for each in variant.operators()):
            if operator.adds_text:
                parser.fail(
                    f"{cls.name} chooses among the text's own words, and {operator} is not part of the text"
                )
        return sample

    def __str__(self) -> str:
        return f"{self.name}({self.written})"

    def inner(self) -> Iterator[Variant]:
        return (each for each in (self.size, self.of) if isinstance(each, Variant))

    def copies(self) -> int:
        return self.of.copies()

    def parts(self, text: "Rewritten") -> list[Part]:
        shard, offered = text.shard, text.parts_of(self.of)
        terms = terms_of(Words.of(shard), text.resource(Analyser))
        tokens = np.flatnonzero(shard.is_word)[terms["word"].to_numpy()]
        copies = np.sum([part.kept * part.weight for part in offered], axis=0)
        occurrences = terms.with_columns(token=tokens, tf=copies[tokens])
        document_keys = np.array([key_of(name) for name in shard.catalogue.ids], np.uint64)

        budget = self._budget(text, occurrences, document_keys)
        on_offer = occurrences.filter(pl.col("tf") > 0)
        chosen = _within_budget(self._scored(text, on_offer, document_keys), budget)
        kept = np.zeros_like(text.scope)
        kept[on_offer.join(chosen, WORD, "semi")["token"].to_numpy()] = True
        return [replace(part, kept=part.kept & kept) for part in offered]

    def _budget(self, text: "Rewritten", occurrences: pl.DataFrame, document_keys: Array) -> Array:
        """Give the number of postings that each document may keep."""
        model, share = (self.size, 1.0) if isinstance(self.size, Variant) else (ALL_TEXT, self.size)
        in_model = kept_by_any(text.parts_of(model))[occurrences["token"].to_numpy()]
        postings = occurrences.filter(in_model).unique(["document", "term"])
        counts = np.bincount(postings["document"], minlength=len(document_keys))
        return _budgets(share, self.least, counts, _as_fraction(document_keys))

    def _scored(
        self, text: "Rewritten", on_offer: pl.DataFrame, document_keys: Array
    ) -> pl.DataFrame:
        """Give a row for each term of each distinct word, with the mean score of the word's terms."""
        table = on_offer.group_by(*WORD, "term").agg(pl.col("tf").sum(), pl.col("place").min())
        document, word_key, term, tf, place = (column.to_numpy() for column in table)
        scores = self.scores(Candidates(document_keys[document], word_key, term, tf, place), text)
        word_score = pl.col("score").mean().over(WORD).round(SCORE_DECIMALS)
        return table.with_columns(score=scores).with_columns(word_score)


def _budgets(share: float, least: int, postings: Array, jitter: Array) -> Array:
    """Take a share of each document's postings. Rounding by a `jitter` from 0 to 1 keeps the total right."""
    return np.maximum(np.floor(share * postings + jitter), least)


def _as_fraction(keys: Array) -> Array:
    """Turn 64-bit hashes into numbers from 0 to 1, by the 53 bits that a float can hold."""
    return (keys >> np.uint64(11)) / 2**53


def _within_budget(scored: pl.DataFrame, budget: Array) -> pl.DataFrame:
    """Choose each document's words, best first, until their terms have spent its budget."""
    best_first = scored.sort(
        "document", "score", "word_key", "term", descending=[False, True, False, False]
    )
    is_new_posting = pl.struct("document", "term").is_first_distinct()
    spent_in_shard = pl.col("spent")
    spent_in_document = spent_in_shard - spent_in_shard.min().over("document") + 1
    spending = best_first.with_columns(spent=is_new_posting.cum_sum()).with_columns(
        spent_in_document
    )
    words = spending.group_by(WORD).agg(pl.col("spent").mean())
    # A word whose two terms straddle the budget overspends by a half, and is taken half of the time.
    wins_coin_toss = pl.col("word_key") // 2 % 2 == 1
    leeway = pl.when(wins_coin_toss).then(0.5).otherwise(0)
    allowed = pl.Series(budget[words["document"].to_numpy()])
    return words.filter(pl.col("spent") <= leeway + allowed)
