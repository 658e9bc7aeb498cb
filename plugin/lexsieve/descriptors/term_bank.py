"""Term banks: a model's rules as a spreadsheet, which can be edited and used as a model."""

import re
from collections.abc import Sequence
from decimal import Decimal, DecimalException

import numpy as np
import polars as pl

from lexsieve.core.errors import excerpt
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import fingerprint
from lexsieve.descriptors.calibration import Calibration, Cut
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.features.label_matcher import Labels
from lexsieve.descriptors.features.occurrences import GROUP_MARKS, MARKS, keys_of_texts
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.model import DescriptorModel, ModelManifest, Rule
from lexsieve.descriptors.models.rules import NO_UNIT, Rules
from lexsieve.descriptors.models.single_term import IN_TITLE, SingleTerm
from lexsieve.io import rows
from lexsieve.io.source import Source
from lexsieve.io.spreadsheet import typed_text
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


def bank_rows(rules: Sequence[Rule]) -> list[list[object]]:
    return [
        [
            r.descriptor,
            r.label,
            *[*r.units, ""][:2],
            r.score,
            r.support,
            r.held_out_matches,
            r.held_out_precision,
        ]
        for r in rules
    ]


def read_bank(path: FilePath) -> DescriptorModel:
    """Every rule in the file is in force."""
    with Source(path) as source:
        lines, rules = _read_rules(source)
        texts = [unit for rule in rules for unit in rule.units]
        keys, lengths, marks = keys_of_texts([text.removeprefix(IN_TITLE) for text in texts])
        owner = np.repeat(np.arange(len(rules)), [len(rule.units) for rule in rules])
        for place in np.flatnonzero(
            (lengths < 1) | (lengths > np.where(marks == MARKS.index("STEM"), 2, 3))
        ):
            problem = (
                f"the unit {excerpt(texts[place])} is not one to three words (two with /STEM)."
            )
            raise source.error(lines[owner[place]], f"{problem} Put the rest in and_unit.")
    distinct, numbers = np.unique(keys, return_inverse=True)
    numbers += len(distinct) * np.array([text.startswith(IN_TITLE) for text in texts])
    labels = {
        rule.descriptor: rule.label for rule in sorted(rules, key=lambda r: r.label != r.descriptor)
    }
    names = {name: number for number, name in enumerate(sorted(labels))}
    firsts = np.searchsorted(owner, range(len(rules)))
    lasts = np.searchsorted(owner, range(len(rules)), "right") - 1
    table = pl.DataFrame(
        {
            "unit": numbers[firsts],
            "other": np.where(numbers[lasts] != numbers[firsts], numbers[lasts], NO_UNIT),
            "descriptor": [names[rule.descriptor] for rule in rules],
            "support": [rule.support for rule in rules],
            "score": [rule.score for rule in rules],
        }
    )
    needs_tags = bool(np.isin(marks, [MARKS.index(mark) for mark in GROUP_MARKS]).any())
    manifest = ModelManifest(
        model="single-term",
        tagger=BUILT_IN if needs_tags else TOKENS_ONLY,
        key=fingerprint(rules),
        descriptors=list(names),
        labels=[labels[name] for name in names],
        examples=[0] * len(names),
        rules=rules,
    )
    encoder = Encoder(Units("all", distinct), Labels.of([]))
    return DescriptorModel(
        manifest,
        encoder,
        SingleTerm(Calibration.uncalibrated(Cut(0)), Rules.ordered(table, 2 * len(distinct))),
    )


def _is_header(columns: Sequence[str]) -> bool:
    return all(rows.find_column(columns, [name]) for name in ("descriptor", "unit"))


def _score(cell: str) -> float | None:
    """Read a number from 0 to 1 as any spreadsheet spells it: 0.9, 0,9, 9E-01 or 90%."""
    text = cell.strip().replace(",", ".")
    is_percentage = text.startswith("%") or text.endswith("%")  # Turkish puts the sign first
    try:
        number = Decimal(text.strip("%")) / 100 if is_percentage else Decimal(text)
        return float(number) if 0 <= number <= 1 else None
    except DecimalException:
        return None


def _read_rules(source: Source) -> tuple[list[int], list[Rule]]:
    delimiter = rows.header_delimiter(source, _is_header)
    if not delimiter:
        raise source.error(
            None, "neither a model's folder nor a term bank with the columns descriptor and unit."
        )
    lines, rules = [], []
    for line, row in rows.table_rows(source, delimiter, _is_header):
        cells = {rows.plain(name): typed_text(rows.text_of(value)) for name, value in row.items()}
        descriptor = cells["descriptor"]
        units = [cells["unit"], *filter(None, [cells.get("andunit")])]
        if not descriptor:
            raise source.error(line, "this rule has no descriptor. Give it one, or delete the row.")
        score = _score(cells.get("score") or "1")
        if score is None:
            problem = f"the score {excerpt(cells['score'])} is not a number from 0 to 1."
            raise source.error(line, f"{problem} Write one such as 0.9, or leave it empty for 1.")
        support = cells.get("support", "")
        lines.append(line)
        rules.append(
            Rule(
                descriptor,
                cells.get("label") or descriptor,
                units,
                score,
                int(support) if re.fullmatch("[0-9]{1,9}", support) else 0,
                0,
                None,
            )
        )
    if not rules:
        raise source.error(None, "this term bank has no rules. Add some.")
    return lines, rules
