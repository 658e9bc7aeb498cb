"""What reading left out or could not apply, said once when all documents have passed."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator

from lexsieve.core.errors import LexsieveError, excerpt, some
from lexsieve.core.progress import log
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.columns import DESCRIPTOR_NAMES, find_columns
from lexsieve.io.values import Row, find_column, text_of

THREE_WORDS = re.compile(r"[^\W\d]{2}\S{0,3}\s+[^\W\d]\S{0,40}\s+[^\W\d]{2}")
FIRST_ROWS, ONE_ROW_IN = 1000, 50  # the rows in which unread text is looked for


class Audit:
    """Compares the columns of the rows that were read with those that the layout chose."""

    def __init__(self, layout: Layout, may_lack_text: bool) -> None:
        self._layout, self._may_lack_text = layout, may_lack_text
        self.has_files = False
        self._rows, self._empty, self._first_empty = 0, 0, ""
        has_delimiter = layout.descriptor_delimiter != Layout.descriptor_delimiter
        self._must_have_descriptors = bool(layout.descriptor_field or has_delimiter)
        self._columns: set[str] = set()
        self._unread: dict[str, None] = {}
        self._fields: dict[str, str] = {}

    def see_row(self, row: Row) -> None:
        """Note a row's columns, and in some rows any text that is not read."""
        self._rows += 1
        is_sampled = self._rows <= FIRST_ROWS or self._rows % ONE_ROW_IN == 0
        if is_sampled or self._must_have_descriptors:
            self._columns.update(row)
        if is_sampled and not (self._layout.text_fields or self._may_lack_text):
            for column in find_columns(self._layout, row).unread:
                if THREE_WORDS.search(text_of(row[column])[:1000]):
                    self._unread[column] = None

    def watched(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Pass documents on, and note their fields and those that have no text."""
        for document in documents:
            self._fields |= document.fields
            if not any(document.fields.values()):
                self._empty += 1
                self._first_empty = self._first_empty or document.id
            yield document

    def check_header(self, header: list[str], where: str) -> None:
        """Refuse at once a table that `finish` would refuse."""
        self._check_text_fields(find_columns(self._layout, header).text, header, where)
        self._check_descriptor_options(header, where)

    def finish(self, where: str) -> None:
        """Refuse an option that matched nothing, and name the text that was left unread."""
        self._check_text_fields(self._fields, self._columns, where)
        if self._rows:
            self._check_descriptor_options(self._columns, where)
        self._name_idle_options()
        if self._empty:
            message = "%d document(s) have no text, such as %s."
            log.warning(message, self._empty, excerpt(self._first_empty))
        if unread := [column for column in self._unread if column not in self._fields]:
            log.warning(
                "The text in %s was not read. To include that text, give --text-fields %s",
                some(unread, 8),
                shlex.quote(",".join([*self._fields, *unread[:8]])),
            )

    def _check_text_fields(
        self, fields: Collection[str], columns: Collection[str], where: str
    ) -> None:
        if self._may_lack_text:
            return
        if missing := [
            name for name in self._layout.text_fields if not find_column(fields, [name])
        ]:
            raise LexsieveError(
                f"no document in {where} has the field {some(missing)}. Check --text-fields."
            )
        if not fields:
            among = f", whose fields are {some(sorted(columns), 8)}" if columns else ""
            raise LexsieveError(
                f"no text in {where}{among}. Check the input, or name its fields with --text-fields."
            )

    def _check_descriptor_options(self, columns: Collection[str], where: str) -> None:
        named = self._layout.descriptor_field
        found = find_column(columns, [named] if named else DESCRIPTOR_NAMES)
        if found or not self._must_have_descriptors:
            return
        if named:
            raise LexsieveError(
                f"no document in {where} has the field {excerpt(named)}. Check --descriptor-field."
            )
        raise LexsieveError(
            f"--descriptor-delimiter has nothing to split, as {where} has no field of "
            "descriptors. Name that field with --descriptor-field."
        )

    def _name_idle_options(self) -> None:
        """Name the options that had nothing to act on. They are no fault, as a saved study brings them."""
        idle = [] if self.has_files else ["doc_format"]
        if not self._rows:
            idle += ["id_field", "descriptor_field", "descriptor_delimiter"]
        for name in idle:
            if getattr(self._layout, name) != getattr(Layout, name):
                option = "--" + name.replace("_", "-")
                log.warning("%s has no effect, as these documents do not come from files.", option)
