"""DESC: the labels of the descriptors that a model assigns."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from lexsieve.core.manifest import fingerprint
from lexsieve.core.workers import worker_count
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import Shard, TaggedShard
from lexsieve.rewriting.descriptors import Descriptors, assigned_by, label_part
from lexsieve.rewriting.operator import Operator, Part
from lexsieve.rewriting.resource import Learnt

if TYPE_CHECKING:
    from lexsieve.descriptors.model import DescriptorModel
    from lexsieve.rewriting.rewriter import Rewriter
    from lexsieve.rewriting.rewritten import Rewritten

HELD_OUT, MODEL = "held-out.json", "model"


@dataclass
class CrossFitted(Learnt):
    """Descriptors learnt from the collection itself, where no model is given.

    Each of its documents keeps those from a model that never saw its labels. Any other document
    gets those of a model of the whole collection.
    """

    name = "cross-fitted"
    meaning = "a descriptor model"
    reads_descriptors = True
    is_portable = False

    held_out: dict[str, list[str]]  # by the key of a document's id and text
    model: "DescriptorModel"

    @classmethod
    def is_needed(cls, rewriter: "Rewriter") -> bool:
        return not rewriter.descriptor_model

    @classmethod
    def inputs(cls, rewriter: "Rewriter") -> Any:
        return rewriter.resource(Descriptors).key

    @classmethod
    def learn(cls, corpus: Corpus, rewriter: "Rewriter") -> Self:
        from lexsieve.descriptors.settings import Recipe
        from lexsieve.descriptors.training import Trainer, tagger_for
        from lexsieve.descriptors.training_set import TrainingSet

        vocabulary = rewriter.resource(Descriptors).vocabulary
        trainer = Trainer(
            TrainingSet.of(corpus), vocabulary, Recipe(), worker_count(corpus.workers)
        )
        keys = (key for shard in corpus.text_shards() for key in _document_keys(shard))
        held_out = dict(zip(keys, trainer.cross_fitted(), strict=True))
        return cls(held_out, trainer.model(tagger_for(Recipe(), None)))

    def save(self, folder: Path) -> None:
        (folder / HELD_OUT).write_bytes(msgspec.json.encode(self.held_out))
        self.model.save(folder / MODEL)

    @classmethod
    def load(cls, folder: Path) -> Self:
        from lexsieve.descriptors.model import DescriptorModel

        held_out = msgspec.json.decode((folder / HELD_OUT).read_bytes())
        return cls(held_out, DescriptorModel.load(folder / MODEL))

    def descriptors(self, shard: TaggedShard) -> list[list[str]]:
        keys = _document_keys(shard)
        if all(key in self.held_out for key in keys):
            return [self.held_out[key] for key in keys]
        assigned = zip(keys, assigned_by(self.model, shard), strict=True)
        return [self.held_out.get(key, list(new)) for key, new in assigned]


def _document_keys(shard: Shard) -> list[str]:
    return [fingerprint(document.id, document.text) for document in shard.documents()]


@dataclass(frozen=True)
class Desc(Operator):
    name = "DESC"
    needs = (Descriptors, CrossFitted)
    adds_text = True

    def parts(self, text: "Rewritten") -> list[Part]:
        given = text.resource(Descriptors)
        if given.model:
            return [label_part(text.shard, assigned_by(given.model, text.shard))]
        learnt = text.resource(CrossFitted).descriptors(text.shard)
        return [label_part(text.shard, given.labelled(learnt))]
