"""Claims go to `refute` alone, so these tests do not depend on the surrounding search."""

from fractions import Fraction
from functools import cache
from itertools import pairwise
from pathlib import Path

import mpmath
import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exactnet.kernel.normal import conjuncts, negation, normal
from exactnet.kernel.rules import assume
from exactnet.kernel.terms import FALSE, apply, called, transform
from exactnet.language import parse_claim, prelude, prelude_facts
from exactnet.prover.clock import OutOfTime, time_limit
from exactnet.prover.nonlinear import refute

LINES = Path(__file__).with_name("inequalities.txt").read_text(encoding="utf-8").splitlines()
CLAIMS = [line for line in LINES if "|-" in line and not line.startswith("#")]
small = st.integers(-4, 4)


@cache
def laws():
    return {normal(fact.claim.statement) for fact in prelude_facts()}


def unfolded(term):
    def change(part, _):
        constant = called(part)
        if part.op == "app" and constant is not None and constant.body is not None:
            return unfolded(normal(apply(constant.body, *part.args[1:])))
        return None

    return normal(transform(term, change))


def refutations(claim, given, effort):
    """For each part of the claim, `false` from its negation and the hypotheses, or None."""
    parsed = parse_claim(claim, given, prelude())
    facts = [part for hypothesis in parsed.hypotheses for part in conjuncts(unfolded(hypothesis))]
    for part in conjuncts(unfolded(parsed.conclusion)):
        goals = conjuncts(negation(part))
        theorem = refute([*map(assume, facts)], [*map(assume, goals)], effort)
        if theorem is not None:
            assert theorem.conclusion is FALSE
            assert theorem.hypotheses <= {*facts, *goals, *laws()}, "a supposition is left over"
        yield theorem


def proves(claim, given="", effort=2):
    return None not in refutations(claim, given, effort)


@pytest.mark.parametrize("line", CLAIMS, ids=lambda line: line.partition("|- ")[2][:50])
def test_listed_claim_is_proved_just_if_true(line):
    hypotheses, claim = line.removeprefix("!").split("|-")
    assert proves(claim, hypotheses.strip()) != line.startswith("!")


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        ("K*r/eps > 0", "K >= 1, r > 0, eps > 0"),
        ("(q - 1)*(q + 1) != 0", "q > 1"),
        ("2^k >= 2", "k in Int, k >= 1"),
        ("floor(n*2^k) == n*2^k", "n in Int, k in Int, k >= 0"),
        ("ceil(K/eps) >= 1", "K > 0, eps > 0"),
        ("log2(1/eps) >= 1", "0 < eps <= 1/2"),
        ("x^2 - 2*x*y + 2*y^2 + 1 > 0", "x in Real, y in Real"),
        ("x^n >= 0", "x >= 0, n in Int, n >= 0"),
        ("a*b^2*c <= A*B^2*C", "0 <= a <= A, 0 <= b <= B, 0 <= c <= C"),
    ],
)
def test_side_condition_needs_no_effort_among_a_hundred_other_facts(claim, hypotheses):
    noise = ", ".join(f"log(u{i}) <= u{i}*u{i + 1}" for i in range(100))
    assert proves(claim, f"{noise}, {hypotheses}", effort=0)


@settings(max_examples=20)
@given(st.lists(small, min_size=2, max_size=4), st.lists(small, min_size=1, max_size=4), small)
@example([-2, 0, 1], [1], 0)
def test_polynomial_in_one_unknown_is_decided(root, cofactor, start):
    x = sympy.Symbol("x")
    p = sympy.Poly(root, x) ** 2 * sympy.Poly(cofactor, x)
    roots = [] if p.is_zero else sorted({r for r in p.real_roots() if r > start})
    points = [start, *roots, (roots or [start])[-1] + 2]
    between = [
        sympy.Rational(str(sympy.N((a + b) * sympy.S.Half, 30))) for a, b in pairwise(points)
    ]
    holds = all(p.eval(point) >= 0 for point in (start, *between))
    assert proves(f"{p.as_expr()} >= 0", f"x >= {start}") == holds


@settings(max_examples=10)
@given(st.lists(st.tuples(*[small] * 5), min_size=2, max_size=3))
def test_sum_of_squares_with_a_zero_is_proved(rows):
    squares = [f"({a}*x^2 + {b}*x*y + {c}*y^2 + {d}*x + {e}*y)^2" for a, b, c, d, e in rows]
    assert proves(f"{' + '.join(squares)} + (x^2 - y)^2 >= 0", "x in Real, y in Real")


@settings(max_examples=15)
@given(st.sampled_from(["exp", "log", "sqrt", "sin"]), st.integers(1, 60), st.integers(0, 40))
def test_floor_of_a_constant_agrees_with_mpmath(name, tenths, digits):
    with mpmath.workdps(120):
        value = getattr(mpmath, name)(mpmath.mpf(tenths) / 10 + mpmath.mpf(1) / 7)
        expected = int(mpmath.floor(value * 10**digits))
    term = f"floor({name}({Fraction(tenths, 10) + Fraction(1, 7)})*10^{digits})"
    assert proves(f"{term} == {expected}", effort=0)
    assert not proves(f"{term} == {expected + 1}", effort=0)


def extended(inner):
    calls = st.sampled_from(["abs", "floor", "ceil", "sqrt", "exp", "log", "sin", "cos"])
    binary = st.sampled_from(["({} + {})", "({}*{})", "({}/{})", "({})^({})", "max({}, {})"])
    return st.one_of(
        st.builds("{}({})".format, calls, inner), st.builds(str.format, binary, inner, inner)
    )


terms = st.recursive(
    st.sampled_from(["x", "n", "2", "(-1)", "(1/3)", "(x - 2)"]), extended, max_leaves=4
)


@settings(max_examples=20)
@given(terms, terms, st.sampled_from(["x > 0, n >= 1", "0 <= x <= 1, n >= 0", "x < 0, n != 0"]))
def test_kernel_accepts_every_step_and_opposites_are_not_both_proved(left, right, bounds):
    hypotheses = f"x in Real, n in Int, {bounds}"
    assert not all(proves(f"{left} {sign} {right}", hypotheses, 1) for sign in ("<=", ">"))


def test_clock_stops_the_greatest_effort():
    with pytest.raises(OutOfTime), time_limit(0.2):
        proves("floor(3^n/2) == (3^n - 1)/2", "n in Int, n >= 0", effort=3)
