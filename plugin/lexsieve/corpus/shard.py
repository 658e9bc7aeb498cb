"""A few megabytes of documents as columns: the unit of storage and of parallel work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Self

import msgspec
import numpy as np

from lexsieve.core.arrays import Array, bounds_of, following, owners, previous
from lexsieve.data.document import Document
from lexsieve.tagging.tagger import load_tagger
from lexsieve.tagging.tagset import TAG_IDS, TAGS, WORD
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
    catalogue: Catalogue
    text: bytes

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        """No document is kept, as thousands of live ones keep the garbage collector busy."""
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
        """Divides the fields into documents."""
        return bounds_of([len(names) for names in self.catalogue.fields])

    @cached_property
    def field_ends(self) -> Array:
        return np.flatnonzero(np.frombuffer(self.text, np.uint8) == 0)

    def field_texts(self) -> list[str]:
        return self.text.decode().split(END)[:-1]

    def by_document(self, field_texts: Sequence[str]) -> list[Sequence[str]]:
        return [field_texts[start:end] for start, end in pairwise(self.field_bounds.tolist())]

    def joined(self, field_texts: list[str]) -> list[str]:
        """Each document's fields as one text."""
        if len(field_texts) == len(self.catalogue.ids):
            return field_texts
        return [" ".join(filter(None, each)) for each in self.by_document(field_texts)]

    @cached_property
    def field_names(self) -> set[str]:
        return {name for names in set(self.catalogue.fields) for name in names}

    def documents(self) -> Iterator[Document]:
        catalogue = self.catalogue
        texts = self.by_document(self.field_texts())
        for name, fields, values, descriptors in zip(
            catalogue.ids, catalogue.fields, texts, catalogue.descriptors, strict=True
        ):
            yield Document(
                name, dict(zip(fields, values, strict=True)), list(descriptors), is_clean=True
            )


def sharded(documents: Iterable[Document]) -> Iterator[Shard]:
    remaining = iter(documents)
    while (shard := Shard.of(_until_full(remaining))).catalogue.ids:
        yield shard


def _until_full(documents: Iterator[Document]) -> Iterator[Document]:
    size = 0
    for document in islice(documents, SHARD_DOCUMENTS):
        yield document
        size += sum(map(len, document.fields.values()))
        if size >= SHARD_CHARACTERS:
            return


@dataclass(frozen=True)
class TaggedShard(Shard):
    tokens: Tokens

    def marked(self, mark: int) -> Array:
        return (self.tokens.marks & mark) != 0

    @cached_property
    def is_word(self) -> Array:
        return self.marked(WORD)

    def tagged(self, *tags: str) -> Array:
        """The mask of the words that have one of these Penn tags."""
        wanted = np.zeros(len(TAGS), bool)
        wanted[[TAG_IDS[tag] for tag in tags]] = True
        mask: Array = wanted.take(self.tokens.tags) & self.is_word
        return mask

    @cached_property
    def token_bounds(self) -> Array:
        """Divides the tokens into fields."""
        return np.append(0, np.searchsorted(self.tokens.starts, self.field_ends))

    @cached_property
    def field_of(self) -> Array:
        return owners(self.token_bounds)

    @cached_property
    def document_of(self) -> Array:
        return owners(self.token_bounds[self.field_bounds])

    @cached_property
    def in_title(self) -> Array:
        """A title is the first field of a document that has several."""
        is_title = np.zeros(len(self.field_ends), bool)
        is_title[self.field_bounds[:-1]] = np.diff(self.field_bounds) > 1
        return is_title[self.field_of]

    @cached_property
    def touches_next(self) -> Array:
        mask: Array = self.tokens.ends == following(self.tokens.starts, 0)
        return mask

    def kept_text(self, kept: Array) -> list[str]:
        """Each field with only these tokens. Neighbours keep their spacing; other gaps are a space."""
        joins_next = kept & following(kept) & (self.field_of == following(self.field_of, -1))
        first = np.flatnonzero(kept & ~previous(joins_next))
        last = np.flatnonzero(kept & ~joins_next)
        # Each run of tokens takes one byte more, to be overwritten with the gap.
        edges = np.stack([self.tokens.starts[first], self.tokens.ends[last] + 1], axis=1).ravel()
        lengths = np.diff(edges, prepend=0, append=len(self.text))
        data = np.frombuffer(self.text, np.uint8)[
            np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
        ]
        fields = self.field_of[last]
        closes_field = fields != following(fields, -1)
        data[np.cumsum(lengths[1::2]) - 1] = np.where(closes_field, 0, ord(" "))
        texts = np.full(len(self.field_ends), "", object)
        texts[fields[closes_field]] = data.tobytes().decode().split(END)[:-1]
        return list(texts)

    def spellings(self, tokens: Array) -> list[str]:
        """The tokens at these positions, as text."""
        spans = zip(
            self.tokens.starts[tokens].tolist(), self.tokens.ends[tokens].tolist(), strict=True
        )
        return [self.text[start:end].decode() for start, end in spans]


def tag_shard(tagger: str, shard: Shard) -> TaggedShard:
    return TaggedShard(shard.catalogue, shard.text, load_tagger(tagger).tag(shard.text))
