"""Closed intervals with rational ends. Each operation's result contains every true value.

Field operations are exact. Other functions round outward through arb, at `flint.ctx.prec` bits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import arb, ctx, fmpq, fmpz

MAX_MAGNITUDE_BITS = 100_000
NOUGHT, UNIT = fmpq(0), fmpq(1)


class Unbounded(ArithmeticError):
    """No enclosure was found: the value may be undefined, infinite or astronomically large."""


class Interval:
    __slots__ = ("lo", "hi")

    def __init__(self, lo: fmpq, hi: fmpq | None = None) -> None:
        self.lo, self.hi = lo, lo if hi is None else hi

    @staticmethod
    def around(ball: Any) -> Interval:
        if not ball.is_finite():
            raise Unbounded
        return Interval(_dyadic(ball.lower(), -1), _dyadic(ball.upper(), 1))

    def __repr__(self) -> str:
        return f"Interval({self.lo}, {self.hi})"

    @property
    def magnitude(self) -> fmpq:
        return max(-self.lo, self.hi)

    @property
    def middle(self) -> fmpq:
        return (self.lo + self.hi) / 2

    @property
    def ball(self) -> Any:
        return arb(self.lo).union(arb(self.hi))

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi))

    def __add__(self, other: Interval) -> Interval:
        return Interval(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: Interval) -> Interval:
        return Interval(self.lo - other.hi, self.hi - other.lo)

    def __neg__(self) -> Interval:
        return Interval(-self.hi, -self.lo)

    def __mul__(self, other: Interval) -> Interval:
        a, b, c, d = self.lo, self.hi, other.lo, other.hi
        if a is b and c is d:
            return Interval(a * c)
        products = (a * c, b * c) if c is d else (a * c, a * d, b * c, b * d)
        return Interval(min(products), max(products))

    def __truediv__(self, other: Interval) -> Interval:
        return self * other.inv()

    def inv(self) -> Interval:
        if self.lo <= NOUGHT <= self.hi:
            raise Unbounded
        return Interval(1 / self.hi, 1 / self.lo)

    def abs(self) -> Interval:
        return Interval(max(self.lo, -self.hi, NOUGHT), self.magnitude)

    def max(self, other: Interval) -> Interval:
        return Interval(max(self.lo, other.lo), max(self.hi, other.hi))

    def min(self, other: Interval) -> Interval:
        return Interval(min(self.lo, other.lo), min(self.hi, other.hi))

    def floor(self) -> Interval:
        return Interval(fmpq(self.lo.floor()), fmpq(self.hi.floor()))

    def ceil(self) -> Interval:
        return -(-self).floor()

    def pow(self, exponent: Interval) -> Interval:
        if exponent.lo == exponent.hi and exponent.lo.q == 1:
            return self._whole_power(int(exponent.lo.p))
        if self.lo < 0 or (self.lo == 0 and exponent.lo < 0):
            raise Unbounded
        if exponent.lo == exponent.hi and exponent.lo.q == 2:
            return self.sqrt()._whole_power(int(exponent.lo.p))
        corners = [  # the power is monotone in each argument
            Interval.around(arb(x) ** arb(y)) if x else Interval(NOUGHT if y else UNIT)
            for x in (self.lo, self.hi)
            for y in (exponent.lo, exponent.hi)
        ]
        return Interval(max(min(c.lo for c in corners), NOUGHT), max(c.hi for c in corners))

    def _whole_power(self, n: int) -> Interval:
        if n < 0:
            return self.inv()._whole_power(-n)
        base = self if n % 2 else self.abs()
        if n * max(base.lo.height_bits(), base.hi.height_bits()) > 16 * ctx.prec:
            return base._increasing(lambda x: x**n)
        return Interval(base.lo**n, base.hi**n)

    def _increasing(self, function: Callable[[Any], Any]) -> Interval:
        low = Interval.around(function(arb(self.lo)))
        return low if self.lo == self.hi else low.hull(Interval.around(function(arb(self.hi))))

    def _within(self, lo: fmpq, hi: fmpq) -> Interval:
        return Interval(max(self.lo, lo), min(self.hi, hi))

    def sqrt(self) -> Interval:
        if self.lo < 0:
            raise Unbounded
        return Interval(_root(self.lo).lo, _root(self.hi).hi)

    def exp(self) -> Interval:
        result = self._increasing(arb.exp)
        return result._within(NOUGHT, result.hi)

    def log(self) -> Interval:
        return self._increasing(arb.log)

    def softplus(self) -> Interval:
        return self._increasing(lambda x: x + (-x).exp().log1p() if x > 0 else x.exp().log1p())

    def tanh(self) -> Interval:
        return self._increasing(arb.tanh)._within(-UNIT, UNIT)

    def erf(self) -> Interval:
        return self._increasing(arb.erf)._within(-UNIT, UNIT)

    def sigmoid(self) -> Interval:
        return self._increasing(lambda x: 1 / (1 + (-x).exp()))._within(NOUGHT, UNIT)

    def sin(self) -> Interval:
        return self._wave(arb.sin, fmpq(1, 2))

    def cos(self) -> Interval:
        return self._wave(arb.cos, NOUGHT)

    def _wave(self, function: Callable[[Any], Any], crest: fmpq) -> Interval:
        """For a function that is (-1)^k at (crest + k) pi, and monotone in between."""
        result = self._increasing(function)
        if self.lo != self.hi:
            turns = self._increasing(lambda x: x / arb.pi() - crest)
            first = int(turns.lo.ceil())
            for k in range(first, min(int(turns.hi.floor()), first + 1) + 1):
                result = result.hull(Interval(-UNIT if k % 2 else UNIT))
        return result._within(-UNIT, UNIT)


def _root(x: fmpq) -> Interval:
    root = fmpq(x.p.isqrt(), x.q.isqrt())
    return Interval(root) if root * root == x else Interval.around(arb(x).sqrt())


def _dyadic(exact: Any, outward: int) -> fmpq:
    mantissa, exponent = exact.man_exp()
    size = exponent + mantissa.bit_length()
    if size > MAX_MAGNITUDE_BITS:
        raise Unbounded
    if size < -MAX_MAGNITUDE_BITS:
        return fmpq(outward, fmpz(1) << MAX_MAGNITUDE_BITS) if mantissa * outward > 0 else NOUGHT
    shift = int(exponent)
    return fmpq(mantissa << shift) if shift >= 0 else fmpq(mantissa, fmpz(1) << -shift)
