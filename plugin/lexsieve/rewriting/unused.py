"""Which settings would have no effect on some variants."""

from collections.abc import Collection

from lexsieve.core.unused import Unused
from lexsieve.rewriting.operators import named_operators
from lexsieve.rewriting.resource import Provided, Resource


def unused_without(needed: Collection[type[Resource]]) -> Unused:
    """Name the settings that only the resources outside `needed` read, and the operators that have those."""
    users: dict[type[Provided], list[str]] = {}
    for name, operator in named_operators().items():
        for kind in set(operator.needs).difference(needed):
            if issubclass(kind, Provided):
                users.setdefault(kind, []).append(name)
    return {
        setting: f"unless a variant has {' or '.join(names)}"
        for kind, names in users.items()
        for setting in kind.settings
    }
