"""Short inputs that stand for enormous terms are refused, whichever loop they would keep busy."""

import pytest
from flint import fmpq
from kernel_terms import P, free, t, x

from exactnet.kernel import normal as normal_module
from exactnet.kernel import work
from exactnet.kernel.arithmetic import enclose
from exactnet.kernel.definedness import obligation
from exactnet.kernel.errors import LimitError, Refusal
from exactnet.kernel.normal import normal
from exactnet.kernel.rules import assume, generalize, propagate, unfold
from exactnet.kernel.sorts import BOOL, REAL
from exactnet.kernel.terms import FALSE, ONE, TRUE, make, node, number
from exactnet.kernel.theory import Assumption, Theory
from exactnet.kernel.work import Budget, spend


def doubled(op, term, times):
    for _ in range(times):
        term = node(op, term, term)
    return term


def too_large(reason="too large to work out"):
    return pytest.raises(LimitError, match=reason)


def test_a_budget_is_charged_only_while_it_runs():
    budget = Budget(10)
    budget.run(spend, 10)
    spend(10**20)
    with too_large():
        budget.run(spend, 1)
    assert work.current.get() is None


def test_a_normal_form_has_a_budget_of_its_own(monkeypatch):
    monkeypatch.setattr(normal_module, "Budget", lambda: Budget(10_000))
    with too_large():
        normal(t("sum(sum(sum(abs(x + a + 40b + 1600c), a, 1, 30), b, 1, 30), c, 1, 30)"))
    assert normal(t("sum(abs(x + a), a, 1, 2)")).op == "add"


@pytest.mark.parametrize(
    ("function", "term"),
    [
        (obligation, node("eq", doubled("add", x, 60), x)),
        (normal, doubled("mul", number(fmpq(7, 3)), 19)),
        (normal, t("(x + y + n + m + j)^12")),
        (lambda term: enclose(term, 100_000), t("exp(exp(exp(1))) + exp(2)")),
        (lambda terms: make("add", terms), [free(f"v{k}", REAL) for k in range(1000)]),
    ],
    ids=["conditions", "long numbers", "products", "balls", "variables"],
)
def test_work_is_counted(function, term):
    with too_large():
        Budget(20_000).run(function, term)


def test_limits_on_one_number_and_one_product():
    largest = fmpq(2) ** (work.MAX_NUMBER_BITS - 1)
    assert work.weighed(largest) == largest
    with too_large("more than 4,000,000 bits"):
        number(2 * largest)
    with too_large("more than 4,000,000 bits"):
        normal(doubled("mul", number(2), 40))
    assert len(normal(t("*".join(["x^100"] * 10))).args) == 1000
    with too_large("too large to multiply out"):
        normal(t("*".join(["x^100"] * 10) + "*x"))
    wide = make("add", [free(f"v{k}", REAL) for k in range(501)])
    with too_large("too large to multiply out"):
        normal(node("mul", wide, wide))


def test_propagation_meets_each_clause_once():
    left, right = P, free("Q", BOOL)
    for level in range(30):
        both = node("and", left, right)
        left, right = [node("implies", free(f"{name}{level}", BOOL), both) for name in "ab"]
    guards = [assume(free(f"{name}{level}", BOOL)) for name in "ab" for level in range(30)]
    assert Budget(20_000).run(propagate, P, [assume(left), *guards]).conclusion is P


def test_a_refusal_does_not_write_a_term_out():
    huge = doubled("add", x, 60)
    with pytest.raises(Refusal):
        generalize(huge, assume(P))
    with pytest.raises(Refusal):
        unfold(huge, [])


def test_a_theory_has_one_budget_that_grows_with_its_proofs():
    theory, truth = Theory(), {"terms": [["true", None]], "steps": [["propagate", 0, []]]}
    theory._budget.steps = 0
    theory.assume(node("or", FALSE, node("le", ONE, ONE)), Assumption("a", "user"))
    theory.prove(TRUE, truth)
    assert 2 * work.STEPS_PER_ENTRY < theory._budget.steps < 3 * work.STEPS_PER_ENTRY
    with too_large():
        theory.prove(node("eq", doubled("add", ONE, 60), ONE), truth)
    with too_large():
        theory.assume(node("eq", doubled("add", number(5), 150), ONE), Assumption("b", "user"))
