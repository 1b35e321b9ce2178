"""Formulas as weights and activations: read by the claim language, held by sympy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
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


def sign(value: Entry) -> int | None:
    """1 if the value is surely at least 0, -1 if surely at most 0, else None."""
    if value.free_symbols:
        return 1 if value.is_nonnegative else -1 if value.is_nonpositive else None
    try:
        return reals.sign(reals.exact(value)) or 1
    except Error:
        return None


def enclose(value: Entry, known: Mapping[Any, arb] | None = None) -> arb:
    """A ball around the value at the working precision, given balls for its symbols."""
    if not is_sympy(value):
        return arb(value)
    balls = dict(known or {})

    def visit(part: Any) -> arb:
        if part not in balls:
            name = type(part).__name__
            if part.is_Rational:
                balls[part] = arb(part.p) / part.q
            elif part.is_Pow and part.exp.is_Integer:
                balls[part] = _power(visit(part.base), int(part.exp))
            elif name in BALL_FUNCTIONS:
                balls[part] = BALL_FUNCTIONS[name](*map(visit, part.args))
            else:
                raise Error(f"cannot enclose {part} in an interval")
        return balls[part]

    return visit(as_sympy(value))


def _power(base: arb, n: int) -> arb:
    """By squaring, since arb's own power gives up on a ball that contains 0."""
    result = arb(1)
    for bit in f"{abs(n):b}":
        result = result * result * (base if bit == "1" else 1)
    return result if n >= 0 else 1 / result
