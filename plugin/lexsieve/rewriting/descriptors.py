"""The vocabulary and the model behind the operators that add descriptors."""

import csv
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
        self.key = fingerprint(self.vocabulary, self.model and self.model.key)
        self.needs_tags = self.model is not None and self.model.manifest.tagger != TOKENS_ONLY

    @classmethod
    def of(cls, rewriter: "Rewriter") -> Self:
        model = None
        if rewriter.descriptor_model:
            from lexsieve.descriptors.loading import load_descriptor_model

            model = load_descriptor_model(rewriter.descriptor_model)
        return cls(read_vocabulary(rewriter.vocabulary), model)

    def save(self, folder: Path) -> dict[str, Any]:
        copies = {}
        if self.model:
            copies["descriptor_model"] = "descriptor-model"
            self.model.save(folder / "descriptor-model")
        if self.vocabulary:
            copies["vocabulary"] = "vocabulary.csv"
            rows = ((name, label) for name, labels in self.vocabulary.items() for label in labels)
            with (folder / "vocabulary.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("uri", "label"), *rows])
        return copies

    def labelled(self, by_document: Iterable[Iterable[str]]) -> Labelled:
        """Look up the labels of descriptors. One that has none is its own."""
        return [{name: self._labels.get(name, name) for name in names} for names in by_document]

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = {}
        if self.model:
            labels = dict(
                zip(self.model.manifest.descriptors, self.model.manifest.labels, strict=True)
            )
        return labels | {name: own[0] for name, own in self.vocabulary.items()}


def assigned_by(model: "DescriptorModel", shard: TaggedShard) -> Labelled:
    from lexsieve.descriptors.assignment import assign_shard

    rows = assign_shard(model, model.policy(), shard)
    return [{each.descriptor: each.label for each in row} for row in rows]


def label_part(shard: TaggedShard, descriptors: Labelled) -> Part:
    """Make the part that adds these descriptors' labels, and keeps none of the text."""
    labels = [" ".join(each.values()) for each in descriptors]
    return Part(np.zeros_like(shard.is_word), added=labels, descriptors=descriptors)
