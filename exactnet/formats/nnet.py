"""Reading the .nnet text format. Its decimals keep their exact values."""

from __future__ import annotations

from itertools import pairwise

from flint import fmpq

from ..evaluation.layers import Layer, check_size, fuse
from ..kernel.errors import Error
from ..networks import Network
from ..networks.values import DECIMAL, exact


class _Lines:
    """The lines that hold data, each a list of numbers between commas."""

    def __init__(self, text: str) -> None:
        lines = enumerate(map(str.strip, text.split("\n")), 1)
        self.rest = ((n, line) for n, line in lines if line and not line.startswith("//"))
        self.place = "line 1"

    def numbers(self, what: str, count: int | None = None) -> list[fmpq]:
        number, line = next(self.rest, (0, ""))
        if not line:
            raise Error(f"the file ends before {what}")
        self.place = f"line {number}"
        fields = [field.strip() for field in line.rstrip(", \t").split(",")]
        for field in fields:
            if not DECIMAL.fullmatch(field):
                raise Error(f"{self.place}: expected a number in {what}, found {field[:30]!r}")
        if count not in (None, len(fields)):
            raise Error(f"{self.place}: expected {count} numbers in {what}, found {len(fields)}")
        return [exact(field, self.place) for field in fields]

    def sizes(self, what: str, count: int) -> list[int]:
        values = self.numbers(what, count)
        if not all(value.q == 1 and value >= 1 for value in values):
            raise Error(f"{self.place}: expected positive integers in {what}")
        check_size(int(sum(values, fmpq(0)).p))
        return [int(value.p) for value in values]


def read(text: str, normalize: bool) -> Network:
    lines = _Lines(text)
    depth, inputs, outputs, _ = lines.sizes("the header", 4)
    widths = lines.sizes("the layer sizes", depth + 1)
    if (widths[0], widths[-1]) != (inputs, outputs):
        raise Error(
            f"{lines.place}: the layer sizes run from {widths[0]} to {widths[-1]}, "
            f"but the header has {inputs} inputs and {outputs} outputs"
        )
    for unused in ("the symmetry flag", "the input minima", "the input maxima"):
        lines.numbers(unused)
    means, ranges = lines.numbers("the means"), lines.numbers("the ranges")
    layers = []
    for k, (cols, rows) in enumerate(pairwise(widths), 1):
        matrix = [lines.numbers(f"row {i + 1} of layer {k}", cols) for i in range(rows)]
        bias = [lines.numbers(f"bias {i + 1} of layer {k}", 1)[0] for i in range(rows)]
        layers.append(Layer.from_dense(matrix, bias))
    for number, _line in lines.rest:
        raise Error(f"line {number}: there is more after the last layer")
    if normalize:
        if min(len(means), len(ranges)) <= inputs or 0 in ranges[:inputs]:
            raise Error(f"normalizing needs {inputs + 1} means and {inputs + 1} nonzero ranges")
        gains = [{i: 1 / ranges[i]} for i in range(inputs)]
        shifts = [-means[i] / ranges[i] for i in range(inputs)]
        layers[0] = fuse(layers[0], Layer.from_sparse(inputs, gains, shifts))
        gains = [{i: ranges[-1]} for i in range(outputs)]
        layers[-1] = fuse(Layer.from_sparse(outputs, gains, [means[-1]] * outputs), layers[-1])
    return Network(layers)
