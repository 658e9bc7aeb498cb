"""Tables in Markdown."""

import re
from collections.abc import Sequence

from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.across import across_tables
from lexsieve.reports.columns import Column
from lexsieve.reports.method import MARKS, method, scope
from lexsieve.reports.sentences import conclusions
from lexsieve.reports.summary import summary_table
from lexsieve.reports.tables import Cell, Table, changes_table, topics_table


def to_markdown(comparison: Comparison, by_topic: bool, columns: Sequence[Column]) -> str:
    if by_topic:
        return markdown_table(topics_table(comparison))
    parts: list[Table | str] = []
    tested = f"{MARKS} {method(comparison)}"
    if comparison.collections:
        for measure, table in across_tables(comparison, columns).items():
            parts += [f"{measure} on each collection:", table]
        parts += (
            [scope(comparison), tested]
            if any(comparison.families.values())
            else [scope(comparison)]
        )
    else:
        parts += [summary_table(comparison, columns), scope(comparison)]
        if (changes := changes_table(comparison)).rows:
            parts += [tested, changes]
    return "\n".join(
        markdown_table(part) if isinstance(part, Table) else _escape(part) + "\n"
        for part in [*parts, *conclusions(comparison)]
    )


def markdown_table(table: Table) -> str:
    rule = ["---"] * table.labels + ["--:"] * (len(table.headers) - table.labels)
    lines = [list(map(_escape, table.headers)), rule, *([*map(_cell, row)] for row in table.rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _cell(cell: Cell) -> str:
    text = _escape(cell.text)
    return (f"**{text}**" if cell.best else text) + cell.arrow


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&$~])", r"\\\1", " ".join(text.split()))
