"""Operations on sparse matrices that the features and the models share."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from lexsieve.core.arrays import Array, owners, places_in_runs, previous, ranges
from lexsieve.core.workers import cores

Matrix: TypeAlias = sparse.csr_matrix

SMALLEST_NORM = 1e-30  # avoids a division by zero
MOST_ROWS_FOR_ONE_THREAD = 100
FEW_CELLS = 10  # rows of a right factor for each cell of the left, above which most are not needed


def matrix_of(rows: Any, columns: Any, shape: tuple[int, int], values: Any = 1) -> Matrix:
    """Build a matrix from the places of its cells. Values in the same place are added."""
    data = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return Matrix((data, (np.asarray(rows, np.int32), np.asarray(columns, np.int32))), shape)


def empty(rows: int, columns: int) -> Matrix:
    """Build a matrix of zeros."""
    return Matrix((rows, columns), dtype=np.float32)


def stacked(matrices: Sequence[Matrix]) -> Matrix:
    """Put matrices one below another."""
    return matrices[0] if len(matrices) == 1 else sparse.vstack(matrices, "csr")


def transposed(matrix: Matrix) -> Matrix:
    """Swap rows and columns, storing the result by row again."""
    return matrix.T.tocsr()


def with_values(matrix: Matrix, values: Array) -> Matrix:
    """Copy a matrix with other values in its stored cells. Those that become zero are dropped."""
    result = copy.copy(matrix)  # SciPy's checks of a new matrix cost more than a document's work
    result.data = values.astype(np.float32)
    result.indices, result.indptr = matrix.indices.copy(), matrix.indptr.copy()
    if not result.data.all():
        result.eliminate_zeros()
    return result


def masked(matrix: Matrix, keep: Array) -> Matrix:
    """Copy only those of a matrix's stored cells for which `keep` is true."""
    return with_values(matrix, np.where(keep, matrix.data, 0))


def binarised(matrix: Matrix) -> Matrix:
    """Copy a matrix with a one in each stored cell."""
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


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


def cells_of_rows(matrix: Matrix, rows: Array) -> tuple[Array, Array]:
    """List the stored cells of some rows: each one's place in `rows`, and in `matrix.data`."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    return np.repeat(np.arange(len(rows)), lengths), ranges(starts, lengths)


def keys_of(matrix: Matrix) -> Array:
    """Number the stored cells as if the matrix were written out row by row."""
    return rows_of(matrix).astype(np.int64) * matrix.shape[1] + matrix.indices


def row_maxima(values: Array, rows: Array) -> Array:
    """Give, for each value along the last axis, the greatest in the same row. Rows are in order."""
    is_first = rows != previous(rows, -1)
    if not len(rows):
        return values
    maxima = np.maximum.reduceat(values, np.flatnonzero(is_first), axis=-1)
    return maxima[..., np.cumsum(is_first) - 1]


def cells(matrix: Matrix, rows: Any, columns: Any) -> Array:
    """Look up the value at each pair of row and column."""
    if not len(rows):
        return np.zeros(0, np.float32)
    # Polars gives read-only arrays, which SciPy cannot index with.
    rows, columns = np.asarray(rows).copy(), np.asarray(columns).copy()
    return np.asarray(matrix[rows, columns]).ravel()


def paired_products(left: Matrix, left_rows: Array, right: Matrix, right_rows: Array) -> Array:
    """Give the dot product of each pair of a row of `left` and a row of `right`."""
    left.sort_indices()  # so that SciPy merges the rows
    products = left[left_rows].multiply(right[right_rows])
    return np.bincount(rows_of(products), products.data, len(left_rows))


def top_of_product(left: Matrix, right: Matrix, count: int) -> Matrix:
    """Keep the `count` greatest cells in each row of `left @ right`, greatest first."""
    if 0 < left.nnz * FEW_CELLS < right.shape[0]:  # the library copies all of `right` at each call
        used, columns = np.unique(left.indices, return_inverse=True)
        shape = left.shape[0], len(used)
        left, right = Matrix((left.data, columns.astype(np.int32), left.indptr), shape), right[used]
    # This library holds the GIL, so our own threads wait while its threads work.
    threads = cores() if left.shape[0] > MOST_ROWS_FOR_ONE_THREAD else None
    return sp_matmul_topn(left, right, count, sort=True, n_threads=threads)


def best_first(rows: Array, values: Array) -> Array:
    """Order positive values by their rows, and in each row from the greatest. Ties keep their order."""
    bits = values.astype(np.float32).view(np.int32)  # positive floats sort as their bits do
    return np.argsort((rows.astype(np.int64) << 32) - bits, kind="stable")


def top_cells(
    rows: Array, columns: Array, values: Array, shape: tuple[int, int], count: int
) -> Matrix:
    """Build a matrix of the `count` greatest of these positive cells in each row, greatest first."""
    order = best_first(rows, values)
    order = order[places_in_runs(rows[order]) < count]
    bounds = np.searchsorted(rows[order], np.arange(shape[0] + 1))
    return Matrix((values[order].astype(np.float32), columns[order], bounds), shape)


def top_of_rows(matrix: Matrix, count: int) -> Matrix:
    """Keep the `count` greatest cells in each row, greatest first."""
    return top_cells(rows_of(matrix), matrix.indices, matrix.data, matrix.shape, count)


def top_indices(values: Array, count: int) -> Array:
    """Return the places of the `count` greatest values, greatest first. Ties keep their order."""
    return np.argsort(-values, kind="stable")[:count]


def batches(rows: int, size: int) -> Iterator[slice]:
    """Cut rows into slices of at most `size`. No rows make one empty slice."""
    for start in range(0, max(rows, 1), size):
        yield slice(start, start + size)
