"""Tables for a paper, which fit the text of LNCS and of ACM's styles, and need only booktabs."""

import math
import re
import textwrap
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.across import across_tables, usual_columns
from lexsieve.reports.columns import Column, has_figure
from lexsieve.reports.method import caption
from lexsieve.reports.summary import coverage_columns, summary_table
from lexsieve.reports.tables import Cell, Table, topics_table

ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {"↑": r"$\uparrow$", "↓": r"$\downarrow$", "×": r"$\times$"}
    # At the start of a row these would become arguments of the \\ before them.
    | {"[": "{[}", "*": "{*}"}
)
MARKS = {1: r"\rlap{$^\uparrow$}", -1: r"\rlap{$^\downarrow$}", 0: ""}
PREAMBLE = "% Needs \\usepackage{booktabs}.\n"

TEXT_WIDTH = 347  # points, in LNCS. Every style of ACM's is wider
MOST_LINES = 34  # of a table, so that it leaves room on a page for its caption
EM = {9: 9.25, 8: 8.5, 7: 8.0}  # the width of an em in Computer Modern of each size
LEAST_GAP, USUAL_GAP = 4.5, 12  # points between columns, where the marks stand
# At least the ems of each character in that font. Any other is as wide as a capital.
WIDTHS = {
    " il.,:;[]'!|": 0.28,
    "fj-()rstI": 0.4,
    "0123456789acegoz/–_$*J": 0.5,
    "bdhknpquvxyS": 0.56,
    "EFLP": 0.69,
    "m%": 0.84,
    "MW": 1.03,
}
CAPITAL, BOLD = 0.79, 1.16
SHORT_HEADERS = {"wins–losses": "W–L"}
SHORT_NAME, HEADER_LINE, LABEL_LINE, GROUP_LINE, LONGEST_WORD = 4, 10, 24, 36, 24  # characters


class Layout(NamedTuple):
    size: int  # of the font
    gap: float


def to_latex(comparison: Comparison, by_topic: bool, columns: Sequence[Column]) -> str:
    if by_topic:
        return PREAMBLE + "\n".join(_tabular(topics_table(comparison))) + "\n"
    floats = []
    for table, text in _tables(comparison, columns):
        pages = [page for block in _blocks(table) for page in _pages(block)]
        floats += [_float(page, "Continued." if n else text) for n, page in enumerate(pages)]
    return PREAMBLE + "\n".join(floats)


def _tables(comparison: Comparison, columns: Sequence[Column]) -> Iterator[tuple[Table, str]]:
    """Yield each table with its caption."""
    sizes = ["bytes%"] if has_figure(comparison, "bytes%") else []
    if not comparison.collections:
        columns = columns or [*sizes, *coverage_columns(comparison), *comparison.decision.shown]
        yield _as_in_papers(summary_table(comparison, columns, narrow=True)), caption(comparison)
        return
    columns = columns or usual_columns(comparison, ["wins"])
    rounded = across_tables(comparison, columns, places=3)
    for measure, whole in across_tables(comparison, columns).items():
        table, text = _as_in_papers(whole), caption(comparison, measure)
        if not _layout(table, sizes=(9, 8)):
            table = _without_leading_zeros(_as_in_papers(rounded[measure]))
        if not _layout(table) and _layout(short := _abbreviated(table, comparison.collections)):
            table, text = short, f"{text} The collections are {', '.join(comparison.collections)}."
        yield table, text


def _abbreviated(table: Table, names: Collection[str]) -> Table:
    """Cut these names short in the headers, unless any two would then be the same."""
    short = {name: f"{name[:SHORT_NAME]}." for name in names if len(name) > SHORT_NAME + 2}
    headers = [short.get(text, text) for text in table.headers]
    return replace(table, headers=headers) if len(set(short.values())) == len(short) else table


def _as_in_papers(table: Table) -> Table:
    """Shorten the headers, and take each row's group out of its name, as the group has a heading."""
    rows = [
        [replace(label, text=label.text.removeprefix(f"{group}/" if group else "")), *cells]
        for (label, *cells), group in zip(table.rows, table.groups, strict=True)
    ]
    return replace(
        table, headers=[SHORT_HEADERS.get(text, text) for text in table.headers], rows=rows
    )


def _without_leading_zeros(table: Table) -> Table:
    rows = [
        [label, *(replace(cell, text=re.sub(r"\b0\.", ".", cell.text)) for cell in cells)]
        for label, *cells in table.rows
    ]
    return replace(table, rows=rows)


def _layout(table: Table, sizes: Sequence[int] = tuple(EM)) -> Layout | None:
    """Find the largest font in which a table fits, if there is any."""
    ems = 0.0
    for place, header in enumerate(table.headers):
        cells = (row[place] for row in table.rows)
        widths = [_ems(cell.text, LABEL_LINE) * (BOLD if cell.best else 1) for cell in cells]
        ems += max(_ems(header, _header_line(header)), *widths)
    gaps = len(table.headers) - 0.5  # the last column has half of one, for its marks
    for size in sizes:
        gap = math.floor(2 * (TEXT_WIDTH - ems * EM[size]) / gaps) / 2
        if gap >= LEAST_GAP:
            return Layout(size, min(gap, USUAL_GAP))
    return None


def _ems(text: str, length: int) -> float:
    """Give at least the width of a text that is broken into lines of this length."""

    def width(character: str) -> float:
        return next((WIDTHS[group] for group in WIDTHS if character in group), CAPITAL)

    return max(sum(map(width, line)) for line in _lines(text, length))


def _header_line(header: str) -> int:
    """Give a header lines as long as its longest word, so that its column stays narrow."""
    return min(max(map(len, header.split()), default=1), HEADER_LINE)


def _lines(text: str, length: int) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), length) or [""]


def _blocks(table: Table) -> Iterator[Table]:
    """Cut a table that is too wide into several, each with the names."""
    labels = shown = list(range(table.labels))
    for column in range(table.labels, len(table.headers)):
        if shown != labels and _layout(table.with_columns([*shown, column])) is None:
            yield table.with_columns(shown)
            shown = labels
        shown = [*shown, column]
    yield table.with_columns(shown)


def _pages(table: Table) -> Iterator[Table]:
    """Cut a table that is too long into several, between groups where that is possible."""
    start, lines = 0, 0
    heights = [len(_lines(row[0].text, LABEL_LINE)) for row in table.rows]
    for place, group in enumerate(table.groups):
        opens_group = place == 0 or group != table.groups[place - 1]
        of_group = sum(heights[place : place + table.groups.count(group)]) + 1
        if lines and lines + (of_group if opens_group else heights[place]) > MOST_LINES:
            yield table.with_rows(slice(start, place))
            start, lines = place, 0
        lines += heights[place] + int(opens_group)
    yield table.with_rows(slice(start, None))


def _float(table: Table, text: str) -> str:
    size, gap = _layout(table) or Layout(min(EM), LEAST_GAP)
    lines = [
        r"\begin{table*}",
        r"\sloppy",
        rf"\caption{{{' '.join(map(_breakable, text.split()))}}}",
        r"\centering",
        rf"\fontsize{{{size}}}{{{size + 2}}}\selectfont",
        rf"\setlength{{\tabcolsep}}{{{gap / 2:g}pt}}",
        *_tabular(table),
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _tabular(table: Table) -> Iterator[str]:
    count = len(table.headers)
    sides = "l" * table.labels + "r" * (count - table.labels)
    headers = [
        _stacked(text, _header_line(text), side)
        for text, side in zip(table.headers, sides, strict=True)
    ]
    yield rf"\begin{{tabular}}{{@{{}}{sides}}}"
    yield r"\toprule"
    yield " & ".join(headers) + r" \\"
    previous = None
    for row, group in zip(table.rows, table.groups or [""] * len(table.rows), strict=True):
        if group != previous:
            yield r"\midrule"
        if group and group != previous:
            yield rf"\multicolumn{{{count}}}{{@{{}}l}}{{\emph{{{_stacked(group, GROUP_LINE, 'l')}}}}} \\"
        labels = [_stacked(cell.text, LABEL_LINE, "l") for cell in row[: table.labels]]
        yield " & ".join([*labels, *map(_cell, row[table.labels :])]) + r" \\"
        previous = group
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _cell(cell: Cell) -> str:
    text = re.sub(r"(?<!\S)-(?=[\d.])", "$-$", _escape(cell.text))
    return (rf"\textbf{{{text}}}" if cell.best else text) + MARKS[cell.mark]


def _stacked(text: str, length: int, side: str) -> str:
    first, *others = map(_escape, _lines(text, length))
    return rf"\shortstack[{side}]{{" + r"\\ ".join([first, *others]) + "}" if others else first


def _breakable(word: str) -> str:
    return r"\allowbreak{}".join(map(_escape, textwrap.wrap(word, LONGEST_WORD)))


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(ESCAPES)
