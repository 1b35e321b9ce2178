"""floor and ceil."""

from flint import fmpq

from ...kernel.polynomials import UNIT, Polynomial
from ...kernel.terms import Term
from .algebra import (
    arguments,
    call,
    constant,
    is_integral,
    minus,
    offset,
    scaled,
)
from .constants import is_closed, nearest_integer
from .context import Context
from .facts import (
    Fact,
    by_law,
    equation,
    total,
)


def rounding_bounds(op: str, t: Polynomial) -> tuple[Fact, Fact]:
    """`t - floor(t) >= 0` and `floor(t) + 1 - t > 0`, and their mirror images for ceil."""
    gap = scaled(1 if op == "floor" else -1, minus(t, call(op, t)))
    return (
        by_law(gap, ">=", f"{op}_bounds", [t]),
        by_law(minus(UNIT, gap), ">", f"{op}_bounds", [t]),
    )


def _pinned(atom: Term, value: Polynomial, near: Fact, far: Fact) -> Fact:
    """The atom is the integer `value`, given its two bounds with the value in its place."""
    own_near, own_far = rounding_bounds(atom.op, arguments(atom)[0])
    above = total((1, [near]), (1, [own_far]))
    below = total((1, [far]), (1, [own_near]))
    sides = [Fact(offset(f.p, -1), ">=", lambda _, f=f: f.theorem) for f in (above, below)]  # type: ignore[misc]
    return equation(*sides)


def examine_rounding(context: Context, atom: Term) -> None:
    [t], side = arguments(atom), 1 if atom.op == "floor" else -1
    for value in _candidates(context, t, side):
        gap = scaled(side, minus(t, value))
        near = context.show(gap, depth=0)
        far = near and context.show(minus(UNIT, gap), strict=True, depth=0)
        if near and far:
            context.rewrite(atom, _pinned(atom, value, near, far))
            return
    whole = {m: fmpq(c.floor() if c > 0 else c.ceil()) for m, c in t.items() if abs(c) >= 1}
    whole = {m: c for m, c in whole.items() if is_integral({m: c}) and (m == () or t[m] == c)}
    if whole:
        rest = minus(t, whole)
        value = minus(call(atom.op, rest), scaled(-1, whole))
        context.rewrite(atom, _pinned(atom, value, *rounding_bounds(atom.op, rest)))
        return
    for fact in rounding_bounds(atom.op, t):
        context.add(fact)
    found = context.best_sign(t, depth=0)
    if found is not None:
        near, far = rounding_bounds(atom.op, t)
        context.add(total((1, [found[1]]), (1, [far if found[0] == side else near])))


def _candidates(context: Context, t: Polynomial, side: int) -> list[Polynomial]:
    if is_closed(t) and (nearest := nearest_integer(t)) is not None:
        return [constant(fmpq(nearest)), constant(fmpq(nearest - side))]
    context.propagate()
    low = context.lower(scaled(side, t))
    return [] if low is None else [constant(side * fmpq(low[0].floor()))]
