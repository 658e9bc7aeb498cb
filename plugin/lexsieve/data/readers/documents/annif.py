"""Documents as Annif's `text<TAB><uri> <uri>`."""

import re

from lexsieve.data.readers.documents.tables import id_of_line
from lexsieve.data.readers.vocabulary import without_brackets
from lexsieve.io.delimited import cells
from lexsieve.io.source import Source
from lexsieve.io.values import Rows

ANNIF_LINE = re.compile(r"\t(<[a-z]+:[^<>\s]+> *)+$", re.MULTILINE)


def is_annif(source: Source) -> bool:
    return bool(ANNIF_LINE.search(source.head[:100_000]))


def annif_rows(source: Source) -> Rows:
    for line, (text, *subjects) in cells(source, "\t"):
        descriptors = list(map(without_brackets, " ".join(subjects).split()))
        yield line, {"id": id_of_line(source, line), "text": text, "descriptors": descriptors}
