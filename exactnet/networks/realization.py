"""A network's value at given points: exact, or enclosed."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

from flint import arb, ctx, fmpz_mat

from ..evaluation.layers import Entry, Layer, is_sympy
from ..kernel.errors import Error, LimitError
from .activations import Activation
from .formulas import enclose, recognized
from .values import public

MAX_BITS = 1_000_000
MAX_FORMULA_SIZE = 200_000
MAX_LOST_BITS = 100_000  # to cancellation, beyond the precision asked for
FLINT_SIZES = range(100, 250_000)  # of a matrix that is worth keeping in flint's form
BATCH_WORK = 50_000  # multiplications from which numpy pays


def evaluate(
    layers: Sequence[Layer], activation: Activation, points: Sequence[Sequence[Entry]]
) -> list[tuple[Any, ...]]:
    slopes = activation.slopes
    if (
        slopes is None
        or not all(layer.rational for layer in layers)
        or any(is_sympy(value) for values in (slopes, *points) for value in values)
    ):
        return [tuple(map(public, _symbolic(layers, activation, x))) for x in points]
    gains = over_one_denominator(slopes)
    batch = [over_one_denominator(x) for x in points]
    results = None
    if len(points) >= 8 and len(points) * sum(layer.size for layer in layers) >= BATCH_WORK:
        from . import limbs

        if limbs.suits(layers):
            results = limbs.evaluate(layers, gains, batch)
    if results is None:
        results = [_integral(layers, gains, x) for x in batch]
    return [tuple([Fraction(value, y[-1]) for value in y[:-1]]) for y in results]


def over_one_denominator(values: Sequence[Entry]) -> list[int]:
    """The numerators, then their common denominator."""
    denominators = [int(value.q) for value in values]
    unit = lcm(*denominators)
    return [int(v.p) * (unit // q) for v, q in zip(values, denominators, strict=True)] + [unit]


def _integral(layers: Sequence[Layer], gains: Sequence[int], point: Sequence[int]) -> list[int]:
    r, s, gain_unit = gains
    *x, unit = point
    for layer in layers[:-1]:
        x = [value * (r if value > 0 else s) for value in _totals(layer, x, unit)]
        unit *= layer.denominator * gain_unit
    return [*_totals(layers[-1], x, unit), unit * layers[-1].denominator]


def _totals(layer: Layer, x: Sequence[int], unit: int) -> list[int]:
    matrix = _full_matrix(layer) if layer.rows * layer.cols in FLINT_SIZES else None
    if matrix is None:
        return layer.totals(x, unit)
    return list(map(int, (matrix * fmpz_mat(len(x) + 1, 1, [*x, unit])).entries()))


@lru_cache(maxsize=32)
def _full_matrix(layer: Layer) -> fmpz_mat | None:
    """With the biases as its last column. None if the layer is mostly zeros."""
    if 4 * layer.size < layer.rows * layer.cols:
        return None
    return fmpz_mat([[*row, bias] for row, bias in zip(layer.dense(), layer.biases, strict=True)])


def _symbolic(layers: Sequence[Layer], activation: Activation, x: Sequence[Entry]) -> list[Entry]:
    sizes: dict[Entry, int] = {}

    def size(formula: Entry) -> int:
        if formula not in sizes:
            sizes[formula] = 1 + sum(map(size, getattr(formula, "args", ())))
        return sizes[formula]

    for layer in layers[:-1]:
        x = layer.apply(x)
        if sum(map(size, x)) > MAX_FORMULA_SIZE:
            raise LimitError(
                f"a hidden layer's exact values have more than {MAX_FORMULA_SIZE:,} parts; "
                "`enclose` gives the outputs to any precision"
            )
        x = [activation.exact(value) for value in x]
    y = layers[-1].apply(x)
    return y if activation.slopes is None else [recognized(value) for value in y]


def enclosures(
    layers: Sequence[Layer], activation: Activation, x: Sequence[Entry], bits: int
) -> tuple[arb, ...]:
    """Raise the working precision until the outputs are narrow enough."""
    if bits > MAX_BITS:
        raise LimitError(f"an enclosure has at most {MAX_BITS:,} bits")
    extra = 32
    while extra <= MAX_LOST_BITS:
        with ctx.workprec(bits + extra):
            y = [enclose(value) for value in x]
            for layer in layers[:-1]:
                y = [activation.ball(value) for value in _apply_to_balls(layer, y)]
            y = _apply_to_balls(layers[-1], y)
            if all(value.is_finite() and value.rad() <= arb((1, -bits)) for value in y):
                return tuple(y)
        extra *= 4
    raise Error(
        f"the outputs cannot be enclosed within 2^-{bits}: "
        "they are too large, or the activation is undefined or jumps there"
    )


def _apply_to_balls(layer: Layer, x: Sequence[arb]) -> list[arb]:
    if layer.rational:
        return [arb(total) / layer.denominator for total in layer.totals(x)]
    return [
        sum([enclose(w) * x[j] for j, w in row.items()], enclose(bias))
        for row, bias in zip(layer.weights, layer.biases, strict=True)
    ]
