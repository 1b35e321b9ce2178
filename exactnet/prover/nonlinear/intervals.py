"""Known facts, and the numeric bounds that interval arithmetic draws from them."""

from __future__ import annotations

from copy import copy
from typing import Any, NamedTuple, Self

from flint import fmpq

from ...kernel.polynomials import Monomial, Polynomial
from ...kernel.sorts import INT
from ...kernel.terms import Term
from .algebra import NOUGHT, constant, offset
from .facts import Fact, Summand, derived, is_strict, multiples, squared

MAX_BOUND_BITS = 200  # a longer derived bound is rounded outward
MAX_FIRST_BITS = 20_000  # of an atom's first derived bound


class Edge(NamedTuple):
    """`fact` says that something is at least `value`."""

    value: fmpq
    fact: Fact

    def beats(self, other: Edge | None) -> bool:
        return other is None or (self.value, self.fact.strict) > (other.value, other.fact.strict)


class Intervals:
    """A side is 1 for a lower bound on a monomial, and -1 for a lower bound on its negative."""

    def __init__(self) -> None:
        self.stated: dict[tuple[Monomial, int], Edge] = {}
        self._computed: dict[tuple[Monomial, int], Edge | None] = {}
        self.failed: dict[Any, int] = {}  # signs not shown from what is known, and at what depth

    def copy(self) -> Self:
        twin = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | list):
                setattr(twin, name, value.copy())
        return twin

    def state(self, monomial: Monomial, side: int, value: fmpq, because: list[Summand]) -> bool:
        """Note that side*monomial - value is this sum. Says whether that is news."""
        strict = is_strict(because)
        p = offset({monomial: fmpq(side)}, -value)
        alone = len(because) == 1 and len(because[0][1]) == 1 and because[0][1][0]
        same = alone and alone.p == p and alone.relation != "=="
        fact = because[0][1][0] if same else derived(p, ">" if strict else ">=", because)
        if (strict or value.q != 1) and all(atom.sort == INT for atom in monomial):
            value, unrounded = fmpq(value.floor() + 1), fact
            fact = Fact(offset({monomial: fmpq(side)}, -value), ">=", lambda _: unrounded.theorem)
        elif not same and value.q.bit_length() > MAX_BOUND_BITS and abs(value) * 2**32 > 1:
            value = fmpq((value * 2**64).floor(), 2**64)
            fact = derived(offset({monomial: fmpq(side)}, -value), ">", [(1, [fact])])
        edge = Edge(value, fact)
        if not edge.beats(self.stated.get((monomial, side))):
            return False
        self.stated[monomial, side] = edge
        self._computed = {}
        self.failed = {}
        return True

    def bound(self, atom: Term, side: int) -> Edge | None:
        return self.stated.get(((atom,), side))

    def atom_sign(self, atom: Term) -> int:
        """1 if the atom is known not to be negative, -1 if not to be positive, else 0."""
        for side in (1, -1):
            edge = self.stated.get(((atom,), side))
            if edge is not None and edge.value >= 0:
                return side
        return 0

    def monomial_sign(self, monomial: Monomial) -> int:
        sign = 1
        for atom in dict.fromkeys(monomial):
            if monomial.count(atom) % 2:
                sign *= self.atom_sign(atom)
        return sign

    def edge(self, monomial: Monomial, side: int) -> Edge | None:
        key = monomial, side
        if len(monomial) == 1:
            return self.stated.get(key)
        if key not in self._computed:
            best = self.stated.get(key)
            found = self._of_product(monomial, side)
            if found is not None and found.beats(best):
                best = found
            half = monomial[::2]
            if side == 1 and half == monomial[1::2] and (best is None or best.value < 0):
                best = Edge(NOUGHT, squared({half: fmpq(1)}))
            self._computed[key] = best
        return self._computed[key]

    def _of_product(self, monomial: Monomial, side: int) -> Edge | None:
        """With X >= a and Y >= b, XY - ab is (X - a)(Y - b) + b(X - a) + a(Y - b)."""
        cut = monomial.count(monomial[0])
        if cut == len(monomial):
            cut = len(monomial) // 4 * 2 or 1
        left, right = monomial[:cut], monomial[cut:]
        best = None
        for one in (1, -1):
            x = self.edge(left, one)
            y = x and self.edge(right, one * side)
            if x is None or y is None:
                continue
            value, because = -x.value * y.value, [(fmpq(1), [x.fact, y.fact])]
            for weight, part, sign in ((y.value, left, one), (x.value, right, one * side)):
                if weight:
                    far = self.edge(part, sign if weight > 0 else -sign)
                    if far is None:
                        break
                    value += abs(weight) * far.value
                    because.append((abs(weight), [far.fact]))
            else:
                strict = is_strict(because)
                p = offset({monomial: fmpq(side)}, -value)
                edge = Edge(value, derived(p, ">" if strict else ">=", because))
                if edge.beats(best):
                    best = edge
                if x.value >= 0 and y.value >= 0:
                    break
        return best

    def lower(self, p: Polynomial) -> tuple[fmpq, list[Summand]] | None:
        """A number, and summands that add up to p minus that number."""
        value = NOUGHT
        because: list[Summand] = []
        for monomial, c in p.items():
            if not monomial:
                value += c
                continue
            edge = self.edge(monomial, 1 if c > 0 else -1)
            if edge is None:
                return None
            value += abs(c) * edge.value
            because.append((abs(c), [edge.fact]))
        return value, because

    def least(self, p: Polynomial) -> Edge | None:
        found = self.lower(p)
        if found is None:
            return None
        value, because = found
        strict = any(facts[0].strict for _, facts in because)
        return Edge(value, derived(offset(p, -value), ">" if strict else ">=", because))

    def range_of(self, atom: Term) -> tuple[fmpq | None, fmpq | None]:
        low, high = self.bound(atom, 1), self.bound(atom, -1)
        return None if low is None else low.value, None if high is None else -high.value

    def narrow(self, fact: Fact, improve: bool) -> bool:
        """Bound each atom that stands alone in the fact: if it has no such bound, or to improve."""
        news = False
        for sign in (1, -1) if fact.relation == "==" else (1,):
            for monomial, coefficient in fact.p.items():
                c = sign * coefficient
                side = 1 if c > 0 else -1
                if len(monomial) != 1 or (not improve and (monomial, side) in self.stated):
                    continue
                rest = self.lower({m: -sign * k for m, k in fact.p.items() if m != monomial})
                old = self.stated.get((monomial, side))
                if rest is not None and _is_worth_noting(rest[0] / abs(c), old):
                    because: list[Summand] = [(sign / abs(c), [fact])]
                    because += multiples(constant(1 / abs(c)), rest[1])
                    news |= self.state(monomial, side, rest[0] / abs(c), because)
        return news


def _is_worth_noting(value: fmpq, old: Edge | None) -> bool:
    """A fact such as x >= x^2 + 1 would raise a bound for ever, and ever faster."""
    if old is None:
        return value.height_bits() <= MAX_FIRST_BITS
    return value >= old.value and value.height_bits() <= 4 * MAX_BOUND_BITS
