"""The density proof's construction: ridge powers, each by its own forward difference R_{k,h}."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import comb, factorial, prod
from typing import NamedTuple

from flint import arb, ctx, fmpq

from ...kernel.errors import LimitError
from ...networks.activations import Activation
from .moments import node, weights_with
from .numbers import Index, Polynomial, above, bits_of, coefficients, middle, multinomial
from .taylor import choose_bias, coefficient_bound, taylor
from .units import Unit, Units, check_neurons, dot, shrink_step

MAX_RIDGE_GRID = 100_000

Box = Sequence[tuple[fmpq, fmpq]]


class Ridge(NamedTuple):
    """scale * (direction . x)^degree"""

    scale: fmpq
    direction: tuple[fmpq, ...]
    degree: int


def ridges_of(polynomial: Polynomial) -> Iterator[Ridge]:
    """Ridge powers with integer directions whose sum is exactly the polynomial."""
    by_degree: dict[int, dict[Index, fmpq]] = {}
    for powers, value in coefficients(polynomial).items():
        by_degree.setdefault(sum(powers), {})[powers] = value
    for k in sorted(by_degree):
        yield from _homogeneous(by_degree[k], k)


def _homogeneous(form: dict[Index, fmpq], k: int) -> list[Ridge]:
    """With one entry of w fixed at 1, the coefficients of sum c_w (w.x)^k are moments of c."""
    highest = [max(axis) for axis in zip(*form, strict=True)]
    lead = highest.index(max(highest))
    moments = {(*a[:lead], 0, *a[lead + 1 :]): c / multinomial(a) for a, c in form.items()}
    axes = [range(k + 1 if top and i != lead else 1) for i, top in enumerate(highest)]
    if prod(map(len, axes)) > MAX_RIDGE_GRID:
        raise LimitError(f"degree {k} needs more than {MAX_RIDGE_GRID:,} directions to choose from")
    weights = weights_with(moments, [a for a in product(*axes) if sum(a) <= k])
    return [
        Ridge(scale, tuple(fmpq(1 if i == lead else node(j)) for i, j in enumerate(position)), k)
        for position, scale in weights.items()
    ]


def paper_units(polynomial: Polynomial, box: Box, eps: fmpq, activation: Activation) -> Units:
    ridges, neurons = [], 0
    for ridge in ridges_of(polynomial):
        ridges.append(ridge)
        check_neurons(neurons := neurons + ridge.degree + 1)
    biases = {k: bias_for(activation, k) for k in {ridge.degree for ridge in ridges} - {0}}
    return Units.total(
        power_within(ridge, box, eps / len(ridges), activation, biases[ridge.degree])
        if ridge.degree
        else Units([], ridge.scale, fmpq())
        for ridge in ridges
    )


def bias_for(activation: Activation, k: int) -> fmpq:
    with ctx.workprec(128 + 4 * k):
        return choose_bias(activation, [k])


def power_within(ridge: Ridge, box: Box, eps: fmpq, activation: Activation, bias: fmpq) -> Units:
    k, radius = ridge.degree, ridge_radius(ridge, box)
    bits = bits_of(abs(ridge.scale) * radius**k / eps)

    def attempt(step: fmpq) -> Units | None:
        return forward_difference(ridge, radius, step, activation, bias, bits)

    return shrink_step(attempt, eps, k * radius, k, order=1)


def ridge_radius(ridge: Ridge, box: Box) -> fmpq:
    """The largest |w.x| on the box."""
    centre = dot(ridge.direction, [(lo + hi) / 2 for lo, hi in box])
    return abs(centre) + dot([*map(abs, ridge.direction)], [(hi - lo) / 2 for lo, hi in box])


def forward_difference(
    ridge: Ridge, radius: fmpq, step: fmpq, activation: Activation, bias: fmpq, bits: int
) -> Units | None:
    """The ridge's scale times R_{k,h}, with 1/g^(k)(b) replaced by a nearby rational s.

    By the mean-value form, R_{k,h} = t^k s g^(k)(xi) for t = w.x and some xi within k h |t| of b.
    None if g may not be smooth that far from b.
    """
    k, reach = ridge.degree, ridge.degree * step * radius
    with ctx.workprec(bits + 128 + 4 * k):
        g, slope = (
            taylor(activation, arb(bias), k),
            coefficient_bound(activation, bias, reach, k + 1),
        )
        if g is None or slope is None:
            return None
        derivative = g[k] * factorial(k)
        with ctx.workprec(bits + 16):
            s = middle(1 / derivative)
        drift = abs(s * derivative - 1) + abs(s) * reach * slope * factorial(k + 1)
        error = above(ridge.scale * radius**k * drift)
    scale = ridge.scale * s / step**k
    units = [
        Unit(
            (-1) ** (k - j) * comb(k, j) * scale, bias, tuple(j * step * w for w in ridge.direction)
        )
        for j in range(k + 1)
    ]
    return Units(units, fmpq(), error)
