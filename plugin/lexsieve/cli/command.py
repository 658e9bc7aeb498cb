"""Describes a command to cyclopts, from the settings that it takes."""

from collections.abc import Callable, Sequence
from dataclasses import MISSING, field, make_dataclass
from typing import Annotated, Any, NamedTuple

from cyclopts import Group, Parameter, Token

from lexsieve.core.settings import Declared, Mark, Option, Purpose, declared, option_name

Main = Callable[..., None]


class Command(NamedTuple):
    main: Main  # gets the settings that were given, and its docstring is the help
    settings: Sequence[type]
    positional: Sequence[str]
    required: Sequence[str]

    def typed_settings(self) -> type:
        """Make the one dataclass of all its settings, which cyclopts reads."""
        settings = {name: each for kind in self.settings for name, each in declared(kind).items()}
        groups: dict[Purpose, Group] = {}
        fields = []
        for name in dict.fromkeys([*self.positional, *settings]):
            setting = settings[name]
            if (option := setting.option) and Mark.NOT_TYPED not in setting.notes:
                group = groups.setdefault(
                    option.purpose, Group(option.purpose.heading, sort_key=option.purpose.place)
                )
                parameter = _parameter(name, setting, option, group)
                fields.append(self._field(name, setting, parameter))
        return make_dataclass(
            "Settings",
            fields,
            namespace={"__doc__": self.main.__doc__, "main": staticmethod(self.main)},
            repr=False,
            eq=False,
        )

    def _field(self, name: str, setting: Declared, parameter: Parameter) -> tuple[str, Any, Any]:
        kind, default = setting.type, MISSING if name in self.required else setting.default
        if isinstance(default, dict):  # which a dataclass refuses as a default
            kind, default = kind | None, None
        is_option = name not in self.positional
        return name, Annotated[kind, parameter], field(default=default, kw_only=is_option)


def command(
    *settings: type, positional: Sequence[str] = (), required: Sequence[str] = ()
) -> Callable[[Main], Command]:
    """Make a function the command that takes these classes' settings.

    All are options but the `positional` ones. `required` names those whose default it does not take.
    """
    return lambda main: Command(main, settings, positional, required)


def _parameter(name: str, setting: Declared, option: Option, group: Group) -> Parameter:
    def convert(_: type, tokens: Sequence[Token]) -> Any:
        assert option.parse
        return option.parse([token.value for token in tokens])

    default = setting.default
    return Parameter(
        name=option.flags or None,
        help=option.help,
        metavar=option.metavar,
        group=group,
        converter=convert if option.parse else None,
        negative="--no-" + option_name(name).removeprefix("--") if default is True else (),
        show_default=isinstance(default, str | int | float) and not isinstance(default, bool),
        # A value is only ever text, never JSON.
        json_list=False,
        json_dict=False,
    )
