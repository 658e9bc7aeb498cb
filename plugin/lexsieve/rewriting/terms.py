"""What an engine would index of a shard's words."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, bounds_of, owners
from lexsieve.core.manifest import fingerprint
from lexsieve.core.spelling import key_of
from lexsieve.corpus.words import Words
from lexsieve.engines.base import Engine
from lexsieve.engines.lexicon import Analysed, Spell
from lexsieve.engines.registry import EngineChoice, engines_of
from lexsieve.engines.settings import EngineSettings
from lexsieve.rewriting.resource import Provided

if TYPE_CHECKING:
    from lexsieve.rewriting.rewriter import Rewriter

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

    def look_up(
        self, hashes: Array, spell: Spell, spelling: Callable[[str], str] = str
    ) -> Analysed:
        """Give the terms of the words that have these hashes, once they have this spelling."""

        def spelt(places: Array) -> list[str]:
            return [word if word.isascii() else spelling(word) for word in spell(places)]

        return self._engine.lexicon.look_up(hashes, spelt, self._engine.terms)

    def idf(self, frequencies: Array, documents: int) -> Array:
        return self._engine.idf(frequencies, documents)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has an engine of its own, as a running one cannot be sent anywhere."""
        return _of_new_engine, (type(self._engine), self._engine.settings)

    def start(self) -> None:
        self._engine.start()

    def close(self) -> None:
        self._engine.close()


def _of_new_engine(kind: type[Engine], settings: EngineSettings) -> Analyser:
    return Analyser(kind(settings))


def terms_of(words: Words, analyser: Analyser) -> pl.DataFrame:
    """Give a row for each term of each word. A stop word has no row, and IL-2 has two.

    The columns are the `word`'s number, its `document` and its `place` there, the `term`, and a
    `word_key` for all its terms together. The last two are hashes, the same in every shard.
    """
    whole = ["" if word.startswith(CLITIC_STARTS) else word for word in words.types]
    hashes = np.fromiter(map(key_of, whole), np.uint64, len(whole))
    analysed = analyser.look_up(hashes, lambda places: [whole[n] for n in places.tolist()])
    of_terms = owners(bounds_of(analysed.counts))
    types = pl.DataFrame(
        {"type": of_terms, "term": analysed.keys, "word_key": _word_keys(analysed)}
    )
    first_words = np.searchsorted(words.document, np.arange(words.documents))
    places = np.arange(len(words.type)) - first_words[words.document]
    occurrences = pl.DataFrame({"type": words.type, "document": words.document, "place": places})
    return (
        occurrences.with_row_index("word")
        .join(types, "type", maintain_order="left_right")
        .drop("type")
    )


def _word_keys(analysed: Analysed) -> Array:
    """Give each term the hash of all the terms of its word together."""
    word_keys, bounds = analysed.keys.copy(), bounds_of(analysed.counts)
    terms = analysed.terms(np.arange(len(word_keys))).to_list()
    for word in np.flatnonzero(analysed.counts > 1):
        own = slice(bounds[word], bounds[word + 1])
        word_keys[own] = key_of(" ".join(terms[own]))
    return word_keys
