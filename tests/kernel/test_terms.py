import pickle

import pytest
from flint import fmpq
from kernel_terms import F, P, call, const, free, j, lam, n, t, x, y

from exactnet.kernel import terms
from exactnet.kernel.errors import LimitError, Refusal
from exactnet.kernel.sorts import BOOL, INT, REAL, VEC, Arrow, Structure, arrow, fits
from exactnet.kernel.terms import ONE, TRUE, bind, fresh, instantiate, lift, make, node, number

PAIR = Structure("Pair", (("count", INT), ("size", REAL)))
HALF = number(fmpq(1, 2))


def bound(index, sort=INT):
    return make("bound", (), (index, sort))


def test_int_is_within_real_only_in_results():
    assert fits(INT, REAL) and fits(arrow(VEC, INT), arrow(VEC, REAL))
    for sort, wanted in [
        (REAL, INT),
        (BOOL, REAL),
        (INT, BOOL),
        (arrow(INT, REAL), arrow(INT, INT)),
        (arrow(INT, INT), arrow(REAL, INT)),
        (arrow(REAL, INT), arrow(INT, INT)),
        (arrow(INT, INT), INT),
        (INT, arrow(INT, INT)),
    ]:
        assert not fits(sort, wanted)
    assert str(arrow(arrow(INT, INT), INT, PAIR)) == "(Int -> Int) -> Int -> Pair"


@pytest.mark.parametrize(
    "text",
    ["n + 1", "n*m - 2", "-n", "n^2", "n^0", "abs(n)", "max(n, m)", "floor(x)", "ceil(x)"]
    + ["sum(k, k, 1, n)", "if P then n else 1", "choose k in Int: P"],
)
def test_integers(text):
    assert t(text).sort == INT


@pytest.mark.parametrize(
    "text",
    ["n + x", "x + n", "n/1", "n^m", "x^2", "n^0.5", "sqrt(n)", "pi", "min(n, x)", "0.5"]
    + ["sum(F(k), k, 1, n)", "if P then n else x", "if P then x else n"],
)
def test_what_may_be_no_integer(text):
    assert t(text).sort == REAL


def test_a_negative_power_is_no_integer():
    assert node("pow", n, number(-1)).sort == REAL


def test_records():
    pair = make("record", [n, n], PAIR)
    assert pair.sort == PAIR
    assert [make("field", [pair], at).sort for at in (0, 1)] == [INT, REAL]


@pytest.mark.parametrize(
    ("op", "args", "value", "reason"),
    [
        ("not", [P, P], None, "takes 1 arguments, not 2"),
        ("add", [x, P], None, "expected Real, found Bool"),
        ("and", [P, n], None, "expected Bool, found Int"),
        ("add", [x], 1, "malformed"),
        ("nonsense", [], None, "malformed"),
        ("app", [F], None, "malformed"),
        ("app", [F, x], None, "expected Int, found Real"),
        ("app", [F, n, n], None, "takes no argument"),
        ("eq", [x, P], None, "expected Real, found Bool"),
        ("eq", [F, lam(x, x)], None, "expected Int -> Real"),
        ("if", [n, x, x], None, "expected Bool"),
        ("if", [P, x, P], None, "expected Real"),
        ("forall", [x], ("u", REAL), "expected Bool"),
        ("lambda", [bound(0)], ("u", REAL), "its binder's sort"),
        ("lambda", [make("lambda", [bound(1)], ("u", INT))], ("u", REAL), "its binder's sort"),
        ("sum", [lam(x, x), n, n], None, "expected Int -> Real"),
        ("sum", [F, x, n], None, "expected Int"),
        ("sum", [F, n, x], None, "expected Int"),
        ("bound", [], (-1, INT), "malformed"),
        ("var", [x], ("u", INT), "malformed"),
        ("record", [x, x], PAIR, "expected Int"),
        ("record", [n], PAIR, "malformed"),
        ("field", [free("p", PAIR)], 2, "malformed"),
        ("field", [free("p", PAIR)], -1, "malformed"),
        ("field", [x], 0, "malformed"),
    ],
)
def test_an_ill_sorted_term_is_refused(op, args, value, reason):
    with pytest.raises(Refusal, match=reason):
        make(op, args, value)


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"body": lam(n, HALF)}, "expected Int -> Int"),
        ({"body": lam(n, j)}, "has a free variable"),
        ({"body": make("lambda", [bound(1)], ("n", INT))}, "has a free variable"),
        ({"body": lam(n, n), "measure": lam(n, n)}, r"expected \(Int -> Int\) -> Int -> Int"),
        ({"measure": lam(n, HALF)}, "expected Int -> Int"),
        ({"measure": lam(n, j)}, "has a free variable"),
        ({"requires": lam(n, n)}, "expected Int -> Bool"),
        ({"requires": lam(n, P)}, "has a free variable"),
        ({"families": ((0, 1),)}, "not among its parameters"),
        ({"families": ((0, -1),)}, "not among its parameters"),
        ({"families": ((0,),)}, "not among its parameters"),
    ],
)
def test_an_ill_formed_definition_is_refused(parts, reason):
    with pytest.raises(Refusal, match=reason):
        const("f", [INT], INT, **parts)


def test_a_constant_is_known_by_all_that_defines_it():
    one = const("c", [], INT, ONE)
    assert one is const("c", [], INT, ONE) and one is not const("c", [], INT, number(2))
    assert terms.called(one) is one.value and terms.called(t("F(n)")) is None


def test_a_term_is_shared_and_has_no_truth_value():
    term = t("sum(F(k)*x, k, -1, n)")
    assert pickle.loads(pickle.dumps(term)) is term
    assert repr(t("sum(2x*k, k, 1, n)")) == "sum(lambda(mul(mul(2, x), #0)), 1, n)"
    with pytest.raises(TypeError, match="no truth value"):
        bool(TRUE)


def test_keys_tell_small_terms_apart():
    found = [*map(number, range(-3, 4)), HALF, x, y, node("neg", x), node("abs", x)]
    assert len({term.key for term in found}) == len(found)


def test_the_nesting_limit():
    term = free("innermost", REAL)
    for _ in range(terms.MAX_NESTING - 1):
        term = node("add", ONE, term, ONE)
    with pytest.raises(LimitError, match="nested"):
        node("neg", term)


def test_binding_and_opening():
    both = bind("lambda", [n, j], t("n - j")).args[0].args[0]
    assert both is node("sub", bound(1), bound(0)) and not both.free
    assert instantiate(both, [j, n]) is t("j - n")
    assert instantiate(both, [n]) is node("sub", bound(0), n)
    assert lift(make("lambda", [both], ("j", INT)), 2).args[0] is node("sub", bound(3), bound(0))
    moved = instantiate(make("lambda", [both], ("j", INT)), [bound(0)])
    assert moved.args[0] is both
    outer = make("lambda", [node("sub", bound(2), bound(0))], ("j", INT))
    assert instantiate(outer, [n]).args[0] is both
    with pytest.raises(Refusal, match="expected Int"):
        instantiate(both, [x, x])
    for variables, body in [([ONE], x), ([n], bound(0))]:
        with pytest.raises(Refusal, match="only a variable can be bound"):
            bind("lambda", variables, body)
    for replacements in ({n: bound(0)}, {bound(0): n}):
        with pytest.raises(Refusal, match="without its binder"):
            terms.replace(n, replacements)


def test_helpers():
    two = free("H", Arrow(INT, Arrow(INT, INT)))
    assert call(call(two, n), j) is node("app", two, n, j) and call(two) is two
    assert fresh("x", INT, t("x + y"), free("x'", BOOL)) is free("x''", INT)
    assert list(terms.subterms(t("abs(x) + x + y"))) == [t("abs(x) + x + y"), t("abs(x)"), x, y]


def test_a_shared_part_is_rebuilt_once():
    term, seen = x, []
    for _ in range(12):
        term = node("add", term, term)
    terms.transform(term, lambda part, _: seen.append(part))
    assert len(seen) == 25
