"""The settings that engines have in common. None leaves a choice to the engine's own toolkit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from lexsieve.core.errors import unknown
from lexsieve.core.settings import ENGINE, Between, Mark, Settings
from lexsieve.core.spelling import one_spelling

LANGUAGES = {"da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french"}
LANGUAGES |= {"hu": "hungarian", "it": "italian", "no": "norwegian", "pt": "portuguese"}
LANGUAGES |= {"nl": "dutch", "ru": "russian", "sv": "swedish", "tr": "turkish"}


def language_name(code: str) -> str:
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    return LANGUAGES[code]


def _stop_list(paths: list[str]) -> list[str]:
    """Read the stop words that the command line names by their file."""
    from lexsieve.io.source import Source

    words = []
    for path in (path for path in paths if path != "none"):
        with Source(path) as source:
            words += one_spelling(source.text()).lower().split()
    return words


@dataclass(frozen=True, kw_only=True)
class Analysis(Settings):
    """How an engine turns text into terms."""

    stemmer: Annotated[
        str | None,
        ENGINE("The stemmer: porter (the default), none, or another that the engine has.", "NAME"),
    ] = None
    stopwords: Annotated[
        Sequence[str] | None,
        ENGINE(
            "A file of stop words, or none to keep all words. In Python, also a list of words.",
            "FILE",
            parse=_stop_list,
        ),
    ] = None
    language: Annotated[
        str | None, ENGINE("Analyse text as this language, such as de, instead of English.", "CODE")
    ] = None


@dataclass(frozen=True, kw_only=True)
class EngineSettings(Analysis):
    """What every engine can be asked. An engine with more settings has a subclass."""

    model: Annotated[str | None, Mark.SEARCH_ONLY] = None


@dataclass(frozen=True, kw_only=True)
class Bm25Settings(EngineSettings):
    k1: Annotated[
        float | None, ENGINE("BM25's term frequency saturation.", "X"), Between(0), Mark.SEARCH_ONLY
    ] = None
    b: Annotated[
        float | None,
        ENGINE("BM25's document length normalisation.", "X"),
        Between(0, 1),
        Mark.SEARCH_ONLY,
    ] = None


@dataclass(frozen=True, kw_only=True)
class EngineOptions(Settings):
    engine_options: Annotated[
        dict[str, Any],
        ENGINE("Set any other engine parameter, as --engine-options.NAME VALUE."),
    ] = field(default_factory=dict)
