"""Formulas as weights and activations: read by the claim language, held by sympy."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from flint import arb

from .. import language
from ..evaluation import reals
from ..evaluation.interpreter import evaluate
from ..evaluation.layers import Entry, as_sympy, is_sympy
from ..kernel.errors import Error
from ..kernel.sorts import REAL

GUESSED_HEIGHT = 10**6
CANCELLED_SIZE = 200

BALL_FUNCTIONS: dict[str, Callable[..., arb]] = {
    "Add": lambda *terms: reduce(add, terms),
    "Mul": lambda *factors: reduce(mul, factors),
    "Max": lambda *values: reduce(arb.max, values),
    "Min": lambda *values: reduce(arb.min, values),
    "Pow": lambda base, exponent: base**exponent,
    "Abs": abs,
    "Pi": arb.pi,
    "Exp1": arb.const_e,
    "ceiling": arb.ceil,
    **{
        name: getattr(arb, name)
        for name in ("exp", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "erf")
    },
    "floor": arb.floor,
}


def read_formula(text: str) -> Any:
    """A constant goes through the interpreter, which checks that it is defined."""
    term = language.parse_term(text, scope=language.prelude(), sort=REAL, name="formula").term
    return language.to_sympy(term) if term.free else reals.to_sympy(evaluate(term))


def write_formula(value: Entry) -> str:
    if not is_sympy(value) or value.is_Rational:
        return str(value)
    return language.show(language.from_sympy(value).term)


def substituted(formula: Any, symbol: Any, value: Entry) -> Entry:
    """sympy settles comparisons and roundings by floating point, so the interpreter takes those."""
    import sympy

    cases = sympy.Piecewise, sympy.Max, sympy.Min, sympy.Abs, sympy.floor, sympy.ceiling
    if as_sympy(value).free_symbols or not formula.has(*cases):
        return formula.xreplace({symbol: as_sympy(value)})
    read = language.from_sympy(formula)
    return reals.to_sympy(evaluate(read.term, dict.fromkeys(read.variables, value)))


def sign(value: Entry) -> int | None:
    """1 if the value is surely at least 0, -1 if surely at most 0, else None."""
    if value.free_symbols:
        return 1 if value.is_nonnegative else -1 if value.is_nonpositive else None
    try:
        return reals.sign(reals.exact(value)) or 1
    except Error:
        return None


def recognized(value: Entry) -> Entry:
    """The same number with common factors cancelled, or as a small fraction if it is one."""
    if not is_sympy(value):
        return value
    if value.free_symbols:
        simple = value.count_ops() <= CANCELLED_SIZE and value.is_rational_function()
        return value.cancel() if simple else value
    try:
        number = reals.exact(value)
        ball = reals.ball(number)
        if ball.is_finite() and abs(ball) < GUESSED_HEIGHT:
            guess = reals.exact(Fraction(float(ball)).limit_denominator(GUESSED_HEIGHT))
            if reals.sign(number - guess) == 0:
                return guess
    except Error:  # undecided: the formula stands
        pass
    return value


def enclose(value: Entry, known: Mapping[Any, arb] | None = None) -> arb:
    """A ball around the value at the working precision, given balls for its symbols."""
    if not is_sympy(value):
        return arb(value)
    balls: dict[Any, arb] = dict(known or {})

    def visit(part: Any) -> arb:
        if part not in balls:
            name = type(part).__name__
            if part.is_Rational:
                balls[part] = arb(part.p) / part.q
            elif part.is_Pow and part.exp.is_Integer:
                balls[part] = _power(visit(part.base), int(part.exp))
            elif part.is_Piecewise:
                balls[part] = reduce(arb.union, map(visit, possible(part)))
            elif name in BALL_FUNCTIONS:
                balls[part] = BALL_FUNCTIONS[name](*map(visit, part.args))
            else:
                raise Error(f"cannot enclose {part} in an interval")
        return balls[part]

    def possible(piecewise: Any) -> Iterator[Any]:
        for branch, condition in piecewise.args:
            ordered = hasattr(condition, "gts")
            gap = visit(condition.gts) - visit(condition.lts) if ordered else arb(0, 1)
            if not gap < 0:
                yield branch
            if gap > 0:
                return

    return visit(as_sympy(value))


def _power(base: arb, n: int) -> arb:
    """By squaring, since arb's own power gives up on a ball that contains 0."""
    result = arb(1)
    for bit in f"{abs(n):b}":
        result = result * result * (base if bit == "1" else 1)
    return result if n >= 0 else 1 / result
