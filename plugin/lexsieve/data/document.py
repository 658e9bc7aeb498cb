"""A document: an id, named fields of text, and any descriptors."""

from dataclasses import dataclass, field

from lexsieve.io.values import Row


@dataclass(slots=True)
class Document:
    """A unit of retrieval, as in `Document("d1", {"title": "Bridges", "text": "Steel rusts."})`.

    Attributes:
        id: The name that judgements and runs know it by.
        fields: Its texts by name, in the order in which they are read.
        descriptors: The subjects that an indexer assigned to it, if any.
        row: The row that it was read from, whose other fields `rewrite` passes on.
        is_clean: Whether its markup has been removed. That happens only once, as the text that
            `&lt;b&gt;` became is no tag.
        ends_burst: Whether it came down a pipe that then fell silent, so that its writer may be
            waiting for the answer.
    """

    id: str
    fields: dict[str, str]
    descriptors: list[str] = field(default_factory=list)
    row: Row | None = field(default=None, repr=False, compare=False)
    is_clean: bool = field(default=False, repr=False, compare=False)
    ends_burst: bool = field(default=False, repr=False, compare=False)

    @property
    def text(self) -> str:
        """All fields in order: title, then body."""
        return " ".join(filter(None, self.fields.values()))

    def as_row(self) -> Row:
        """Give the row that this was read from, or else one with its id and fields."""
        return {"id": self.id, **self.fields} if self.row is None else self.row
