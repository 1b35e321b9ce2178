"""Learning what the calls near the goal mean, where simplifying has left them closed."""

from collections.abc import Iterable, Mapping
from itertools import count

from ...kernel.sorts import BOOL, NET
from ...kernel.terms import Term, called, subterms
from .knowledge import Knowledge
from .matching import head, is_number
from .simplifier import unfolded

MAX_OPENED = 4  # calls of one recursive definition on a branch

Terms = Mapping[Term, int]  # with their ages


def open_asked(branch: Knowledge, terms: Terms, goal_age: int) -> bool:
    """The goal's calls of the recursive definitions that the proof names."""
    named = branch.state.unfolding
    return _open(
        branch, [(t, age) for t, age in terms.items() if age <= goal_age and head(t) in named]
    )


def open_measures(branch: Knowledge, terms: Terms, goal_age: int) -> bool:
    """Each use of a measure that the goal asks of a network whose widths can be had."""
    calls = {term: age for term, age in terms.items() if age <= goal_age and term.op == "app"}
    rules = [rule for rules in branch.state.rewrites.values() for rule in rules]
    described = {rule.left.args[1] for rule in rules if is_number(rule.left)}
    asked = {
        head(term)
        for term in filter(is_number, calls)
        for arg in term.args[1:]
        if arg.sort == NET
        and (arg in described or ((built := called(arg)) is not None and built.measure is None))
    }
    return open_unruled(branch, {term: age for term, age in calls.items() if head(term) in asked})


def open_unruled(branch: Knowledge, terms: Terms) -> bool:
    """Numbers and predicates, and the constructions that no rule takes apart."""

    def is_unruled(term: Term) -> bool:
        constant, ruled = called(term), branch.rulebook.constructors.get(head(term), ())
        if constant is None or "width" in ruled:
            return False
        return "depth" in ruled if constant.measure is None else term.sort == NET or not ruled

    return _open(branch, [(t, age) for t, age in terms.items() if _is_value(t) or is_unruled(t)])


def _is_value(term: Term) -> bool:
    return is_number(term) or term.sort == BOOL


def _open(branch: Knowledge, calls: Iterable[tuple[Term, int]]) -> bool:
    """The calls that a recursion makes stay closed."""
    state, learnt = branch.state, False
    for term, age in calls:
        constant = called(term)
        if constant is None or constant.body is None or term in state.equal or age > state.reach:
            continue
        if len(term.args[1:]) < len(constant.parameters) or not branch.once("unfold", term):
            continue
        equation = unfolded(term)
        for part in subterms(equation[1]):
            if head(part) == head(term) and not part.loose:
                branch.once("unfold", part)
                branch.once("unfold", branch.simplify_parts(part).term)
        opened = next(n for n in count(1) if branch.once("opened", head(term), n))
        if constant.measure is not None and opened > MAX_OPENED:
            continue
        if _is_value(term):
            branch.learn(equation[2], age)
        else:
            branch.replace(equation)
        learnt = True
    return learnt
