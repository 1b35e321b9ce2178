from fractions import Fraction
from math import inf

import mpmath
import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from small_networks import networks, neuron, points

from exactnet.geometry import bounds, lipschitz, sup_error
from exactnet.geometry.formulas import Formula
from exactnet.geometry.intervals import Interval
from exactnet.geometry.targets import input_variables, read_formula
from exactnet.kernel.errors import Error
from exactnet.networks import Network, max_net, product_approx, square_approx, square_net

mp = mpmath.MPContext()
mp.dps = 50
SLACK = mp.mpf(10) ** -35
FORMULAS = {
    "sin(5x) + cos(3x)^2": lambda x: mp.sin(5 * x) + mp.cos(3 * x) ** 2,
    "exp(-x^2)/(2 + x)": lambda x: mp.exp(-x * x) / (2 + x),
    "log(2 + x)*tanh(3x)": lambda x: mp.log(2 + x) * mp.tanh(3 * x),
    "sqrt(1 + x^2) - erf(x)": lambda x: mp.sqrt(1 + x * x) - mp.erf(x),
    "sigmoid(x) - softplus(2x)": lambda x: 1 / (1 + mp.exp(-x)) - mp.log(1 + mp.exp(2 * x)),
    "(2 + x)^x + min(x^2, abs(x - 1/3))": lambda x: (2 + x) ** x + min(x * x, abs(3 * x - 1) / 3),
    "sum(x^j/j, j, 1, 6)": lambda x: sum(x**j / j for j in range(1, 7)),
    "x^3/(1 + x^2) - abs(x)": lambda x: x**3 / (1 + x * x) - abs(x),
}


def real(x):
    if isinstance(x, sympy.Expr):
        return mp.mpf(str(x.n(50)))
    return mp.mpf(int(x.numerator)) / int(x.denominator)


@pytest.mark.parametrize("text", FORMULAS)
@settings(max_examples=10)
@given(points(1))
def test_enclosures_contain_values_and_difference_quotients(text, xs):
    formula, exact = Formula(read_formula(text, 1), input_variables(1)), FORMULAS[text]
    ends = sorted({fmpq(x.numerator, x.denominator) for (x,) in xs})
    side = Interval(ends[0], ends[-1])
    value, slope = formula.enclose([side]), formula.derivative(0).enclose([side])
    for x in map(real, ends):
        assert real(value.lo) - SLACK <= exact(x) <= real(value.hi) + SLACK
    for a, b in zip(map(real, ends), map(real, ends[1:]), strict=False):
        assert real(slope.lo) - SLACK <= (exact(b) - exact(a)) / (b - a) <= real(slope.hi) + SLACK
    point = formula.at(ends[:1])
    assert point.hi - point.lo < fmpq(1, 10**12)


@pytest.mark.parametrize(
    ("text", "order"), [("1/x", 0), ("0*log(x)", 1), ("abs(x)", 2), ("floor(x)", 1)]
)
def test_no_enclosure_where_there_is_no_bound(text, order):
    formula = Formula(read_formula(text, 1), input_variables(1))
    for _ in range(order):
        formula = formula.derivative(0)
    assert formula.enclose([Interval(fmpq(-1, 2), fmpq(1, 2))]) is None


def assert_supremum(found, error, samples, width):
    """Above all samples, and reached at its own point: so it is both sound and tight."""
    lower, upper = real(found.lower), real(found.upper)
    assert upper - lower <= width
    assert all(error(x) <= upper + SLACK for x in samples)
    assert error(found.point) >= lower - SLACK


@settings(max_examples=40)
@given(networks(1), st.sampled_from(list(FORMULAS)))
def test_errors_in_one_dimension(f, text):
    def error(x):
        near = [Fraction(str(real(x[0])))]
        return abs(real(f(near)[0]) - FORMULAS[text](real(near[0])))

    grid = [(Fraction(k, 20),) for k in range(-20, 21)]
    assert_supremum(sup_error(f, text, (-1, 1), width="1e-12"), error, grid, 1e-12)


@settings(max_examples=10)
@given(networks(2), points(2))
def test_smooth_errors_in_the_plane(f, samples):
    def error(x):
        return abs(real(f(x)[0]) - 9 * mp.sin(2 * real(x[0])) * mp.cos(real(x[1])))

    assert_supremum(sup_error(f, "9*sin(2x)*cos(y)", (-1, 1), width="1e-4"), error, samples, 1e-4)


@given(networks(3), st.lists(st.integers(-9, 9), min_size=5, max_size=5), points(3))
def test_quadratic_errors_are_exact(f, c, samples):
    def target(x, y, z):
        return (
            c[0] * (1 - x * x) + c[1] * (1 - y * y) + c[2] * (1 - z * z) + c[3] * x * y + c[4] * z
        )

    def error(x):
        return abs(f(x)[0] - target(*x))

    found = sup_error(f, target(*sympy.symbols("x1:4")), (-1, 1))
    assert found.lower == found.upper == error(found.point)
    steps = [[Fraction(s * (i == k), 999) for i in range(3)] for k in range(3) for s in (1, -1)]
    nearby = [[max(-1, min(1, x + d)) for x, d in zip(found.point, s, strict=True)] for s in steps]
    assert all(error(x) <= found.upper for x in [*samples, *nearby])


@pytest.mark.parametrize(
    ("f", "target", "radius", "error", "constant"),
    [
        (square_approx("1/2", 1), "x^2", Fraction(1, 2), "1/64", "3/4"),
        (square_approx(2, "1/10"), "x^2", 2, "1/16", "7/2"),
        (product_approx(1, "1/2"), "x1*x2", 1, "1/16", "3/2"),
        (product_approx(1, "1/10"), "x1*x2", 1, "1/64", "7/4"),
    ],
)
def test_reference_values(f, target, radius, error, constant):
    found, steepest = sup_error(f, target, (-radius, radius)), lipschitz(f)
    assert found.lower == found.upper == Fraction(error)
    assert steepest.lower == steepest.upper == Fraction(constant)


@pytest.mark.parametrize(
    ("f", "target", "box", "weight", "value"),
    [
        (neuron(1, 0), "x^3", (0, 1), None, 2 * sympy.sqrt(3) / 9),
        (neuron(0, 0), "8x^4 - 8x^2 + 1", ("-9/10", "9/10"), None, 1),
        (neuron(0, 0), "16x^5 - 20x^3 + 5x", ("-9/10", "9/10"), None, 1),
        (max_net(2), "sqrt(x^2 + y^2)", (-1, 1), None, 1 + sympy.sqrt(2)),
        (max_net(3), "3 - x^2 - y^2 - z^2", (-1, 1), None, Fraction(37, 12)),
        (max_net(3), "max(x1, x2, x3)", None, None, 0),
        (square_net(2), "x^2", None, "1/(1 + x^4)", Fraction(1, 2)),
        (square_net(2), "x^2", None, "1/(1 + x^2)", 1),
        (square_net(2), "x^2", None, None, inf),
        (square_net(2), square_net(3), None, None, Fraction(1, 64)),
        (neuron("sqrt(2)", -1), "0", (0, 1), None, sympy.sqrt(2) - 1),
        (neuron("sqrt(2)", -1), "exp(-x)", (0, inf), "1/(1 + x^2)", 1),
    ],
)
def test_exact_errors(f, target, box, weight, value):
    found = sup_error(f, target, box, weight=weight)
    assert found.lower == found.upper == value


@pytest.mark.parametrize(
    ("target", "box", "weight", "value"),
    [
        ("softplus(x)", None, None, mp.log(2)),
        ("x*sigmoid(x)", None, None, mp.lambertw(1 / mp.e)),
        ("0", (0, inf), "exp(-x/100)", 100 / mp.e),
        ("max(x, 0) + tanh(x)", None, None, 1),
        ("x + log(x)", (1, inf), "1/x", 1 / mp.e),
        ("sin(x)", (0, "pi"), None, mp.pi),
    ],
)
def test_enclosed_errors_on_unbounded_and_irrational_intervals(target, box, weight, value):
    found = sup_error(neuron(1, 0), target, box, weight=weight, width="1e-10")
    assert real(found.lower) <= value <= real(found.upper) <= real(found.lower) + 1e-10


@pytest.mark.parametrize("target", ["1/(3x - 1)", "log(x)", "sin(1/(3x - 1))", "x/x", "y"])
def test_undefined_targets_are_refused(target):
    with pytest.raises(Error):
        sup_error(neuron(1, 0), target, (0, 1))


@given(networks(2, 2), points(2))
def test_bounds_and_lipschitz_constants(f, samples):
    values = f.evaluate(samples)
    for k, found in enumerate(bounds(f, (-1, 1))):
        assert found == (f(found.argmin)[k], f(found.argmax)[k])
        assert all(found[0] <= y[k] <= found[1] for y in values)
    for norm in (2, inf):
        constant = lipschitz(f, (-1, 1), norm)
        x, h = constant.point, Fraction(1, 10**15)
        moved = f.evaluate([(x[0] + h, x[1]), (x[0], x[1] + h)])
        J = mp.matrix([[real((y[k] - f(x)[k]) / h) for y in moved] for k in range(2)])
        size = mp.mnorm(J, mp.inf) if norm == inf else max(mp.svd_r(J, compute_uv=False))
        assert abs(size - real(constant.upper)) < SLACK
        for u, fu in zip(samples[1:], values[1:], strict=True):
            rise = [real(a - b) for a, b in zip(fu, values[0], strict=True)]
            run = [real(a - b) for a, b in zip(u, samples[0], strict=True)]
            assert mp.norm(rise, norm) <= size * mp.norm(run, norm) + SLACK


def test_a_cubic_singular_value_is_enclosed():
    rows = [[1, 2, 3], [0, 1, 5], [7, 1, 1]]
    found = lipschitz(Network([(rows, [0, 0, 0])]), width="1e-30")
    value = max(mp.svd_r(mp.matrix(rows), compute_uv=False))
    assert real(found.lower) <= value <= real(found.upper) <= real(found.lower) + 1e-30
