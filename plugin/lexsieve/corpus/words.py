"""A shard's words without the marks between them, for the stages that count words and phrases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import Stemmer

from lexsieve.core.arrays import Array, following
from lexsieve.core.spelling import key_of, one_spelling
from lexsieve.corpus.shard import Shard, TaggedShard, tag_shard
from lexsieve.data.document import Document
from lexsieve.tagging.features import Spellings, distinct
from lexsieve.tagging.tagger import TOKENS_ONLY
from lexsieve.tagging.tagset import BEGINS_PHRASE, IN_PHRASE, TAGS, WORD_CLASSES

LONGEST_GROUP = 3
IS_NOUN, IS_ADJECTIVE = (np.isin(TAGS, WORD_CLASSES[name]) for name in ("N", "JJ"))


@dataclass(frozen=True)
class Words:
    """One item a word, but for `types`."""

    types: list[str]  # in lower case; one may occur twice
    type: Array
    document: Array
    in_title: Array
    linked: Array  # the next word follows with only space or a hyphen between
    tags: Array
    marks: Array
    documents: int

    @classmethod
    def of(cls, shard: TaggedShard) -> Self:
        tokens = np.flatnonzero(shard.is_word)
        text = np.frombuffer(shard.text, np.uint8)
        starts, ends = (column.astype(np.int64) for column in shard.tokens[:2])
        spellings = Spellings.of(text, starts[tokens], ends[tokens])
        # A spelling covers 16 bytes, so each longer word stands for itself.
        examples, which = distinct(
            spellings.hashes() + (spellings.length > 16) * tokens.astype(np.uint64)
        )
        is_hyphen = (text[starts] == ord("-")) & (ends - starts == 1) & shard.touches_next
        gap = following(tokens, -1) - tokens
        field = shard.field_of[tokens]
        adjoins = (gap == 1) | (gap == 2) & (following(is_hyphen) & shard.touches_next)[tokens]
        return cls(
            types=[
                one_spelling(word).lower().replace("’", "'")
                for word in shard.spellings(tokens[examples])
            ],
            type=which.astype(np.int32),
            document=shard.document_of[tokens],
            in_title=shard.in_title[tokens],
            linked=adjoins & (field == following(field, -1)),
            tags=shard.tokens.tags[tokens],
            marks=shard.tokens.marks[tokens],
            documents=len(shard.catalogue.ids),
        )

    @cached_property
    def stemmed(self) -> "Words":
        return replace(self, types=Stemmer.Stemmer("english", 0).stemWords(self.types))

    @cached_property
    def type_keys(self) -> Array:
        return np.fromiter(map(key_of, self.types), np.uint64, len(self.types))

    def text(self, first: int, length: int) -> str:
        return " ".join(self.types[each] for each in self.type[first : first + length].tolist())

    def runs(self, members: Array, linked: Array, longest: int = LONGEST_GROUP) -> list[Array]:
        """For each length from 1 up, the first words of the unbroken runs of members."""
        starts, found = members, []
        for _ in range(longest):
            found.append(np.flatnonzero(starts))
            starts = members & linked & following(starts)
        return found

    def noun_groups(self) -> list[Array]:
        """Runs of adjectives and nouns that lie inside one noun phrase and end in a noun."""
        is_noun = IS_NOUN[self.tags]
        members = (is_noun | IS_ADJECTIVE[self.tags]) & (self.marks & IN_PHRASE > 0)
        runs = self.runs(members, self.linked & ~following(self.marks & BEGINS_PHRASE > 0))
        return [first[is_noun[first + extra]] for extra, first in enumerate(runs)]

    def adjective_groups(self) -> list[Array]:
        return self.runs(IS_ADJECTIVE[self.tags] & (self.marks & IN_PHRASE == 0), self.linked)


def tag_texts(texts: Sequence[str], tagger: str = TOKENS_ONLY) -> TaggedShard:
    return tag_shard(tagger, Shard.of([Document("", {"text": text}) for text in texts]))


def words_of_texts(texts: Sequence[str]) -> Words:
    return Words.of(tag_texts(texts))
