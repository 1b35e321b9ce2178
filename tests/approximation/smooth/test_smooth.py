import random
from fractions import Fraction
from itertools import product
from math import comb, prod

import mpmath as mp
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exactnet.approximation import approximate
from exactnet.approximation.smooth import (
    convergence_plot,
    ridge_decomposition,
    ridge_power,
    rounding_error,
)
from exactnet.approximation.smooth.plot import convergence
from exactnet.approximation.smooth.taylor import taylor
from exactnet.kernel.errors import Error, LimitError
from exactnet.networks.activations import activation
from exactnet.networks.conversions import rounded

REFERENCE = {
    "exp": mp.exp,
    "tanh": mp.tanh,
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "softplus": lambda x: mp.log(1 + mp.exp(x)),
    "silu": lambda x: x / (1 + mp.exp(-x)),
    "gelu": lambda x: x * mp.ncdf(x),
    "sin": mp.sin,
    "x/sqrt(1 + x^2)": lambda x: x / mp.sqrt(1 + x**2),
    "exp(min(x, 0)) + max(x, 0)": lambda x: mp.exp(min(x, 0)) + max(x, 0),
}
UNIT = (-1, 1)


def real(value):
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


def sampled_error(network, name, target, box, extra=()):
    """The largest error at the corners and at seeded points, by mpmath alone."""
    rng = random.Random(0)
    inside = [[lo + (hi - lo) * Fraction(rng.random()) for lo, hi in box] for _ in range(5)]
    with mp.workprec(250 + int(network.max_weight).bit_length()):
        (rows, biases), ([scales], [constant]) = network.layers
        units = [
            (real(c), real(b), [*map(real, w)])
            for c, b, w in zip(scales, biases, rows, strict=True)
        ]
        errors = []
        for point in [*product(*box), *inside, *extra]:
            x = [*map(real, point)]
            value = mp.fsum(c * REFERENCE[name](b + mp.fdot(w, x)) for c, b, w in units)
            errors.append(abs(value + real(constant) - target(*x)))
        return Fraction(*map(int, mp.libmp.to_rational(max(errors)._mpf_)))


def checked(text, target, box, eps, name="tanh", method="compact", extra=()):
    result = approximate(text, box, eps, activation=name, method=method)
    assert result.network.depth == 2 and result.network.rational
    error = sampled_error(result.network, name, target, box, extra)
    assert error - Fraction(1, 2**200) <= result.error_bound <= Fraction(eps)  # mpmath rounds too
    return result


def polynomial(terms):
    text = " + ".join(
        f"({c})" + "".join(f"*x{i}^{n}" for i, n in enumerate(a, 1)) for a, c in terms.items()
    )
    return text, lambda *x: sum(c * prod(map(pow, x, a)) for a, c in terms.items())


@st.composite
def polynomials(draw):
    inputs = draw(st.integers(1, 3))
    powers = st.tuples(*[st.integers(0, 6 // inputs)] * inputs)
    return inputs, draw(st.dictionaries(powers, st.integers(-9, 9), min_size=1, max_size=5))


@pytest.mark.parametrize("name", REFERENCE)
def test_taylor_coefficients_agree_with_mpmath(name):
    with ctx.workprec(100), mp.workprec(100):
        balls = taylor(activation(name), arb(fmpq(-3, 4)), 6)
        for ball, value in zip(balls, mp.taylor(REFERENCE[name], -0.75, 6), strict=True):
            assert abs(ball - arb(str(value))) < 1e-20


@pytest.mark.parametrize("method", ["compact", "paper"])
@pytest.mark.parametrize("name", REFERENCE)
@settings(max_examples=4)
@given(case=polynomials(), low=st.integers(-3, 2), digits=st.integers(1, 12))
def test_random_polynomials(name, method, case, low, digits):
    inputs, terms = case
    box = [(Fraction(low, 3), low + 2 + i) for i in range(inputs)]
    checked(*polynomial(terms), box, f"1e-{digits}", name, method)


@pytest.mark.parametrize("method", ["compact", "paper"])
@pytest.mark.parametrize("name", REFERENCE)
def test_sine_times_exponential(name, method):
    checked("sin(x1)*exp(x2)", lambda x, y: mp.sin(x) * mp.exp(y), [UNIT] * 2, "1e-3", name, method)


@pytest.mark.parametrize("method, neurons", [("compact", 8), ("paper", 9)])
def test_eighth_power_to_thirty_digits(method, neurons):
    result = checked("x1^8", lambda x: x**8, [UNIT], "1e-30", method=method)
    assert result.network.architecture == (1, neurons, 1)
    assert sampled_error(result.network, "tanh", lambda x: x**8, [UNIT]) > result.error_bound / 10


def test_compact_needs_under_half_the_neurons():
    rng = random.Random(1)
    dense = polynomial({(i, j): rng.randint(1, 99) for i in range(7) for j in range(7 - i)})
    compact, paper = (checked(*dense, [UNIT] * 2, "1e-6", method=m) for m in ("compact", "paper"))
    assert 2 * compact.network.width(1) <= paper.network.width(1)
    assert compact.max_weight < paper.max_weight


@pytest.mark.parametrize(
    "text, target, box, eps",
    [
        ("1/(1 + 25x1^2)", lambda x: 1 / (1 + 25 * x**2), [UNIT], "1e-3"),
        ("log(x1)/x2", lambda x, y: mp.log(x) / y, [(1, 3), (2, 3)], "1e-5"),
        (
            "erf(x1) + sigmoid(x2)",
            lambda x, y: mp.erf(x) + 1 / (1 + mp.exp(-y)),
            [UNIT] * 2,
            "1e-9",
        ),
        ("cos(x1*x2)*exp(x3)", lambda x, y, z: mp.cos(x * y) * mp.exp(z), [(0, 1)] * 3, "1e-3"),
        ("x1^x2", lambda x, y: x**y, [(1, 2), (0, 1)], "1e-4"),
        ("pi*x1 + x2", lambda x, y: mp.pi * x + y, [UNIT, (2, 2)], "1e-20"),
        ("pi", lambda x: +mp.pi, [UNIT], "1e-20"),
        ("x1^60", lambda x: x**60, [UNIT], "1e-2"),
        ("abs(x1) + max(x1, 2)", lambda x: x + 2, [(0, 1)], "1e-20"),
        ("abs(x1)", abs, [UNIT], "1/100"),
        ("abs(x1 - 1/3)^3", lambda x: abs(x - mp.mpf(1) / 3) ** 3, [UNIT], "1e-4"),
        ("sqrt(x1)", mp.sqrt, [(0, 1)], "1/50"),
        ("1 - 3min(x1, 2x2)/2", lambda x, y: 1 - 3 * min(x, 2 * y) / 2, [UNIT, (-1, 2)], "1/5"),
        ("sqrt(x1^2 + x2^2)", mp.hypot, [UNIT] * 2, "1/5"),
    ],
)
def test_formulas(text, target, box, eps):
    kinks = [[x] * len(box) for x in (0, Fraction(1, 3), Fraction(1, 1000))]
    inside = [x for x in kinks if all(lo <= x[0] <= hi for lo, hi in box)]
    checked(text, target, box, eps, extra=inside)


def test_a_function_of_one_direction_costs_what_it_does_in_one_variable():
    result = checked("sin(x1 - x2 + x3)", lambda x, y, z: mp.sin(x - y + z), [UNIT] * 3, "1e-6")
    assert result.network.width(1) <= 14


def test_a_spike_between_the_samples_is_not_missed():
    with pytest.raises(LimitError, match="degree"):
        approximate("max(0, 1 - 10^9*abs(x1 - 1/7))", [UNIT], "1/10", activation="tanh")


@given(case=polynomials(), point=st.lists(st.fractions(-9, 9), min_size=3, max_size=3))
def test_ridge_decomposition_is_exact(case, point):
    inputs, terms = case
    text, target = polynomial(terms)
    x = point[:inputs]
    ridges = ridge_decomposition(text, inputs)
    total = sum(c * sum(a * b for a, b in zip(w, x, strict=True)) ** k for c, w, k in ridges)
    assert total == target(*x)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_ridge_power_is_the_forward_difference(k):
    box = [UNIT, (0, 2)]
    result = ridge_power(k, [2, "-1/3"], box, "1e-9", "tanh")
    (rows, biases), ([scales], _) = result.network.layers
    h = rows[1][0] / 2
    assert rows == [[2 * j * h, -j * h / 3] for j in range(k + 1)]
    assert len(set(biases)) == 1 and (k % 2 or biases[0] != 0)
    assert scales == [scales[k] * (-1) ** (k - j) * comb(k, j) for j in range(k + 1)]
    error = sampled_error(result.network, "tanh", lambda x, y: (2 * x - y / 3) ** k, box)
    assert error <= result.error_bound <= Fraction("1e-9")


@pytest.mark.parametrize(
    "text, box, name, message",
    [
        ("x1", [UNIT], "x^3 - pi*x", "is a polynomial"),
        ("x1^2", [UNIT], "x + sin(x)^2 + cos(x)^2", "may be a polynomial"),
        ("x1^2", [UNIT], "max(x, 1)", "may be a polynomial"),
        ("1 + log(x1)", [UNIT], "tanh", r"^log\(x1\) is undefined"),
        ("0/(3x1 - 1)", [UNIT], "tanh", "undefined"),
        ("floor(x1)", [UNIT], "tanh", "jump"),
        ("x1", [UNIT] * 4, "tanh", "at most 3"),
    ],
)
def test_refusals(text, box, name, message):
    with pytest.raises(Error, match=message):
        approximate(text, box, "1/100", activation=name)


@pytest.mark.parametrize("name", ["exp", "gelu", "tanh"])
def test_rounding_is_certified_again(name):
    box = [(0, Fraction(3, 10)), UNIT]
    result = approximate("x1*x2^2", box, "1e-3", activation=name)
    single = rounded(result.network, "float32")
    moved = rounding_error(result.network, single, result.box)
    assert moved > 0
    assert sampled_error(single, name, lambda x, y: x * y**2, box) <= result.error_bound + moved
    double = result.rounded("float64")
    assert double.network == rounded(result.network, "float64")
    error = sampled_error(double.network, name, lambda x, y: x * y**2, box)
    assert error <= double.error_bound <= Fraction("1e-3")


def test_rounding_that_loses_the_bound_fails():
    with pytest.raises(Error):
        approximate("x1^8", [UNIT], "1e-30", activation="tanh").rounded("float64")


def test_convergence_is_linear_in_the_step():
    rows = convergence(activation("tanh"), 4)
    assert all(error <= bound for _, error, bound in rows)
    assert all(step < error and bound < 20 * step for step, error, bound in rows[3:])
    assert convergence_plot() == convergence_plot()
