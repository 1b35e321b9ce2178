"""Meeting a missed comparison by changing one number."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import Any

from flint import fmpq, fmpq_poly

from ...evaluation import reals
from ...evaluation.reals import Number, Real
from ...kernel.errors import Error
from ..clock import tick
from .domains import rational, tidy
from .problem import Miss, Point, Problem, rough_sign
from .samples import Draw, Genes, Key

MAX_DEGREE = 12


class Line:
    """The gap of a comparison, as a function of one number of a candidate."""

    def __init__(self, problem: Problem, genes: Genes, key: Key, miss: Miss) -> None:
        self.problem, self.genes, self.key, self.miss = problem, genes, key, miss
        self.domain = problem.space.domain(key)
        self.signs = set() if miss.comparison is None else miss.comparison.signs

    def gap(self, x: Number) -> Number:
        tick()
        return self.miss.gap(self.problem.sample({**self.genes, self.key: x}))

    def meets(self, x: Number) -> bool:
        try:
            return x in self.domain and rough_sign(self.gap(x)) in self.signs
        except Error:
            return False

    def around(self, x: Number) -> list[Number]:
        """x, and values on both sides of it."""
        if self.domain.integer:
            below = reals.floor(rational(x))
            return [below, below + 1, below - 1]
        near = rational(x)
        steps = [abs(near) / fmpq(2**k) if near else fmpq(1, 2**k) for k in (1, 8, 60)]
        return [tidy(x), *[tidy(near + side * step) for step in steps for side in (1, -1)]]

    def solution(self) -> Number | None:
        with suppress(Error):
            return next(filter(self.meets, self._guesses()), None)
        return None

    def _guesses(self) -> Iterator[Number]:
        x, here = rational(self.genes[self.key]), self.miss.left - self.miss.right
        step = 1 if x + 1 in self.domain or self.domain.integer else fmpq(1, 1024)
        step = step if x + step in self.domain else -step
        if x + step not in self.domain:
            return
        here = self.gap(x) if type(self.genes[self.key]) is Real else here
        slope = reals.divide(self.gap(x + step) - here, step)
        if rough_sign(slope) == 0:
            yield from self.domain.simple[:4] if len(self.genes) < 8 else ()
            return
        root = x - reals.divide(here, slope)
        yield from self.around(root if self.signs == {0} else rational(root))
        if self.signs == {0}:
            yield from self.landmarks()
        yield from self.domain.simple
        yield from self.crossing(x)

    def crossing(self, start: Number, steps: int = 40) -> Iterator[Number]:
        """Bisect between the start and a value at which the gap has another sign."""
        side = rough_sign(self.gap(start))
        for far in self.domain.ladder(256):
            with suppress(Error):
                if rough_sign(self.gap(far)) != side:
                    break
        else:
            return
        for _ in range(steps):
            middle = self.domain.clamped(fmpq(1, 2) * (start + far))
            if middle in (start, far):
                break
            start, far = (middle, far) if rough_sign(self.gap(middle)) == side else (start, middle)
        yield tidy(far)

    def landmarks(self) -> Iterator[Number]:
        """If the gap looks like a polynomial: its roots, its turning points and what is between."""
        p = self._polynomial()
        if p is None or p.degree() < 1:
            return
        roots = list(_roots(p))
        for x in [*roots, *_roots(p.derivative())]:
            yield from self.around(x)[:3]
        for low, high in pairwise(sorted(map(rational, roots))):
            yield self.domain.clamped(fmpq(1, 2) * (low + high))

    def _polynomial(self) -> fmpq_poly | None:
        domain = self.domain
        step, start = 1, domain.simple[0]
        if domain.hi is not None and start + MAX_DEGREE + 3 not in domain:
            if domain.lo is None:
                step = -1
            elif not domain.integer:
                step = (domain.hi - domain.lo) * fmpq(1, 32)
                start = domain.lo + step
        p, basis, agreed = fmpq_poly(0), fmpq_poly(1), 0
        for i in range(MAX_DEGREE + 3):
            x = tidy(start + i * step)
            if x not in domain:
                return p
            error = self.gap(x) - p(x)
            if type(error) is Real or reals.size(error) > 4096:
                return None
            agreed = agreed + 1 if error == 0 else 0
            if agreed == 2 and p.degree() > 0:
                return p
            p, basis = p + basis * (error / basis(x)), basis * fmpq_poly([-x, 1])
        return None


def _roots(p: fmpq_poly) -> Iterator[Number]:
    """The real roots: exact up to quadratics and pure radicals, otherwise very close."""
    for factor, _ in p.factor()[1]:
        *lower, leading = factor.coeffs()
        c = [coefficient / leading for coefficient in lower]
        if len(c) == 1:
            yield -c[0]
        elif len(c) == 2:
            if (square := c[1] * c[1] / 4 - c[0]) > 0:
                yield from (side * reals.sqrt(square) - c[1] / 2 for side in (1, -1))
        elif not any(c[1:]) and c[0] < 0:
            yield reals.power(-c[0], fmpq(1, len(c)))
        else:
            isolated: list[Any] = factor.complex_roots()
            for root, _ in isolated:
                if root.imag.is_zero():
                    mantissa, exponent = root.real.mid().man_exp()
                    yield mantissa * fmpq(2) ** int(exponent)


def influences(problem: Problem, point: Point) -> list[Key]:
    """The numbers that the missed comparison reads."""
    sample = problem.sample(point.genes)
    if point.miss is not None:
        with suppress(Error):
            point.miss.gap(sample)
    return [key for key in sample.read if key in point.genes]


def repaired(
    problem: Problem,
    genes: Genes,
    random: Random,
    keep: Collection[Key] = (),
    draw: Draw | None = None,
    further: bool = False,
) -> Point:
    """The candidate, changed outside `keep` until it meets the hypotheses, if that can be done.

    With `further`, the failure of the conclusion is solved for too.
    """
    point = problem.point(genes, draw)
    changed: dict[Key, int] = {}
    for _ in range(6 + min(len(point.genes), 60) * (not further)):
        if point.miss is None or not 0 <= point.met < problem.hypotheses + further:
            break
        keys = [key for key in influences(problem, point) if key not in keep]
        keys.sort(key=lambda key: changed.get(key, 0) + random.random())
        for key in keys[:40]:
            value = Line(problem, point.genes, key, point.miss).solution()
            if value is not None:
                changed[key] = changed.get(key, 0) + 1
                point = problem.point({**point.genes, key: value}, draw)
                break
        else:
            break
    return point
