"""A shard's words without the marks between them, for the stages that count words and phrases."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import Stemmer
import xxhash

from lexsieve.core.arrays import Array, following
from lexsieve.core.spelling import key_of, one_spelling
from lexsieve.corpus.shard import Shard, TaggedShard, tag_shard
from lexsieve.data.document import Document
from lexsieve.tagging.features import Spellings, distinct
from lexsieve.tagging.tagger import TOKENS_ONLY
from lexsieve.tagging.tagset import BEGINS_PHRASE, IN_PHRASE, TAGS, WORD_CLASSES

LONGEST_GROUP = 3
HASHED_BYTES = 16  # a spelling's hash covers its first eight bytes and its last eight
IS_NOUN, IS_ADJECTIVE = (np.isin(TAGS, WORD_CLASSES[name]) for name in ("N", "JJ"))
ELISION = re.compile(r"^[a-z]{1,5}'(?=[aeiouyhàâéèêîôœ]\w)")  # as in l'école and dell'arte


@dataclass(frozen=True)
class Words:
    """The words of a shard as arrays, with one item a word.

    A type is a distinct spelling, and each word is an occurrence of one.
    """

    types: list[str]  # in lower case; one may occur twice
    type: Array  # the word's place in `types`
    document: Array
    in_title: Array
    linked: Array  # the next word follows with only space or a hyphen between
    tags: Array
    marks: Array
    documents: int

    @classmethod
    def of(cls, shard: TaggedShard) -> Self:
        """Gather the words of a tagged shard."""
        tokens = np.flatnonzero(shard.is_word)
        starts, ends = shard.tokens.starts[tokens], shard.tokens.ends[tokens]
        examples, which = distinct(spelling_hashes(shard.text, starts, ends))
        return cls(
            types=[
                one_spelling(word).lower().replace("’", "'")
                for word in shard.spellings(tokens[examples])
            ],
            type=which.astype(np.int32),
            document=shard.document_of[tokens],
            in_title=shard.in_title[tokens],
            linked=_linked_to_next(shard, tokens),
            tags=shard.tokens.tags[tokens],
            marks=shard.tokens.marks[tokens],
            documents=len(shard.catalogue.ids),
        )

    @cached_property
    def stemmed(self) -> "Words":
        """The same words, with English stems as their types."""
        return replace(self, types=Stemmer.Stemmer("english", 0).stemWords(self.types))

    def stemmed_in(self, language: str) -> "Words":
        """Give the same words with their stems in a language. One without a stemmer gets English's."""
        if language != "en":
            with suppress(KeyError):
                stemmer = Stemmer.Stemmer(language, 0)
                bare = [ELISION.sub("", each) for each in self.types]
                return replace(self, types=stemmer.stemWords(bare))
        return self.stemmed

    @cached_property
    def type_keys(self) -> Array:
        """A hash of each type, which is the same in every shard."""
        return np.fromiter(map(key_of, self.types), np.uint64, len(self.types))

    def text(self, first: int, length: int) -> str:
        """Spell out `length` words from the word `first` on."""
        return " ".join(self.types[each] for each in self.type[first : first + length].tolist())

    def runs(self, members: Array, linked: Array, longest: int = LONGEST_GROUP) -> list[Array]:
        """Find the first words of the unbroken runs of `members`, for each length from 1 up."""
        starts, found = members, []
        for _ in range(longest):
            found.append(np.flatnonzero(starts))
            starts = members & linked & following(starts)
        return found

    def noun_groups(self) -> list[Array]:
        """Find the runs of adjectives and nouns that lie inside one noun phrase and end in a noun."""
        is_noun = IS_NOUN[self.tags]
        members = (is_noun | IS_ADJECTIVE[self.tags]) & (self.marks & IN_PHRASE > 0)
        next_begins_phrase = following(self.marks & BEGINS_PHRASE > 0)
        runs = self.runs(members, self.linked & ~next_begins_phrase)
        return [first[is_noun[first + to_last]] for to_last, first in enumerate(runs)]

    def adjective_groups(self) -> list[Array]:
        """Find the runs of adjectives that lie outside noun phrases."""
        members = IS_ADJECTIVE[self.tags] & (self.marks & IN_PHRASE == 0)
        return self.runs(members, self.linked)


def spelling_hashes(text: bytes, starts: Array, ends: Array) -> Array:
    """Hash these spans of a text as they are written."""
    characters = np.frombuffer(text, np.uint8)
    spellings = Spellings.of(characters, starts.astype(np.int64), ends.astype(np.int64))
    hashes = spellings.hashes()
    # That hash sees only a word's two ends, and long words may differ in their middles.
    is_long = spellings.length > HASHED_BYTES
    long_spans = zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True)
    hashes[is_long] = [xxhash.xxh3_64_intdigest(text[start:end]) for start, end in long_spans]
    return hashes


def _linked_to_next(shard: TaggedShard, words: Array) -> Array:
    """Tell which words have only space, or an unspaced hyphen, before their field's next word."""
    starts, ends = shard.tokens.starts, shard.tokens.ends
    first_bytes = np.frombuffer(shard.text, np.uint8)[starts]
    is_hyphen = (first_bytes == ord("-")) & (ends - starts == 1)
    is_hyphenated = shard.touches_next & following(is_hyphen & shard.touches_next)
    tokens_to_next = following(words, -1) - words
    adjoins = (tokens_to_next == 1) | ((tokens_to_next == 2) & is_hyphenated[words])
    field = shard.field_of[words]
    return adjoins & (field == following(field, -1))


def tag_texts(texts: Sequence[str], tagger: str = TOKENS_ONLY) -> TaggedShard:
    """Tag loose texts, such as queries or labels, as the documents of one shard."""
    return tag_shard(tagger, Shard.of([Document("", {"text": text}) for text in texts]))


def words_of_texts(texts: Sequence[str]) -> Words:
    """Split loose texts into words, without tags."""
    return Words.of(tag_texts(texts))
