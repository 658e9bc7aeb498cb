"""Converts between a fitted model and the flat set of named arrays that is saved of it.

An array's name is the path of dataclass fields that leads to it, such as `encoder.units.keys`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np
import polars as pl
from scipy import sparse

from lexsieve.core.arrays import Array
from lexsieve.descriptors.sparse import Matrix

MATRIX_PARTS = ("data", "indices", "indptr", "shape")
# The fields that the file format names differently. To rename a field, add it here.
STORED_NAMES = {
    "Encoder.label_matcher": "labels",
    "Ensemble.feature_builder": "panel",
    "Ensemble.zero_shot_precision": "new_label_worth",
    "FeatureBuilder.labels": "answers",
    "FeatureBuilder.svms": "separators",
    "FeatureBuilder.cooccurrence": "companions",
    "FeatureBuilder.match_lengths": "label_columns",
    "FeatureBuilder.match_support": "label_matches",
    "FeatureBuilder.match_hits": "label_right",
    "LinearSvms.svm_of": "column",
    "Ranker.hidden_weights": "first",
    "Ranker.hidden_bias": "first_bias",
    "Ranker.output_weights": "second",
    "Ranker.output_bias": "second_bias",
}


def flattened(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    """Yield each array in a dataclass, matrix, table or scalar, with a name that starts `name`."""
    if is_dataclass(value):
        names = _stored_names(type(value))
        parts = {stored: getattr(value, field) for field, stored in names.items()}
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
    """Rebuild the value of type `kind` that was flattened under `name`.

    The classes come from our own annotations, never from the file. A field that an earlier format
    did not have gets its default.
    """
    if is_dataclass(kind) and isinstance(kind, type):
        types = get_type_hints(kind)
        values = {
            field: rebuilt(f"{name}.{stored}", types[field], arrays)
            for field, stored in _stored_names(kind).items()
            if any(f"{key}.".startswith(f"{name}.{stored}.") for key in arrays)
        }
        return kind(**values)
    if kind is Matrix:
        data, indices, indptr, shape = (arrays[f"{name}.{part}"] for part in MATRIX_PARTS)
        matrix = Matrix((data, indices, indptr), tuple(shape))
        matrix.check_format()
        return matrix
    if kind is pl.DataFrame:
        prefix = f"{name}."
        return pl.DataFrame(
            {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
        )
    return kind(arrays[name]) if kind in (int, float, str) else arrays[name]


def _stored_names(kind: Any) -> dict[str, str]:
    """Map each field of a dataclass to its name in the file."""
    names = (field.name for field in fields(kind))
    return {name: STORED_NAMES.get(f"{kind.__name__}.{name}", name) for name in names}
