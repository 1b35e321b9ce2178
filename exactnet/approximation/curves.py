"""Functions of one variable on an interval, and certified polylines close to them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

from flint import arb, fmpq

from ..geometry.formulas import Formula
from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..kernel.errors import Error, LimitError
from ..kernel.sorts import REAL
from ..kernel.terms import Term, node, number, subterms, variable
from .dyadic import above, nearest, power_below
from .problem import quoted
from .ranges import SLACK, extent

MAX_KNOTS = 200_000
SAMPLES = 16

T = variable("x", REAL)


def scaled(factor: fmpq, term: Term) -> Term:
    return term if factor == 1 else node("mul", number(factor), term)


@dataclass(frozen=True)
class Polyline:
    """intercept + slopes[0]*t up to the first knot, and the next slope after each knot."""

    intercept: fmpq
    slopes: list[fmpq]
    knots: list[fmpq]
    error: fmpq

    @cached_property
    def steepest(self) -> fmpq:
        return max(map(abs, self.slopes))

    @cached_property
    def bends(self) -> list[fmpq]:
        return [after - before for before, after in zip(self.slopes, self.slopes[1:], strict=False)]


class Curve:
    """`body`, a term in T, on `span`."""

    def __init__(self, body: Term, span: Interval) -> None:
        self.body, self.span = body, span
        self.formula = Formula(body, [T])
        self._fits: dict[fmpq, Polyline] = {}

    @cached_property
    def range(self) -> Interval | None:
        return extent(self.formula, [self.span])

    def lipschitz(self, slack: fmpq = SLACK) -> fmpq | None:
        slopes = extent(self.formula.derivative(0), [self.span], 64, slack)
        return None if slopes is None else above(slopes.magnitude)

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in subterms(self.body))

    def curvature(self, piece: Interval) -> Interval | None:
        return self.formula.derivative(0).derivative(0).enclose([piece])

    def at(self, t: fmpq) -> Interval:
        value = self.formula.at([t])
        if value is None:
            raise LimitError("a function comes too close to the edge of its domain to be enclosed")
        return value

    @cached_property
    def difficulty(self) -> arb:
        """A guess at c, where a tolerance d takes c/sqrt(d) knots."""
        width = self.span.hi - self.span.lo
        total = sum((x.sqrt() for x in self._samples(2)), arb(0))
        return (total * width / (4 * SAMPLES)).mid()

    @cached_property
    def steepness(self) -> arb:
        """A guess at the largest slope."""
        return max(self._samples(1), default=arb(0))

    def _samples(self, order: int) -> list[arb]:
        formula = self.formula
        for _ in range(order):
            formula = formula.derivative(0)
        step = (self.span.hi - self.span.lo) / SAMPLES
        values = [formula.at([self.span.lo + step * i + step / 2]) for i in range(SAMPLES)]
        return [arb(value.magnitude).mid() for value in values if value is not None]

    def fit(self, tolerance: fmpq) -> Polyline:
        """A polyline within `tolerance` on the span, with few knots and short binary numbers."""
        if tolerance not in self._fits:
            self._fits[tolerance] = self._constant(tolerance) or _Fit(self, tolerance).run()
        return self._fits[tolerance]

    def is_flat(self, tolerance: fmpq) -> bool:
        return self._constant(tolerance) is not None

    def _constant(self, tolerance: fmpq) -> Polyline | None:
        if self.range is None:
            return None
        level = nearest(self.range.middle, power_below(tolerance) / 16)
        error = (self.range - Interval(level)).magnitude
        return Polyline(level, [NOUGHT], [], error) if error <= tolerance else None


class _Fit:
    """Walks from left to right, with each piece about as long as the curvature allows.

    A chord errs on one side only, so each knot is moved by half the bulge, which halves the error.
    """

    def __init__(self, curve: Curve, tolerance: fmpq) -> None:
        self.curve, self.tolerance = curve, tolerance
        self.grain = power_below(tolerance) / 256
        # Where the curvature hardly changes, one enclosure serves several pieces.
        self.ahead: tuple[fmpq, Interval] | None = None

    def run(self) -> Polyline:
        a, end = self.curve.span.lo, self.curve.span.hi
        step, start = end - a, self.curve.at(a)
        intercept = height = worst = NOUGHT
        slopes: list[fmpq] = []
        knots: list[fmpq] = []
        failures = 0
        while len(knots) < MAX_KNOTS:
            if not step or failures > 4 * self.grain.height_bits() + 1_000:
                raise Error(f"{quoted(self.curve.body)} cannot be enclosed tightly on its range")
            b = self._next_knot(a, step)
            width, finish = b - a, self.curve.at(b)
            sag, hump = self._bulges(a, b) or (None, None)
            if sag is None or hump is None:
                shift = height - start.middle if slopes else NOUGHT
            else:
                most = self.tolerance * fmpq(31, 32)
                shift = max(-most, min(most, (hump - sag) / 2))
            if not slopes:
                height = start.middle + shift
            slope = nearest((finish.middle + shift - height) / width, self.grain / _size(width))
            if not slopes:
                intercept = nearest(height - slope * a, self.grain)
                height = intercept + slope * a
            line = height, height + slope * width
            gaps = Interval(line[0]) - start, Interval(line[1]) - finish
            if sag is None or hump is None:
                error = typical = self._rough_error(Interval(a, b), line, gaps)
            else:
                error = max(
                    _peak(gaps[0].hi, gaps[1].hi, sag), _peak(-gaps[0].lo, -gaps[1].lo, hump)
                )
                typical = (sag + hump) / 2
            growth = sqrt(float(min(self.tolerance / typical, fmpq(16))) * 0.94) if typical else 4
            if error > self.tolerance:
                step, failures = width * _ratio(max(0.25, min(growth, 0.875))), failures + 1
                continue
            slopes.append(slope)
            worst = max(worst, error)
            if b == end:
                return Polyline(intercept, slopes, knots, min(above(worst), self.tolerance))
            knots.append(b)
            a, start, height, step, failures = b, finish, line[1], width * _ratio(growth), 0
        raise LimitError(f"a function needs more than {MAX_KNOTS:,} knots; ask for a larger eps")

    def _next_knot(self, a: fmpq, step: fmpq) -> fmpq:
        rest = self.curve.span.hi - a
        if step >= rest:
            return self.curve.span.hi
        step = min(step, rest / 2)  # a tiny last piece would be steep
        return nearest(a + step, power_below(step) / 64)

    def _bulges(self, a: fmpq, b: fmpq) -> tuple[fmpq, fmpq] | None:
        """How far the curve may sag below, and hump above, the middle of its chord."""
        if self.ahead is not None and b <= self.ahead[0]:
            curvature: Interval | None = self.ahead[1]
        else:
            curvature = self.curve.curvature(Interval(a, b))
            if curvature is not None and _is_steady(curvature, 96):
                far = min(a + 8 * (b - a), self.curve.span.hi)
                wider = self.curve.curvature(Interval(a, far))
                self.ahead = (far, wider) if wider and _is_steady(wider, 8) else None
        if curvature is None:
            return None
        scale = (b - a) ** 2 / 8
        return max(curvature.hi, NOUGHT) * scale, max(-curvature.lo, NOUGHT) * scale

    def _rough_error(
        self, piece: Interval, line: tuple[fmpq, fmpq], gaps: tuple[Interval, Interval]
    ) -> fmpq:
        """The error on a piece where the curvature has no bound, as that of sqrt near 0."""
        slopes = self.curve.formula.derivative(0).enclose([piece])
        if slopes is not None:
            bulge = (slopes.hi - slopes.lo) * (piece.hi - piece.lo) / 4
            return gaps[0].hull(gaps[1]).magnitude + bulge
        values = self.curve.formula.enclose([piece])
        if values is None:
            return 4 * self.tolerance
        return (Interval(min(line), max(line)) - values).magnitude


def _peak(left: fmpq, right: fmpq, bulge: fmpq) -> fmpq:
    """The maximum of (1 - s) left + s right + 4 s (1 - s) bulge for s in [0, 1]."""
    rise = abs(right - left)
    if rise >= 4 * bulge:
        return max(left, right)
    return (left + right) / 2 + bulge + rise * rise / (16 * bulge)


def _is_steady(curvature: Interval, parts: int) -> bool:
    return (curvature.hi - curvature.lo) * parts <= curvature.magnitude


def _size(width: fmpq) -> fmpq:
    return 2 * power_below(width)


def _ratio(x: float) -> fmpq:
    return max(fmpq(int(x * 256), 256), UNIT / 4)
