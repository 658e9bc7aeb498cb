"""Tables for a terminal, never wider than 100 columns."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import rich.box
import rich.table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.across import across_tables
from lexsieve.reports.columns import Column
from lexsieve.reports.glossary import key_line
from lexsieve.reports.method import MARKS, method, scope
from lexsieve.reports.sentences import conclusions
from lexsieve.reports.summary import summary_table
from lexsieve.reports.tables import Cell, Table, changes_table, size_table, topics_table

WIDTH, LONGEST_NAME = 100, 36


def to_text(comparison: Comparison, by_topic: bool, columns: Sequence[Column]) -> str:
    if by_topic:
        return lay_out(topics_table(comparison))
    parts: list[Table | str] = [scope(comparison)]
    if comparison.collections:
        for measure, table in across_tables(comparison, columns).items():
            parts += [f"{measure} on each collection:", _with_arrows(table)]
        parts += [f"{MARKS} {method(comparison)}"] if any(comparison.families.values()) else []
    else:
        parts.append(table := summary_table(comparison, columns, narrow=True))
        measures = [each for each in comparison.decision.computed if str(each) in table.headers]
        parts += filter(None, [key_line(measures)])
        if comparison.decision.judged and (changes := changes_table(comparison)).rows:
            parts += [method(comparison), changes]
    return lay_out(*parts, *conclusions(comparison))


def _with_arrows(table: Table) -> Table:
    """Write each mark before its figure, so that the digits stay in line."""
    return replace(
        table, rows=[[Cell(cell.arrow + cell.text) for cell in row] for row in table.rows]
    )


def to_size_table(comparison: Comparison, by_topic: bool = False) -> str:
    return lay_out(size_table(comparison))


def lay_out(*items: Table | str) -> str:
    """Tables and paragraphs, with a blank line between them."""
    text = io.StringIO()
    console = Console(file=text, width=WIDTH, force_terminal=False, force_jupyter=False)
    for item in items:
        for block in _blocks(item) if isinstance(item, Table) else [_text(item)]:
            console.print(block)
            console.print()
    return "\n".join(map(str.rstrip, text.getvalue().rstrip().split("\n"))) + "\n"


def _text(text: str) -> Text:
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text))


def _blocks(table: Table) -> Iterator[rich.table.Table]:
    """Columns that do not fit go on below, with the names repeated."""
    widths = [
        min(
            max(cell_len(text) for text in [header, *(row[column].text for row in table.rows)]),
            LONGEST_NAME,
        )
        for column, header in enumerate(table.headers)
    ]
    labels = list(range(table.labels))
    shown = labels.copy()
    for column in range(table.labels, len(widths)):
        if shown != labels and sum(widths[each] + 1 for each in shown) + widths[column] > WIDTH:
            yield _block(table, shown, widths)
            shown = labels.copy()
        shown.append(column)
    yield _block(table, shown, widths)


def _block(table: Table, columns: list[int], widths: list[int]) -> rich.table.Table:
    roomy = sum(widths[column] + 2 for column in columns) <= WIDTH
    block = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, padding=(0, int(roomy), 0, 0), show_edge=False, pad_edge=False
    )
    for column in columns:
        side: rich.console.JustifyMethod = "left" if column < table.labels else "right"
        block.add_column(
            _text(table.headers[column]), justify=side, max_width=LONGEST_NAME, overflow="fold"
        )
    for row in table.rows:
        block.add_row(*(_text(row[column].text) for column in columns))
    return block
