"""Learns from some topics' judgements: BM25's parameters, KEY's weights, and what to add to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from lexsieve.core.arrays import Array
from lexsieve.engines.weights import LINEAR
from lexsieve.experiment.cross_validation import GRID
from lexsieve.experiment.experiment import Experiment
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.key_model import CollectionStatistics, Weigher
from lexsieve.rewriting.operators.gold import Gold
from lexsieve.rewriting.operators.phrase import Phrase
from lexsieve.rewriting.parser import parse_variant
from lexsieve.tuning.settings import Tuning
from lexsieve.tuning.simulator import Simulator, bm25
from lexsieve.weighting.judged import AskedPairs, QueryTerms
from lexsieve.weighting.model import KeyModel, having_seen
from lexsieve.weighting.training import trained
from lexsieve.weighting.weighing import levels

PRIOR = 25  # over the number of topics, this is the cost of moving away from the starting model
EVIDENCE = 1  # standard errors by which an addition must gain
PLAIN_QUERY = "FT"
WEIGHTED_QUERIES = ["2*FT+N+JJ"]
PHRASE_QUERIES = ["FT+PHRASE", "2*FT+PHRASE", "2*FT+N+JJ+2*PHRASE"]
GOLD_WEIGHTS = (1, 2, 4)


@dataclass(frozen=True)
class Choice:
    """A tuned variant."""

    model: KeyModel
    query: str = PLAIN_QUERY
    gold: int = 0  # the weight of descriptors' labels

    def added(self) -> dict[str, int]:
        """Give the operators that are added to KEY in the documents, with their weights."""
        weights = {Gold.name: self.gold, Phrase.name: int(self.query in PHRASE_QUERIES)}
        return {name: weight for name, weight in weights.items() if weight}


class Fitter:
    """Holds in memory what fitting needs. Its methods take the numbers of the topics to learn from."""

    def __init__(self, experiment: Experiment, topics: TopicSet, tuning: Tuning) -> None:
        self._tuning, self._queries = tuning, list(topics.queries.values())
        corpus, rewriter = experiment.corpus, experiment.cells[-1].rewriter
        self._start = rewriter.resource(Weigher).model
        self._simulator = Simulator.of(topics, list(corpus.stored().ids()), experiment.decision)

        self._other_queries = [] if tuning.documents_only else WEIGHTED_QUERIES.copy()
        added = [Gold.name] if tuning.gold else []
        if not (tuning.documents_only or tuning.max_size):
            self._other_queries += PHRASE_QUERIES
            added.append(Phrase.name)
        texts = {
            name: experiment.queries_under(name, self._queries)
            for name in [PLAIN_QUERY, *self._other_queries]
        }
        terms = QueryTerms([text for each in texts.values() for text in each], rewriter.look_up)
        self._counts = {name: terms.counts(each) for name, each in texts.items()}
        builder = rewriter.resource(CollectionStatistics).builder
        self.pairs = AskedPairs.of(corpus, terms, builder, self._start)
        self._added = {name: _postings_of(name, experiment, terms) for name in added}

    def parameters(self, topics: Array) -> dict[str, float]:
        """Find the k1 and b with which full text does best."""
        return GRID[int(self.grid_values[:, topics].mean(axis=1).argmax())]

    @cached_property
    def grid_values(self) -> Array:
        """Full text's simulated values, by item of `GRID` and topic."""
        tf, queries = self.pairs.matrix(self.pairs.tf), self._counts[PLAIN_QUERY]
        postings = (bm25(tf, self.pairs.lengths, **each) for each in GRID)
        return np.array([self._simulator.values(queries, each) for each in postings])

    def choice(self, topics: Array) -> Choice:
        """Adapt the weights, and then add descriptors, phrases and query weights where they help."""
        choice = Choice(self._adapted(topics))
        stored = self.stored(choice.model)

        def values(each: Choice) -> Array:
            return self.values(each, stored)[topics]

        if self._tuning.gold:
            with_gold = (replace(choice, gold=weight) for weight in GOLD_WEIGHTS)
            choice = max(with_gold, key=lambda each: values(each).mean())
        plain = values(choice)
        others = [replace(choice, query=query) for query in self._other_queries]
        gains = [_sure_gain(values(each) - plain) for each in others]
        return others[int(np.argmax(gains))] if max(gains, default=0) > 0 else choice

    def _adapted(self, topics: Array) -> KeyModel:
        queries = [self._queries[topic] for topic in topics]
        counts, gains = self._counts[PLAIN_QUERY][topics], self._simulator.gains[topics]
        lists, start = self.pairs.lists(counts, gains), having_seen(self._start, queries)
        if not lists.topics:
            return start
        return trained(start, [lists], PRIOR / lists.topics, np.array(start.weighing))

    def stored(self, model: KeyModel) -> sparse.csr_matrix:
        """Give the weights that KEY would store with this model, by term and document."""
        pairs = self.pairs
        score = model.weights(pairs.inputs, pairs.saturation) * pairs.idf
        return pairs.matrix(levels(score, pairs.chance, pairs.idf))

    def values(self, choice: Choice, stored: sparse.csr_matrix) -> Array:
        """Simulate a choice on every topic, given its model's `stored` weights."""
        added = (weight * self._added[name] for name, weight in choice.added().items())
        postings = bm25(sum(added, stored), self.pairs.lengths, **LINEAR)
        return self._simulator.values(self._counts[choice.query], postings)


def _postings_of(operator: str, experiment: Experiment, terms: QueryTerms) -> sparse.csr_matrix:
    """Mark the queries' terms in the text that an operator adds, by term and document."""
    rewriter = experiment.cell(parse_variant(operator)).rewriter
    shards = experiment.corpus.map(
        lambda shard: terms.counts(rewriter.transform_shard(shard).contents()), is_portable=False
    )
    return sparse.vstack(list(shards)).sign().T.tocsr()


def _sure_gain(differences: Array) -> float:
    return float(differences.mean() - EVIDENCE * differences.std() / np.sqrt(len(differences)))
