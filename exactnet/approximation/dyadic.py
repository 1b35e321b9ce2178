"""Rounding in a chosen direction. Short binary fractions keep weights small and exact as floats."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq

from ..geometry.intervals import Interval

BOUND_BITS = 32  # of the certified bounds that are handed from step to step


def rational(x: Fraction | int) -> fmpq:
    return fmpq(x.numerator, x.denominator)


def fraction(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def power_below(x: fmpq) -> fmpq:
    """The largest power of two that is at most the positive `x`."""
    power = fmpq(2) ** (x.p.bit_length() - x.q.bit_length())
    return power if power <= x else power / 2


def nearest(x: fmpq, grid: fmpq) -> fmpq:
    return (x / grid + fmpq(1, 2)).floor() * grid


def down(x: fmpq, bits: int = BOUND_BITS) -> fmpq:
    if not x:
        return x
    grid = power_below(abs(x)) / (1 << (bits - 1))
    return (x / grid).floor() * grid


def up(x: fmpq, bits: int = BOUND_BITS) -> fmpq:
    return -down(-x, bits)


def above(x: fmpq) -> fmpq:
    """`x` if it is short, else a slightly larger number that is."""
    return x if x.height_bits() <= 2 * BOUND_BITS else up(x)


def root_above(x: fmpq) -> fmpq:
    """At least the square root, and equal to it where that is a short rational."""
    return above(Interval(x).sqrt().hi)


def power_above(base: fmpq | int, exponent: fmpq) -> fmpq:
    return Interval(fmpq(base)).pow(Interval(exponent)).hi


def log2_above(x: fmpq) -> fmpq:
    return (Interval(x).log() / Interval(fmpq(2)).log()).hi


def outward(span: Interval, bits: int) -> Interval:
    """A slightly wider interval, with ends on a grid of about 2^bits steps across it."""
    if span.lo == span.hi:
        return span
    grid = power_below(span.hi - span.lo) / (1 << bits)
    return Interval((span.lo / grid).floor() * grid, (span.hi / grid).ceil() * grid)
