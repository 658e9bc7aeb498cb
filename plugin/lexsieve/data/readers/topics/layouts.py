"""Tells which part of a line is the id, the query or the count, in topics without a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from lexsieve.core.errors import InputError, excerpt
from lexsieve.core.progress import log
from lexsieve.data.readers.roles import SKIP
from lexsieve.data.readers.topics.fields import COUNT_NAMES, ID_NAMES, TEXT_NAMES
from lexsieve.io.source import Source
from lexsieve.io.values import find_column

ID = r'"?(?=[^\s,;:|]{0,40}\d)[\w./-]{1,40}"?'  # 51, MB001, AILA_Q1
NUMBER = r'"?\d[\d.,]*+"?'
CELLS = {"id": r'"?[\w./-]+"?', "count": NUMBER}
ID_QUERY, QUERY_COUNT, COUNT_QUERY = ("id", "query"), ("query", "count"), ("count", "query")
SEPARATORS = ("\t", "||", ";", ",", "|", ":", " ")


@dataclass(frozen=True)
class LineLayout:
    separator: str  # a space stands for any white space, and nothing for a whole line
    roles: tuple[str, ...]

    @property
    def is_table(self) -> bool:
        return self.separator in ("\t", ",", ";")

    def split(self, line: str) -> list[str]:
        if self.separator == ">":  # Genomics
            line = line.removeprefix("<")
        return line.split(self.separator.strip(" ") or None) if self.separator else [line]

    def fit(self, cells: list[str]) -> list[str] | None:
        """Give one cell to each role and any spare ones to the query, or None if there are too few."""
        while len(cells) > len(self.roles) and not cells[-1].strip():
            cells = cells[:-1]
        spare = len(cells) - len(self.roles)
        if spare < 0:  # `uniq -c` also counts empty lines
            return [*cells, ""] if self.roles == COUNT_QUERY and cells[0].isdigit() else None
        start = self.roles.index("query")
        end = start + spare + 1
        query = (" " if self.is_table else self.separator).join(cells[start:end])
        return [*cells[:start], query, *cells[end:]]

    def column(self, lines: Sequence[str], role: str) -> list[str]:
        fitted = filter(None, (self.fit(self.split(line)) for line in lines))
        return [cells[self.roles.index(role)].strip() for cells in fitted]


# The first pattern that most lines match gives the layout.
LAYOUTS = (
    (r" +\d+( .*)?", LineLayout(" ", COUNT_QUERY)),  # uniq -c
    (r"""[^\t]+\t"?\[.*\]"?""", LineLayout("\t", ("query", SKIP))),  # DPR's question and answers
    (rf"(?!{NUMBER}\t)[^\t]*\t *{NUMBER}", LineLayout("\t", QUERY_COUNT)),
    (r".*\t.*", LineLayout("\t", ID_QUERY)),
    (r"[^\s|]+ *\|\|.*", LineLayout("||", ID_QUERY)),  # AILA
    (r"\d+:[1-4]:.*", LineLayout(":", ("id", SKIP, "query"))),  # Million Query's priority
    (r"<\d+>.*", LineLayout(">", ID_QUERY)),
    *((rf"{ID} ?\{mark}.*", LineLayout(mark, ID_QUERY)) for mark in ":;,|"),
    *((rf".*\{mark} ?{NUMBER}", LineLayout(mark, QUERY_COUNT)) for mark in ";,|"),
)
WHOLE_LINE = LineLayout("", ("query",))


def recognise(source: Source, lines: list[str]) -> LineLayout:
    """Find the layout of these first lines. It is refused if they can be read in two ways."""
    if re.match(r'\s*(\{\s*("|$)|\[\s*([\[{"]|$))', lines[0]):
        raise source.error(
            1, "the file starts like JSON, but is not valid JSON. Is the file cut short?"
        )
    lines = [line for line in lines if not line.startswith("#") or "\t" in line] or lines
    layout = next((found for pattern, found in LAYOUTS if _most(pattern, lines)), WHOLE_LINE)
    if layout == WHOLE_LINE and any("\t" in line for line in lines):
        layout = LineLayout("\t", ID_QUERY)
    if is_heading(lines, layout):
        raise source.error(
            1,
            f"{excerpt(lines[0])} looks like a header, but its names are not recognised. "
            "Give --topic-columns as in id=NAME,query=NAME or query=NAME,count=NAME.",
        )
    if layout == WHOLE_LINE:
        _check_whole_lines(source, lines)
    elif _most(r"[\d\s.,+-]*", layout.column(lines, "query")):
        raise _ambiguous(source, lines, "has numbers where queries should be", "query,count")
    elif layout.separator == "\t" and layout.roles == ID_QUERY:
        _check_tabbed(source, lines, layout)
    elif layout.separator == " " and _counts_up(layout.column(lines, "count")):
        raise _ambiguous(
            source, lines, "may start with an id or a count", "id,query or count,query"
        )
    elif layout.roles == ID_QUERY and _most(rf".*\{layout.separator[0]} ?{NUMBER}", lines):
        raise _ambiguous(source, lines, "ends in a number", "id,query or id,query,count")
    return _ids_or_counts(source, lines, layout) if layout.roles == ID_QUERY else layout


def with_roles(source: Source, lines: list[str], roles: tuple[str, ...]) -> LineLayout:
    """Find the layout under which most lines have these columns."""
    is_tabbed = _most(r".*\t.*", lines)
    if len(roles) == 1 and not is_tabbed:
        return WHOLE_LINE
    for separator in ["\t"] if is_tabbed else SEPARATORS[1:]:
        layout = LineLayout(separator, roles)
        widths = {len(layout.split(line)) for line in lines}
        has_spare_columns = separator == "\t" and min(widths) > len(roles)
        has_enough = len(layout.column(lines, "query")) > len(lines) / 2
        checked = [role for role in roles if role in CELLS and (role, separator) != ("id", "\t")]
        body = lines[1:] or lines  # the first may be a header
        are_plausible = all(_most(CELLS[role], layout.column(body, role)) for role in checked)
        if has_enough and are_plausible and not has_spare_columns:
            return layout
    raise source.error(
        None,
        f"lines such as {excerpt(lines[-1])} do not have the columns {','.join(roles)}. "
        f"Give --topic-columns one role for each column, with {SKIP} for one to skip.",
    )


def is_heading(lines: list[str], layout: LineLayout) -> bool:
    """Tell whether the first line names the columns."""
    cells = [cell.strip().strip('"') for cell in layout.split(lines[0])]
    if len(lines) < 2 or not all(re.fullmatch(r"[^\W\d]{2}[^\d]{0,30}", cell) for cell in cells):
        return False
    if layout == WHOLE_LINE or len(cells) < len(layout.roles):
        return False
    if all(find_column([cell], (*ID_NAMES, *TEXT_NAMES, *COUNT_NAMES)) for cell in cells):
        return True
    numbered = (layout.column(lines[1:], role) for role in layout.roles if role in CELLS)
    return any(column and all(re.search(r"\d", cell) for cell in column) for column in numbered)


def _check_whole_lines(source: Source, lines: list[str]) -> None:
    if _most(r".*</\w+>.*|\s*<\w+>.*", lines):
        raise _ambiguous(source, lines, "is markup without a topic's element", "query")
    if any(re.match(r'\s*[\[{]*\s*"[^"]*"\s*:\s*["\[{]', line) for line in lines[:5]):
        raise source.error(1, "the file has other text around its JSON. Remove that text.")
    if len(lines) < 2:
        return
    if len(lines) > 2 and all(line.strip().isdigit() for line in lines[1:]):
        raise _ambiguous(source, lines, "has a number where a query should be", "query")
    if _most(r".*\S[,;|]\S.*", lines, share=0.9):
        raise _ambiguous(source, lines, "may be a row of a table", "query=NAME, id,query or query")
    if _most(r"\s*(\d+[.)]?|[A-Za-z]{1,3}\d+)\s.*", lines, share=0.9):
        raise _ambiguous(
            source, lines, "may start with an id or a count", "id,query or count,query or query"
        )
    if _most(r".*\s\d+", lines, share=0.9):
        log.warning(
            "The numbers that end the lines of %s were read as part of each query. "
            "If the numbers are counts, give --topic-columns query,count.",
            source.name,
        )


def _check_tabbed(source: Source, lines: list[str], layout: LineLayout) -> None:
    if _most(r"\D+ \D+", layout.column(lines, "id")):
        raise _ambiguous(source, lines, "starts with words, not an id", "query,- or id,query")
    if not _most(r"[^\t]*\t[^\t]*\t.*\S.*", lines):
        return
    if not _most(r"[^\t]*\t[^\t]*[^\W\d][^\t]*(\t[^\t]*[^\W\d] [^\t]*)+", lines):
        raise _ambiguous(source, lines, "has more than two columns", "id,query,- or id,query,count")
    log.warning("Joined all columns of %s after the first into each query.", source.name)


def _ids_or_counts(source: Source, lines: list[str], layout: LineLayout) -> LineLayout:
    """Take a first column of numbers for counts only if they fall and repeat, as no ids do."""
    first = layout.column(list(dict.fromkeys(lines)), "id")
    if not all(re.fullmatch(r"\d{1,18}", cell, re.ASCII) for cell in first):
        return layout
    numbers = list(map(int, first))
    is_falling = len(set(numbers)) > 1 and numbers == sorted(numbers, reverse=True)
    if len(set(first)) < len(first) and is_falling:
        log.warning(
            "Read the first column of %s as counts, since its numbers decrease and repeat.",
            source.name,
        )
        return LineLayout(layout.separator, COUNT_QUERY)
    if is_falling:
        log.warning(
            "Read the first column of %s as ids. If the column holds counts, give --topic-columns count,query.",
            source.name,
        )
    return layout


def _counts_up(numbers: list[str]) -> bool:
    whole = [int(number) for number in numbers if re.fullmatch(r"\d{1,18}", number)]
    return len(whole) > 2 and all(second == first + 1 for first, second in pairwise(whole))


def _most(pattern: str, texts: Sequence[str], share: float = 0.5) -> bool:
    """Tell whether over this share of the texts match. Their ends suffice, and keep the time short."""
    ends = (text if len(text) < 400 else text[:200] + text[-200:] for text in texts)
    return sum(bool(re.fullmatch(pattern, text)) for text in ends) > share * len(texts)


def _ambiguous(source: Source, lines: list[str], problem: str, choices: str) -> InputError:
    remedy = f"Give each column's role with --topic-columns, as in {choices}."
    return source.error(None, f"a line such as {excerpt(lines[-1])} {problem}. {remedy}")
