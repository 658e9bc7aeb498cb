"""Collections from ir_datasets, which downloads them into its own cache."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from lexsieve.core.errors import InputError, excerpt
from lexsieve.data.document import Document
from lexsieve.data.ids import trec_ids
from lexsieve.data.layout import Layout
from lexsieve.data.qrels import SCHEMA, Qrels
from lexsieve.data.readers.documents.columns import document_reader
from lexsieve.data.readers.documents.duplicates import without_repeats
from lexsieve.data.readers.topics.reader import queries_of
from lexsieve.data.topics import Topics


class Dataset:
    def __init__(self, name: str) -> None:
        import ir_datasets

        self.name = name
        try:
            self._dataset = ir_datasets.load(name)
        except KeyError:
            raise InputError(
                name, None, "no such dataset. The ids are listed at ir-datasets.com."
            ) from None

    @property
    def has_qrels(self) -> bool:
        return bool(self._dataset.has("qrels"))

    def documents(self, layout: Layout) -> Iterator[Document]:
        def placed() -> Iterator[tuple[Document, str, int]]:
            read = document_reader(layout)
            for number, item in enumerate(self._dataset.docs_iter(), 1):
                document = read(item._asdict())
                if not layout.text_fields and hasattr(item, "default_text"):
                    # The dataset knows its body best, but may leave the title out of it.
                    title = document.fields.get("title", "")
                    body = item.default_text()
                    document.fields = {"title": title, "text": body.removeprefix(title).lstrip()}
                yield document, self.name, number

        with self._reading("docs"):
            yield from without_repeats(placed())

    def topics(self, fields: Sequence[str], clean: bool) -> Topics:
        with self._reading("queries"):
            rows = enumerate((query._asdict() for query in self._dataset.queries_iter()), 1)
            return Topics(queries_of(rows, fields or ["title"], self.name, clean, {}), self.name)

    def qrels(self) -> Qrels:
        with self._reading("qrels"):
            rows = [
                (qrel.query_id, qrel.doc_id, qrel.relevance) for qrel in self._dataset.qrels_iter()
            ]
        table = pl.DataFrame(rows, SCHEMA, orient="row")
        table = table.with_columns(trec_ids(table["topic"]), trec_ids(table["doc"]))
        # Diversity tracks judge a document once for each subtopic.
        return Qrels(table.group_by("topic", "doc", maintain_order=True).max(), self.name)

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        if not self._dataset.has(part):
            remedy = f"Name a subset that has, such as {excerpt(self.name + '/test')}."
            raise InputError(self.name, None, f"this dataset has no {part}. {remedy}")
        try:
            yield
        except (OSError, RuntimeError, ImportError) as error:
            raise InputError(
                self.name, None, f"ir_datasets could not load its {part}: {error}"
            ) from None
