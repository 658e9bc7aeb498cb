"""The options that say how to read documents."""

from dataclasses import dataclass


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
