"""Finds engines, categories and taggers by name: ours, those registered, and those installed."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Generic, TypeVar

from lexsieve.core.errors import LexsieveError, unknown

Plugin = TypeVar("Plugin")


class Registry(Generic[Plugin]):
    """The plug-ins of one `kind`, which installed packages list as entry points of `lexsieve.GROUP`.

    `built_in` maps our own names to `module:object`. `fold` gives a name its usual case.
    """

    def __init__(
        self,
        kind: str,
        group: str,
        built_in: Mapping[str, str],
        fold: Callable[[str], str] = str.lower,
    ) -> None:
        self._kind, self._group, self._built_in, self._fold = kind, group, built_in, fold
        self.registered: dict[str, Plugin] = {}

    def register(self, name: str, plugin: Plugin) -> None:
        """Add a plug-in to this process alone."""
        self.registered[self._fold(name)] = plugin

    def names(self) -> list[str]:
        return list({**self._built_in, **self._installed, **self.registered})

    def find(self, name: str) -> Plugin | None:
        """Load the plug-in of this name, if there is one."""
        name = self._fold(name)
        if name in self.registered:
            return self.registered[name]
        if not (place := self._built_in.get(name) or self._installed.get(name)):
            return None
        try:
            return resolve_name(place)
        except (ImportError, AttributeError) as error:
            raise LexsieveError(
                f"the {self._kind} {name} could not be loaded from {place} ({error}). "
                "Reinstall the plug-in's package."
            ) from None

    def __getitem__(self, name: str) -> Plugin:
        if (plugin := self.find(name)) is None:
            raise unknown(self._kind, name, self.names())
        return plugin

    @cached_property
    def _installed(self) -> dict[str, str]:
        from importlib.metadata import entry_points

        points = entry_points(group=f"lexsieve.{self._group}")
        return {self._fold(point.name): f"{point.module}:{point.attr}" for point in points}
