"""The vocabulary and the model behind the operators that add descriptors."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexsieve.core.manifest import fingerprint
from lexsieve.corpus.shard import TaggedShard
from lexsieve.data.readers.vocabulary import read_vocabulary
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.rewriting.operator import Part
from lexsieve.rewriting.resource import Provided
from lexsieve.tagging.tagger import TOKENS_ONLY

if TYPE_CHECKING:
    from lexsieve.descriptors.model import DescriptorModel
    from lexsieve.rewriting.rewriter import Rewriter

Labelled = list[dict[str, str]]  # by document: each descriptor with its label


@dataclass
class Descriptors(Provided):
    settings = ("descriptor_model", "vocabulary")

    vocabulary: Vocabulary
    model: "DescriptorModel | None"

    def __post_init__(self) -> None:
        self.key = fingerprint(self.vocabulary.to_json(), self.model and self.model.key)
        self.needs_tags = self.model is not None and self.model.manifest.tagger != TOKENS_ONLY

    @classmethod
    def of(cls, rewriter: "Rewriter") -> Self:
        model = None
        if rewriter.descriptor_model:
            from lexsieve.descriptors.loading import load_descriptor_model

            model = load_descriptor_model(rewriter.descriptor_model)
        return cls(read_vocabulary(rewriter.vocabulary, language=rewriter.language), model)

    def save(self, folder: Path) -> dict[str, Any]:
        copies = {}
        if self.model:
            copies["descriptor_model"] = "descriptor-model"
            self.model.save(folder / "descriptor-model")
        if self.vocabulary:
            copies["vocabulary"] = "vocabulary.json"
            (folder / "vocabulary.json").write_bytes(self.vocabulary.to_json())
        return copies

    def labelled(self, by_document: Iterable[Iterable[str]]) -> Labelled:
        """Give descriptors their current ids and their labels. One that has no label is its own."""
        known = self.all_known
        return [{name: known.label(name) for name in known.current(names)} for names in by_document]

    @cached_property
    def all_known(self) -> Vocabulary:
        """The model's vocabulary, as far as the one that was given does not take its place."""
        if not self.model:
            return self.vocabulary
        language = (self.vocabulary or self.model.vocabulary).language
        return Vocabulary(self.model.vocabulary.concepts | self.vocabulary.concepts, language)


def assigned_by(model: "DescriptorModel", shard: TaggedShard) -> Labelled:
    from lexsieve.descriptors.assignment import assign_shard

    rows = assign_shard(model, model.policy(), shard)
    return [{each.descriptor: each.label for each in row} for row in rows]


def label_part(shard: TaggedShard, descriptors: Labelled) -> Part:
    """Make the part that adds these descriptors' labels, and keeps none of the text."""
    labels = [" ".join(each.values()) for each in descriptors]
    return Part(np.zeros_like(shard.is_word), added=labels, descriptors=descriptors)
