"""What a variant makes of a shard."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, following, previous
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import tag_texts
from lexsieve.engines.lexicon import Analysed, Spell
from lexsieve.engines.weights import WeightedTerms
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.gaps import SEAM, texts_with_gaps
from lexsieve.rewriting.operator import Operator, Part, kept_by_any
from lexsieve.rewriting.resource import Resource
from lexsieve.rewriting.terms import Analyser
from lexsieve.weighting.pairs import Pairs

Kind = TypeVar("Kind", bound=Resource)


class WordWeights(NamedTuple):
    """Arrays with one item for each word of a shard."""

    starts: Array  # in bytes of its text
    ends: Array
    weights: Array
    kept: Array


class Rewritten:
    """A shard under a variant. Only a Rewriter makes one.

    Attributes:
        shard: The documents as they were.
        scope: The mask of the tokens in the fields that are rewritten.
    """

    def __init__(
        self,
        shard: TaggedShard,
        variant: Variant,
        rewrites: Callable[[str], bool],
        spelling: Callable[[str], str],
        resources: Mapping[type[Resource], Any],
        ignored_fields: Collection[str] = (),
    ) -> None:
        self.ignored_fields = ignored_fields
        self.shard, self._spelling, self._resources = shard, spelling, resources
        chosen = set(filter(rewrites, shard.field_names))
        self._is_rewritten = np.array(
            [name in chosen for names in shard.catalogue.fields for name in names]
        )
        self.scope = self._is_rewritten[shard.field_of]
        self._of_operator: dict[Operator, list[Part]] = {}
        self._parts = self.parts_of(variant)
        if not self.scope.all():  # the other fields appear once, in their places
            first, *rest = self._parts
            once = replace(first, kept=first.kept | ~self.scope, weight=1)
            self._parts = [once, replace(first, weight=first.weight - 1), *rest]

    def resource(self, kind: type[Kind]) -> Kind:
        """Give an operator one of the resources that it has declared."""
        return self._resources[kind]

    def look_up(self, hashes: Array, spell: Spell) -> Analysed:
        """Analyse words as the engine would, for an operator that has declared the Analyser."""
        return self.resource(Analyser).look_up(hashes, spell, self._spelling)

    def parts_of(self, variant: Variant) -> list[Part]:
        """Evaluate an expression: a sum puts parts side by side, and a difference thins them."""
        parts: list[Part] = []
        for term in variant.terms:
            operand = self._operand(term.operand)
            if term.removes:
                removed = kept_by_any(operand) & self.shard.is_word
                parts = [replace(part, kept=part.kept & ~removed) for part in parts]
            else:
                parts += [replace(part, weight=part.weight * term.weight) for part in operand]
        return parts

    def contents(self) -> list[str]:
        """Give each document as one text: all fields under the first term, then under the next."""
        if self.weighted:
            return self.weighted.delimited()
        copies = [self.shard.joined(texts) for texts in self._copies()]
        return list(map(self._spelling, _side_by_side(copies)))

    def with_gaps(self) -> list[str]:
        """Give `contents` for an index with positions, in which only true neighbours are near."""
        copies = []
        for part in self._parts:
            texts = self.shard.joined(
                texts_with_gaps(self.shard, _with_joiners(self.shard, part.kept))
            )
            own = [texts] if part.kept.any() else []
            copies += [*own, *filter(None, [part.added])] * part.weight
        no_text = [""] * len(self.shard.catalogue.ids)
        documents = zip(*copies or [no_text], strict=True)
        return [self._spelling(SEAM.join(texts)) for texts in documents]

    def fields(self, as_written: bool = False) -> list[dict[str, str]]:
        """Give each document's fields by name. `as_written` leaves their spelling alone."""
        texts = _side_by_side(list(self._copies()))
        by_document = self.shard.by_document(
            texts if as_written else list(map(self._spelling, texts))
        )
        pairs = zip(self.shard.catalogue.fields, by_document, strict=True)
        return [dict(zip(names, values, strict=True)) for names, values in pairs]

    @cached_property
    def weighted(self) -> WeightedTerms | None:
        """The documents of a weighted variant. Each distinct term of an added text gains its weight."""
        first, *others = self._parts
        if not first.weights:
            return None
        own = first.weights.terms
        added = [self._added_terms(part) for part in others if part.added and part.weight]
        if not added:
            return own
        postings = pl.concat([own.table, *added]).group_by("document", "term", maintain_order=True)
        return replace(own, table=postings.sum().sort("document", maintain_order=True))

    def _added_terms(self, part: Part) -> pl.DataFrame:
        pairs = Pairs.of(tag_texts(part.added or ()), self.look_up)
        return pairs.table(np.arange(len(pairs)), np.full(len(pairs), part.weight))

    def word_weights(self) -> WordWeights:
        """Give each word its learnt weight, or else the number of its copies."""
        kept = self.kept()
        if weights := self._parts[0].weights:
            spans = weights.spans
            return WordWeights(
                *spans.offsets(self.shard), weights.scores, kept[spans.words[spans.first]]
            )
        copies = np.sum([part.kept * part.weight for part in self._parts], axis=0)
        columns = self.shard.tokens.starts, self.shard.tokens.ends, copies, kept
        return WordWeights(*(column[self.shard.is_word] for column in columns))

    def word_counts(self) -> Array:
        """Count each document's words."""
        counts = np.zeros(len(self.shard.catalogue.ids), np.int64)
        for part in self._parts:
            documents = self.shard.document_of[part.kept & self.shard.is_word]
            if part.added:
                added = tag_texts(part.added)
                documents = np.append(documents, added.document_of[added.is_word])
            counts += part.weight * np.bincount(documents, minlength=len(counts))
        return counts

    def kept(self) -> Array:
        """Give the mask of the tokens that appear at all."""
        return kept_by_any(self._parts)

    def descriptors(self) -> list[dict[str, str]] | None:
        """Give each document's added descriptors with their labels, if the variant adds any."""
        added = [part.descriptors for part in self._parts if part.descriptors]
        by_document = zip(*added, strict=True)
        return [dict(pair for each in own for pair in each.items()) for own in by_document] or None

    def _operand(self, operand: Operator | Variant) -> list[Part]:
        if isinstance(operand, Variant):
            return self.parts_of(operand)
        if operand not in self._of_operator:
            self._of_operator[operand] = operand.parts(self)
        return self._of_operator[operand]

    def _copies(self) -> Iterator[list[str]]:
        """Give the text of every field, once for each copy of each part."""
        for part in self._parts:
            if part.kept.all() and not part.added:
                texts = self.shard.field_texts()
            else:
                texts = self.shard.kept_text(_with_joiners(self.shard, part.kept))
            if part.added:
                for place, added in zip(self._places_for_added_text(), part.added, strict=True):
                    texts[place] = f"{texts[place]} {added}".strip()
            yield from [texts] * part.weight

    def _places_for_added_text(self) -> list[int]:
        """Find each document's last rewritten field, or its first field if none is rewritten."""
        first_fields = self.shard.field_bounds[:-1]
        rewritten_places = np.where(self._is_rewritten, np.arange(len(self._is_rewritten)), 0)
        last_rewritten = np.maximum.reduceat(rewritten_places, first_fields)
        return np.maximum(last_rewritten, first_fields).tolist()


def _with_joiners(shard: TaggedShard, kept: Array) -> Array:
    """Keep the mark that holds two kept words together, as in T-cell and and/or."""
    touches_kept_before = previous(kept & shard.touches_next)
    touches_kept_after = shard.touches_next & following(kept)
    is_joiner = ~shard.is_word & touches_kept_before & touches_kept_after
    return kept | is_joiner


def _side_by_side(copies: list[list[str]]) -> list[str]:
    """Join the texts that stand at the same place in each copy."""
    if len(copies) == 1:
        return copies[0]
    return [" ".join(filter(None, texts)) for texts in zip(*copies, strict=True)]
