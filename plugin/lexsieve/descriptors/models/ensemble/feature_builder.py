"""Chooses each document's candidate descriptors, and defines the features that the ranker reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.models.base import Examples
from lexsieve.descriptors.models.ensemble.candidates import (
    TITLE_LIMITS,
    WHOLE_LIMITS,
    CandidateGenerator,
    Votes,
)
from lexsieve.descriptors.models.ensemble.linear_svms import LinearSvms
from lexsieve.descriptors.models.ensemble.tfidf import fit_idf, title_vectors, whole_vectors
from lexsieve.descriptors.sparse import (
    Matrix,
    batches,
    cells,
    column_counts,
    empty,
    normalised,
    powered,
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
DOCUMENTS_AT_ONCE = 2000

MATCH_VOTES = 2  # a label match that is always right counts as much as two other models
MATCH_PRIOR_HITS, MATCH_PRIOR_SUPPORT = 0.5, 2

COOCCURRING = 20  # descriptors kept for each descriptor
COOCCURRENCE_SMOOTHING = 2
COOCCURRENCE_POWER = 4  # so that the leading candidates decide what goes with them

EPSILON = 1e-6  # avoids a division by zero


class Candidates(NamedTuple):
    """Pairs of document and descriptor for the ranker, as columns with one item a pair.

    Attributes:
        document: The document's row.
        descriptor: The descriptor's number.
        is_zero_shot: Whether the descriptor has no training example, and only its label matched.
        match_support: How many training documents match the descriptor's label.
        features: Pairs by features.
        feature_names: The name of each column of `features`.
    """

    document: Array
    descriptor: Array
    is_zero_shot: Array
    match_support: Array
    features: Array
    feature_names: list[str]

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        """Put several sets of candidates end to end."""
        *columns, names = zip(*parts, strict=True)
        return cls._make([*map(np.concatenate, columns), names[0]])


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
        )

    def transform(self, counts: Counts) -> Candidates:
        """Choose the candidates of each of these documents, and compute their features."""
        parts = []
        for batch in batches(len(counts), DOCUMENTS_AT_ONCE):
            part = self._transform_batch(counts[batch])
            parts.append(part._replace(document=part.document + batch.start))
        return Candidates.joined(parts)

    def _transform_batch(self, counts: Counts) -> Candidates:
        vectors = whole_vectors(counts, self.idf)
        votes = self._votes(vectors, title_vectors(counts, self.idf))
        matched_words = counts.whole @ self.match_lengths
        matched_in_title = counts.title @ self.match_lengths
        precision = (self.match_hits + MATCH_PRIOR_HITS) / (
            self.match_support + MATCH_PRIOR_SUPPORT
        )
        match_votes = with_values(matched_words, precision[matched_words.indices])

        agreement = MATCH_VOTES * match_votes + matched_in_title.sign()
        for scores in votes.proposing.values():
            agreement = agreement + _relative_to_best(scores)
        chosen = top_of_rows(agreement, CANDIDATES)
        document, descriptor = rows_of(chosen), chosen.indices

        leaders = normalised(powered(chosen, COOCCURRENCE_POWER), norm=1)
        all_votes = {
            **votes.proposing,
            **votes.describing,
            "cooccurrence": leaders @ self.cooccurrence,
            "label_match": match_votes,
            "title_label_match": matched_in_title,
        }
        margins = self.svms.decision_function(vectors, document, descriptor)
        examples = column_counts(self.labels)[descriptor]
        rank = np.arange(chosen.nnz) - chosen.indptr[document]

        # A saved ranker knows the features by position, so their order is part of the format.
        features = {
            "agreement": chosen.data,
            "log_matched_words": np.log1p(cells(matched_words, document, descriptor)),
            **_vote_features(all_votes, document, descriptor),
            "svm_margin": margins,
            "svm_margin_behind_best": margins - row_maxima(margins, document),
            "has_svm": self.svms.covers(descriptor),
            "log_examples": np.log1p(examples),
            "rarity": 1 / (examples + 1),
            "match_precision": precision[descriptor],
            "relative_agreement": chosen.data / row_maxima(chosen.data, document),
            "log_rank": np.log1p(rank),
            "log_document_units": np.log1p(row_counts(vectors))[document],
        }
        return Candidates(
            document=document,
            descriptor=descriptor,
            is_zero_shot=examples == 0,
            match_support=self.match_support[descriptor],
            features=np.stack(list(features.values()), axis=1, dtype=np.float32),
            feature_names=list(features),
        )

    def _votes(self, vectors: Matrix, titles: Matrix) -> Votes:
        """Gather the votes on the whole text and on the title."""
        on_whole = self.whole.votes(vectors, self.labels, WHOLE_LIMITS)
        on_title = self.titles.votes(titles, self.labels, TITLE_LIMITS)
        return Votes(
            on_whole.proposing | _prefixed("title_", on_title.proposing),
            on_whole.describing | _prefixed("title_", on_title.describing),
        )


def _prefixed(prefix: str, votes: dict[str, Matrix]) -> dict[str, Matrix]:
    return {prefix + name: scores for name, scores in votes.items()}


def _vote_features(
    votes: dict[str, Matrix], document: Array, descriptor: Array
) -> dict[str, Array]:
    """Make two features of each vote: its size, and its ratio to the document's highest."""
    features = {}
    for name, scores in votes.items():
        values = cells(scores, document, descriptor)
        features[f"sqrt_{name}"] = np.sqrt(values)
        features[f"relative_{name}"] = values / (row_maxima(values, document) + EPSILON)
    return features


def _relative_to_best(scores: Matrix) -> Matrix:
    """Scale each document's scores so that its best is one."""
    return with_values(scores, scores.data / row_maxima(scores.data, rows_of(scores)))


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
