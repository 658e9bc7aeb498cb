"""How large an index is."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class IndexSize:
    """An index's measurements. An engine gives `postings` and `index_bytes`; we count the text.

    Attributes:
        words: The words that the engine was given, before its analysis.
        postings: The sum of the document frequencies.
        index_bytes: The size of the engine's files.
        empty: The documents that have no words.
        documents: All documents.
        text_bytes: The size of the text, in UTF-8.
        postings_bytes: The inverted index's part of `index_bytes`, where text is stored too.
        stored_bytes: The stored text's part.
        includes: What `index_bytes` counts beside terms and their frequencies, such as positions.
    """

    words: int = field(default=0, kw_only=True)
    postings: int
    index_bytes: int
    empty: int = field(default=0, kw_only=True)
    documents: int = field(default=0, kw_only=True)
    text_bytes: int = field(default=0, kw_only=True)
    postings_bytes: int | None = None
    stored_bytes: int | None = None
    includes: str | None = None

    def known(self) -> dict[str, Any]:
        """Give the measurements that this index has, by name."""
        return {name: value for name, value in vars(self).items() if value is not None}


class LiveSize(IndexSize):
    """The size of a team's own index, whose words and postings are not counted."""

    def known(self) -> dict[str, Any]:
        return {"index_bytes": self.index_bytes, "documents": self.documents}
