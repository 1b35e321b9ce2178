"""Side conditions as claims of their own, and what to tell a user when one fails."""

from ..kernel.definedness import Condition, conditions
from ..kernel.normal import normal
from ..kernel.terms import TRUE, Term, make, node
from ..language import Claim, show
from .counterexamples.problem import flattened
from .verdict import Verdict, assignment


def needed(claim: Claim) -> list[Condition]:
    """Those that are not plainly true, innermost and leftmost first."""
    body = node("implies", make("and", claim.hypotheses), claim.conclusion)
    found = {c.formula(): c for c in conditions(body) if normal(c.needs) is not TRUE}
    return list(found.values())


def as_claim(condition: Condition, claim: Claim) -> Claim:
    formula = condition.formula()
    return Claim(tuple([var for var in claim.variables if var.value in formula.free]), (), formula)


def advice(condition: Condition, claim: Claim) -> str:
    """The hypothesis to add, with the ranges of the indices that it speaks of."""
    term, needs = show(condition.term), _missing(condition, claim)
    if not needs.free:
        return f"{term} is undefined: it needs {show(needs)}"
    in_hypothesis = any(
        condition.term is other.term for given in claim.hypotheses for other in conditions(given)
    )
    place = " before the one that uses it" if in_hypothesis else ""
    return f"{term} may be undefined; add the hypothesis {show(needs)}{place}"


def complaint(condition: Condition, claim: Claim, failure: Verdict) -> str:
    example = f" (it fails at {assignment(failure.witness)})" if failure.witness else ""
    sides = [f"{term} is {value}" for term, value in failure.sides]
    closed = f", but {' and '.join(sides)}" if sides and not failure.witness else ""
    return advice(condition, claim) + closed + example


def _missing(condition: Condition, claim: Claim) -> Term:
    needs = condition.needs
    if needs.op == "and":
        parts = [part for part in flattened([needs]) if normal(part) is not TRUE]
        needs = parts[0] if len(parts) == 1 else make("and", parts)
    if condition.term.op == "pow" and needs.op == "or":
        options = [part for part in needs.args if normal(node("not", part)) is not TRUE]
        needs = options[0] if options else needs
    for start, item in enumerate(condition.scope):
        if item.op == "var" and item not in claim.variables and item.value in needs.free:
            return Condition(condition.term, needs, condition.scope[start:]).formula()
    return needs
