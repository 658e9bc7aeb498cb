"""Collections from ir_datasets, which downloads them into its own cache."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import polars as pl

from lexsieve.core.errors import InputError, excerpt, some
from lexsieve.core.progress import log
from lexsieve.data.document import Document
from lexsieve.data.ids import trec_ids
from lexsieve.data.layout import Layout
from lexsieve.data.qrels import SCHEMA, Qrels
from lexsieve.data.readers.documents.columns import (
    BODY_NAMES,
    DESCRIPTOR_NAMES,
    TITLE_NAMES,
    document_reader,
)
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.data.readers.topics.fields import FIELDS
from lexsieve.data.readers.topics.reader import read_topics
from lexsieve.data.topics import Topics
from lexsieve.io.decoding import decoded_page
from lexsieve.io.values import Row, find_column, text_of

TITLES = (*TITLE_NAMES, "pagetitle", "documenttitle")
# The body of each class of ir_datasets that has text but no `default_text`.
BODIES = {
    "ClinicalTrialsDoc": ("condition", "summary", "detailed_description", "eligibility"),
    "ArgsMeProcessedDoc": ("premises_texts", "conclusion"),  # as ArgsMeDoc has it
    "CodeSearchNetDoc": ("func_name", "code"),
}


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
        """Read the documents, keeping the first of each id."""
        cleaning = Layout(keep_markup=layout.keep_markup)
        return read_documents([self._documents(layout)], cleaning, repeats="first")

    def topics(self, fields: Sequence[str], clean: bool) -> Topics:
        """Read the topics. Each query is `fields` joined, or else the dataset's own choice."""
        with self._reading("queries"):
            queries = list(self._dataset.queries_iter())
        rows = [self._topic_row(query, fields) for query in queries]
        try:
            topics = read_topics(list(self._usable(rows)), fields, clean_topics=clean)
        except InputError as error:
            raise InputError(self.name, None, error.problem) from None
        return Topics(topics.queries, self.name)

    def qrels(self) -> Qrels:
        with self._reading("qrels"):
            rows = [
                (qrel.query_id, qrel.doc_id, float(qrel.relevance))  # some grades are strings
                for qrel in self._dataset.qrels_iter()
            ]
        table = pl.DataFrame(rows, SCHEMA, orient="row")
        table = table.with_columns(trec_ids(table["topic"]), trec_ids(table["doc"]))
        # Diversity tracks judge a document once for each subtopic.
        return Qrels(table.group_by("topic", "doc", maintain_order=True).max(), self.name)

    def _documents(self, layout: Layout) -> Iterator[Document]:
        with self._reading("docs"):
            items = iter(self._dataset.docs_iter())
            if not (first := list(islice(items, 1))):
                raise InputError(
                    self.name, None, "this dataset has no documents. Choose another dataset."
                )
            columns = self._columns_to_read(first[0], layout)
            title = find_column(first[0]._fields, TITLES)
            body = () if layout.text_fields else self._body_fields(first[0])
            read = document_reader(replace(layout, id_field="doc_id"))
            for number, item in enumerate(chain(first, items), 1):
                try:
                    document = read({name: _plain(getattr(item, name)) for name in columns})
                except ValueError as error:
                    raise InputError(self.name, number, str(error)) from None
                if not layout.text_fields:
                    document.fields = _default_fields(item, title, body)
                yield document

    def _columns_to_read(self, item: Any, layout: Layout) -> list[str]:
        """Name the fields of a document's id, its descriptors and any --text-fields."""
        texts = [self._column(item, [name], "--text-fields") for name in layout.text_fields]
        descriptors = (
            self._column(item, [layout.descriptor_field], "--descriptor-field")
            if layout.descriptor_field
            else find_column(item._fields, DESCRIPTOR_NAMES)
        )
        return ["doc_id", *texts, *filter(None, [descriptors])]

    def _body_fields(self, item: Any) -> Sequence[str]:
        """Name the fields that hold a document's body, or none if `default_text` gives it."""
        if hasattr(item, "default_text"):
            return ()
        known = [name for name in item._fields if find_column([name], BODY_NAMES)]
        if not (body := BODIES.get(type(item).__name__, known)):
            raise self._no_default(item, "documents", "--text-fields")
        log.warning(
            "%s does not say which fields are its text, so the body is read from %s. "
            "--text-fields chooses other fields.",
            *(self.name, some(body, 8)),
        )
        return body

    def _topic_row(self, query: Any, fields: Sequence[str]) -> Row:
        if fields:
            columns = (self._column(query, FIELDS.get(f, [f]), "--topic-fields") for f in fields)
            texts = {column: _plain(getattr(query, column)) for column in columns}
        elif hasattr(query, "default_text"):
            texts = {"title": _default_text(query)}
        elif column := find_column(query._fields, FIELDS["title"]):
            texts = {"title": getattr(query, column)}
        else:
            raise self._no_default(query, "queries", "--topic-fields, or give --topics")
        return {"_id": query.query_id, **texts}

    def _usable(self, topics: Sequence[Row]) -> Iterable[Row]:
        """Keep each id's first topic that has text, since a user cannot mend a dataset."""
        usable: dict[str, Row] = {}
        for topic in topics:
            name, *texts = map(text_of, topic.values())
            if "".join(texts).strip():
                usable.setdefault(name, topic)
        if not usable:
            problem = "no topic has a query. Choose other --topic-fields, or give --topics."
            raise InputError(self.name, None, problem)
        if skipped := len(topics) - len(usable):
            message = "Skipped %d topic(s) of %s that have no query or repeat an id."
            log.warning(message, skipped, self.name)
        return usable.values()

    def _column(self, item: Any, names: Sequence[str], option: str) -> str:
        """Find the field that goes by one of these names, or refuse the option that asked for it."""
        if column := find_column(item._fields, names):
            return column
        remedy = f"Choose {option} from {_choices(item)}."
        raise InputError(self.name, None, f"there is no field {excerpt(names[0])}. {remedy}")

    def _no_default(self, item: Any, kind: str, option: str) -> InputError:
        problem = f"the dataset's {kind} have no default text. Their fields are {_choices(item)}."
        return InputError(self.name, None, f"{problem} Choose fields with {option}.")

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        if not self._dataset.has(part):
            raise InputError(self.name, None, f"this dataset has no {part}. {self._remedy(part)}")
        try:
            yield
        except (OSError, RuntimeError, ImportError) as error:
            raise InputError(
                self.name, None, f"ir_datasets could not load the {part}: {error}"
            ) from None

    def _remedy(self, missing_part: str) -> str:
        from ir_datasets import registry

        subsets = [name for name in registry if name.startswith(f"{self.name}/")]
        if fitting := [name for name in subsets if registry[name].has(missing_part)]:
            return f"Choose a subset that has {missing_part}, such as {some(fitting)}."
        return "Give --topics." if missing_part == "queries" else "Choose another dataset."


def _choices(item: Any) -> str:
    return ", ".join(item._fields[1:])  # the first is the id


def _default_fields(item: Any, title_field: str | None, body: Sequence[str]) -> dict[str, str]:
    """Split a document's text into its title and the rest."""
    title = text_of(getattr(item, title_field)).strip() if title_field else ""
    if body:
        parts = (text_of(_plain(getattr(item, name))) for name in body)
        return {"title": title, "text": "\n\n".join(filter(None, parts))}
    return {"title": title, "text": _without_title(_default_text(item).strip(), title)}


def _without_title(text: str, title: str) -> str:
    """Take the title off the start or the end of a text, unless that would split a word."""
    if text.startswith(title) and not re.match(r"\S", rest := text.removeprefix(title)):
        return rest.lstrip()
    if text.endswith(title) and (rest := text.removesuffix(title))[-1:].isspace():
        return rest.rstrip()
    return text


def _default_text(item: Any) -> str:
    """Call `default_text`, which would spell a missing field as "None"."""
    missing = {name: "" for name, value in item._asdict().items() if value is None}
    return (item._replace(**missing) if missing else item).default_text()


def _plain(value: Any) -> Any:
    """Turn a field's value into text or a list of it: a page is decoded, a section is its text."""
    if isinstance(value, bytes):
        return decoded_page(value)
    if hasattr(value, "text"):
        return " ".join(filter(None, [getattr(value, "title", ""), value.text]))
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
