"""Knots and affine pieces of a network with one input, layer by layer.

Rational networks run on integer arrays: int64 while all entries provably fit, else big integers.
"""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from math import gcd, inf, lcm
from typing import Any

import numpy as np
from flint import fmpq, fmpz_mat

from ..evaluation.layers import Layer, as_sympy, is_sympy, tidy
from ..kernel.errors import Error, LimitError
from ..networks.network import Network
from ..prover.clock import tick
from .numbers import compare, in_order, sign
from .polyhedra import integral
from .progress import check_count

MAX_TABLE_ENTRIES = 20_000_000

Array = np.ndarray[Any, Any]
Piece = list[tuple[Any, Any]]  # (slope, intercept) for each neuron


class Table:
    """`pieces[i]` holds between `knots[i - 1]` and `knots[i]`. Neighbours differ."""

    knots: list[Any]
    pieces: list[Piece]

    def fractions(self) -> list[tuple[int, int]] | None:
        """The knots as pairs of integers, if that is how they are stored."""
        return None


def table(f: Network, lo: Any, hi: Any, limit: int) -> Table:
    slopes = f.slopes("finding the pieces")
    if f.rational and not any(map(is_sympy, (*slopes, lo, hi))):
        return _IntegerTable(f.affine_maps, slopes, lo, hi, limit)
    return _SymbolicTable(f.affine_maps, slopes, lo, hi, limit)


def _check_size(count: int, width: int, limit: int) -> None:
    tick()
    check_count(count, limit)
    if count * width > MAX_TABLE_ENTRIES:
        raise LimitError(f"pieces times layer width is more than {MAX_TABLE_ENTRIES:,}")


class _IntegerTable(Table):
    """Neuron j is (S[i, j] x + T[i, j]) / scales[j] from P[i]/Q[i] to P[i + 1]/Q[i + 1]."""

    def __init__(self, layers: tuple[Layer, ...], slopes: Any, lo: Any, hi: Any, limit: int):
        ends = [(sign(x), 0) if isinstance(x, float) else (int(x.p), int(x.q)) for x in (lo, hi)]
        self.P, self.Q = (_array(column) for column in zip(*ends, strict=True))
        self.S, self.T, self.scales = np.array([[1]]), np.array([[0]]), [1]
        r, s, unit = integral([*slopes, 1])
        for k, layer in enumerate(layers):
            if k:
                self._activate(r, s, unit, max(layer.cols, layer.rows), limit)
            self._apply(layer)

    def _apply(self, layer: Layer) -> None:
        rows, scales = [], []
        for weights, bias in zip(layer.weights, layer.biases, strict=True):
            common = lcm(*[self.scales[j] for j in weights])
            row = [0] * layer.cols + [bias * common, layer.denominator * common]
            for j, weight in weights.items():
                row[j] = weight * (common // self.scales[j])
            divisor = gcd(*row)
            rows.append([x // divisor for x in row[:-1]])
            scales.append(row[-1] // divisor)
        count = len(self.S)
        stacked = np.zeros((2 * count, layer.cols + 1), np.result_type(self.S, self.T))
        stacked[:count, :-1], stacked[count:, :-1], stacked[count:, -1] = self.S, self.T, 1
        product = _product(stacked, rows)
        S, T, self.scales = product[:count], product[count:], scales
        bends = np.concatenate([[True], (S[1:] != S[:-1]).any(axis=1), [True]])
        if not bends.all():
            S, T, self.P, self.Q = S[bends[:-1]], T[bends[:-1]], self.P[bends], self.Q[bends]
        self.S, self.T = S, T

    def _activate(self, r: int, s: int, scale: int, width: int, limit: int) -> None:
        S, T, P, Q = self.S, self.T, self.P, self.Q
        if _bits(S, T) + max(_bits(P, Q), r.bit_length(), s.bit_length()) > 61:
            S, T, P, Q = (array.astype(object) for array in (S, T, P, Q))
        left = _signs(S * P[:-1, None] + T * Q[:-1, None])
        right = _signs(S * P[1:, None] + T * Q[1:, None])
        i, j = np.nonzero(left * right < 0)
        turn = right[i, j].astype(S.dtype)  # the sign of the slope
        p = np.concatenate([P[1:-1], -T[i, j] * turn])
        q = np.concatenate([Q[1:-1], S[i, j] * turn])
        p, q, rank = _distinct(p, q)
        _check_size(len(p) + 1, width, limit)
        old = len(P) - 2
        starts = np.zeros(len(p) + 1, np.intp)
        starts[rank[:old] + 1] = 1
        owner = starts.cumsum()
        last = np.full(S.shape, len(p))  # the last new interval before the neuron changes sign
        last[i, j] = rank[old:]
        first = np.where(left != 0, left > 0, np.where(right != 0, right > 0, T > 0))
        positive = first[owner] ^ (np.arange(len(owner))[:, None] > last[owner])
        factor = np.array([s, r], S.dtype)[positive.view(np.int8)]
        self.S, self.T = S[owner] * factor, T[owner] * factor
        self.P, self.Q = np.concatenate([P[:1], p, P[-1:]]), np.concatenate([Q[:1], q, Q[-1:]])
        self.scales = [old_scale * scale for old_scale in self.scales]

    def fractions(self) -> list[tuple[int, int]]:
        return list(zip(*(map(int, x[1:-1].tolist()) for x in (self.P, self.Q)), strict=True))

    @cached_property
    def knots(self) -> list[Any]:  # type: ignore[override]
        return [fmpq(p, q) for p, q in self.fractions()]

    @cached_property
    def pieces(self) -> list[Piece]:  # type: ignore[override]
        return [
            [(fmpq(s, d), fmpq(t, d)) for s, t, d in zip(*rows, self.scales, strict=True)]
            for rows in zip(self.S.tolist(), self.T.tolist(), strict=True)
        ]


def _array(integers: Any) -> Array:
    return np.array(integers, np.int64 if max(map(abs, integers)) < 2**62 else object)


def _bits(*arrays: Array) -> int:
    """A bound on the length of the entries; past int64 for arrays of big integers."""
    if any(array.dtype == object for array in arrays):
        return 64
    return max(int(max(a.max(initial=0), -a.min(initial=0))).bit_length() for a in arrays)


def _signs(array: Array) -> Array:
    return (array > 0).view(np.int8) - (array < 0).view(np.int8)


def _product(stacked: Array, rows: list[list[int]]) -> Array:
    if stacked.dtype != object:
        sizes = np.maximum(np.abs(stacked).max(axis=0), 1).tolist()
        if all(sum(abs(w) * x for w, x in zip(row, sizes, strict=True)) < 2**62 for row in rows):
            return stacked @ np.array(rows, np.int64).T
    entries = (fmpz_mat(stacked.tolist()) * fmpz_mat(rows).transpose()).entries()
    return np.fromiter(entries, object, len(entries)).reshape(len(stacked), len(rows))


def _distinct(p: Array, q: Array) -> tuple[Array, Array, Array]:
    """The distinct fractions p/q in order, and the rank of each given one among them."""
    if _bits(p, q) <= 53:
        divisor = np.gcd(p, q)
        p, q = p // divisor, q // divisor
        # Division rounds monotonically, so floats order rightly unless distinct fractions tie.
        _, chosen, rank = np.unique(p / q, return_index=True, return_inverse=True)
        if (p[chosen][rank] == p).all() and (q[chosen][rank] == q).all():
            return p[chosen], q[chosen], rank
    fractions = list(map(fmpq, p.tolist(), q.tolist()))
    distinct: list[fmpq] = []
    rank = np.zeros(len(p), np.intp)
    for k in sorted(range(len(p)), key=fractions.__getitem__):
        if not distinct or distinct[-1] != fractions[k]:
            distinct.append(fractions[k])
        rank[k] = len(distinct) - 1
    p = np.fromiter((x.p for x in distinct), object, len(distinct))
    return p, np.fromiter((x.q for x in distinct), object, len(distinct)), rank


class _SymbolicTable(Table):
    def __init__(self, layers: tuple[Layer, ...], slopes: Any, lo: Any, hi: Any, limit: int):
        self.knots, self.pieces = [], [[(as_sympy(1), as_sympy(0))]]
        for k, layer in enumerate(layers):
            try:
                if k:
                    self._activate(as_sympy(slopes[0]), as_sympy(slopes[1]), lo, hi)
                _check_size(len(self.pieces), max(layer.rows, layer.cols), limit)
                self._apply(layer, last=k == len(layers) - 1)
            except LimitError:
                raise
            except Error as error:
                raise type(error)(f"finding the pieces after layer {max(k, 1)}: {error}") from None

    def _apply(self, layer: Layer, last: bool) -> None:
        from sympy import Add

        rows = [{j: as_sympy(layer.value(w)) for j, w in row.items()} for row in layer.weights]
        biases = [as_sympy(layer.value(bias)) for bias in layer.biases]

        def total(row: dict[int, Any], piece: Piece, part: int, *rest: Any) -> Any:
            terms = [w * piece[j][part] for j, w in row.items() if piece[j][part] != 0]
            return as_sympy(tidy(Add(*terms, *rest)))

        mapped = [
            [(total(w, piece, 0), total(w, piece, 1, b)) for w, b in zip(rows, biases, strict=True)]
            for piece in self.pieces
        ]
        knots, self.knots, self.pieces = self.knots, [], mapped[:1]
        for knot, (before, after) in zip(knots, pairwise(mapped), strict=True):
            changes = [a - b for (a, _), (b, _) in zip(before, after, strict=True)]
            # Only the result must be minimal, so only there must a zero be recognised.
            if any(c.is_nonzero or sign(c) if last else c != 0 for c in changes):
                self.knots.append(knot)
                self.pieces.append(after)

    def _activate(self, r: Any, s: Any, lo: Any, hi: Any) -> None:
        knots, pieces = [], []
        for piece, (a, b) in zip(self.pieces, pairwise([lo, *self.knots, hi]), strict=True):
            tick()
            positive, roots = [], []
            for j, (slope, intercept) in enumerate(piece):
                rising = sign(slope)
                root = as_sympy(tidy(-intercept / slope)) if rising else inf
                if not rising:
                    positive.append(sign(intercept) > 0)
                elif compare(root, a) <= 0:
                    positive.append(rising > 0)
                else:
                    positive.append(rising < 0)
                    roots += [(root, j)] * (compare(root, b) < 0)
            roots.sort(key=lambda root: in_order(root[0]))
            for k, (end, j) in enumerate([*roots, (b, 0)]):
                if k in (0, len(roots)) or compare(roots[k - 1][0], end):
                    factors = [r if on else s for on in positive]
                    pieces.append(
                        [(c * u, c * v) for c, (u, v) in zip(factors, piece, strict=True)]
                    )
                    knots.append(end)
                positive[j] = not positive[j]
        self.knots, self.pieces = knots[:-1], pieces
