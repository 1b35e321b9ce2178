"""Writing a network as a chain of Gemm nodes and activations, without rounding."""

from __future__ import annotations

from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from ..evaluation.layers import Entry, is_sympy
from ..kernel.errors import Error
from ..networks import RELU, Network
from ..networks.conversions import FLOAT_FORMATS, under_relu
from .onnx_reader import SMOOTH_OPERATORS

OPSETS = {"Gelu": 20, "Swish": 24}
DEFAULT_OPSET = 16
ADVICE = 'save as .json, or ask for rounding with round="float32" or round="float64"'


def expressible(f: Network) -> Network:
    """The same function, with an activation that ONNX has."""
    slopes = f.activation.slopes
    if slopes is None or slopes[0] == 1:
        return f
    return under_relu(f.affine_maps, [slopes] * (f.depth - 1))


def write(f: Network, dtype: str | None) -> bytes:
    """With no dtype given, the narrower one that holds every weight."""
    operator, attributes = _operator(f) if f.depth > 1 else ("", {})
    if dtype is None:
        dtype = "float32" if _first_inexact(f, "float32") is None else "float64"
    if (place := _first_inexact(f, dtype)) is not None:
        raise Error(f"ONNX would round {place}: {ADVICE}")
    nodes, tensors, name = [], [], "x"
    for k, layer in enumerate(f.affine_maps, 1):
        if k > 1:
            nodes.append(helper.make_node(operator, [name], [f"a{k}"], f"a{k}", **attributes))
            name = f"a{k}"
        for label, values in ((f"W{k}", layer.dense()), (f"b{k}", layer.biases)):
            array = np.array(values, dtype=object) / layer.denominator
            tensors.append(numpy_helper.from_array(array.astype(dtype), label))
        output = "y" if k == f.depth else f"z{k}"
        operands = [name, f"W{k}", f"b{k}"]
        nodes.append(helper.make_node("Gemm", operands, [output], f"layer{k}", transB=1))
        name = output
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    source = helper.make_tensor_value_info("x", kind, ["batch", f.inputs])
    target = helper.make_tensor_value_info("y", kind, ["batch", f.outputs])
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, "network", [source], [target], tensors),
        opset_imports=[helper.make_opsetid("", OPSETS.get(operator, DEFAULT_OPSET))],
        producer_name="exactnet",
    )
    return bytes(model.SerializeToString())


def _operator(f: Network) -> tuple[str, dict[str, Any]]:
    if f.activation == RELU:
        return "Relu", {}
    if f.activation.slopes is not None:
        slope = f.activation.slopes[1]
        if not _fits(slope, "float32"):
            raise Error(f"ONNX would round the activation's slope {slope}: {ADVICE}")
        return "LeakyRelu", {"alpha": int(slope.p) / int(slope.q)}
    for operator, name in SMOOTH_OPERATORS.items():
        if name == f.activation.name:
            return operator, {}
    raise Error(f"ONNX has no operator for the activation {f.activation}: save as .json")


def _first_inexact(f: Network, dtype: str) -> str | None:
    for k, layer in enumerate(f.affine_maps, 1):
        for value in map(layer.value, layer.numerators()):
            if not _fits(value, dtype):
                return f"the weight {str(value)[:60]} of layer {k}"
    return None


def _fits(value: Entry, dtype: str) -> bool:
    if is_sympy(value):
        return False
    bits, top = FLOAT_FORMATS[dtype]
    p, q = abs(int(value.p)), int(value.q)
    significant = p.bit_length() - (p & -p).bit_length() + 1
    in_range = q.bit_length() <= top + bits - 1 and p.bit_length() <= top + 1
    return q.bit_count() == 1 and significant <= bits and in_range
