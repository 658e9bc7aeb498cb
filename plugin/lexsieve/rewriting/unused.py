"""Which settings would have no effect on some variants."""

from collections.abc import Collection

from lexsieve.core.settings import Mark, declared
from lexsieve.core.unused import Unused
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.operators import named_operators
from lexsieve.rewriting.resource import Provided, Resource
from lexsieve.rewriting.settings import Rewriting

FILES = [name for name, setting in declared(Rewriting).items() if Mark.PATH in setting.notes]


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


def without_unused_files(variant: Variant) -> dict[str, None]:
    """Give the settings that drop a study's models and vocabulary, where this variant has no use for them."""
    unused = unused_without({kind for operator in variant.operators() for kind in operator.needs})
    return {name: None for name in unused if name in FILES}
