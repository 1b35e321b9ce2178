"""Quick proofs that a polynomial is not negative: intervals, shifts, factors and monotonicity."""

from __future__ import annotations

from flint import fmpq

from ...kernel.polynomials import UNIT, Polynomial, degree
from ...kernel.terms import Term
from .algebra import (
    NOUGHT,
    arguments,
    atoms,
    coefficients,
    factorization,
    is_integral,
    is_number,
    minus,
    offset,
    plus,
    power,
    scaled,
    single,
    times,
)
from .estimates import Estimates
from .facts import Fact, Summand, derived, squared
from .intervals import Intervals
from .plain import plainly
from .quadratics import completed_squares
from .work import Meter

STEPS = (0, 10, 70)  # of a chain of estimates, by depth


class Signs(Intervals):
    def __init__(self, meter: Meter) -> None:
        super().__init__()
        self.meter = meter
        self.facts: list[Fact] = []  # all but the bounds on one atom and the disequalities
        self.inverses: dict[Term, Fact] = {}  # for u = 1/t, the equation t*u - 1 == 0

    def show(self, p: Polynomial, strict: bool = False, depth: int = 1) -> Fact | None:
        """Exactly `p >= 0` or `p > 0`. A greater depth tries harder."""
        if strict and is_integral(p) and not is_number(p):
            rounded = self.show(offset(p, -1), False, depth)
            return rounded and derived(p, ">", [(1, [rounded])])
        found = plainly(self, p, strict)
        if found is not None or depth == 0 or is_number(p):
            return found
        key = tuple([(monomial, int(c.p), int(c.q)) for monomial, c in p.items()])
        if max(self.failed.get((key, False), 0), self.failed.get((key, strict), 0)) >= depth:
            return None
        found = (
            self._by_squares(p, strict)
            or self._by_factors(p, strict, depth)
            or self._by_estimates(p, strict, depth)
        )
        if found is None:
            self.failed[key, strict] = depth
        return found

    def best_sign(self, p: Polynomial, depth: int = 1) -> tuple[int, Fact] | None:
        """`sign`, strict if that can be shown too."""
        found = self.sign(p, False, depth)
        return found and (found[0], self.show(found[1].p, True, depth) or found[1])

    def sign(self, p: Polynomial, strict: bool = False, depth: int = 1) -> tuple[int, Fact] | None:
        """s, and the fact about s*p."""
        for level in sorted({0, depth}):
            for side in (1, -1):
                found = self.show(scaled(side, p), strict, level)
                if found is not None:
                    return side, found
        return None

    def _by_squares(self, p: Polynomial, strict: bool) -> Fact | None:
        squares, rest = completed_squares(p)
        found = plainly(self, rest, strict) if squares else None
        return found and derived(p, found.relation, [*squares, (1, [found])])

    def _by_estimates(self, p: Polynomial, strict: bool, depth: int) -> Fact | None:
        present = set(atoms(p))
        related = any(present.issuperset(m) for fact in self.facts for m in fact.p if m)
        if not related and (degree(p) < 2 or not any(self.bound(x, -1) for x in present)):
            return None
        estimates = Estimates(self, self.facts, p, STEPS[depth])
        found = estimates.show(p, strict)
        self.meter.work += (STEPS[depth] - estimates.steps) * (20 + len(p)) // 30
        return found

    def together(
        self, p: Polynomial, closed: bool = False
    ) -> tuple[Polynomial, list[Term], list[Summand]]:
        """(N, inverses, E) with p = N*(the product of the inverses) + E, a sum of equations.

        If `closed`, only the inverses of constants are pulled out.
        """
        pulled: list[Term] = []
        equations: list[Summand] = []
        while present := [x for x in atoms(p) if x in self.inverses and not (closed and x.free)]:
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
            alone = len(factor) == 1
            if position == len(factors) - 1 and count % 2 and not alone:
                side = 1 if unit > 0 else -1
                fact = self.show(scaled(side, factor), strict, depth)
            else:
                side, fact = self.sign(factor, strict, 0 if alone else 1) or (0, None)
            if fact is None:
                return None
            unit, signs = unit * side**count, signs + [fact] * count
        if unit < 0:
            return None
        return derived(p, ">" if strict else ">=", [(unit, signs), *equations])
