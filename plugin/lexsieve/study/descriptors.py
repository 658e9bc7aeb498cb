"""The public calls for descriptors."""

from collections.abc import Collection, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from lexsieve.core.progress import log
from lexsieve.core.workers import in_order, threads, worker_count
from lexsieve.descriptors.assignment import Assignment, assign_shard
from lexsieve.descriptors.bank import read_bank
from lexsieve.descriptors.corpus import Corpus
from lexsieve.descriptors.evaluation import Evaluation, evaluate_shards
from lexsieve.descriptors.model import DescriptorModel, check_replaceable
from lexsieve.descriptors.paper import PaperRow, paper_table
from lexsieve.descriptors.training import Recipe, Trainer
from lexsieve.formats.document import Layout
from lexsieve.formats.source import FilePath
from lexsieve.formats.vocabulary import read_vocabulary
from lexsieve.study.definition import settings_of
from lexsieve.study.stages import Documents, tagged_shards
from lexsieve.tagging.shard import TaggedShard

Model = DescriptorModel | FilePath


class Assigned(NamedTuple):
    id: str
    descriptors: list[Assignment]


def load_descriptor_model(model: Model) -> DescriptorModel:
    """From a model's folder, or from a term bank."""
    if isinstance(model, DescriptorModel):
        return model
    return DescriptorModel.load(Path(model)) if Path(model).is_dir() else read_bank(model)


def train_descriptors(
    documents: Documents,
    out: FilePath | None = None,
    *,
    vocabulary: FilePath | None = None,
    tagger: str | None = None,
    workers: int | None = None,
    **settings: Any,
) -> DescriptorModel:
    """Learn from labelled documents. The settings are the fields of Recipe and of Layout."""
    recipe = settings_of(
        Recipe, {f.name: settings.pop(f.name) for f in fields(Recipe) if f.name in settings}
    )
    layout, count = settings_of(Layout, settings), worker_count(workers)
    if out:
        check_replaceable(Path(out))
    labels = read_vocabulary(vocabulary, layout.encoding)
    corpus = Corpus.of(
        tagged_shards(
            documents, layout, tagger, count, otherwise=recipe.tagger(None), check_first=False
        )
    )
    model = Trainer(corpus, labels, recipe, count).model(recipe.tagger(tagger))
    if out:
        model.save(Path(out))
    return model


def assign_descriptors(
    model: Model,
    documents: Documents,
    *,
    top: int | None = None,
    precision: float | None = None,
    exclude: Collection[str] = (),
    tagger: str | None = None,
    workers: int | None = None,
    **layout: Any,
) -> Iterator[Assigned]:
    """Each document's descriptors, best first. `exclude` takes ids or labels."""
    loaded, count = load_descriptor_model(model), worker_count(workers)
    policy = loaded.policy(top, precision, exclude)
    shards = tagged_shards(
        documents, settings_of(Layout, layout), tagger, count, otherwise=loaded.manifest.tagger
    )

    def assign(shard: TaggedShard) -> tuple[list[Assigned], int]:
        empty = len(shard.catalogue.ids) - len(set(shard.document_of[shard.is_word].tolist()))
        return list(map(Assigned, shard.catalogue.ids, assign_shard(loaded, policy, shard))), empty

    without_text = 0
    with threads(count) as pool:
        for rows, empty in in_order(pool, assign, shards, count + 1):
            without_text += empty
            yield from rows
    if without_text:
        log.warning("%d document(s) have no text, and so no descriptors.", without_text)


def evaluate_descriptors(
    model: Model,
    documents: Documents,
    *,
    top: int | None = None,
    precision: float | None = None,
    exclude: Collection[str] = (),
    tagger: str | None = None,
    workers: int | None = None,
    **layout: Any,
) -> Evaluation:
    """Score what `assign_descriptors` would give against the documents' own descriptors."""
    loaded, count = load_descriptor_model(model), worker_count(workers)
    policy = loaded.policy(top, precision, exclude)
    shards = tagged_shards(
        documents,
        settings_of(Layout, layout),
        tagger,
        count,
        otherwise=loaded.manifest.tagger,
        check_first=False,
    )
    return evaluate_shards(loaded, policy, shards, count)


def study_descriptors(
    train: Documents,
    test: Documents,
    *,
    tagger: str | None = None,
    workers: int | None = None,
    **layout: Any,
) -> list[PaperRow]:
    """The single term paper's 14 rows, then three for units learnt without a tagger."""
    shards = [
        tagged_shards(each, settings_of(Layout, layout), tagger, workers) for each in (train, test)
    ]
    return paper_table(*map(Corpus.of, shards))
