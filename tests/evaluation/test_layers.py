"""The fast forms of layers agree with the prelude's definitions, run step by step."""

import pickle
from dataclasses import replace

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from network_strategies import pairs, sizes, vectors

from exactnet.evaluation import layers
from exactnet.evaluation.interpreter import call
from exactnet.evaluation.layers import Deferred, Layer, block_diagonal, fuse
from exactnet.evaluation.primitives import FAST_FORMS
from exactnet.evaluation.values import Vec, equal
from exactnet.kernel.errors import Error, LimitError
from exactnet.kernel.terms import make, transform
from exactnet.language import builtin


def literal(constant):
    """A copy under another name, for which no fast form stands in, here or in what it calls."""
    if constant.value.name not in FAST_FORMS:
        return constant
    body = transform(constant.value.body, lambda t, _: literal(t) if t.op == "const" else None)
    return make("const", (), replace(constant.value, name="literal", body=body))


def agree(name, *args):
    return equal(call(name, *args), call(literal(builtin(name)), *args))


@st.composite
def some_layers(draw, rows=None, cols=None):
    matrix, bias = draw(pairs(rows or draw(sizes), cols or draw(sizes)))
    if draw(st.integers(0, 4)) == 0:
        matrix[0][0] += sympy.sqrt(2)
    return Layer.from_dense(matrix, bias)


@given(st.data(), sizes)
def test_fuse(data, middle):
    assert agree("fuse", data.draw(some_layers(cols=middle)), data.draw(some_layers(rows=middle)))


@given(st.lists(some_layers(), min_size=1, max_size=3))
def test_block_diagonal(blocks):
    assert agree("block_diagonal", len(blocks), blocks)
    assert agree("block", blocks[0], blocks[-1])


@given(st.data(), some_layers())
def test_application_and_measures(data, layer):
    assert agree("apply", layer, Vec(data.draw(vectors(layer.cols))))
    assert agree("layer_nonzeros", layer)
    assert agree("layer_max_weight", layer)


@given(sizes, sizes)
def test_copies_and_sums(d, n):
    assert agree("copy_net", d, n)
    assert agree("sum_net", d, n)


def test_cancelled_entries_are_not_stored():
    root = sympy.sqrt(2)
    outer = Layer.from_dense([[root + 1, -1]], [0])
    fused = fuse(outer, Layer.from_dense([[root - 1], [1]], [0, 0]))
    assert fused == Layer.from_dense([[0]], [0])


def test_a_long_chain_of_deferred_layers():
    step = block_diagonal([Layer.from_dense([[1]], [1])] * 21)
    chain = step
    for _ in range(1999):
        chain = fuse(step, chain)
    assert isinstance(chain, Deferred)
    assert pickle.loads(pickle.dumps(chain)).apply([0] * 21) == [2000] * 21


def test_sizes_are_free_and_weights_are_limited():
    huge = layers.tiled_identity(10**9, 2, 1)
    assert block_diagonal([huge, huge]).rows == 4 * 10**9
    with pytest.raises(LimitError):
        huge.nonzeros()
    with pytest.raises(Error, match="1000000000 columns"):
        fuse(huge, huge)


@given(st.data(), st.lists(st.tuples(sizes, st.integers(1, 9)), min_size=1, max_size=3))
def test_fusing_runs_of_blocks(data, runs):
    others = data.draw(st.sampled_from([runs, runs[::-1], [(1, sum(n * k for n, k in runs))]]))
    outer = block_diagonal(a for n, k in runs for a in [data.draw(some_layers(cols=n))] * k)
    inner = block_diagonal(a for n, k in others for a in [data.draw(some_layers(rows=n))] * k)
    plain = [Layer(a.cols, a.weights, a.biases, a.denominator) for a in (outer, inner)]
    assert fuse(outer, inner) == fuse(*plain)
