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
SAMPLE_LINES = 100


def is_tsv(source: Source) -> bool:
    return bool(re.match(r"\n*[^\t\n]{1,500}\t", source.head))


def tsv_rows(source: Source, layout: Layout) -> Rows:
    """Yield each line's id and text, or the rows of a table if there is a header."""
    if header_delimiter(source, partial(is_header, layout)) == "\t":
        yield from headed_rows(source, layout)
        return
    if not layout.doc_format:
        _refuse_text_first(source)
    for line, (name, *texts) in cells(source, "\t"):
        if not texts:
            raise source.error(line, "no tab. Write each document as id<TAB>text.")
        yield line, {"id": name, "text": " ".join(texts)}


def _refuse_text_first(source: Source) -> None:
    """Refuse `text<TAB>id`, whose texts would pass for ids."""
    sample = source.head.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    lines = list(filter(str.strip, sample))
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
