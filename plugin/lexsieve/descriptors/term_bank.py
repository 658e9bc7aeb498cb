"""A term bank: rules that a person can read and edit, and the documents in which they fire."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import LONGEST_GROUP, Words
from lexsieve.descriptors.calibration import NO_UNIT
from lexsieve.descriptors.features.occurrences import (
    GROUP_MARKS,
    LONGEST_STEM_UNIT,
    PLAIN,
    STEM,
    keys_of_texts,
    split_mark,
)
from lexsieve.descriptors.features.patterns import Patterns, fault_of
from lexsieve.descriptors.features.quotations import Quotations
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.models.rules import Rules
from lexsieve.descriptors.sparse import matrix_of

ADD, FORBID = "add", "forbid"
IN_TITLE = "title: "  # before a unit that must be in the title
TITLE_PREFIX = re.compile(r"title\s*:\s*", re.IGNORECASE)
PLAIN_WORDS = re.compile(r"[^\W_]+([\s-]+[^\W_]+)*")


class Rule(NamedTuple):
    """One row of a term bank: a document that has these units gets this descriptor, or never does.

    Attributes:
        descriptor: The descriptor's id.
        label: Its preferred label.
        units: One or two units, such as `polymer melts/NGS` or `title: yankee`. A rule that forbids
            its descriptor everywhere has none.
        score: The estimated probability that the rule is right.
        support: How many training documents have the units.
        held_out_matches: How often it fired in the folds that it was not learnt from.
        held_out_precision: The share of those that were right, or None if there were none.
        action: `add` or `forbid`.
    """

    descriptor: str
    label: str
    units: list[str]
    score: float
    support: int = 0
    held_out_matches: int = 0
    held_out_precision: float | None = None
    action: str = ADD


class Firing(NamedTuple):
    """A rule that a document meets, with the document's words for its units."""

    document: int
    rule: Rule
    phrases: list[str]


class Unit(NamedTuple):
    """A unit as a person writes it, taken apart."""

    text: str  # with its mark, and without any quotes
    phrase: str
    mark: int
    in_title: bool

    @classmethod
    def of(cls, written: str) -> "Unit":
        prefix = TITLE_PREFIX.match(written := written.strip())
        text = written[prefix.end() if prefix else 0 :].strip('"“” ')
        return cls(text, *split_mark(text), in_title=bool(prefix))

    @property
    def is_counted(self) -> bool:
        """Whether it is a unit of the kinds that models learn. Any other is matched as a pattern."""
        has_hyphen = self.mark == PLAIN and "-" in self.phrase  # which a text may typeset otherwise
        return bool(PLAIN_WORDS.fullmatch(self.phrase)) and not (self._is_long or has_hyphen)

    @property
    def fault(self) -> str | None:
        if self.mark != PLAIN and PLAIN_WORDS.fullmatch(self.phrase) and self._is_long:
            return (
                "has too many words for its mark. Leave the mark out, or put the rest in and_unit"
            )
        return fault_of(self.phrase)

    @property
    def _is_long(self) -> bool:
        longest = LONGEST_STEM_UNIT if self.mark == STEM else LONGEST_GROUP
        return len(re.split(r"[\s-]+", self.phrase)) > longest


class TermBank:
    """Finds where some rules fire. No unit of theirs may have a `fault`."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = list(rules)
        self._conditional = [rule for rule in rules if rule.units]
        units = {written: Unit.of(written) for rule in rules for written in rule.units}
        counted = list({unit.text: None for unit in units.values() if unit.is_counted})
        others = list(
            {unit.text: unit.phrase for unit in units.values() if not unit.is_counted}.items()
        )
        keys, numbers = np.unique(keys_of_texts(counted)[0], return_inverse=True)
        self._units, self._patterns = Units("all", keys), Patterns([phrase for _, phrase in others])
        self.needs_tags = any(
            unit.mark in GROUP_MARKS for unit in units.values() if unit.is_counted
        )

        # Counted units come first, then patterns, and then all of them again for the title.
        columns = dict(zip(counted, numbers.tolist(), strict=True))
        columns |= {text: column for column, (text, _) in enumerate(others, len(keys))}
        self._width = len(keys) + len(others)
        conditions = {
            written: columns[unit.text] + (self._width if unit.in_title else 0)
            for written, unit in units.items()
        }
        first, last = (
            [conditions[rule.units[end]] for rule in self._conditional] for end in (0, -1)
        )
        table = {"unit": first, "other": np.where(np.equal(first, last), NO_UNIT, last)}
        self._matcher = Rules(pl.DataFrame(table, dict.fromkeys(table, pl.Int64)), 2 * self._width)

    @property
    def always_forbidden(self) -> list[str]:
        return [rule.descriptor for rule in self.rules if not rule.units]

    def firings(self, shard: TaggedShard, words: Words) -> list[Firing]:
        """List each rule that each document meets."""
        found, columns = self._units.find(words)
        documents, in_title = words.document[found.first], words.in_title[found.first]
        quotations = Quotations(shard, words, found, columns, self._width)
        matches = self._pattern_matches(shard)
        matched = np.array(list(matches), int).reshape(-1, 2)
        present = matrix_of(
            np.concatenate([documents, documents[in_title], matched[:, 0]]),
            np.concatenate([columns, columns[in_title] + self._width, matched[:, 1]]),
            (words.documents, 2 * self._width),
        )

        def phrase(document: int, condition: int) -> str:
            return matches.get((document, condition)) or quotations.of(
                document, condition % self._width
            )

        fired = self._matcher.fired(present.sign()).sort("document", "rule")
        return [
            Firing(
                document,
                self._conditional[rule],
                [phrase(document, each) for each in needed if each != NO_UNIT],
            )
            for document, rule, *needed in fired.select(
                "document", "rule", "unit", "other"
            ).iter_rows()
        ]

    def _pattern_matches(self, shard: TaggedShard) -> dict[tuple[int, int], str]:
        """Give the words of each pattern's first match, by document and condition."""
        matches: dict[tuple[int, int], str] = {}
        bounds = shard.field_bounds
        for field, number, words in self._patterns.find(
            shard.field_texts() if self._patterns else ()
        ):
            document = int(np.searchsorted(bounds, field, "right")) - 1
            column = len(self._units) + number
            matches.setdefault((document, column), words)
            if field == bounds[document] and bounds[document + 1] > field + 1:  # it is a title
                matches.setdefault((document, column + self._width), words)
        return matches
