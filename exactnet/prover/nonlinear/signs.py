"""Quick proofs that a polynomial is not negative: intervals, shifts, factors and monotonicity."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from flint import fmpq

from ...kernel.polynomials import UNIT, Monomial, Polynomial, degree
from ...kernel.terms import Term
from ..clock import tick
from .algebra import (
    NOUGHT,
    arguments,
    atoms,
    coefficients,
    divide,
    factorization,
    is_integral,
    is_number,
    minus,
    offset,
    plus,
    power,
    quotient,
    scaled,
    single,
    substitute,
    times,
)
from .facts import Fact, Summand, derived, squared
from .intervals import Intervals
from .univariate import univariate

MAX_SHIFTED = 6_000  # monomials after a shift
STEPS = (0, 6, 60, 400)  # facts tried in a chain of estimates, by depth


def is_strict(summands: list[Summand]) -> bool:
    return any(all(fact.strict for fact in facts) for _, facts in summands)


class Signs(Intervals):
    def __init__(self) -> None:
        super().__init__()
        self.facts: list[Fact] = []  # all but the bounds on one atom and the disequalities
        self.inverses: dict[Term, Fact] = {}  # for u = 1/t, the equation t*u - 1 == 0

    def show(self, p: Polynomial, strict: bool = False, depth: int = 1) -> Fact | None:
        """Exactly `p >= 0` or `p > 0`. A greater depth tries harder."""
        if strict and is_integral(p) and not is_number(p):
            rounded = self.show(offset(p, -1), False, depth)
            return rounded and derived(p, ">", [(1, [rounded])])
        found = self._plainly(p, strict)
        if found is not None or depth == 0 or is_number(p):
            return found
        return (
            self._by_estimates(p, strict, [STEPS[1]], ())
            or self._by_factors(p, strict, depth)
            or (self._by_estimates(p, strict, [STEPS[depth]], ()) if depth > 1 else None)
        )

    def sign(self, p: Polynomial, strict: bool = False, depth: int = 1) -> tuple[int, Fact] | None:
        """s, and the fact about s*p."""
        for level in sorted({0, depth}):
            for side in (1, -1):
                found = self.show(scaled(side, p), strict, level)
                if found is not None:
                    return side, found
        return None

    def _plainly(self, p: Polynomial, strict: bool) -> Fact | None:
        relation = ">" if strict else ">="
        found = self.lower(p)
        if found is not None and found[0] >= 0 and (found[0] or not strict or is_strict(found[1])):
            return derived(p, relation, found[1])
        if is_number(p):
            return None
        if degree(p) < 2:
            return None
        return self._by_shift(p, strict) or univariate(self, p, strict)

    def _by_shift(self, p: Polynomial, strict: bool) -> Fact | None:
        """Measure each atom from one of its bounds, and find no negative coefficient."""
        names = atoms(p)
        options = [[side for side in (1, -1) if self.bound(x, side)] for x in names]
        if not all(options):
            return None
        choices = [[some[0] for some in options]]
        if any(len(some) == 2 for some in options):
            choices.append([some[-1] for some in options])
            falls = [all(c < 0 for m, c in p.items() if x in m) for x in names]
            choices.append([some[-1 if f else 0] for some, f in zip(options, falls, strict=True)])
        for choice in dict.fromkeys(map(tuple, choices)):
            found = self._shifted(p, strict, dict(zip(names, choice, strict=True)))
            if found is not None:
                return found
        return None

    def _shifted(self, p: Polynomial, strict: bool, side: dict[Term, int]) -> Fact | None:
        edges = {x: self.stated[(x,), s] for x, s in side.items()}
        corner = {x: side[x] * edge.value for x, edge in edges.items()}
        if sum([c * prod([corner[x] for x in m]) for m, c in p.items()]) < 0:
            return None
        if all(s > 0 for s in side.values()) and p[max(p, key=len)] < 0:
            return None
        q = p
        for atom, s in side.items():
            if s < 0 or corner[atom]:
                q = substitute(q, atom, self.shifted_atom(atom, s))
                if len(q) > MAX_SHIFTED:
                    return None
        if any(c < 0 for c in q.values()):
            return None
        because: list[Summand] = []
        if strict and () not in q:
            witness = next((m for m in q if all(edges[x].fact.strict for x in m)), None)
            if witness is None:
                return None
            because.append((q[witness], [edges[x].fact for x in witness]))
        return derived(p, ">" if strict else ">=", because, [e.fact for e in edges.values()])

    def _by_estimates(
        self, p: Polynomial, strict: bool, steps: list[int], used: tuple[Fact, ...]
    ) -> Fact | None:
        """Write p as Q*h + R, where h is known and Q is plainly not negative; go on with R."""
        later = []
        for fact, whole, rest in self._divisions(p, used):
            if steps[0] <= 0:
                return None
            tick()
            because: Summand = (whole, [fact])
            if fact.relation != "==":
                factor = (strict and fact.strict and self._plainly(whole, True)) or self._plainly(
                    whole, False
                )
                if factor is None:
                    continue
                because = (1, [fact, factor])
            steps[0] -= 1
            still = strict and not is_strict([because])
            found = self._plainly(rest, still)
            if found is not None:
                return derived(p, ">" if strict else ">=", [because, (1, [found])])
            later.append((fact, because, rest, still))
            if len(later) >= 4:
                break
        for fact, because, rest, still in later:
            found = self._by_estimates(rest, still, steps, (*used, fact))
            if found is not None:
                return derived(p, ">" if strict else ">=", [because, (1, [found])])
        return None

    def _divisions(
        self, p: Polynomial, used: tuple[Fact, ...]
    ) -> Iterator[tuple[Fact, Polynomial, Polynomial]]:
        """Divisions that cancel terms of p, the most promising first."""
        present = {atom for monomial in p for atom in monomial}
        ceilings = [edge.fact for x in atoms(p) if (edge := self.bound(x, -1)) and degree(p) > 1]
        ranked = []
        for fact in (*self.facts, *ceilings):
            if fact in used:
                continue
            foreign = len([m for m in fact.p if not present.issuperset(m)])
            if foreign == len(fact.p) - (() in fact.p):
                continue
            for pivot, c in fact.p.items():
                if pivot and present.issuperset(pivot):
                    part = quotient(p, pivot)
                    if fact.relation != "==":
                        part = {m: k for m, k in part.items() if k * c * self.monomial_sign(m) > 0}
                    if part:
                        alone = len([k for m, k in fact.p.items() if m and k * c > 0]) == 1
                        rank = foreign > 0, fact in ceilings, c > 0, not alone
                        ranked.append((rank, len(ranked), fact, pivot, part))
        tried: list[tuple[Fact, Polynomial]] = []
        for _, _, fact, pivot, part in sorted(ranked):
            whole, rest = divide(p, fact.p, pivot)
            if (fact, whole) not in tried:
                tried.append((fact, whole))
                yield fact, whole, rest
            if len(part) < len(quotient(p, pivot)):
                whole, rest = self._divide_in_part(p, fact.p, pivot)
                yield fact, whole, rest

    def _divide_in_part(
        self, p: Polynomial, by: Polynomial, pivot: Monomial
    ) -> tuple[Polynomial, Polynomial]:
        whole: Polynomial = {}
        for _ in range(degree(p)):
            part = scaled(1 / by[pivot], quotient(p, pivot))
            part = {m: c for m, c in part.items() if c * self.monomial_sign(m) > 0}
            whole, p = plus(whole, part), minus(p, times(part, by))
        return whole, p

    def together(self, p: Polynomial) -> tuple[Polynomial, list[Term], list[Summand]]:
        """(N, inverses, E) with p = N*(the product of the inverses) + E, a sum of equations."""
        pulled: list[Term] = []
        equations: list[Summand] = []
        while present := [x for x in atoms(p) if x in self.inverses]:
            atom = max(present, key=lambda x: x.height)
            [t], u = arguments(atom), single(atom)
            parts = coefficients(p, atom)
            top = len(parts) - 1
            numerator: Polynomial = {}
            for part in parts:
                numerator = plus(times(numerator, t), part)
            # What is lost is the sum of part_j*u^j*(1 - (t*u)^(top - j)).
            lost: Polynomial = {}
            series = UNIT
            for j in reversed(range(top)):
                lost = minus(lost, times(parts[j], power(u, j), series))
                series = offset(times(series, t, u), 1) if j else series
            equations.append((times(lost, *map(single, pulled)), [self.inverses[atom]]))
            p, pulled = numerator, pulled + [atom] * top
        return p, pulled, equations

    def factored(self, p: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]], list[Summand]]:
        """p as a number times powers of factors, plus a sum of equations."""
        numerator, pulled, equations = self.together(p)
        if not numerator:
            return NOUGHT, [], equations
        unit, factors = factorization(numerator)
        factors += [(single(x), pulled.count(x)) for x in dict.fromkeys(pulled)]
        return unit, factors, equations

    def _by_factors(self, p: Polynomial, strict: bool, depth: int) -> Fact | None:
        if degree(p) < 2 and not any(x in self.inverses for x in atoms(p)):
            return None
        unit, factors, equations = self.factored(p)
        if not unit:
            return None if strict else derived(p, ">=", equations)
        if len(factors) == 1 and factors[0][1] == 1 and not equations:
            return None
        signs: list[Fact] = []
        factors.sort(key=lambda factor: (factor[1] % 2, len(factor[0])))
        for position, (factor, count) in enumerate(factors):
            if count % 2 == 0 and not strict:
                signs += [squared(factor)] * (count // 2)
                continue
            if position == len(factors) - 1 and count % 2:
                side = 1 if unit > 0 else -1
                fact = self.show(scaled(side, factor), strict, depth)
            else:
                side, fact = self.sign(factor, strict) or (0, None)
            if fact is None:
                return None
            unit, signs = unit * side**count, signs + [fact] * count
        if unit < 0:
            return None
        return derived(p, ">" if strict else ">=", [(unit, signs), *equations])
