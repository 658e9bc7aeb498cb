"""Tables in Markdown."""

import re

from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.sentences import conclusions, method, scope
from lexsieve.reports.tables import Cell, Table, changes_table, summary_table, topics_table


def to_markdown(comparison: Comparison, by_topic: bool = False) -> str:
    if by_topic:
        return markdown_table(topics_table(comparison))
    parts = [markdown_table(summary_table(comparison)), _escape(scope(comparison)) + "\n"]
    if (changes := changes_table(comparison)).rows:
        parts += [
            _escape(f"† marks p < 0.05. {method(comparison)}") + "\n",
            markdown_table(changes),
        ]
    return "\n".join(parts + [_escape(sentence) + "\n" for sentence in conclusions(comparison)])


def markdown_table(table: Table) -> str:
    rule = ["---"] * table.labels + ["--:"] * (len(table.headers) - table.labels)
    lines = [list(map(_escape, table.headers)), rule, *([*map(_cell, row)] for row in table.rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _cell(cell: Cell) -> str:
    text = _escape(cell.text)
    return (f"**{text}**" if cell.best else text) + "†" * cell.significant


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&$~])", r"\\\1", " ".join(text.split()))
