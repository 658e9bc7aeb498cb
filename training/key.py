"""Trains KEY's model, and for each collection one that never saw it.

usage: key.py FOLDER      (needs LEXSIEVE_COLLECTIONS, and benchmarks/ on PYTHONPATH)

FOLDER gets all.json, which is the built-in model, and without-NAME.json for each collection.
FOLDER/no-grammar gets the same without the grammatical features.
"""

import gzip
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

import made_topics
from harness import JUDGED, collection
from lexsieve import Rewriter, Study
from lexsieve.core.workers import cores, threads
from lexsieve.corpus.corpus import Corpus
from lexsieve.evaluation.decision import Decision
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.key_model import CollectionStatistics
from lexsieve.tuning.simulator import Simulator
from lexsieve.weighting.features import FEATURES, GRAMMAR
from lexsieve.weighting.judged import AskedPairs, QueryTerms
from lexsieve.weighting.model import Feature, KeyModel, having_seen
from lexsieve.weighting.network import Network, sigmoid
from lexsieve.weighting.pairs import Pairs
from lexsieve.weighting.training import Lists, minimum, trained

DECAY, ASKING_DECAY = 0.012, 1e-4
MOST_TOPICS = 400  # of a collection, to bound the time
SAMPLE = 8000  # of a collection's pairs that were asked for, and of the others
ASKED_SHARE = 0.1  # what the first count for, in every collection alike


class Asking(NamedTuple):
    """Pairs of relevant documents, and whether the query had their terms."""

    inputs: np.ndarray
    was_asked: np.ndarray
    importance: np.ndarray


class Examples(NamedTuple):
    lists: Lists
    asking: Asking
    queries: list[str]


class Collection:
    """Tagged documents with their statistics, topics and judgements."""

    def __init__(self, documents, topics, qrels, store):
        with Corpus.of(documents).storing(store) as self.corpus:
            pass
        study = Study(topics=topics, qrels=qrels)
        self.topics = TopicSet.of(study, None).matched_to(self.corpus.stored(), study)
        # PRUNE has the engine's analysis, and unlike KEY needs no model to exist yet.
        self.rewriter = Rewriter("PRUNE(1)")
        self.builder = CollectionStatistics.learn(self.corpus, self.rewriter).builder

    def shards(self):
        """Give each shard's pairs, with their features."""
        for shard in self.corpus:
            pairs = Pairs.of(shard, self.rewriter.look_up)
            yield pairs, self.builder.of(pairs, self.builder.statistics.places_of(pairs))

    def examples(self, model, importance=1):
        queries = list(self.topics.queries.values())
        terms = QueryTerms(queries, self.rewriter.look_up)
        ids = list(self.corpus.stored().ids())
        counts, gains = terms.counts(queries), Simulator.of(self.topics, ids, Decision()).gains
        some = np.random.default_rng(0).permutation(len(queries))[:MOST_TOPICS]
        lists = AskedPairs.of(self.corpus, terms, self.builder, model).lists(
            counts[some], gains[some]
        )
        asking = self._asking(model, terms, counts, gains)
        self.rewriter.close()
        return Examples(replace(lists, importance=importance), asking, queries)

    def _asking(self, model, terms, counts, gains):
        """Each topic counts the same, however many relevant documents it has."""
        shares = gains.multiply(
            1 / gains.sum(axis=1).clip(min=1)
        ).T.tocsr()  # by document and topic
        asked, relevance = shares @ counts.sign(), np.ravel(shares.sum(axis=1))
        asked.resize(asked.shape[0], asked.shape[1] + 1)  # for the terms of no query
        parts, first = [], 0
        for pairs, features in self.shards():
            documents, first = pairs.document + first, first + pairs.documents
            own = np.flatnonzero(relevance[documents])
            if len(own):
                yes = np.ravel(asked[documents[own], terms.numbers(pairs)[own]])
                no = (relevance[documents[own]] - yes).clip(min=0)
                parts.append((model.inputs(features)[:, own], yes, no))
        inputs, yes, no = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        random = np.random.default_rng(0)
        drawn = [random.choice(len(each), SAMPLE, p=each / each.sum()) for each in (yes, no)]
        importance = np.repeat([ASKED_SHARE, 1 - ASKED_SHARE], SAMPLE) / SAMPLE
        return Asking(inputs[:, np.concatenate(drawn)], np.repeat([1, 0], SAMPLE), importance)


def untrained(features):
    parameters = Network.untrained(len(features)).parameters.tolist()
    return KeyModel(
        kind="KEY model",
        format=1,
        features=features,
        weighing=parameters,
        scale=1,
        asking=parameters,
        topics=[],
    )


def standardised(collections):
    """Measure each feature's mean and deviation on these collections."""
    samples = [features for each in collections for _, features in each.shards()]
    columns = {name: np.concatenate([each[name] for each in samples]) for name in FEATURES}
    return [
        Feature(name, round(float(each.mean()), 4), round(float(each.std()), 4))
        for name, each in columns.items()
    ]


def fit_asking(start, collections):
    inputs, was_asked, importance = (
        np.concatenate(each, axis=-1) for each in zip(*collections, strict=True)
    )
    importance /= len(collections)

    def log_loss(parameters):
        network = Network(parameters)
        hidden = network.hidden(inputs)
        log_odds = network.output(hidden)
        loss = importance @ (np.logaddexp(0, log_odds) - was_asked * log_odds)
        gradient = network.gradient(inputs, hidden, importance * (sigmoid(log_odds) - was_asked))
        return (
            loss + ASKING_DECAY * parameters @ parameters,
            gradient + 2 * ASKING_DECAY * parameters,
        )

    return minimum(log_loss, np.array(start))


def fit(features, examples, seen):
    """Train both networks on some of the features. `seen` are the real queries among the examples."""
    start, rows = untrained(features), [FEATURES.index(each.name) for each in features]
    lists = [replace(each.lists, inputs=each.lists.inputs[rows]) for each in examples]
    asking = [each.asking._replace(inputs=each.asking.inputs[rows]) for each in examples]
    model = having_seen(trained(start, lists, DECAY, 0), seen)
    return msgspec.structs.replace(model, asking=fit_asking(start.asking, asking))


def gather(stores):
    """Give the standardised features, the made examples, and those of each judged collection."""
    with gzip.open(collection("tib-sid/train.jsonl.gz")) as lines:
        records = made_topics.distinct(list(map(json.loads, lines)))
    importances = {
        made_topics.same_subjects: 2,
        made_topics.own_title: 1,
        made_topics.own_sentence: 1,
    }
    made = [Collection(*make(records), stores / make.__name__) for make in importances]
    features = standardised(made)
    start = untrained(features)
    files = JUDGED | {"SciFact": (*JUDGED["SciFact"][:2], "scifact/qrels/train.tsv")}
    judged = {
        name: Collection(*map(collection, own), stores / name).examples(start)
        for name, own in files.items()
    }
    pairs = zip(made, importances.values(), strict=True)
    return features, [each.examples(start, importance) for each, importance in pairs], judged


def main(folder):
    features, made, judged = gather(folder / "stores")
    without_grammar = [each for each in features if each.name not in GRAMMAR]

    def write(path, own_features, left_out):
        real = [examples for name, examples in judged.items() if name != left_out]
        model = fit(own_features, made + real, (query for each in real for query in each.queries))
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(model.to_json())

    jobs = [(folder / "all.json", features, None)]
    for name in judged:
        jobs.append((folder / f"without-{name}.json", features, name))
        jobs.append((folder / f"no-grammar/without-{name}.json", without_grammar, name))
    with threads(cores()) as pool:
        list(pool.map(write, *zip(*jobs, strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
