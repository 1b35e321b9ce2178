from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from exactnet.formats import load, save
from exactnet.kernel.errors import Error, LimitError
from exactnet.networks import Network
from exactnet.networks.conversions import nearest_float, rounded
from exactnet.networks.values import exact

SHARED = Path(__file__).parents[3] / "shared" / "networks"
shared = pytest.mark.skipif(not SHARED.exists(), reason="the public network files are absent")
rng = np.random.default_rng(0)


def weights(*shape):
    return (rng.integers(-8, 9, shape) / 4).astype(np.float32)


def model(folder, shape, steps, outputs=None):
    """Each step is (operator, operands, attributes); ... is the result of the step before."""
    nodes, tensors, name = [], [], "x"
    for k, (operator, operands, attributes) in enumerate(steps):
        names = []
        for i, operand in enumerate(operands):
            if operand is ... or isinstance(operand, str):
                names.append(name if operand is ... else operand)
            else:
                names.append(f"c{k}_{i}")
                tensors.append(numpy_helper.from_array(np.asarray(operand), names[-1]))
        nodes.append(helper.make_node(operator, names, [f"t{k}"], f"step{k}", **attributes))
        name = f"t{k}" if name in names else name
    source = helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)
    ends = [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in outputs or [name]]
    graph = helper.make_graph(nodes, "test", [source], ends, tensors)
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model_gen_version(graph, opset_imports=opsets), folder / "m.onnx")
    return folder / "m.onnx"


def assert_agrees_with_runtime(path):
    f = load(path)
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    (source,) = session.get_inputs()
    for _ in range(3):
        x = weights(*[n if isinstance(n, int) else 1 for n in source.shape])
        x = x.astype(np.float64 if "double" in source.type else np.float32)
        (y,) = session.run(None, {source.name: x})
        assert [float(v) for v in f(x.ravel())] == pytest.approx(y.ravel(), rel=1e-4, abs=1e-4)
    return f


@pytest.mark.parametrize("flip_a, flip_b, data_first", list(product([0, 1], repeat=3)))
def test_gemm_with_every_attribute(tmp_path, flip_a, flip_b, data_first):
    a, b = (3, 2) if flip_a else (2, 3), (4, 3) if flip_b else (3, 4)
    factors = [..., weights(*b)] if data_first else [weights(*a), ...]
    attributes = {"transA": flip_a, "transB": flip_b, "alpha": 0.3, "beta": -2.0}
    steps = [("Gemm", [*factors, weights(2, 1) if flip_a else weights(4)], attributes)]
    assert_agrees_with_runtime(model(tmp_path, a if data_first else b, steps))


@pytest.mark.parametrize("data_first", [True, False])
@pytest.mark.parametrize(
    "a, b", list(product([(3,), (2, 3), (2, 1, 3)], [(3,), (3, 3), (2, 3, 4)]))
)
def test_matmul_follows_numpy(tmp_path, a, b, data_first):
    factors = [..., weights(*b)] if data_first else [weights(*a), ...]
    assert_agrees_with_runtime(model(tmp_path, a if data_first else b, [("MatMul", factors, {})]))


def test_rearranging_broadcasting_and_mixed_slopes(tmp_path):
    steps = [
        ("Sub", [weights(3), ...], {}),
        ("Transpose", [...], {"perm": [0, 2, 1]}),
        ("LeakyRelu", [...], {}),
        ("Constant", [], {"value_ints": [0, -1, 3]}),
        ("Reshape", [..., "t3"], {}),
        ("Mul", [weights(2, 2, 1), ...], {}),
        ("Sub", [..., np.float32(0.1)], {}),
        ("Flatten", [...], {"axis": -1}),
        ("Transpose", [weights(2, 3)], {}),
        ("MatMul", [..., "t8"], {}),
        ("Add", [weights(2), ...], {}),
        ("Transpose", [...], {}),
        ("Relu", [...], {}),
        ("Identity", [...], {}),
    ]
    f = assert_agrees_with_runtime(model(tmp_path, ["batch", 2, 3], steps))
    assert f.architecture == (6, 12, 8, 8)


def test_stored_numbers_keep_their_binary_values(tmp_path):
    steps = [("Mul", [..., np.float32(0.1)], {}), ("LeakyRelu", [...], {"alpha": 0.1})]
    assert load(model(tmp_path, [1], steps))([-1]) == (-(Fraction(13421773, 2**27) ** 2),)


@pytest.mark.parametrize(
    "steps, message",
    [
        ([("Softmax", [...], {})], r"'step0' \(Softmax\): this operator is not supported"),
        ([("Relu", [...], {}), ("Add", [..., "x"], {})], "'step1'.*not a chain"),
        ([("Mul", [..., ...], {})], "reads 'x' twice"),
        ([("MatMul", [..., weights(3, 3)], {})], r"cannot multiply the shapes \(1, 2\) and"),
        ([("Add", [..., weights(3)], {})], "'step0'.*shape"),
        ([("Add", [..., np.float32("nan")], {})], "'step0'.*finite"),
        ([("Gemm", [...], {})], "'step0'.*input size"),
        ([("Relu", [...], {"slope": 1})], "attribute: slope"),
        ([("Reshape", [..., [3]], {})], "cannot reshape"),
        ([("Relu", [...], {}), ("Tanh", [...], {})], "'step1'.*one activation"),
    ],
)
def test_refusals_name_the_node(tmp_path, steps, message):
    with pytest.raises(Error, match=message):
        load(model(tmp_path, [1, 2], steps))


def test_malformed_models(tmp_path):
    steps = [("Relu", [...], {}), ("Add", [..., weights(2)], {})]
    with pytest.raises(Error, match="'t0' is not the chain's end"):
        load(model(tmp_path, [2], steps, outputs=["t0"]))
    with pytest.raises(LimitError):
        load(model(tmp_path, [10**9], steps))
    path = model(tmp_path, [2], steps)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(Error, match="cut off"):
        load(path)


def test_external_weights(tmp_path):
    path = model(tmp_path, [1, 2], [("MatMul", [..., weights(2, 3)], {})])
    f = load(path)
    onnx.save(onnx.load(path), path, save_as_external_data=True, size_threshold=0, location="w")
    assert load(path) == f
    (tmp_path / "w").unlink()
    with pytest.raises(Error, match="tensor cannot be read"):
        load(path)


@pytest.mark.parametrize(
    "activation", ["relu", (1, "1/4"), "tanh", "sigmoid", "softplus", "exp", "sin", "gelu", "silu"]
)
def test_round_trip(tmp_path, activation):
    f = Network([(weights(3, 2), weights(3)), (weights(1, 3), weights(1))], activation)
    save(f, tmp_path / "f.onnx")
    onnx.checker.check_model(tmp_path / "f.onnx", full_check=True)
    assert assert_agrees_with_runtime(tmp_path / "f.onnx") == f


def test_other_slopes_are_written_with_relu(tmp_path):
    f = Network([([[1]], [0]), ([[1]], [1])], (2, -3))
    save(f, tmp_path / "f.onnx")
    assert load(tmp_path / "f.onnx").evaluate([[1], [-1]]) == [(3,), (4,)]


def test_rounding_must_be_asked_for(tmp_path):
    path = tmp_path / "f.onnx"
    f = Network([([["1/3"]], [0.1])])
    with pytest.raises(Error, match="would round the weight 1/3 of layer 1"):
        save(f, path)
    assert not path.exists()
    assert save(f, path, round="float64") == load(path) == Network([([[1 / 3]], [0.1])])
    assert save(load(path), path) == load(path)
    assert save(f, path, round=True).layers[0][0] == [[Fraction(11184811, 2**25)]]
    with pytest.raises(Error, match="too large for float32"):
        save(Network([([[2**128]], [0])]), path, round=True)


@given(st.floats(-3e38, 3e38), st.fractions(), st.integers(-1100, 900))
def test_rounding_agrees_with_hardware(x, ratio, exponent):
    assert nearest_float(exact(x), "float32") == exact(np.float32(x))
    ratio = ratio % 1000 * Fraction(2) ** exponent
    assert nearest_float(exact(ratio), "float64") == exact(float(ratio))


@shared
@pytest.mark.parametrize(
    "path", sorted(SHARED.glob("*.onnx")), ids=lambda p: getattr(p, "stem", "")
)
def test_public_files(path):
    if "mandal" in path.name:
        with pytest.raises(Error, match="not a chain"):
            load(path)
    else:
        assert_agrees_with_runtime(path)


@shared
def test_public_nnet_files():
    assert load(SHARED / "fc_2-2-3.nnet") == load(SHARED / "fc_2-2-3.onnx")
    assert load(SHARED / "ACASXU_run2a_1_1_tiny.nnet").params == 60
    acas = SHARED / "ACASXU_experimental_v2a_1_1.nnet"
    assert float(load(acas)([0] * 5)[0]) == -0.021198862641387452
    assert float(load(acas.with_suffix(".onnx"))([0] * 5)[0]) == -0.021198862138721058


def test_a_result_rounds_itself_or_nothing_is_written(tmp_path):
    class Result(NamedTuple):
        network: Network

        def rounded(self, dtype):
            if dtype == "float32":
                raise Error("the bound would pass eps")
            return Result(rounded(self.network, dtype))

    result, path = Result(Network([([["1/3"]], [0])])), tmp_path / "f.onnx"
    with pytest.raises(Error, match="would pass eps"):
        save(result, path, round="float32")
    assert not path.exists()
    assert save(result, path, round="float64").network == load(path) != result.network
