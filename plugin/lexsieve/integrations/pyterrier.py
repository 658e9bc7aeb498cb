"""lexsieve's stages as PyTerrier transformers. They compose with >> and stream."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, tee
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyterrier as pt

from lexsieve.core.errors import InputError, LexsieveError, some
from lexsieve.core.inputs import FilePath, listed
from lexsieve.core.unused import refuse_unused
from lexsieve.core.workers import Workers
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.data.document import Document
from lexsieve.data.layout import ANY_DESCRIPTORS, Layout
from lexsieve.data.readers.documents.columns import descriptors_of
from lexsieve.engines.index import IndexManifest
from lexsieve.engines.terrier.engine import Terrier
from lexsieve.integrations.ir_measures import DFI, LevelP, LevelR
from lexsieve.io.values import Row, builtin_value, text_of
from lexsieve.rewriting import rewriter as rewriting
from lexsieve.rewriting.parser import parse_variant
from lexsieve.rewriting.rows import TERRIER, warn_unless_terriers
from lexsieve.rewriting.settings import RewriterSettings
from lexsieve.rewriting.unused import unused_without

__all__ = ["DFI", "DescriptorAssigner", "LevelP", "LevelR", "QueryRewriter", "Rewriter"]


class _Stage(pt.Transformer):  # type: ignore[misc, unused-ignore]
    batch_size = 10_000  # PyTerrier's default of 100 rows is too little work for our threads
    adds: Sequence[str] = ()

    def __init__(self, fields: Sequence[str], layout: Layout) -> None:
        self.fields, self._layout = listed(fields), layout

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.columns(inp, includes=self.fields)
        columns = list(dict.fromkeys([*inp.columns, *self.adds]))
        return pd.DataFrame(self.transform_iter(inp.to_dict("records")), inp.index, columns)

    def transform_iter(self, inp: Iterable[Row]) -> Iterator[Row]:
        rows, ahead = tee(inp)
        changes = None
        for row in rows:  # no rows are no corpus, and no error either
            changes = changes or self._changes(map(self._document, count(), ahead))
            yield row | next(changes)

    def _changes(self, documents: Iterator[Document]) -> Iterator[Row]:
        """Give the columns that each document's row gains or has replaced."""
        raise NotImplementedError

    def _document(self, number: int, row: Row) -> Document:
        try:
            fields = {field: text_of(builtin_value(row[field])) for field in self.fields}
        except KeyError as missing:
            raise LexsieveError(
                f"a row has no {missing}. Choose `fields` from {some(row, 10)}."
            ) from None
        given_id = row["docno"] if "docno" in row else row.get("id", row.get("_id"))
        name = text_of(builtin_value(given_id)) or str(number)
        descriptors = builtin_value(row.get(self._layout.descriptor_field or "descriptors"))
        return Document(name, fields, descriptors_of(descriptors, self._layout))


class Rewriter(_Stage):
    """Replaces the text in some columns by its variant, the same in any batch.

    A weighted variant leaves the text, and adds `toks` for a pretokenised indexer.

    Args:
        variant: An expression, or a `lexsieve.Rewriter`. One that learns from a collection needs
            `fit` or `study`.
        fields: The columns that hold the text, title first. The default is the fields of the study
            that it comes from, or else `text`.
        study: The `out` of a run or tune, or a saved Rewriter, to rewrite exactly as that does.
        workers: How many cores to use.
        options: Any other argument of `lexsieve.Rewriter`.
    """

    def __init__(
        self,
        variant: str | rewriting.Rewriter | None = None,
        fields: Sequence[str] = (),
        *,
        study: FilePath | None = None,
        workers: Workers = None,
        **options: Any,
    ) -> None:
        self.rewriter, self._workers = _rewriter_of(variant, study, options), workers
        self.adds = ["toks"] if self.rewriter.expression.is_weighted else []
        if self.adds:
            warn_unless_terriers(self.rewriter)
        super().__init__(
            fields or self.rewriter.fitted.fields or "text", self.rewriter.part(Layout)
        )

    def __repr__(self) -> str:
        return repr(self.rewriter)

    def fit(self, rows: pd.DataFrame | Iterable[Row]) -> Self:
        """Learn what the variant needs from the whole collection, and return this transformer.

        Args:
            rows: The collection, as the indexer will get it.
        """
        rows = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
        self.rewriter.fit(self._corpus(map(self._document, count(), rows)))
        return self

    def close(self) -> None:
        """Stop any engine that was started to analyse words."""
        self.rewriter.close()

    def _changes(self, documents: Iterator[Document]) -> Iterator[Row]:
        self.rewriter.check_fitted()
        corpus = self._corpus(documents).checked(self.rewriter.rewrite_fields)
        for texts in corpus.map(
            partial(_texts, self.rewriter, self.fields), self.rewriter.is_portable
        ):
            yield from texts

    def _corpus(self, documents: Iterator[Document]) -> Corpus:
        # Retrieved documents recur, and `fields` has chosen the text already.
        made = {"text_fields": (), "id_field": None, **ANY_DESCRIPTORS}
        return self.rewriter.corpus_of(documents, self._workers, "keep", **made)


def _rewriter_of(
    variant: Any, study: FilePath | None, options: dict[str, Any]
) -> rewriting.Rewriter:
    if isinstance(variant, rewriting.Rewriter):
        refuse_unused(
            options | {"study": study},
            dict.fromkeys([*options, "study"], "on a Rewriter that is given"),
        )
        return variant
    if not (variant or study):
        raise LexsieveError("name a variant, such as NP, or give a study.")
    given = options | ({"variant": variant} if variant else {})
    if study:
        from lexsieve.experiment.rewriters import saved_rewriter

        checked = RewriterSettings.of(options).values()
        return saved_rewriter(Path(study), given | {name: checked[name] for name in options})
    if parse_variant(variant).is_weighted:
        given = {"engine": TERRIER} | given
    rewriter = rewriting.Rewriter.of(given)
    refuse_unused(options, unused_without(rewriter.needs))
    return rewriter


def _texts(rewriter: rewriting.Rewriter, fields: list[str], shard: TaggedShard) -> list[Row]:
    text = rewriter.transform_shard(shard)
    if text.weighted:
        return [{"toks": each} for each in text.weighted.vectors()]
    if len(fields) == 1:  # the contents are then that field, and come faster
        return [{fields[0]: each} for each in text.contents()]
    return list(text.fields())


class QueryRewriter(pt.Transformer):  # type: ignore[misc, unused-ignore]
    """Prepares each `query` as a study did, so that a Retriever on its index gives its scores.

    Args:
        index: The folder of a Terrier index that a study built.
    """

    def __init__(self, index: FilePath) -> None:
        from lexsieve.experiment.search import engine_of, query_rewriter

        manifest = IndexManifest.read(Path(index))
        if not isinstance(engine := engine_of(manifest), Terrier):
            raise InputError(
                index,
                None,
                "the folder is not a Terrier index. Run the study with --engine terrier.",
            )
        self._index, self._engine, self._rewriter = index, engine, query_rewriter(manifest)

    def __repr__(self) -> str:
        return f"QueryRewriter({str(self._index)!r})"

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.columns(inp, includes=["query"])
        texts = map(self._engine.prepared, self._rewriter.transform_queries(inp["query"].tolist()))
        tokenise = pt.rewrite.tokenise("utf" if self._engine.settings.language else "english")
        prepared = inp.assign(query=list(texts))
        tokens = tokenise(prepared)["query"] if len(inp) else prepared["query"]
        return pt.model.push_queries(inp).assign(query=tokens.tolist())


class DescriptorAssigner(_Stage):
    """Adds `descriptors`, a list of ids, and `labels`, their labels as text to index.

    Args:
        model: A descriptor model, its folder, or a term bank.
        fields: The columns that hold the text, title first.
        top: At most this many for each document.
        precision: Assign as many as can be while this share is right.
        exclude: Descriptors or labels to leave out.
    """

    adds = ("descriptors", "labels")

    def __init__(
        self,
        model: Any,
        fields: Sequence[str] = ("text",),
        top: int | None = None,
        precision: float | None = None,
        exclude: Collection[str] = (),
    ) -> None:
        from lexsieve.descriptors.loading import load_descriptor_model

        super().__init__(fields, Layout())
        self.model = load_descriptor_model(model)
        self._policy = self.model.policy(top, precision, listed(exclude))

    def __repr__(self) -> str:
        return f"DescriptorAssigner({self.model!r})"

    def _changes(self, documents: Iterator[Document]) -> Iterator[Row]:
        from lexsieve.descriptors.assigning import assign_corpus

        corpus = Corpus.of(documents, default_tagger=self.model.manifest.tagger, repeats="keep")
        for _, found in assign_corpus(self.model, self._policy, corpus.checked()):
            yield {
                "descriptors": [each.descriptor for each in found],
                "labels": "; ".join(each.label for each in found),
            }
