import pytest
from kernel_terms import P, call, const, free, lam, n, t, x

from exactnet.kernel.definedness import conditions, definition_conditions, obligation
from exactnet.kernel.normal import conjuncts, normal
from exactnet.kernel.sorts import INT, REAL, Arrow
from exactnet.kernel.terms import make, node
from exactnet.language import prelude, read_source


def together(found):
    return normal(make("and", [condition.formula() for condition in found]))


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("x + exp(y)", "true"),
        ("0*(y/x)", "x != 0"),
        ("log(x) + sqrt(y)", "x > 0 and y >= 0"),
        ("F(x)", "floor(x) == x"),
        ("x^n", "n >= 0 or x != 0"),
        ("x^y", "x > 0 or (x >= 0 and y >= 0) or (floor(y) == y and (y >= 0 or x != 0))"),
        ("largest(k, k, m, n)", "m <= n"),
        ("choose k in Int: k > x", "exists k in Int: k > x"),
        ("y > 0 and 1/x > 0", "y > 0 implies x != 0"),
        ("1/x > 0 and y > 0", "x != 0"),
        ("y > 0 or 1/x > 0", "y > 0 or x != 0"),
        ("P implies 1/x > 0", "P implies x != 0"),
        ("P iff 1/x > 0", "x != 0"),
        ("if P then 1/x else 1/y", "(P implies x != 0) and (P or y != 0)"),
        ("if 1/x > 0 then 1 else 2", "x != 0"),
        ("exists u in Real: 1/u > 0", "forall u in Real: u != 0"),
        ("forall u in Real, u > x: 1/u > 0", "forall u in Real, u > x: u != 0"),
        ("x > 0 and (forall x in Real: 1/x > 0)", "x > 0 implies forall u in Real: u != 0"),
        ("sum(1/k, k, m, n)", "forall k in Int, m <= k <= n: k != 0"),
        ("sum(1/j, j, j, n)", "forall k in Int, j <= k <= n: k != 0"),
        ("sum(1, k, floor(1/x), floor(1/y))", "x != 0 and y != 0"),
        ("factorial(n)", "n >= 0"),
        ("relu(1/x)", "x != 0"),
        ("activate(log2, zeros(1))", "forall u in Real: u > 0"),
        ("vector(n, i -> 1/(i - m))", "n >= 0 and forall k in Int, 1 <= k <= n: k != m"),
        (
            "affine(2, 3, (i, k) -> 1/(i - k*x), i -> 0)",
            "forall i in Int, 1 <= i <= 2: forall k in Int, 1 <= k <= 3: i != k*x",
        ),
    ],
)
def test_side_conditions(text, needs):
    assert together(conditions(t(text))) is normal(t(needs))


def test_forms_that_the_language_does_not_write():
    assert together(conditions(node("inv", x))) is normal(t("x != 0"))
    applied = call(lam(x, n, t("log(x) + sqrt(n)")), t("1/y"), t("m"))
    assert together(conditions(applied)) is normal(t("y != 0 and 1/y > 0 and m >= 0"))
    unused = call(lam(x, n), t("1/y"))
    assert together(conditions(unused)) is normal(t("y != 0"))
    empty = const("empty", [], REAL, requires=t("false"))
    assert together(conditions(empty)) is t("false")


def test_a_call_with_a_function_as_its_value():
    maker = const("maker", [INT], Arrow(REAL, REAL), requires=lam(n, t("n > 0")))
    assert together(conditions(call(maker, n))) is normal(t("n > 0"))
    assert together(conditions(call(maker, n, t("1/x")))) is normal(t("n > 0 and x != 0"))


def test_the_obligation_is_the_statement_and_its_conditions():
    wanted = {normal(P), normal(t("1/x > 0")), normal(t("P implies x != 0"))}
    assert set(conjuncts(obligation(t("P and 1/x > 0")))) == wanted


def test_a_guard_is_never_taken_for_a_bound_variable():
    [found] = conditions(node("implies", P, node("gt", node("inv", x), free("y", REAL))))
    assert P.value in found.formula().free


@pytest.mark.parametrize(
    ("source", "needs"),
    [
        ("primitive", "true"),
        ("f(u in Real) requires u > 1 = log(u)", "forall u in Real, u > 1: u > 0"),
        ("f(u in Real) requires 1/u > 0 = u", "forall u in Real: u != 0"),
        ("f(k in Int) in Int decreasing k = f(k)", "false"),
        ("f(k in Int) in Int decreasing k = f(k - 1)", "forall k in Int: k >= 1"),
        (
            "f(k in Int, i in Int) in Int decreasing i = f(i, k)",
            "forall k in Int, i in Int: 0 <= k < i",
        ),
        (
            "f(k in Int) in Int decreasing k = factorial(2) + f(k - 1)",
            "forall k in Int: k >= 1",
        ),
        ("f(a[1..k] in Real) = a[k + 1]", "false"),
        ("f(a[1..k] in Real) = a[0]", "false"),
        ("f(a[1..k] in Real) = a[k]", "forall k in Int, a in Int -> Real: k >= 1"),
        ("f(a[1..k] in Real) requires a[0] > 0 = 1", "false"),
        (
            "f(a[1..k] in Real) = sum(a[i], i, 0, k)",
            "forall k in Int, a in Int -> Real, i in Int, 0 <= i <= k: 1 <= i <= k",
        ),
        (
            "f(a[1..k] in Real) = (a == a)",
            "forall k in Int, a in Int -> Real, i in Int: 1 <= i <= k",
        ),
        (
            "f(r in Int, c in Int, W[1..r, 1..c] in Real) = W[c, r]",
            "forall r in Int, c in Int, W in Int -> Int -> Real: 1 <= c <= r and 1 <= r <= c",
        ),
    ],
)
def test_what_a_definition_must_show(source, needs):
    if source == "primitive":
        constant = prelude().constant("width")
    else:
        constant = read_source(f"define {source}", scope=prelude()).scope.constant("f")
    assert together(definition_conditions(constant)) is normal(t(needs))


def test_a_family_keeps_its_values_while_its_range_is_watched():
    source = "define f(r in Int, W[1..r, 1..r] in Int) = W[1, W[1, r]]"
    found = definition_conditions(read_source(source, scope=prelude()).scope.constant("f"))
    r, W = found[0].scope[:2]
    inner = call(W, t("1"), r)
    wanted = node("and", node("ge", r, t("1")), node("ge", inner, t("1")), node("le", inner, r))
    assert normal(wanted) in [normal(condition.needs) for condition in found]


def test_a_measure_takes_only_the_parameters():
    source = "define f(k in Int) in Real -> Real decreasing k = u -> f(k - 1)(u)"
    [descent, _] = definition_conditions(read_source(source, scope=prelude()).scope.constant("f"))
    assert normal(descent.formula()) is normal(t("forall k in Int, u in Real: k >= 1"))


def names(found):
    return [item.value[0] for item in found.scope if item.op == "var"]


def test_a_condition_uses_the_names_that_were_written():
    written = t("forall u in Real: sum(1/(u + k), k, 1, n) > 0")
    assert names(next(conditions(written))) == ["u", "k"]
    assert names(next(conditions(normal(written)))) == ["x", "j"]
    log2 = prelude().constant("log2")
    assert names(definition_conditions(const("f", [INT], REAL, lam(n, t("1/n"))))[0]) == ["n"]
    assert names(definition_conditions(const("f", [REAL], REAL, log2))[0]) == ["x"]
    factorials = node("sum", prelude().constant("factorial"), n, n)
    assert names(next(conditions(factorials))) == ["j"]
