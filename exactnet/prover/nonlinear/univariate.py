"""Polynomials in one atom, by Bernstein's basis on ever smaller intervals."""

from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly

from ...kernel.polynomials import Polynomial
from ...kernel.rules import Theorem
from ...kernel.terms import Term
from ..clock import tick
from ..logic import by_cases
from .algebra import NOUGHT, coefficients, offset, scaled, single
from .constants import rational
from .facts import Fact, Summand, by_refuting, contradiction, supposed
from .intervals import Edge, Intervals

MAX_UNIVARIATE_DEGREE, MAX_HALVINGS = 60, 120
End = fmpq | None

# The coefficients on one interval, or a point and the plans for its two sides.
Plan = list[fmpq] | tuple[fmpq, "Plan", "Plan"]


def dense(p: Polynomial, atom: Term) -> fmpq_poly:
    return fmpq_poly([c.get((), NOUGHT) for c in coefficients(p, atom)])


def sole_atom(p: Polynomial) -> Term | None:
    top = max(p, key=len, default=())
    alone = top and all(atom is top[0] for monomial in p for atom in monomial)
    return top[0] if alone and len(top) <= MAX_UNIVARIATE_DEGREE else None


def univariate(bounds: Intervals, p: Polynomial, strict: bool) -> Fact | None:
    """Succeeds if p is positive within the atom's bounds; unless strict, it may be 0 at them."""
    atom = sole_atom(p)
    if atom is None:
        return None
    low, high = bounds.bound(atom, 1), bounds.bound(atom, -1)
    f, ends = dense(p, atom), bounds.range_of(atom)
    if strict and any(end is not None and f(end) == 0 for end in ends):
        return None
    plan = _plan(f, *ends, strict, [MAX_HALVINGS])
    if plan is None:
        return None
    return by_refuting(p, ">" if strict else ">=", lambda no: _follow(plan, atom, low, high, no))


def _plan(f: fmpq_poly, low: End, high: End, strict: bool, halvings: list[int]) -> Plan | None:
    tick()
    if low is not None or high is not None:
        weights = _weights(f, low, high)
        if all(weight >= 0 for weight in weights) and not (strict and _has_gap(weights, low, high)):
            return weights
        if weights[0] < 0 or weights[-1] < 0:
            return None
    middle = _middle(low, high)
    halvings[0] -= 1
    if halvings[0] < 0 or f(middle) < 0 or (strict and f(middle) == 0):
        return None
    left = _plan(f, low, middle, strict, halvings)
    right = left and _plan(f, middle, high, strict, halvings)
    return (middle, left, right) if left and right else None


def _middle(low: End, high: End) -> fmpq:
    if low is None:
        return NOUGHT if high is None else high - 1 - abs(high)
    return low + 1 + abs(low) if high is None else (low + high) / 2


def _has_gap(weights: list[fmpq], low: End, high: End) -> bool:
    """A weight of zero on a bounded interval leaves no margin for a strict inequality."""
    return low is not None and high is not None and not all(weights)


def _weights(f: fmpq_poly, low: End, high: End) -> list[fmpq]:
    """The w with f = the sum of w[i]*(x - low)^i*(high - x)^(n - i), or its like on a half-line."""
    if low is None or high is None:
        return list(f(fmpq_poly([low or high or 0, -1 if low is None else 1])).coeffs())
    n = f.degree()
    if low == high:
        return [fmpq(-1)]
    unit = f(fmpq_poly([low, high - low])).coeffs()
    weights = fmpq_poly(unit[::-1])(fmpq_poly([1, 1]))
    return [weights[n - i] / (high - low) ** n for i in range(n + 1)]


def _follow(plan: Plan, atom: Term, low: Edge | None, high: Edge | None, no: Fact) -> Theorem:
    if isinstance(plan, tuple):
        middle, left, right = plan
        above = supposed(offset(single(atom), -middle), ">=")

        def case(supposition: Theorem) -> Theorem:
            if supposition.conclusion is above.formula:
                edge = Edge(middle, Fact(above.p, ">=", lambda _: supposition))
                return _follow(right, atom, edge, high, no)
            edge = Edge(-middle, Fact(scaled(-1, above.p), ">", lambda _: supposition))
            return _follow(left, atom, low, edge, no)

        return by_cases(above.formula, case)  # type: ignore[return-value]
    if low is None or high is None:
        [end] = [edge.fact for edge in (low, high) if edge]
        terms: list[Summand] = [(w, [end] * i) for i, w in enumerate(plan) if w]
    else:
        n = len(plan) - 1
        terms = [(w, [low.fact] * i + [high.fact] * (n - i)) for i, w in enumerate(plan) if w]
        if not no.strict:  # the sum must be strict: take a little of it out as a constant
            terms = _with_margin(plan, low, high) or terms
    return contradiction([*terms, (1, [no])])


def _with_margin(weights: list[fmpq], low: Edge, high: Edge) -> list[Summand]:
    n = len(weights) - 1
    ones = (fmpq_poly([1, 1]) ** n).coeffs()
    margin = min(w / one for w, one in zip(weights, ones, strict=True))
    rest = [w - margin * one for w, one in zip(weights, ones, strict=True)]
    return [(w, [low.fact] * i + [high.fact] * (n - i)) for i, w in enumerate(rest) if w]


def separators(polynomials: list[fmpq_poly]) -> list[fmpq]:
    """The rational roots, and a point between each two neighbouring real roots."""
    product = fmpq_poly([1])
    for f in polynomials:
        product *= f
    found: list[Any] = product.numer().complex_roots()
    middles = [rational(root.real) for root, _ in found if root.imag.is_zero()]
    roots = sorted([middle for middle in middles if middle is not None])
    between = [simplest((2 * a + b) / 3, (a + 2 * b) / 3) for a, b in pairwise(roots)]
    return sorted({*between, *[root for root, _ in product.roots()]})


def simplest(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the smallest terms in a closed interval."""
    if low <= 0 <= high:
        return NOUGHT
    if high < 0:
        return -simplest(-high, -low)
    if low.ceil() <= high:
        return fmpq(low.ceil())
    whole = low.floor()
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))
