"""Arithmetic on the kernel's polynomials. Nothing here proves anything."""

from collections.abc import Iterable

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from ...kernel.errors import LimitError
from ...kernel.normal import normal
from ...kernel.polynomials import (
    MAX_PRODUCT,
    UNIT,
    Monomial,
    Polynomial,
    by_key,
    degree,
    polynomial,
    spell,
)
from ...kernel.sorts import INT
from ...kernel.terms import Term, make
from ..clock import tick

NOUGHT, UNITY = fmpq(0), fmpq(1)
Number = fmpq | int

# The operators whose meaning this package knows. Any other atom is an unknown.
INTERPRETED = frozenset(
    ("inv", "sqrt", "exp", "log", "pow", "sin", "cos", "pi", "floor", "ceil", "abs", "max", "min")
)
LARGEST_FACTORED = 200, 40  # monomials, degree


def constant(value: Number) -> Polynomial:
    return {(): fmpq(value)} if value else {}


def single(atom: Term) -> Polynomial:
    return {(atom,): UNITY}


def scaled(factor: Number, p: Polynomial) -> Polynomial:
    return {monomial: factor * c for monomial, c in p.items()} if factor else {}


def plus(p: Polynomial, q: Polynomial, factor: Number = 1) -> Polynomial:
    """p + factor*q"""
    total = dict(p)
    for monomial, c in q.items():
        value = total.get(monomial, NOUGHT) + factor * c
        if value:
            total[monomial] = value
        else:
            total.pop(monomial, None)
    return total


def minus(p: Polynomial, q: Polynomial) -> Polynomial:
    return plus(p, q, -1)


def offset(p: Polynomial, by: Number) -> Polynomial:
    return plus(p, UNIT, by)


def joined(left: Monomial, right: Monomial) -> Monomial:
    return tuple(sorted(left + right, key=by_key)) if left and right else left or right


def times(*factors: Polynomial) -> Polynomial:
    result = factors[0] if factors else UNIT
    for factor in factors[1:]:
        if len(result) * len(factor) > MAX_PRODUCT:
            raise LimitError("a product is too large to multiply out")
        tick()
        total: Polynomial = {}
        for left, a in result.items():
            for right, b in factor.items():
                monomial = joined(left, right)
                total[monomial] = total[monomial] + a * b if monomial in total else a * b
        result = {monomial: c for monomial, c in total.items() if c}
    return result


def power(p: Polynomial, n: int) -> Polynomial:
    return times(*[p] * n)


def over(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def quotient(p: Polynomial, divisor: Monomial) -> Polynomial:
    """The terms of p that the monomial divides, each divided by it."""
    first = divisor[0]
    return {r: c for m, c in p.items() if first in m and (r := over(m, divisor)) is not None}


def divide(p: Polynomial, by: Polynomial, pivot: Monomial) -> tuple[Polynomial, Polynomial]:
    """(Q, R) with p = Q*by + R, where R is rid of the pivot, a monomial of `by`, if it can be."""
    whole: Polynomial = {}
    for _ in range(degree(p) + 1):
        part = scaled(1 / by[pivot], quotient(p, pivot))
        if not part:
            break
        whole, p = plus(whole, part), minus(p, times(part, by))
    return whole, p


def substitute(p: Polynomial, atom: Term, value: Polynomial) -> Polynomial:
    """p with the value for the atom, which the value may mention."""
    result: Polynomial = {}
    for coefficient in reversed(coefficients(p, atom)):
        result = plus(times(result, value), coefficient)
    return result


def coefficients(p: Polynomial, atom: Term) -> list[Polynomial]:
    """Those of atom^0, atom^1, ..."""
    found: list[Polynomial] = [{}]
    for monomial, c in p.items():
        count = monomial.count(atom)
        found += [{} for _ in range(count + 1 - len(found))]
        found[count][tuple([x for x in monomial if x is not atom]) if count else monomial] = c
    return found


def sides(p: Polynomial) -> tuple[Polynomial, Polynomial]:
    """(P, N), both with positive coefficients, with p = P - N."""
    return {m: c for m, c in p.items() if c > 0}, {m: -c for m, c in p.items() if c < 0}


def atoms(*polynomials: Polynomial) -> list[Term]:
    return list({atom: None for p in polynomials for monomial in p for atom in monomial})


def arguments(atom: Term) -> list[Polynomial]:
    return [polynomial(arg) for arg in atom.args] if atom.op in INTERPRETED else []


def nested_atoms(polynomials: Iterable[Polynomial]) -> list[Term]:
    """The atoms, and those in the arguments of interpreted ones, innermost first."""
    found: dict[Term, None] = {}

    def visit(p: Polynomial) -> None:
        for monomial in p:
            for atom in monomial:
                if atom not in found:
                    for argument in arguments(atom):
                        visit(argument)
                    found[atom] = None

    for p in polynomials:
        visit(p)
    return list(found)


def unknowns(*polynomials: Polynomial) -> list[Term]:
    return [atom for atom in nested_atoms(polynomials) if atom.op not in INTERPRETED]


def is_number(p: Polynomial) -> bool:
    return not any(p)


def is_integral(p: Polynomial) -> bool:
    return all(c.q == 1 and all(atom.sort == INT for atom in m) for m, c in p.items())


def term(p: Polynomial) -> Term:
    return normal(spell(p))


def call(op: str, *args: Polynomial) -> Polynomial:
    return polynomial(normal(make(op, [spell(arg) for arg in args])))


def factorization(p: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """A number, and irreducible factors with their multiplicities. A huge p stays whole."""
    if len(p) == 1:
        [(monomial, c)] = p.items()
        return c, [(single(atom), monomial.count(atom)) for atom in dict.fromkeys(monomial)]
    if not p or len(p) > LARGEST_FACTORED[0] or degree(p) > LARGEST_FACTORED[1]:
        return UNITY, [(p, 1)]
    names = sorted(atoms(p), key=by_key)
    unit, factors = to_flint(p, names).factor()
    return unit, [(from_flint(f, names), int(k)) for f, k in factors]


def to_flint(p: Polynomial, names: list[Term]) -> fmpq_mpoly:
    ring = fmpq_mpoly_ctx.get(("x", len(names)), "deglex")
    return ring.from_dict({tuple(map(m.count, names)): c for m, c in p.items()})


def from_flint(f: fmpq_mpoly, names: list[Term]) -> Polynomial:
    """The names must be in the kernel's order."""
    return {
        tuple([x for x, k in zip(names, exponents, strict=True) for _ in range(k)]): c
        for exponents, c in f.terms()
    }
