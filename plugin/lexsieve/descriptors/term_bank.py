"""Term banks: a model's rules as a spreadsheet, which can be edited and used as a model."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal, DecimalException

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array, bounds_of
from lexsieve.core.errors import excerpt
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import fingerprint
from lexsieve.corpus.words import LONGEST_GROUP
from lexsieve.descriptors.calibration import Calibration, Cut
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.features.occurrences import (
    GROUP_MARKS,
    LONGEST_STEM_UNIT,
    STEM,
    keys_of_texts,
)
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.model import DescriptorModel, ModelManifest, Rule
from lexsieve.descriptors.models.rules import NO_UNIT, Rules
from lexsieve.descriptors.models.single_term import SingleTerm
from lexsieve.io.delimited import header_delimiter, table_rows
from lexsieve.io.source import Source
from lexsieve.io.spreadsheet import typed_text
from lexsieve.io.values import find_column, plain, text_of
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY

COLUMNS = [
    "descriptor",
    "label",
    "unit",
    "and_unit",
    "score",
    "support",
    "held_out_matches",
    "held_out_precision",
]
IN_TITLE = "title: "  # before a unit that must be in the title
SUPPORT = re.compile("[0-9]{1,9}")  # anything else in that column counts as zero


def bank_rows(rules: Sequence[Rule]) -> list[list[object]]:
    """Lay rules out as rows with a cell for each of COLUMNS."""
    return [
        [
            rule.descriptor,
            rule.label,
            rule.units[0],
            rule.units[1] if len(rule.units) > 1 else "",
            rule.score,
            rule.support,
            rule.held_out_matches,
            rule.held_out_precision,
        ]
        for rule in rules
    ]


def read_bank(path: FilePath) -> DescriptorModel:
    """Read the term bank at `path` as a model in which every rule is in force."""
    with Source(path) as source:
        lines, rules = _read_rules(source)
        texts = [text for rule in rules for text in rule.units]
        keys, lengths, marks = keys_of_texts([text.removeprefix(IN_TITLE) for text in texts])
        longest = np.where(marks == STEM, LONGEST_STEM_UNIT, LONGEST_GROUP)
        misfits = np.flatnonzero((lengths < 1) | (lengths > longest))
        if len(misfits):
            line_of_text = np.repeat(lines, [len(rule.units) for rule in rules])
            raise source.error(
                int(line_of_text[misfits[0]]),
                f"the unit {excerpt(texts[misfits[0]])} is not one to three words (two with /STEM). "
                "Put the rest in and_unit.",
            )

    distinct_keys, unit_of_text = np.unique(keys, return_inverse=True)
    units = Units("all", distinct_keys)
    # As in `single_term.conditions`, the units in the title follow the units anywhere.
    in_title = [text.startswith(IN_TITLE) for text in texts]
    conditions = np.where(in_title, len(units) + unit_of_text, unit_of_text)

    manifest = _manifest(rules, needs_tags=bool(np.isin(marks, GROUP_MARKS).any()))
    table = _rule_table(rules, conditions, manifest.descriptors)
    any_score = Calibration.uncalibrated(Cut(threshold=0))
    scorer = SingleTerm(any_score, Rules.ordered(table, 2 * len(units)))
    return DescriptorModel(manifest, Encoder(units), scorer)


def _manifest(rules: list[Rule], needs_tags: bool) -> ModelManifest:
    """Describe a term bank's model. A descriptor takes the last label that its rules give it."""
    names = sorted({rule.descriptor for rule in rules})
    label_texts = {rule.descriptor: rule.label for rule in rules if rule.label != rule.descriptor}
    return ModelManifest(
        model="single-term",
        tagger=BUILT_IN if needs_tags else TOKENS_ONLY,
        key=fingerprint(rules),
        descriptors=names,
        labels=[label_texts.get(name, name) for name in names],
        examples=[0] * len(names),
        rules=rules,
    )


def _rule_table(rules: Sequence[Rule], conditions: Array, names: Sequence[str]) -> pl.DataFrame:
    """Build the table of a `Rules`, given the condition of each unit of each rule in turn."""
    numbers = {name: number for number, name in enumerate(names)}
    bounds = bounds_of([len(rule.units) for rule in rules])
    starts, ends = bounds[:-1], bounds[1:]
    first, last = conditions[starts], conditions[ends - 1]
    return pl.DataFrame(
        {
            "unit": first,
            "other": np.where(last != first, last, NO_UNIT),
            "descriptor": [numbers[rule.descriptor] for rule in rules],
            "support": [rule.support for rule in rules],
            "score": [rule.score for rule in rules],
        }
    )


def _read_rules(source: Source) -> tuple[list[int], list[Rule]]:
    """Read a term bank's rows, giving the line of each and its rule."""
    delimiter = header_delimiter(source, _is_header)
    if not delimiter:
        raise source.error(
            None, "neither a model's folder nor a term bank with the columns descriptor and unit."
        )
    lines, rules = [], []
    for line, row in table_rows(source, delimiter, _is_header):
        cells = {plain(name): typed_text(text_of(value)) for name, value in row.items()}
        lines.append(line)
        rules.append(_parse_rule(cells, source, line))
    if not rules:
        raise source.error(None, "this term bank has no rules. Add some.")
    return lines, rules


def _is_header(columns: Sequence[str]) -> bool:
    return all(find_column(columns, [name]) for name in ("descriptor", "unit"))


def _parse_rule(cells: Mapping[str, str], source: Source, line: int) -> Rule:
    """Make a rule of one row's cells, or raise an error that names its line."""
    descriptor = cells["descriptor"]
    if not descriptor:
        raise source.error(line, "this rule has no descriptor. Give it one, or delete the row.")
    score = _parse_score(cells.get("score") or "1")
    if score is None:
        problem = f"the score {excerpt(cells['score'])} is not a number from 0 to 1."
        raise source.error(line, f"{problem} Write one such as 0.9, or leave it empty for 1.")
    unit, and_unit = cells["unit"], cells.get("andunit")
    support = cells.get("support", "")
    return Rule(
        descriptor=descriptor,
        label=cells.get("label") or descriptor,
        units=[unit, and_unit] if and_unit else [unit],
        score=score,
        support=int(support) if SUPPORT.fullmatch(support) else 0,
        held_out_matches=0,
        held_out_precision=None,
    )


def _parse_score(cell: str) -> float | None:
    """Read a number from 0 to 1 as any spreadsheet spells it: 0.9, 0,9, 9E-01 or 90%."""
    text = cell.strip().replace(",", ".")
    is_percentage = text.startswith("%") or text.endswith("%")  # Turkish puts the sign first
    try:
        number = Decimal(text.strip("%")) / 100 if is_percentage else Decimal(text)
        return float(number) if 0 <= number <= 1 else None
    except DecimalException:
        return None
