"""What a variant makes of a shard."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, following, previous
from lexsieve.core.errors import LexsieveError, some
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words, tag_texts
from lexsieve.rewriting.categories import CATEGORIES, DESCRIPTOR_CATEGORIES
from lexsieve.rewriting.context import Context, Labelled
from lexsieve.rewriting.expression import Sample, Variant
from lexsieve.rewriting.phrases import phrase_texts
from lexsieve.rewriting.sampling import sampled
from lexsieve.rewriting.terms import terms_of


@dataclass(frozen=True)
class Part:
    """`weight` copies of each document with only some of its tokens, or of a text that is added."""

    kept: Array
    weight: int = 1
    added: str | None = None  # the category


class Rewritten:
    """A shard under a variant."""

    def __init__(self, shard: TaggedShard, variant: Variant, context: Context) -> None:
        self.shard, self._context = shard, context
        chosen = set(filter(context.rewrites, shard.field_names))
        self._is_rewritten = np.array(
            [name in chosen for names in shard.catalogue.fields for name in names]
        )
        self._scope = self._is_rewritten[shard.field_of]
        self._parts = self._parts_of(variant)
        if not self._scope.all():  # the other fields appear once, in their places
            first, *rest = self._parts
            once = replace(first, kept=first.kept | ~self._scope, weight=1)
            self._parts = [once, replace(first, weight=first.weight - 1), *rest]

    def contents(self) -> list[str]:
        """Each document as one text: all fields under the first term, then under the next."""
        return _joined([self.shard.joined(texts) for texts in self._copies()])

    def fields(self) -> list[dict[str, str]]:
        texts = self.shard.by_document(_joined(list(self._copies())))
        return [
            dict(zip(*each, strict=True))
            for each in zip(self.shard.catalogue.fields, texts, strict=True)
        ]

    def word_counts(self) -> Array:
        counts = np.zeros(len(self.shard.catalogue.ids), np.int64)
        for part in self._parts:
            documents = self.shard.document_of[part.kept & self.shard.is_word]
            if part.added:
                added = tag_texts(self._added(part.added))
                documents = np.append(documents, added.document_of[added.is_word])
            counts += part.weight * np.bincount(documents, minlength=len(counts))
        return counts

    def kept(self) -> Array:
        """The tokens that appear at all."""
        return _union(self._parts)

    def descriptors(self) -> list[dict[str, str]] | None:
        """For each document, the descriptors that the variant adds, with their labels."""
        lists = zip(*self._labelled.values(), strict=True)
        return (
            [dict(pair for pairs in each for pair in pairs) for each in lists]
            if self._labelled
            else None
        )

    def _parts_of(self, variant: Variant) -> list[Part]:
        parts: list[Part] = []
        for term in variant.terms:
            operand = self._operand(term.operand)
            if term.removes:
                removed = _union(operand) & self.shard.is_word
                parts = [replace(part, kept=part.kept & ~removed) for part in parts]
            else:
                parts += [replace(part, weight=part.weight * term.weight) for part in operand]
        return parts

    def _operand(self, operand: str | Variant | Sample) -> list[Part]:
        if isinstance(operand, Variant):
            return self._parts_of(operand)
        if isinstance(operand, Sample):
            offered = self._operand(operand.of or "FT")
            model = _union(
                self._operand(operand.size if isinstance(operand.size, Variant) else "FT")
            )
            weights = np.sum([part.kept * part.weight for part in offered], axis=0)
            kept = sampled(operand, self.shard, self._terms, weights, model, self._context)
            return [replace(part, kept=part.kept & kept) for part in offered]
        if operand in CATEGORIES:
            return [Part(np.asarray(CATEGORIES[operand](self.shard), bool) & self._scope)]
        return [Part(np.zeros_like(self._scope), added=operand)]

    @cached_property
    def _terms(self) -> pl.DataFrame:
        return terms_of(Words.of(self.shard), self._context.analyse)

    @cached_property
    def _phrases(self) -> list[str]:
        return phrase_texts(self.shard, self._scope)

    @cached_property
    def _labelled(self) -> dict[str, Labelled]:
        used = dict.fromkeys(part.added for part in self._parts)
        return {
            name: self._context.descriptors(name, self.shard)
            for name in used
            if name in DESCRIPTOR_CATEGORIES
        }

    def _added(self, category: str) -> list[str]:
        if category == "PHRASE":
            return self._phrases
        return [" ".join(label for _, label in pairs) for pairs in self._labelled[category]]

    def _copies(self) -> Iterator[list[str]]:
        """For each copy, the text of every field."""
        shard = self.shard
        for part in self._parts:
            texts = (
                shard.field_texts()
                if part.kept.all() and not part.added
                else shard.kept_text(_with_joiners(shard, part.kept))
            )
            if part.added:  # it goes into each document's last rewritten field
                places = np.maximum.reduceat(
                    np.arange(len(texts)) * self._is_rewritten, shard.field_bounds[:-1]
                )
                for place, text in zip(
                    np.maximum(places, shard.field_bounds[:-1]).tolist(),
                    self._added(part.added),
                    strict=True,
                ):
                    texts[place] = f"{texts[place]} {text}".strip()
            yield from [texts] * part.weight


def _union(parts: list[Part]) -> Array:
    return np.any([part.kept for part in parts], axis=0)


def _with_joiners(shard: TaggedShard, kept: Array) -> Array:
    """Keep the mark that holds two kept words together, as in T-cell and and/or."""
    touches = shard.touches_next
    return kept | ~shard.is_word & previous(kept & touches) & touches & following(kept)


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
