"""What a tagger gives: one token as an object, or a shard's tokens as columns."""

from typing import NamedTuple

from lexsieve.core.arrays import Array

END = "\0"  # closes each field of each document


class Token(NamedTuple):
    """One token of a text, as a `Tagger` yields it.

    Attributes:
        start: Where it starts, in characters. Tokens may leave gaps, but may not overlap.
        end: Where it ends, so that the token is `text[start:end]`.
        tag: Its Penn Treebank tag, such as `NNS`, or `XX` if that is unknown.
        chunk: `B` if it begins a base noun phrase, `I` if it continues one, and `O` outside.
            An `I` that has nothing to continue begins a phrase.
        is_head: Whether it is the head of its noun phrase. Where no token of a phrase says,
            the head is the last word.
    """

    start: int
    end: int
    tag: str
    chunk: str = "O"
    is_head: bool | None = None


class Tokens(NamedTuple):
    """A shard's tokens, as arrays with one item a token.

    Attributes:
        starts: Where each token starts, in bytes of the shard's text.
        ends: Where each ends.
        tags: Its Penn tag, as a place in `tagset.TAGS`.
        marks: Its bits `WORD`, `IN_PHRASE`, `BEGINS_PHRASE` and `HEAD`, of `tagset`.
    """

    starts: Array
    ends: Array
    tags: Array
    marks: Array
