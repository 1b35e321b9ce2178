"""Certified maxima of any formula over cells, by splitting the most promising patch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from ..evaluation import reals
from ..evaluation.interpreter import evaluate
from ..evaluation.layers import is_sympy, tidy
from ..kernel.errors import Error
from ..kernel.terms import Term
from ..prover.clock import tick
from .cells import Cell, Span
from .critical import NEEDS_BOX
from .domains import Domain, affine_value
from .extrema import Candidate, Contest
from .formulas import Formula
from .intervals import NOUGHT, UNIT, Interval, Unbounded
from .numbers import enclosure, shown
from .polyhedra import Polyhedron, dot, integral
from .tails import Tail

MAX_SPLITS, SPLITS_PER_CELL = 20_000, 50
# Spent after the width is reached, in case the best value proves to be the maximum.
EXTRA_SPLITS = 60
FARTHEST, NARROWEST = fmpq(2) ** 256, fmpq(1, 2**70)

Rows = list[list[Interval]]  # each variable's slopes in the parameters, then its constant


class Patch(NamedTuple):
    formula: Formula
    cell: Cell
    rows: Rows
    shape: Polyhedron | fmpq  # a number stands for the ray from there, away from 0
    inside: bool = True  # False if it overlaps an irrational end, and so only bounds from above


class Bisection:
    def __init__(self, contest: Contest, domain: Domain) -> None:
        self.contest, self.domain = contest, domain
        self.queue: list[tuple[bool, Any, int, Patch]] = []
        self.order = count()
        self.allowance = MAX_SPLITS

    def add(self, formulas: list[Formula], cell: Cell) -> None:
        self.allowance += SPLITS_PER_CELL
        inputs = [[Interval(x) for x in row] for row in self.domain.chart]
        rows = inputs + [[enclosure(x) for x in row] for row in cell.affine]
        if cell.directions and not isinstance(cell, Span):
            raise Error(NEEDS_BOX)
        for shape, inside in _stretches(cell) if isinstance(cell, Span) else [(cell.shape, True)]:
            for formula in formulas:
                self._push(Patch(formula, cell, rows, shape, inside))

    def run(self, width: fmpq, threshold: fmpq | None, root: bool) -> None:
        """Until the gap is at most `width`, or the maximum is surely on one side of `threshold`.

        With `root`, it is the gap between the square roots that counts.
        """
        extra = EXTRA_SPLITS
        while self.queue and not self.contest.infinite:
            bounded, negated, _, patch = self.queue[0]
            floor = self.contest.floor
            if bounded and floor is not None:
                gap = -negated - floor
                close = gap**2 <= width**2 * max(-negated, width**2) if root else gap <= width
                close = close or gap <= 0
                extra -= close
                decided = threshold is not None and (floor > threshold or -negated < threshold)
                finished = close and (extra < 0 or gap <= 0)
                if decided or finished or self.allowance <= 0:
                    self.contest.pass_over(-negated)
                    return
            heappop(self.queue)
            self.allowance -= 1
            for shape in self._halves(patch.shape, bounded):
                self._push(patch._replace(shape=shape))

    def _halves(self, shape: Polyhedron | fmpq, bounded: bool) -> list[Any]:
        if not isinstance(shape, Polyhedron):
            if abs(shape) > FARTHEST:
                raise Error("found no bound towards infinity; give a bounded box or a weight")
            return [Polyhedron.segment(*sorted([shape, 2 * shape])), 2 * shape]
        sides = [Interval(min(xs), max(xs)) for xs in zip(*shape.corners, strict=True)]
        k = max(range(len(sides)), key=lambda i: sides[i].hi - sides[i].lo)
        if not bounded and (sides[k].hi - sides[k].lo < NARROWEST or self.allowance <= 0):
            near = ", ".join(f"{float(x):.6g}" for x in self.domain.lift(shape.corners[0]))
            raise Error(f"the formula may be undefined or unbounded near ({near})")
        axis = [fmpq(int(i == k)) for i in range(len(sides))]
        return list(shape.split(integral([*axis, -_short(sides[k])])))

    def _push(self, patch: Patch) -> None:
        tick()
        bound = self._bound(patch) if isinstance(patch.shape, Polyhedron) else self._far(patch)
        if bound is None:
            heappush(self.queue, (False, 0, -next(self.order), patch))
        elif not self.contest.beaten(bound):
            heappush(self.queue, (True, -bound, -next(self.order), patch))

    def _value(self, patch: Patch, t: list[fmpq]) -> Interval:
        value = patch.formula.enclose(_image(patch.rows, t))
        point = self.domain.lift(t)
        if value is None:
            raise Error(
                f"the formula is undefined, or cannot be enclosed, at {shown(tuple(point))}"
            )
        if patch.inside:
            closed_form = partial(_closed_form, patch, t, value)
            self.contest.enter(Candidate(value, closed_form, lambda: point))
        return value

    def _bound(self, patch: Patch) -> fmpq | None:
        """The mean value theorem, from the middle and from the vertex that the gradient favours."""
        formula, rows = patch.formula, patch.rows
        corners = patch.shape.corners  # type: ignore[union-attr]
        images = zip(*[_image(rows, corner) for corner in corners], strict=True)
        box = [Interval(min(z.lo for z in zs), max(z.hi for z in zs)) for zs in images]
        known: dict[Term, Interval] = {}
        whole = formula.enclose(box, known)
        if whole is not None and self.contest.beaten(whole.hi):
            return whole.hi
        gradient = [Interval(NOUGHT)] * len(corners[0])
        for k, row in enumerate(rows):
            if any(slope.magnitude for slope in row[:-1]):
                rate = formula.derivative(k).enclose(box, known)
                if rate is None:
                    for corner in corners:
                        self._value(patch, corner)
                    return None if whole is None else whole.hi
                gradient = [g + rate * slope for g, slope in zip(gradient, row, strict=False)]
        heading = [g.middle for g in gradient]
        middle = [sum(xs, NOUGHT) / len(xs) for xs in zip(*corners, strict=True)]
        bounds = [] if whole is None else [whole.hi]
        for anchor in (max(corners, key=lambda c: dot(heading, c)), middle):
            steps = [[u - a for u, a in zip(corner, anchor, strict=True)] for corner in corners]
            rise = max(
                sum((g.hi if x > 0 else g.lo) * x for g, x in zip(gradient, step, strict=True))
                for step in steps
            )
            bounds.append(self._value(patch, anchor).hi + rise)
            if rise <= 0 and patch.inside:  # the anchor, now a candidate, is the patch's maximum
                return self.contest.floor  # type: ignore[no-any-return]
            if self.contest.beaten(bounds[-1]):
                break
        return min(bounds)

    def _far(self, patch: Patch) -> fmpq | None:
        start: Any = patch.shape
        way = Interval(UNIT if start > 0 else -UNIT)
        lines = [(slope * way, constant) for slope, constant in patch.rows]
        tail = Tail(abs(start), dict(zip(patch.formula.variables, lines, strict=True)))
        try:
            k, size = tail.leading(growth := tail.growth(patch.formula.term))
            self.contest.infinite |= k > 0 and size.lo > 0
            if k > 0 and size.hi <= 0:  # then it is at most its bound at the start, and t^k >= 1
                return size.hi * (abs(start) if k >= 1 else 1)
            return tail.range(growth).hi
        except Unbounded:
            return None


def _closed_form(patch: Patch, t: list[fmpq], value: Interval) -> Any:
    """The exact value, if it is made of rational numbers and square roots."""
    if value.lo == value.hi:
        return value.lo
    z = [affine_value(row, t) for row in (*patch.cell.domain.chart, *patch.cell.affine)]
    with suppress(Error):
        numbers = dict(zip(patch.formula.variables, z, strict=True))
        found = tidy(reals.to_sympy(evaluate(patch.formula.term, numbers)))
        if not is_sympy(found) or _is_radical(found):
            return found
    return None


def _is_radical(x: Any) -> bool:
    if x.is_Add or x.is_Mul or (x.is_Pow and (2 * x.exp).is_Integer):
        return all(map(_is_radical, x.args))
    return bool(x.is_Rational)


def _image(rows: Rows, t: list[fmpq]) -> list[Interval]:
    image = []
    for *slopes, constant in rows:
        if constant.lo is constant.hi and all(slope.lo is slope.hi for slope in slopes):
            image.append(Interval(dot([slope.lo for slope in slopes], t) + constant.lo))
        else:
            image.append(sum(map(Interval.__mul__, slopes, map(Interval, t)), constant))
    return image


def _short(side: Interval) -> fmpq:
    """A short dyadic number near the middle, so that simple maximizers are met exactly."""
    length = side.hi - side.lo
    grid = fmpq(2) ** int(length.q.bit_length() - length.p.bit_length() + 3)
    return (side.middle * grid + fmpq(1, 2)).floor() / grid


def _stretches(cell: Span) -> Iterator[tuple[Polyhedron | fmpq, bool]]:
    """Segments and rays with rational ends that cover the cell."""
    lo, hi = (None if isinstance(end, float) else enclosure(end) for end in (cell.lo, cell.hi))
    for end in (lo, hi):
        if end is not None and end.lo != end.hi:
            yield Polyhedron.segment(end.lo, end.hi), False
    left = lo.hi if lo else min(-UNIT, hi.floor().lo - 1 if hi else NOUGHT)
    right = hi.lo if hi else max(UNIT, fmpq(left.ceil() + 1))
    if left < right:
        yield Polyhedron.segment(left, right), True
    yield from ((start, True) for start, end in ((left, lo), (right, hi)) if end is None)
