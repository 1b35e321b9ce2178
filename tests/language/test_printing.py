import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactnet.kernel.errors import Error
from exactnet.kernel.normal import normal
from exactnet.kernel.terms import number, replace, variable
from exactnet.language import (
    as_text,
    from_sympy,
    latex,
    parse_claim,
    parse_term,
    prelude_facts,
    show,
    show_given,
    to_sympy,
)

GIVEN = "x, y in Real, n, j in Int, f, g in Net, v in Vec, a[i] in Real"


def term(text):
    return parse_term(text, GIVEN).term


def filled(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates), *parts)


ARITHMETIC = [
    *["({} + {})", "({} - {})", "({}*{})", "({}/{})", "(-{})", "({}^2)", "({}^-1)"],
    *["max({}, {})", "min({}, 1, {})", "abs({})", "floor({})", "(if {} < 1 then {} else 2)"],
]
OTHERS = [
    *["({}^{})", "sum({}, j, 1, n)", "prod({}, n, j, n)", "log({}, {})", "sqrt({})"],
    *["norm({}*v - [{}, repeat(y, n)])", "dim([each({}, j, 1, n), {}])", "((x -> {})({}))"],
]
LOGIC = [
    *["({} and {})", "({} or {})", "({} implies {})", "({} iff {})", "(not {})"],
    *["(forall j in Int, {}: {})", "(exists x in Real: {})"],
]


def numbers(leaves, templates):
    return st.recursive(st.sampled_from(leaves), lambda s: filled(templates, s, s), max_leaves=6)


PLAIN = ["x", "y", "n", "2", "0.5", "0"]
NUMBERS = numbers([*PLAIN, "j", "a[j]", "v[n]", "depth(g ∘ f)"], ARITHMETIC + OTHERS)
RELATIONS = [f"{{}} {sign} {{}}" for sign in ("<", "<=", "==", "!=", ">=", ">", "< x <=")]


def formulas(sides, templates):
    atoms = filled(RELATIONS, sides, sides)
    return st.recursive(atoms, lambda s: filled(templates, s, s), max_leaves=3)


@settings(max_examples=150)
@given(NUMBERS | formulas(NUMBERS, LOGIC))
def test_a_term_as_written_reads_back(text):
    original = term(text)
    assert normal(term(show(original))) is normal(original)
    assert latex(original).count("{") == latex(original).count("}")


@settings(max_examples=150)
@given(
    numbers(PLAIN, ARITHMETIC) | formulas(numbers(PLAIN, ARITHMETIC), LOGIC[:5]),
    st.tuples(*[st.integers(-2, 2)] * 3),
)
def test_a_normal_form_reads_back_with_its_value(text, point):
    values = dict(zip(map(term, "xyn"), map(number, point), strict=True))
    again = term(show(normal(term(text))))
    assert normal(replace(again, values)) is normal(replace(term(text), values))


def test_the_prelude_reads_back():
    for fact in prelude_facts():
        again = parse_claim(show(fact.claim.conclusion), show_given(fact.claim))
        assert normal(again.statement) is normal(fact.goal), fact.name
        assert normal(parse_claim(show(normal(fact.goal))).statement) is normal(fact.goal)


@pytest.mark.parametrize(
    "text",
    [
        "0 < x <= 1 and not (y == 1 or y == 2)",
        "-(x + y)*x^(-n) - (x - y)",
        "max(x, y, 1, 2)",
        "params(shape(1, repeat(n, j), each(j^2, j, 1, n), 1))",
        "diagonal(f, compose(f, g, f), identity=g)",
        "realize(f, [1, x], activation=t -> t^2)",
        "layers(dense([[1, -1], [0, x]], [0, 1/2]))",
        "architecture(f) == architecture(g)",
        "forall k in Int, 1 <= k <= n: exists t in Real: a[k] == t",
    ],
)
def test_terms_print_as_written(text):
    assert show(term(text)) == text


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("n*(3 + 4n)", "4*n^2 + 3*n"),
        ("(y - x)^2 - 1", "x^2 - 2*x*y + y^2 - 1"),
        ("-x/(2y) + 1", "1 - x/(2*y)"),
        ("x - y <= 0", "x <= y"),
        ("n - 1 >= 0", "n >= 1"),
        ("n < 1", "n <= 0"),
        ("n - 1 < j", "n <= j"),
        ("x > 0 or x > 0", "x > 0"),
        ("x != 2", "x != 2"),
        ("shape(1, repeat(n, j), 1)", "shape(1, repeat(n, j), 1)"),
        ("parallel(each(f, k, 1, n))", "parallel(repeat(f, n))"),
        ("sum(a[k]*j, k, 1, n)", "j*sum(a[j], j, 1, n)"),
    ],
)
def test_normal_forms_are_readable(text, printed):
    assert show(normal(term(text))) == printed


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("4d^2 + 3d <= eps/2", r"4\,{d}^{2} + 3\,d \leq \frac{\varepsilon}{2}"),
        ("depth(max_net(d))", r"\operatorname{depth}(\operatorname{max\_net}(d))"),
        ("sum(j - 1, j, 1, n)*2", r"\left(\sum_{j = 1}^{n} \left(j - 1\right)\right) \cdot 2"),
        ("x1 - -k_max'", r"x_{1} - \left(-k_{\mathrm{max}}'\right)"),
    ],
)
def test_latex(text, typeset):
    assert latex(parse_term(text).term) == typeset


def test_latex_escapes_names():
    assert latex(variable("\\input{a}%", "Real")) == (
        r"\mathit{\langle\mathrm{5C}\rangle input\{a\}\%}"
    )


x, y, n, j = sympy.symbols("x y n j")


@given(numbers(PLAIN, [t for t in ARITHMETIC if "/" not in t and "^-" not in t]))
def test_sympy_agrees_on_values(text):
    point = {"x": -2, "y": 3, "n": 1}
    ours = normal(replace(term(text), {term(name): number(at) for name, at in point.items()}))
    theirs = to_sympy(term(text), {name: sympy.Integer(at) for name, at in point.items()})
    assert theirs.doit() == sympy.Rational(int(ours.value.p), int(ours.value.q))
    back = from_sympy(to_sympy(term(text)), GIVEN).term
    assert normal(replace(back, {term(name): number(at) for name, at in point.items()})) is ours


def test_sympy_does_not_decide_for_us():
    assert to_sympy(term("ceil(exp(1/10^400))")) != 1
    assert to_sympy(term("sum(1, j, 2, n)")).subs(n, 0).doit() == 0
    assert to_sympy(term("9^9^9^9")).is_Pow


def test_activations_reach_sympy_as_formulas():
    leaky = to_sympy(term("generalized_relu(1, 0.1, x) + relu(x)"))
    assert [leaky.subs(x, at) for at in (-10, 3)] == [-1, 6]


def test_assumptions_become_hypotheses():
    d, t = sympy.Symbol("d", integer=True, positive=True), sympy.Symbol("t", nonnegative=True)
    read = from_sympy(sympy.Sum(j * t, (j, 1, n)) >= sympy.sqrt(d) / 2, given=[n > 2, "t < 1"])
    assert show_given(read) == "d in Int, t in Real, n in Int, d > 0, t >= 0, n > 2, t < 1"
    assert show(read.term) == "sum(j*t, j, 1, n) >= 1/2*sqrt(d)"
    assert as_text(x * 0.1)[0] == "(3602879701896397/36028797018963968) * x"


@pytest.mark.parametrize(
    "expression",
    [
        sympy.I,
        sympy.oo,
        sympy.nan,
        float("nan"),
        sympy.gamma(x),
        sympy.Symbol("x, y"),
        sympy.Symbol("pi"),
        sympy.Symbol("z", imaginary=True),
        x + sympy.Symbol("x", positive=True),
        None,
    ],
)
def test_sympy_without_a_counterpart(expression):
    with pytest.raises(Error):
        from_sympy(expression)


TOKENS = (
    "x n f v a _ 1 2.5 2n + - * / ^ ( ) [ ] , : . .. -> == = < ! ² ∘ √ in Int Net Vec let "
    "if then else forall choose and not sum( each( repeat( max( dense( realize( shape("
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(TOKENS.split()), min_size=1, max_size=7).map(" ".join) | st.text())
def test_any_text_is_read_or_refused(text):
    try:
        read = parse_term(text, GIVEN)
    except Error as error:
        assert "expression" in str(error)
    else:
        assert normal(term(show(read.term))) is normal(read.term)
