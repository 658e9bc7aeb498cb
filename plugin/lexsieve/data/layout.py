"""How a row of named values becomes a document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from lexsieve.core.errors import excerpt, some
from lexsieve.data.document import Document
from lexsieve.io.values import Row, find_column, plain, text_of

Names = tuple[str, ...]
ROW_ID_NAMES = ("_id", "id")
DOCUMENT_ID_NAMES: Names = ("docid", "docno", "documentid", "pid", "corpusid", "productid", "sku")
DOCUMENT_ID_NAMES += ("productuid", "passageid", "itemid", "asin")
ID_NAMES = (*ROW_ID_NAMES, *DOCUMENT_ID_NAMES)
TITLE_NAMES = ("title", "headline", "name", "productname", "producttitle", "doctitle")
BODY_NAMES: Names = ("contents", "text", "body", "abstract", "content", "passage", "description")
BODY_NAMES += ("productdescription", "productbulletpoint", "shortdescription", "longdescription")
BODY_NAMES += ("bodyhtml", "fulltext", "doctext", "documenttext", "passagetext")
QUERY_ID_NAMES = ("queryid", "qid", "topicid", "questionid")
QUERY_NAMES = ("query", "querytext", "searchterm", "question")
GRADE_NAMES: Names = ("relevance", "rel", "rating", "grade", "label", "escilabel", "score")
GRADE_NAMES += ("judgement", "judgment")
DESCRIPTOR_NAMES = ("descriptors", "subjects", "labels", "keywords")
KNOWN_NAMES = (*ID_NAMES, *TITLE_NAMES, *BODY_NAMES, *QUERY_ID_NAMES, *QUERY_NAMES)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How to read documents where their content does not settle it."""

    doc_format: str | None = None
    encoding: str | None = None
    leave_out: tuple[str, ...] = ()  # patterns for the names of folders and files
    id_field: str | None = None
    text_fields: tuple[str, ...] = ()
    descriptor_field: str | None = None
    descriptor_delimiter: str = ";"
    keep_markup: bool = False

    def is_header(self, columns: Sequence[str]) -> bool:
        id_column, text_columns, descriptor_column = _columns(self, tuple(columns))
        if self.id_field or not text_columns:
            return bool(id_column and text_columns)
        return bool(id_column or descriptor_column or self.text_fields or len(text_columns) > 1)

    def has_id(self, columns: Sequence[str]) -> bool:
        return _columns(self, tuple(columns))[0] is not None

    def has_text(self, columns: Sequence[str]) -> bool:
        return bool(_columns(self, tuple(columns))[1])

    def spare_columns(self, row: Row) -> list[str]:
        """List the columns that are not read, apart from the query of a judged pair."""
        id_column, text_columns, descriptor_column = _columns(self, tuple(row))
        used = {id_column, *text_columns, descriptor_column}
        if _is_judged_pair(tuple(row)):
            used.add(find_column(row, QUERY_NAMES))
        return [column for column in row if column not in used]

    def reader(self) -> Callable[[Row], Document]:
        """Make a function from row to document. It raises ValueError for a row that is none."""
        # Cached again here, so that no row pays for hashing the layout.
        columns_of = lru_cache(256)(partial(_columns, self))

        def read(row: Row) -> Document:
            id_column, text_columns, descriptor_column = columns_of(tuple(row))
            if id_column is None:
                raise ValueError(f"no id among {some(row, 8)}. Name its field with --id-field.")
            name = text_of(row[id_column]).strip()
            if not name or isinstance(row[id_column], (list, dict)):
                raise ValueError(f"{excerpt(id_column)} holds no id. Give every document one.")
            fields = {column: text_of(row[column]) for column in text_columns}
            descriptors = self._descriptors(row[descriptor_column]) if descriptor_column else []
            return Document(name, fields, descriptors, row)

        return read

    def _descriptors(self, value: Any) -> list[str]:
        if not value:
            return []
        items = (
            value if isinstance(value, list) else text_of(value).split(self.descriptor_delimiter)
        )
        return list(dict.fromkeys(filter(None, (text_of(item).strip() for item in items))))


@lru_cache(maxsize=256)
def _is_judged_pair(columns: Names) -> bool:
    """Tell whether a row holds a query as well as a document, as in ESCI and WANDS."""
    signs = [find_column(columns, names) for names in (QUERY_ID_NAMES, QUERY_NAMES, GRADE_NAMES)]
    return len(list(filter(None, signs))) >= 2


@lru_cache(maxsize=256)  # a folder may have many small files
def _columns(layout: Layout, columns: tuple[str, ...]) -> tuple[str | None, list[str], str | None]:
    """Find the columns that hold the id, the text and the descriptors."""
    # In a table of judged pairs, a bare `id` numbers the pairs.
    id_names = (*DOCUMENT_ID_NAMES, *ROW_ID_NAMES) if _is_judged_pair(columns) else ID_NAMES
    id_column = find_column(columns, [layout.id_field] if layout.id_field else id_names)
    named: list[tuple[str, ...]] = [(name,) for name in layout.text_fields]
    choices = named or [TITLE_NAMES, BODY_NAMES]
    text_columns = [column for names in choices if (column := find_column(columns, names))]
    if not layout.text_fields and "contents" not in map(plain, text_columns):
        # An abstract beside a body is text too. Anserini's `contents` already holds everything.
        bodies = [column for column in columns if plain(column) in BODY_NAMES]
        text_columns = [column for column in text_columns if column not in bodies] + bodies
    descriptor_names = [layout.descriptor_field] if layout.descriptor_field else DESCRIPTOR_NAMES
    return id_column, text_columns, find_column(columns, descriptor_names)
