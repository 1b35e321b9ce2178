"""Certified polynomial approximation on [-1, 1]^d, for formulas that are merely continuous.

A series is fitted in floats, and then checked with intervals. Both work in the angles of
u = cos(pi t), where the series is a sum of cosines and its curvature is easy to bound.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from ...geometry.formulas import Formula
from ...geometry.intervals import Interval
from ...kernel.terms import Term
from .chebyshev import Series, cosines
from .numbers import above, along_axes, bits_of, middle
from .values import float_values

MAX_ROUGH_DEGREE = (512, 64, 20)  # by the number of variables
MAX_CELLS = 300_000
GRID_PER_DEGREE = (12, 6, 4)
FITTING_ROUNDS = 100


class _OutOfCells(Exception):
    pass


def rough_series(term: Term, variables: Sequence[Term], eps: fmpq) -> tuple[Series, fmpq] | None:
    """A series and a bound of at most eps on its error; None past the limits."""
    tolerance = 0.75 * float(arb(eps))
    with ctx.workprec(64 + bits_of(1 / eps)):
        check = _Check(Formula(term, variables), eps)
        for degree in _degrees(MAX_ROUGH_DEGREE[len(variables) - 1]):
            series = _fit(term, variables, degree, tolerance)
            if series is not None:
                try:
                    if check.passes(series):
                        return series, eps
                except _OutOfCells:
                    break
                tolerance *= 0.9
    return None


def _degrees(limit: int) -> Iterator[int]:
    degree = 2
    while degree < limit:
        yield degree
        degree += 2 * (degree // 12 + 1)
    yield limit


def _fit(term: Term, variables: Sequence[Term], degree: int, tolerance: float) -> Series | None:
    """A series of this total degree that is within the tolerance on a grid.

    Douglas-Rachford iteration between the polynomials and the band around the target halves the
    degree that a truncated expansion would need at a kink.
    """
    dimension = len(variables)
    steps = max(GRID_PER_DEGREE[dimension - 1] * degree, 2 ** (12 // dimension))
    angles = np.linspace(0, np.pi, steps + 1)
    grid = np.meshgrid(*[np.cos(angles)] * dimension, indexing="ij")
    target = float_values(term, dict(zip(variables, grid, strict=True)))
    synthesis = np.cos(np.outer(angles, np.arange(degree + 1)))
    analysis = synthesis.T * 2 / steps
    analysis[0] /= 2
    analysis[:, [0, -1]] /= 2
    kept = np.indices([degree + 1] * dimension).sum(axis=0) <= degree

    def transformed(matrix: Any, table: Any) -> Any:
        for _ in range(dimension):
            table = np.tensordot(table, matrix, (0, 1))
        return table

    if not np.isfinite(target).all():
        return None
    point = target
    for _ in range(FITTING_ROUNDS):
        series = transformed(analysis, point) * kept
        values = transformed(synthesis, series)
        error = np.abs(values - target).max()
        if error <= tolerance:
            large = np.argwhere(np.abs(series) > tolerance * 1e-9).tolist() or [[0] * dimension]
            return {tuple(a): fmpq(*series[tuple(a)].as_integer_ratio()) for a in large}
        if point is target and error > 4 * tolerance:
            break
        band = np.clip(2 * values - point - target, -0.9 * tolerance, 0.9 * tolerance)
        point = point + target + band - values
    return None


Cell = list[tuple[fmpq, fmpq]]  # in t


class _Check:
    """Compares the formula with the series' multilinear interpolant in t, cell by cell."""

    def __init__(self, formula: Formula, eps: fmpq) -> None:
        self.formula, self.eps, self.cells = formula, eps, 0
        self.dimension = len(formula.variables)
        self.pi = Interval.around(arb.pi())
        self.cos = cache(_cosine)

    def passes(self, series: Series) -> bool:
        steps, slack = [], self.eps
        for i in range(self.dimension):
            # Linear interpolation at spacing 1/n is within curvature/(8 n^2).
            curvature = self.pi.hi**2 * sum(abs(c) * a[i] ** 2 for a, c in series.items())
            steps.append(int((curvature * self.dimension / self.eps).ceil().isqrt()) + 1)
            slack -= above(arb(curvature / (8 * steps[i] ** 2)))
        if prod(steps) > MAX_CELLS:
            raise _OutOfCells
        degrees = [max(axis) for axis in zip(*series, strict=True)]
        tables = [
            cosines(range(n + 1), range(k + 1), n) for n, k in zip(steps, degrees, strict=True)
        ]
        balls = along_axes(series, tables)
        slack -= max(above(ball.rad()) for ball in balls.values())
        values = {index: middle(ball) for index, ball in balls.items()}
        return all(
            self._within(
                [(fmpq(j, n), fmpq(j + 1, n)) for j, n in zip(index, steps, strict=True)],
                [values[corner] for corner in product(*[(j, j + 1) for j in index])],
                slack,
            )
            for index in product(*map(range, steps))
        )

    def _within(self, cell: Cell, corners: list[fmpq], slack: fmpq) -> bool:
        pending = [(cell, corners)]
        while pending:
            self.cells += 1
            if self.cells > MAX_CELLS:
                raise _OutOfCells
            cell, corners = pending.pop()
            box = [Interval(self.cos(hi).lo, self.cos(lo).hi) for lo, hi in cell]
            values = self.formula.enclose(box)
            spread = Interval(min(corners), max(corners))
            if values is not None and (values - spread).magnitude <= slack:
                continue
            centre = self.formula.enclose([self.cos((lo + hi) / 2) for lo, hi in cell])
            if centre is not None:
                gap = (centre - Interval(sum(corners, fmpq()) / len(corners))).magnitude
                if gap > slack * fmpq(63, 64):
                    return False
                if self._drifts_within(cell, box, corners, slack - gap):
                    continue
            widths = [hi - lo for lo, hi in cell]
            if max(widths) < fmpq(1, 2**60):
                return False
            pending += self._halves(cell, corners, widths.index(max(widths)))
        return True

    def _edges(self, axis: int) -> list[tuple[int, int]]:
        """The pairs of corners that differ along the axis."""
        bit = 1 << (self.dimension - 1 - axis)
        return [(k, k | bit) for k in range(2**self.dimension) if not k & bit]

    def _drifts_within(
        self, cell: Cell, box: list[Interval], corners: list[fmpq], room: fmpq
    ) -> bool:
        """The mean-value bound on how far the difference moves from its value at the centre."""
        for axis, (lo, hi) in enumerate(cell):
            slope = self.formula.derivative(axis).enclose(box)
            if slope is None:
                return False
            half = fmpq(1, 2)
            sine = self.cos(lo - half).hull(self.cos(hi - half))
            sine = sine.hull(Interval(fmpq(1))) if lo < half < hi else sine
            rises = [corners[b] - corners[a] for a, b in self._edges(axis)]
            change = slope * sine * self.pi * Interval(lo - hi) - Interval(min(rises), max(rises))
            room -= change.magnitude / 2
            if room < 0:
                return False
        return True

    def _halves(self, cell: Cell, corners: list[fmpq], axis: int) -> list[tuple[Cell, list[fmpq]]]:
        lo, hi = cell[axis]
        first, second = corners.copy(), corners.copy()
        for a, b in self._edges(axis):
            first[b] = second[a] = (corners[a] + corners[b]) / 2
        return [
            ([*cell[:axis], (lo, (lo + hi) / 2), *cell[axis + 1 :]], first),
            ([*cell[:axis], ((lo + hi) / 2, hi), *cell[axis + 1 :]], second),
        ]


def _cosine(t: fmpq) -> Interval:
    """cos(pi t), never outside [-1, 1], where the formula may be undefined."""
    value = Interval.around(arb.cos_pi_fmpq(t))
    return Interval(max(value.lo, fmpq(-1)), min(value.hi, fmpq(1)))
