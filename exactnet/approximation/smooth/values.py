"""A target's values on complex balls (certified), and on arrays of floats (a guide only)."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
from flint import acb

from ...geometry.formulas import operation
from ...kernel.terms import Term

Operations = Mapping[str, Callable[..., Any]]


class NotAnalytic(Exception):
    """The formula has an operation with no holomorphic extension here."""


_FIELD: Operations = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "sub": operator.sub,
    "div": operator.truediv,
    "neg": operator.neg,
    "inv": lambda x: 1 / x,
}


def _power(base: acb, exponent: acb) -> acb:
    if exponent.is_exact() and exponent.imag == 0 and exponent.real.is_integer():
        return base**exponent
    return (base.log(analytic=True) * exponent).exp()


# Each is finite only where it is holomorphic on the whole ball.
_ON_BALLS: Operations = {
    **_FIELD,
    **{name: getattr(acb, name) for name in ("exp", "sin", "cos", "tanh", "erf", "pi")},
    "num": acb,
    "pow": _power,
    "sqrt": lambda x: x.sqrt(analytic=True),
    "log": lambda x: x.log(analytic=True),
    "sigmoid": lambda x: (1 + (x / 2).tanh()) / 2,
    "softplus": lambda x: (1 + x.exp()).log(analytic=True),
    "abs": lambda x: x.real_abs(analytic=True),
    "max": lambda x, y: x.real_max(y, analytic=True),
    "min": lambda x, y: x.real_min(y, analytic=True),
    "floor": lambda x: x.real_floor(analytic=True),
    "ceil": lambda x: x.real_ceil(analytic=True),
}


def holomorphic_value(term: Term, balls: Mapping[Term, acb]) -> acb | None:
    """Contains the values on the balls. None unless every part is holomorphic there."""
    known = dict(balls)
    try:
        value: acb = _value(term, known, _ON_BALLS)
    except NotAnalytic:
        return None
    return value if all(part.is_finite() for part in known.values()) else None


def float_values(term: Term, arrays: Mapping[Term, Any]) -> Any:
    """For a formula that is known to be defined: rounding may not push it out of its domain."""
    operations: Operations = {
        **_FIELD,
        **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tanh", "abs")},
        **{name: getattr(operator, name) for name in ("le", "lt", "ge", "gt", "eq", "ne")},
        "num": lambda value: np.float64(float(acb(value).real)),
        "pi": lambda: np.pi,
        "pow": lambda x, y: np.where(y % 1 == 0, x, np.abs(x)) ** y,
        "sqrt": lambda x: np.sqrt(np.abs(x)),
        "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
        "softplus": lambda x: np.logaddexp(0, x),
        "erf": np.vectorize(math.erf),
        "max": np.maximum,
        "min": np.minimum,
        "floor": np.floor,
        "ceil": np.ceil,
        "if": np.where,
        "true": lambda: True,
        "false": lambda: False,
        "not": np.logical_not,
        "and": lambda *parts: reduce(np.logical_and, parts, np.True_),
        "or": lambda *parts: reduce(np.logical_or, parts, np.False_),
    }
    with np.errstate(all="ignore"):
        return _value(term, dict(arrays), operations)


def _value(term: Term, known: dict[Term, Any], operations: Operations) -> Any:
    if term not in known:
        op, args = operation(term)
        if op not in operations:
            raise NotAnalytic
        values = [term.value] if op == "num" else [_value(arg, known, operations) for arg in args]
        known[term] = operations[op](*values)
    return known[term]
