"""Operations on sparse matrices that the features and the models share."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from lexsieve.core.arrays import Array, owners
from lexsieve.core.workers import cores

Matrix: TypeAlias = sparse.csr_matrix

SMALLEST_NORM = 1e-30  # avoids a division by zero


def matrix_of(rows: Any, columns: Any, shape: tuple[int, int], values: Any = 1) -> Matrix:
    """Build a matrix from the places of its cells. Values in the same place are added."""
    data = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return Matrix((data, (np.asarray(rows, np.int32), np.asarray(columns, np.int32))), shape)


def empty(rows: int, columns: int) -> Matrix:
    """Build a matrix of zeros."""
    return Matrix((rows, columns), dtype=np.float32)


def stacked(matrices: list[Matrix]) -> Matrix:
    """Put matrices one below another."""
    return sparse.vstack(matrices, "csr")


def transposed(matrix: Matrix) -> Matrix:
    """Swap rows and columns, storing the result by row again."""
    return matrix.T.tocsr()


def with_values(matrix: Matrix, values: Array) -> Matrix:
    """Copy a matrix with other values in its stored cells. Those that become zero are dropped."""
    result = Matrix(
        (values.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy()), matrix.shape
    )
    result.eliminate_zeros()
    return result


def masked(matrix: Matrix, keep: Array) -> Matrix:
    """Copy only those of a matrix's stored cells for which `keep` is true."""
    return with_values(matrix, np.where(keep, matrix.data, 0))


def binarised(matrix: Matrix) -> Matrix:
    """Copy a matrix with a one in each stored cell."""
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def powered(matrix: Matrix, power: float) -> Matrix:
    """Raise each cell to a power."""
    return with_values(matrix, matrix.data.astype(float) ** power)


def normalised(matrix: Matrix, norm: int = 2) -> Matrix:
    """Scale each row to unit length, by the L2 norm or the L1 norm. No cell may be negative."""
    rows = rows_of(matrix)
    lengths = np.bincount(rows, matrix.data**norm) ** (1 / norm)
    return with_values(matrix, matrix.data / lengths[rows].clip(min=SMALLEST_NORM))


def rows_of(matrix: Matrix) -> Array:
    """Return the row of each stored cell, as `matrix.indices` holds its column."""
    return owners(matrix.indptr)


def row_counts(matrix: Matrix) -> Array:
    """Count the stored cells in each row."""
    return np.diff(matrix.indptr)


def column_counts(matrix: Matrix) -> Array:
    """Count the stored cells in each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def row_maxima(values: Array, rows: Array) -> Array:
    """Return, for each value, the greatest value that has the same row."""
    maxima = np.full(rows.max(initial=0) + 1, -np.inf, np.float32)
    np.maximum.at(maxima, rows, values.astype(np.float32))
    return maxima[rows]


def cells(matrix: Matrix, rows: Any, columns: Any) -> Array:
    """Look up the value at each pair of row and column."""
    if not len(rows):
        return np.zeros(0, np.float32)
    # Polars gives read-only arrays, which SciPy cannot index with.
    rows, columns = np.asarray(rows).copy(), np.asarray(columns).copy()
    return np.asarray(matrix[rows, columns]).ravel()


def top_of_product(left: Matrix, right: Matrix, count: int) -> Matrix:
    """Keep the `count` greatest cells in each row of `left @ right`, greatest first."""
    # This library holds the GIL, so our own threads wait while its threads work.
    return sp_matmul_topn(left, right, count, sort=True, n_threads=cores())


def top_of_rows(matrix: Matrix, count: int) -> Matrix:
    """Keep the `count` greatest cells in each row, greatest first."""
    return top_of_product(matrix, sparse.identity(matrix.shape[1], np.float32, "csr"), count)


def top_indices(values: Array, count: int) -> Array:
    """Return the places of the `count` greatest values, greatest first. Ties keep their order."""
    return np.argsort(-values, kind="stable")[:count]


def batches(rows: int, size: int) -> Iterator[slice]:
    """Cut rows into slices of at most `size`. No rows make one empty slice."""
    for start in range(0, max(rows, 1), size):
        yield slice(start, start + size)
