"""Sparse matrices, and predictions as a table of document, descriptor and score."""

from typing import Any, TypeAlias

import numpy as np
import polars as pl
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from lexsieve.core.arrays import Array, owners
from lexsieve.core.workers import cores

Matrix: TypeAlias = sparse.csr_matrix


def matrix_of(rows: Any, columns: Any, shape: tuple[int, int], values: Any = 1) -> Matrix:
    data = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return Matrix((data, (np.asarray(rows, np.int32), np.asarray(columns, np.int32))), shape)


def with_values(matrix: Matrix, values: Array) -> Matrix:
    """The same cells with other values. Those that become zero are dropped."""
    result = Matrix(
        (values.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy()), matrix.shape
    )
    result.eliminate_zeros()
    return result


def rows_of(matrix: Matrix) -> Array:
    return owners(matrix.indptr)


def column_counts(matrix: Matrix) -> Array:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def row_maxima(values: Array, rows: Array) -> Array:
    """For each value, the greatest in its row."""
    maxima = np.full(rows.max(initial=0) + 1, -np.inf, np.float32)
    np.maximum.at(maxima, rows, values.astype(np.float32))
    return maxima[rows]


def normalised(matrix: Matrix, power: int = 2) -> Matrix:
    rows = rows_of(matrix)
    norms = np.bincount(rows, matrix.data**power) ** (1 / power)
    return with_values(matrix, matrix.data / norms[rows].clip(min=1e-30))


def best_of_product(left: Matrix, right: Matrix, count: int) -> Matrix:
    """The `count` greatest cells of each row of `left @ right`, greatest first."""
    # This library holds the GIL, so our own threads wait while its threads work.
    return sp_matmul_topn(left, right, count, sort=True, n_threads=cores())


def best_of(matrix: Matrix, count: int) -> Matrix:
    return best_of_product(matrix, sparse.identity(matrix.shape[1], np.float32, "csr"), count)


def cells(matrix: Matrix, rows: Any, columns: Any) -> Array:
    return (
        np.asarray(matrix[np.asarray(rows).copy(), np.asarray(columns).copy()]).ravel()
        if len(rows)
        else np.zeros(0, np.float32)
    )


def predictions_of(documents: Array, descriptors: Array, scores: Array) -> pl.DataFrame:
    schema = {"document": pl.Int32, "descriptor": pl.Int32, "score": pl.Float64}
    return pl.DataFrame([documents, descriptors, scores], schema)


def stacked(matrices: list[Matrix]) -> Matrix:
    return sparse.vstack(matrices, "csr")
