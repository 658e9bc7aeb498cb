"""How well a model's assignments match documents' own descriptors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.progress import log, progress
from lexsieve.corpus.shard import Catalogue, TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.descriptors.model import DescriptorModel, Policy
from lexsieve.descriptors.training_set import no_descriptors
from lexsieve.evaluation.formulas import ndcg, share
from lexsieve.evaluation.ranking import Ranking

F1_RANKS, NDCG_RANKS = 5, 10


@dataclass(frozen=True)
class Scores:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Group:
    descriptors: int
    micro: Scores
    macro: Scores  # over the descriptors that occur or are assigned


@dataclass(frozen=True)
class DescriptorResult:
    descriptor: str
    label: str
    training: int
    gold: int
    assigned: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Evaluation:
    documents: int
    micro: Scores
    macro: Scores
    f1_at_5: float
    ndcg: float
    common: Group  # the commonest descriptors, which made half of the training assignments
    rare: Group
    left_with_nothing: list[str]
    by_descriptor: list[DescriptorResult]


Predicted = tuple[Catalogue, pl.DataFrame, pl.DataFrame]


def evaluation_of(model: DescriptorModel, shards: Iterable[Predicted]) -> Evaluation:
    numbers = dict(model.numbers)
    ids = list[str]()
    golds = []
    parts = []
    with progress("Assigning") as advance:
        for catalogue, *tables in shards:
            parts.append([table.with_columns(pl.col("document") + len(ids)) for table in tables])
            for document, names in enumerate(catalogue.descriptors, len(ids)):
                golds += [(document, numbers.setdefault(name, len(numbers))) for name in names]
            ids += catalogue.ids
            advance(len(catalogue.ids))
    if not golds:
        raise no_descriptors()
    gold = pl.DataFrame(golds, {"document": pl.Int32, "descriptor": pl.Int32}, orient="row")
    answers = np.bincount(gold["document"], minlength=len(ids))
    labelled = answers > 0
    if not labelled.all():
        log.warning("Left out %d document(s) that have no descriptors.", (~labelled).sum())
    if unknown := len(numbers) - len(model.numbers):
        log.warning("%d descriptor(s) are new to the model, and count as missed.", unknown)
    assigned, ranked = (_judged(pl.concat(tables), gold) for tables in zip(*parts, strict=True))

    found, ideal = _ranking(ranked, len(ids)), _ranking(gold.with_columns(right=True), len(ids))
    counts = np.array(
        [
            np.bincount(t["descriptor"], minlength=len(numbers))
            for t in (assigned.filter("right"), assigned, gold)
        ]
    )
    training = np.pad(model.manifest.examples, (0, unknown))
    common = _is_common(training if training.any() else counts[2])
    everything = _group(counts)
    labels = [*model.manifest.labels, *list(numbers)[len(model.numbers) :]]
    columns = [
        list(numbers),
        labels,
        *(c.tolist() for c in (training, counts[2], counts[1], *_shares(counts))),
    ]
    results = (DescriptorResult(*row) for row in zip(*columns, strict=True))
    return Evaluation(
        documents=int(labelled.sum()),
        micro=everything.micro,
        macro=everything.macro,
        f1_at_5=float((2 * found.top(F1_RANKS).total() / (F1_RANKS + answers))[labelled].mean()),
        ndcg=float(ndcg(found, ideal, NDCG_RANKS)[labelled].mean()),
        common=_group(counts[:, common]),
        rare=_group(counts[:, ~common]),
        left_with_nothing=[
            ids[row] for row in np.setdiff1d(np.flatnonzero(labelled), assigned["document"])
        ],
        by_descriptor=sorted(
            (r for r in results if r.gold or r.assigned), key=lambda r: (-r.gold, r.descriptor)
        ),
    )


def predict_shard(model: DescriptorModel, policy: Policy, shard: TaggedShard) -> Predicted:
    """What the policy assigns, and the top of the ranking whatever its scores."""
    ranking = Policy(policy.cut._replace(threshold=0), NDCG_RANKS, policy.excluded)
    predictions = model.scorer.predict(model.encoder.encode(Words.of(shard)), ranking.cut)
    assigned, ranked = (
        each.choose(predictions).select(pl.col("document", "descriptor").cast(pl.Int32))
        for each in (policy, ranking)
    )
    return shard.catalogue, assigned, ranked


def _judged(predictions: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    predictions = predictions.filter(pl.col("document").is_in(gold["document"].implode()))
    joined = predictions.join(
        gold.with_columns(right=True), ["document", "descriptor"], "left", maintain_order="left"
    )
    return joined.fill_null(False)


def _ranking(table: pl.DataFrame, documents: int) -> Ranking:
    hits = table.with_columns(rank=pl.int_range(1, pl.len() + 1).over("document")).filter("right")
    return Ranking(
        hits["document"].to_numpy(), hits["rank"].to_numpy(), np.ones(len(hits)), documents
    )


def _is_common(examples: Array) -> Array:
    descending = np.sort(examples)[::-1]
    return examples >= descending[np.searchsorted(np.cumsum(descending), descending.sum() / 2)]


def _shares(counts: Array) -> tuple[Array, Array, Array]:
    right, assigned, gold = counts
    return share(right, assigned), share(right, gold), share(2 * right, assigned + gold)


def _group(counts: Array) -> Group:
    counts = counts[:, counts.any(axis=0)]
    micro = (float(each[0]) for each in _shares(counts.sum(axis=1, keepdims=True)))
    macro = (float(each.sum() / max(len(each), 1)) for each in _shares(counts))
    return Group(counts.shape[1], Scores(*micro), Scores(*macro))
