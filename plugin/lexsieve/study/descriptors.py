"""The public calls for descriptors."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lexsieve.core.inputs import FilePath, listed
from lexsieve.core.progress import log
from lexsieve.core.workers import Workers, worker_count
from lexsieve.corpus.shard import TaggedShard
from lexsieve.data.layout import Layout
from lexsieve.data.readers.vocabulary import read_vocabulary
from lexsieve.descriptors.assignment import Assigned, assign_shard
from lexsieve.descriptors.evaluation import Evaluation, evaluation_of, predict_shard
from lexsieve.descriptors.loading import Model, load_descriptor_model
from lexsieve.descriptors.model import DescriptorModel, Policy, check_replaceable
from lexsieve.descriptors.paper import PaperRow, paper_table
from lexsieve.descriptors.settings import Recipe
from lexsieve.descriptors.training import Trainer, check_recipe, tagger_for
from lexsieve.descriptors.training_set import TrainingSet
from lexsieve.study.collection import Collection, Documents
from lexsieve.study.definition import settings_of


def train_descriptors(
    documents: Documents,
    out: FilePath | None = None,
    *,
    vocabulary: FilePath | None = None,
    tagger: str | None = None,
    workers: Workers = None,
    **settings: Any,
) -> DescriptorModel:
    """Learn from labelled documents. The settings are the fields of Recipe and of Layout."""
    recipe = settings_of(
        Recipe, {f.name: settings.pop(f.name) for f in fields(Recipe) if f.name in settings}
    )
    check_recipe(recipe)
    layout = settings_of(Layout, settings)
    count = worker_count(workers)
    if out:
        check_replaceable(Path(out))
    labels = read_vocabulary(vocabulary, layout.encoding)
    corpus = TrainingSet.of(
        Collection(documents, layout, tagger, workers, tagger_for(recipe, None))
    )
    model = Trainer(corpus, labels, recipe, count).model(tagger_for(recipe, tagger))
    if out:
        model.save(Path(out))
    return model


def assign_descriptors(model: Model, documents: Documents, **options: Any) -> Iterator[Assigned]:
    """Each document's descriptors, best first.

    The options are `top`, `precision`, `exclude` (ids or labels), `tagger`, `workers` and the fields of Layout.
    """
    loaded, policy, collection = _prepared(model, documents, **options)
    collection.check()
    without_text = 0
    for rows, empty in collection.map(partial(_assign, loaded, policy)):
        without_text += empty
        yield from rows
    if without_text:
        log.warning("%d document(s) have no text, and so no descriptors.", without_text)


def evaluate_descriptors(model: Model, documents: Documents, **options: Any) -> Evaluation:
    """Score what `assign_descriptors` would give against the documents' own descriptors."""
    loaded, policy, collection = _prepared(model, documents, **options)
    return evaluation_of(loaded, collection.map(partial(predict_shard, loaded, policy)))


def _prepared(
    model: Model,
    documents: Documents,
    top: int | None = None,
    precision: float | None = None,
    exclude: Sequence[str] = (),
    tagger: str | None = None,
    workers: Workers = None,
    **layout: Any,
) -> tuple[DescriptorModel, Policy, Collection]:
    loaded = load_descriptor_model(model)
    collection = Collection(
        documents, settings_of(Layout, layout), tagger, workers, loaded.manifest.tagger
    )
    return (
        loaded,
        loaded.policy(top, precision, listed(exclude)),
        collection,
    )


def _assign(
    model: DescriptorModel, policy: Policy, shard: TaggedShard
) -> tuple[list[Assigned], int]:
    """Also counts the documents that have no words."""
    ids = shard.catalogue.ids
    empty = int((np.bincount(shard.document_of[shard.is_word], minlength=len(ids)) == 0).sum())
    return list(map(Assigned, ids, assign_shard(model, policy, shard))), empty


def study_descriptors(
    train: Documents,
    test: Documents,
    *,
    tagger: str | None = None,
    workers: Workers = None,
    **layout: Any,
) -> list[PaperRow]:
    """The single term paper's 14 rows, then three for units learnt without a tagger."""
    collections = [
        Collection(each, settings_of(Layout, layout), tagger, workers) for each in (train, test)
    ]
    for collection in collections:
        collection.check()
    return paper_table(*map(TrainingSet.of, collections))
