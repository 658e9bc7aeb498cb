"""A document, and how a row of named values becomes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from lexsieve.core.errors import excerpt, some
from lexsieve.formats.rows import Row, find_column, plain, text_of

ID_NAMES = ("_id", "id", "docid", "docno", "documentid", "pid", "corpusid", "productid", "sku")
TITLE_NAMES = ("title", "headline", "name", "productname", "producttitle")
BODY_NAMES = ("contents", "text", "body", "abstract", "content", "passage", "description")
DESCRIPTOR_NAMES = ("descriptors", "subjects", "labels", "keywords")


@dataclass(slots=True)
class Document:
    id: str
    fields: dict[str, str]
    descriptors: list[str] = field(default_factory=list)
    row: Row | None = field(default=None, repr=False, compare=False)  # as it was read

    @property
    def text(self) -> str:
        """All fields in order: title, then body."""
        return " ".join(filter(None, self.fields.values()))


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

    def reader(self) -> Callable[[Row], Document]:
        """It raises ValueError, with the remedy, for a row that is no document."""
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


@lru_cache(maxsize=256)  # a folder may have many small files
def _columns(layout: Layout, columns: tuple[str, ...]) -> tuple[str | None, list[str], str | None]:
    """Which columns hold the id, the text and the descriptors."""
    id_column = find_column(columns, [layout.id_field] if layout.id_field else ID_NAMES)
    named: list[tuple[str, ...]] = [(name,) for name in layout.text_fields]
    choices = named or [TITLE_NAMES, BODY_NAMES]
    text_columns = [column for names in choices if (column := find_column(columns, names))]
    if not layout.text_fields and "contents" not in map(plain, text_columns):
        # An abstract beside a body is text too. Anserini's `contents` already holds everything.
        bodies = [column for column in columns if plain(column) in BODY_NAMES]
        text_columns = [column for column in text_columns if column not in bodies] + bodies
    descriptor_names = [layout.descriptor_field] if layout.descriptor_field else DESCRIPTOR_NAMES
    return id_column, text_columns, find_column(columns, descriptor_names)
