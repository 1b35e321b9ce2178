from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from network_strategies import networks, numbers, realize, vectors

from exactnet.kernel.errors import Error
from exactnet.networks import Network, activation, limbs
from exactnet.networks.realization import over_one_denominator
from exactnet.networks.values import exact

ONE = ([[1]], [0])
REFERENCES = {
    "exp": mpmath.exp,
    "tanh": mpmath.tanh,
    "sigmoid": mpmath.sigmoid,
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "silu": lambda x: x * mpmath.sigmoid(x),
    "gelu": lambda x: x * mpmath.ncdf(x),
    "sin": mpmath.sin,
    "t^2/(1 + t^2)": lambda x: x**2 / (1 + x**2),
}


@given(st.data(), networks(), numbers, numbers)
def test_evaluation_agrees_with_plain_fractions(data, f, r, s):
    x = data.draw(vectors(f.inputs))
    assert f(x) == realize(f.layers, x)
    assert f.with_activation((r, s))(x) == realize(f.layers, x, lambda v: v * (r if v > 0 else s))


@given(st.randoms(use_true_random=False), st.integers(1, 130), numbers, numbers)
def test_limbs_are_exact_at_their_edges(random, bits, r, s):
    def entries(n):
        return [
            random.choice([2**bits, 2**bits - 1, 1, 0]) * random.choice([1, -1]) for _ in range(n)
        ]

    widths = [random.randint(1, 4) for _ in range(4)]
    layers = [([entries(n) for _ in range(m)], entries(m)) for n, m in pairwise(widths)]
    points = [[Fraction(v, q) for v in entries(widths[0])] for q in (1, 3)]
    gains, *batch = [over_one_denominator([exact(v) for v in x]) for x in [(r, s), *points]]
    results = limbs.evaluate(Network(layers).affine_maps, gains, batch)
    for x, (*y, unit) in zip(points, results, strict=True):
        expected = realize(layers, x, lambda v: v * (r if v > 0 else s))
        assert tuple(Fraction(v, unit) for v in y) == expected


@pytest.mark.parametrize("width, bits", [(1, 30_000), (30, 96), (126, 92)])
def test_limbs_when_every_sum_is_largest(width, bits):
    big = 2**bits - 1
    f = Network([([[big] * width], [big])])
    results = limbs.evaluate(f.affine_maps, [1, 0, 1], [[big] * (width + 1)])
    assert results == [[big * big * (width + 1), big]]


def test_a_batch_agrees_with_single_points():
    rng = np.random.default_rng(0)
    f = Network([(rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in pairwise([3, 30, 9, 2])])
    points = rng.normal(size=(300, 3))
    assert f.evaluate(points) == [f(x) for x in points]


def test_every_kind_of_number():
    row = [1, Fraction(1, 3), "0.1", 0.1, np.float32(0.5), np.int8(-2), sympy.Float(0.25), "2^-3"]
    f = Network([([row], ["sqrt(2)"])])
    expected = [1, Fraction(1, 3), Fraction(1, 10), Fraction(0.1), 0.5, -2, 0.25, 0.125]
    assert f.layers == [([expected], [sympy.sqrt(2)])]
    assert Network([(sympy.eye(2), sympy.Matrix([1, 2]))])([1, 1]) == (2, 3)


def test_measures():
    f = Network([([[1, 0], [0, "-7/2"], [0, 0]], [0, 0, 2]), ([[1, 1, "sqrt(2)"]], [0])])
    assert (f.architecture, f.depth, f.params, f.width(1)) == ((2, 3, 1), 2, 13, 3)
    assert (f.neurons, f.max_width, f.nonzeros, f.max_weight) == (6, 3, 6, Fraction(7, 2))


@pytest.mark.parametrize(
    "layers, message",
    [
        ([], "at least one layer"),
        ([([[1, 2], [3]], [0, 0])], "layer 1: row 2 has 1 entries, but row 1 has 2"),
        ([([[1, float("nan")]], [0])], "layer 1, row 1, entry 2: expected a finite number"),
        ([([[1]], [sympy.oo])], "layer 1, bias, entry 1: expected a finite"),
        ([([[1j]], [0])], "expected a real number"),
        ([([["sqrt(-1)"]], [0])], "layer 1, row 1, entry 1"),
        ([([["1/0"]], [0])], "layer 1, row 1, entry 1"),
        ([([["1 +"]], [0])], "layer 1, row 1, entry 1"),
        ([([1, 2], [0])], "layer 1, row 1: expected a list"),
        ([([[1]], [0, 0])], "1 rows, but the bias 2"),
        ([ONE, ([[1, 1]], [0])], "layer 2 has 2 columns, but layer 1 has 1 rows"),
    ],
)
def test_bad_layers(layers, message):
    with pytest.raises(Error, match=message):
        Network(layers)


def test_a_point_of_the_wrong_size():
    with pytest.raises(Error, match="point 2 has 2 coordinates, but the network has 1 inputs"):
        Network([ONE]).evaluate([[1], [1, 2]])


def test_signs_are_decided_or_left_explicit():
    relu = Network([ONE, ONE])
    a, b = sympy.Symbol("a", positive=True), sympy.Symbol("b", real=True)
    assert relu([a]) + relu([-a]) == (a, 0)
    assert [relu([b])[0].subs(b, value) for value in (2, -2)] == [2, 0]
    tiny = sympy.exp(sympy.Rational(1, 10**400)) - 1
    assert relu([tiny]) + relu([-tiny]) == (tiny, 0)


@pytest.mark.parametrize("name", REFERENCES)
def test_smooth_values_are_contained_and_tight(name):
    f = Network([([[2], ["-1/3"]], [1, 0]), ([[10**30, 1]], [0])], name)
    (ball,), (formula,) = f.enclose(["1/2"], 200), f(["1/2"])
    with mpmath.workprec(1000):
        expected = 10**30 * REFERENCES[name](mpmath.mpf(2)) + REFERENCES[name](mpmath.mpf(-1) / 6)
        mid, radius = (mpmath.ldexp(*map(int, v.man_exp())) for v in (ball.mid(), ball.rad()))
        assert abs(mid - expected) <= radius <= mpmath.ldexp(1, -200)
        assert abs(sympy.sympify(formula).evalf(200) - expected) < 1e-150


def test_activations_are_recognised_by_their_formulas():
    assert activation("max(x, 0)") == activation((1, 0)) == activation("ReLU")
    assert activation("max(x, x/10)") == activation("generalized_relu(1, 0.1, x)")
    assert activation("abs(t)").slopes == (1, -1)
    assert activation("1/(1 + exp(-x))").name == "sigmoid"
    assert activation("max(x, 1)").slopes is None
    with pytest.raises(Error, match="one variable"):
        activation("x*y")


def test_what_an_activation_cannot_do_is_an_error():
    with pytest.raises(Error, match="pieces needs a piecewise-linear activation.*tanh"):
        Network([ONE, ONE], "tanh").slopes("pieces")
    with pytest.raises(Error, match="at -1"):
        Network([ONE, ONE], "log(x)")([-1])
    with pytest.raises(Error, match="cannot be enclosed"):
        Network([ONE, ONE], "1/x").enclose([0])


def test_comparisons_are_never_left_to_floating_point():
    assert Network([ONE, ONE], "floor(x)")(["exp(1e-400) - 1e-300"]) == (0,)
    assert Network([([["log(6) - log(2) - log(3)", 1]], [0])]).nonzeros == 1
    assert Network([([["exp(-1e-400)", 1]], [0])]).max_weight == 1


def test_an_activation_with_cases():
    elu = Network([ONE, ONE], "if x > 0 then x else exp(x) - 1")
    assert elu.evaluate([2, -1]) == [(2,), (sympy.exp(-1) - 1,)]
    assert float(elu.enclose([-1])[0]) == pytest.approx(np.expm1(-1))
