"""Rewritten documents as the rows that other indexers take."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.inputs import STDIN, Inputs, paths_in
from lexsieve.core.progress import log
from lexsieve.core.workers import Workers
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard, sharded, tag_shard
from lexsieve.data.document import Document
from lexsieve.data.layout import ANY_DESCRIPTORS, Layout
from lexsieve.data.readers.documents.columns import document_reader, find_columns
from lexsieve.data.readers.documents.duplicates import Repeats
from lexsieve.data.readers.documents.reader import cleaned
from lexsieve.engines import added_fields
from lexsieve.io.values import Row
from lexsieve.rewriting.descriptors import Descriptors, assigned_by
from lexsieve.rewriting.expression import ALL_TEXT

if TYPE_CHECKING:
    from lexsieve.rewriting.rewriter import Rewriter
    from lexsieve.rewriting.rewritten import Rewritten

TEXT_FORMATS, WEIGHT_FORMATS, WHOLE_FORMATS = ("contents",), ("vector", "toks"), ("jsonl", "bulk")
FORMATS = (*TEXT_FORMATS, *WEIGHT_FORMATS, *WHOLE_FORMATS)
BY_FIELD, AS_CONTENTS = "by field", "as contents"
DESCRIPTORS, TERRIER = "descriptors", "terrier"


@dataclass(frozen=True)
class Shape:
    """What the rows look like."""

    format: str

    @classmethod
    def of(cls, rewriter: "Rewriter", format: str | None) -> Self:
        """Check that a variant's rows can have this shape. The default format is its plainest."""
        variant = rewriter.expression
        own = WEIGHT_FORMATS if variant.is_weighted else TEXT_FORMATS
        shape = cls(format or own[0])
        if shape.format not in FORMATS:
            raise unknown("format", shape.format, FORMATS)
        if not shape.is_whole and shape.format not in own:
            gives = "weights" if variant.is_weighted else "text"
            raise LexsieveError(f"{variant} gives {gives}. Use --format {' or '.join(own)}.")
        if shape.format == "toks":
            warn_unless_terriers(rewriter)
        return shape

    @property
    def is_whole(self) -> bool:
        """Whether the input's own rows pass through. They are then a feed, in which ids may recur."""
        return self.format in WHOLE_FORMATS


def warn_unless_terriers(rewriter: "Rewriter") -> None:
    if (rewriter.engine or "").lower() != TERRIER:
        log.warning(
            "The terms were not analysed by Terrier, so Terrier's queries will miss some terms, such as 1,000. "
            "Run the study with --engine terrier."
        )


class _Texts(NamedTuple):
    """One shard's result, with an item for each document."""

    ids: list[str]
    fields: list[Row]
    descriptors: list[dict[str, str]] | None


def rewritten_rows(
    rewriter: "Rewriter", documents: Inputs, shape: Shape, workers: Workers, fits: bool = False
) -> Iterator[Row]:
    """Check the documents now, and give their rows lazily.

    With `fits`, the Rewriter is first fitted on these same documents.
    """
    rows = _checked_then_rows(rewriter, documents, shape, workers, fits)
    next(rows)
    return rows


def _checked_then_rows(
    rewriter: "Rewriter", documents: Inputs, shape: Shape, workers: Workers, fits: bool
) -> Iterator[Any]:
    """Yield None once the checks have passed, and then the rows. Any temporary store lasts as long."""
    layout = _changes_to_layout(rewriter, shape)
    repeats: Repeats = "keep" if shape.is_whole else "answer"
    may_lack_text = shape.is_whole and (bool(rewriter.adds_fields) or STDIN in paths_in(documents))
    corpus = rewriter.corpus_of(documents, workers, repeats, may_lack_text, **layout)
    with ExitStack() as stack:
        if fits and rewriter.learns:
            rewriter.start()
            corpus = stack.enter_context(
                (corpus.held() if shape.is_whole else corpus).stored_for_now()
            )
            rewriter.fit(corpus)
            if rewriter.expression.is_weighted:
                log.warning(
                    "The weights are computed from these %d document(s) alone. To add to an index, give --study.",
                    len(corpus.stored()),
                )
        elif rewriter.is_fitted:  # its collection had the fields, and a new batch need not
            corpus = corpus.checked()
        else:
            corpus = corpus.checked(rewriter.rewrite_fields, rewriter.reads_descriptors)
        yield None
        yield from _rows(rewriter, corpus, shape)


def _changes_to_layout(rewriter: "Rewriter", shape: Shape) -> dict[str, Any]:
    """Give the settings by which rows to rewrite are read otherwise than the collection was."""
    layout: dict[str, Any] = {}
    if shape.is_whole and not rewriter.text_fields:
        # A field of an unusual name is read only if it is named. The usual ones are all read, as
        # those that stay untouched still bear on the others.
        usual = find_columns(Layout(), rewriter.rewrite_fields).text
        if len(usual) < len(rewriter.rewrite_fields):
            layout["text_fields"] = rewriter.rewrite_fields
    if rewriter.is_fitted and not rewriter.reads_descriptors:
        layout |= ANY_DESCRIPTORS  # new documents need not have those that the collection had
    return layout


class RowRewriter:
    """Rewrites a few rows at a time on the calling thread, as `rewritten_rows` does a collection."""

    def __init__(self, rewriter: "Rewriter", shape: Shape) -> None:
        self._rewriter, self._shape = rewriter, shape
        self._layout = rewriter.part(Layout, **_changes_to_layout(rewriter, shape))
        self._read = document_reader(self._layout)

    def rewritten(self, rows: Iterable[Row]) -> list[Row]:
        rewriter, shape = self._rewriter, self._shape
        documents = list(map(self._document, rows))
        shards = (tag_shard(rewriter.tagger_name, shard) for shard in sharded(documents))
        texts = (_texts(rewriter, shape, shard) for shard in shards)
        return list(_shaped(rewriter, shape, texts, iter(documents)))

    def _document(self, row: Row) -> Document:
        """Read a row. One that stays whole needs no id."""
        lacks_id = self._shape.is_whole and not find_columns(self._layout, row).id
        try:
            document = self._read({self._layout.id_field or "id": "-", **row} if lacks_id else row)
        except ValueError as error:
            raise LexsieveError(str(error)) from None
        document.row = row
        return document if self._layout.keep_markup else cleaned(document)


def _rows(rewriter: "Rewriter", corpus: Corpus, shape: Shape) -> Iterator[Row]:
    corpus, originals = corpus.with_documents() if shape.is_whole else (corpus, iter(()))
    texts = corpus.map(partial(_texts, rewriter, shape), rewriter.is_portable)
    return _shaped(rewriter, shape, texts, originals)


def _shaped(
    rewriter: "Rewriter", shape: Shape, shards: Iterable[_Texts], originals: Iterator[Document]
) -> Iterator[Row]:
    """Make rows of the shards' results. Whole rows also need the documents that those came from."""
    for texts in shards:
        if shape.is_whole:
            documents = list(islice(originals, len(texts.ids)))
            rows = [_changed(rewriter, *pair) for pair in zip(documents, texts.fields, strict=True)]
        else:
            key = "docno" if shape.format == "toks" else "id"
            rows = [
                {key: name, **fields} for name, fields in zip(texts.ids, texts.fields, strict=True)
            ]
        for place, added in enumerate(texts.descriptors or ()):
            if added or not shape.is_whole or documents[place].fields:
                own = rows[place].get(DESCRIPTORS) or []
                own = own if isinstance(own, list) else [own]
                rows[place][DESCRIPTORS] = list(dict.fromkeys([*own, *added]))
        for name, row in zip(texts.ids, rows, strict=True):
            if shape.format == "bulk":
                row.pop(added_fields.ID, None)
                routing = row.pop(added_fields.ROUTING, None)
                yield {"index": {added_fields.ID: name} | ({"routing": routing} if routing else {})}
            yield row


def _texts(rewriter: "Rewriter", shape: Shape, shard: TaggedShard) -> _Texts:
    text = rewriter.transform_shard(shard)
    if shape.is_whole and rewriter.adds_fields:
        return _Texts(shard.catalogue.ids, fields_to_add(rewriter, text), None)
    descriptors = text.descriptors()
    if (
        not descriptors
        and rewriter.descriptor_model
        and (model := rewriter.resource(Descriptors).model)
    ):
        descriptors = assigned_by(model, shard)
    return _Texts(shard.catalogue.ids, _fields(text, shape), descriptors)


def _fields(text: "Rewritten", shape: Shape) -> list[Row]:
    if not text.weighted:
        if shape.is_whole:
            return list(text.fields(as_written=True))
        return [{"contents": each} for each in text.contents()]
    if shape.is_whole:
        return [{added_fields.WEIGHTS: each} for each in text.weighted.delimited()]
    return [{shape.format: each} for each in text.weighted.vectors()]


def fields_to_add(rewriter: "Rewriter", text: "Rewritten") -> list[Row]:
    """Give the fields of ours that each row gains under a study on OpenSearch."""
    rows: list[Row]
    if text.weighted or rewriter.adds_fields == AS_CONTENTS:
        name = added_fields.WEIGHTS if text.weighted else added_fields.CONTENTS
        rows = [{name: each} for each in text.contents()]
    elif rewriter.expression == ALL_TEXT:
        rows = [{} for _ in text.shard.catalogue.ids]
    else:
        rows = [
            {added_fields.beside(name): own[name] for name in filter(rewriter.rewrites, own)}
            for own in text.fields()
        ]
    for row, descriptors in zip(rows, text.descriptors() or (), strict=False):
        row[added_fields.DESCRIPTORS] = list(descriptors)
    return [{name: value for name, value in row.items() if value} for row in rows]


def with_fields(rewriter: "Rewriter", row: Row, added: Row) -> Row:
    """Add our fields to a row, in the place of any that an earlier rewriting gave it."""
    if rewriter.adds_fields == BY_FIELD and rewriter.expression == ALL_TEXT:
        return row | added  # the team's mapping and template may be those of a shipped variant
    return {name: row[name] for name in row if not name.startswith(added_fields.PREFIX)} | added


def _changed(rewriter: "Rewriter", document: Document, fields: Row) -> Row:
    if not document.fields:
        return dict(document.as_row())
    if rewriter.adds_fields or rewriter.expression.is_weighted:
        return with_fields(rewriter, document.as_row(), fields)
    row = dict(document.as_row())
    for name, text in fields.items():
        if rewriter.rewrites(name) and (text or document.fields.get(name)):  # a null stays one
            row[name] = text
    return row
