"""The largest of many candidates: exact where the winner is, else enclosed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import takewhile
from math import inf
from typing import Any, NamedTuple

from flint import arb_poly, ctx, fmpq, fmpq_poly

from ..evaluation.layers import as_sympy, is_sympy
from ..kernel.errors import Error, LimitError
from ..networks.values import exact
from .intervals import Interval
from .numbers import enclosure, in_order, public, shown, square_root

MAX_PRECISION_BITS = 20_000


@dataclass(frozen=True)
class Extremum:
    """A supremum lies between `lower` and `upper`, which are equal when it is known exactly.

    It is attained at `point`; for an enclosure, the value there is within it. `point` is None
    where the supremum is only approached at infinity.
    """

    lower: Any
    upper: Any
    point: tuple[Any, ...] | None

    @property
    def exact(self) -> bool:
        return bool(self.lower == self.upper)

    def __repr__(self) -> str:
        place = "at infinity" if self.point is None else f"at {shown(self.point)}"
        if self.exact:
            return f"{shown(self.lower)} {place}"
        return f"{self.enclosure_text()} {place}"

    def enclosure_text(self) -> str:
        return f"between {_decimal(self.lower)} and {_decimal(self.upper)}"

    def to_json(self) -> dict[str, Any]:
        point = None if self.point is None else list(map(shown, self.point))
        ends = {"lower": shown(self.lower), "upper": shown(self.upper)}
        return {**ends, "exact": self.exact, "point": point}


def _decimal(x: Fraction) -> str:
    """Exactly: the ends of an enclosure are decimal fractions."""
    with localcontext(prec=x.numerator.bit_length() + x.denominator.bit_length()):
        return f"{Decimal(x.numerator) / x.denominator:f}"


class Candidate(NamedTuple):
    """The functions are called for the winners alone, because sympy is slow."""

    enclosure: Interval
    value: Callable[[], Any]  # None if only the enclosure is known
    point: Callable[[], Sequence[Any] | None]


class Contest:
    def __init__(self) -> None:
        self.floor: Any = None  # some candidate is at least this
        self.ceiling: Any = None  # what was passed over without being attained is at most this
        self.infinite = False
        self._contenders: list[Candidate] = []

    def beaten(self, bound: Any) -> bool:
        return self.floor is not None and bool(bound <= self.floor)

    def offer(self, value: Any, point: Sequence[Any] | None) -> None:
        if is_sympy(value):
            self.enter(Candidate(enclosure(value), lambda: value, lambda: point))
        elif not self.beaten(value):
            self.enter(Candidate(Interval(value), lambda: value, lambda: point))

    def enter(self, candidate: Candidate) -> None:
        if self.beaten(candidate.enclosure.hi):
            return
        if not self.beaten(candidate.enclosure.lo):
            self.floor = candidate.enclosure.lo
            self._contenders = [c for c in self._contenders if c.enclosure.hi > self.floor]
        self._contenders.append(candidate)

    def pass_over(self, bound: fmpq) -> None:
        self.ceiling = bound if self.ceiling is None else max(self.ceiling, bound)

    def result(self, width: fmpq, root: bool = False) -> Extremum:
        """The supremum, or with `root` its square root."""
        if self.infinite:
            return Extremum(inf, inf, None)
        if self.ceiling is None or self.ceiling <= self.floor:
            known = ((c.value(), c) for c in self._contenders)
            values = list(takewhile(lambda pair: pair[0] is not None, known))
            if len(values) == len(self._contenders):
                value, winner = max(values, key=lambda pair: in_order(pair[0]))
                value = public(square_root(value) if root else value)
                return Extremum(value, value, _public(winner.point()))
        winner = max(self._contenders, key=lambda c: c.enclosure.lo)
        top = max(c.enclosure.hi for c in self._contenders)
        found = Interval(self.floor, top if self.ceiling is None else max(top, self.ceiling))
        if root:
            found = found.max(Interval(fmpq(0))).sqrt()
        grid = 10 ** len(str((8 / width).ceil()))  # short decimals, at a quarter of the width
        lower, upper = fmpq((found.lo * grid).floor(), grid), fmpq((found.hi * grid).ceil(), grid)
        return Extremum(public(lower), public(upper), _public(winner.point()))


def _public(point: Sequence[Any] | None) -> tuple[Any, ...] | None:
    return None if point is None else tuple(map(public, point))


def read_width(width: Any) -> fmpq:
    value = exact(width, "the width")
    if is_sympy(value) or value <= 0:
        raise Error(f"the width must be a positive rational number, not {shown(value)}")
    return value  # type: ignore[no-any-return]


def precision_for(width: fmpq) -> int:
    bits = 96 + 2 * int((1 / width).ceil().bit_length())
    if bits > MAX_PRECISION_BITS:
        raise LimitError(f"that width needs more than {MAX_PRECISION_BITS:,} bits of precision")
    return bits


class Root(NamedTuple):
    """The real root number `index`, from the left, of an irreducible polynomial."""

    polynomial: Any
    index: int  # type: ignore[assignment]
    ball: Any

    @property
    def enclosure(self) -> Interval:
        if self.polynomial.degree() == 1:
            return Interval(-self.polynomial[0] / self.polynomial[1])
        return Interval.around(self.ball)

    def exact(self) -> Any:
        if self.polynomial.degree() == 1:
            return self.enclosure.lo
        import sympy

        coefficients = [as_sympy(c) for c in reversed(self.polynomial.coeffs())]
        if len(coefficients) > 3:
            return sympy.CRootOf(sympy.Poly(coefficients, sympy.Symbol("t")), self.index)
        a, b, c = coefficients
        return -b / (2 * a) + (2 * self.index - 1) * sympy.sqrt((b / (2 * a)) ** 2 - c / a)

    def candidate(self, top: Any, bottom: Any, point: Callable[[], Any]) -> Candidate:
        """The value of top/bottom here."""
        residue = top * bottom.xgcd(self.polynomial)[1] % self.polynomial
        if residue.degree() <= 0:
            return Candidate(Interval(residue[0]), lambda: residue[0], point)
        found = Interval.around(arb_poly(residue.coeffs())(self.ball))

        def value() -> Any:
            if self.polynomial.degree() == 2:
                return (as_sympy(residue[0]) + as_sympy(residue[1]) * self.exact()).expand()
            square = residue * residue % self.polynomial
            if square.degree() == 0 and found.lo * found.hi > 0:
                return square_root(square[0]) * (1 if found.lo > 0 else -1)
            return None

        return Candidate(found, value, point)


def real_roots(polynomial: Any) -> Iterator[Root]:
    """Of a polynomial that is not zero, each once."""
    for factor, _ in fmpq_poly(polynomial).factor()[1]:
        if factor.degree() == 1:
            yield Root(factor, 0, None)
            continue
        with ctx.workprec(ctx.prec + 2 * factor.numer().height_bits()):
            roots: Any = factor.numer().complex_roots()
            balls = [z.real for z, _ in roots if z.imag.is_zero()]
            balls.sort(key=lambda ball: ball.mid())
        yield from (Root(factor, index, ball) for index, ball in enumerate(balls))
