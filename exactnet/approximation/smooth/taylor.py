"""Taylor coefficients of an activation, and a bias where the ones that matter are not 0."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import reduce
from operator import add, mul
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from ...kernel.errors import Error
from ...networks.activations import Activation, symbol
from ...networks.formulas import enclose
from .numbers import MAX_EXPONENT

# The later rows serve activations that are flat or singular near 0.
BIASES = (
    ("0", "1/2", "1", "-1/2", "1/4", "3/4", "3/2"),
    ("-1", "2", "-2", "3", "-3", "5/16", "-5/16", "1/64", "-1/64"),
    tuple(f"{sign}{2**power}" for power in range(2, 21) for sign in ("", "-")),
)


def require_nonpolynomial(activation: Activation) -> None:
    if activation.slopes is not None and activation.slopes[0] != activation.slopes[1]:
        raise Error(f"the activation {activation} is piecewise linear, not smooth")
    if activation.slopes is not None or activation.formula.is_polynomial(symbol()):
        raise Error(
            f"the activation {activation} is a polynomial: its high derivatives vanish, and one "
            "hidden layer of it gives only polynomials of at most its degree, which are not dense"
        )


def taylor(activation: Activation, x: arb, order: int) -> list[arb] | None:
    """Balls around g^(k)(t)/k! for all t in x and k <= order; None if g may not be smooth on x."""
    cap, ctx.cap = ctx.cap, order + 1
    try:
        series = _series(activation.formula, {symbol(): arb_series([x, 1])})
    except _NotSmooth:
        return None
    finally:
        ctx.cap = cap
    values = [series[k] for k in range(order + 1)]
    return values if all(value.is_finite() for value in values) else None


def coefficient_bound(activation: Activation, bias: fmpq, reach: fmpq, k: int) -> arb | None:
    """A bound on |g^(k)|/k! within `reach` of the bias."""
    values = taylor(activation, arb(bias - reach).union(arb(bias + reach)), k)
    if values is None or not abs(values[k]) < arb(2) ** (MAX_EXPONENT // 2):
        return None
    return values[k].abs_upper()


def choose_bias(activation: Activation, degrees: Collection[int]) -> fmpq:
    """A rational b with g^(k)(b) certified nonzero for each k, and large beside its neighbours."""
    for row in BIASES:
        costs = {}
        for bias in map(fmpq, row):
            g = taylor(activation, arb(bias), max(degrees) + 2)
            if g is not None and all(g[k].rel_accuracy_bits() > 32 and g[k] != 0 for k in degrees):
                cost = sum((abs(g[0]) + abs(g[k + 1]) + abs(g[k + 2])) / abs(g[k]) for k in degrees)
                costs[bias] = round(float(arb(cost).log1p()), 3)
        if costs:
            return min(costs, key=costs.__getitem__)
    raise Error(
        f"found no point where the activation {activation} is smooth and its derivatives up to "
        f"order {max(degrees)} are nonzero; it may be a polynomial, or piecewise one"
    )


class _NotSmooth(Exception):
    pass


def _sign(series: Any) -> int:
    if series[0] > 0:
        return 1
    if series[0] < 0:
        return -1
    raise _NotSmooth


def _inverse(series: Any) -> Any:
    _sign(series)
    return series.inv()


def _log(series: Any) -> Any:
    if _sign(series) < 0:
        raise _NotSmooth
    return series.log()


def _whole_power(base: Any, n: int) -> Any:
    result = arb_series([1])
    for bit in f"{abs(n):b}":
        result = result * result * (base if bit == "1" else 1)
    return result if n >= 0 else _inverse(result)


_ON_SERIES: dict[str, Callable[..., Any]] = {
    **{name: getattr(arb_series, name) for name in ("exp", "sin", "cos", "tan", "atan", "erf")},
    "Add": lambda *terms: reduce(add, terms),
    "Mul": lambda *factors: reduce(mul, factors),
    "Pow": lambda base, exponent: (_log(base) * exponent).exp(),
    "Abs": lambda x: x * _sign(x),
    "Max": lambda *parts: reduce(lambda a, b: a if _sign(a - b) > 0 else b, parts),
    "Min": lambda *parts: reduce(lambda a, b: a if _sign(a - b) < 0 else b, parts),
    "log": _log,
    "tanh": lambda x: 1 - 2 * _inverse(1 + (2 * x).exp()),
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
}


def _series(part: Any, known: dict[Any, Any]) -> Any:
    if part not in known:
        name = type(part).__name__
        if not part.free_symbols:
            known[part] = arb_series([enclose(part)])
        elif part.is_Pow and part.exp.is_Integer:
            known[part] = _whole_power(_series(part.base, known), int(part.exp))
        elif name in _ON_SERIES:
            known[part] = _ON_SERIES[name](*[_series(arg, known) for arg in part.args])
        else:
            raise Error(f"the activation must be smooth, but it holds {part}")
    return known[part]
