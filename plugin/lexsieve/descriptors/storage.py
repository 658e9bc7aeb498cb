"""Dataclasses of arrays, matrices and tables as one flat set of named arrays."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np
import polars as pl
from scipy import sparse

from lexsieve.core.arrays import Array
from lexsieve.descriptors.sparse import Matrix

MATRIX_PARTS = ("data", "indices", "indptr", "shape")


def flattened(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
    elif sparse.issparse(value):
        parts = {part: getattr(value, part) for part in MATRIX_PARTS}
    elif isinstance(value, pl.DataFrame):
        parts = {column.name: column.to_numpy() for column in value}
    else:
        yield name, np.asarray(value)
        return
    for part, content in parts.items():
        yield from flattened(f"{name}.{part}", content)


def rebuilt(name: str, kind: Any, arrays: Mapping[str, Array]) -> Any:
    """The classes come from our own annotations, never from the file."""
    if is_dataclass(kind) and isinstance(kind, type):
        types = get_type_hints(kind)
        return kind(
            **{f.name: rebuilt(f"{name}.{f.name}", types[f.name], arrays) for f in fields(kind)}
        )
    if kind is Matrix:
        data, indices, indptr, shape = (arrays[f"{name}.{part}"] for part in MATRIX_PARTS)
        matrix = Matrix((data, indices, indptr), tuple(shape))
        matrix.check_format()
        return matrix
    if kind is pl.DataFrame:
        return pl.DataFrame(
            {key.rpartition(".")[2]: a for key, a in arrays.items() if key.startswith(f"{name}.")}
        )
    return kind(arrays[name]) if kind in (int, float, str) else arrays[name]
