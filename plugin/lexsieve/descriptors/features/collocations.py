"""Tells which sequences of words hold together, with no tagger and in any language."""

from collections.abc import Sequence

import numpy as np

from lexsieve.core.arrays import Array, following
from lexsieve.corpus.words import Words
from lexsieve.descriptors.features.lookup import Lookup
from lexsieve.descriptors.features.occurrences import sequences

MIN_ATTRACTION = 0.25


def is_collocation(keys: Array, support: Array, shards: Sequence[Words]) -> Array:
    """Tell which sequences are single words, or runs in which each pair of neighbours attracts.

    Attraction is normalised pointwise mutual information over documents. Words that are nearly
    everywhere attract nothing, so function words drop out.

    Args:
        keys: The keys of all the sequences in the shards, sorted.
        support: The number of documents that have each.
        shards: The words of the collection.
    """
    lookup = Lookup(keys)
    documents = sum(words.documents for words in shards)
    result = np.zeros(len(keys), bool)
    for words in shards:
        found = sequences(words)
        numbers = lookup(found.key)
        log_shares = np.log(support[numbers] / (documents + 1))
        is_word, is_pair = found.length == 1, found.length == 2

        of_words, of_pairs = log_shares[is_word], log_shares[is_pair]
        left = found.first[is_pair]
        if_independent = of_words[left] + of_words[left + 1]
        attraction = if_independent / of_pairs - 1
        attracts_next = np.zeros(len(of_words), bool)
        attracts_next[left] = attraction > MIN_ATTRACTION

        first_link_holds = attracts_next[found.first]
        second_link_holds = following(attracts_next)[found.first]
        holds = is_word | (first_link_holds & (is_pair | second_link_holds))
        result[numbers[holds]] = True
    return result
