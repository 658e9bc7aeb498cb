"""What a user can ask of an engine."""

import math
from dataclasses import dataclass

from lexsieve.core.errors import unknown


@dataclass(frozen=True, kw_only=True)
class EngineSettings:
    """None leaves a choice to the engine's own toolkit."""

    model: str | None = None
    k1: float | None = None
    b: float | None = None
    mu: float | None = None
    stemmer: str | None = None
    stopwords: tuple[str, ...] | None = None
    language: str | None = None
    url: str | None = None
    mapping: str | None = None
    query_template: str | None = None


LANGUAGES = {"da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french"}
LANGUAGES |= {"hu": "hungarian", "it": "italian", "no": "norwegian", "pt": "portuguese"}
LANGUAGES |= {"nl": "dutch", "ru": "russian", "sv": "swedish", "tr": "turkish"}
RANGES = {"k1": (0, math.inf), "b": (0, 1), "mu": (0, math.inf)}


def language_name(code: str) -> str:
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    return LANGUAGES[code]
