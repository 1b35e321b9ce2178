"""Polynomials with rational coefficients, whose unknowns ("atoms") are terms."""

from collections.abc import Iterable
from operator import attrgetter

from flint import fmpq

from .errors import LimitError
from .terms import Term, make, number
from .work import spend, weighed

MAX_PRODUCT = 250_000  # pairs of monomials in one multiplication
MAX_DEGREE = 1_000

Monomial = tuple[Term, ...]  # atoms, repeated by degree and ordered by key
Polynomial = dict[Monomial, fmpq]  # no zero coefficients; never changed once built

by_key = attrgetter("key")
UNIT: Polynomial = {(): fmpq(1)}


def combination(parts: Iterable[tuple[fmpq | int, Polynomial]]) -> Polynomial:
    """The sum of the polynomials, each times its number."""
    total: Polynomial = {}
    for factor, part in parts:
        spend(1 + len(part))
        for monomial, coefficient in part.items():
            scaled = factor * coefficient
            total[monomial] = weighed(total[monomial] + scaled if monomial in total else scaled)
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def product(factors: Iterable[Polynomial]) -> Polynomial:
    result = UNIT
    for factor in factors:
        if result is UNIT:
            result = factor
            continue
        pairs, length = len(result) * len(factor), degree(result) + degree(factor)
        if pairs > MAX_PRODUCT or length > MAX_DEGREE:
            raise LimitError("a product is too large to multiply out")
        spend(2 + pairs * (1 + length // 8))
        result = combination(
            (scale, {tuple(sorted(left + right, key=by_key)): c for right, c in result.items()})
            for left, scale in factor.items()
        )
    return result


def degree(p: Polynomial) -> int:
    return max(map(len, p), default=0)


def polynomial(term: Term) -> Polynomial:
    """The polynomial that a numeric term in normal form spells."""
    if term.polynomial is not None:
        return term.polynomial
    if term.op == "num":
        return {(): term.value} if term.value else {}
    if term.op == "add":
        term.polynomial = combination([(1, polynomial(arg)) for arg in term.args])
    elif term.op == "mul":
        term.polynomial = product([polynomial(arg) for arg in term.args])
    else:
        term.polynomial = {(term,): fmpq(1)}
    return term.polynomial


def ordered(p: Polynomial) -> list[Monomial]:
    """Highest degree first, so the constant is last."""
    return sorted(p, key=lambda monomial: (-len(monomial), [atom.key for atom in monomial]))


def spell(p: Polynomial) -> Term:
    """The term, in normal form if the atoms are, that stands for `p`."""
    summands = []
    for monomial in ordered(p):
        spend(2 + len(monomial) // 4)
        factors = monomial if monomial and p[monomial] == 1 else (number(p[monomial]), *monomial)
        summands.append(factors[0] if len(factors) == 1 else make("mul", factors))
    if len(summands) <= 1:
        return summands[0] if summands else number(0)
    term = make("add", summands)
    term.polynomial = p
    return term


def content(p: Polynomial) -> fmpq:
    """The number that divides p's nonconstant part into coprime integers, the first positive."""
    divisor = fmpq(0)
    for monomial, coefficient in p.items():
        if monomial:
            divisor = weighed(divisor.gcd(coefficient))
    return divisor if p[ordered(p)[0]] > 0 else -divisor
