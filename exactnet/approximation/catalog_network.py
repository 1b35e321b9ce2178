"""Catalog networks (Section III), and the quantities by which Section V measures them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple, TypeVar

from flint import fmpq

from ..evaluation import reals
from ..evaluation.interpreter import evaluate
from ..evaluation.layers import Layer
from ..geometry.intervals import NOUGHT, UNIT
from ..geometry.targets import input_variables
from ..kernel.errors import Error
from ..kernel.terms import Term, make, number, replace
from ..networks import Network
from ..networks.values import exact_vector, is_collection, listed, public
from .catalogs import Catalog
from .curves import scaled
from .dyadic import above, fraction
from .functions import CatalogFunction
from .norms import operator_norm, vector_norm

X = TypeVar("X")


class CatalogLayer(NamedTuple):
    affine: Layer
    functions: tuple[CatalogFunction, ...]

    @property
    def outputs(self) -> int:
        return sum(f.outputs for f in self.functions)

    @property
    def L(self) -> fmpq:
        return max(f.L for f in self.functions)

    def apply(self, x: Sequence[X], call: Callable[[Term, dict[Term, X]], X]) -> list[X]:
        """The functions side by side; `call` gives a formula's value."""
        rest, outputs = iter(x), []
        for f in self.functions:
            given = dict(zip(input_variables(f.inputs), islice(rest, f.inputs), strict=True))
            outputs += [call(formula, given) for formula in f.formulas]
        return outputs


class CatalogNetwork:
    """`layers` holds triples (V, b, functions), where a function is a member or its name.

    B, T, T_star and Lip are certified upper bounds, and exact where the norms are rational.
    """

    def __init__(self, layers: Any, catalog: Catalog, norm: str = "euclidean") -> None:
        if norm not in ("euclidean", "sup"):
            raise Error(f'the norm must be "euclidean" or "sup", but is {norm!r}')
        self.catalog, self.euclidean = catalog, norm == "euclidean"
        self.layers: list[CatalogLayer] = []
        for k, item in enumerate(listed(layers, "layers"), 1):
            try:
                self.layers.append(self._layer(item))
            except Error as error:
                raise type(error)(f"layer {k}: {error}") from None
        if not self.layers:
            raise Error("a catalog network needs at least one layer")
        self.inputs, self.outputs = self.layers[0].affine.cols, self.layers[-1].outputs

    def _layer(self, item: Any) -> CatalogLayer:
        if not isinstance(item, CatalogLayer):
            if len(parts := listed(item, "the layer")) != 3:
                raise Error(f"expected (V, b, functions), found {len(parts)} items")
            names = listed(parts[2], "functions") if is_collection(parts[2]) else [parts[2]]
            affine = Network([parts[:2]]).affine_maps[0]
            item = CatalogLayer(affine, tuple(self.catalog[name] for name in names))
        affine, taken = item.affine, sum(f.inputs for f in item.functions)
        if not affine.rational:
            raise Error("the weights must be rational")
        if taken != affine.rows:
            raise Error(f"the functions take {taken} inputs, but V has {affine.rows} rows")
        if self.layers and affine.cols != (given := self.layers[-1].outputs):
            raise Error(f"V has {affine.cols} columns, but the layer before has {given} outputs")
        return CatalogLayer(affine, item.functions)

    @property
    def D(self) -> int:
        return len(self.layers)

    @property
    def W(self) -> int:
        return max(self.inputs, *[max(layer.affine.rows, layer.outputs) for layer in self.layers])

    @cached_property
    def B(self) -> Fraction:
        biases = [map(A.bias, range(A.rows)) for A, _ in self.layers]
        return fraction(max(UNIT, *[vector_norm(bias, self.euclidean) for bias in biases]))

    @property
    def T(self) -> Fraction:
        return fraction(self._truncated[-1])

    @property
    def T_star(self) -> Fraction:
        """The largest T among the truncations, which a decaying weight needs."""
        return fraction(max(self._truncated))

    @property
    def Lip(self) -> Fraction:
        *_, product = accumulate(self.gains, lambda a, b: above(a * b))
        return fraction(product)

    @cached_property
    def norms(self) -> list[fmpq]:
        return [operator_norm(layer.affine, self.euclidean) for layer in self.layers]

    @property
    def gains(self) -> list[fmpq]:
        return [layer.L * norm for layer, norm in zip(self.layers, self.norms, strict=True)]

    @cached_property
    def _truncated(self) -> list[fmpq]:
        """T of the first 1, 2, ... layers."""
        found = []
        plain, led = UNIT, NOUGHT  # the largest product of the latest gains; with an L in front
        for layer, norm in zip(self.layers, self.norms, strict=True):
            found.append(max(UNIT, norm * max(max(UNIT, layer.L) * plain, led)))
            gain = layer.L * norm
            plain, led = max(UNIT, above(plain * gain)), max(layer.L, above(led * gain))
        return found

    def __call__(self, x: Any) -> tuple[Any, ...]:
        """The realization: Fractions where rational, else sympy expressions."""
        *_, last = self._arguments(x)
        return tuple(public(reals.to_sympy(y)) for y in self.layers[-1].apply(last, evaluate))

    def in_domain(self, x: Any) -> bool:
        """Whether x lies in Dom, where each function's argument lies in its set Q."""
        return all(
            (lo is None or reals.compare(y, lo) >= 0) and (hi is None or reals.compare(y, hi) <= 0)
            for layer, values in zip(self.layers, self._arguments(x), strict=True)
            for y, (lo, hi) in zip(values, [s for f in layer.functions for s in f.Q], strict=True)
        )

    def _arguments(self, x: Any) -> Iterator[list[Any]]:
        point = exact_vector(x if is_collection(x) else [x], "the point")
        if len(point) != self.inputs:
            raise Error(
                f"the point has {len(point)} coordinates, but there are {self.inputs} inputs"
            )
        values = list(map(reals.exact, point))
        for k, (A, _) in enumerate(self.layers):
            values = self.layers[k - 1].apply(values, evaluate) if k else values
            products = [
                [reals.product([A.value(w), values[j]]) for j, w in row.items()]
                for row in A.weights
            ]
            values = [reals.total([A.bias(i), *row]) for i, row in enumerate(products)]
            yield values

    def formulas(self) -> list[Term]:
        """The realization, in x1, x2, ..."""
        values = input_variables(self.inputs)
        for layer in self.layers:
            A, sums = layer.affine, []
            for i, row in enumerate(A.weights):
                parts = [scaled(A.value(w), values[j]) for j, w in row.items()]
                parts += [number(A.bias(i))] if A.bias(i) or not parts else []
                sums.append(parts[0] if len(parts) == 1 else make("add", parts))
            values = layer.apply(sums, replace)
        return values

    def __repr__(self) -> str:
        return f"<CatalogNetwork, depth {self.D}, width {self.W}>"
