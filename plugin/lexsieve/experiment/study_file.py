"""A study as a TOML file. Its paths are relative to the file."""

import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from lexsieve.core.errors import InputError, LexsieveError
from lexsieve.core.inputs import FilePath, InMemory
from lexsieve.core.settings import Given, changed_paths, declared
from lexsieve.data.layout import Layout
from lexsieve.experiment.study import Study, TestCollection
from lexsieve.io.source import Source

STUDY_FILE = "study.toml"
VERSION = 1


def study_of(arguments: TestCollection, given: Given) -> Study:
    """Make the study of a call. Where its documents are a study or its file, the call overrides that."""
    only: Any = arguments.documents[0] if len(arguments.documents) == 1 else None
    if isinstance(only, InMemory) and isinstance(only.data, Study):
        base = only.data
    elif isinstance(only, str) and only.lower().endswith(".toml"):
        base = read_study(only)
    else:
        return arguments.part(Study)
    overridden = (given.keys() & declared(Study).keys()) - {"documents"}
    changes = {name: getattr(arguments, name) for name in overridden}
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
        if values.pop("version", VERSION) != VERSION:
            raise LexsieveError("a newer lexsieve wrote this study. Upgrade lexsieve.")
        study = Study.of(values)
    except (ValueError, RecursionError, LexsieveError) as error:
        raise InputError(path, None, str(error)) from None
    return Study(
        **changed_paths(Study, study.values(), lambda name: os.path.normpath(folder / name))
    )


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
