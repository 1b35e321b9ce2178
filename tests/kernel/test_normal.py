"""The normal form against an evaluator that shares no code with the kernel."""

import math
import operator
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from kernel_terms import F, P, call, free, j, lam, m, n, t, x, y

from exactnet.kernel.errors import LimitError
from exactnet.kernel.normal import normal
from exactnet.kernel.polynomials import polynomial
from exactnet.kernel.sorts import BOOL, INT, REAL, Arrow, Structure, fits
from exactnet.kernel.terms import FALSE, TRUE, ZERO, bind, make, node, number

WINDOW = range(-2, 3)  # stands for Int under a quantifier; the normal form does not depend on it
PAIR = Structure("Pair", (("count", INT), ("size", REAL)))
H = free("H", Arrow(INT, Arrow(REAL, REAL)))


def inverse(a):
    return 1 / Fraction(a) if a else 0


def power(a, b):
    """Any function serves where the normal form computes nothing."""
    if b != int(b):
        return a + 7 * b
    if abs(b) > 200 or abs(b) * len(str(a)) > 2000:
        raise OverflowError
    return a ** int(b) if b >= 0 else inverse(a) ** int(-b)


OPERATORS = {
    **{
        op: getattr(operator, op)
        for op in ["sub", "neg", "abs", "le", "lt", "ge", "gt", "eq", "ne"]
    },
    **{"floor": math.floor, "whole": math.floor, "ceil": math.ceil, "max": max, "min": min},
    **{"add": lambda *a: sum(a), "mul": lambda *a: math.prod(a), "pow": power},
    **{"inv": inverse, "div": lambda a, b: a * inverse(b), "exp": lambda a: a * a + Fraction(1, 3)},
    **{"and": lambda *a: all(a), "or": lambda *a: any(a), "not": operator.not_},
    **{"implies": lambda a, b: b or not a, "true": lambda: True, "false": lambda: False},
    **{"if": lambda c, a, b: a if c else b, "record": lambda *fields: fields},
}
OVER_RANGES = {"sum": sum, "prod": math.prod, "largest": lambda items: max(items, default=-7)}


def value(term, values, stack=()):
    op = term.op
    if op == "num":
        return Fraction(int(term.value.p), int(term.value.q))
    if op in ("var", "bound"):
        return values[term] if op == "var" else stack[term.value[0]]
    if op == "lambda":
        return lambda a: value(term.args[0], values, (a, *stack))
    if op in ("forall", "exists", "choose"):
        true = [k for k in WINDOW if value(term.args[0], values, (k, *stack))]
        return {"forall": true == list(WINDOW), "exists": bool(true), "choose": [*true, 9][0]}[op]
    args = [value(arg, values, stack) for arg in term.args]
    if op == "app":
        result = args[0]
        for arg in args[1:]:
            result = result(arg)
        return result
    if op in OVER_RANGES:
        if args[2] - args[1] > 40:
            raise OverflowError
        return OVER_RANGES[op](map(args[0], range(int(args[1]), int(args[2]) + 1)))
    result = args[0][term.value] if op == "field" else OPERATORS[op](*args)
    assert term.sort != INT or result == int(result), term
    return result


def drawn(random, sort, depth):
    """A term of the sort. Its binders reuse the free variables' names, to invite capture."""

    def part(sort):
        return drawn(random, sort, depth - 1)

    def some(sort):
        return [part(sort) for _ in range(random.choice([0, 1, 2, 2, 2, 3]))]

    def pick(options):
        return random.choice(options.split())

    def function(result):
        var = random.choice([n, m, j])
        options = [lambda: lam(var, part(result))] * 4
        if result == REAL:
            options += [lambda: F, lambda: lam(var, call(H, part(INT), var))]
            options += [
                lambda: lam(var, call(F, var)),
                lambda: node("if", part(BOOL), F, lam(n, n)),
            ]
        return random.choice(options)()

    if sort == REAL and random.random() < 0.3:
        return drawn(random, INT, depth)
    if depth <= 0 or random.random() < 0.1:
        constant = number(fmpq(random.randint(-4, 4), 1 if sort == INT else random.randint(1, 3)))
        leaves = {BOOL: [P, P, TRUE, FALSE], INT: [n, m, j], REAL: [x, y]}[sort]
        return random.choice(leaves if sort == BOOL else [*leaves, constant, constant])
    shared = [
        lambda: node("if", part(BOOL), part(sort), part(sort)),
        lambda: call(lam(n, x, part(sort)), part(INT), part(REAL)),
    ]
    if sort == BOOL:
        compared = random.choice([INT, REAL])
        relation = [lambda: node(pick("le lt ge gt eq ne"), part(compared), part(compared))]
        options = relation * 5 + [
            lambda: make(pick("and or"), some(BOOL)),
            lambda: node(pick("implies eq ne"), part(BOOL), part(BOOL)),
            lambda: node("not", part(BOOL)),
            lambda: bind(pick("forall exists"), [random.choice([n, j])], part(BOOL)),
        ]
        return random.choice(options + shared)()
    lo = part(INT) if random.random() < 0.5 else number(random.randint(-1, 2))
    options = [
        *[lambda: make(pick("add mul"), some(sort))] * 4,
        lambda: node(pick("sub sub max min"), part(sort), part(sort)),
        lambda: node(pick("neg abs"), part(sort)),
        lambda: node("pow", part(sort), number(random.randint(0, 3))),
        *[lambda: node(pick("sum sum prod largest"), function(sort), lo, part(INT))] * 2,
        lambda: call(function(sort), part(INT)),
        lambda: make("field", [make("record", [part(INT), part(sort)], PAIR)], int(sort == REAL)),
    ]
    if sort == INT:
        options += [lambda: node(pick("floor ceil whole"), part(REAL))]
        options += [lambda: bind("choose", [j], part(BOOL))]
    else:
        options += [lambda: node(pick("div div pow"), part(REAL), part(REAL))] * 2
        options += [lambda: node(pick("inv inv exp"), part(REAL))]
        options += [lambda: node("pow", part(REAL), number(random.randint(-3, -1)))]
    return random.choice(options + shared)()


def assignment(random):
    return {
        **{var: random.randint(-3, 3) for var in (n, m, j)},
        **{var: Fraction(random.randint(-4, 4), random.randint(1, 3)) for var in (x, y)},
        P: random.random() < 0.5,
        F: lambda k: Fraction(k * k - 3 * k, 4),
        H: lambda k: lambda a: k - 2 * a,
    }


def compare(random):
    """One random term, at a few assignments."""
    term = drawn(random, random.choice([INT, REAL, BOOL, BOOL]), random.randint(1, 4))
    try:
        result = normal(term)
        assert fits(result.sort, term.sort) and result.free <= term.free and not result.loose
        for values in [assignment(random) for _ in range(4)]:
            assert value(result, values) == value(term, values), (term, result, values)
    except (OverflowError, LimitError, ValueError):  # too large for one side or the other
        return False
    return True


@given(st.randoms(use_true_random=True))
def test_the_normal_form_has_the_same_value(random):
    assert sum(compare(random) for _ in range(50)) >= 40


@cache
def scaled(a, var):
    return node("mul", number(fmpq(a, 2)), var)


@pytest.mark.parametrize("op", ["le", "lt", "eq"])
@pytest.mark.parametrize("other", [m, x], ids=["integers", "mixed"])
def test_rounding_keeps_every_solution(op, other):
    for a, b, c in product((-4, 3), (-4, 0, 6), range(-5, 6)):
        term = node(op, node("add", scaled(a, n), scaled(b, other)), number(fmpq(c, 2)))
        for k, i in product(WINDOW, (-1, 1)):
            values = {n: k, m: i, x: Fraction(i, 6)}
            assert value(normal(term), values) == value(term, values)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(x + y)^2", "y^2 + 2x*y + x^2"),
        ("n < m", "not n >= m"),
        ("n < m", "n <= m - 1"),
        ("2n >= 1", "n > 0"),
        ("2n == 1", "false"),
        ("2x == 4y", "y - x/2 == 0"),
        ("x/2 >= y/3", "3x >= 2y"),
        ("1/(1/x)", "x"),
        ("1/(x*(y + 1))", "(1/x)*(1/(y + 1))"),
        ("1/(x + 1)^2", "(1/(x + 1))^2"),
        ("1/(x + 1)^100", "(1/(x + 1))^100"),
        ("1/(x*y + 0)", "(1/x)*(1/y)"),
        ("1/(-2x - 2)", "-(1/2)/(x + 1)"),
        ("x^(-2)", "1/x^2"),
        ("x^100", "x^50*x^50"),
        ("1/0 + 0^0 + 0^(-1)", "1"),
        ("2^101", "2*2^100"),
        ("floor(n) + ceil(m) + floor(-1/2) + ceil(1/2) + abs(-2)", "n + m + 2"),
        ("max(x, x + 1) + min(y, y + 1)", "x + y + 1"),
        ("max(x + 1/2, x)", "x + 1/2"),
        ("max(x, y)", "max(y, x)"),
        ("sum(x*k + F(k), k, 1, n)", "x*sum(i, i, 1, n) + sum(F(i), i, 1, n)"),
        ("sum(k, k, 1, 32)", "528"),
        ("sum(F(k), k, n, n - 1) + prod(F(k), k, 3, 0)", "1"),
        ("largest(F(k), k, n, n)", "F(n)"),
        ("(k in Int) -> F(k)", "F"),
        ("(if P then F else G)(n)", "if P then F(n) else G(n)"),
        ("if not P then x else y", "if P then y else x"),
        ("if P then x else x", "x"),
        ("if 1 > 2 then x else y", "y"),
        ("if P then Q else R", "(P implies Q) and (P or R)"),
        ("exists k in Int: F(k) > 0", "not forall i in Int: F(i) <= 0"),
        ("forall k in Int: k == k", "true"),
        ("P and (Q and P)", "Q and P"),
        ("P and not P", "false"),
        ("(P iff true) and (false iff Q)", "P and not Q"),
        ("F == G and F == F", "G == F"),
    ],
)
def test_what_is_free_in_a_proof(one, other):
    assert normal(t(one)) is normal(t(other))


@pytest.mark.parametrize(
    ("text", "op"),
    [
        ("x/x", "mul"),
        ("x^101", "pow"),
        ("x^(-101)", "pow"),
        ("(x + y + n + m + 1)^17", "pow"),
        ("3^500001", "pow"),
        ("x^(1/2)", "pow"),
        ("1/x^0.5", "inv"),
        ("1/x^101", "inv"),
        ("1/x^n", "inv"),
        ("(x + y + n + m + 1)^(-17)", "pow"),
        ("sum(k, k, 1, 33)", "sum"),
        ("largest(k, k, 1, 0)", "largest"),
        ("2x == 1", "eq"),
        ("choose k in Int: true", "choose"),
    ],
)
def test_what_is_left_alone(text, op):
    assert normal(t(text)).op == op


def test_a_function_is_shortened_only_if_it_stays_the_same_function():
    narrowed = lam(n, call(H, ZERO, n))
    assert normal(narrowed).sort == narrowed.sort
    diagonal = lam(x, call(H, t("floor(x)"), x))
    assert normal(diagonal).op == "lambda"
    assert normal(lam(n, x, call(H, n, x))) is H


def test_only_a_function_is_shortened():
    holds = free("holds", Arrow(INT, BOOL))
    assert normal(bind("forall", [n], call(holds, n))).op == "forall"


def test_a_function_takes_its_arguments_one_at_a_time():
    assert normal(call(lam(n, x, t("n - x")), m)) is normal(lam(x, t("m - x")))


def test_fields():
    assert normal(make("field", [make("record", [n, x], PAIR)], 1)) is x
    unknown = make("field", [free("p", PAIR)], 1)
    assert normal(unknown) is unknown


def test_a_large_negative_power_keeps_its_base():
    for base, exponent in [(number(3), -500_001), (x, -101)]:
        large = node("pow", base, number(exponent))
        assert normal(large) is large


def test_a_polynomial_is_read_from_its_term():
    assert polynomial(ZERO) == {}
    assert polynomial(node("add", x, x, ZERO, number(5))) == {(x,): 2, (): 5}
