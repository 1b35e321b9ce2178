"""Candidates for closed forms. They are found by rewriting, and still have to be proved."""

from collections.abc import Sequence

from ..kernel.errors import Refusal
from ..kernel.normal import negation, normal
from ..kernel.rules import assume
from ..kernel.sorts import NET
from ..kernel.terms import BIG_OPERATORS, Term, called, make, node, subterms
from ..language import Scope
from ..language.entries import Claim
from .search import searching
from .tableau import Branch
from .tableau.matching import head, is_number

MAX_CASES = 5  # nested distinctions in one answer


def closed_form(term: Term, hypotheses: Sequence[Term] = (), scope: Scope | None = None) -> Term:
    with searching(scope, 1) as script:
        script.branch.learn(assume(make("and", hypotheses)), 0)
        return _by_cases(script.branch, normal(term), MAX_CASES)


def simplified(claim: Claim, scope: Scope | None = None) -> Claim:
    """The claim with closed forms for its measures, so that it can be tried at huge sizes."""
    conclusion = claim.conclusion
    if len(conclusion.args) == 2 and all(map(is_number, conclusion.args)):
        sides = [closed_form(side, claim.hypotheses, scope) for side in conclusion.args]
        return Claim(claim.variables, claim.hypotheses, make(conclusion.op, sides))
    return Claim(
        claim.variables, claim.hypotheses, closed_form(conclusion, claim.hypotheses, scope)
    )


def _by_cases(branch: Branch, term: Term, depth: int) -> Term:
    branch.settle()
    result = branch.simplify(term)
    for part in subterms(result.term):
        if _is_open_measure(part) and head(part) not in branch.state.unfolding:
            with branch.scope():
                branch.state.unfolding[part.args[0]] = None
                branch.revisit(part.args[0])
                opened = _by_cases(branch, result.term, depth)
            if _size(opened) < _size(result.term):
                return opened
    conditions = [
        doubt.condition for doubt in result.doubts if doubt.urgent and doubt.condition.args
    ]
    if not conditions or not depth:
        return result.term
    values = []
    for case in (conditions[0], negation(conditions[0])):
        with branch.scope():
            branch.suppose(assume(case), 0)
            values.append(_by_cases(branch, result.term, depth - 1) if branch.settle() else None)
    first, second = values
    if first is None or second is None:
        return next((value for value in values if value is not None), result.term)
    for case, value, other in (
        (conditions[0], first, second),
        (negation(conditions[0]), second, first),
    ):
        with branch.scope():  # one case's answer may serve the other as well
            branch.suppose(assume(case), 0)
            try:
                if branch.settle() and branch.holds(normal(node("eq", value, other)), 1):
                    return other
            except Refusal:
                continue
    return normal(node("if", conditions[0], first, second))


def _is_open_measure(term: Term) -> bool:
    """A defined number, asked of a construction, that no rule has answered."""
    constant = called(term)
    defined = constant is not None and constant.body is not None and constant.measure is None
    built = any(arg.sort == NET and called(arg) is not None for arg in term.args[1:])
    return defined and built and is_number(term)


def _size(term: Term) -> tuple[int, int]:
    parts = list(subterms(term))
    constructions = sum(part.sort == NET and called(part) is not None for part in parts)
    return constructions, sum(part.op in BIG_OPERATORS for part in parts)
