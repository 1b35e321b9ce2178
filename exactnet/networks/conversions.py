"""Changes of representation: weights to floats, and generalized ReLUs to the plain one."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from flint import ctx, fmpq

from ..evaluation.layers import Entry, Layer, block_diagonal, fuse, is_sympy
from ..kernel.errors import Error
from .activations import RELU, generalized_relu
from .formulas import enclose
from .network import Network
from .values import exact, public

# The bits of the significand, and the largest exponent.
FLOAT_FORMATS = {"float32": (24, 127), "float64": (53, 1023)}


def nearest_float(value: Entry, dtype: str) -> fmpq:
    """The nearest number of that format; of two, the even one."""
    bits, top = FLOAT_FORMATS[dtype]
    if is_sympy(value):
        with ctx.workprec(4 * top):
            ball = enclose(value)
        if not ball.is_finite() or ball.abs_upper() > 2 ** (top + 1):
            raise Error(f"the weight {value} does not fit {dtype}")
        digits, exponent = ball.mid().man_exp()
        value = fmpq(digits) * fmpq(2) ** max(int(exponent), -20 * top)
    size = abs(value)
    exponent = size.p.bit_length() - size.q.bit_length()
    exponent -= size < fmpq(2) ** exponent
    step = Fraction(2) ** (max(exponent, 1 - top) - bits + 1)
    nearest = round(public(value) / step) * step
    if abs(nearest) >= 2 ** (top + 1):
        raise Error(f"a weight of about 2^{exponent} is too large for {dtype}")
    return fmpq(nearest.numerator, nearest.denominator)


def rounded(f: Network, dtype: str) -> Network:
    """Each weight becomes its nearest float. A slope becomes a float32, as ONNX stores it."""
    if dtype not in FLOAT_FORMATS:
        raise Error(f"cannot round to {dtype!r}: use {' or '.join(FLOAT_FORMATS)}")
    layers = []
    for layer in f.affine_maps:
        near = {w: nearest_float(layer.value(w), dtype) for w in {0, *layer.numerators()}}
        rows = [{j: near[w] for j, w in row.items()} for row in layer.weights]
        layers.append(Layer.from_sparse(layer.cols, rows, [near[b] for b in layer.biases]))
    if f.activation.slopes is None:
        return Network(layers, f.activation)
    slopes = [nearest_float(exact(slope), "float32") for slope in f.activation.slopes]
    return Network(layers, generalized_relu(*slopes))


def under_relu(layers: Sequence[Layer], slopes: Sequence[tuple[Entry, Entry]]) -> Network:
    """The ReLU network for these layers with these slopes between them.

    A neuron with slopes (r, s) becomes two: r relu(x) - s relu(-x).
    """
    result = list(layers)
    for k, (r, s) in enumerate(slopes):
        if (r, s) != RELU.slopes:
            split = Layer.from_dense([[1], [-1]], [0, 0])
            merge = Layer.from_dense([[r, -s]], [0])
            result[k] = fuse(block_diagonal([split] * layers[k].rows), result[k])
            result[k + 1] = fuse(result[k + 1], block_diagonal([merge] * layers[k].rows))
    return Network(result)
