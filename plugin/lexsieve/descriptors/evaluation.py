"""Measures how well a model's assignments match documents' own descriptors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.progress import log, progress
from lexsieve.corpus.shard import Catalogue, TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.descriptors.assignment import amended
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.descriptors.policy import Policy
from lexsieve.descriptors.training_set import labelled_rows
from lexsieve.evaluation.formulas import ndcg, share
from lexsieve.evaluation.ranking import Ranking

F1_RANKS, NDCG_RANKS = 5, 10
PAIR = {"document": pl.Int32, "descriptor": pl.Int32}


@dataclass(frozen=True)
class Scores:
    """The quality of a set of assignments.

    Attributes:
        precision: The share of the assignments that are right.
        recall: The share of the documents' own descriptors that were assigned.
        f1: The harmonic mean of the two.
    """

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Group:
    """The scores of a group of descriptors. Those that neither occur nor are assigned are left out.

    Attributes:
        descriptors: How many there are.
        micro: The scores of all their assignments together.
        macro: The mean of each descriptor's scores.
    """

    descriptors: int
    micro: Scores
    macro: Scores


@dataclass(frozen=True)
class DescriptorResult:
    """The scores of one descriptor.

    Attributes:
        descriptor: Its id.
        label: Its preferred label.
        training: How many training documents have it.
        gold: How many test documents have it.
        assigned: How many were given it.
        precision: The share of `assigned` that is right.
        recall: The share of `gold` that was found.
        f1: The harmonic mean of the two.
    """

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
    """A model's results on test documents.

    Attributes:
        documents: How many have descriptors. The others are left out.
        micro: The scores of all the assignments together.
        macro: The mean of each descriptor's scores.
        f1_at_5: The mean F1 of each document's five best descriptors, whatever their scores.
        ndcg: The mean nDCG of its ten best.
        common: The scores of the commonest descriptors, which had half of the training examples.
        rare: The scores of the rest.
        left_with_nothing: The ids of the documents that were assigned no descriptor.
        by_descriptor: Each descriptor that occurs or was assigned, commonest first.
    """

    documents: int
    micro: Scores
    macro: Scores
    f1_at_5: float
    ndcg: float
    common: Group
    rare: Group
    left_with_nothing: list[str]
    by_descriptor: list[DescriptorResult]


class Predicted(NamedTuple):
    """A model's output for one shard. The tables hold `document` and `descriptor`, best first.

    Attributes:
        catalogue: The documents' ids and their own descriptors.
        assigned: What the policy assigns.
        ranked: The top of each document's ranking, whatever its scores.
    """

    catalogue: Catalogue
    assigned: pl.DataFrame
    ranked: pl.DataFrame


class Tally(NamedTuple):
    """What precision and recall are computed from, with one item a descriptor.

    Attributes:
        right: How many documents were rightly given it.
        assigned: How many were given it.
        gold: How many have it.
    """

    right: Array
    assigned: Array
    gold: Array

    def take(self, which: Array) -> "Tally":
        """Select descriptors by a mask."""
        return Tally(*(column[which] for column in self))

    def measures(self) -> tuple[Array, Array, Array]:
        """Compute each descriptor's precision, recall and F1."""
        right, assigned, gold = self
        return share(right, assigned), share(right, gold), share(2 * right, assigned + gold)

    def micro(self) -> Scores:
        """Score all the assignments together."""
        totals = Tally(*(column.sum(keepdims=True) for column in self))
        return Scores(*(measure.item() for measure in totals.measures()))

    def group(self) -> Group:
        """Average over the descriptors that occur or are assigned."""
        used = self.take((self.assigned > 0) | (self.gold > 0))
        count = len(used.gold)
        macro = Scores(*(float(measure.sum() / max(count, 1)) for measure in used.measures()))
        return Group(count, used.micro(), macro)


def predict_shard(model: DescriptorModel, policy: Policy, shard: TaggedShard) -> Predicted:
    """Assign and rank descriptors for a shard's documents, as `evaluation_of` needs them.

    Args:
        model: Scores the descriptors.
        policy: Chooses which to assign.
        shard: The documents, tagged as the model needs.
    """
    ranking = Policy(policy.cut._replace(threshold=0), NDCG_RANKS, policy.excluded)
    words = Words.of(shard)
    predictions, _ = model.scorer.predict(model.encoder.transform(words), policy.cut, policy.wanted)
    if model.bank:
        predictions, _ = amended(model, predictions, model.bank.firings(shard, words))
    assigned, ranked = (
        predictions.take(each.choose(predictions)).table().select(*PAIR)
        for each in (policy, ranking)
    )
    return Predicted(shard.catalogue, assigned, ranked)


def evaluation_of(model: DescriptorModel, shards: Iterable[Predicted]) -> Evaluation:
    """Score a model's predictions against the documents' own descriptors.

    Args:
        model: The model that made them.
        shards: What `predict_shard` gave for each shard of the test documents.
    """
    numbers = dict(model.numbers)
    ids, gold, assigned, ranked = _gathered(shards, numbers, model.vocabulary)
    gold_counts = np.bincount(gold["document"], minlength=len(ids))
    labelled = labelled_rows(gold_counts)
    names = list(numbers)
    new_names = names[len(model.numbers) :]
    if new_names:
        log.warning("%d descriptor(s) are new to the model, and count as missed.", len(new_names))

    gold = gold.with_columns(right=True)
    assigned, ranked = _judged(assigned, gold), _judged(ranked, gold)
    ranking, ideal = _ranking(ranked, len(ids)), _ranking(gold, len(ids))
    f1_at_5 = 2 * ranking.top(F1_RANKS).total() / (F1_RANKS + gold_counts)

    tables = (assigned.filter("right"), assigned, gold)
    tally = Tally(*(np.bincount(table["descriptor"], minlength=len(names)) for table in tables))
    everything = tally.group()
    training = np.pad(model.manifest.examples, (0, len(new_names)))
    is_common = _is_common(
        training if training.any() else tally.gold
    )  # a term bank has no examples
    return Evaluation(
        documents=len(labelled),
        micro=everything.micro,
        macro=everything.macro,
        f1_at_5=float(f1_at_5[labelled].mean()),
        ndcg=float(ndcg(ranking, ideal, NDCG_RANKS)[labelled].mean()),
        common=tally.take(is_common).group(),
        rare=tally.take(~is_common).group(),
        left_with_nothing=[ids[row] for row in np.setdiff1d(labelled, assigned["document"])],
        by_descriptor=_by_descriptor(names, model.manifest.labels + new_names, training, tally),
    )


def _gathered(
    shards: Iterable[Predicted], numbers: dict[str, int], vocabulary: Vocabulary
) -> tuple[list[str], pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Join the shards into the documents' ids and their gold, assigned and ranked descriptors.

    A descriptor that `numbers` lacks is added to it.
    """
    ids: list[str] = []
    gold: list[tuple[int, int]] = []
    assigned, ranked = [pl.DataFrame(schema=PAIR)], [pl.DataFrame(schema=PAIR)]
    with progress("Assigning") as advance:
        for shard in shards:
            row_in_collection = pl.col("document") + len(ids)
            assigned.append(shard.assigned.with_columns(row_in_collection))
            ranked.append(shard.ranked.with_columns(row_in_collection))
            for document, names in enumerate(shard.catalogue.descriptors, len(ids)):
                current = vocabulary.current(names)
                gold += [(document, numbers.setdefault(name, len(numbers))) for name in current]
            ids += shard.catalogue.ids
            advance(len(shard.catalogue.ids))
    return ids, pl.DataFrame(gold, PAIR, orient="row"), pl.concat(assigned), pl.concat(ranked)


def _judged(predictions: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """Keep the predictions for labelled documents, and mark which are `right`."""
    is_labelled = pl.col("document").is_in(gold["document"].implode())
    judged = predictions.filter(is_labelled).join(gold, list(PAIR), "left", maintain_order="left")
    return judged.fill_null(False)


def _ranking(judged: pl.DataFrame, documents: int) -> Ranking:
    """Treat each document as a topic, and its right descriptors as relevant hits."""
    rank = pl.int_range(1, pl.len() + 1).over("document")
    hits = judged.with_columns(rank=rank).filter("right")
    gains = np.ones(len(hits))
    return Ranking(hits["document"].to_numpy(), hits["rank"].to_numpy(), gains, documents)


def _is_common(examples: Array) -> Array:
    """Mark the commonest descriptors, which together have half of the examples."""
    descending = np.sort(examples)[::-1]
    last_needed = np.searchsorted(np.cumsum(descending), descending.sum() / 2)
    return examples >= descending[last_needed]


def _by_descriptor(
    names: list[str], label_texts: list[str], training: Array, tally: Tally
) -> list[DescriptorResult]:
    """List the result of each descriptor that occurs or was assigned, commonest first."""
    figures = (
        column.tolist() for column in (training, tally.gold, tally.assigned, *tally.measures())
    )
    results = (DescriptorResult(*row) for row in zip(names, label_texts, *figures, strict=True))
    used = (result for result in results if result.gold or result.assigned)
    return sorted(used, key=lambda result: (-result.gold, result.descriptor))
