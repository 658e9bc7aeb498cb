"""What a tagger gives: a shard's tokens as columns."""

from typing import NamedTuple

from lexsieve.core.arrays import Array

END = "\0"  # closes each field of each document


class Tokens(NamedTuple):
    """One item a token. Offsets count bytes of the shard's text."""

    starts: Array
    ends: Array
    tags: Array
    marks: Array
