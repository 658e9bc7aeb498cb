"""Assigns descriptors to a shard's documents, with the reasons for each."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.descriptors.evidence import telling_phrases
from lexsieve.descriptors.features.quotations import Quotations
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.descriptors.models.base import Causes, Predictions
from lexsieve.descriptors.policy import Policy
from lexsieve.descriptors.sparse import row_counts, rows_of
from lexsieve.descriptors.term_bank import ADD, Firing

DECIMALS = 8  # of a score. Later ones depend on which documents share its batch


class Assignment(NamedTuple):
    """One descriptor that a model gave to a document.

    Attributes:
        descriptor: The descriptor's id.
        label: Its preferred label.
        score: The model's confidence, from 0 to 1.
        evidence: Up to three phrases that raised it, strongest first, as the document spells them.
        similar: The ids of up to three training documents that are like this one and have it.
        notation: Its notation, if the vocabulary gives one.
    """

    descriptor: str
    label: str
    score: float
    evidence: list[str]
    similar: list[str]
    notation: str | None


class Assigned(NamedTuple):
    """A document with all that a model gave to it.

    Attributes:
        id: The document's id.
        descriptors: Its assignments, best first. There may be none.
    """

    id: str
    descriptors: list[Assignment]


def assign_shard(
    model: DescriptorModel, policy: Policy, shard: TaggedShard
) -> list[list[Assignment]]:
    """List the assignments of each document in a shard, best first.

    Args:
        model: Scores the descriptors.
        policy: Chooses among them; see `DescriptorModel.policy`.
        shard: The documents, tagged as the model needs.
    """
    words = Words.of(shard)
    found, columns = model.encoder.find(words)
    counts = model.encoder.count(words, found, columns)
    predictions, explain = model.scorer.predict(counts, policy.cut, policy.wanted)
    added: dict[tuple[int, int], Firing] = {}
    if model.bank:
        predictions, added = amended(model, predictions, model.bank.firings(shard, words))
    chosen = predictions.take(policy.choose(predictions))

    from_model = chosen.take(~chosen.is_ruled)
    quotations = Quotations(shard, words, found, columns, counts.columns)
    reasons = iter(_reasons(model, from_model, explain(from_model), quotations))
    assignments: list[list[Assignment]] = [[] for _ in range(words.documents)]
    scores = chosen.score.round(DECIMALS).tolist()
    rows = zip(chosen.document.tolist(), chosen.descriptor.tolist(), scores, strict=True)
    for document, number, score in rows:
        firing = added.get((document, number))
        phrases, similar = (list(dict.fromkeys(firing.phrases)), []) if firing else next(reasons)
        name, label, notation = model.names_of(number, policy.language)
        assignments[document].append(Assignment(name, label, score, phrases, similar, notation))
    return assignments


def amended(
    model: DescriptorModel, predictions: Predictions, firings: list[Firing]
) -> tuple[Predictions, dict[tuple[int, int], Firing]]:
    """Apply a term bank's firings to predictions. A rule that forbids wins over any that adds.

    Also gives the best firing for each pair of document and descriptor that was added.
    """
    by_pair = {
        (firing.document, model.numbers[firing.rule.descriptor]): firing
        for firing in sorted(firings, key=lambda each: (each.rule.action != ADD, each.rule.score))
    }
    if not by_pair:
        return predictions, {}
    width = len(model.numbers)
    ruled = [document * width + number for document, number in by_pair]
    is_overruled = np.isin(
        predictions.document.astype(np.int64) * width + predictions.descriptor, ruled
    )
    overruled = predictions.take(is_overruled)
    pairs = zip(overruled.document.tolist(), overruled.descriptor.tolist(), strict=True)
    own_scores = dict(zip(pairs, overruled.score.tolist(), strict=True))

    added = {pair: firing for pair, firing in by_pair.items() if firing.rule.action == ADD}
    scores = [max(firing.rule.score, own_scores.get(pair, 0)) for pair, firing in added.items()]
    documents, descriptors = np.array(list(added), int).reshape(-1, 2).T
    by_rule = Predictions(documents, descriptors, np.array(scores), np.ones(len(added), bool))
    return Predictions.joined([predictions.take(~is_overruled), by_rule]), added


def _reasons(
    model: DescriptorModel, chosen: Predictions, causes: Causes, quotations: Quotations
) -> list[tuple[list[str], list[str]]]:
    """Give the phrases and the similar documents behind each prediction."""
    units, neighbours, ids = causes.units, causes.neighbours, model.manifest.documents
    quoted = iter(quotations.of_each(chosen.document[rows_of(units)], units.indices))
    phrases = [telling_phrases(list(islice(quoted, count))) for count in row_counts(units).tolist()]
    if neighbours is None or not ids:
        return [(own, []) for own in phrases]
    named = (ids[number] for number in neighbours.indices.tolist())
    similar = [list(islice(named, count)) for count in row_counts(neighbours).tolist()]
    return list(zip(phrases, similar, strict=True))
