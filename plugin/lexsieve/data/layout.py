"""How files are to be read, where their content does not settle it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from lexsieve.core.settings import LAYOUT, Settings


@dataclass(frozen=True, kw_only=True)
class Encoding(Settings):
    encoding: Annotated[
        str | None,
        LAYOUT("The files' encoding. UTF-8, UTF-16 and Windows-1252 are detected.", "NAME"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Markup(Settings):
    keep_markup: Annotated[
        bool, LAYOUT("Keep HTML and XML tags as text instead of removing them.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class Layout(Markup, Encoding):
    """How to read documents."""

    doc_format: Annotated[
        str | None,
        LAYOUT(
            "Read the documents in this format, such as tsv, instead of detecting the format.",
            "NAME",
        ),
    ] = None
    leave_out: Annotated[
        Sequence[str], LAYOUT.names("Folders and files to skip, by name or pattern.")
    ] = ()
    id_field: Annotated[
        str | None, LAYOUT("The field or column that holds a document's id.", "NAME")
    ] = None
    text_fields: Annotated[
        Sequence[str], LAYOUT.names("The fields or columns that hold a document's text.")
    ] = ()
    descriptor_field: Annotated[
        str | None, LAYOUT("The field or column that holds a document's descriptors.", "NAME")
    ] = None
    descriptor_delimiter: Annotated[
        str, LAYOUT("The separator between descriptors in one field.", "TEXT")
    ] = ";"


# The settings under which documents need not have descriptors.
ANY_DESCRIPTORS: dict[str, Any] = {
    "descriptor_field": None,
    "descriptor_delimiter": Layout.descriptor_delimiter,
}


@dataclass(frozen=True, kw_only=True)
class TopicLayout(Markup, Encoding):
    """How to read topics."""

    topic_fields: Annotated[
        Sequence[str],
        LAYOUT.names(
            "The topic fields that form the query, as in title,desc. The default is title."
        ),
    ] = ()
    topic_columns: Annotated[
        Sequence[str],
        LAYOUT.names("The role of each column in the topics file, as in id,query."),
    ] = ()
    clean_topics: Annotated[
        bool,
        LAYOUT(
            'Remove from topics the words "relevant" and "query", and sentences that say what is not wanted.'
        ),
    ] = False


@dataclass(frozen=True, kw_only=True)
class QrelsLayout(Encoding):
    """How to read judgements."""

    qrels_columns: Annotated[
        Sequence[str],
        LAYOUT.names("The role of each column in the qrels file, as in topic,doc,grade."),
    ] = ()


@dataclass(frozen=True, kw_only=True)
class RunLayout(Encoding):
    """How to read runs."""

    run_columns: Annotated[
        Sequence[str],
        LAYOUT.names("The role of each column in the run files, as in topic,doc,score."),
    ] = ()
    passage_separator: Annotated[
        str | None,
        LAYOUT("Score each document by its best passage. With #, d1#0 is a passage of d1.", "TEXT"),
    ] = None
