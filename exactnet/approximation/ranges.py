"""Ranges of formulas on boxes, tightened by branch and bound."""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count

from flint import fmpq

from ..geometry.formulas import Formula
from ..geometry.intervals import NOUGHT, Interval

MAX_SPLITS = 2_000  # spent on showing that a formula is defined
MAX_SPLIT_DEPTH = 200
SLACK = fmpq(1, 256)
FEW_VARIABLES = 8  # with more, derivatives cost more than they gain


def extent(
    formula: Formula, box: Sequence[Interval], splits: int = 24, slack: fmpq = SLACK
) -> Interval | None:
    """Contains all values on the box. None if the formula may be undefined or unbounded there.

    An end is good enough within `slack` times its own size and the width of the plain enclosure.
    """
    plain = formula.enclose(box)
    width = NOUGHT if plain is None else plain.hi - plain.lo
    lo = _least(formula, 1, list(box), splits, slack, width)
    hi = None if lo is None else _least(formula, -1, list(box), splits, slack, width)
    return None if lo is None or hi is None else Interval(lo, -hi)


def _least(
    formula: Formula, sign: int, box: list[Interval], splits: int, slack: fmpq, width: fmpq
) -> fmpq | None:
    """A lower bound of sign*formula."""
    # Cells without a bound come first, the smallest ahead, so that a pole is soon found.
    cells: list[tuple[bool, fmpq, int, int, list[Interval]]] = []
    order = count()
    factor = Interval(fmpq(sign))

    def add(cell: list[Interval], depth: int) -> None:
        cell = _downhill(formula, sign, cell)
        values = formula.enclose(cell)
        bound = fmpq(-depth) if values is None else (values * factor).lo
        heappush(cells, (values is not None, bound, next(order), depth, cell))

    add(box, 0)
    for _ in range(MAX_SPLITS):
        bounded, bound, _, depth, cell = heappop(cells)
        sample = formula.at([side.middle for side in cell])
        if sample is None:
            return None
        widths = [(c.hi - c.lo) / (b.hi - b.lo or 1) for c, b in zip(cell, box, strict=True)]
        if bounded:
            splits -= 1
            close = (sample * factor).hi - bound <= slack * min(width, sample.magnitude)
            if splits < 0 or not any(widths) or close:
                return bound
        elif depth > MAX_SPLIT_DEPTH:
            return None
        i = widths.index(max(widths))
        for half in Interval(cell[i].lo, cell[i].middle), Interval(cell[i].middle, cell[i].hi):
            add([*cell[:i], half, *cell[i + 1 :]], depth + 1)
    return cells[0][1] if cells[0][0] else None


def _downhill(formula: Formula, sign: int, cell: list[Interval]) -> list[Interval]:
    """The face of the cell that holds the minimum, as far as monotonicity shows it."""
    face = list(cell)
    for i, side in enumerate(cell if len(cell) <= FEW_VARIABLES else ()):
        slope = formula.derivative(i).enclose(face)
        if slope is not None and (slope.lo >= NOUGHT or slope.hi <= NOUGHT):
            face[i] = Interval(side.lo if (slope.lo >= NOUGHT) == (sign > 0) else side.hi)
    return face
