"""A network with its certified bounds, which are derived anew if its weights are rounded."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from ..evaluation.layers import Layer
from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..geometry.numbers import shown
from ..kernel.errors import Error
from ..networks import Network, conversions
from .dyadic import above, fraction, rational
from .norms import operator_norm
from .problem import Box


@dataclass(frozen=True)
class Approximation:
    """On the box, the network is within `error_bound` <= `eps` of its target.

    Without a box, the bound is for the weighted error on the domain of a catalog network.
    """

    network: Network
    error_bound: Fraction
    eps: Fraction
    box: Box | None
    method: str
    activation: str = "relu"
    lipschitz_bound: Fraction | None = None  # on the box; Euclidean unless another norm was chosen
    paper_bound: int | None = None  # on the number of parameters
    paper_params: int | None = None  # of the paper's construction
    assumptions: tuple[str, ...] = ()  # users' catalog functions, whose claims are not checked

    @property
    def max_weight(self) -> Any:
        return self.network.max_weight

    def rounded(self, dtype: str) -> Approximation:
        """With weights of that float type. The bounds are for exact arithmetic on those weights."""
        network = conversions.rounded(self.network, dtype)
        if network == self.network:
            return self
        if self.box is None:
            raise Error(f"the error after rounding to {dtype} can only be certified on a box")
        if network.activation.slopes is None:
            from .smooth import rounding_error

            drift, lipschitz = rounding_error(self.network, network, self.box), None
        else:
            drift = fraction(_drift(self.network, network, self.box))
            lipschitz = fraction(_product_of_norms(network))
        if self.error_bound + drift > self.eps:
            wider = "round to float64, or " if dtype == "float32" else ""
            raise Error(
                f"with weights rounded to {dtype}, the error can no longer be certified to be at "
                f"most {shown(self.eps)}; {wider}save the exact weights as .json"
            )
        bound = self.error_bound + drift
        return replace(self, network=network, error_bound=bound, lipschitz_bound=lipschitz)

    def report(self) -> dict[str, Any]:
        """Ready for JSON, with exact numbers as strings."""
        f = self.network
        numbers = ("eps", "error_bound", "lipschitz_bound", "max_weight")
        exact = {name: getattr(self, name) for name in (*numbers, "paper_params", "paper_bound")}
        return {
            "method": self.method,
            "activation": self.activation,
            "architecture": list(f.architecture),
            "depth": f.depth,
            "params": f.params,
            "nonzeros": f.nonzeros,
            **{name: None if x is None else shown(x) for name, x in exact.items()},
            "box": self.box and [[shown(end) for end in side] for side in self.box],
            "assumptions": list(self.assumptions),
        }

    def __repr__(self) -> str:
        return f"<Approximation within {shown(self.eps)}, {self.network.params:,} parameters>"


def _product_of_norms(network: Network) -> fmpq:
    """Rounding moves kinks, so the construction's own Lipschitz bound does not carry over."""
    bound = UNIT
    for layer in network.affine_maps:
        bound = above(bound * operator_norm(layer))
    return bound


def _drift(old: Network, new: Network, box: Box) -> fmpq:
    """A bound on the distance of two ReLU networks of one architecture, layer by layer."""
    with ctx.workprec(128):
        values = [Interval(rational(lo), rational(hi)).ball for lo, hi in box]
        gaps = [arb(0)] * len(box)
        for k, (before, after) in enumerate(zip(old.affine_maps, new.affine_maps, strict=True)):
            if k:
                values = [value.nonnegative_part() for value in values]
                gaps = [gap.union(arb(0)) for gap in gaps]
            moved = _difference(after, before).apply(values)
            carried = Layer(after.cols, after.weights, [0] * after.rows, after.denominator)
            gaps = [arb(a + b) for a, b in zip(moved, carried.apply(gaps), strict=True)]
            values = [arb(value) for value in before.apply(values)]
        return above(sum((Interval.around(gap).magnitude for gap in gaps), NOUGHT))


def _difference(a: Layer, b: Layer) -> Layer:
    p, q = a.denominator, b.denominator
    rows = [
        {j: w for j in x.keys() | y.keys() if (w := x.get(j, 0) * q - y.get(j, 0) * p)}
        for x, y in zip(a.weights, b.weights, strict=True)
    ]
    biases = [x * q - y * p for x, y in zip(a.biases, b.biases, strict=True)]
    return Layer(a.cols, rows, biases, p * q)
