"""Catches an id that occurs twice, in memory that does not grow with the collection."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Literal

from lexsieve.core.errors import excerpt
from lexsieve.core.progress import log
from lexsieve.data.document import Document
from lexsieve.data.ids import trec_id
from lexsieve.io.origin import Origin

Repeats = Literal["refuse", "keep", "first", "answer"]


def without_repeats(
    placed: Iterable[tuple[Document, Origin, int]], repeats: Repeats = "refuse"
) -> Iterator[Document]:
    """Apply a policy on repeated ids to documents, each given with its origin and line.

    `refuse` drops exact repeats, and refuses two different documents with one id. `first` keeps
    the first document of each id. `keep` lets every document through. `answer` is `refuse` until a pipe
    pauses, and then `keep`, as its writer may be waiting for an answer to each row.
    """
    placed = iter(placed)
    if repeats == "keep":
        yield from (document for document, _, _ in placed)
        return
    exact, different = 0, 0
    origins: dict[Origin, int] = {}
    with _scratch_database() as seen:
        seen.execute("PRAGMA cache_size = -16000")  # kilobytes
        seen.execute("CREATE TABLE ids (id PRIMARY KEY, content, origin, line) WITHOUT ROWID")
        for document, origin, line in placed:
            if repeats == "answer" and document.ends_burst:
                yield document
                yield from without_repeats(placed, "keep")
                break
            key = trec_id(document.id)
            content = hash((*filter(None, document.fields.values()), *document.descriptors))
            record = key, content, origins.setdefault(origin, len(origins)), line
            if seen.execute("INSERT OR IGNORE INTO ids VALUES (?,?,?,?)", record).rowcount:
                yield document
                continue
            _, first, first_origin, first_line = seen.execute(
                "SELECT * FROM ids WHERE id=?", [key]
            ).fetchone()
            if first != content and repeats != "first":
                there = list(origins)[first_origin]
                raise origin.error(
                    line,
                    f"the id {excerpt(document.id)} belongs to another document, at {there.unit} "
                    f"{first_line} of {there.name}. Give each document its own id.",
                )
            if first == content:
                exact += 1
            else:
                different += 1
    if exact:
        log.warning("Skipped %d exact repeat(s) of a document.", exact)
    if different:
        log.warning("Skipped %d document(s) whose id an earlier document has.", different)


@contextmanager
def _scratch_database() -> Iterator[sqlite3.Cursor]:
    """Open a temporary database, which spills to disk."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield database.cursor()
    except sqlite3.OperationalError as error:
        raise OSError(f"no room for temporary files ({error})") from None
