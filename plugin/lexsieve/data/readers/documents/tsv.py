"""Documents as `id<TAB>text`."""

import re
from functools import partial

from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import is_header
from lexsieve.data.readers.documents.tables import headed_rows
from lexsieve.io.delimited import cells, header_delimiter
from lexsieve.io.source import Source
from lexsieve.io.values import Rows


def is_tsv(source: Source) -> bool:
    return bool(re.match(r"\n*[^\t\n]{1,500}\t", source.head))


def tsv_rows(source: Source, layout: Layout) -> Rows:
    if header_delimiter(source, partial(is_header, layout)) == "\t":
        yield from headed_rows(source, layout)
        return
    for line, (name, *texts) in cells(source, "\t"):
        if not texts:
            raise source.error(line, "no tab. Write each document as id<TAB>text.")
        yield line, {"id": name, "text": " ".join(texts)}
