"""What the prelude's primitives mean, and fast forms of its definitions of numbers and layers.

Each takes its constant's arguments, with families written out, and may assume its `requires`.
"""

from collections.abc import Callable
from functools import reduce

from . import layers, reals
from .layers import Layer
from .reals import Number, exact, integer, sign
from .values import Family, Net, Value, Vec, as_entry


def _affine(m: int, n: int, weight: Value, bias: Value) -> Layer:
    def build() -> Layer:
        layers.check_size(m * n)
        columns = range(1, n + 1)
        rows = [weight(i) for i in range(1, m + 1)]
        entries = [{j - 1: as_entry(row(j)) for j in columns} for row in rows]
        return Layer.from_sparse(n, entries, [as_entry(bias(i)) for i in range(1, m + 1)])

    return layers.defer(integer(m), integer(n), build)


def _weight(layer: Layer, i: int, j: int) -> Number:
    i, j = integer(i), integer(j)
    inside = 1 <= i <= layer.rows and 1 <= j <= layer.cols
    return exact(layer.weight(i - 1, j - 1)) if inside else 0


def _bias(layer: Layer, i: int) -> Number:
    return exact(layer.bias(i - 1)) if 1 <= integer(i) <= layer.rows else 0


def _apply(layer: Layer, x: Vec) -> Vec:
    padded = [*x, *[0] * (layer.cols - len(x))]
    if layer.rational and reals.Real not in map(type, x):
        return Vec(layer.apply(padded))
    return Vec(
        reals.total([exact(layer.value(w)) * padded[j] for j, w in row.items()]) + _bias(layer, i)
        for i, row in enumerate(layer.weights, 1)
    )


def _nonzeros(layer: Layer) -> int:
    if layer.rational:
        return layer.nonzeros()
    return sum(sign(exact(entry)) != 0 for entry in layer.numerators())


def _max_weight(layer: Layer) -> Number:
    if layer.rational:
        return layer.max_weight()
    return reduce(reals.maximum, [reals.absolute(exact(w)) for w in layer.numerators()], 0)


def _refitted(_: int, family: Family) -> Net:
    if not family.items:
        raise reals.OutsideDomain("a network needs a layer")
    fitted = list(family.items[:1])
    for old in family.items[1:]:
        cols = range(1, fitted[-1].rows + 1)
        rows = [[as_entry(_weight(old, i + 1, j)) for j in cols] for i in range(old.rows)]
        fitted.append(Layer.from_dense(rows, [old.bias(i) for i in range(old.rows)]))
    return Net(fitted)


PRIMITIVES: dict[str, Callable[..., Value]] = {
    "vector": lambda _, family: Vec(family.items),
    "dim": len,
    "entry": lambda x, i: x[i - 1] if 1 <= integer(i) <= len(x) else 0,
    "affine": _affine,
    "rows": lambda layer: layer.rows,
    "cols": lambda layer: layer.cols,
    "weight": _weight,
    "bias": _bias,
    "network": lambda _, family: Net(family.items),
    "depth": lambda f: f.depth,
    "width": lambda f, k: f.width(integer(k)),
    "layer": lambda f, k: f.layer(integer(k)),
    "erf": reals.erf,
}

# The values that the prelude fixes where `requires` fails.
OUTSIDE_DOMAIN: dict[str, Callable[..., Value]] = {"width": lambda *_: 1, "network": _refitted}

FAST_FORMS: dict[str, Callable[..., Value]] = {
    "factorial": reals.factorial,
    "binomial": reals.binomial,
    "apply": _apply,
    "fuse": layers.fuse,
    "block": lambda *blocks: layers.block_diagonal(blocks),
    "block_diagonal": lambda _, family: layers.block_diagonal(family.items),
    "layer_nonzeros": _nonzeros,
    "layer_max_weight": _max_weight,
    "copy_net": lambda d, n: Net([layers.tiled_identity(integer(d), integer(n), 1)]),
    "sum_net": lambda d, n: Net([layers.tiled_identity(integer(d), 1, integer(n))]),
}
