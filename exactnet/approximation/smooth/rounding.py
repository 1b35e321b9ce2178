"""How far a network with one hidden layer moves when its weights are rounded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import arb, ctx, fmpq

from ...kernel.errors import Error
from ...networks.network import Network
from ...networks.values import exact, public
from .numbers import above
from .taylor import taylor
from .units import Unit, dot


def rounding_error(
    network: Network, rounded: Network, box: Sequence[tuple[Fraction, Fraction]]
) -> Fraction:
    """A certified bound on the difference of two networks of one architecture on the box."""
    centre = [exact((lo + hi) / 2) for lo, hi in box]
    radii = [exact((hi - lo) / 2) for lo, hi in box]

    def image(bias: fmpq, weights: Sequence[fmpq]) -> arb:
        return arb(bias + dot(weights, centre), dot([*map(abs, weights)], radii))

    with ctx.workprec(128):
        error = abs(arb(network.affine_maps[1].bias(0) - rounded.affine_maps[1].bias(0)))
        for old, new in zip(_units(network), _units(rounded), strict=True):
            if old == new:
                continue
            inputs = image(old.bias, old.weights).union(image(new.bias, new.weights))
            g = taylor(network.activation, inputs, 1)
            if g is None:
                raise Error("the rounded network's error could not be bounded")
            changes = [a - b for a, b in zip(old.weights, new.weights, strict=True)]
            moved = image(old.bias - new.bias, changes)
            error += abs((old.scale - new.scale) * g[0]) + abs(new.scale * g[1] * moved)
        bound: Fraction = public(above(error))
    return bound


def _units(network: Network) -> Iterator[Unit]:
    hidden, output = network.affine_maps
    for i in range(hidden.rows):
        weights = tuple(hidden.weight(i, j) for j in range(hidden.cols))
        yield Unit(output.weight(0, i), hidden.bias(i), weights)
