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
from lexsieve.engines.models import CROSS_VALIDATED, parts_of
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
            f"The search engines: {', '.join(BUILT_IN)}, or a plug-in. The default is lucene."
        ),
    ] = (DEFAULT_ENGINE,)


@dataclass(frozen=True, kw_only=True)
class _Models(Settings):
    model: Annotated[
        Sequence[str],
        ENGINE.names(
            "One or more ranking models, such as bm25,qld,bm25+rm3,sdm. "
            "Each model runs on every chosen engine that supports it."
        ),
    ] = ()


@dataclass(frozen=True, kw_only=True)
class EngineChoice(EngineOptions, _Models, OpenSearchSettings, LuceneSettings, _Engines):
    """One or more engines and models, and the settings of them all."""


def engines_of(choice: EngineChoice) -> list["Engine"]:
    """Make an engine for each chosen pair of engine and model. An unused setting is refused."""
    pairs = models_of(choice)
    asked = choice.part(EngineChoice, model=None, engine=None, engine_options={}).changed()
    for key, value in choice.engine_options.items():
        name = key.replace("-", "_")
        if name == "model" or asked.setdefault(name, value) != value:
            raise LexsieveError(
                f"{option_name(name)} is an option of its own. Use that option instead of --engine-options."
            )
    taken = {pair: _own(*pair, asked) for pair in pairs}
    for name in asked:
        if not any(name in own for own in taken.values()):
            owners = " or ".join(f"{kind.name}'s {model}" for kind, model in pairs)
            option = (
                option_name(name) if name in declared(EngineChoice) else f"--engine-options.{name}"
            )
            raise LexsieveError(
                f"{owners} has no {name} to set. Leave out {option}, or choose another --engine or --model."
            )
    engines = [
        kind(kind.Settings(**taken[kind, model] | {"model": spelling}))
        for (kind, model), spelling in pairs.items()
    ]
    for engine in engines:
        engine.share_indexes([other for other in engines if other.name == engine.name])
    return engines


def models_of(choice: EngineChoice) -> dict[tuple[type["Engine"], str], str]:
    """Give each chosen engine with each of the named models that it has, and the user's spelling of it.

    An engine that has none of them takes its default. `terrier:DPH` names a model for one engine.
    """
    kinds = list(dict.fromkeys(_engine_class(name.lower()) for name in _split(choice.engine)))
    if not kinds:
        raise LexsieveError("no engine. Give --engine.")
    chosen: dict[type[Engine], dict[str, str]] = {kind: {} for kind in kinds}
    for name in _split(choice.model):
        engine, _, spelling = name.replace(" ", "").rpartition(":")
        own = [kind for kind in kinds if engine.lower() in ("", kind.name)]
        if not own:
            raise LexsieveError(f"--model {name} is for {engine}. Add {engine} to --engine.")
        found = {kind: model for kind in own if (model := kind.find_model(spelling))}
        if not found:
            error = unknown("model", spelling, [model for kind in own for model in kind.models])
            raise LexsieveError(f"{error} Another --engine has other models.")
        for kind, model in found.items():
            chosen[kind].setdefault(model, spelling)
    for kind in (kind for kind in kinds if not chosen[kind]):
        default = next(iter(kind.models))
        chosen[kind][default] = default
    return {(kind, model): name for kind, own in chosen.items() for model, name in own.items()}


@contextmanager
def started(choice: EngineChoice, running: Sequence["Engine"] = ()) -> Iterator[list["Engine"]]:
    """Start the chosen engines, and close them afterwards. Java goes on starting meanwhile.

    Where they can, they share processes with each other and with the `running` ones.
    """
    with ExitStack() as stack:
        engines = [stack.enter_context(engine) for engine in engines_of(choice)]
        for place, engine in enumerate(engines):
            for other in [*running, *engines[:place]]:
                engine.borrow_from(other)
            engine.start()
        yield engines


def _split(names: Sequence[str]) -> list[str]:
    return [name.strip() for each in names for name in each.split(",") if name.strip()]


def _engine_class(name: str) -> type["Engine"]:
    kind = ENGINES[name]
    if getattr(kind, "name", "").lower() != name:
        raise LexsieveError(
            f"the plug-in {name} is not an Engine of that name. "
            "Give the entry point and the Engine class the same name."
        )
    return kind


def _own(kind: type["Engine"], model: str, asked: Given) -> dict[str, Any]:
    """Pick the settings that an engine has, without the parameters of its other models."""
    parameters = {name for each in kind.models.values() for name in each}
    is_learnt = parts_of(model)[1] == CROSS_VALIDATED
    of_other_models = parameters - set(() if is_learnt else kind.models.get(model, ()))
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
