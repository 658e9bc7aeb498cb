"""What an engine would index of a shard's words."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

import numpy as np
import polars as pl

from lexsieve.core.manifest import fingerprint
from lexsieve.core.spelling import key_of, opaque_token
from lexsieve.corpus.words import Words
from lexsieve.engines.base import Engine
from lexsieve.engines.registry import EngineChoice, engines_of
from lexsieve.engines.settings import EngineSettings
from lexsieve.rewriting.resource import Provided

if TYPE_CHECKING:
    from lexsieve.rewriting.rewriter import Rewriter

Analyse = Callable[[str], list[str]]
WORDS_AT_ONCE = 2000
SEPARATOR = opaque_token("between two words")
CLITIC_STARTS = ("'", "n't")  # an engine sees 's and n't as part of the word before them


class Analyser(Provided):
    """An engine's analysis, which turns a text into its terms."""

    settings = ("engine", "stemmer", "stopwords", "language", "engine_options")
    is_portable = False

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @classmethod
    def of(cls, rewriter: "Rewriter") -> Self:
        (engine,) = engines_of(rewriter.part(EngineChoice))
        return cls(engine)

    @cached_property
    def key(self) -> str:  # type: ignore[override]
        engine = self._engine
        return fingerprint(engine.name, engine.version() or uuid4(), engine.index_settings())

    def __call__(self, text: str) -> list[str]:
        return self._engine.terms(text)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has an engine of its own, as a running one cannot be sent anywhere."""
        return _of_new_engine, (type(self._engine), self._engine.settings)

    def close(self) -> None:
        self._engine.close()


def _of_new_engine(kind: type[Engine], settings: EngineSettings) -> Analyser:
    return Analyser(kind(settings))


def terms_of(words: Words, analyse: Analyse) -> pl.DataFrame:
    """Give a row for each term of each word. A stop word has no row, and IL-2 has two.

    The columns are the `word`'s number, its `document` and its `place` there, the `term`, and a
    `word_key` for all its terms together. The last two are hashes, the same in every shard.
    """
    rows = [
        (number, key_of(term), key_of(" ".join(terms)))
        for number, terms in enumerate(_each_analysed(words.types, analyse))
        for term in terms
    ]
    types = pl.DataFrame(
        rows, {"type": pl.Int32, "term": pl.UInt64, "word_key": pl.UInt64}, orient="row"
    )
    first_words = np.searchsorted(words.document, np.arange(words.documents))
    places = np.arange(len(words.type)) - first_words[words.document]
    occurrences = pl.DataFrame({"type": words.type, "document": words.document, "place": places})
    return (
        occurrences.with_row_index("word")
        .join(types, "type", maintain_order="left_right")
        .drop("type")
    )


def _each_analysed(words: Sequence[str], analyse: Analyse) -> Iterator[list[str]]:
    """Give each word's terms. Many words go to the engine at once, with a separator after each."""
    (separator,) = analyse(SEPARATOR)
    for start in range(0, len(words), WORDS_AT_ONCE):
        batch = (
            "" if word.startswith(CLITIC_STARTS) or word == SEPARATOR else word
            for word in words[start : start + WORDS_AT_ONCE]
        )
        terms: list[str] = []
        for term in analyse("".join(f"{word} {SEPARATOR} " for word in batch)):
            if term == separator:
                yield terms
                terms = []
            else:
                terms.append(term)
