"""GOLD: the labels of a document's own descriptors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lexsieve.rewriting.descriptors import Descriptors, label_part
from lexsieve.rewriting.operator import Operator, Part

if TYPE_CHECKING:
    from lexsieve.rewriting.rewritten import Rewritten


@dataclass(frozen=True)
class Gold(Operator):
    name = "GOLD"
    needs = (Descriptors,)
    adds_text = reads_descriptors = True

    def parts(self, text: "Rewritten") -> list[Part]:
        own = text.resource(Descriptors).labelled(text.shard.catalogue.descriptors)
        return [label_part(text.shard, own)]
