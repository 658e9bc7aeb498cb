"""Topics and query logs as lines of text without a header."""

import re
from collections.abc import Iterator

from lexsieve.core.errors import LexsieveError, excerpt
from lexsieve.core.progress import log
from lexsieve.data.readers.roles import SKIP, Roles
from lexsieve.data.readers.topics.fields import COUNT
from lexsieve.data.readers.topics.layouts import LineLayout, is_heading, recognise, with_roles
from lexsieve.io import delimited
from lexsieve.io.source import Source
from lexsieve.io.values import Rows

SAMPLE_LINES = 2000
KEYS = {"id": "id", "query": "query", "count": COUNT}
# A number on a line of its own starts a topic: LISA ends it with #, NPL with /, and TIME with *FIND.
RECORD_START = re.compile(r"^[ \t]*(?:\*FIND[ \t]+)?(\d+)[ \t]*$", re.MULTILINE)
RECORD_END = re.compile(r"(?:#|(?<!\S)/|\*STOP)\Z")


def line_rows(source: Source, roles: Roles) -> Rows:
    """Yield a row for each topic, in the layout that `roles` gives or that the first lines show."""
    if roles.by_name:
        raise roles.no_header(source)
    if roles and "query" not in roles.in_order:
        raise LexsieveError(f"{roles.option} has no query. Give one column the role query.")
    lines = [line.rstrip() for line in source.head.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]]
    sample = list(filter(None, lines))
    if not sample:
        return iter([])
    if not roles and _has_numbered_records(source):
        return _numbered_records(source)
    layout = with_roles(source, sample, roles.in_order) if roles else recognise(source, sample)
    return _rows(source, layout, has_heading=bool(roles) and is_heading(sample, layout))


def _rows(source: Source, layout: LineLayout, has_heading: bool) -> Rows:
    numbered = _cells(source, layout)
    if has_heading:
        log.warning("Skipped the first line of %s, which is a header.", source.name)
        next(numbered)
    for line, cells in numbered:
        named = zip(layout.roles, cells, strict=True)
        yield line, {KEYS[role]: cell for role, cell in named if role != SKIP}


def _cells(source: Source, layout: LineLayout) -> Iterator[tuple[int, list[str]]]:
    """Split each line into one cell for each role."""
    if layout.is_table:
        split = delimited.cells(source, layout.separator)
    else:
        split = ((line, layout.split(text)) for line, text in source.lines() if text.strip())
    for line, cells in split:
        if fitted := layout.fit(cells):
            yield line, fitted
        elif not cells[0].startswith("#"):
            separator = "tab" if layout.separator == "\t" else repr(layout.separator)
            raise source.error(
                line,
                f"no {separator} in {excerpt(cells[-1])}. Write this line like the other lines, as "
                f"{','.join(layout.roles)}, or give --topic-columns.",
            )


def _has_numbered_records(source: Source) -> bool:
    before, *parts = RECORD_START.split(source.head[:100_000])
    numbers, texts = parts[::2], [text.strip() for text in parts[1::2]]
    if before.strip() or not texts or not all(texts[:-1]):
        return False
    count_up = len(numbers) > 1 and numbers == [str(n + 1) for n in range(len(numbers))]
    return count_up or "*FIND" in source.head[:1000] or bool(RECORD_END.search(texts[0]))


def _numbered_records(source: Source) -> Rows:
    before, *parts = RECORD_START.split(source.text())
    line = 1 + before.count("\n")
    for number, text in zip(parts[::2], parts[1::2], strict=True):
        yield line, {"id": number, "query": RECORD_END.sub("", text.strip())}
        line += text.count("\n")
