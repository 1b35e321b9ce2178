"""Signs that are plain from the bounds on the atoms: by intervals, or by a shift to a corner."""

from math import prod

from flint import fmpq_mpoly

from ...kernel.polynomials import Monomial, Polynomial, by_key, degree
from ...kernel.terms import Term
from .algebra import UNITY, atoms, is_number, quotient, to_flint
from .constants import PRECISIONS, is_closed, positive_constant
from .facts import Fact, Summand, derived, is_strict
from .intervals import Intervals
from .univariate import univariate

MAX_SHIFTED = 30_000  # monomials after a shift


def plainly(bounds: Intervals, p: Polynomial, strict: bool) -> Fact | None:
    relation = ">" if strict else ">="
    found = bounds.lower(p)
    if found is not None and found[0] >= 0 and (found[0] or not strict or is_strict(found[1])):
        return derived(p, relation, found[1])
    if is_number(p):
        return None
    if is_closed(p):
        enclosed = positive_constant(p)
        return enclosed and derived(p, relation, [(1, [enclosed])])
    if degree(p) < 2:
        return None
    common = _common_factor(bounds, p)
    if common:  # the kernel's work on a shift grows quickly with the degree
        rest, edge = plainly(bounds, quotient(p, common), strict), bounds.least({common: UNITY})
        if rest is not None and edge is not None:
            factor = derived({common: UNITY}, ">", [(1, [edge.fact])])
            return derived(p, relation, [(1, [factor, rest])])
        return None
    names = atoms(p)
    if all(bounds.bound(x, 1) or bounds.bound(x, -1) for x in names):
        shifted = by_shift(bounds, to_flint(p, names), names, strict)
        if shifted is not None:
            return derived(p, relation, *shifted)
    return univariate(bounds, p, strict)


def _common_factor(bounds: Intervals, p: Polynomial) -> Monomial:
    """The product of the positive atoms that all terms share."""
    common: list[Term] = []
    for atom in dict.fromkeys(next(iter(p))):
        edge = bounds.bound(atom, 1)
        if edge is not None and (edge.value > 0 or (edge.value == 0 and edge.fact.strict)):
            common += [atom] * min([monomial.count(atom) for monomial in p])
    return tuple(common)


def by_shift(
    bounds: Intervals, f: fmpq_mpoly, names: list[Term], strict: bool
) -> tuple[list[Summand], list[Fact]] | None:
    """Measure each atom from one of its bounds, and find no negative coefficient.

    Constants such as log(2) count as part of the coefficients. The result is the terms that must
    be spelled out, and the bounds for the rest.
    """
    present = [i for i, k in enumerate(f.degrees()) if k > 0]
    options = {i: [side for side in (1, -1) if bounds.bound(names[i], side)] for i in present}
    if not all(options.values()) or _is_too_large(f):
        return None
    closed = [i for i in present if not names[i].free and len(options[i]) == 2]
    moving = [i for i in present if i not in closed]
    choices = [tuple([options[i][0] for i in moving])]
    if any(len(options[i]) == 2 for i in moving):
        falls = {i: max(f.derivative(i).coeffs()) < 0 for i in moving}
        choices.append(tuple([options[i][-falls[i]] for i in moving]))
        choices.append(tuple([options[i][-1] for i in moving]))
    rough = f.subs({i: bounds.stated[(names[i],), 1].value for i in closed}) if closed else f
    for choice in dict.fromkeys(choices):
        sides = dict(zip(moving, choice, strict=True))
        if min(choice, default=1) > 0 and rough.leading_coefficient() < 0:
            continue
        edges = {i: bounds.stated[(names[i],), side] for i, side in sides.items()}
        corner = rough.subs({i: side * edges[i].value for i, side in sides.items()})
        if corner.leading_coefficient() < 0:
            continue
        values = list(f.context().gens())
        for i, side in sides.items():
            values[i] = side * (values[i] + edges[i].value)
        shifted = rough.compose(*values)
        if min(shifted.coeffs(), default=0) < 0:
            continue
        origins = {i: edge.fact for i, edge in edges.items()}
        shifts = [*origins.values(), *[bounds.stated[(names[i],), 1].fact for i in closed]]
        if not closed and not (strict and corner.is_zero()):
            return [], shifts
        spelled = _spelled(bounds, f.compose(*values), names, origins, closed, strict)
        if spelled is not None:
            return spelled, shifts
    return None


def _spelled(
    bounds: Intervals,
    shifted: fmpq_mpoly,
    names: list[Term],
    origins: dict[int, Fact],
    closed: list[int],
    strict: bool,
) -> list[Summand] | None:
    """The terms whose coefficient is not plainly positive, and one that makes the sum strict."""
    groups: dict[tuple[int, ...], Polynomial] = {}
    for exponents, c in shifted.terms():
        constants = sorted([names[i] for i in closed for _ in range(exponents[i])], key=by_key)
        groups.setdefault(tuple([exponents[i] for i in origins]), {})[tuple(constants)] = c
    positive = all(bounds.atom_sign(names[i]) > 0 for i in closed)
    summands: list[Summand] = []
    for exponents, coefficient in reversed(groups.items()):
        factors = [
            fact for fact, k in zip(origins.values(), exponents, strict=True) for _ in range(k)
        ]
        is_witness = strict and all(factor.strict for factor in factors)
        if is_witness or not positive or min(coefficient.values()) < 0:
            edge = bounds.least(coefficient)
            if edge is not None and edge.value > 0:
                sign = derived(coefficient, ">", [(1, [edge.fact])])
            elif (enclosed := positive_constant(coefficient, PRECISIONS[:2])) is not None:
                sign = enclosed
            else:
                return None
            summands.append((1, [sign, *factors]))
            strict = strict and not is_witness
    return None if strict else summands


def _is_too_large(f: fmpq_mpoly) -> bool:
    if prod([int(k) + 1 for k in f.degrees()]) <= MAX_SHIFTED:
        return False
    return sum([prod([int(k) + 1 for k in m]) for m in f.monoms()]) > MAX_SHIFTED
