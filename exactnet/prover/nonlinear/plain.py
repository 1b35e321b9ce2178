"""Signs that are plain from the bounds on the atoms: by intervals, or by a shift to a corner."""

from math import prod

from flint import fmpq_mpoly

from ...kernel.polynomials import Polynomial, degree
from ...kernel.terms import Term
from .algebra import atoms, is_number, to_flint
from .facts import Fact, Summand, derived, is_strict
from .intervals import Intervals
from .univariate import univariate

MAX_SHIFTED = 30_000  # monomials after a shift


def plainly(bounds: Intervals, p: Polynomial, strict: bool) -> Fact | None:
    relation = ">" if strict else ">="
    found = bounds.lower(p)
    if found is not None and found[0] >= 0 and (found[0] or not strict or is_strict(found[1])):
        return derived(p, relation, found[1])
    if is_number(p) or degree(p) < 2:
        return None
    names = atoms(p)
    if all(bounds.bound(x, 1) or bounds.bound(x, -1) for x in names):
        shifted = by_shift(bounds, to_flint(p, names), names, strict)
        if shifted is not None:
            return derived(p, relation, *shifted)
    return univariate(bounds, p, strict)


def by_shift(
    bounds: Intervals, f: fmpq_mpoly, names: list[Term], strict: bool
) -> tuple[list[Summand], list[Fact]] | None:
    """Measure each atom from one of its bounds, and find no negative coefficient.

    The result is the term that makes f strictly positive, if one is needed, and the bounds.
    """
    degrees = f.degrees()
    present = [i for i, k in enumerate(degrees) if k > 0]
    options = [[side for side in (1, -1) if bounds.bound(names[i], side)] for i in present]
    if not all(options) or _is_too_large(f):
        return None
    choices = [tuple([some[0] for some in options])]
    if any(len(some) == 2 and names[i].free for i, some in zip(present, options, strict=True)):
        choices.append(tuple([some[-1] for some in options]))
    if any(len(some) == 2 for some in options):
        falling = [len(s) == 2 and max(f.derivative(i).coeffs()) < 0 for i, s in zip(present, options, strict=True)]
        choices.append(tuple([some[-falls] for some, falls in zip(options, falling, strict=True)]))
    for sides in dict.fromkeys(choices):
        if min(sides, default=1) > 0 and f.leading_coefficient() < 0:
            continue
        edges = {i: bounds.stated[(names[i],), side] for i, side in zip(present, sides, strict=True)}
        corner = f.subs({i: side * edges[i].value for i, side in zip(present, sides, strict=True)})
        if corner.leading_coefficient() < 0:
            continue
        values = list(f.context().gens())
        for i, side in zip(present, sides, strict=True):
            values[i] = side * (values[i] + edges[i].value)
        shifted = f.compose(*values)
        if min(shifted.coeffs(), default=0) < 0:
            continue
        shifts = [edge.fact for edge in edges.values()]
        if not strict or not corner.is_zero():
            return [], shifts
        for exponents, c in shifted.terms():
            factors = [edges[i].fact for i in present for _ in range(exponents[i])]
            if all(factor.strict for factor in factors):
                return [(c, factors)], shifts
    return None


def _is_too_large(f: fmpq_mpoly) -> bool:
    if prod([int(k) + 1 for k in f.degrees()]) <= MAX_SHIFTED:
        return False
    return sum([prod([int(k) + 1 for k in m]) for m in f.monoms()]) > MAX_SHIFTED
