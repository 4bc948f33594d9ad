"""Array types, and the few sparse-matrix steps that SciPy lacks."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = sparse.csr_array
# More than a screen lists. One by one, they take a tenth as long as importing scikit-learn.
_FEW_ROWS = 50


def matrix_of(values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Matrix:
    """Make a sparse matrix from its cells. Values at the same place are summed."""
    places = (rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False))
    return sparse.coo_array((values, places), shape=shape).tocsr()


def empty_matrix(rows: int, columns: int) -> Matrix:
    nothing = np.zeros(0, np.float32)
    return matrix_of(nothing, nothing, nothing, (rows, columns))


def indicator(rows: Sequence[Iterable[int]], width: int) -> Matrix:
    """A row of ones at the listed columns, for each list."""
    listed = [sorted(set(row)) for row in rows]
    columns = np.fromiter(chain.from_iterable(listed), np.int32)
    owners = np.repeat(np.arange(len(listed)), [len(row) for row in listed])
    return matrix_of(np.ones(len(columns), np.float32), owners, columns, (len(listed), width))


def row_numbers(matrix: Matrix) -> Array:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def row_slice(matrix: Matrix, row: int) -> tuple[Array, Array]:
    """The columns and values of one row."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span], matrix.data[span]


def stored_places(matrix: Matrix, rows: Array) -> tuple[Array, Array]:
    """Where these rows' values are stored, and how many each row has. Far quicker than slicing."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    return concatenated_ranges(starts, lengths), lengths


def with_values(matrix: Matrix, values: Array) -> Matrix:
    """A matrix with the same stored cells, holding other values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def keep_values(matrix: Matrix, kept: Array) -> Matrix:
    """Drop the stored values for which `kept` is false."""
    places = np.flatnonzero(kept)
    ends = places.searchsorted(matrix.indptr).astype(np.int32)
    parts = (matrix.data[places], matrix.indices[places], ends)
    return sparse.csr_array(parts, shape=matrix.shape)


def row_lengths(matrix: Matrix) -> Array:
    """The Euclidean length of each row."""
    lengths: Array = np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1))
    return lengths


def divide_rows(matrix: Matrix, divisors: Array) -> Matrix:
    """Divide each row by its divisor, where that is above 0."""
    safe = np.where(divisors > 0, divisors, 1).astype(matrix.dtype)
    return with_values(matrix, matrix.data / np.repeat(safe, np.diff(matrix.indptr)))


def unit_rows(matrix: Matrix) -> Matrix:
    return divide_rows(matrix, row_lengths(matrix))


def largest_per_row(matrix: Matrix, count: int | Array) -> Matrix:
    """Keep the `count` values of greatest size in each row. Each row may have its own count."""
    counts = np.broadcast_to(count, matrix.shape[0])
    long_rows = np.flatnonzero(np.diff(matrix.indptr) > counts)
    if not len(long_rows):
        return matrix
    kept = np.ones(matrix.nnz, bool)
    for row in long_rows:
        start, end = matrix.indptr[row : row + 2]
        largest_first = np.argpartition(-np.abs(matrix.data[start:end]), counts[row])
        kept[start + largest_first[counts[row] :]] = False
    return keep_values(matrix, kept)


def fair_share(lengths: Array, total: int) -> int:
    """The greatest length to which rows can be cut, so that they hold no more than `total` in all."""
    choices = range(1, int(lengths.max(initial=0)) + 1)
    return max(1, bisect_right(choices, total, key=lambda most: np.minimum(lengths, most).sum()))


def best_columns(scores: Array, count: int) -> Array:
    """For each row of a dense array, the columns of its `count` best scores, best first."""
    if count < scores.shape[1]:
        best = np.sort(np.argpartition(-scores, count, axis=1)[:, :count])
    else:
        best = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable")
    return np.take_along_axis(best, order, 1)


def concatenated_ranges(starts: Array, lengths: Array) -> Array:
    """The numbers of `range(start, start + length)`, for each pair in turn."""
    places_in_result = lengths.cumsum() - lengths
    numbers: Array = (starts - places_in_result).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers


def count_pages(items: Array, pages: Array, page_count: int, item_count: int = 0) -> Array:
    """On how many different pages each item stands, given the item and page of each sighting."""
    distinct = np.unique(items.astype(np.int64, copy=False) * page_count + pages)
    return np.bincount(distinct // page_count, minlength=item_count)


def values_at(matrix: Matrix, columns: Array) -> Array:
    """For each row, its values in that row of `columns`."""
    if not columns.size:
        return np.zeros(columns.shape)
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    return np.asarray(matrix[rows, columns.ravel()]).reshape(columns.shape)


def evenly_spread(count: int, most: int) -> Array:
    """At most `most` of the numbers below `count`, at even steps."""
    taken = min(count, most)
    return np.arange(taken) * count // max(1, taken)


def dense_product(left: Matrix | Array, right: Matrix | Array) -> Array:
    """Multiply two matrices into an array, without making a sparse product first."""
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return np.asarray(left @ right)
    if 0 < left.shape[0] <= _FEW_ROWS:
        rows = (row_slice(left, row) for row in range(left.shape[0]))
        return np.array([right[columns].T @ values for columns, values in rows])
    # Faster for many rows, but a few cannot repay the time that it takes to import.
    from sklearn.utils.extmath import safe_sparse_dot

    product: Array = safe_sparse_dot(left, right, dense_output=True)
    return product
