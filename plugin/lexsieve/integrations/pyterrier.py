"""lexsieve's stages as PyTerrier transformers. They compose with >> and stream."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

import pandas as pd
import pyterrier as pt

from lexsieve.core.errors import LexsieveError, some
from lexsieve.formats.document import Document
from lexsieve.formats.rows import Row, text_of
from lexsieve.formats.source import listed
from lexsieve.integrations.ir_measures import DFI, LevelP, LevelR
from lexsieve.study.rewrite import rewrite
from lexsieve.variants.parser import parse_variant

__all__ = ["DFI", "DescriptorAssigner", "LevelP", "LevelR", "Rewriter"]


class _Stage(pt.Transformer):  # type: ignore[misc, unused-ignore]
    batch_size = 10_000  # PyTerrier's default of 100 rows is too little work for our threads
    adds: Sequence[str] = ()

    def __init__(self, fields: Sequence[str]) -> None:
        self.fields = listed(fields)

    def _documents(self, rows: Iterable[Row]) -> Iterator[Document]:
        """Numbered afresh, as results may hold one document many times."""
        for number, row in enumerate(rows):
            if missing := [field for field in self.fields if field not in row]:
                raise LexsieveError(
                    f"a row has no {some(missing)}. Choose `fields` from {some(row, 10)}."
                )
            yield Document(
                str(number),
                {field: text_of(row[field]) for field in self.fields},
                list(row.get("descriptors") or ()),
            )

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
        changed = rewrite(self._documents(ahead), self.variant, format="jsonl", **self.options)
        for row in rows:
            texts = next(changed)
            yield {**row, **{field: texts[field] for field in self.fields}}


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
