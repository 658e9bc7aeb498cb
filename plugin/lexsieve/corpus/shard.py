"""A few megabytes of documents as columns: the unit of storage and of parallel work."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Self

import msgspec
import numpy as np

from lexsieve.core.arrays import Array, bounds_of, following, owners, previous
from lexsieve.core.errors import unknown
from lexsieve.data.document import Document
from lexsieve.tagging.tagger import load_tagger
from lexsieve.tagging.tagset import HEAD, IN_PHRASE, TAG_IDS, TAGS, WORD
from lexsieve.tagging.tokens import END, Tokens

SHARD_CHARACTERS = 1_500_000
SHARD_DOCUMENTS = 20_000


class Catalogue(msgspec.Struct):
    """All of a shard but its text: one item a document."""

    ids: list[str]
    fields: list[tuple[str, ...]]
    descriptors: list[tuple[str, ...]]


@dataclass(frozen=True)
class Shard:
    """A batch of documents, with all their text in one string of bytes.

    Attributes:
        catalogue: Each document's id, field names and descriptors.
        text: Every field of every document in UTF-8, each closed by a NUL.
    """

    catalogue: Catalogue
    text: bytes

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        """Pack documents into a shard."""
        # No Document is kept, as thousands of live ones keep the garbage collector busy.
        catalogue, texts = Catalogue([], [], []), list[str]()
        for document in documents:
            fields = document.fields or {"text": ""}
            catalogue.ids.append(document.id)
            catalogue.fields.append(tuple(fields))
            catalogue.descriptors.append(tuple(document.descriptors))
            texts += fields.values()
        text = "".join([text.replace(END, " ") + END for text in texts])
        return cls(catalogue, text.encode(errors="replace"))

    @cached_property
    def field_bounds(self) -> Array:
        """The number of each document's first field, and then the number of fields."""
        return bounds_of([len(names) for names in self.catalogue.fields])

    @cached_property
    def field_ends(self) -> Array:
        """The offset in `text` at which each field ends."""
        return np.flatnonzero(np.frombuffer(self.text, np.uint8) == 0)

    def field_texts(self) -> list[str]:
        """Decode every field of every document, in order."""
        return self.text.decode().split(END)[:-1]

    def by_document(self, field_texts: Sequence[str]) -> list[Sequence[str]]:
        """Group texts, one for each field of the shard, by document."""
        return [field_texts[start:end] for start, end in pairwise(self.field_bounds.tolist())]

    def joined(self, field_texts: list[str]) -> list[str]:
        """Join texts, one for each field of the shard, into one for each document."""
        if len(field_texts) == len(self.catalogue.ids):
            return field_texts
        return [" ".join(filter(None, each)) for each in self.by_document(field_texts)]

    @cached_property
    def field_names(self) -> set[str]:
        """The names of the fields that any document has."""
        return {name for names in set(self.catalogue.fields) for name in names}

    def documents(self) -> Iterator[Document]:
        """Unpack the documents."""
        catalogue = self.catalogue
        texts = self.by_document(self.field_texts())
        for name, fields, values, descriptors in zip(
            catalogue.ids, catalogue.fields, texts, catalogue.descriptors, strict=True
        ):
            yield Document(
                name, dict(zip(fields, values, strict=True)), list(descriptors), is_clean=True
            )


def sharded(documents: Iterable[Document]) -> Iterator[Shard]:
    """Cut a stream of documents into shards of a bounded size."""
    remaining = iter(documents)
    while (shard := Shard.of(until_full(remaining))).catalogue.ids:
        yield shard


def bursts(documents: Iterable[Document]) -> Iterator[Iterator[Document]]:
    """Cut a stream of documents wherever its writer has paused. Each part must be read to its end."""

    def burst(document: Document | None) -> Iterator[Document]:
        while document is not None:
            yield document
            document = None if document.ends_burst else next(remaining, None)

    remaining = iter(documents)
    return map(burst, remaining)


def until_full(documents: Iterator[Document]) -> Iterator[Document]:
    """Take as many documents as make one shard."""
    size = 0
    for document in islice(documents, SHARD_DOCUMENTS):
        yield document
        size += sum(map(len, document.fields.values()))
        if size >= SHARD_CHARACTERS:
            return


@dataclass(frozen=True)
class TaggedShard(Shard):
    """A batch of documents with their tokens, which is what a category chooses from.

    The tokens of all the documents are numbered in one sequence. A mask is a numpy array of
    booleans with one item a token, so masks combine with `&`, `|` and `~`. A category is a
    function from a shard to the mask of the tokens to keep:

        def title_nouns(shard):
            return shard.tagged("NN", "NNS") & shard.in_title

    The arrays that the properties give are shared, so do not change them in place.

    Attributes:
        tokens: Each token's offsets in `text`, tag and marks.
    """

    tokens: Tokens

    def tagged(self, *tags: str) -> Array:
        """Make the mask of the words that have one of these Penn `tags`, such as `"NNP"`."""
        is_wanted = np.zeros(len(TAGS), bool)
        for tag in tags:
            if tag not in TAG_IDS:
                raise unknown("Penn tag", tag, TAGS)
            is_wanted[TAG_IDS[tag]] = True
        mask: Array = is_wanted.take(self.tokens.tags) & self.is_word
        return mask

    def marked(self, mark: int) -> Array:
        """Make the mask of the tokens that have `mark`, one of the bits in `tagging.tagset`."""
        return (self.tokens.marks & mark) != 0

    @cached_property
    def is_word(self) -> Array:
        """The mask of the tokens that have a letter or digit."""
        return self.marked(WORD)

    @property
    def in_noun_phrase(self) -> Array:
        """The mask of the words inside base noun phrases."""
        return self.marked(IN_PHRASE) & self.is_word

    @property
    def is_head(self) -> Array:
        """The mask of the words that are the heads of noun phrases."""
        return self.marked(HEAD) & self.is_word

    @cached_property
    def in_title(self) -> Array:
        """The mask of the tokens in a title: the first field of a document that has several."""
        first_fields, field_counts = self.field_bounds[:-1], np.diff(self.field_bounds)
        is_title = np.zeros(len(self.field_ends), bool)
        is_title[first_fields] = field_counts > 1
        return is_title[self.field_of]

    def outside(self, fields: Collection[str]) -> Array:
        """Make the mask of the tokens that are in none of these fields."""
        is_other = [name not in fields for names in self.catalogue.fields for name in names]
        return np.array(is_other)[self.field_of]

    @cached_property
    def touches_next(self) -> Array:
        """The mask of the tokens that the next one follows with no space between."""
        mask: Array = self.tokens.ends == following(self.tokens.starts, 0)
        return mask

    @cached_property
    def token_bounds(self) -> Array:
        """The number of each field's first token, and then the number of tokens."""
        return np.append(0, np.searchsorted(self.tokens.starts, self.field_ends))

    @cached_property
    def field_of(self) -> Array:
        """Each token's field, as a place in `field_texts()`."""
        return owners(self.token_bounds)

    @cached_property
    def document_of(self) -> Array:
        """Each token's document, as a place in `catalogue.ids`."""
        return owners(self.token_bounds[self.field_bounds])

    def spellings(self, tokens: Array) -> list[str]:
        """Give the text of `tokens`, which is a mask or an array of token numbers."""
        starts, ends = self.tokens.starts[tokens].tolist(), self.tokens.ends[tokens].tolist()
        return [self.text[start:end].decode() for start, end in zip(starts, ends, strict=True)]

    def kept_text(self, kept: Array) -> list[str]:
        """Give each field's text with only the tokens of the mask `kept`.

        Kept neighbours keep their spacing, and any other gap becomes one space.
        """
        # A run is a stretch of kept tokens within one field.
        next_is_same_field = self.field_of == following(self.field_of, -1)
        run_goes_on = kept & following(kept) & next_is_same_field
        first_tokens = np.flatnonzero(kept & ~previous(run_goes_on))
        last_tokens = np.flatnonzero(kept & ~run_goes_on)

        # Each run is copied with one byte more, which is overwritten with its separator.
        starts, ends = self.tokens.starts[first_tokens], self.tokens.ends[last_tokens] + 1
        copied = _copy_spans(self.text, starts, ends)
        separators = np.cumsum(ends - starts, dtype=np.int64) - 1
        fields = self.field_of[last_tokens]
        closes_field = fields != following(fields, -1)
        copied[separators] = np.where(closes_field, ord(END), ord(" "))

        texts = np.full(len(self.field_ends), "", object)
        texts[fields[closes_field]] = copied.tobytes().decode().split(END)[:-1]
        return list(texts)


def _copy_spans(text: bytes, starts: Array, ends: Array) -> Array:
    """Concatenate these spans of `text`, which are in order and do not overlap."""
    edges = np.stack([starts, ends], axis=1).ravel()
    lengths = np.diff(edges, prepend=0, append=len(text))  # of a gap, a span, a gap, and so on
    is_span = np.zeros(len(lengths), bool)
    is_span[1::2] = True
    return np.frombuffer(text, np.uint8)[np.repeat(is_span, lengths)]


def tag_shard(tagger: str, shard: Shard) -> TaggedShard:
    """Tag a shard with the tagger of this name."""
    return TaggedShard(shard.catalogue, shard.text, load_tagger(tagger).tag(shard.text))
