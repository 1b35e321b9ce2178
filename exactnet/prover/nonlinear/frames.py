"""Coordinates for linear programs over products of facts, and the way back to a certificate.

Each atom with a bound is measured from it, so that it is not negative. A monomial is one integer,
with a field of bits for each exponent: multiplying is adding.
"""

from collections.abc import Sequence
from enum import Enum
from math import comb, prod
from typing import NamedTuple

from flint import fmpq

from ...kernel.polynomials import Polynomial, degree
from ...kernel.rules import Theorem
from ...kernel.sorts import INT
from ...kernel.terms import Term
from ..linear import add_multiple
from .algebra import NOUGHT, UNITY, atoms, constant, minus, plus, scaled, single, substitute, times
from .facts import Fact, Summand, contradiction, derived, squared
from .intervals import Intervals
from .rays import GAIN, Vector, find_ray

WIDTH = 13  # bits for an exponent; the top one stays clear, to catch a borrow
FIELD = (1 << WIDTH) - 1


class Column(NamedTuple):
    """`vector` is sign*(the facts)*monomial*root^2. Only an equation has a negative sign."""

    vector: Vector
    facts: tuple[Fact, ...]
    monomial: int = 0
    sign: int = 1
    root: Vector | None = None

    @property
    def is_equation(self) -> bool:
        return any(fact.relation == "==" for fact in self.facts)

    def times(self, monomial: int, sign: int = 1) -> "Column":
        vector = {m + monomial: c if sign > 0 else -c for m, c in self.vector.items()}
        return Column(vector, self.facts, self.monomial + monomial, self.sign * sign, self.root)


def multiply(left: Vector, right: Vector) -> Vector:
    result: Vector = {}
    for m, c in left.items():
        add_multiple(result, c, {m + n: k for n, k in right.items()})
    return result


def degree_of(monomial: int) -> int:
    return monomial % FIELD


def product_of(one: Column, other: Column) -> Column:
    return Column(multiply(one.vector, other.vector), one.facts + other.facts)


class Origin(Enum):
    """What atoms are measured from."""

    ZERO = 0
    BOUND = 1
    RELATIVE = 2  # also from each other: with a >= b, a - b is a coordinate


def _solved(p: Polynomial, atom: Term) -> Polynomial:
    """The atom, in terms of p under the atom's own name."""
    rest = {m: c for m, c in p.items() if m != (atom,)}
    return scaled(1 / p[atom,], minus(single(atom), rest))


class Frame:
    def __init__(self, bounds: Intervals, facts: Sequence[Fact], origin_kind: Origin) -> None:
        shifted = origin_kind is not Origin.ZERO
        self.atoms = atoms(*[fact.p for fact in facts])
        self.units = [1 << WIDTH * i for i in range(len(self.atoms))]
        self._unit = dict(zip(self.atoms, self.units, strict=True))
        self._guards = sum(self.units) << WIDTH - 1
        self.origins: list[Fact | None] = []  # for each atom, that its coordinate is not negative
        self.limits: list[Fact] = []  # the other bounds
        for atom in self.atoms:
            edges = {side: edge for side in (1, -1) if (edge := bounds.bound(atom, side))}
            side = bounds.atom_sign(atom) or (next(iter(edges), 0) if shifted else 0)
            origin = None
            if side and (shifted or not edges[side].value):
                origin = edges.pop(side).fact
            elif side:
                relation = ">=" if atom.sort == INT else ">"
                origin = derived(scaled(side, single(atom)), relation, [(1, [edges[side].fact])])
            self.origins.append(origin)
            self.limits += [edge.fact for edge in edges.values()]
        self._changes = [
            (x, _solved(o.p, x))
            for x, o in zip(self.atoms, self.origins, strict=True)
            if o and o.p != single(x)
        ]
        self.is_relative = origin_kind is Origin.RELATIVE and self._relate(facts)
        pairs = list(zip(self.units, self.origins, strict=True))
        self._odd_free = sum(unit for unit, origin in pairs if origin is None)
        self._lax = sum(FIELD * unit for unit, origin in pairs if not (origin and origin.strict))

    def is_nonnegative(self, monomial: int) -> bool:
        return not monomial & self._odd_free

    def divides(self, divisor: int, monomial: int) -> bool:
        return (monomial | self._guards) - divisor & self._guards == self._guards

    def exponents(self, monomial: int) -> list[int]:
        return [monomial >> WIDTH * i & FIELD for i in range(len(self.atoms))]

    def pack(self, exponents: Sequence[int]) -> int:
        return sum([k * unit for k, unit in zip(exponents, self.units, strict=True)])

    def _relate(self, facts: Sequence[Fact]) -> bool:
        """Make a fact a coordinate if it replaces a free one, or one whose sign it implies."""
        count = len(self._changes)
        pending = [fact for fact in facts if fact.relation != "==" and len(fact.p) <= 5]
        pending = [fact for fact in pending if degree(fact.p) <= 2]
        for fact in sorted(pending, key=lambda fact: degree(fact.p)) * 2:
            if fact in self.origins:
                continue
            p = self._changed(fact.p)
            origin = dict(zip(self.atoms, self.origins, strict=True))
            alone = [m[0] for m in p if len(m) == 1 and sum(m[0] in n for n in p) == 1]
            rising = [m for m, c in p.items() if c > 0 or not all(map(origin.get, m))]
            options = [x for x in alone if origin[x] is None or (rising == [(x,)] and len(p) > 1)]
            if options and len(p) <= 8 and degree(p) <= 2:
                self._changes.append((options[0], _solved(p, options[0])))
                self.origins[self.atoms.index(options[0])] = fact
        return len(self._changes) > count

    def size(self, fact: Fact) -> int:
        """About how many monomials the fact has in these coordinates."""
        terms = dict.fromkeys(self.atoms, 1)
        for atom, value in reversed(self._changes):
            terms[atom] = sum([prod([terms[x] for x in monomial]) for monomial in value])
        powers = [[(terms[x], m.count(x)) for x in dict.fromkeys(m)] for m in fact.p]
        largest = [prod([comb(n + k - 1, k) for n, k in some]) for some in powers]
        return max(largest) + len(largest)

    def _changed(self, p: Polynomial) -> Polynomial:
        for atom, value in self._changes:
            if any(atom in monomial for monomial in p):
                p = substitute(p, atom, value)
        return p

    def column(self, fact: Fact) -> Column:
        p = self._changed(fact.p)
        return Column({sum([self._unit[x] for x in m]): c for m, c in p.items()}, (fact,))

    def polynomial(self, vector: Vector) -> Polynomial:
        p: Polynomial = {}
        for monomial, c in vector.items():
            parts = zip(self.atoms, self.origins, self.exponents(monomial), strict=True)
            factors = [o.p if o else single(x) for x, o, k in parts for _ in range(k)]
            p = plus(p, times(constant(c), *factors))
        return p

    def _factors(self, monomial: int) -> list[Fact]:
        factors: list[Fact] = []
        for atom, origin, k in zip(self.atoms, self.origins, self.exponents(monomial), strict=True):
            if k:
                factors += [origin] * k if origin else [squared(single(atom))] * (k // 2)
        return factors

    def is_strict(self, column: Column) -> bool:
        plain = column.root is None and not column.monomial & self._lax
        return plain and all(fact.strict for fact in column.facts)

    def refute(self, columns: Sequence[Column]) -> Theorem | None:
        """Find weights under which the columns add up to minus a sum of nonnegative monomials."""
        vectors = []
        for column in columns:
            gain = UNITY if self.is_strict(column) else NOUGHT
            gain -= sum([c for m, c in column.vector.items() if not m & self._lax])
            vectors.append({**column.vector, GAIN: gain} if gain else column.vector)
        equalities = {m for column in columns for m in column.vector if m & self._odd_free}
        weights = find_ray(vectors, equalities)
        if weights is None:
            return None
        summands: list[Summand] = []
        rest: Vector = {}
        for j, weight in weights.items():
            column = columns[j]
            add_multiple(rest, -weight, column.vector)
            if column.is_equation:
                multiplier = self.polynomial({column.monomial: weight * column.sign})
                summands.append((multiplier, column.facts))
            else:
                square = [] if column.root is None else [squared(self.polynomial(column.root))]
                summands.append((weight, [*column.facts, *self._factors(column.monomial), *square]))
        if self.is_relative:
            return contradiction(summands + [(c, self._factors(m)) for m, c in rest.items()])
        witness = 0 if 0 in rest else next((m for m in rest if not m & self._lax), 0)
        free = self._odd_free * FIELD
        summands += [(c, self._factors(m)) for m, c in rest.items() if m & free or 0 < m == witness]
        present = 0
        for monomial in rest:
            present |= monomial
        origins = zip(self.origins, self.exponents(present), strict=True)
        return contradiction(summands, [origin for origin, k in origins if origin and k])


def binomial_square(monomial: int, s: int, t: int, ratio: fmpq) -> Column:
    """monomial*(s + ratio*t)^2"""
    root = {s: UNITY, t: ratio}
    return Column(multiply(root, root), (), root=root).times(monomial)
