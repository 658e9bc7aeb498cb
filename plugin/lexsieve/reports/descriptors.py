"""The descriptor commands' results as text."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, fields
from typing import Any

import msgspec

from lexsieve.core.errors import unknown
from lexsieve.descriptors.assignment import Assigned
from lexsieve.descriptors.bank_file import COLUMNS, bank_rows
from lexsieve.descriptors.evaluation import DescriptorResult, Evaluation, Group
from lexsieve.descriptors.paper import PaperRow
from lexsieve.descriptors.term_bank import FORBID, Rule
from lexsieve.io.spreadsheet import csv_text
from lexsieve.reports.markdown import markdown_table
from lexsieve.reports.tables import Table, number
from lexsieve.reports.terminal import lay_out

FORMATS = ("table", "json", "csv", "markdown")


def check_format(format: str, choices: Sequence[str] = FORMATS) -> None:
    if format not in choices:
        raise unknown("format", format, choices)


def assignment_lines(documents: Iterable[Assigned], format: str) -> Iterator[str]:
    check_format(format, ("jsonl", "json", "csv"))
    header = [["id", "descriptor", "label", "score", "evidence", "similar", "notation"]]
    for name, assignments in documents:
        if format == "csv":
            rows = [
                [
                    name,
                    a.descriptor,
                    a.label,
                    round(a.score, 4),
                    "; ".join(a.evidence),
                    "; ".join(a.similar),
                    a.notation or "",
                ]
                for a in assignments
            ]
            yield csv_text([*header, *(rows or [[name, *[""] * 6]])])
            header = []
        else:
            yield (
                json.dumps({"id": name, "descriptors": [each._asdict() for each in assignments]})
                + "\n"
            )


def rules_text(rules: Sequence[Rule], format: str) -> str:
    if format != "table":
        return _text(
            format, [rule._asdict() for rule in rules], COLUMNS, bank_rows(rules), labels=4
        )
    rows = [
        [
            f"not {r.label}" if r.action == FORBID else r.label,
            " & ".join(r.units),
            r.score,
            r.support,
            r.held_out_matches,
            r.held_out_precision,
        ]
        for r in rules
    ]
    return _text(
        format,
        None,
        ["descriptor", "rule", "score", "support", "held out", "precision"],
        rows,
        labels=2,
    )


def evaluation_text(result: Evaluation, format: str, by_descriptor: bool) -> str:
    if by_descriptor:
        headers = [field.name for field in fields(DescriptorResult)]
        return _text(
            format, result, headers, [astuple(row) for row in result.by_descriptor], labels=2
        )
    groups = {
        "all": Group(len(result.by_descriptor), result.micro, result.macro),
        "common": result.common,
        "rare": result.rare,
    }
    headers = [
        "descriptors",
        "count",
        *(f"{mean} {measure}" for mean in ("micro", "macro") for measure in ("P", "R", "F1")),
    ]
    rows = [
        [name, group.descriptors, *astuple(group.micro), *astuple(group.macro)]
        for name, group in groups.items()
    ]
    note = (
        f"\nF1@5 {result.f1_at_5:.4f}, nDCG@10 {result.ndcg:.4f}. "
        f"{len(result.left_with_nothing):,} of {result.documents:,} documents are left with nothing.\n"
    )
    return _text(format, result, headers, rows) + note * (format in ("table", "markdown"))


def paper_text(rows: Sequence[PaperRow], format: str) -> str:
    headers = [
        "assignment",
        "model",
        "units",
        "precision",
        "recall",
        "F1",
        "paper's P",
        "paper's R",
    ]
    cells = [
        [*astuple(row)[:-1], *([f"{share:.2f}" for share in row.paper] if row.paper else ["", ""])]
        for row in rows
    ]
    return _text(format, rows, headers, cells, labels=3)


def _text(
    format: str,
    content: Any,
    headers: Sequence[str],
    rows: Sequence[Sequence[Any]],
    labels: int = 1,
) -> str:
    check_format(format)
    if format == "json":
        return msgspec.json.encode(content).decode() + "\n"
    if format == "csv":
        return csv_text([headers, *rows])
    texts = [
        [
            number(cell) if isinstance(cell, float) else "" if cell is None else str(cell)
            for cell in row
        ]
        for row in rows
    ]
    return (lay_out if format == "table" else markdown_table)(Table.of_text(headers, texts, labels))
