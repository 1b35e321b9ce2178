"""Reading a chain of ONNX operators, with each stored number at its exact value."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto

from ..evaluation.layers import Layer, check_size, fuse, tiled_identity
from ..kernel.errors import Error
from ..networks import RELU, Activation, Network, activation, generalized_relu
from ..networks.conversions import under_relu
from ..networks.values import exact, exact_vector, located

Array = NDArray[Any]

SMOOTH_OPERATORS = {
    **{name: name.lower() for name in ("Exp", "Tanh", "Sigmoid", "Softplus", "Gelu", "Sin")},
    "Swish": "silu",
}
REARRANGEMENTS = ("Identity", "Flatten", "Reshape", "Transpose")
ARITHMETIC = ("Gemm", "MatMul", "Add", "Sub", "Mul")
OPERATORS = ("Constant", *REARRANGEMENTS, *ARITHMETIC, "Relu", "LeakyRelu", *SMOOTH_OPERATORS)
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
# What onnx and numpy raise for a malformed tensor, node or shape.
MALFORMED = (onnx.checker.ValidationError, ValueError, TypeError, KeyError, OSError)


def read(data: bytes, folder: str) -> Network:
    """`folder` is where any external weights are."""
    try:
        model = onnx.load_model_from_string(data)
    except Exception as error:  # protobuf's DecodeError, which onnx does not export
        raise Error(f"not an ONNX model, or cut off: {error}") from None
    graph = model.graph
    try:
        onnx.load_external_data_for_model(model, folder)
        constants = {tensor.name: _array(tensor) for tensor in graph.initializer}
    except MALFORMED as error:
        raise Error(f"a stored tensor cannot be read: {_first_line(error)}") from None
    inputs = [value for value in graph.input if value.name not in constants]
    for kind, values in (("inputs", inputs), ("outputs", graph.output)):
        if len(values) != 1:
            names = [value.name for value in values]
            raise Error(f"the model is not a chain: it has {len(names)} {kind}, {names}")
    context = onnx.checker.C.CheckerContext()
    context.ir_version = onnx.IR_VERSION
    versions = [item.version for item in model.opset_import if item.domain in ("", "ai.onnx")]
    context.opset_imports = {"": min(max(versions, default=1), onnx.defs.onnx_opset_version())}
    chain = _Chain(inputs[0], constants)
    for position, node in enumerate(graph.node, 1):
        try:
            if node.domain not in ("", "ai.onnx") or node.op_type not in OPERATORS:
                raise Error(f"this operator is not supported; these are: {', '.join(OPERATORS)}")
            node.domain = ""
            onnx.checker.check_node(node, context)
            chain.follow(node)
        except (Error, *MALFORMED) as error:
            name = repr(node.name) if node.name else position
            operator = repr(f"{node.domain}.{node.op_type}".lstrip("."))[1:-1]
            cause = error if isinstance(error, Error) else Error(_first_line(error))
            raise located(cause, f"node {name} ({operator})") from None
    if graph.output[0].name != chain.name:
        raise Error(f"the output {graph.output[0].name!r} is not the chain's end, {chain.name!r}")
    return chain.network()


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def _array(tensor: TensorProto) -> Array:
    check_size(prod(tensor.dims))
    array = onnx.numpy_helper.to_array(tensor)
    return array.astype(np.float64) if tensor.data_type in FLOATS else array


def _exact(array: Array, factor: float = 1) -> Array:
    check_size(array.size)
    values = exact_vector(array.ravel(), "a constant")
    result = np.array(values, dtype=object).reshape(array.shape)
    return result if factor == 1 else np.asarray(result * exact(factor), dtype=object)


class _Chain:
    """The tensor `name`, as an affine function of the last activation's outputs.

    `rows` has the tensor's shape, and says which row of `layer` computes each entry.
    """

    def __init__(self, source: onnx.ValueInfoProto, constants: dict[str, Array]) -> None:
        tensor = source.type.tensor_type
        if tensor.elem_type not in FLOATS or not tensor.HasField("shape"):
            raise Error(f"the input {source.name!r} is not a float tensor with a stated shape")
        sizes = [dim.dim_value for dim in tensor.shape.dim]
        if sum(size < 1 for size in sizes) > 1:
            raise Error(f"the input {source.name!r} has open dimensions besides the batch")
        self.name, self.constants = source.name, constants
        self.layers: list[Layer] = []
        self.activations: list[Activation] = []
        self.restart([max(size, 1) for size in sizes])

    def restart(self, shape: Any) -> None:
        check_size(size := prod(shape))
        self.layer = tiled_identity(size, 1, 1)
        self.rows: Array = np.arange(size).reshape(shape)

    def follow(self, node: onnx.NodeProto) -> None:
        op, output = node.op_type, node.output[0]
        options = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
        names = [name for name in node.input if name]
        if output in self.constants:
            raise Error(f"its output {output!r} is already defined")
        for name in names:
            if name != self.name and name not in self.constants:
                raise Error(f"the model is not a chain: it reads {name!r}, after {self.name!r}")
        if names.count(self.name) > 1:
            raise Error(f"the model is not a chain: it reads {self.name!r} twice")
        operands = [self.constants.get(name) for name in names]
        if op == "Constant":
            self.constants[output] = _constant(options)
            return
        if self.name not in names:
            if op not in REARRANGEMENTS:
                raise Error("arithmetic on constants alone is not supported")
            self.constants[output] = _rearranged(op, options, *operands)
            return
        if op in REARRANGEMENTS and operands[0] is None:
            self.rows = _rearranged(op, options, self.rows, *operands[1:])
        elif op in ARITHMETIC:
            self.compute(op, options, operands)
        elif len(operands) == 1:
            self.activate(_activation(op, options))
        else:
            raise Error("the new shape is not a constant")
        self.name = output

    def compute(self, op: str, options: dict[str, Any], operands: list[Any]) -> None:
        first, second, *rest = operands
        if first is not None and second is not None:
            raise Error("the data is Gemm's third operand, but must be one of the factors")
        on_left = first is None
        constant = second if on_left else first
        if "axis" in options:
            raise Error("broadcasting along an axis, from before opset 7, is not supported")
        if op == "Gemm":
            if (self.rows.ndim, constant.ndim) != (2, 2):
                raise Error(f"expected matrices, found {self.rows.shape} and {constant.shape}")
            flips = options.get("transA"), options.get("transB")
            self.rows = self.rows.T if flips[not on_left] else self.rows
            constant = constant.T if flips[on_left] else constant
            self.multiply(_exact(constant, options.get("alpha", 1)), on_left)
            for bias in rest:
                bias = np.broadcast_to(bias, self.rows.shape)
                self.entrywise(1, _exact(bias, options.get("beta", 1)))
        elif op == "MatMul":
            self.multiply(_exact(constant), on_left)
        elif op == "Mul":
            self.entrywise(_exact(constant), 0)
        elif op == "Sub" and on_left:
            self.entrywise(1, _exact(constant, -1))
        else:
            self.entrywise(-1 if op == "Sub" else 1, _exact(constant))

    def entrywise(self, gain: Any, shift: Any) -> None:
        rows, gains, shifts = np.broadcast_arrays(self.rows, gain, shift)
        check_size(rows.size)
        pairs = zip(rows.ravel().tolist(), gains.ravel().tolist(), strict=True)
        self.then([{j: w} for j, w in pairs], shifts.ravel().tolist(), rows.shape)

    def multiply(self, weights: Array, on_left: bool) -> None:
        """numpy's matmul, which ONNX follows, with the data on the left or the right."""
        a, b = (self.rows, weights) if on_left else (weights, self.rows)
        if not a.ndim or not b.ndim or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
            raise Error(f"cannot multiply the shapes {a.shape} and {b.shape}")
        if a.ndim > 1 and b.ndim > 1:
            a, b = a[..., None, :], b.swapaxes(-1, -2)[..., None, :, :]
        elif b.ndim > 1:
            b = b.swapaxes(-1, -2)
        rows, factors = np.broadcast_arrays(*((a, b) if on_left else (b, a)))
        check_size(rows.size)
        lines = [array.reshape(-1, rows.shape[-1]).tolist() for array in (rows, factors)]
        matrix = [dict(zip(*line, strict=True)) for line in zip(*lines, strict=True)]
        self.then(matrix, [0] * len(matrix), rows.shape[:-1])

    def then(self, matrix: list[dict[int, Any]], bias: list[Any], shape: Any) -> None:
        self.layer = fuse(Layer.from_sparse(self.layer.rows, matrix, bias), self.layer)
        self.rows = np.arange(len(matrix)).reshape(shape)

    def close_layer(self) -> None:
        order, layer = self.rows.ravel().tolist(), self.layer
        weights, biases = [layer.weights[i] for i in order], [layer.biases[i] for i in order]
        self.layers.append(Layer(layer.cols, weights, biases, layer.denominator))

    def activate(self, function: Activation) -> None:
        first = self.activations[0] if self.activations else function
        if function != first and None in (function.slopes, first.slopes):
            raise Error(f"a network has one activation, but this is {function}, after {first}")
        self.close_layer()
        self.activations.append(function)
        self.restart(self.rows.shape)

    def network(self) -> Network:
        self.close_layer()
        if len(set(self.activations)) > 1:
            return under_relu(self.layers, [a.slopes for a in self.activations if a.slopes])
        return Network(self.layers, self.activations[0] if self.activations else RELU)


def _constant(options: dict[str, Any]) -> Array:
    if len(options) != 1 or options.keys() & {"sparse_value", "value_string", "value_strings"}:
        raise Error("expected one dense numeric value")
    (value,) = options.values()
    return _array(value) if isinstance(value, TensorProto) else np.array(value)


def _rearranged(op: str, options: dict[str, Any], array: Any, shape: Any = None) -> Array:
    result: Array = array
    if op == "Transpose":
        result = array.transpose(options.get("perm"))
    elif op == "Flatten":
        axis = options.get("axis", 1)
        if abs(axis) > array.ndim:
            raise Error(f"the axis is {axis}, but the tensor's rank is {array.ndim}")
        result = array.reshape(prod(array.shape[:axis]), prod(array.shape[axis:]))
    elif op == "Reshape":
        sizes = list(options["shape"] if shape is None else shape.tolist())
        if min(sizes, default=0) < -1 or 0 in sizes[array.ndim :]:
            raise Error(f"cannot reshape {array.shape} to {sizes}")
        if not options.get("allowzero"):
            sizes = [size or array.shape[i] for i, size in enumerate(sizes)]
        result = array.reshape(sizes)
    return result


def _activation(op: str, options: dict[str, Any]) -> Activation:
    if op == "Relu":
        return RELU
    if op == "LeakyRelu":
        return generalized_relu(1, options.get("alpha", np.float32(0.01)))
    if options.get("approximate", b"none") != b"none" or options.get("alpha", 1) != 1:
        raise Error(f"only the default attributes are supported, not {options}")
    return activation(SMOOTH_OPERATORS[op])
