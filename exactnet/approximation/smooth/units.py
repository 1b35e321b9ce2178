"""Sums of units c g(b + w.x), and the search for the step of a finite difference."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from ...evaluation.layers import Layer
from ...kernel.errors import LimitError
from ...networks.activations import Activation
from ...networks.network import Network
from .numbers import bits_of

MAX_SMOOTH_NEURONS = 20_000
MAX_WEIGHT_BITS = 200_000


class Unit(NamedTuple):
    scale: fmpq
    bias: fmpq
    weights: tuple[fmpq, ...]


@dataclass(frozen=True)
class Units:
    """The constant plus the sum of the units is within `error` of what it stands for."""

    units: Sequence[Unit]
    constant: fmpq
    error: fmpq

    @staticmethod
    def total(parts: Iterable[Units]) -> Units:
        parts = list(parts)
        return Units(
            [unit for part in parts for unit in part.units],
            sum((part.constant for part in parts), fmpq()),
            sum((part.error for part in parts), fmpq()),
        )

    def substituted(self, rows: Sequence[Sequence[fmpq]], shift: Sequence[fmpq]) -> Units:
        """As a function of y, where x = rows y + shift."""
        columns = list(zip(*rows, strict=True))
        units = [
            Unit(scale, bias + dot(w, shift), tuple(dot(w, column) for column in columns))
            for scale, bias, w in self.units
        ]
        return Units(units, self.constant, self.error)

    def network(self, inputs: int, activation: Activation) -> Network:
        units = self.units or [Unit(fmpq(), fmpq(1), (fmpq(),) * inputs)]  # no layer is empty
        scales, biases, rows = zip(*units, strict=True)
        layers = Layer.from_dense(rows, biases), Layer.from_dense([scales], [self.constant])
        return Network(layers, activation)


def dot(left: Sequence[fmpq], right: Sequence[fmpq]) -> fmpq:
    return sum((a * b for a, b in zip(left, right, strict=True)), fmpq())


def check_neurons(count: int) -> None:
    if count > MAX_SMOOTH_NEURONS:
        raise LimitError(
            f"the network would have more than {MAX_SMOOTH_NEURONS:,} hidden neurons, the limit; "
            "use a larger eps or a smaller box"
        )


def shrink_step(
    attempt: Callable[[fmpq], Units | None], eps: fmpq, reach: fmpq, degree: int, order: int
) -> Units:
    """The first attempt within eps, at steps 2^-s below 2/reach. Errors fall like step^order."""
    first = halvings = bits_of(reach) - 1
    while halvings * degree <= MAX_WEIGHT_BITS:
        result = attempt(fmpq(2) ** -halvings)
        if result is not None and result.error <= eps:
            return result
        jump = halvings - first + 1  # at large steps the error says little, so at most double
        if result is not None:
            jump = min(jump, max(bits_of(result.error / eps) // order, 1))
        halvings += jump
    raise LimitError(f"the weights would need more than {MAX_WEIGHT_BITS:,} bits; use a larger eps")
