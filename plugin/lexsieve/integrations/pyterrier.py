"""lexsieve's stages as PyTerrier transformers. They compose with >> and stream."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count, tee
from typing import Any

import pandas as pd
import pyterrier as pt

from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.inputs import listed
from lexsieve.data.document import Document
from lexsieve.integrations.ir_measures import DFI, LevelP, LevelR
from lexsieve.io.rows import Row, text_of
from lexsieve.rewriting.parser import parse_variant
from lexsieve.study.collection import Retrieved
from lexsieve.study.rewrite import rewrite

__all__ = ["DFI", "DescriptorAssigner", "LevelP", "LevelR", "Rewriter"]


class _Stage(pt.Transformer):  # type: ignore[misc, unused-ignore]
    batch_size = 10_000  # PyTerrier's default of 100 rows is too little work for our threads
    adds: Sequence[str] = ()

    def __init__(self, fields: Sequence[str]) -> None:
        self.fields = listed(fields)

    def _documents(self, rows: Iterable[Row]) -> Retrieved:
        return Retrieved(map(self._document, count(), rows))

    def _document(self, number: int, row: Row) -> Document:
        try:
            fields = {field: text_of(row[field]) for field in self.fields}
        except KeyError as missing:
            raise LexsieveError(
                f"a row has no {missing}. Choose `fields` from {some(row, 10)}."
            ) from None
        name = text_of(row.get("docno", number))  # it seeds RAND
        return Document(name, fields, list(row.get("descriptors") or ()))

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.columns(inp, includes=self.fields)
        columns = list(dict.fromkeys([*inp.columns, *self.adds]))
        return pd.DataFrame(
            self.transform_iter(inp.to_dict("records")) if len(inp) else [], inp.index, columns
        )


class Rewriter(_Stage):
    """Replaces the text in `fields` by its variant. The options are those of `lexsieve.rewrite`."""

    def __init__(self, variant: str, fields: Sequence[str] = ("text",), **options: Any) -> None:
        super().__init__(fields)
        self.variant = str(parse_variant(variant))
        self.options = options

    def __repr__(self) -> str:
        return f"Rewriter({self.variant!r})"

    def transform_iter(self, inp: Iterable[Row]) -> Iterator[Row]:
        rows, ahead = tee(inp)
        documents = self._documents(ahead)
        if len(self.fields) == 1:  # the contents are then that field, and come faster
            format, names = "contents", {self.fields[0]: "contents"}
        else:
            format, names = "jsonl", {field: field for field in self.fields}
        changed = rewrite(documents, self.variant, format=format, **self.options)
        for row, texts in zip(rows, changed, strict=False):
            yield row | {field: texts[name] for field, name in names.items()}


class DescriptorAssigner(_Stage):
    """Adds `descriptors`, a list of ids, and `labels`, their labels as text to index."""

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

        super().__init__(fields)
        self.model = load_descriptor_model(model)
        self._policy = {"top": top, "precision": precision, "exclude": exclude}

    def __repr__(self) -> str:
        return f"DescriptorAssigner({self.model!r})"

    def transform_iter(self, inp: Iterable[Row]) -> Iterator[Row]:
        from lexsieve.study.descriptors import assign_descriptors

        rows, ahead = tee(inp)
        assigned = assign_descriptors(self.model, self._documents(ahead), **self._policy)
        for row in rows:
            found = next(assigned).descriptors
            yield {
                **row,
                "descriptors": [each.descriptor for each in found],
                "labels": "; ".join(each.label for each in found),
            }
