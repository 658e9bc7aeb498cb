"""How documents are tagged, and where the work is done."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Token

from lexsieve.core.settings import TAGGING, Between, Settings


def _count_or_address(_: type, tokens: Sequence[Token]) -> int | str:
    return tokens[0].value if tokens[0].keyword == "--scheduler" else int(tokens[0].value)


@dataclass(frozen=True, kw_only=True)
class Tagging(Settings):
    tagger: Annotated[
        str | None,
        TAGGING("A spaCy pipeline or a plug-in to use instead of the built-in tagger.", "NAME"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Parallel(Settings):
    workers: Annotated[
        int | str | None,
        TAGGING(
            "How many cores to use (by default all, up to 8), or the address of a Dask scheduler.",
            "N|ADDRESS",
            name=["--workers", "--scheduler"],
            converter=_count_or_address,
        ),
        Between(1),
    ] = None
