"""What the model sees of a pair. No feature is a word's identity, so none is tied to a language."""

from functools import cached_property

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.weighting.pairs import ROLES, Pairs
from lexsieve.weighting.statistics import Statistics

K1, B = 1.5, 0.7  # of the BM25 whose saturation the model corrects
SATURATION = "log odds of BM25's saturation"
EARLY = 10  # an occurrence at this place counts half as much as the first word
PRIOR = 2  # a term's rates start as if it had this many ordinary documents
PAIR_ROLES = [role for role in ROLES if role not in ("number", "function word")]
GRAMMAR = [*(f"{role} here" for role in PAIR_ROLES), *(f"{role} anywhere" for role in ROLES)]
FEATURES = [
    *(SATURATION, "tf", "tf against the term's mean", "first place", "early occurrences"),
    *("in the title", "part of the title", "only in the title"),
    *("document length", "document's mean tf"),
    *("idf", "residual idf", "burstiness", "title rate", "length of its documents"),
    *GRAMMAR,
]
Features = dict[str, Array]


class FeatureBuilder:
    """Describes pairs against the statistics of one collection."""

    def __init__(self, statistics: Statistics) -> None:
        self.statistics = statistics

    def of(self, pairs: Pairs, places: Array) -> Features:
        """Give the features of pairs whose terms have these `places` in the statistics."""
        of_terms = {name: values[places] for name, values in self._of_terms.items()}
        features = self._of_pairs(pairs) | of_terms
        features["tf against the term's mean"] = features["tf"] - features["burstiness"]
        return features

    def _of_pairs(self, pairs: Pairs) -> Features:
        statistics, document = self.statistics, pairs.document
        tf, in_title = pairs.tf.astype(np.float32), pairs.in_title
        log_tf = np.log(tf)
        lengths = pairs.lengths.clip(min=1)
        relative_lengths = lengths / statistics.mean_length
        mean_tfs = lengths / pairs.by_document().clip(min=1)
        title_lengths = pairs.by_document(in_title).clip(min=1)
        earliness = EARLY / (EARLY + pairs.places.astype(np.float32))
        return {
            SATURATION: log_tf - np.log(K1 * (1 - B + B * relative_lengths))[document],
            "tf": log_tf,
            "document length": np.log(relative_lengths)[document],
            "document's mean tf": np.log(mean_tfs / statistics.mean_tf)[document],
            "in the title": in_title > 0,
            "part of the title": (in_title > 0) * (title_lengths**-0.5)[document],
            "only in the title": in_title == tf,
            "first place": np.log1p(pairs.places[pairs.first].astype(np.float32)),
            "early occurrences": np.log1p(pairs.total(earliness).astype(np.float32)),
            **{f"{role} here": pairs.total(pairs.has_role(role)) / tf for role in PAIR_ROLES},
        }

    @cached_property
    def _of_terms(self) -> Features:
        statistics, totals = self.statistics, self.statistics.totals
        frequencies, occurrences = statistics.frequencies, statistics.column("occurrences")
        documents = statistics.documents

        def rate(name: str) -> Array:
            """Give a count for each of a term's documents, drawn towards the collection's rate."""
            usual = totals[name] / totals["documents"]
            return (statistics.column(name) + PRIOR * usual) / (frequencies + PRIOR)

        def share(role: str) -> Array:
            usual = totals[role] / totals["occurrences"]
            return (statistics.column(role) + usual) / (occurrences + 1)

        expected_titles = frequencies * totals["titles"] / totals["documents"]
        expected_share = -np.expm1(-occurrences / documents)  # of documents, were it scattered
        features = {
            "idf": statistics.idf / np.log(documents + 1),
            "burstiness": np.log(rate("occurrences") / statistics.mean_tf),
            "residual idf": np.log(expected_share * documents / frequencies),
            "title rate": np.log((statistics.column("titles") + PRIOR) / (expected_titles + PRIOR)),
            "length of its documents": rate("log lengths")
            - totals["log lengths"] / totals["documents"],
            **{f"{role} anywhere": share(role) for role in ROLES},
        }
        return {name: values.astype(np.float32) for name, values in features.items()}
