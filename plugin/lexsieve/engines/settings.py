"""What a user can ask of an engine."""

from dataclasses import dataclass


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
