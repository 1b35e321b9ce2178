"""Upper bounds on the norms of vectors and of matrices as operators."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from flint import arb_mat, ctx, fmpq

from ..evaluation.layers import Layer
from ..geometry.intervals import NOUGHT, Interval
from .dyadic import root_above, up

SMALL_MATRIX = 64
SQUARINGS = 16


def vector_norm(entries: Iterable[fmpq], euclidean: bool = True) -> fmpq:
    if euclidean:
        return root_above(sum((x * x for x in entries), NOUGHT))
    return max(map(abs, entries))


def operator_norm(layer: Layer, euclidean: bool = True) -> fmpq:
    """Exact for the sup norm. For the Euclidean one, tight if the matrix is small, a single row or
    column, or made of such blocks alike; else at most the Frobenius norm.
    """
    rows = layer.weights
    row_sum = max(sum(map(abs, row.values())) for row in rows)
    if not euclidean:
        return fmpq(row_sum, layer.denominator)
    columns: Counter[int] = Counter()
    for row in rows:
        columns.update({j: abs(w) for j, w in row.items()})
    squares = [sum(w * w for w in row.values()) for row in rows]
    if sum(map(len, rows)) == len(columns):  # no two rows share a column
        return root_above(fmpq(max(squares), layer.denominator**2))
    square = min(sum(squares), row_sum * max(columns.values()))
    bound = root_above(fmpq(square, layer.denominator**2))
    return min(bound, _by_powers(layer)) if max(layer.rows, layer.cols) <= SMALL_MATRIX else bound


def _by_powers(layer: Layer) -> fmpq:
    """The norm to the power 2k is at most the trace of (V^T V)^k."""
    with ctx.workprec(256):
        matrix = arb_mat(layer.dense())
        gram = matrix.transpose() * matrix
        for _ in range(SQUARINGS):
            gram *= gram
        norm = gram.trace().upper().root(2 ** (SQUARINGS + 1))
        return up(Interval.around(norm).hi / layer.denominator)
