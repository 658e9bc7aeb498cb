"""Finds an engine by its name, among ours and those that users register."""

from pkgutil import resolve_name

from lexsieve.core.errors import unknown
from lexsieve.engines import ENGINES
from lexsieve.engines.base import Engine

_registered: dict[str, type[Engine]] = {}


def register_engine(engine: type[Engine]) -> type[Engine]:
    """Let studies choose this class by its `name`."""
    _registered[engine.name.lower()] = engine
    return engine


def engine_class(name: str) -> type[Engine]:
    name = name.lower()
    if name not in ENGINES | _registered:
        raise unknown("engine", name, ENGINES | _registered)
    return _registered.get(name) or resolve_name(ENGINES[name])
