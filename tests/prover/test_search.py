from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactnet import Error
from exactnet.kernel.definedness import obligation
from exactnet.kernel.rules import assume
from exactnet.kernel.terms import FALSE, make, node, number, variable
from exactnet.language import parse_claim, prelude, read_source, show
from exactnet.prover.linear import Simplex, refute_linear
from exactnet.prover.search import Stuck, establish

X, Y = variable("x", "Real"), variable("y", "Real")
SMALL = st.integers(-3, 3)
ROWS = st.lists(
    st.tuples(SMALL, SMALL, SMALL, st.booleans()).filter(lambda row: row[0] or row[1]), max_size=6
)


def constraint(a, b, c, strict):
    side = make("add", [node("mul", number(a), X), node("mul", number(b), Y), number(c)])
    return assume(node("gt" if strict else "ge", side, number(0)))


def is_feasible(rows):
    """Fourier-Motzkin elimination."""
    rows = [([Fraction(n) for n in row[:3]], row[3]) for row in rows]
    for at in (0, 1):
        rising, falling = ([r for r in rows if sign * r[0][at] > 0] for sign in (1, -1))
        rows = [row for row in rows if row[0][at] == 0] + [
            ([u / p[at] - v / q[at] for u, v in zip(p, q, strict=True)], s or t)
            for (p, s), (q, t) in product(rising, falling)
        ]
    return all(row[2] > 0 if strict else row[2] >= 0 for row, strict in rows)


@given(ROWS)
def test_simplex_refutes_exactly_the_infeasible(rows):
    absurd = refute_linear([constraint(*row) for row in rows])
    assert (absurd is None) == is_feasible(rows)
    assert absurd is None or absurd.conclusion is FALSE


@given(ROWS.filter(is_feasible), st.lists(ROWS, max_size=4))
def test_simplex_forgets_what_is_taken_back(base, trials):
    simplex = Simplex()
    for row in base:
        simplex.add(constraint(*row))
    for rows in trials:
        mark = simplex.mark()
        clash = any(simplex.add(constraint(*row)) for row in rows) or simplex.check()
        assert (not clash) == is_feasible(base + rows)
        simplex.undo(mark)


def run(text):
    fact = read_source(text, "test.proof", prelude()).facts[-1]
    theorem = establish(fact.claim, fact.steps, fact.scope)
    assert theorem.conclusion is obligation(fact.claim.statement)
    assert not any(hypothesis.free for hypothesis in theorem.hypotheses)


@pytest.mark.parametrize(
    "text",
    [
        "theorem t given x in Real show exists n in Int: n > x\n  take floor(x) + 1",
        "theorem t given x in Real show exists n in Int: n == floor(x)",
        "theorem t given F in Int -> Int, exists k in Int: F(k) > 3\n"
        "  show exists k in Int: F(k) >= 4\n  obtain m in Int where F(m) > 3\n  take m",
        "theorem t given F in Int -> Real, n in Int, n >= 0, F(0) == 1,\n"
        "    step: forall k in Int, k >= 1: F(k) >= F(k - 1) + 1\n"
        "  show F(n) > n\n  induction n from 0\n  case n == 0\n  use ih(F, n - 1), step(n)",
        "theorem t given F in Int -> Real, G in Int -> Real, n in Int, n >= 0,\n"
        "    forall j in Int: G(j) == F(j - 1) - F(j)\n"
        "  show sum(G(j), j, 1, n) == F(0) - F(n)",
        "theorem t given F in Real -> Real, x in Real, y in Real, x <= y, y <= x show F(x) == F(y)",
        "theorem t given x in Vec show slice(x, 0, dim(x)) == x",
        "theorem t given n in Int, n >= 0\n"
        "  show sum(if j <= n then j else 0, j, 1, 2n) == n*(n + 1)/2",
    ],
)
def test_written_proofs_conclude_their_statement(text):
    run(text)


def test_a_false_step_is_blamed_by_its_line():
    with pytest.raises(Stuck) as caught:
        run("theorem t given n in Int, n >= 1 show n >= 0\n  have n >= 1\n  have n >= 2")
    assert (caught.value.place.line, show(caught.value.goal)) == (3, "n >= 2")


def test_induction_needs_its_start_to_be_reached():
    with pytest.raises(Stuck) as caught:
        run("theorem t given n in Int show n*n >= 0\n  induction n from 0")
    assert show(caught.value.goal) == "n >= 0"


def test_a_witness_must_have_the_sort_asked_for():
    with pytest.raises(Error, match="test.proof:2"):
        run("theorem t given x in Real show exists n in Int: n == x\n  take x")


def test_a_side_condition_is_reported_as_one():
    with pytest.raises(Stuck) as caught:
        establish(parse_claim("log(x) <= x", "x >= 0"), effort=1)
    assert show(caught.value.condition.term) == "log(x)"
