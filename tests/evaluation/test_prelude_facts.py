"""Every rule and axiom of the prelude, at random values of its variables."""

from contextlib import suppress
from random import Random

import pytest

from exactnet.evaluation.interpreter import Mode
from exactnet.evaluation.ranges import INDEX, limits
from exactnet.evaluation.reals import Undecided, hastily
from exactnet.kernel.errors import LimitError
from exactnet.kernel.sorts import INT
from exactnet.kernel.terms import make, node, number, transform
from exactnet.language import Claim, parse_claim, prelude_facts
from exactnet.prover.counterexamples.problem import Problem
from exactnet.prover.counterexamples.samples import kind
from exactnet.prover.counterexamples.solving import repaired

INSTANCES, TRIES = 25, 150
WINDOW = 8  # wider than any integer that is drawn


def windowed(term):
    """A `forall` over unboundedly many integers cannot be run; this cuts it off past the draws."""

    def change(part, _):
        if part.op != "forall" or part.value[1] != INT or all(limits(part)):
            return None
        inside = node("and", node("le", number(-WINDOW), INDEX), node("le", INDEX, number(WINDOW)))
        return make("forall", [node("implies", inside, part.args[0])], part.value)

    return transform(term, change)


def drawing(random):
    """Sometimes numbers of one kind, or of one domain, are all alike: equations need that."""
    alike, drawn = random.choice([None, None, "kind", "domain"]), {}

    def draw(key, domain):
        value = domain.small(random, random.choice((1, 4)))
        if not domain.integer and random.random() < 0.4:
            value = domain.wide(random, 2)
        shared = {"kind": kind(key), "domain": domain}.get(alike if len(key) > 1 else None, key)
        return drawn.setdefault(shared, value)

    return draw


def outcomes(claim):
    """The conclusion at each instance of the hypotheses; None where its sides are too close."""
    claim = Claim(claim.variables, tuple(map(windowed, claim.hypotheses)), claim.conclusion)
    problem, random, found = Problem(claim), Random(1), []
    for _ in range(TRIES):
        draw = drawing(random)
        with hastily(), problem.generously(), suppress(Undecided, LimitError):
            sample = problem.sample(repaired(problem, {}, random, draw=draw).genes, draw)
            if all(sample.run.value(h, Mode.TOTAL) for h in problem.claim.hypotheses):
                found.append(truth(sample, problem.claim.conclusion))
        if len(found) == INSTANCES:
            break
    return found


def truth(sample, formula):
    try:
        return sample.run.value(formula, Mode.TOTAL)
    except Undecided as doubt:
        if "this close to 0" not in str(doubt):
            raise
        return None


# These need singular values or a `forall` over vectors; test_operator_norms.py has them.
ELSEWHERE = ("operator_norm_bound", "operator_norm_least", "sup_operator_norm_least")
# These need a witness for their `exists`; test_calculus_axioms.py finds it.
ELSEWHERE += ("mean_value", "ridge_polynomials_dense")
FACTS = [f for f in prelude_facts() if f.kind in ("rule", "axiom") and f.name not in ELSEWHERE]


@pytest.mark.parametrize("fact", FACTS, ids=lambda fact: fact.name)
def test_fact_holds_wherever_its_hypotheses_do(fact):
    found = outcomes(fact.claim)
    assert len(found) >= 3, "its hypotheses were hardly ever met"
    assert False not in found


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sum(F(j) - F(j - 1), j, a, b) == F(b) - F(a - 1)", "F in Int -> Real"),
        ("exp(x + y) == exp(x) + exp(y)", ""),
        ("(1 + x)^n >= 1 + n*x", "n in Int, n >= 0, x < -4"),
        ("layer(network(D, A), k) == A(k)", "A in Int -> Layer, 1 <= k <= D"),
        ("P(n)", "P in Int -> Bool, n in Int, n >= 0, forall m in Int, m >= 0, P(m): P(m + 1)"),
        ("A == B", "A in Layer, B in Layer, rows(A) == rows(B), cols(A) == cols(B)"),
    ],
)
def test_a_false_rule_is_caught(claim, given):
    assert False in outcomes(parse_claim(claim, given))
