"""Settings that are declared once, each as a dataclass field with its type, default and help.

The command line, the study file, the Python keywords and the cache keys all follow from those.
"""

import inspect
import math
import shlex
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import Enum, auto
from functools import cache
from os import PathLike
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    NamedTuple,
    ParamSpec,
    Self,
    TypeVar,
    get_args,
    get_origin,
)

import msgspec

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.inputs import STDIN, InMemory, as_inputs
from lexsieve.core.paths import is_url

Given = Mapping[str, Any]  # the arguments that a caller gave, as opposed to defaults
Part = TypeVar("Part", bound="Settings")
Keywords = ParamSpec("Keywords")
Result = TypeVar("Result")


class Mark(Enum):
    PATHS = auto()  # files, or data in memory. In a settings file, paths are relative to it
    PATH = auto()  # one file or folder
    OBJECT = auto()  # what would be loaded from that path may stand in its place
    NOT_TYPED = auto()  # lexsieve sets it, so the command line does not offer it
    NOT_ANALYSIS = auto()  # an engine's setting that no Rewriter needs
    SEARCH_ONLY = auto()  # a change needs a new run, but no new index


class Between(NamedTuple):
    low: float
    high: float = math.inf


if TYPE_CHECKING:  # a caller may give more than the command line or a study file can
    Files = Any  # what `core.inputs.as_inputs` takes, and once checked, what it gives
    File = Any  # a path, and once checked, its text
else:
    Files = Annotated[tuple[str, ...], Mark.PATHS]
    File = Annotated[str | None, Mark.PATH]


class Option(NamedTuple):
    """How a setting is explained, and how the command line takes it."""

    purpose: "Purpose"
    help: str
    metavar: str | None = None
    flags: tuple[str, ...] = ()  # where they are not simply its name
    parse: Callable[[list[str]], Any] | None = None  # from the words of all its uses


class Purpose(NamedTuple):
    """A heading of `--help`. Calling it describes one setting under that heading."""

    heading: str
    place: int

    def __call__(self, help: str, metavar: str | None = None, **details: Any) -> Option:
        return Option(self, help, metavar, **details)

    def names(self, help: str) -> Option:
        """Describe a list, which the command line separates by commas."""
        return self(help, "A,B", parse=_comma_separated)

    def whole(self, help: str) -> Option:
        """Describe a whole number, which the command line would otherwise round to one."""
        return self(help, "N", parse=lambda words: int(words[0]))

    def share(self, help: str) -> Option:
        """Describe a fraction, which the command line also takes as a percentage."""
        return self(help, "SHARE", parse=_share)


INPUT = Purpose("Input", 1)
VARIANTS = Purpose("Variants", 2)
DESCRIPTORS = Purpose("Descriptors", 3)
MEASURES = Purpose("Measures, verdict and gate", 4)
OUTPUT = Purpose("Output", 5)
ENGINE = Purpose("Engine", 6)
LAYOUT = Purpose("How files are read", 7)
TAGGING = Purpose("Tagging and workers", 8)


def _comma_separated(words: list[str]) -> list[str]:
    return [name.strip() for word in words for name in word.split(",")]


def _share(words: list[str]) -> float:
    (text,) = words
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


class Declared(NamedTuple):
    """One setting's annotation, taken apart."""

    type: Any
    notes: tuple[Any, ...]
    default: Any

    @property
    def option(self) -> Option | None:
        return next((note for note in reversed(self.notes) if isinstance(note, Option)), None)


def declared(kind: type) -> dict[str, Declared]:
    """Give the settings of a class, by name."""
    return _declared(kind)


@cache
def _declared(kind: Any) -> dict[str, Declared]:
    found = {}
    for field in filter(lambda field: field.init, fields(kind)):
        is_annotated = get_origin(field.type) is Annotated
        own_type, *notes = get_args(field.type) if is_annotated else [field.type]
        default = field.default_factory() if callable(field.default_factory) else field.default
        found[field.name] = Declared(own_type, tuple(notes), default)
    return found


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Checks its fields against their annotations. One item may stand for a list of one."""

    def __post_init__(self) -> None:
        for name, setting in declared(type(self)).items():
            if (value := getattr(self, name)) is not setting.default:
                object.__setattr__(self, name, _checked(name, value, setting))

    @classmethod
    def of(cls, values: Given) -> Self:
        """Build the settings from names that may be misspelt."""
        _check_names(cls, values)
        return cls(**values)

    def values(self, *without: Mark) -> dict[str, Any]:
        """Give the settings by name, leaving out any that have one of these marks."""
        return {
            name: getattr(self, name)
            for name, setting in declared(type(self)).items()
            if not any(mark in setting.notes for mark in without)
        }

    def changed(self) -> dict[str, Any]:
        """Give the settings that differ from their defaults."""
        settings = declared(type(self))
        return {
            name: value for name, value in self.values().items() if value != settings[name].default
        }

    def among(self, given: Given, kind: type) -> dict[str, Any]:
        """Give the settings that the caller gave a value, as far as another class has them too."""
        names = [
            name for name, value in given.items() if value is not None and name in declared(kind)
        ]
        return {name: getattr(self, name) for name in names}

    def command_line(self) -> str:
        """Write the settings that differ from their defaults as a command's arguments."""
        words, positional = [], next(iter(inspect.signature(type(self)).parameters))
        for name, value in sorted(self.changed().items(), key=lambda item: item[0] != positional):
            option = [] if name == positional else [option_name(name, type(self))]
            for item in value if isinstance(value, tuple) else [value]:
                shown = "DATA" if isinstance(item, InMemory) else str(item)
                words += option if item is True else [*option, shown]
        return shlex.join(words)

    def part(self, kind: type[Part], **changes: Any) -> Part:
        """Build settings of another class from those of the same names here."""
        shared = {name: value for name, value in self.values().items() if name in declared(kind)}
        return kind(**shared | changes)


def changed_paths(kind: type, values: Given, change: Callable[[str], str]) -> dict[str, Any]:
    """Give these values of a class's settings, with a change applied to every local path."""

    def moved(item: Any) -> Any:
        return (
            change(item) if isinstance(item, str) and item != STDIN and not is_url(item) else item
        )

    settings, changed = declared(kind), dict(values)
    for name, value in values.items():
        if Mark.PATHS in settings[name].notes:
            changed[name] = tuple(map(moved, value))
        elif Mark.PATH in settings[name].notes:
            changed[name] = moved(value)
    return changed


def option_name(setting: str, kind: type | None = None) -> str:
    """Give a setting's name on the command line. Its class knows of any that is irregular."""
    option = declared(kind)[setting].option if kind else None
    return option.flags[0] if option and option.flags else "--" + setting.replace("_", "-")


def _check_names(kind: type, names: Iterable[str]) -> None:
    for name in names:
        if name not in declared(kind):
            raise unknown("setting", name, declared(kind))


def _checked(name: str, value: Any, setting: Declared) -> Any:
    if Mark.PATHS in setting.notes:
        return as_inputs(value)
    if Mark.PATH in setting.notes:
        return _checked_path(name, value, setting)
    is_list = any(get_origin(each) is Sequence for each in (setting.type, *get_args(setting.type)))
    if is_list and value is None:
        return setting.default
    if is_list:
        is_single = isinstance(value, str) or not isinstance(value, Iterable)
        value = [value] if is_single else list(value)
    try:
        value = msgspec.convert(msgspec.to_builtins(value, enc_hook=_plain), setting.type)
    except msgspec.ValidationError as error:
        raise LexsieveError(f"the setting {name} has the wrong type: {error}.") from None
    for bounds in setting.notes:
        if isinstance(bounds, Between) and isinstance(value, int | float):
            _check_range(name, value, bounds)
    return tuple(value) if is_list else value


def _checked_path(name: str, value: Any, setting: Declared) -> Any:
    if isinstance(value, str | PathLike):
        return str(value)
    if value is None or Mark.OBJECT not in setting.notes:
        raise LexsieveError(f"the setting {name} must be a path, not {type(value).__name__}.")
    return value


def _plain(value: Any) -> Any:
    """Turn a numpy number into Python's, and a measure or a path into its name."""
    return value.item() if hasattr(value, "dtype") else str(value)


def _check_range(name: str, value: float, bounds: Between) -> None:
    if not (bounds.low <= value <= bounds.high and math.isfinite(value)):
        span = (
            f"from {bounds.low:,} to {bounds.high:,}"
            if bounds.high < math.inf
            else f"{bounds.low:,} or more"
        )
        raise LexsieveError(f"{option_name(name)} must be {span}, not {value}.")


def takes(
    arguments: Callable[Keywords, Part],
) -> Callable[[Callable[[Part, Given], Result]], Callable[Keywords, Result]]:
    """Make a public call whose parameters, for editors and for `help`, are a class's settings.

    The function gets them checked, and also as the caller gave them.
    """
    kind: Any = arguments
    settings, signature = declared(kind), inspect.signature(arguments)

    def decorate(function: Callable[[Part, Given], Result]) -> Callable[Keywords, Result]:
        def call(*args: Keywords.args, **kwargs: Keywords.kwargs) -> Result:
            _check_names(kind, kwargs)
            given = signature.bind(*args, **kwargs).arguments
            return function(arguments(*args, **kwargs), given)

        for attribute in ("__name__", "__qualname__", "__module__"):
            setattr(call, attribute, getattr(function, attribute))
        call.__doc__ = f"{inspect.getdoc(function)}\n\n{arguments_section(kind)}"
        plain = [
            each.replace(annotation=settings[name].type)
            for name, each in signature.parameters.items()
        ]
        returned = function.__annotations__["return"]
        vars(call)["__signature__"] = inspect.Signature(plain, return_annotation=returned)
        return call

    return decorate


def arguments_section(kind: type) -> str:
    """Write the part of a docstring that lists a class's settings."""
    options = {name: declared(kind)[name].option for name in inspect.signature(kind).parameters}
    lines = [f"{name}: {option.help}" for name, option in options.items() if option]
    return "Args:\n" + textwrap.indent("\n".join(lines), "    ")
