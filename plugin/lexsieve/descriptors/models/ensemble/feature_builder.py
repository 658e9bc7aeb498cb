"""Chooses each document's candidate descriptors, and defines the features that the ranker reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array, places_in, places_in_runs
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.models.base import Examples
from lexsieve.descriptors.models.ensemble.candidates import (
    SOFT_MAX_POWER,
    TITLE_LIMITS,
    WHOLE_LIMITS,
    Ballots,
    CandidateGenerator,
)
from lexsieve.descriptors.models.ensemble.linear_svms import LinearSvms
from lexsieve.descriptors.models.ensemble.tally import Tally
from lexsieve.descriptors.models.ensemble.tfidf import fit_idf, title_vectors, whole_vectors
from lexsieve.descriptors.sparse import (
    SMALLEST_NORM,
    Matrix,
    best_first,
    cells_of_rows,
    column_counts,
    empty,
    paired_products,
    row_counts,
    row_maxima,
    rows_of,
    stacked,
    top_of_product,
    top_of_rows,
    transposed,
    with_values,
)

CANDIDATES = 30  # for each document
NEIGHBOURS, TITLE_NEIGHBOURS = 50, 30
QUERY_UNITS = 60  # the heaviest; the others take longest to search, and hardly change the result

MATCH_VOTES = 2  # a label match that is always right counts as much as two other models
MATCH_PRIOR_HITS, MATCH_PRIOR_SUPPORT = 0.5, 2

COOCCURRING = 20  # descriptors kept for each descriptor
COOCCURRENCE_SMOOTHING = 2
COOCCURRENCE_POWER = 4  # so that the leading candidates decide what goes with them

MARGIN_TO_LOGIT = 4
EPSILON = 1e-6  # avoids a division by zero


# The votes that choose the candidates, and then those that only describe them.
PROPOSING = ["neighbour_share", "profile_cosine", "rule_sum"]
PROPOSING += [f"title_{name}" for name in PROPOSING]
DESCRIBING = ["nearest_neighbour", "best_rule", "neighbour_sum"]
DESCRIBING += [f"title_{name}" for name in DESCRIBING]
SOFT_MAXIMA = ["nearest_neighbour", "best_rule", "title_nearest_neighbour", "title_best_rule"]


class Pairs(NamedTuple):
    """Pairs of document and descriptor, with what is known of each."""

    document: Array
    descriptor: Array
    values: Array

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array) -> "Pairs":
        return Pairs(*(column[which] for column in self))


class Candidates(NamedTuple):
    """What the simple models make of some documents.

    Attributes:
        ranked: The pairs for the ranker, with their features.
        others: All other pairs that have a vote, with their agreement. Both come best first.
        new_matches: Pairs in which the document has the label of a descriptor with no examples,
            with how many training documents have that label too.
        vectors: The documents' tf-idf vectors.
        neighbours: Their cosines with the most similar training documents.
    """

    ranked: Pairs
    others: Pairs
    new_matches: Pairs
    vectors: Matrix
    neighbours: Matrix


@dataclass(frozen=True)
class FeatureBuilder:
    """All the fitted models whose outputs the ranker combines.

    Attributes:
        idf: The weight of each of the Encoder's columns in a tf-idf vector.
        labels: The training documents by descriptors.
        whole: Proposes candidates from a document's whole text.
        titles: Proposes candidates from its title.
        svms: Gives margins for the commonest descriptors.
        cooccurrence: Descriptors by descriptors: a smoothed P(column | row).
        match_lengths: The Encoder's columns by descriptors: the words in a label, where the
            column is a match of that descriptor's label.
        match_support: For each descriptor, how many training documents match its label.
        match_hits: How many of those have the descriptor.
        neighbours, title_neighbours: How many training documents vote. The defaults are format 1's.
        query_units: How many of a document's units find its neighbours, or 0 for all.
    """

    idf: Array
    labels: Matrix
    whole: CandidateGenerator
    titles: CandidateGenerator
    svms: LinearSvms
    cooccurrence: Matrix
    match_lengths: Matrix
    match_support: Array
    match_hits: Array
    neighbours: int = 25
    title_neighbours: int = 15
    query_units: int = 0

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        """Fit each of the models on the examples."""
        counts, labels = examples.counts, examples.labels
        idf = fit_idf(counts, examples.encoder.units.lengths)
        vectors = whole_vectors(counts, idf)
        whole = CandidateGenerator.fit(vectors, labels, WHOLE_LIMITS)
        match_lengths = _match_lengths(examples)
        matches = counts.whole @ match_lengths
        return cls(
            idf=idf,
            labels=labels,
            whole=whole,
            titles=CandidateGenerator.fit(title_vectors(counts, idf), labels, TITLE_LIMITS),
            svms=LinearSvms.fit(vectors, labels, whole.profiles),
            cooccurrence=_cooccurrence(labels),
            match_lengths=match_lengths,
            match_support=column_counts(matches),
            match_hits=column_counts(matches.multiply(labels).tocsr()),
            neighbours=NEIGHBOURS,
            title_neighbours=TITLE_NEIGHBOURS,
            query_units=QUERY_UNITS,
        )

    @cached_property
    def examples(self) -> Array:
        """How many training documents have each descriptor."""
        return column_counts(self.labels)

    @cached_property
    def _match_precision(self) -> Array:
        return (self.match_hits + MATCH_PRIOR_HITS) / (self.match_support + MATCH_PRIOR_SUPPORT)

    @cached_property
    def _label_counts(self) -> Array:
        return row_counts(self.labels)

    @cached_property
    def _labels_per_example(self) -> Array:
        """The mean number of descriptors that the examples of each descriptor have."""
        return (self._label_counts @ self.labels) / (self.examples + EPSILON)

    def transform(self, counts: Counts) -> Candidates:
        """Choose the candidates of each of these documents, and compute their features."""
        vectors, titles = whole_vectors(counts, self.idf), title_vectors(counts, self.idf)
        queries = top_of_rows(vectors, self.query_units) if self.query_units else vectors
        neighbours = self.whole.neighbours(queries, self.neighbours)
        title_neighbours = self.titles.neighbours(titles, self.title_neighbours)
        ballots = [
            *self.whole.ballots(vectors, neighbours, self.labels, WHOLE_LIMITS),
            *map(
                _of_title, self.titles.ballots(titles, title_neighbours, self.labels, TITLE_LIMITS)
            ),
            self._label_matches(counts.whole, "matched_words"),
            self._label_matches(counts.title, "title_label_match"),
        ]
        tally = Tally(ballots, len(counts), self.labels.shape[1])
        is_matched = tally.sums["matched_words"] > 0
        tally.sums["label_match"] = is_matched * self._match_precision[tally.descriptor]

        voted = Pairs(tally.document, tally.descriptor, _agreement(tally))
        order = best_first(voted.document, voted.values)
        is_chosen = places_in_runs(voted.document[order]) < CANDIDATES
        chosen = voted.take(order[is_chosen])
        features = self._features(
            tally, order[is_chosen], chosen, vectors, (neighbours, title_neighbours)
        )
        has_examples = self.examples[voted.descriptor] > 0
        new = voted.take(is_matched & ~has_examples)
        return Candidates(
            chosen._replace(values=features).take(has_examples[order[is_chosen]]),
            voted.take(order[~is_chosen & has_examples[order]]),
            new._replace(values=self.match_support[new.descriptor]),
            vectors,
            neighbours,
        )

    def _label_matches(self, counts: Matrix, name: str) -> Ballots:
        """Vote for each descriptor whose label occurs, with the number of words that matched."""
        cell, match = cells_of_rows(self.match_lengths, counts.indices)
        words = counts.data[cell] * self.match_lengths.data[match]
        return Ballots(rows_of(counts)[cell], self.match_lengths.indices[match], {name: words})

    def _features(
        self,
        tally: Tally,
        places: Array,
        chosen: Pairs,
        vectors: Matrix,
        neighbours: tuple[Matrix, Matrix],
    ) -> Array:
        """Describe the `chosen` pairs, which have these `places` in the tally, by a row each."""
        document, descriptor, agreement = chosen
        sums = {name: values[places] for name, values in tally.sums.items()}
        sums |= {name: sums[name] ** (1 / SOFT_MAX_POWER) for name in SOFT_MAXIMA}
        lead = agreement**COOCCURRENCE_POWER
        lead /= np.bincount(document, lead)[document]
        margins = self.svms.decision_function(vectors, document, descriptor)
        beliefs = self.svms.covers(descriptor) / (1 + np.exp(-MARGIN_TO_LOGIT * margins))
        by_lead, by_belief = self._implied(tally, chosen, lead, beliefs)
        sums["cooccurrence"] = by_lead[places]
        names = [*PROPOSING, *DESCRIBING, "cooccurrence", "label_match", "title_label_match"]
        votes = np.array([sums[name] for name in names])
        sizes, ratios = np.sqrt(votes), votes / (row_maxima(votes, document) + EPSILON)
        cosines = paired_products(vectors, document, self.whole.profiles, descriptor)
        examples = self.examples[descriptor]

        # A saved ranker knows the features by position, so a new one goes at the end.
        features = [
            agreement,
            np.log1p(sums["matched_words"]),
            *chain.from_iterable(zip(sizes, ratios, strict=True)),
            margins,
            margins - row_maxima(margins, document),
            self.svms.covers(descriptor),
            np.log1p(examples),
            1 / (examples + 1),
            self._match_precision[descriptor],
            agreement / row_maxima(agreement, document),
            np.log1p(places_in_runs(document)),
            np.log1p(row_counts(vectors))[document],
            *(_nearest(each)[document] for each in neighbours),
            np.log1p(sums["neighbour_count"]),
            sums["neighbour_count"] / (examples + 1),
            sums["title_neighbour_count"] / (examples + 1),
            np.sqrt(cosines),
            cosines / (row_maxima(cosines, document) + EPSILON),
            np.log1p(self._expected_labels(neighbours[0]))[document],
            np.log1p(self._labels_per_example[descriptor]),
            np.log(np.bincount(document, agreement)[document]),
            np.bincount(document, beliefs)[document] - beliefs,
            by_belief[places],
        ]
        return np.array(features, np.float32).T

    def _expected_labels(self, neighbours: Matrix) -> Array:
        """Estimate how many descriptors each document has, from how many its neighbours have."""
        weights, documents = neighbours.data**2, neighbours.shape[0]
        sizes = self._label_counts[neighbours.indices]
        rows = rows_of(neighbours)
        total = np.bincount(rows, weights, documents) + EPSILON
        return np.bincount(rows, weights * sizes, documents) / total

    def _implied(self, tally: Tally, chosen: Pairs, *weightings: Array) -> list[Array]:
        """Give each pair of the tally the votes of the candidates that go with it, by each weighting."""
        leader, cell = cells_of_rows(self.cooccurrence, chosen.descriptor)
        keys = chosen.document[leader] * self.labels.shape[1] + self.cooccurrence.indices[cell]
        places, shares = places_in(tally.keys, keys), self.cooccurrence.data[cell]
        return [np.bincount(places, each[leader] * shares, len(tally.keys)) for each in weightings]


def _nearest(neighbours: Matrix) -> Array:
    """Give each document's cosine with its nearest neighbour."""
    cosines = np.zeros(neighbours.shape[0])
    np.maximum.at(cosines, rows_of(neighbours), neighbours.data)
    return cosines


def _of_title(ballots: Ballots) -> Ballots:
    return ballots._replace(
        weights={f"title_{name}": each for name, each in ballots.weights.items()}
    )


def _agreement(tally: Tally) -> Array:
    """Add up how near each pair comes to the best of its document, in each model that proposes."""
    votes = np.array([tally.sums[name] for name in PROPOSING])
    relative = votes / row_maxima(votes, tally.document).clip(min=SMALLEST_NORM)
    matches = MATCH_VOTES * tally.sums["label_match"] + (tally.sums["title_label_match"] > 0)
    return relative.sum(axis=0) + matches


def _cooccurrence(labels: Matrix) -> Matrix:
    """Estimate, for each descriptor, the probability of those that most often go with it."""
    together = top_of_product(transposed(labels), labels, COOCCURRING)
    given, other = rows_of(together), together.indices
    examples = column_counts(labels)[given]
    shares = together.data / (examples + COOCCURRENCE_SMOOTHING)
    shares[given == other] = 0
    return with_values(together, shares)


def _match_lengths(examples: Examples) -> Matrix:
    """Link the Encoder's label columns to the descriptors that they name, by the label's length."""
    matcher = examples.encoder.label_matcher
    phrases = matcher.descriptors
    # A descriptor that only held-out documents have must not be findable by its name.
    is_known = (column_counts(examples.labels) > 0) | examples.in_vocabulary
    lengths = np.where(is_known[phrases.indices], matcher.lengths[rows_of(phrases)], 0)
    unit_rows = empty(len(examples.encoder.units), phrases.shape[1])
    return stacked([unit_rows, with_values(phrases, lengths)])
