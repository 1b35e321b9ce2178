import json
import random
from fractions import Fraction
from itertools import pairwise

import mpmath as mp
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactnet as en
from exactnet.approximation import to_catalog_network
from exactnet.cli import main
from exactnet.kernel.errors import LimitError

UNARY = {
    "sin({})": mp.sin,
    "cos(2*{})": lambda a: mp.cos(2 * a),
    "tanh({})": mp.tanh,
    "erf({})": mp.erf,
    "sigmoid({})": lambda a: 1 / (1 + mp.exp(-a)),
    "exp(-{}^2)": lambda a: mp.exp(-(a**2)),
    "abs({})": abs,
    "sqrt(abs({}))": lambda a: mp.sqrt(abs(a)),
    "log(1/2 + {}^2)": lambda a: mp.log(0.5 + a**2),
    "{}^2": lambda a: a**2,
    "{}^3/4": lambda a: a**3 / 4,
    "pi*{}/5 - 1/3": lambda a: mp.pi * a / 5 - mp.mpf(1) / 3,
}
BINARY = {
    "{} + {}": lambda a, b: a + b,
    "{} - 0.3*{}": lambda a, b: a - 3 * b / 10,
    "{}*{}": lambda a, b: a * b,
    "{}/(2 + sin({}))": lambda a, b: a / (2 + mp.sin(b)),
    "(2 + cos({}))^tanh({})": lambda a, b: (2 + mp.cos(a)) ** mp.tanh(b),
    "max({}, {})": max,
    "min({}, {})": min,
}


def random_formula(rng, d, depth):
    """Its text, and the same function in mpmath."""
    if not depth or rng.random() < 0.1:
        i = rng.randrange(d)
        return f"x{i + 1}", lambda x: x[i]
    text, function = rng.choice(list(rng.choice([UNARY, BINARY]).items()))
    args = [random_formula(rng, d, depth - 1) for _ in range(text.count("{}"))]
    return f"({text.format(*[t for t, _ in args])})", lambda x: function(*[f(x) for _, f in args])


def random_box(rng, d):
    starts = [Fraction(rng.randint(-6, 2), 3) for _ in range(d)]
    return [(lo, lo + Fraction(rng.randint(1, 15), 5)) for lo in starts]


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def check_at_samples(a, function, rng, count=40):
    def coordinate(lo, hi):
        inside = lo + (hi - lo) * Fraction(rng.randrange(1009), 1009)
        return rng.choice([lo, hi, min(max(lo, 0), hi), inside, inside, inside, inside])

    points = [[Fraction(coordinate(*side)) for side in a.box] for _ in range(count)]
    points += [
        [(999 * u + v) / 1000 for u, v in zip(*points[i : i + 2], strict=True)] for i in (0, 2)
    ]
    points.append(points[2])
    values = [y for (y,) in a.network.evaluate(points)]
    assert a.error_bound <= a.eps and a.network.rational
    with mp.workdps(100):
        for x, y in zip(points, values, strict=True):
            assert abs(function(list(map(real, x))) - real(y)) <= real(a.error_bound) + 1e-45
    for (p, u), (q, v) in pairwise(zip(points, values, strict=True)):
        distance = sum((s - t) ** 2 for s, t in zip(p, q, strict=True))
        assert (u - v) ** 2 <= a.lipschitz_bound**2 * distance


@settings(max_examples=25)
@given(st.integers(0, 10**9), st.integers(1, 5), st.sampled_from(["1/2", "1/30", "1/500"]))
def test_bounds_hold_at_samples(seed, d, eps):
    rng = random.Random(seed)
    text, function = random_formula(rng, d, 3)
    a = en.approximate(text, random_box(rng, d), eps)
    check_at_samples(a, function, rng)
    assert a.paper_params is None or a.network.params <= a.paper_params <= a.paper_bound


@settings(max_examples=8)
@given(st.integers(0, 10**9), st.integers(1, 2))
def test_bounds_hold_against_exact_geometry(seed, d):
    rng = random.Random(seed)
    (text, _), box = random_formula(rng, d, 2), random_box(rng, d)
    a = en.approximate(text, box, "1/10")
    assert en.sup_error(a.network, text, box, width="1/500").lower <= a.error_bound
    assert en.lipschitz(a.network, box).lower <= a.lipschitz_bound


@settings(max_examples=10)
@given(st.integers(0, 10**9))
def test_the_papers_method_on_formulas(seed):
    rng = random.Random(seed)
    text, function = random_formula(rng, 2, 2)
    if "sqrt" not in text:
        a = en.approximate(text, [(-1, "1/2"), (0, 1)], "1/2", method="paper")
        check_at_samples(a, function, rng, 10)
        assert a.network.params <= a.paper_bound


@pytest.mark.parametrize(
    "text, box, eps, most, function",
    [
        ("x1*x2*x3*x4", [(-1, 1)] * 4, "1/10", 1000, mp.fprod),
        ("prod(x[i], i, 1, d)", [(-1, 1)] * 8, "1/100", 9000, mp.fprod),
        ("exp(-(x1^2 + x2^2))", [(-4, 4)] * 2, "1/125", 1000, lambda x: mp.exp(-mp.fdot(x, x))),
        ("x1^3", [(-1, 2)], "1e-12", 1500, lambda x: x[0] ** 3),
        ("sqrt(x1^2 + x2^2)", [(-1, 1)] * 2, "1/100", 500, mp.norm),
        ("sqrt(x - x^2)", [(0, 1)], "1/50", 500, lambda x: mp.sqrt(x[0] - x[0] ** 2)),
        (
            "log(1 + x^2 - x*y)",
            [(-1, 1)] * 2,
            "1/50",
            900,
            lambda x: mp.log(1 + x[0] * (x[0] - x[1])),
        ),
        ("sin(sum(x[i], i, 1, d))", [(0, 1)] * 30, "1/100", 300, lambda x: mp.sin(sum(x))),
        ("x1*x2 + sqrt(2)", [(3, 3), (0, 1)], "1e-30", 3, lambda x: x[0] * x[1] + mp.sqrt(2)),
    ],
)
def test_compact_sizes(text, box, eps, most, function):
    a = en.approximate(text, box, eps)
    assert a.network.params <= most
    check_at_samples(a, function, random.Random(1))


def test_piecewise_linear_targets_are_exact():
    text, box = "max(x1, x2/3, 1/2) - abs(min(x1, x2))", [(-2, 2)] * 2
    a = en.approximate(text, box, "1e-9")
    assert a.error_bound == 0 == en.sup_error(a.network, text, box).upper


def test_sympy_targets():
    x1, x2 = sympy.symbols("x1 x2")
    a = en.approximate(sympy.erf(x1) * sympy.Max(x1, x2), [(-1, 1)] * 2, 0.01)
    check_at_samples(a, lambda x: mp.erf(x[0]) * max(x), random.Random(2))


def test_a_formulas_catalog_network():
    xi = to_catalog_network("max(x1, x2)*sin(x1) + x2^2", [(0, 1), (-1, 2)])
    assert xi(["1/2", 2]) == (2 * sympy.sin(sympy.Rational(1, 2)) + 4,)
    assert xi.in_domain([1, 2]) and not xi.in_domain([5, 0])


@pytest.mark.parametrize(
    "text, box, eps, message",
    [
        ("x2 + 1/x1", [(-1, 2)] * 2, 1, "1/x1 is undefined or unbounded"),
        ("0*log(x1)", [(0, 1)], 1, r"log\(x1\) is undefined"),
        ("x1/x1", [(0, 1)], 1, "x1/x1 is undefined"),
        ("sin(sqrt(x1 - x2))", [(0, 1)] * 2, 1, r"^sqrt\(x1 - x2\) is undefined"),
        ("1/cos(x1)", [(0, 2)], 1, "undefined or unbounded"),
        ("x1^(1/3)", [(-1, 1)], 1, "undefined"),
        ("floor(x1)", [(0, 2)], 1, "may jump"),
        ("x3", [(0, 1)] * 2, 1, "mentions x3"),
        ("x[3]", [(0, 1)] * 2, 1, r"mentions x\[3\]"),
        ("x1", [(1, 0)], 1, "is empty"),
        ("x1", [(0, "inf")], 1, "must be bounded"),
        ("x1", [], 1, "at least one side"),
        ("x1", [(0, 1)], 0, "eps must be positive"),
        ("x1", [(0, 1)], "a", "expected a number"),
    ],
)
def test_refusals(text, box, eps, message):
    with pytest.raises(en.Error, match=message):
        en.approximate(text, box, eps)


@pytest.mark.parametrize("method", ["compact", "paper"])
@pytest.mark.parametrize("text, eps", [("sin(x1)", "1e-20"), ("sin(10^9*x1)", "1/10")])
def test_huge_networks_are_refused(text, eps, method):
    with pytest.raises(LimitError):
        en.approximate(text, [(0, 1)], eps, method=method)


def test_rounding_certifies_again(tmp_path):
    text, box = "x1^2/3 + sin(x1)", [(0, 1)]
    a = en.approximate(text, box, "1/100", method="paper")
    saved = en.save(a, tmp_path / "f.onnx", round="float32")
    assert en.load(tmp_path / "f.onnx") == saved.network != a.network
    assert a.error_bound < saved.error_bound <= a.eps
    assert en.sup_error(saved.network, text, box, width="1e-6").lower <= saved.error_bound


def test_rounding_that_breaks_the_bound_fails(tmp_path):
    with pytest.raises(en.Error, match="can no longer be certified"):
        en.save(en.approximate("x1^2/3", [(0, 1)], "1e-12"), tmp_path / "f.onnx", round="float32")
    assert not list(tmp_path.iterdir())


def test_the_command(tmp_path, capsys):
    path = str(tmp_path / "f.json")
    words = ["sum(x[i]^2, i, 1, d)", "--box", "-1:1", "--inputs", "3", "--eps", "1/100"]
    assert main(["approximate", *words, "--save", path, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["params"] == en.load(path).params < int(report["paper_bound"])
    assert Fraction(report["error_bound"]) <= Fraction(1, 100)
    assert main(["approximate", "log(x1)", "--box", "0:1", "--eps", "1"]) == 2
