"""Text in which dropped words keep their places, so that an index has no false neighbours."""

import numpy as np

from lexsieve.core.arrays import Array, previous
from lexsieve.corpus.shard import TaggedShard
from lexsieve.engines.models import DROPPED, PLACEHOLDER
from lexsieve.tagging.tokens import END

WIDEST_WINDOW = 12  # that of Terrier's SDM
SEAM = f" {DROPPED}{PLACEHOLDER}" * WIDEST_WINDOW + " "  # between texts that were never one
SPACE, MARK = ord(" "), ord(DROPPED)


def texts_with_gaps(shard: TaggedShard, kept: Array) -> list[str]:
    """Give each field's text with the `kept` tokens, and each other word marked as `DROPPED`."""
    starts, ends = shard.tokens.starts, shard.tokens.ends
    # An engine takes 's and n't for part of the word before them, so they have no place to keep.
    has_place = shard.is_word & ~previous(shard.is_word & shard.touches_next)
    marked, erased = ~kept & has_place, ~kept & ~has_place

    text = np.frombuffer(shard.text, np.uint8).copy()
    depth = np.zeros(len(text) + 1, np.int8)
    depth[starts[erased]] += 1
    depth[ends[erased]] -= 1
    is_erased = depth.cumsum(dtype=np.int8)[:-1] > 0
    text[is_erased | (text == MARK)] = SPACE

    # Each marked word gains a space and the mark before it, and a space after it.
    places = np.stack(
        [starts[marked], starts[marked], ends[marked]], axis=1, dtype=np.int64
    ).ravel()
    inserted = np.tile(np.array([SPACE, MARK, SPACE], np.uint8), int(marked.sum()))
    return np.insert(text, places, inserted).tobytes().decode().split(END)[:-1]
