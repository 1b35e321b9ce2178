"""Candidates for closed forms. They are found by rewriting, and still have to be proved."""

from collections.abc import Sequence

from ..kernel.errors import Refusal
from ..kernel.normal import negation, normal
from ..kernel.rules import assume
from ..kernel.sorts import NET
from ..kernel.terms import BIG_OPERATORS, ONE, ZERO, Term, apply, bind, called, make, node, subterms
from ..language import Scope, builtin
from ..language.entries import Claim
from .search import searching
from .tableau import Branch
from .tableau.matching import head, is_number, substitute
from .tableau.ranges import INDEX, plus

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
            opened = _refolded(branch, opened)
            if unfinished(opened) < unfinished(result.term):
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


def _refolded(branch: Branch, term: Term) -> Term:
    """Opening a measure opens it for the given networks too; this closes those again."""
    parts = [part for part in subterms(term) if not part.loose]
    for network in (part for part in parts if part.sort == NET and called(part) is None):
        depth, inputs, neurons, params = (
            apply(builtin(name), network) for name in ("depth", "inputs", "neurons", "params")
        )
        width, before = (apply(builtin("width"), network, k) for k in (INDEX, plus(INDEX, -1)))
        weights = node("sub", node("add", params, inputs), neurons)
        for body, start, total in (
            (width, ZERO, neurons),
            (node("mul", width, before), ONE, weights),
        ):
            function = normal(bind("lambda", [INDEX], body))
            for part in parts:
                if part.op == "sum" and part.args[0] is function:
                    ends = [(start, plus(part.args[1], -1)), (plus(part.args[2], 1), depth)]
                    missing = [_few_terms(branch, function, *pair) for pair in ends]
                    if missing[0] is not None and missing[1] is not None:
                        rest = node("sub", total, node("add", missing[0], missing[1]))
                        term = substitute(term, {part: branch.simplify(normal(rest)).term})
    return term


def _few_terms(branch: Branch, function: Term, lo: Term, hi: Term) -> Term | None:
    """A sum written out, if it has at most two terms."""
    for count in range(3):
        if branch.holds(normal(node("eq", hi, plus(lo, count - 1)))) is not None:
            return make("add", [apply(function, plus(lo, n)) for n in range(count)])
    return None


def _is_open_measure(term: Term) -> bool:
    """A defined number, asked of a construction, that no rule has answered."""
    constant = called(term)
    defined = constant is not None and constant.body is not None and constant.measure is None
    built = any(arg.sort == NET and called(arg) is not None for arg in term.args[1:])
    return defined and built and is_number(term)


def unfinished(term: Term) -> tuple[int, int]:
    """How many constructions, and how many sums, products and maxima, are still in it."""
    parts = list(subterms(term))
    constructions = sum(part.sort == NET and called(part) is not None for part in parts)
    return constructions, sum(part.op in BIG_OPERATORS for part in parts)
