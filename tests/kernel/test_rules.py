"""Each rule works, and refuses each misuse for its own reason."""

import pytest
from flint import fmpq
from kernel_terms import F, G, P, Q, R, call, const, free, j, lam, n, t, x, y

from exactnet.kernel import arithmetic, rules
from exactnet.kernel.arithmetic import comparison, contradict, enclose, square, trichotomy
from exactnet.kernel.errors import Refusal
from exactnet.kernel.normal import normal
from exactnet.kernel.rules import (
    assume,
    choice,
    congruence,
    discharge,
    extensionality,
    generalize,
    propagate,
    rewrite,
    specialize,
    unfold,
)
from exactnet.kernel.sorts import BOOL, INT, REAL, Arrow
from exactnet.kernel.terms import FALSE, ONE, TRUE, ZERO, make, node, number, variable

LOOSE = make("bound", (), (0, BOOL))


def given(text):
    return assume(t(text))


def shows(theorem, conclusion, *hypotheses):
    def read(formula):
        return normal(t(formula) if isinstance(formula, str) else formula)

    assert theorem.conclusion is read(conclusion)
    assert theorem.hypotheses == set(map(read, hypotheses))


def refused(reason):
    return pytest.raises(Refusal, match=reason)


def test_assume_and_discharge():
    shows(given("x > 0"), "x > 0", "x > 0")
    shows(discharge(t("0 < x"), given("x > 0")), "true")
    shows(discharge(t("y > 0"), given("x > 0")), "y > 0 implies x > 0", "x > 0")


@pytest.mark.parametrize("term", [x, LOOSE, lam(x, TRUE)], ids=repr)
def test_only_a_complete_formula_is_assumed(term):
    with refused("assume: the conclusion is not a complete formula"):
        assume(term)


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("Q", ["P", "P implies Q"]),
        ("R", ["Q implies R", "P implies Q", "P"]),
        ("x > 0", ["P", "P implies Q", "Q implies R", "R implies y > 0", "y > 0 implies x > 0"]),
        ("P", ["P and Q"]),
        ("P and Q", ["P", "Q"]),
        ("P or Q", ["Q"]),
        ("R", ["P or Q or R", "not P", "not Q"]),
        ("Q", ["false"]),
        ("Q", ["P", "not P"]),
        ("true", []),
    ],
)
def test_propagate(goal, premises):
    shows(propagate(t(goal), [given(text) for text in premises]), goal, *premises)


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("P", ["Q", "P implies Q"]),
        ("P", ["P or Q"]),
        ("Q", ["P or Q"]),
        ("P and Q", ["P"]),
        ("R", ["P or Q or R", "not P"]),
        ("false", ["true"]),
        ("false", ["not P", "not (forall z in Real: z > x)"]),
        ("P", []),
        ("R", ["P or Q", "P implies R"]),
        ("R", ["P or Q", "Q implies R"]),
    ],
)
def test_propagate_refuses_what_does_not_follow(goal, premises):
    with refused("does not follow"):
        propagate(t(goal), [given(text) for text in premises])


def test_congruence_and_rewrite_keep_all_hypotheses():
    rounds = [[(x, t("y + 1"), given("x == y + 1"))], [(y, t("2"), given("y == 2"))]]
    shows(congruence(t("abs(x)"), rounds), "abs(x) == 3", "x == y + 1", "y == 2")
    shows(rewrite(given("x > n"), rounds), "3 > n", "x > n", "x == y + 1", "y == 2")
    shows(rewrite(given("P implies Q"), [[(P, TRUE, assume(P))]]), Q, "P implies Q", P)


def test_a_replacement_is_simultaneous_and_captures_nothing():
    same = given("x == y")
    shows(rewrite(given("x > 2y"), [[(x, y, same), (y, x, same)]]), "y > 2x", "x > 2y", "x == y")
    inside = "sum(abs(n*j), j, 1, m) > 0"
    moved = rewrite(given(inside), [[(n, j, given("n == j"))]])
    shows(moved, "sum(abs(j*k), k, 1, m) > 0", inside, "n == j")


@pytest.mark.parametrize(
    "rule", [lambda rounds: congruence(x, rounds), lambda rounds: rewrite(given("x > 0"), rounds)]
)
def test_a_replacement_needs_its_equation(rule):
    with refused("not the equation"):
        rule([[(x, y, given("x >= y"))]])
    with refused("without its binder"):
        rule([[(LOOSE, LOOSE, assume(TRUE))]])


def test_a_real_cannot_be_put_where_an_integer_must_stand():
    with refused("expected Int, found Real"):
        congruence(t("F(n)"), [[(n, x, given("n == x"))]])


def test_generalize():
    theorem = generalize(x, propagate(t("P or x > 0"), [assume(P)]))
    shows(theorem, "forall z in Real: P or z > 0", P)
    with refused("a hypothesis speaks of it"):
        generalize(x, propagate(t("x > 0"), [given("x > 0"), assume(P)]))
    with refused("only a variable can be arbitrary"):
        generalize(ONE, assume(P))


def test_variables_of_one_name_and_two_sorts_differ():
    other = variable("x", INT)
    shows(generalize(other, given("x > 0")), "forall k in Int: x > 0", "x > 0")


def test_specialize():
    text = "forall u in Real, k in Int: u > 2k"
    shows(specialize(given(text), [n, ONE]), "n > 2", text)
    shows(specialize(given(text), [j]), "forall k in Int: j > 2k", text)
    for premise, values in [(text, [x, x]), (text, [x, n, n]), ("exists u in Real: u > x", [x])]:
        with refused("no `forall` over the value's sort"):
            specialize(given(premise), values)
    with refused("not a complete formula"):
        specialize(given("forall b in Bool: b"), [LOOSE])


def test_a_function_on_the_reals_is_no_function_on_the_integers():
    with refused("no `forall` over the value's sort"):
        specialize(given("forall H in Int -> Real: H(0) > 0"), [lam(x, x)])


def test_extensionality():
    everywhere = "forall k in Int: F(k) == G(k)"
    shows(extensionality(F, G, n, specialize(given(everywhere), [n])), "F == G", everywhere)
    with refused("a hypothesis speaks of it"):
        extensionality(F, G, n, given("F(n) == G(n)"))
    with refused("does not equate"):
        extensionality(F, G, n, specialize(given(everywhere), [j]))
    for left, right, var in [(lam(j, n), lam(j, j), n), (lam(x, t("floor(x)")), lam(x, x), n)]:
        with refused("must be new, and range over the whole domain"):
            extensionality(left, right, var, assume(TRUE))
    with refused("must be new"):
        extensionality(x, x, n, assume(TRUE))


def test_choice():
    chosen = "(choose u in Real: u > x)"
    shows(choice(t(chosen)), f"(exists u in Real: u > x) implies {chosen} > x")
    with refused("not a `choose`"):
        choice(t("forall u in Real: u > x"))


def test_unfold():
    double = const("double", [REAL], REAL, lam(x, t("2x")))
    shows(unfold(double, [y]), node("eq", call(double, y), t("2y")))
    for term in (x, const("primitive", [REAL], REAL)):
        with refused("not a defined constant"):
            unfold(term, [])


def recursive(body):
    itself = free("itself", Arrow(INT, INT))
    return const("f", [INT], INT, lam(itself, n, body(itself)), measure=lam(n, n))


def test_a_recursive_call_counts_only_where_it_descends():
    unspecified = make("choose", [TRUE], ("", INT))
    down = recursive(lambda f: node("add", call(f, t("n - 1")), ONE))
    for at, below in [(2, call(down, ONE)), (1, call(down, ZERO)), (0, unspecified)]:
        equation = node("eq", call(down, number(at)), node("add", below, ONE))
        shows(unfold(down, [number(at)]), equation)
    liar = recursive(lambda f: node("add", call(f, n), ONE))
    shows(unfold(liar, [j]), node("eq", call(liar, j), node("add", unspecified, ONE)))


def test_the_parameters_of_a_recursion_stay_apart():
    itself = free("itself", Arrow(INT, Arrow(INT, INT)))
    body = lam(itself, n, j, call(itself, t("n - 1"), t("2j")))
    f = const("f", [INT, INT], INT, body, measure=lam(n, j, n))
    x0 = variable("x0", INT)
    wanted = node("eq", call(f, ONE, x0), call(f, ZERO, node("add", x0, x0)))
    shows(unfold(f, [ONE, x0]), wanted)


def test_square_and_trichotomy():
    shows(square(t("x - y")), "x^2 + y^2 >= 2x*y")
    shows(trichotomy(x), "x < 0 or x == 0 or x > 0")
    for rule in (square, trichotomy):
        with refused("expected|sort"):
            rule(R)


@pytest.mark.parametrize(
    ("text", "side", "relation"),
    [
        ("x >= 1", "x - 1", ">="),
        ("x < 1", "1 - x", ">"),
        ("n < 1", "-n", ">="),
        ("n > 1", "n - 2", ">="),
        ("x == 1", "x - 1", "=="),
        ("n == 1", "n - 1", "=="),
    ],
)
def test_how_a_comparison_is_read(text, side, relation):
    assert comparison(normal(t(text))) == (arithmetic.polynomial(normal(t(side))), relation)


def summed(summands, shifts=()):
    parts = [(t(multiplier), [given(text) for text in texts]) for multiplier, *texts in summands]
    return contradict(parts, [given(text) for text in shifts])


@pytest.mark.parametrize(
    ("summands", "shifts"),
    [
        ([("1", "x >= 1"), ("1", "x <= 0")], []),
        ([("1", "x > 0"), ("1", "x <= 0")], []),
        ([("1", "x <= 0"), ("1", "x > 0")], []),
        ([("1/2", "x + 2y >= 1"), ("1/2", "x <= 0"), ("1", "y <= 0")], []),
        ([("1", "n > 0"), ("1", "n < 1")], []),
        ([("1", "x > 0", "y > 0"), ("1", "x*y <= 0")], []),
        ([("-y", "x == 0"), ("1", "x*y > 0")], []),
        ([("1",), ("1", "x >= 1"), ("1", "x <= 0")], []),
        ([("1", "x^2 < 4")], ["x >= 2"]),
        ([("1", "x^2 < 4")], ["x <= -2"]),
        ([("1", "x^2 < 1/4")], ["2x >= 1"]),
        ([("1", "x*y < 0")], ["x >= 0", "y > 0"]),
    ],
)
def test_contradict(summands, shifts):
    used = [text for _, *texts in summands for text in texts]
    shows(summed(summands, shifts), FALSE, *used, *shifts)


@pytest.mark.parametrize(
    ("summands", "shifts", "reason"),
    [
        ([], [], "not negative"),
        ([("1",)], [], "not negative"),
        ([("1", "x >= 0"), ("1", "x <= 0")], [], "not negative"),
        ([("1", "x > 0"), ("1", "x < 1/2")], [], "not negative"),
        ([("1", "n > 0"), ("1", "n < 2")], [], "not negative"),
        ([("1", "x > 0", "y >= 0"), ("1", "x*y <= 0")], [], "not negative"),
        ([("0", "x == 0", "y > 0")], [], "not negative"),
        ([("1", "x^2 <= 4")], ["x >= 2"], "not negative"),
        ([("1", "x^2 < 4")], ["x >= -2"], "not negative"),
        ([("1", "x < 2")], ["x <= 2"], "not negative"),
        ([("1", "x <= 0")], ["x >= 0"], "not negative"),
        ([("1", "x^2 < 1")], ["2x >= 1"], "not negative"),
        ([("1", "x < 0")], [], "no bound"),
        ([("1", "x*y < 0")], ["x >= 0"], "no bound"),
        ([("-1",)], [], "positive constant"),
        ([("0", "x > 0")], [], "positive constant"),
        ([("-1", "x > 0"), ("1", "x >= 0")], [], "positive constant"),
        ([("y", "x > 0")], [], "positive constant"),
        ([("P", "x == 0")], [], "not a number"),
        ([("1", "x != 0")], [], "not a comparison"),
        ([("1", "F == G")], [], "not a comparison"),
        ([("1", "not P")], [], "not a comparison"),
        ([("1", "x >= 0 and y >= 0")], [], "not a comparison"),
        ([("1", "forall u in Real: u*u >= x")], [], "not a comparison"),
        ([("1", "x < 0")], ["x >= y"], "single atom"),
        ([("1", "x < 0")], ["x^2 >= 0"], "single atom"),
    ],
)
def test_contradict_refuses(summands, shifts, reason):
    with refused(reason):
        summed(summands, shifts)


def test_a_multiplier_is_complete():
    with refused("not a number"):
        contradict([(make("bound", (), (0, REAL)), [given("x == 0")])], [])


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("pi", "3.14159", "3.1416"),
        ("exp(1) + sqrt(2)", "4.13249", "4.1325"),
        ("log(2)*sin(1)/cos(1)", "1.07951", "1.07952"),
        ("2^pi", "8.82497", "8.82498"),
        ("(1/2)^pi", "0.11331", "0.11332"),
    ],
)
def test_enclose_is_right_and_tight(text, low, high):
    shows(enclose(t(f"{text} - {low}"), 40), f"{text} > {low}")
    shows(enclose(t(f"{high} - ({text})"), 40), f"{text} < {high}")
    for wrong in (f"{text} - {high}", f"{low} - ({text})"):
        with refused("not positive"):
            enclose(t(wrong), 40)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0", "not positive"),
        ("sin(pi)", "not positive"),
        ("-sin(pi)", "not positive"),
        ("pi - 3.141592653589793238", "not positive"),
        ("exp(x)", "cannot evaluate var"),
        ("floor(pi)", "cannot evaluate floor"),
        ("(-2)^pi", "cannot evaluate pow"),
        ("0^pi + 1", "cannot evaluate pow"),
        ("exp(log(0)) + 1", "log may be outside"),
        ("cos(sqrt(-1)) + 2", "sqrt may be outside"),
        ("sin(1/sin(pi)) + 2", "inv may be outside"),
    ],
)
def test_enclose_refuses(text, reason):
    with refused(reason):
        enclose(t(text), 40)


def test_the_precision_has_a_range():
    most = arithmetic.MAX_PRECISION
    for precision in (2, most):
        shows(enclose(number(fmpq(1, 2)), precision), TRUE)
    for precision in (1, most + 1):
        with refused("the precision must be"):
            enclose(ONE, precision)


def test_a_theorem_shows_its_conclusion():
    assert repr(rules.assume(P)) == "|- P"
