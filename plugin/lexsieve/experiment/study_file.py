"""A study as a TOML file. Its paths are relative to the file."""

import json
import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from lexsieve.core.errors import InputError, LexsieveError
from lexsieve.core.inputs import FilePath, InMemory
from lexsieve.core.progress import log
from lexsieve.core.settings import Given, changed_paths, declared
from lexsieve.data.layout import Layout
from lexsieve.engines.models import parts_of
from lexsieve.engines.registry import models_of
from lexsieve.experiment.study import Study, TestCollection
from lexsieve.io.source import Source

STUDY_FILE = "study.toml"
VERSION = 2


def is_study_file(item: Any) -> bool:
    return isinstance(item, str | Path) and str(item).lower().endswith(".toml")


def study_of(arguments: TestCollection, given: Given) -> Study:
    """Make the study of a call. Where its documents are a study or its file, the call overrides that."""
    only: Any = arguments.documents[0] if len(arguments.documents) == 1 else None
    if isinstance(only, InMemory) and isinstance(only.data, Study):
        return overridden(only.data, arguments, given)
    if is_study_file(only):
        return overridden(read_study(only), arguments, given)
    return arguments.part(Study)


def overridden(base: Study, arguments: TestCollection, given: Given) -> Study:
    """Change a study by the arguments that a caller gave."""
    names = (given.keys() & declared(Study).keys()) - {"documents"}
    changes = {name: getattr(arguments, name) for name in names}
    if "topic_fields" in changes:
        changes.setdefault("compare_topic_fields", ())
    if base.key_model and "query_variant" in changes:  # it is then the caller's, for every variant
        changes.setdefault("fitted", False)
    if changes.get("from_index"):
        changes |= Layout().values() | {"documents": (), "dataset": None} | changes
    changes["engine_options"] = base.engine_options | changes.get("engine_options", {})
    return replace(base, **changes)


def read_study(path: FilePath) -> Study:
    with Source(path) as source:
        text = source.text()
    folder = Path(path).resolve().parent
    try:
        values = tomllib.loads(text)
        if (version := values.pop("version", 1)) not in (1, VERSION):
            raise LexsieveError("a newer lexsieve wrote this study. Upgrade lexsieve.")
        study = Study.of(values)
        if version == 1 and isinstance(values.get("model"), str):
            study = _with_one_model_each(study, path)
    except (ValueError, RecursionError, LexsieveError) as error:
        raise InputError(path, None, str(error)) from None
    return Study(
        **changed_paths(Study, study.values(), lambda name: os.path.normpath(folder / name))
    )


def _with_one_model_each(study: Study, path: FilePath) -> Study:
    """Keep the meaning of version 1, in which each engine ran the first model that it had."""
    pairs = models_of(study)
    firsts = {kind: name for (kind, _), name in reversed(pairs.items())}
    has_newer_model = any(parts_of(model)[1] for _, model in pairs)
    if len(firsts) == len(pairs) or has_newer_model:
        return study
    log.warning(
        "%s has version 1's form of `model`, in which each engine runs only its first. To run all, write %s.",
        path,
        f"model = {json.dumps(list(dict.fromkeys(pairs.values())))}",
    )
    own = [f"{kind.name}:{name}" for kind, name in reversed(firsts.items())]
    return replace(study, model=own if own[1:] else list(firsts.values()))


def study_text(study: Study, folder: Path) -> str:
    """Write the text of a study file that will stand in `folder`."""
    values = changed_paths(Study, study.changed(), lambda name: _relative(name, folder))
    inputs_first = {
        name: values[name] for name in ("documents", "topics", "qrels") if name in values
    }
    return msgspec.toml.encode(
        {"version": VERSION, **inputs_first, "variants": study.variants, **values}
    ).decode()


def _relative(name: str, folder: Path) -> str:
    path = Path(name).resolve()
    same_drive = path.drive == folder.resolve().drive
    return Path(os.path.relpath(path, folder.resolve()) if same_drive else path).as_posix()
