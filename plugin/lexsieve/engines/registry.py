"""Chooses engines by name, and gives each the settings that are its own."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.plugins import Registry
from lexsieve.core.settings import ENGINE, Given, Settings, declared, option_name
from lexsieve.engines.lucene.settings import LuceneSettings
from lexsieve.engines.opensearch.settings import OpenSearchSettings
from lexsieve.engines.settings import EngineOptions

if TYPE_CHECKING:
    from lexsieve.engines.base import Engine

BUILT_IN = {
    "lucene": "lexsieve.engines.lucene.engine:Lucene",
    "terrier": "lexsieve.engines.terrier.engine:Terrier",
    "smart": "lexsieve.engines.smart.engine:Smart",
    "opensearch": "lexsieve.engines.opensearch.engine:OpenSearch",
}
DEFAULT_ENGINE = "lucene"
ENGINES: Registry[type["Engine"]] = Registry("engine", "engines", BUILT_IN)


def register_engine(engine: type["Engine"]) -> type["Engine"]:
    """Let this process's studies choose an engine by its `name`.

    Args:
        engine: A subclass of Engine. It is returned, so that this can be its decorator.
    """
    ENGINES.register(engine.name, engine)
    return engine


@dataclass(frozen=True, kw_only=True)
class _Engines(Settings):
    engine: Annotated[
        Sequence[str],
        ENGINE.names(
            f"One or more of {', '.join(BUILT_IN)}, or a plug-in. The default is the first."
        ),
    ] = (DEFAULT_ENGINE,)


@dataclass(frozen=True, kw_only=True)
class EngineChoice(EngineOptions, OpenSearchSettings, LuceneSettings, _Engines):
    """One or more engines, and the settings of them all."""


def engines_of(choice: EngineChoice) -> list["Engine"]:
    """Make the chosen engines. A model or a setting that none of them would use is refused."""
    names = (name.strip().lower() for names in choice.engine for name in names.split(","))
    kinds = list(map(_engine_class, dict.fromkeys(names)))
    if not kinds:
        raise LexsieveError("no engine. Give --engine.")
    models = dict(zip(kinds, _models(kinds, choice.model), strict=True))
    asked = choice.part(EngineChoice, model=None, engine=None, engine_options={}).changed()
    for key, value in choice.engine_options.items():
        name = key.replace("-", "_")
        if name == "model" or asked.setdefault(name, value) != value:
            raise LexsieveError(
                f"{option_name(name)} is an option of its own. Take it out of --engine-options."
            )
    taken = {kind: _own(kind, model, asked) for kind, model in models.items()}
    for name in asked:
        if not any(name in own for own in taken.values()):
            owners = " or ".join(f"{kind.name}'s {model}" for kind, model in models.items())
            option = (
                option_name(name) if name in declared(EngineChoice) else f"--engine-options.{name}"
            )
            raise LexsieveError(
                f"{owners} has no {name}. Leave out {option}, or choose another --engine."
            )
    return [kind(kind.Settings(**taken[kind] | {"model": model})) for kind, model in models.items()]


@contextmanager
def started(choice: EngineChoice) -> Iterator[list["Engine"]]:
    """Start the chosen engines, and close them afterwards. Java goes on starting meanwhile."""
    with ExitStack() as stack:
        engines = [stack.enter_context(engine) for engine in engines_of(choice)]
        for engine in engines:
            engine.start()
        yield engines


def _engine_class(name: str) -> type["Engine"]:
    kind = ENGINES[name]
    if getattr(kind, "name", "").lower() != name:
        raise LexsieveError(
            f"the plug-in {name} is not an Engine of that name. Give both the same name."
        )
    return kind


def _models(kinds: Sequence[type["Engine"]], named: str | None) -> list[str]:
    """Give each engine the first of the named models that it has, or else its default."""
    names = [name.strip() for name in named.split(",")] if named else []
    chosen = [
        next(filter(None, map(kind.find_model, names)), next(iter(kind.models))) for kind in kinds
    ]
    for name in names:
        found = [kind.find_model(name) for kind in kinds]
        if not any(found):
            raise unknown("model", name, [model for kind in kinds for model in kind.models])
        if not any(model == own for model, own in zip(found, chosen, strict=True)):
            raise LexsieveError(
                f"each engine runs one --model, so {name} would not be run. Leave it out."
            )
    return chosen


def _own(kind: type["Engine"], model: str, asked: Given) -> dict[str, Any]:
    """Pick the settings that an engine has, without the parameters of its other models."""
    parameters = {name for each in kind.models.values() for name in each}
    of_other_models = parameters - set(kind.models.get(model, ()))
    own = {}
    for name, setting in declared(kind.Settings).items():
        if name in asked and name not in of_other_models:
            own[name] = _typed(asked[name], setting.type)
    return own


def _typed(value: Any, wanted: Any) -> Any:
    """Turn the text of one of --engine-options into its type, leaving any fault to the settings."""
    try:
        return msgspec.convert(value, wanted, strict=False)
    except msgspec.ValidationError:
        return value
