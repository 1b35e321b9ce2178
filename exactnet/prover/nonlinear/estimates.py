"""Chains of estimates, as on paper: put a bound for one quantity, then for the next.

Each step writes p as Q*h + R, where h is a known fact and Q is plainly not negative, and goes on
with R. The search runs on flint's polynomials.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from ...kernel.polynomials import Monomial, Polynomial, by_key
from ..clock import tick
from .algebra import atoms, from_flint, over, to_flint
from .facts import Fact, Summand, derived, is_strict
from .intervals import Intervals
from .plain import by_shift, plainly

SHORT = 6  # monomials of a polynomial that is also tried by intervals
BREADTH = 4  # first steps that are followed up
MAX_ESTIMATED = 2_000  # monomials


class Pivot(NamedTuple):
    """A monomial of a fact, to be replaced by the rest."""

    fact: Fact
    monomial: Monomial
    coefficient: fmpq
    needs: int  # its atoms, as bits
    brings: int  # those of the fact
    rank: tuple[bool, ...]


def _count(f: fmpq_mpoly) -> int:
    """Of its atoms."""
    return len([k for k in f.degrees() if k > 0])


class Estimates:
    def __init__(self, bounds: Intervals, facts: Sequence[Fact], p: Polynomial, steps: int) -> None:
        self.bounds, self.steps = bounds, steps
        ceilings = [edge.fact for x in atoms(p) if (edge := bounds.bound(x, -1))]
        self.names = sorted(atoms(p, *[fact.p for fact in facts]), key=by_key)
        bit = {x: 1 << i for i, x in enumerate(self.names)}
        self.pivots: list[Pivot] = []
        for position, fact in enumerate((*facts, *ceilings)):
            brings = sum([bit[x] for x in atoms(fact.p)])
            rising = sum([c > 0 for m, c in fact.p.items() if m])
            falling = len(fact.p) - (() in fact.p) - rising
            for m, c in fact.p.items():
                if m:
                    rank = position >= len(facts), (rising if c > 0 else falling) > 1, c > 0
                    self.pivots.append(Pivot(fact, m, c, sum({bit[x] for x in m}), brings, rank))
        self._converted: dict[Fact | Monomial, fmpq_mpoly] = {}

    def show(self, p: Polynomial, strict: bool) -> Fact | None:
        found = self._chain(to_flint(p, self.names), strict, ()) if self.pivots else None
        return None if found is None else derived(p, ">" if strict else ">=", found)

    def _plainly(self, f: fmpq_mpoly, strict: bool) -> Fact | None:
        if len(f) <= SHORT:
            return plainly(self.bounds, from_flint(f, self.names), strict)
        found = by_shift(self.bounds, f, self.names, strict)
        return found and derived(from_flint(f, self.names), ">" if strict else ">=", *found)

    def _chain(self, f: fmpq_mpoly, strict: bool, used: tuple[Fact, ...]) -> list[Summand] | None:
        later, followed = [], 0
        for fact, whole, rest in self._divisions(f, used):
            tick()
            self.steps -= 1
            if self.steps < 0:
                return None
            step: Summand
            if fact.relation == "==":
                step = from_flint(whole, self.names), [fact]
            else:
                factor = self._plainly(whole, False)
                if factor is None:
                    continue
                step = 1, [fact, (strict and fact.strict and self._plainly(whole, True)) or factor]
            still = strict and not is_strict([step])
            found = self._plainly(rest, still)
            if found is not None:
                return [step, (1, [found])]
            if not followed and _count(rest) < _count(f):  # rid of an atom: follow that up at once
                self.steps += 1
                if (steps := self._chain(rest, still, (*used, fact))) is not None:
                    return [step, *steps]
            else:
                later.append((fact, step, rest, still))
            followed += 1
            if followed == (BREADTH if len(used) < 2 else 2):
                break
        for fact, step, rest, still in later:
            steps = self._chain(rest, still, (*used, fact))
            if steps is not None:
                return [step, *steps]
        return None

    def _convert(self, item: Fact | Monomial) -> fmpq_mpoly:
        if item not in self._converted:
            p = item.p if isinstance(item, Fact) else {item: fmpq(1)}
            self._converted[item] = to_flint(p, self.names)
        return self._converted[item]

    def _divisions(
        self, f: fmpq_mpoly, used: tuple[Fact, ...]
    ) -> Iterator[tuple[Fact, fmpq_mpoly, fmpq_mpoly]]:
        """The fact, Q and R; first for the facts that bring in no new atom."""
        if len(f) > MAX_ESTIMATED:
            return
        absent = ~sum([1 << i for i, k in enumerate(f.degrees()) if k > 0])
        usable = [pivot for pivot in self.pivots if not pivot.needs & absent]
        usable.sort(key=lambda pivot: (pivot.rank[0], bool(pivot.brings & absent), pivot.rank))
        tried: list[tuple[Fact, fmpq_mpoly]] = []
        for pivot in usable:
            fact = pivot.fact
            if fact in used or (f // self._convert(pivot.monomial)).is_zero():
                continue
            part = self._helpful(f, pivot)
            if part.is_zero():
                continue
            mixed = len(part) < len(f // self._convert(pivot.monomial))
            for selective in (False, True) if mixed else (False,):
                whole = self._quotient(f, pivot, selective)
                if (fact, whole) not in tried:
                    tried.append((fact, whole))
                    yield fact, whole, f - whole * self._convert(fact)

    def _helpful(self, f: fmpq_mpoly, pivot: Pivot) -> fmpq_mpoly:
        """The terms of f divided by the pivot that the fact may be multiplied by."""
        part = f // self._convert(pivot.monomial) / pivot.coefficient
        if pivot.fact.relation == "==":
            return part
        signs = [
            (i, self.bounds.atom_sign(self.names[i])) for i, k in enumerate(part.degrees()) if k > 0
        ]
        signs = [(i, sign) for i, sign in signs if sign != 1]
        if not signs and (max(weights := part.coeffs(), default=0) <= 0 or min(weights) > 0):
            return part if weights and weights[0] > 0 else 0 * part
        terms = {m: c for m, c in part.terms() if c * prod([s for i, s in signs if m[i] % 2]) > 0}
        return f.context().from_dict(terms)

    def _quotient(self, f: fmpq_mpoly, pivot: Pivot, selective: bool) -> fmpq_mpoly:
        divisor, whole = self._convert(pivot.monomial), 0 * f
        others = [m for m in pivot.fact.p if m != pivot.monomial]
        returns = any(over(m, pivot.monomial) is not None for m in others)
        for _ in range(1 if returns else f.total_degree()):
            part = self._helpful(f, pivot) if selective else f // divisor / pivot.coefficient
            if part.is_zero() or len(f) > MAX_ESTIMATED:
                break
            whole, f = whole + part, f - part * self._convert(pivot.fact)
        return whole
