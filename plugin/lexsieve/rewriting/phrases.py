"""PHRASE: each noun group of two or three words as one term."""

import re
from itertools import pairwise

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.spelling import LONGEST_TERM, opaque_token
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words

READABLE = re.compile(rf"(?!.*(.)\1\1\1)[a-z]{{1,{LONGEST_TERM}}}")


def phrase_texts(shard: TaggedShard, scope: Array) -> list[str]:
    """For each document, the tokens of its phrases in order: `chickenqsoupq`."""
    words = Words.of(shard).stemmed
    in_scope = scope[shard.is_word]
    _, pairs, triples = (first[in_scope[first]] for first in words.noun_groups())
    stems = np.array([f"{stem}q" for stem in words.types], object)[words.type]
    joined = np.append(
        stems[pairs] + stems[pairs + 1], stems[triples] + stems[triples + 1] + stems[triples + 2]
    )
    firsts = np.append(pairs, triples)
    order = np.argsort(firsts, kind="stable")
    safe = {text: text if READABLE.fullmatch(text) else opaque_token(text) for text in set(joined)}
    tokens = [safe[text] for text in joined[order]]
    bounds = np.searchsorted(words.document[firsts[order]], np.arange(words.documents + 1))
    return [" ".join(tokens[start:end]) for start, end in pairwise(bounds.tolist())]
