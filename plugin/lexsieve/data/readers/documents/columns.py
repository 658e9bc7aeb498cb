"""How a row of named values becomes a document."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from lexsieve.core.errors import excerpt, some
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.roles import GRADE_NAMES, QUERY_ID_NAMES, QUERY_NAMES, names
from lexsieve.io.values import Row, find_column, plain, text_of

# Each list is in order of preference, and is matched without case or punctuation.
ROW_ID_NAMES = names("_id id")
DOCUMENT_ID_NAMES = names(
    "docid docno documentid pid corpusid productid sku productuid passageid itemid asin"
)
ID_NAMES = (*ROW_ID_NAMES, *DOCUMENT_ID_NAMES)
TITLE_NAMES = names("title headline name productname producttitle doctitle")
BODY_NAMES = names(
    "contents text body abstract content passage description productdescription "
    "productbulletpoint shortdescription longdescription bodyhtml fulltext doctext documenttext "
    "passagetext"
)
DESCRIPTOR_NAMES = names("descriptors subjects subjecturis labels keywords")
URIS = re.compile(r"\s*+((<[a-z]+:[^<>\s]++>|(https?://|urn:)[^<>\s;]++)\s*+)++")
KNOWN_NAMES = (*ID_NAMES, *TITLE_NAMES, *BODY_NAMES, *QUERY_ID_NAMES, *QUERY_NAMES)


class Columns(NamedTuple):
    """The columns of a table, by what each gives to a document."""

    id: str | None
    text: list[str]
    descriptors: str | None
    unread: list[str]  # the others, apart from the query of a judged pair


def find_columns(layout: Layout, header: Iterable[str]) -> Columns:
    """Find the columns that hold the id, the text and the descriptors."""
    return _find_columns(layout, tuple(header))


def is_header(layout: Layout, cells: Iterable[str]) -> bool:
    """Tell whether these cells name the columns of a table of documents."""
    found = find_columns(layout, cells)
    if layout.id_field or not found.text:
        return bool(found.id and found.text)
    return bool(found.id or found.descriptors or layout.text_fields or len(found.text) > 1)


def document_reader(layout: Layout) -> Callable[[Row], Document]:
    """Make a function from row to document. It raises ValueError for a row that is none."""
    # Cached again here, so that no row pays for hashing the layout.
    columns_of = lru_cache(256)(partial(_find_columns, layout))

    def read(row: Row) -> Document:
        id_column, text_columns, descriptor_column, _ = columns_of(tuple(row))
        if id_column is None:
            raise ValueError(
                f"no id field among {some(row, 8)}. Name the id field with --id-field."
            )
        name = document_id_of(row[id_column], id_column)
        fields = {}
        for column in text_columns:
            cell = row[column]
            fields[column] = cell if type(cell) is str else text_of(cell)
        descriptors = descriptors_of(row[descriptor_column], layout) if descriptor_column else []
        return Document(name, fields, descriptors, row)

    return read


def document_id_of(cell: Any, column: str) -> str:
    """Give a cell as a document's id. It raises ValueError if the cell is empty or a collection."""
    if not isinstance(cell, str):
        cell = "" if isinstance(cell, list | dict) else text_of(cell)
    if name := cell.strip():
        return name
    raise ValueError(f"{excerpt(column)} holds no id. Give every document an id.")


def descriptors_of(cell: Any, layout: Layout) -> list[str]:
    """Give the descriptors in a cell, which is a list or a text that the delimiter separates."""
    if not cell:
        return []
    items = cell if isinstance(cell, list) else text_of(cell).split(layout.descriptor_delimiter)
    names = []
    for item in items:
        if isinstance(item, dict):  # as Annif writes a subject
            item = item.get("uri") or item.get("label") or item
        text = text_of(item).strip()
        names += [uri.strip("<>") for uri in text.split()] if URIS.fullmatch(text) else [text]
    return list(dict.fromkeys(filter(None, names)))


@lru_cache(maxsize=256)  # a folder may have many small files
def _find_columns(layout: Layout, header: tuple[str, ...]) -> Columns:
    is_judged_pair = _is_judged_pair(header)
    # In a table of judged pairs, a bare `id` numbers the pairs.
    numbers_pairs = is_judged_pair and "_id" not in header  # which is a search engine's own
    id_names = (*DOCUMENT_ID_NAMES, *ROW_ID_NAMES) if numbers_pairs else ID_NAMES
    id_column = find_column(header, [layout.id_field] if layout.id_field else id_names)
    text = _text_columns(layout, header)
    descriptor_names = [layout.descriptor_field] if layout.descriptor_field else DESCRIPTOR_NAMES
    descriptors = find_column(header, descriptor_names)
    query = find_column(header, QUERY_NAMES) if is_judged_pair else None
    unread = [name for name in header if name not in (id_column, *text, descriptors, query)]
    return Columns(id_column, text, descriptors, unread)


def _is_judged_pair(header: tuple[str, ...]) -> bool:
    """Tell whether a row holds a query as well as a document, as in ESCI and WANDS."""
    kinds = (QUERY_ID_NAMES, QUERY_NAMES, GRADE_NAMES)
    return len([kind for kind in kinds if find_column(header, kind)]) >= 2


def _text_columns(layout: Layout, header: tuple[str, ...]) -> list[str]:
    if layout.text_fields:
        return list(filter(None, (find_column(header, [name]) for name in layout.text_fields)))
    title = find_column(header, TITLE_NAMES)
    # An abstract beside a body is text too. Anserini's `contents` already holds everything.
    contents = find_column(header, ["contents"])
    bodies = [contents] if contents else [name for name in header if plain(name) in BODY_NAMES]
    return [title, *bodies] if title else bodies
