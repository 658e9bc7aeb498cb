"""Assigns descriptors to a whole corpus."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lexsieve.core.progress import log
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.descriptors.assignment import Assigned, assign_shard
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.descriptors.policy import Policy


def assign_corpus(model: DescriptorModel, policy: Policy, corpus: Corpus) -> Iterator[Assigned]:
    """Give each document's descriptors, and say at the end how many documents had no words."""
    without_words = 0
    for rows, empty in corpus.map(partial(_assign, model, policy)):
        without_words += empty
        yield from rows
    if without_words:
        log.warning("%d document(s) have no text, and so no descriptors.", without_words)


def _assign(
    model: DescriptorModel, policy: Policy, shard: TaggedShard
) -> tuple[list[Assigned], int]:
    ids = shard.catalogue.ids
    word_counts = np.bincount(shard.document_of[shard.is_word], minlength=len(ids))
    return list(map(Assigned, ids, assign_shard(model, policy, shard))), int(
        (word_counts == 0).sum()
    )
