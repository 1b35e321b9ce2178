"""Enclosures on a ray t >= start >= 1, as sums of powers of t with interval coefficients."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce

from flint import fmpq

from ..kernel.terms import Term
from .formulas import Formula, operation
from .intervals import NOUGHT, UNIT, Interval, Unbounded

Growth = dict[Fraction, Interval]  # exponent: coefficient, which may vary with t

_FLAT, _ONE, _TWO = Fraction(0), Interval(UNIT), Interval(fmpq(2))
_STEEPEST_DECAY = 64


class Tail:
    def __init__(self, start: fmpq, variables: dict[Term, tuple[Interval, Interval]]) -> None:
        """Each variable is given by its slope and intercept in t."""
        self.start = Interval(start)
        self.known = {
            var: _sum({Fraction(1): slope}, {_FLAT: intercept})
            for var, (slope, intercept) in variables.items()
        }

    def leading(self, a: Growth, least: Fraction | None = None) -> tuple[Fraction, Interval]:
        """(k, I) such that the value lies in t^k I, with k at least `least`."""
        top = max([*a] + ([] if least is None else [least]), default=_FLAT)
        total = Interval(NOUGHT)
        for k, coefficient in a.items():
            total += coefficient * (_ONE if k == top else Interval(NOUGHT, self._at(k - top).hi))
        return top, total

    def _at(self, k: Fraction) -> Interval:
        return self.start.pow(_interval(k))

    def range(self, a: Growth) -> Interval:
        k, coefficient = self.leading(a, _FLAT)
        if k > 0:
            raise Unbounded
        return coefficient

    def growth(self, term: Term) -> Growth:
        if term not in self.known:
            if term.free:
                op, args = operation(term)
                self.known[term] = self._apply(op, [self.growth(arg) for arg in args])
            elif (value := Formula(term, []).at([])) is not None:
                self.known[term] = _sum({_FLAT: value})
            else:
                raise Unbounded
        return self.known[term]

    def _apply(self, op: str, args: list[Growth]) -> Growth:
        a, b = args[0], args[-1]
        k, size = self.leading(a)
        match op:
            case "add":
                return _sum(*args)
            case "neg":
                return _negative(a)
            case "sub":
                return _sum(a, _negative(b))
            case "mul":
                return reduce(_product, args)
            case "inv":
                return {-k: size.inv()}
            case "div":
                return _product(a, self._apply("inv", [b]))
            case "abs":
                return self._apply("max", [a, _negative(a)])
            case "min":
                return _negative(self._apply("max", [_negative(a), _negative(b)]))
            case "max":
                k, gap = self.leading(_sum(a, _negative(b)))
                return a if gap.lo >= 0 else _sum(b, {k: gap.max(Interval(NOUGHT))})
            case "sqrt":
                return {k / 2: size.sqrt()}
            case "pow":
                return self._power(a, b)
            case "log":  # 0 <= log(t) <= 3 t^(1/8)
                slow = Interval(NOUGHT, fmpq(3)) * _interval(k)
                return _sum({Fraction(1, 8): slow}, {_FLAT: size.log()})
            case "sin" | "cos" if k > 0:
                return {_FLAT: Interval(-UNIT, UNIT)}
            case "floor" | "ceil":
                return _sum(a, {_FLAT: Interval(-UNIT, UNIT)})
            case "exp" | "sigmoid" | "softplus" | "tanh" | "erf" if k > 0:
                return self._saturating(op, a, k, size)
            case "sin" | "cos" | "exp" | "sigmoid" | "softplus" | "tanh" | "erf":
                return {_FLAT: getattr(self.range(a), op)()}
        raise Unbounded

    def _power(self, a: Growth, b: Growth) -> Growth:
        j, n = self.leading(b)
        if j or n.lo != n.hi:
            return self._apply("exp", [_product(b, self._apply("log", [a]))])
        if n.lo.q == 1 and 0 <= n.lo <= _STEEPEST_DECAY:
            return reduce(_product, [a] * int(n.lo.p), {_FLAT: _ONE})
        k, size = self.leading(a)
        return {k * Fraction(int(n.lo.p), int(n.lo.q)): size.pow(n)}

    def _saturating(self, op: str, a: Growth, k: Fraction, size: Interval) -> Growth:
        """Each function is within 2 exp(-|a|) of its asymptote."""
        if size.lo <= 0 <= size.hi or (op == "exp" and size.lo > 0):
            raise Unbounded
        least = Interval(size.abs().lo) * self._at(k)
        # exp(-c t^k) t^m decreases as long as c k t^k >= m.
        m = Fraction(min(_STEEPEST_DECAY, int((least * _interval(k)).lo.floor())))
        gap = {-m: Interval(NOUGHT, (_TWO * (-least).exp() * self._at(m)).hi)}
        if size.hi < 0:
            return _sum({_FLAT: -_ONE}, gap) if op in ("tanh", "erf") else gap
        return _sum(a, gap) if op == "softplus" else _sum({_FLAT: _ONE}, _negative(gap))


def _interval(k: Fraction) -> Interval:
    return Interval(fmpq(k.numerator, k.denominator))


def _sum(*parts: Growth) -> Growth:
    total: Growth = {}
    for part in parts:
        for k, coefficient in part.items():
            total[k] = total[k] + coefficient if k in total else coefficient
    return {k: coefficient for k, coefficient in total.items() if coefficient.magnitude}


def _negative(a: Growth) -> Growth:
    return {k: -coefficient for k, coefficient in a.items()}


def _product(a: Growth, b: Growth) -> Growth:
    return _sum(*[{j + k: x * y} for j, x in a.items() for k, y in b.items()])
