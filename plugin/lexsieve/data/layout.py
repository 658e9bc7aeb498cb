"""How files are to be read, where their content does not settle it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from lexsieve.core.settings import LAYOUT, Settings


@dataclass(frozen=True, kw_only=True)
class Encoding(Settings):
    encoding: Annotated[
        str | None,
        LAYOUT("The text encoding, where UTF-8, UTF-16 or Windows-1252 is not right.", "NAME"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Markup(Settings):
    keep_markup: Annotated[bool, LAYOUT("Read HTML and XML tags in a text as words.")] = False


@dataclass(frozen=True, kw_only=True)
class Layout(Markup, Encoding):
    """How to read documents."""

    doc_format: Annotated[
        str | None, LAYOUT("The documents' format, if it is recognised wrongly.", "NAME")
    ] = None
    leave_out: Annotated[
        Sequence[str], LAYOUT.names("Folders and files to skip, by name or pattern.")
    ] = ()
    id_field: Annotated[
        str | None, LAYOUT("The field or column that holds a document's id.", "NAME")
    ] = None
    text_fields: Annotated[
        Sequence[str], LAYOUT.names("The fields or columns that hold its text.")
    ] = ()
    descriptor_field: Annotated[
        str | None, LAYOUT("The field or column that holds its descriptors.", "NAME")
    ] = None
    descriptor_delimiter: Annotated[
        str, LAYOUT("What separates descriptors within a cell.", "TEXT")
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
        LAYOUT.names("The parts of a topic that make its query. The default is its title."),
    ] = ()
    topic_columns: Annotated[
        Sequence[str],
        LAYOUT.names("The topics' columns, where they are not recognised, as in id,query."),
    ] = ()
    clean_topics: Annotated[
        bool, LAYOUT('Drop "relevant", "query", and sentences on what is not wanted.')
    ] = False


@dataclass(frozen=True, kw_only=True)
class QrelsLayout(Encoding):
    """How to read judgements."""

    qrels_columns: Annotated[
        Sequence[str],
        LAYOUT.names(
            "The judgements' columns, where they are not recognised, as in topic,doc,grade."
        ),
    ] = ()


@dataclass(frozen=True, kw_only=True)
class RunLayout(Encoding):
    """How to read runs."""

    run_columns: Annotated[
        Sequence[str],
        LAYOUT.names("The runs' columns, where they are not recognised, as in topic,doc,score."),
    ] = ()
    passage_separator: Annotated[
        str | None,
        LAYOUT("Keep each document's best passage. With #, d1#0 is a passage of d1.", "TEXT"),
    ] = None
