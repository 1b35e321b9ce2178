"""Linear facts about max, min and abs, derived from their two cases."""

from collections.abc import Sequence
from functools import lru_cache

from ...kernel.arithmetic import trichotomy
from ...kernel.errors import Refusal
from ...kernel.normal import negation, normal
from ...kernel.rules import Theorem, assume, congruence, discharge, propagate
from ...kernel.terms import FALSE, TRUE, ZERO, Term, node
from ..linear import refute_linear
from ..logic import law, truth


def candidates(term: Term) -> tuple[Term, Term]:
    left = term.args[0]
    return left, normal(node("neg", left)) if term.op == "abs" else term.args[1]


def attained(term: Term, winner: Term, wins: Theorem) -> Theorem:
    return _in_both_cases(term, node("eq", term, winner), [wins])


@lru_cache(maxsize=1024)
def extremum_bounds(term: Term) -> list[Theorem]:
    relation = "le" if term.op == "min" else "ge"
    return [_in_both_cases(term, node(relation, term, side), []) for side in candidates(term)]


def _in_both_cases(term: Term, goal: Term, premises: Sequence[Theorem]) -> Theorem:
    left, right = candidates(term)
    condition = normal(node("le" if term.op == "min" else "ge", left, right))
    conditional = (
        term,
        normal(node("if", condition, left, right)),
        law(f"{term.op}_cases", *term.args),
    )
    cases = []
    for side in (condition, negation(condition)):
        atom, value = (side.args[0], FALSE) if side.op == "not" else (side, TRUE)
        equation = congruence(term, [[conditional], [(atom, value, assume(side))]])
        cases.append(discharge(side, _linear(normal(goal), [equation, assume(side), *premises])))
    return propagate(goal, cases)


def _linear(goal: Term, premises: Sequence[Theorem]) -> Theorem:
    if goal is TRUE:
        return truth()
    if goal.op == "eq":
        gap = goal.args[0]
        sides = [_linear(normal(node(relation, gap, ZERO)), premises) for relation in ("le", "ge")]
        return propagate(goal, [trichotomy(gap), *sides])
    absurd = refute_linear([*premises, assume(negation(goal))])
    if absurd is None:
        raise Refusal("a linear consequence did not follow")
    return discharge(negation(goal), absurd)
