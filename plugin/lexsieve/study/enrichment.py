"""Supplies the descriptors behind GOLD and DESC."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from lexsieve.core.errors import LexsieveError
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import fingerprint
from lexsieve.core.workers import Workers, worker_count
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.store import Store
from lexsieve.data.readers.vocabulary import read_vocabulary
from lexsieve.rewriting.context import Labelled
from lexsieve.rewriting.expression import Variant
from lexsieve.tagging.tagger import TOKENS_ONLY

_LEARNING = threading.Lock()


class Descriptors:
    """DESC comes from a model, or else from the collection itself, by cross-fitting."""

    def __init__(
        self, model: Any = None, vocabulary: FilePath | None = None, workers: Workers = None
    ) -> None:
        self._vocabulary, self._workers = read_vocabulary(vocabulary), workers
        self._learns_from: Store | None = None
        self.model = None
        if model:
            from lexsieve.descriptors.loading import load_descriptor_model

            self.model = load_descriptor_model(model)

    def needs_tags(self) -> bool:
        return self.model is not None and self.model.manifest.tagger != TOKENS_ONLY

    def is_portable(self) -> bool:
        """What is learnt from the whole collection stays in this process."""
        return self._learns_from is None

    def key(self, variant: Variant) -> str:
        """Stands for all that this adds to the variant's text."""
        used = set(variant.categories()) & {"GOLD", "DESC"}
        return fingerprint(self._vocabulary, self.model and self.model.manifest.key) if used else ""

    def needs_own(self, variant: Variant) -> bool:
        """Whether the documents must come with descriptors."""
        return "GOLD" in variant.categories() or self._learns(variant)

    def _learns(self, variant: Variant) -> bool:
        return "DESC" in variant.categories() and not self.model

    def attach(self, store: Store, variants: Sequence[Variant]) -> None:
        """Check that the collection has what these variants need of it."""
        if any(map(self._learns, variants)):
            self._learns_from = store
        if any(map(self.needs_own, variants)) and not store.has_descriptors():
            raise LexsieveError(
                "no document has descriptors for GOLD, or to learn DESC from. "
                "Name their field with --descriptor-field, or give --descriptor-model."
            )

    def __call__(self, category: str, shard: TaggedShard) -> Labelled:
        if category == "GOLD":
            return [self._labelled(names) for names in shard.catalogue.descriptors]
        if self.model:
            from lexsieve.descriptors.assignment import assign_shard

            return [
                [each[:2] for each in row]
                for row in assign_shard(self.model, self.model.policy(), shard)
            ]
        with _LEARNING:
            return [self._labelled(self._cross_fitted[name]) for name in shard.catalogue.ids]

    def _labelled(self, names: Iterable[str]) -> list[tuple[str, str]]:
        return [(name, self._labels.get(name, name)) for name in names]

    @cached_property
    def _labels(self) -> dict[str, str]:
        of_model = (
            zip(self.model.manifest.descriptors, self.model.manifest.labels, strict=True)
            if self.model
            else ()
        )
        return dict(of_model) | {name: labels[0] for name, labels in self._vocabulary.items()}

    @cached_property
    def _cross_fitted(self) -> dict[str, list[str]]:
        from lexsieve.descriptors.settings import Recipe
        from lexsieve.descriptors.training import Trainer
        from lexsieve.descriptors.training_set import TrainingSet

        if not (store := self._learns_from):
            raise LexsieveError("here DESC needs a model. Give --descriptor-model.")
        trainer = Trainer(
            TrainingSet.of(store), self._vocabulary, Recipe(), worker_count(self._workers)
        )
        return dict(zip(store.ids(), trainer.cross_fitted(), strict=True))
