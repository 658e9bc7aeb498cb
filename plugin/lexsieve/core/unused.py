"""Refuses an option that would have no effect."""

from collections.abc import Mapping

from lexsieve.core.errors import LexsieveError

Unused = dict[str, str]  # each option that has no effect, and why


def refuse_unused(given: Mapping[str, object], unused: Unused) -> None:
    """`given` has the options as the caller gave them. None, False and () stand for not given."""
    for name, value in given.items():
        if name in unused and value is not False and value not in (None, (), []):
            option = "--docs" if name == "documents" else "--" + name.replace("_", "-")
            raise LexsieveError(f"{option} has no effect {unused[name]}. Leave it out.")


def unless(applies: object, reason: str, *names: str) -> Unused:
    """These options, each with the reason why it has no effect, or none if they apply."""
    return {} if applies else dict.fromkeys(names, reason)
