"""Local paths and fsspec URLs behind one interface."""

from os import PathLike
from pathlib import Path
from typing import cast

from lexsieve.core.errors import InputError


def is_url(name: str | PathLike[str]) -> bool:
    return "://" in str(name)


def as_path(name: str | PathLike[str]) -> Path:
    if not is_url(name):
        return Path(name)
    try:
        from upath import UPath

        path = UPath(str(name))
        path.fs  # noqa: B018  # finds the package for this kind of URL
    except (ImportError, ValueError) as error:
        raise InputError(
            name,
            None,
            f"{error}. A URL needs universal-pathlib and its fsspec package: pip install them.",
        ) from None
    return cast(Path, path)
