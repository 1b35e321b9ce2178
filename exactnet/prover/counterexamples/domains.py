"""The ranges that single numbers of a candidate are drawn from, simplest values first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from random import Random

from flint import fmpq

from ...evaluation import reals
from ...evaluation.reals import Number, Real

_FRACTIONS = [fmpq(p, q) for p, q in ((1, 2), (3, 2), (1, 3), (1, 4), (2, 3), (5, 2), (1, 10))]


def tidy(x: Number) -> Number:
    return int(x.p) if type(x) is fmpq and x.q == 1 else x


def rational(x: Number, bits: int = 100) -> Number:
    """x if it is a rational of moderate height, else one very near it."""
    if type(x) is int or (type(x) is fmpq and min(abs(x.p), x.q).bit_length() <= 2 * bits):
        return tidy(x)
    middle = reals.ball(x, max(bits, 128)).mid()
    if not middle.is_finite():
        raise reals.Undecided("a number has no enclosure")
    mantissa, exponent = middle.man_exp()
    if abs(exponent) > reals.MAX_BITS:
        raise reals.Undecided("a number is too far from 1")
    return tidy(mantissa * fmpq(2) ** int(exponent))


def complexity(x: Number) -> int:
    """Small for the numbers that a person would try first."""
    if type(x) is Real:
        return 2**200
    return int(2 * (abs(x.numerator) + 2 * (x.denominator - 1)) + (x < 0))


def convergents(x: Number) -> Iterator[Number]:
    """The best rational approximations of x, simplest first."""
    rest = fmpq(rational(x))
    (p, q), (old_p, old_q) = (1, 0), (0, 1)
    while True:
        whole = int(rest.floor())
        if q:
            yield tidy(fmpq((whole + 1) // 2 * p + old_p, (whole + 1) // 2 * q + old_q))
        (p, q), (old_p, old_q) = (whole * p + old_p, whole * q + old_q), (p, q)
        yield tidy(fmpq(p, q))
        if rest == whole:
            return
        yield tidy(fmpq(p + old_p, q + old_q))
        rest = 1 / (rest - whole)


@dataclass(frozen=True)
class Domain:
    integer: bool
    lo: Number = None
    hi: Number = None
    excluded: tuple[Number, ...] = ()  # the ends that are open

    def __contains__(self, x: Number) -> bool:
        if type(x) is Real:
            return not self.integer and rational(x) in self
        return (
            (type(x) is int or not self.integer)
            and (self.lo is None or x >= self.lo)
            and (self.hi is None or x <= self.hi)
            and x not in self.excluded
        )

    def narrowed(self, limit: Number, lower: bool, strict: bool) -> Domain:
        if self.integer:
            inner = reals.ceil(limit) if lower else reals.floor(limit)
            limit, strict = inner + (strict and inner == limit) * (1 if lower else -1), False
        lo = limit if lower and (self.lo is None or limit > self.lo) else self.lo
        hi = limit if not lower and (self.hi is None or limit < self.hi) else self.hi
        return Domain(self.integer, lo, hi, self.excluded + (limit,) * strict)

    def clamped(self, x: Number) -> Number:
        """The nearest value that is within the ends, which may still be excluded."""
        x = reals.floor(x + fmpq(1, 2)) if self.integer else rational(x)
        x = x if self.lo is None else max(x, self.lo)
        return x if self.hi is None else min(x, self.hi)

    @cached_property
    def anchor(self) -> Number:
        """Sizes are measured from here: 0, or the end that is nearest to it."""
        return self.clamped(0)

    @cached_property
    def simple(self) -> list[Number]:
        steps: list[Number] = (
            [0, 1, 2, 3, 4, 5, 6] if self.integer else [0, 1, 2, *_FRACTIONS, 3, 4, 10]
        )
        start = reals.floor(self.anchor)
        values = [self.anchor, *[start + side * step for step in steps for side in (1, -1)]]
        values += [end for end in (self.lo, self.hi) if end is not None]
        if self.lo is not None and self.hi is not None:
            values += [self.lo + (self.hi - self.lo) * share for share in _FRACTIONS]
        inside = [x for x in dict.fromkeys(map(tidy, values)) if x in self]
        return sorted(inside, key=complexity) or [self.anchor]

    def small(self, random: Random, spread: float) -> Number:
        return self.simple[int(random.expovariate(1 / spread)) % len(self.simple)]

    def wide(self, random: Random, octaves: int) -> Number:
        """At a distance from an end, or from 0, whose logarithm is uniform."""
        if self.lo is not None and self.hi is not None and random.random() < 0.5:
            x = self.clamped(self.lo + (self.hi - self.lo) * fmpq(random.randrange(1, 240), 240))
        else:
            scale = fmpq(2) ** random.randint(0 if self.integer else -octaves, octaves)
            distance = scale * fmpq(random.randrange(8, 16), 8)
            origin = random.choice(self.origins)
            x = self.clamped(origin + distance * random.choice((1, -1)))
            x = self.clamped(origin + distance) if x == origin else x
        return x if x in self else self.simple[0]

    @cached_property
    def origins(self) -> list[Number]:
        ends = [self.anchor, self.lo, self.hi]
        return list(dict.fromkeys([end for end in ends if end is not None]))

    def ladder(self, top: int) -> Iterator[Number]:
        """Values ever further from the ends and ever nearer to them, up to 2^top times."""
        powers = [*range(12), *range(12, 40, 3), 48, *[2**k for k in range(6, 17)]]
        for power in powers:
            for distance in (2**power, fmpq(1, 2**power))[: 2 - self.integer] * (power <= top):
                for origin in self.origins:
                    yield from (x for x in (origin + distance, origin - distance) if x in self)


INTEGERS, REALS = Domain(True), Domain(False)
