"""LIVE: a team's own index, searched as it is."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lexsieve.core.errors import LexsieveError
from lexsieve.rewriting.operator import Operator, Part

if TYPE_CHECKING:
    from lexsieve.rewriting.rewritten import Rewritten


@dataclass(frozen=True)
class Live(Operator):
    name = "LIVE"
    is_live = True

    def parts(self, text: "Rewritten") -> list[Part]:
        raise LexsieveError(
            f"{self.name} stands for an existing index, and has no text to rewrite. Use FT."
        )
