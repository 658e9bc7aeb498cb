"""Sets up a study's engines. Each gets the settings that apply to it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import psutil

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.engines.base import Engine
from lexsieve.engines.registry import engine_class
from lexsieve.engines.settings import RANGES, EngineSettings
from lexsieve.study.definition import Study

if TYPE_CHECKING:
    from lexsieve.corpus.store import Store

PARTICULAR = (*RANGES, "url", "mapping", "query_template")


@contextmanager
def started(study: Study) -> Iterator[list[Engine]]:
    """Java takes seconds to start, so this comes before all other work."""
    with ExitStack() as stack:
        engines = [stack.enter_context(engine) for engine in engines_of(study)]
        for engine in engines:
            engine.start()
        yield engines


def check_memory(engines: list[Engine], store: "Store", indexes_at_once: int) -> None:
    for engine in engines:
        each = engine.memory_per_byte and engine.memory_per_byte * store.text_bytes()
        needed, total = each * indexes_at_once, psutil.virtual_memory().total
        if needed > total:
            remedy = f"Give --workers {total // each}" if each <= total else "Use another --engine"
            raise LexsieveError(
                f"{engine.name} holds its indexes in memory, and would need {needed / 1e9:,.1f} GB of this "
                f"machine's {total / 1e9:,.1f}. {remedy}."
            )


def engines_of(study: Study) -> list[Engine]:
    names = dict.fromkeys(
        name.strip().lower() for names in study.engine for name in names.split(",")
    )
    classes = [engine_class(name) for name in names]
    settings = study.part(EngineSettings)
    if not classes:
        raise LexsieveError("no engine. Give --engine.")
    models = [name.strip() for name in study.model.split(",")] if study.model else []
    for model in models:
        if not any(kind.find_model(model) for kind in classes):
            raise unknown("model", model, [name for kind in classes for name in kind.models])
    chosen = [
        next(filter(None, map(kind.find_model, models)), next(iter(kind.models)))
        for kind in classes
    ]
    for model in models:
        if not any(
            kind.find_model(model) == own for kind, own in zip(classes, chosen, strict=True)
        ):
            raise LexsieveError(
                f"each engine runs one --model, so {model} would not be run. Leave it out."
            )
    taken = [
        {*kind.models.get(model, ()), *kind.options}
        for kind, model in zip(classes, chosen, strict=True)
    ]
    for name in PARTICULAR:
        if getattr(settings, name) is not None and not any(name in each for each in taken):
            owners = " or ".join(
                f"{kind.name}'s {model}" for kind, model in zip(classes, chosen, strict=True)
            )
            raise LexsieveError(
                f"{owners} has no {name}. Leave out --{name.replace('_', '-')}, or choose another --engine."
            )
    return [
        kind(replace(settings, model=model, **dict.fromkeys(set(PARTICULAR) - own)))
        for kind, model, own in zip(classes, chosen, taken, strict=True)
    ]
