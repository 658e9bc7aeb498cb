"""How documents are tagged, and where the work is done."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import TAGGING, Between, Settings


def _count_or_address(words: list[str]) -> int | str:
    (text,) = words
    return text if ":" in text else int(text)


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
            "The number of cores to use (by default all, up to 8), or the address of a Dask scheduler.",
            "N|ADDRESS",
            flags=("--workers", "--scheduler"),
            parse=_count_or_address,
        ),
        Between(1),
    ] = None
