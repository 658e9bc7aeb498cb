"""The operators of the expression language, one to a file."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from lexsieve.rewriting.operator import Operator


@cache
def named_operators() -> dict[str, type[Operator]]:
    """Find the operators in this folder that have a name of their own."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    classes = (
        each for module in modules for each in vars(module).values() if isinstance(each, type)
    )
    return {
        each.name: each for each in classes if issubclass(each, Operator) and "name" in vars(each)
    }
