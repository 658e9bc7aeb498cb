"""What a variant makes of a shard."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lexsieve.core.arrays import Array, following, previous
from lexsieve.core.errors import LexsieveError, some
from lexsieve.tagging.shard import TaggedShard
from lexsieve.variants.categories import CATEGORIES
from lexsieve.variants.expression import Variant


@dataclass(frozen=True)
class Part:
    """One copy of each document, or `weight` copies, with only some of its tokens."""

    kept: Array
    weight: int = 1


class Rewritten:
    """A shard under a variant. Only `fields` are rewritten, or all of them if none is named."""

    def __init__(self, shard: TaggedShard, variant: Variant, fields: Collection[str] = ()) -> None:
        self.shard = shard
        self._parts = _parts(variant, shard)
        if fields:
            wanted = {name.casefold() for name in fields}
            names = [name.casefold() for each in shard.catalogue.fields for name in each]
            chosen = np.array([name in wanted for name in names])[shard.field_of]
            first, *rest = [replace(part, kept=part.kept & chosen) for part in self._parts]
            # The other fields appear once, in their places.
            self._parts = [
                Part(first.kept | ~chosen),
                replace(first, weight=first.weight - 1),
                *rest,
            ]

    def contents(self) -> list[str]:
        """Each document as one text: all fields under the first term, then under the next."""
        by_document = self.shard.by_document
        return _joined(
            [
                [" ".join(filter(None, each)) for each in by_document(texts)]
                for texts in self._copies()
            ]
        )

    def fields(self) -> list[dict[str, str]]:
        texts = self.shard.by_document(_joined(list(self._copies())))
        names = self.shard.catalogue.fields
        return [dict(zip(*each, strict=True)) for each in zip(names, texts, strict=True)]

    def word_counts(self) -> Array:
        counts = np.zeros(len(self.shard.catalogue.ids), np.int64)
        for part in self._parts:
            documents = self.shard.document_of[part.kept & self.shard.is_word]
            counts += part.weight * np.bincount(documents, minlength=len(counts))
        return counts

    def kept(self) -> Array:
        """The tokens that appear at all."""
        return _union(self._parts)

    def _copies(self) -> Iterator[list[str]]:
        shard = self.shard
        for part in self._parts:
            texts = (
                shard.field_texts()
                if part.kept.all()
                else shard.kept_text(_with_joiners(shard, part.kept))
            )
            yield from [texts] * part.weight


def _parts(variant: Variant, shard: TaggedShard) -> list[Part]:
    parts: list[Part] = []
    for term in variant.terms:
        if isinstance(term.operand, Variant):
            operand = _parts(term.operand, shard)
        else:
            operand = [Part(np.asarray(CATEGORIES[term.operand](shard), bool))]
        if term.removes:
            removed = _union(operand) & shard.is_word
            parts = [replace(part, kept=part.kept & ~removed) for part in parts]
        else:
            parts += [replace(part, weight=part.weight * term.weight) for part in operand]
    return parts


def _union(parts: list[Part]) -> Array:
    mask: Array = np.any([part.kept for part in parts], axis=0)
    return mask


def _with_joiners(shard: TaggedShard, kept: Array) -> Array:
    """Keep the mark that holds two kept words together, as in T-cell and and/or."""
    touches = shard.touches_next
    mask: Array = kept | ~shard.is_word & previous(kept & touches) & touches & following(kept)
    return mask


def _joined(columns: list[list[str]]) -> list[str]:
    if len(columns) == 1:
        return columns[0]
    return [" ".join(filter(None, texts)) for texts in zip(*columns, strict=True)]


def check_fields(wanted: Collection[str], present: Collection[str]) -> None:
    known = {name.casefold() for name in present}
    if missing := [name for name in wanted if name.casefold() not in known]:
        raise LexsieveError(
            f"no document has the field {some(missing)}. Choose --rewrite-fields from {some(present, 10)}."
        )
