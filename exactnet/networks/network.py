"""Networks with exact weights."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any

from flint import arb

from ..evaluation.interpreter import call
from ..evaluation.layers import Entry, Layer, check_size
from ..evaluation.values import Net, as_entry
from ..kernel.errors import Error
from . import activations, realization
from .values import exact_matrix, exact_vector, is_collection, listed, public

SHOWN_WIDTHS = 12


class Network:
    """Affine maps, with the activation between each and the next. Immutable.

    `layers` holds (matrix, bias) pairs of ints, Fractions, strings, sympy or numpy numbers. A float
    stands for its exact binary value.
    """

    def __init__(self, layers: Iterable[Any], activation: Any = "relu") -> None:
        self.activation = activations.activation(activation)
        self._maps = tuple(
            _layer(item, f"layer {k}") for k, item in enumerate(listed(layers, "layers"), 1)
        )
        if not self._maps:
            raise Error("a network needs at least one layer")
        for k, (before, after) in enumerate(pairwise(self._maps), 1):
            if after.cols != before.rows:
                raise Error(
                    f"layer {k + 1} has {after.cols} columns, but layer {k} has {before.rows} rows"
                )

    @property
    def outline(self) -> tuple[Layer, ...]:
        """The layers, whose entries may not be computed yet."""
        return self._maps

    @cached_property
    def affine_maps(self) -> tuple[Layer, ...]:
        """The layers in their sparse form."""
        check_size(self.neurons)
        stored = 0
        for layer in self.outline:
            check_size(stored := stored + layer.size)
        return self.outline

    @property
    def layers(self) -> list[tuple[list[list[Any]], list[Any]]]:
        """(rows, bias) pairs of Fractions and sympy expressions."""
        check_size(self.params)
        zero = public(0)
        pairs = []
        for layer in self.affine_maps:
            rows = [[public(layer.value(w)) if w else zero for w in row] for row in layer.dense()]
            pairs.append((rows, [public(layer.value(bias)) for bias in layer.biases]))
        return pairs

    @cached_property
    def architecture(self) -> tuple[int, ...]:
        return (self.outline[0].cols, *[layer.rows for layer in self.outline])

    @property
    def depth(self) -> int:
        return len(self.outline)

    def width(self, k: int) -> int:
        if not isinstance(k, Integral) or not 0 <= k <= self.depth:
            raise Error(f"width: k is {k!r}, but must be an integer from 0 to {self.depth}")
        return self._width(int(k))

    def _width(self, k: int) -> int:
        return self.architecture[k]

    @property
    def inputs(self) -> int:
        return self._width(0)

    @property
    def outputs(self) -> int:
        return self._width(self.depth)

    @property
    def params(self) -> int:
        return sum(rows * (cols + 1) for cols, rows in pairwise(self.architecture))

    @property
    def neurons(self) -> int:
        return sum(self.architecture)

    @property
    def max_width(self) -> int:
        return max(self.architecture)

    @property
    def nonzeros(self) -> int:
        return int(call("nonzeros", Net(self.affine_maps)))

    @property
    def max_weight(self) -> Any:
        return public(as_entry(call("max_weight", Net(self.affine_maps))))

    @property
    def rational(self) -> bool:
        """Whether all weights are rational."""
        return all(layer.rational for layer in self.affine_maps)

    def slopes(self, purpose: str) -> tuple[Entry, Entry]:
        """The activation's slopes right and left of 0, for what needs piecewise linearity."""
        slopes = self.activation.slopes or (activations.RELU.slopes if self.depth == 1 else None)
        if slopes is None:
            raise Error(
                f"{purpose} needs a piecewise-linear activation, "
                f"but this network's is {self.activation}"
            )
        return slopes

    def with_activation(self, activation: Any) -> Network:
        """The same weights under another activation."""
        return Network(self.outline, activation)

    def __call__(self, x: Any) -> tuple[Any, ...]:
        """The exact outputs: Fractions where rational, else sympy expressions."""
        return realization.evaluate(self.affine_maps, self.activation, [self._point(x)])[0]

    def evaluate(self, points: Any) -> list[tuple[Any, ...]]:
        """The exact outputs at each point."""
        items = listed(points.tolist() if hasattr(points, "tolist") else points, "points")
        batch = [self._point(x, f"point {i}") for i, x in enumerate(items, 1)]
        return realization.evaluate(self.affine_maps, self.activation, batch)

    def enclose(self, x: Any, bits: int = 53) -> tuple[arb, ...]:
        """Balls that contain the outputs, each of radius at most 2^-bits."""
        if not isinstance(bits, int) or bits < 0:
            raise Error(f"enclose: bits is {bits!r}, but must be a nonnegative integer")
        return realization.enclosures(self.affine_maps, self.activation, self._point(x), bits)

    def _point(self, x: Any, place: str = "the point") -> list[Entry]:
        point = exact_vector(x if is_collection(x) else [x], place)
        if len(point) != self.inputs:
            raise Error(
                f"{place} has {len(point)} coordinates, but the network has {self.inputs} inputs"
            )
        return point

    def __matmul__(self, other: Network) -> Network:
        from .operations import compose

        return compose(self, other)

    def __eq__(self, other: object) -> bool:
        """The same weights, written alike, and the same activation if there is a hidden layer."""
        return (
            isinstance(other, Network)
            and self.depth == other.depth
            and (self.depth == 1 or self.activation == other.activation)
            and self.affine_maps == other.affine_maps
        )

    def __hash__(self) -> int:
        return hash((self.inputs, self.depth, self.outputs))

    def __repr__(self) -> str:
        widths = [str(self._width(k)) for k in range(min(self.depth, SHOWN_WIDTHS))]
        widths += ["..."] * (self.depth > SHOWN_WIDTHS) + [str(self.outputs)]
        return f"<Network ({', '.join(widths)}), {self.activation}, {self.params:,} parameters>"


def _layer(item: Any, place: str) -> Layer:
    if isinstance(item, Layer):
        return item
    pair = listed(item, place)
    if len(pair) != 2:
        raise Error(f"{place}: expected a (matrix, bias) pair, found {len(pair)} items")
    rows, bias = exact_matrix(pair[0], place), exact_vector(pair[1], f"{place}, bias")
    if len(bias) != len(rows):
        raise Error(f"{place}: the matrix has {len(rows)} rows, but the bias {len(bias)} entries")
    return Layer.from_dense(rows, bias)
