import pytest
from flint import fmpq

from exactnet.kernel.definedness import conditions
from exactnet.kernel.errors import Error, LimitError
from exactnet.kernel.normal import normal
from exactnet.kernel.terms import FALSE, TRUE, apply, node, number, variable
from exactnet.language import (
    builtin,
    parse_claim,
    parse_given,
    parse_term,
    show,
    show_given,
    standard,
)


def term(text, given=""):
    return parse_term(text, given).term


def value(text, given=""):
    return normal(term(text, given))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1", "1/10"),
        ("1e-3", "1/1000"),
        (".5 + 2.5e1", "51/2"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2**-1", "1/2"),
        ("2^-1*4", "2"),
        ("8/4/2", "1"),
        ("8/4*2", "4"),
        ("1 - 2 - 3", "-4"),
        ("2(1 + 2)^2", "18"),
        ("6/(2(1 + 2))", "1"),
        ("2³ − 3·2 × 1", "2"),
        ("2⁻²", "1/4"),
        ("⌈5/2⌉ + ⌊5/2⌋", "5"),
        ("sum(j, j, 1, 3) + prod(j, j, 3, 1)", "7"),
        ("max(1, 5, 3, 2) - min(4, 2, 7)", "3"),
        ("min(each(j^2 - 4j, j, 0, 5))", "-4"),
        ("max(1, each(j, j, 3, 4), repeat(2, 5))", "4"),
        ("1 + if 1 < 2 then 3 else 4 + 5", "4"),
        ("((x, y) -> x - y)(5, 2)", "3"),
    ],
)
def test_values(text, expected):
    assert value(text) is number(fmpq(expected))


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("1 < 2 <= 2 = 2", True),
        ("1 < 3 < 2", False),
        ("true or true and false", True),
        ("not true or true", True),
        ("false implies false implies false", True),
        ("false iff 1 > 2", True),
        ("1 ≠ 1 ∨ ¬ 2 ≥ 3", True),
    ],
)
def test_formulas(text, truth):
    assert value(text) is (TRUE if truth else FALSE)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2n^3", "2*(n^3)"),
        ("2eps + 2e", "2*eps + 2*e"),
        ("n! != 2n!", "factorial(n) != 2*factorial(n)"),
        ("g ∘ f ∘ h", "compose(compose(g, f), h)"),
        ("compose(g, repeat(f, n))", "compose_all(g, repeat(f, n))"),
        ("log(x, 3)", "log_base(x, 3)"),
        ("𝑥₁\u00a0≤\tϵ′ # remark", "x1 <= ε'"),
        ("∀ k ∈ ℤ, k ≥ 1: √k > 0", "forall k in Int, k >= 1: sqrt(k) > 0"),
        (
            "exists x, y in Real, x < y: x > 0",
            "exists x in Real: exists y in Real: x < y and x > 0",
        ),
        ("norm(2x - y)", "norm(vector_sub(vector_scale(2, x), y))"),
        ("realize(f)([1, 2])", "realize(f, tuple(1, 2), relu)"),
        ("architecture(f) == (1, 2)", "same_architecture(f, shape(1, 2))"),
        ("diagonal(f, g)", "diagonal(f, g, identity=relu_identity)"),
        (
            "realize(f) == realize(g)",
            "inputs(f) == inputs(g) and"
            " forall x in Vec, dim(x) == inputs(f): realize(f, x) == realize(g, x)",
        ),
    ],
)
def test_notation(one, other):
    assert term(one) is term(other)


def test_terms_are_as_written():
    x = variable("x", "Real")
    assert term("x/x - 1") is node("sub", node("div", x, x), number(1))


def test_a_quantifier_reads_like_a_claim():
    claim = parse_claim("x > n", "n in Int, x in Real, n >= 1, x > 2n")
    assert term("forall n in Int, x in Real, n >= 1, x > 2n: x > n") is claim.statement


@pytest.mark.parametrize(
    ("claim", "given", "declared"),
    [
        ("params(max_net(d)) <= c", "", "d in Int, c in Real"),
        ("depth(max_net(d + 1)) >= 1", "", "d in Real"),
        ("sum(x, j, 1, n) > E", "", "x in Real, n in Int, E in Real"),
        ("f == g and depth(g) == m", "", "f in Net, g in Net, m in Real"),
        ("x == y", "y[1] > 0, dim(y) == 2", "y in Vec, x in Vec, y[1] > 0, dim(y) == 2"),
        ("depth(add(each(f[j], j, 1, n))) > 0", "", "f[j] in Net, n in Int"),
        ("d > 0", "d >= 1, d in Int", "d in Int, d >= 1"),
        ("depth(f) <= depth", "depth in Int", "depth in Int, f in Net"),
        ("L > 0", "f[j] in Net, depth(f[j]) == L", "f[j] in Net, L in Real, "
         "forall j in Int: depth(f[j]) == L"),
    ],
)  # fmt: skip
def test_inferred_sorts(claim, given, declared):
    assert show_given(parse_claim(claim, given)) == declared


def test_an_abbreviation_is_not_captured():
    assert value("sum(t*j, j, 1, 3)", "let t = j") is value("6j")
    assert value("sum(F(j), j, 1, 3)", "let F(k in Int) = k*j") is value("6j")


def test_a_scope_declares_variables_without_changing_its_parent():
    x = variable("x", "Vec")
    scope = standard().extend(variables=[x], lets={"two": number(2)})
    assert parse_term("x[two]", scope=scope) == ((x,), (), apply(builtin("entry"), x, number(2)))
    assert standard().find("value", "two") is None
    assert parse_given("x[1] > 0", scope).variables == (x,)


def items(text, **sizes):
    call = term(text, ", ".join(f"let {name} = {size}" for name, size in sizes.items()))
    size, family = call.args[1:]
    return [int(normal(apply(family, number(k + 1))).value) for k in range(int(normal(size).value))]


@pytest.mark.parametrize("m", range(3))
@pytest.mark.parametrize("hi", range(-1, 5))
def test_lists_concatenate(m, hi):
    expected = [7, *[8] * m, *[j * j for j in range(2, hi + 1)], 9]
    assert items("[7, repeat(8, m), each(j^2, j, 2, hi), 9]", m=m, hi=hi) == expected


def test_a_lone_family_is_passed_as_it_is():
    n, f = variable("n", "Int"), parse_given("f[j] in Net").variables[0]
    assert term("parallel(each(f[j], j, 1, n))") is apply(builtin("parallel"), n, f)
    assert term("[each(j, j, 1, n)]", "n >= 1").args[1] is n
    assert term("[each(j, j, 1, n)]", "n >= -1").args[1] is node("max", n, number(0))


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("shape(1, 2, repeat(3, m), 1)", "m >= 0"),
        ("[repeat(3, m)]", "m >= 0"),
        ("max_net(x/2)", "floor(x/2) == x/2"),
        ("realize(f)(x)", "dim(x) == inputs(f)"),
    ],
)
def test_side_conditions(text, needed):
    assert needed in [show(found.needs) for found in conditions(term(text))]


def test_a_realization_as_a_function_is_defined():
    assert all(normal(found.needs) is TRUE for found in conditions(term("realize(f)")))


def test_dense_has_its_entries():
    _, rows, cols, weights, bias = term("dense([[1, 2, 3], [4, 5, 6]], [7, 8])").args
    assert (rows, cols, normal(apply(bias, number(2)))) == (number(2), number(3), number(8))
    entries = [normal(apply(weights, number(i), number(j))) for i in (1, 2) for j in (1, 2, 3)]
    assert entries == [number(k) for k in range(1, 7)]


@pytest.mark.parametrize(
    "text",
    [
        "nonzeros(shape(1, 1))",
        "max_weight(compose(f, shape(1, 2)))",
        "realize(power(shape(1, 1), n), x)",
        "realize(shape(1, 1))",
        "layer(shape(1, 1), 1)",
        "f == shape(1, 2)",
        "nonzeros(add(each(if j == 1 then f else shape(1, 1), j, 1, n)))",
        "nonzeros(architecture(f))",
        "(g -> 1)(1) + ((g in Net) -> nonzeros(g))(shape(1, 1))",
    ],
)
def test_a_shape_has_no_weights(text):
    with pytest.raises(Error, match=r"architecture\(f\) == shape"):
        term(text)


def test_a_shape_has_sizes():
    text = "params(diagonal(repeat(power(shape(1, 2, 1), n), m))) + nonzeros(f)"
    assert show(term(text, "architecture(f) == shape(1, 1)")) == text


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("1/2n > 0", "", "claim, column 3: .*ambiguous"),
        ("1/-2n > 0", "", "ambiguous"),
        ("2^3n > 0", "", "ambiguous"),
        ("n(n+1) > 0", "", "ambiguous"),
        ("n(n+1) > 0", "n in Int", "ambiguous"),
        ("n!! > 0", "", "ambiguous"),
        ("x > 0", "x > 1 y > 2", "given, column 7: .*comma"),
        ("(x > 0", "", r"column 7: .*expected '\)'"),
        ("", "", "empty"),
        ("x + 1", "", "expected a formula"),
        ("parms(f) > 0", "", "did you mean params"),
        ("width(f) > 0", "", r"width\(f, k\) takes 2 arguments, not 1"),
        ("depth(f, g) > 0", "", "takes 1 argument, not 2"),
        ("x + depth(x) > 0", "", "x is a network"),
        ("x > nan", "", "not a real number"),
        ("x > ½", "", "unexpected character"),
        ("x > 0", "x in Int, x in Real", "both"),
        ("x > 0", "x in real", "did you mean Real"),
        ("rows(dense([[1, 2], [3]], [0, 0])) > 0", "", "ragged"),
        ("rows(dense([[1, 2]], [0, 0])) > 0", "", "bias has 2"),
        ("depth(diagonal(f, identty=g)) > 0", "", "no parameter named identty"),
        ("n > 0", "f[j] in Net, 1 <= j <= n, depth(f[j]) == 1", "forall j in Int"),
        ("j > 0", "f[j] in Net, depth(f[j]) == 1", "forall j in Int"),
    ],
)
def test_errors(claim, given, message):
    with pytest.raises(Error, match=message):
        parse_claim(claim, given)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("(" * 20_000 + "1" + ")" * 20_000, ""),
        ("1e999999999", ""),
        ("1e-" + "9" * 5000, ""),
        ("-" * 5000 + "1", ""),
        ("1" + "/2" * 1000, ""),
        ("1" + " " * 2_000_000, ""),
        ("x", "x in " + "Int -> " * 2000 + "Int"),
        ("a60", "let a0 = x," + ",".join(f"let a{k + 1} = a{k}*a{k}" for k in range(60))),
    ],
    ids=range(8),
)
def test_limits(text, given):
    with pytest.raises(LimitError, match="column"):
        parse_term(text, given)


def test_long_sums_and_lists_are_flat():
    assert value(" - ".join(["1"] * 1000)) is number(-998)
    assert items(f"{list(range(100))}") == list(range(100))
