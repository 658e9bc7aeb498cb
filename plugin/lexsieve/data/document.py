"""A document: an id, named fields of text, and any descriptors."""

from dataclasses import dataclass, field

from lexsieve.io.values import Row


@dataclass(slots=True)
class Document:
    id: str
    fields: dict[str, str]
    descriptors: list[str] = field(default_factory=list)
    row: Row | None = field(default=None, repr=False, compare=False)  # as it was read
    # Markup is removed only once: the text that `&lt;b&gt;` became is no tag.
    is_clean: bool = field(default=False, repr=False, compare=False)

    @property
    def text(self) -> str:
        """All fields in order: title, then body."""
        return " ".join(filter(None, self.fields.values()))

    def as_row(self) -> Row:
        """Give the row that this was read from, or else one with its id and fields."""
        return self.row or {"id": self.id, **self.fields}
