"""The values of terms that are not numbers or truth values, and when two of them are equal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flint import fmpq

from .layers import Layer, is_sympy
from .reals import Number, OutsideDomain, Real, Undecided, compare, exact, to_sympy

Value = Any


class Vec(tuple[Number, ...]):
    __slots__ = ()


class Record(tuple[Value, ...]):
    __slots__ = ()


class Net:
    """Layers that fit together. It is hashed by identity, which builds no weights."""

    __slots__ = ("depth", "layers")

    def __init__(self, layers: Iterable[Layer]) -> None:
        self.layers = tuple(layers)
        self.depth = len(self.layers)

    def width(self, k: int) -> int:
        if not 0 <= k <= self.depth:
            raise OutsideDomain(f"the network has no width {k}")
        return self.layers[k - 1].rows if k else self.layers[0].cols

    def layer(self, k: int) -> Layer:
        if not 1 <= k <= self.depth:
            raise OutsideDomain(f"the network has no layer {k}")
        return self.layers[k - 1]

    @property
    def architecture(self) -> tuple[int, ...]:
        return (self.layers[0].cols, *[layer.rows for layer in self.layers])

    def __repr__(self) -> str:
        return f"<Net {self.architecture}>"


class Family:
    """A function that is known on 1..len(items) alone."""

    __slots__ = ("items",)

    def __init__(self, items: Sequence[Value]) -> None:
        self.items = items

    def __call__(self, index: int) -> Value:
        if not 1 <= index <= len(self.items):
            raise OutsideDomain(f"the family has no member {index}")
        return self.items[index - 1]


def curried(function: Callable[[tuple[Value, ...]], Value], count: int, *given: Value) -> Value:
    """`function` of a tuple of `count` arguments, taking them one at a time."""
    if len(given) == count:
        return function(given)
    return lambda value: curried(function, count, *given, value)


def accepted(value: Any) -> Value:
    """What a caller passed, as a value."""
    if type(value) in (list, tuple):
        return Family([accepted(item) for item in value])
    if type(value) is Vec:
        return Vec(map(exact, value))
    is_number = is_sympy(value) or (type(value) is not bool and hasattr(value, "numerator"))
    return exact(value) if is_number else value


def as_entry(x: Number) -> Any:
    """A number as layers store it."""
    return to_sympy(x) if type(x) is Real else x


def equal(x: Value, y: Value) -> bool:
    if x is y:
        return True
    if type(x) in (int, fmpq, Real):
        return compare(x, y) == 0
    if isinstance(x, bool):
        return False
    if isinstance(x, tuple):
        return len(x) == len(y) and all(map(equal, x, y))
    if isinstance(x, Layer):
        return (x.rows, x.cols) == (y.rows, y.cols) and _equal_entries(x, y)
    if callable(x):
        raise Undecided("cannot compare two functions at every argument")
    return x.depth == y.depth and all(equal(x.layer(k), y.layer(k)) for k in range(1, x.depth + 1))


def _equal_entries(x: Layer, y: Layer) -> bool:
    if x.rational and y.rational:
        return x == y
    return all(
        equal(exact(x.bias(i)), exact(y.bias(i)))
        and all(
            equal(exact(x.weight(i, j)), exact(y.weight(i, j)))
            for j in {*x.weights[i], *y.weights[i]}
        )
        for i in range(x.rows)
    )
