from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactnet.evaluation import reals
from exactnet.evaluation.interpreter import Undecided, Undefined, call, evaluate
from exactnet.evaluation.layers import Layer
from exactnet.evaluation.primitives import FAST_FORMS
from exactnet.evaluation.values import Vec, equal
from exactnet.kernel.errors import LimitError
from exactnet.kernel.normal import normal
from exactnet.language import parse_term, prelude, read_source


def value(text, source=None, **options):
    scope = None if source is None else read_source(source).scope
    return evaluate(parse_term(text, scope=scope).term, **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt(4) + log(8, 2) + 8^(1/3) + (4/9)^(-3/2)", fmpq(83, 8)),
        ("log(1/8, 4)", fmpq(-3, 2)),
        ("floor(log2(2^31))", 31),
        ("floor(log2(2^31 - 1) + 1)", 31),
        ("ceil(exp(1/10^400))", 2),
        ("floor(-sqrt(2)*sqrt(8))", -4),
        ("0^0 + (-2)^3 + 0^pi", -7),
        ("log(6) == log(2) + log(3)", True),
        ("sqrt(2)*sqrt(3) < sqrt(6)", False),
        ("9^9^9 > factorial(10^7)", True),
        ("sum(j, j, 3, 1) + prod(0, j, 1, 0)", 1),
        (
            "sum(j^3 - j/2, j, -5, 10^9)",
            (10**9 * (10**9 + 1) // 2) ** 2 - 225 - fmpq(10**9 * (10**9 + 1) // 2 - 15, 2),
        ),
        ("sum(if j < 3 then 1 else if j == 7 then 10 else j, j, 0, 8)", 39),
        ("forall i in Int, j in Int, 1 <= i <= j <= 5: i*j <= 25", True),
        ("forall i in Int, j in Int, 1 <= i <= j <= 5: i*j < 25", False),
        ("exists k in Int, k > 3: k^2 == 49", True),
        ("params(diagonal(shape(2, 3, 1), shape(1, 4, 4, 1), shape(3, 2)))", 659),
        ("params(product_approx(1, 1/10))", 337),
        ("nonzeros(power(identity(2), 2000))", 16000),
        ("params(shape(10^9, 10^9))", 10**18 + 10**9),
        ("realize(max_net(3), [1, sqrt(7), 2]) == [sqrt(7)]", True),
        ("max_weight(scale(sqrt(2), max_tree(5)))^2 == 2", True),
    ],
)
def test_exact_values(text, expected):
    assert value(text) == expected
    assert evaluate(normal(parse_term(text).term), total=True) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/(2 - 2)", "the divisor is 0"),
        ("log(log(1))", "not positive"),
        ("(-8)^(1/3)", "not an integer"),
        ("0^(-1)", "no negative power"),
        ("max_net(0)", "max_net needs d >= 1, but d is 0"),
        ("compose(identity(2), identity(3))", r"inputs\(g\) is 2 and outputs\(f\) is 3"),
        ("parallel(identity(1), max_net(3))", r"depth\(f\[j\]\) is 3"),
    ],
)
def test_undefined_terms_name_their_cause(text, message):
    with pytest.raises(Undefined, match=message):
        value(text)


def test_the_total_meaning_of_division():
    assert value("1/0", total=True) == 0


@pytest.mark.parametrize("text", ["9^9^9^9", "sum(1/j, j, 1, 10^9)", "depth(max_net(10^9))"])
def test_too_much_work_is_refused(text):
    with pytest.raises(LimitError):
        value(text, work=20_000)


@pytest.mark.parametrize("text", ["forall n in Int: n^2 >= 0", "exists x in Real: x^2 == 2"])
def test_instances_do_not_settle_an_infinite_range(text):
    with pytest.raises(Undecided):
        value(text)


def test_recursion_is_deep_remembered_and_checked():
    fibonacci = "define F(n in Int) in Int decreasing n = if n <= 1 then n else F(n - 1) + F(n - 2)"
    assert value("F(5000)", fibonacci) == sympy.fibonacci(5000)
    with pytest.raises(Undefined, match="must decrease"):
        value("G(1)", "define G(n in Int) in Int decreasing n = G(n + 1)")


def test_a_users_constant_does_not_get_the_fast_form_of_its_name():
    assert value("factorial(4)", "define factorial(n in Int) = n + 1") == 5


def test_signs_of_symbols_come_from_assumptions_alone():
    a, b = sympy.Symbol("a", positive=True), sympy.Symbol("b", real=True)
    assert reals.sign(reals.exact(a) * reals.exact(-a - 1)) == -1
    assert reals.sign(reals.exact(a + b) - reals.exact(b) - reals.exact(a)) == 0
    with pytest.raises(Undecided):
        reals.sign(reals.exact(a - b))


fractions = st.fractions(-4, 4, max_denominator=6)


@given(fractions, fractions.filter(lambda y: y > 0))
def test_balls_contain_the_value_and_are_tight(x, y):
    number = value(f"exp({x})*log({y} + 1) + ({y})^({x})*sin({x}) + erf({x})")
    with mpmath.workdps(100):
        u, v = mpmath.mpf(x.numerator) / x.denominator, mpmath.mpf(y.numerator) / y.denominator
        reference = mpmath.exp(u) * mpmath.log(v + 1) + v**u * mpmath.sin(u) + mpmath.erf(u)
        near = reals.exact(Fraction(int(reference * 10**90), 10**90))
    assert reals.ball(number).overlaps(reals.ball(near))
    assert reals.ball(number).rad() < 1e-30


def layers(rows, cols):
    entries = st.one_of(st.just(0), fractions)
    row = st.lists(entries, min_size=cols, max_size=cols)
    matrix = st.lists(row, min_size=rows, max_size=rows)
    return st.builds(Layer.from_dense, matrix, st.lists(entries, min_size=rows, max_size=rows))


sizes = st.integers(1, 3)
any_layer = st.tuples(sizes, sizes).flatmap(lambda size: layers(*size))
ARGUMENTS = {
    "factorial": st.tuples(st.integers(0, 12)),
    "binomial": st.tuples(st.integers(0, 9), st.integers(-2, 11)),
    "apply": st.tuples(any_layer, st.lists(fractions, max_size=4).map(Vec)),
    "fuse": st.tuples(sizes, sizes, sizes).flatmap(
        lambda size: st.tuples(layers(*size[:2]), layers(*size[1:]))
    ),
    "block": st.tuples(any_layer, any_layer),
    "block_diagonal": st.lists(any_layer, min_size=1, max_size=4).map(lambda x: (len(x), x)),
    "layer_nonzeros": st.tuples(any_layer),
    "layer_max_weight": st.tuples(any_layer),
    "copy_net": st.tuples(sizes, sizes),
    "sum_net": st.tuples(sizes, sizes),
}


@pytest.mark.parametrize("name", FAST_FORMS)
def test_fast_form_agrees_with_its_definition(name):
    source = prelude().find("value", name).text.replace(f"{name}(", f"slow_{name}(")
    slow = read_source(source).scope.constant(f"slow_{name}")

    @given(ARGUMENTS[name])
    def agree(args):
        assert equal(call(name, *args), call(slow, *args))

    agree()
