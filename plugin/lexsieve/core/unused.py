"""Refuses an option that would have no effect."""

from lexsieve.core.errors import LexsieveError
from lexsieve.core.settings import Given, option_name

Unused = dict[str, str]  # each option that has no effect, and why


def refuse_unused(given: Given, unused: Unused, kind: type | None = None) -> None:
    """Refuse any of the `given` settings of the class `kind` that is unused. An empty one is not given."""
    for name, value in given.items():
        is_empty = (
            value is None or value is False or (isinstance(value, list | tuple) and not value)
        )
        if name in unused and not is_empty:
            option = option_name(name, kind)
            raise LexsieveError(f"{option} has no effect {unused[name]}. Remove the option.")


def unless(applies: object, reason: str, *names: str) -> Unused:
    """These options, each with the reason why it has no effect, or none if they apply."""
    return {} if applies else dict.fromkeys(names, reason)
