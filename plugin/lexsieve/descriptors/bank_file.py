"""A term bank as a spreadsheet."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal, DecimalException

from lexsieve.core.errors import excerpt, some
from lexsieve.core.inputs import FilePath
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.descriptors.term_bank import ADD, FORBID, Rule, Unit
from lexsieve.io.delimited import header_delimiter, table_rows
from lexsieve.io.source import Source
from lexsieve.io.spreadsheet import typed_text
from lexsieve.io.values import find_column, plain, text_of

COLUMNS = [
    "descriptor",
    "label",
    "unit",
    "and_unit",
    "score",
    "support",
    "held_out_matches",
    "held_out_precision",
    "action",
]
SUPPORT = re.compile("[0-9]{1,9}")  # anything else in that column counts as zero


def bank_rows(rules: Sequence[Rule]) -> list[list[object]]:
    """Lay rules out as rows with a cell for each of COLUMNS."""
    return [
        [
            rule.descriptor,
            rule.label,
            *[*rule.units, "", ""][:2],
            rule.score,
            rule.support,
            rule.held_out_matches,
            rule.held_out_precision,
            rule.action,
        ]
        for rule in rules
    ]


def rules_for(vocabulary: Vocabulary, path: FilePath) -> list[Rule]:
    """Read a term bank's rules, which may name the vocabulary's descriptors by their labels."""
    with Source(path) as source:
        delimiter = header_delimiter(source, _is_header)
        if not delimiter:
            raise source.error(
                None,
                "neither a model's folder nor a term bank with the columns descriptor and unit.",
            )
        rules: list[Rule] = []
        for line, row in table_rows(source, delimiter, _is_header):
            cells = {plain(name): typed_text(text_of(value)) for name, value in row.items()}
            try:
                rules += _in_terms_of(vocabulary, _parse_rule(cells))
            except ValueError as error:
                raise source.error(line, str(error)) from None
        if not rules:
            raise source.error(None, "this term bank has no rules. Add some.")
    return rules


def _in_terms_of(vocabulary: Vocabulary, rule: Rule) -> list[Rule]:
    """Give a rule for each current concept that it means. A new descriptor must bring a label."""
    if not vocabulary:
        return [rule._replace(label=rule.label or rule.descriptor)]
    named = (
        [rule.descriptor]
        if rule.descriptor in vocabulary.concepts
        else vocabulary.named(rule.descriptor)
    )
    shown = excerpt(rule.descriptor)
    if len(named) > 1:
        raise ValueError(f"{shown} is a label of several descriptors: {some(named)}. Give one id.")
    if not named and rule.action == ADD and rule.label:
        return [rule]
    if not named:
        remedy = "Check its spelling. To add a new descriptor, give it a label."
        raise ValueError(f"the model has no descriptor or label {shown}. {remedy}")
    if not (names := vocabulary.current(named)):
        raise ValueError(f"{shown} is deprecated, and has no successor. Delete the row.")
    return [rule._replace(descriptor=name, label=vocabulary.label(name)) for name in names]


def _is_header(columns: Sequence[str]) -> bool:
    return all(find_column(columns, [name]) for name in ("descriptor", "unit"))


def _parse_rule(cells: Mapping[str, str]) -> Rule:
    """Make a rule of one row's cells, or raise a ValueError that says what is wrong with it."""
    descriptor = cells["descriptor"].strip().removeprefix("<").removesuffix(">")
    if not descriptor:
        raise ValueError("this rule has no descriptor. Give it one, or delete the row.")
    action = cells.get("action", "").strip().lower() or ADD
    if action not in (ADD, FORBID):
        raise ValueError(f"the action {excerpt(action)} is neither {ADD} nor {FORBID}.")
    score = _parse_score(cells.get("score") or "1")
    if score is None:
        problem = f"the score {excerpt(cells['score'])} is not a number from 0 to 1."
        raise ValueError(f"{problem} Write one such as 0.9, or leave it empty for 1.")
    units = [unit for unit in (cells["unit"], cells.get("andunit", "")) if unit.strip()]
    if action == ADD and not units:
        raise ValueError("this rule has no unit. Give it one, or delete the row.")
    for unit in units:
        if fault := Unit.of(unit).fault:
            raise ValueError(f"the unit {excerpt(unit)} {fault}.")
    support = cells.get("support", "")
    label = cells.get("label", "")
    documents = int(support) if SUPPORT.fullmatch(support) else 0
    return Rule(descriptor, label, units, score, documents, action=action)


def _parse_score(cell: str) -> float | None:
    """Read a number from 0 to 1 as any spreadsheet spells it: 0.9, 0,9, 9E-01 or 90%."""
    text = cell.strip().replace(",", ".")
    is_percentage = text.startswith("%") or text.endswith("%")  # Turkish puts the sign first
    try:
        number = Decimal(text.strip("%")) / 100 if is_percentage else Decimal(text)
        return float(number) if 0 <= number <= 1 else None
    except DecimalException:
        return None
