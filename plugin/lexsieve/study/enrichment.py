"""Supplies the descriptors behind GOLD and DESC."""

import threading
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from lexsieve.core.errors import LexsieveError
from lexsieve.core.manifest import fingerprint
from lexsieve.core.workers import Workers, worker_count
from lexsieve.formats.source import FilePath
from lexsieve.formats.vocabulary import read_vocabulary
from lexsieve.tagging.shard import TaggedShard
from lexsieve.tagging.store import Store
from lexsieve.variants.context import Labelled
from lexsieve.variants.expression import Variant

_LEARNING = threading.Lock()


class Descriptors:
    """DESC comes from a model, or else from the collection itself, by cross-fitting."""

    def __init__(
        self, model: Any = None, vocabulary: FilePath | None = None, workers: Workers = None
    ) -> None:
        self._vocabulary = read_vocabulary(vocabulary)
        self._workers = workers
        self.model = None
        if model:
            from lexsieve.descriptors.loading import load_descriptor_model

            self.model = load_descriptor_model(model)
        self.store: Store | None = None

    def key(self, variant: Variant) -> str:
        """Stands for all that this adds to the variant's text."""
        used = set(variant.categories()) & {"GOLD", "DESC"}
        return fingerprint(self._vocabulary, self.model and self.model.manifest.key) if used else ""

    def needs_own(self, variants: Iterable[Variant]) -> bool:
        """Whether the documents must come with descriptors."""
        used = {category for variant in variants for category in variant.categories()}
        return "GOLD" in used or ("DESC" in used and not self.model)

    def check(self, store: Store, variants: Iterable[Variant]) -> None:
        self.store = store
        if self.needs_own(variants) and not any(
            any(store.catalogue(e).descriptors) for e in store.manifest.shards
        ):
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
        from lexsieve.descriptors.corpus import Corpus
        from lexsieve.descriptors.training import Recipe, Trainer

        if not self.store:
            raise LexsieveError("here DESC needs a model. Give --descriptor-model.")
        trainer = Trainer(
            Corpus.of(self.store), self._vocabulary, Recipe(), worker_count(self._workers)
        )
        ids = [
            name for entry in self.store.manifest.shards for name in self.store.catalogue(entry).ids
        ]
        return dict(zip(ids, trainer.cross_fitted(), strict=True))
