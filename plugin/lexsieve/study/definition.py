"""A study's settings, and the TOML file that holds them. Keys are the command line's options."""

import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self, TypeVar, get_origin, get_type_hints

import msgspec

from lexsieve.core.errors import InputError, LexsieveError, unknown
from lexsieve.core.inputs import STDIN, FilePath
from lexsieve.core.paths import is_url
from lexsieve.data.layout import Layout
from lexsieve.engines.settings import EngineSettings
from lexsieve.evaluation.decision import Decision
from lexsieve.io.source import Source

VERSION = 1
MAX_DEPTH = 1_000_000
DEFAULT_VARIANTS = ("FT", "FT+NP", "NP", "N", "JJ", "RB", "VB")
PATH_LISTS = ("documents", "topics", "qrels")
PATHS = ("descriptor_model", "vocabulary", "mapping", "query_template")
Settings = TypeVar("Settings")


@dataclass(frozen=True, kw_only=True)
class Study(Layout, EngineSettings, Decision):
    documents: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    qrels: tuple[str, ...] = ()
    dataset: str | None = None
    topic_fields: tuple[str, ...] = ()  # none means the title, or a dataset's own choice
    topic_columns: tuple[str, ...] = ()
    qrels_columns: tuple[str, ...] = ()
    clean_topics: bool = False
    restrict_qrels: bool = False
    expect_documents: int | None = None
    variants: tuple[str, ...] = DEFAULT_VARIANTS
    controls: bool = False
    query_variant: str | None = None
    fitted: bool = False  # on these topics, by `tune`
    rewrite_fields: tuple[str, ...] = ()
    tagger: str | None = None  # a store's own, or else the built-in one
    descriptor_model: str | None = None
    vocabulary: str | None = None
    engine: tuple[str, ...] = ("lucene",)
    depth: int | None = None

    def hits_per_topic(self, judged: bool) -> int:
        """Without judgements only the top ten is compared, so no more is fetched by default."""
        if self.depth is None:
            return 1000 if judged else 10
        if not 1 <= self.depth <= MAX_DEPTH:
            raise LexsieveError(f"--depth must be from 1 to {MAX_DEPTH:,}, not {self.depth}.")
        return self.depth

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Paths in the file are relative to it."""
        with Source(path) as source:
            text = source.text()
        try:
            values = tomllib.loads(text)
            if values.pop("version", VERSION) != VERSION:
                raise LexsieveError("a newer lexsieve wrote this study. Upgrade lexsieve.")
            study = settings_of(cls, values)
        except (ValueError, RecursionError, LexsieveError) as error:
            raise InputError(path, None, str(error)) from None
        return study.with_paths(lambda name: os.path.normpath(Path(path).resolve().parent / name))

    def to_toml(self, folder: Path) -> str:
        """The text of a study file that will stand in `folder`."""
        study = self.with_paths(lambda name: _relative(name, folder))
        values = {
            name: value
            for name, value in vars(study).items()
            if value is not None and value is not False
        }
        values = {
            name: value for name, value in values.items() if value != () or name == "stopwords"
        }
        own_first = sorted(values.items(), key=lambda item: item[0] not in Study.__annotations__)
        return msgspec.toml.encode({"version": VERSION, **dict(own_first)}).decode()

    def with_paths(self, change: Callable[[str], str]) -> Self:
        paths = {name: change(value) for name in PATHS if (value := getattr(self, name))}
        lists = {
            key: tuple(
                name if name == STDIN or is_url(name) else change(name)
                for name in getattr(self, key)
            )
            for key in PATH_LISTS
        }
        return replace(self, **lists, **paths)  # type: ignore[arg-type]

    def part(self, kind: type[Settings]) -> Settings:
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})  # type: ignore[arg-type]


def settings_of(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Check settings from a file or a caller. A single item may stand for a list of one."""
    types = get_type_hints(kind)
    plain = {}
    for name, value in values.items():
        if name not in types:
            raise unknown("setting", name, types)
        plain[name] = msgspec.to_builtins(value, enc_hook=str)
        if get_origin(types[name]) is tuple and not isinstance(plain[name], list | tuple):
            plain[name] = [] if value is None else [plain[name]]
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        raise LexsieveError(f"bad setting: {str(error).replace('$.', '')}. Correct it.") from None


def _relative(name: str, folder: Path) -> str:
    path = Path(name).resolve()
    same_drive = path.drive == folder.resolve().drive
    return Path(os.path.relpath(path, folder.resolve()) if same_drive else path).as_posix()


def study_of(
    documents: FilePath | list[FilePath] | Study | None, settings: dict[str, Any]
) -> Study:
    """From documents, or from a Study or study file that the settings override."""
    paths = documents if isinstance(documents, list | tuple) else [documents] if documents else []
    if len(paths) == 1 and (isinstance(paths[0], Study) or str(paths[0]).lower().endswith(".toml")):
        base = paths[0] if isinstance(paths[0], Study) else Study.load(paths[0])
        return settings_of(Study, vars(base) | settings)
    return settings_of(Study, {"documents": paths, **settings})


DEFAULT_OUT = "lexsieve-out"
