"""How facts are told apart and compared, and rounded as the kernel rounds them."""

from typing import Any

from flint import fmpq

from ...kernel.polynomials import Polynomial, content
from ...kernel.sorts import INT
from .algebra import NOUGHT, is_number, offset, scaled
from .facts import Fact, total


def key_of(p: Polynomial, relation: str) -> Any:
    """The same for equal (dis)equations, and for inequalities that differ by a constant."""
    divisor = content(p)
    if relation in ("==", "!="):
        return relation, frozenset([(m, str(c / divisor)) for m, c in p.items()])
    return frozenset([(m, int((c / abs(divisor)).p)) for m, c in p.items() if m])


def strength(fact: Fact) -> tuple[fmpq, bool]:
    if fact.relation in ("==", "!="):
        return NOUGHT, False
    return -fact.p.get((), NOUGHT) / abs(content(fact.p)), fact.strict


def rounded(fact: Fact) -> Fact:
    """A comparison of integers as the kernel reads it."""
    if is_number(fact.p) or any(atom.sort != INT for monomial in fact.p for atom in monomial):
        return fact
    p = scaled(1 / abs(content(fact.p)), fact.p)
    value = p.get((), NOUGHT)
    if fact.relation in ("==", "!="):
        if value.q == 1:
            return fact if p == fact.p else Fact(p, fact.relation, lambda _: fact.theorem)
        return Fact({(): value}, fact.relation, lambda _: fact.theorem)
    whole = value.ceil() - 1 if fact.strict else value.floor()
    if whole == value:
        return fact if p == fact.p else total((1 / abs(content(fact.p)), [fact]))
    return Fact(offset(p, whole - value), ">=", lambda _: fact.theorem)
