"""What a term says about its innermost bound variable, so that ranges need not be walked."""

from collections.abc import Iterator
from typing import NamedTuple

from ..kernel.arithmetic import comparison
from ..kernel.normal import conjuncts, normal
from ..kernel.polynomials import Polynomial, combination, spell
from ..kernel.sorts import INT, Sort
from ..kernel.terms import BINDERS, Term, lift, make, node

INDEX = make("bound", (), (0, INT))


class Limits(NamedTuple):
    """Terms outside a quantifier that bound its variable wherever an instance can settle it."""

    lower: list[Term]
    upper: list[Term]


def uses_index(term: Term) -> bool:
    return any(index == 0 for index, _ in term.loose)


def is_shifted_index(term: Term) -> bool:
    return not uses_index(normal(node("sub", term, INDEX)))


def sole_member(term: Term) -> Term | None:
    """The `F(index)` through which alone the term depends on the index, if there is one."""
    if term.op == "app" and term.args[1:] == (INDEX,) and term.args[0].op == "bound":
        return term
    if term.op in (*BINDERS, "if", "and", "or", "implies"):  # these may not reach it
        return None
    members = {sole_member(arg) for arg in term.args if uses_index(arg)}
    return members.pop() if len(members) == 1 else None


def degree(term: Term) -> int | None:
    """A bound on the degree, if the term is written as a polynomial in the index."""
    if term.op == "bound" or not uses_index(term):
        return int(uses_index(term))
    degrees = [found for arg in term.args if (found := degree(arg)) is not None]
    if len(degrees) < len(term.args):
        return None
    if term.op in ("add", "sub", "neg") or (term.op == "div" and not uses_index(term.args[1])):
        return max(degrees)
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].sort == INT:
        return degrees[0] * int(term.args[1].value) if term.args[1].value >= 0 else None
    return sum(degrees) if term.op == "mul" else None


def limits(quantified: Term) -> Limits:
    """Read the guards, eliminating the variables of the like quantifiers directly inside."""
    variables: list[Sort] = []
    body = quantified
    while body.op == quantified.op and (not variables or body.op != "choose"):
        variables.append(body.value[1])
        body = body.args[0]
    *inner, own = [make("bound", (), pair) for pair in enumerate(reversed(variables))]
    rows = list(_guards(body, quantified.op != "forall"))
    for var in inner:
        slopes = [(row.get((var,), 0), row) for row in rows]
        rows = [row for slope, row in slopes if slope == 0] + [
            combination([(-down, low), (up, high)])
            for up, low in slopes
            for down, high in slopes
            if up > 0 > down
        ]
    found = Limits([], [])
    for row in rows:
        if slope := row.get((own,)):
            limit = spell({m: -c / slope for m, c in row.items() if m != (own,)})
            if all(index >= len(variables) for index, _ in limit.loose):
                (found.lower if slope > 0 else found.upper).append(lift(limit, -len(variables)))
    return found


def _guards(formula: Term, truth: bool) -> Iterator[Polynomial]:
    """Polynomials that are nonnegative wherever the formula has this truth value."""
    if formula.op == "not":
        yield from _guards(formula.args[0], not truth)
    elif formula.op == "implies" and not truth:
        yield from _guards(formula.args[0], True)
    elif formula.op == ("and" if truth else "or"):
        for part in formula.args:
            yield from _guards(part, truth)
    elif formula.op in ("le", "lt", "ge", "gt", "eq", "ne"):
        for fact in conjuncts(normal(formula if truth else node("not", formula))):
            if (read := comparison(fact)) is not None:
                yield read[0]
                if read[1] == "==":
                    yield combination([(-1, read[0])])
