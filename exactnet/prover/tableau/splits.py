"""Choosing the condition on which a branch splits next."""

from collections.abc import Mapping

from ...kernel.arithmetic import trichotomy
from ...kernel.normal import negation, normal
from ...kernel.rules import assume, discharge, propagate
from ...kernel.sorts import BOOL
from ...kernel.terms import FALSE, TRUE, ZERO, Term, node
from .context import Context, Item
from .extrema import attained, candidates
from .knowledge import visible_terms
from .matching import is_number, is_plain
from .rulebook import is_clause


def tighten_disequalities(context: Context) -> bool:
    """A number that is not zero, and is known not to be on one side of it, is on the other."""
    state = context.state
    for formula, item in list(state.items.items()):
        atom = formula.args[0] if formula.op == "not" else TRUE
        if atom.op != "eq" or not is_number(atom.args[0]) or item.age > state.reach + 1:
            continue
        below, above = [normal(node(side, *atom.args)) for side in ("lt", "gt")]
        if below in state.known or above in state.known:
            continue
        for side, other in ((below, above), (above, below)):
            if context.in_model(side) is False and (excluded := context.refutes(side)) is not None:
                strict = propagate(other, [trichotomy(atom.args[0]), excluded, item.theorem])
                state.absurd = context.simplex.add(strict)
                state.known[other] = strict
                state.items[other] = Item(strict, max(item.age, 1), item.doubts)
                return True
    return False


def resolve_extrema(context: Context, terms: Mapping[Term, int]) -> bool:
    """A max, min or abs that cannot equal one of its candidates is the other."""
    for term, age in terms.items():
        if term.op not in ("max", "min", "abs") or age > context.state.reach:
            continue
        beats, reaches = ("le", "ge") if term.op == "min" else ("ge", "le")
        for loser, other in (candidates(term), candidates(term)[::-1]):
            reached, wins = normal(node(reaches, term, loser)), normal(node(beats, loser, other))
            if context.in_model(reached) is not False or context.refutes(reached) is None:
                continue
            absurd = context.linearly(FALSE, [attained(term, loser, assume(wins))])
            if absurd is not None and context.once("loses", term, loser):
                context.learn(discharge(wins, absurd), age)
                return True
    return False


def urgent(context: Context, up_to: int) -> Term | None:
    """A clause, `if` or disequality near the goal. A clause older than `up_to` waits for as long
    as the simplex's solution satisfies it."""
    near = [(f, item) for f, item in context.state.items.items() if item.age <= context.state.reach]
    for formula, item in sorted(near, key=lambda pair: pair[1].age):
        atom = formula.args[0] if formula.op == "not" else formula
        if is_clause(formula):
            if item.age <= up_to or all(context.in_model(part) is not False for part in atom.args):
                return min(atom.args, key=lambda part: part.height)
            continue
        if atom.op == "eq" and atom.args[0].sort == BOOL:
            return min(atom.args, key=lambda side: side.height)
        if atom.op == "eq" and atom is not formula and _is_tight(context, formula):
            context.learn(trichotomy(atom.args[0]), item.age)
            return normal(node("lt", atom.args[0], ZERO))
        for doubt in item.doubts if formula.op != "forall" else ():
            if doubt.urgent and _is_undecided(context, doubt.condition):
                return doubt.condition
    return None


def _is_tight(context: Context, unequal: Term) -> bool:
    """Sums are left alone: they are compared term by term."""
    return (
        is_plain(unequal)
        and context.in_model(unequal) is False
        and not any(term.op == "sum" for term in visible_terms(unequal))
        and context.once("differ", unequal.args[0].args[0])
    )


def idle(context: Context, arithmetic: bool) -> Term | None:
    """A condition that might unblock a rule. Arithmetic splits its own max and min better."""
    for formula, item in context.state.items.items():
        if item.age > context.state.reach or formula.op == "forall" or not item.doubts:
            continue
        if arithmetic or any(term.op in ("app", "sum") for term in visible_terms(formula)):
            for condition, _ in item.doubts:
                atom = condition.args[0] if condition.op == "not" else condition
                if atom.op in ("le", "eq") and _is_undecided(context, condition):
                    return condition
    return None


def _is_undecided(context: Context, condition: Term) -> bool:
    known = context.state.known
    is_open = bool(condition.args) or condition.op == "var"
    return is_open and condition not in known and negation(condition) not in known
