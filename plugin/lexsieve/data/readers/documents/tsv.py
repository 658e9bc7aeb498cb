"""Documents as `id<TAB>text`."""

import re
from functools import partial

from lexsieve.core.errors import excerpt
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import is_header
from lexsieve.data.readers.documents.tables import headed_rows
from lexsieve.io.delimited import cells, header_delimiter
from lexsieve.io.source import Source
from lexsieve.io.values import Rows

LOOKS_LIKE_ID = re.compile(r"[\w.:/#-]{1,40}", re.ASCII)
OPENS_WITH_ID = re.compile(r"\S{0,499}[^\s:.]( \S{1,20}){0,2}\t")
SAMPLE_LINES = 100


def is_tsv(source: Source) -> bool:
    """Standard input has no name to go by, and pasted prose can have a tab too."""
    if source.is_stdin:
        lines = _sample(source)
        return sum(bool(OPENS_WITH_ID.match(line)) for line in lines) > len(lines) / 2
    return bool(re.match(r"\n*[^\t\n]{1,500}\t", source.head))


def _sample(source: Source) -> list[str]:
    return list(filter(str.strip, source.head.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]))


def tsv_rows(source: Source, layout: Layout) -> Rows:
    """Yield each line's id and text, or the rows of a table if there is a header."""
    if header_delimiter(source, partial(is_header, layout)) == "\t":
        yield from headed_rows(source, layout)
        return
    if not layout.doc_format:
        _refuse_text_first(source)
    for line, (name, *texts) in cells(source, "\t"):
        if not texts:
            raise source.error(line, "the line has no tab. Write each document as id<TAB>text.")
        yield line, {"id": name, "text": " ".join(texts)}


def _refuse_text_first(source: Source) -> None:
    """Refuse `text<TAB>id`, whose texts would pass for ids."""
    lines = _sample(source)
    swapped = list(filter(_has_text_first, lines))
    if len(swapped) > 0.8 * len(lines):
        raise source.error(
            None,
            f"a line such as {excerpt(swapped[0])} seems to start with its text, not its id. Add "
            "the header text<TAB>id, or give --doc-format tsv if the first column holds the ids.",
        )


def _has_text_first(line: str) -> bool:
    first, _, rest = line.strip().partition("\t")
    if not LOOKS_LIKE_ID.fullmatch(rest):
        return False
    word_count = len(first.split())
    if rest.isdigit():
        return word_count >= 2 or first.isalpha()
    return word_count >= (2 if re.search(r"\d", rest) else 3)
