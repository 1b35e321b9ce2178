"""Taylor polynomials and their kin, around zero and where the goal is tight."""

from collections.abc import Iterator
from itertools import combinations
from math import factorial, pi

from flint import fmpq

from ...kernel.polynomials import UNIT, Polynomial
from ...kernel.terms import Term
from .algebra import (
    INTERPRETED,
    arguments,
    atoms,
    call,
    constant,
    minus,
    plus,
    power,
    scaled,
    single,
    substitute,
    times,
)
from .constants import is_closed
from .context import Context
from .exponentials import exp_monotone
from .facts import Fact, by_law, derived
from .orders import compared
from .samples import near, value_at
from .tangents import Point, exponents
from .trigonometry import PI, taylor_bound


def _at(context: Context, p: Polynomial, point: Point) -> list[Polynomial]:
    """The constant that p is at a simple point near this one, if it is plain."""
    for atom in atoms(p):
        if atom.free:
            value = value_at(single(atom), point)
            low, high = context.range_of(atom)
            simple = near(0.0 if abs(value) < 0.02 else value)
            if simple is None or atom.op in INTERPRETED or abs(simple) > 1_000:
                return []
            simple = max(simple, low) if low is not None and low.height_bits() < 16 else simple
            simple = min(simple, high) if high is not None and high.height_bits() < 16 else simple
            p = substitute(p, atom, constant(simple))
    return [p]


def _exp_and_log_series(context: Context, point: Point, order: int) -> Iterator[Fact]:
    pool = [t for t in exponents(context) if not is_closed(t)]
    powers = [t for t in pool if not any(x.op == "log" and x.free and (x,) in t for x in atoms(t))]
    for t in powers[:3]:
        for centre in [{}, *filter(None, _at(context, t, point))]:
            for x in (minus(t, centre), minus(centre, t)):
                yield from _exp_series(context, x, order)
    logs = _logged(context.live_atoms())
    for written in _logged(list(context.examined))[:4] if logs else ():
        a = context.simple(written)
        yield from _log_series(context, a, UNIT, order)
        value = near(value_at(a, point))
        if value and value != 1 and value.height_bits() < 20:
            yield from _log_series(context, a, constant(value), order)
    if len(logs) == 2:
        yield from _log_series(context, logs[0], logs[1], order)


def _logged(some: list[Term]) -> list[Polynomial]:
    return [arguments(x)[0] for x in some if x.op == "log" and x.free]


def series(context: Context, point: Point, order: int) -> Iterator[Fact]:
    """Bounds that are right up to about the power 2*order + 1."""
    yield from _exp_and_log_series(context, point, order)
    for atom in [x for x in context.examined if x.free and x.op in ("sin", "cos")][:6]:
        t = arguments(atom)[0]
        quarters = value_at(t, point) / (pi / 2)
        turn = round(quarters) if abs(quarters) < 9 else 0
        for quarter in dict.fromkeys((0, turn)):
            x = plus(t, single(PI), fmpq(-quarter, 2))
            for n in (order - 1, order):
                if (atom.op == "cos") != (quarter % 2 == 1):
                    yield taylor_bound("cos", x, n + 1)
                elif (found := context.sign(x)) is not None:
                    yield taylor_bound("sin", found[1].p, n, found[1])


def series_of_roots(context: Context) -> Iterator[Fact]:
    """Bounds on log(x) as 2*log(sqrt(x)), which grow more slowly than x."""
    logs = _logged(context.live_atoms())
    roots = [context.simple(call("sqrt", p)) for p in logs[:3]]
    pairs = [(root, UNIT) for root in roots] + list(combinations(roots, 2))
    for one, other in combinations(atoms(*roots), 2):
        for fact in compared(context, one, other):
            context.add(fact)
    for a, b in pairs:
        yield from _log_series(context, a, b, 0)


def series_of_exponents(context: Context) -> Iterator[Fact]:
    """Bounds on x - y by exp(x) and exp(y), and by their roots: exp's slope, from either end."""
    pool = [arguments(x)[0] for x in context.live_atoms() if x.op == "exp" and x.free]
    if len(pool) > 2 or any(x.op == "log" for x in atoms(*pool)):
        return
    for share in (fmpq(1), fmpq(1, 2)):
        x, y = [scaled(share, t) for t in (*pool, {})][:2] if pool else ({}, {})
        found = context.sign(minus(x, y)) if pool else None
        if found is not None:
            context.add(exp_monotone(found[1], y if found[0] > 0 else x))
            context.settle()
            a, b = (context.simple(call("exp", t)) for t in (x, y))
            yield from _log_series(context, a, b, 1)


def _exp_series(context: Context, x: Polynomial, order: int) -> Iterator[Fact]:
    def remainder(n: int) -> Polynomial:
        p = call("exp", x)
        for k in range(n + 1):
            p = plus(p, power(x, k), fmpq(-1, factorial(k)))
        return p

    if len(x) ** order > 30:
        return
    n, below = 2 * order + 1, context.show(scaled(-1, x))
    yield by_law(remainder(n), ">=", "exp_taylor_below", [x, constant(n)])
    if below is not None:
        p = scaled(-1, remainder(n - 1))
        yield by_law(p, ">=", "exp_taylor_above", [x, constant(n - 1)], below)


def _log_series(context: Context, a: Polynomial, b: Polynomial, n: int) -> Iterator[Fact]:
    found = context.sign(minus(a, b))
    if found is None or not found[1].p:
        return
    a, b = (a, b) if found[0] > 0 else (b, a)
    positive, both = context.show(b, strict=True), plus(a, b)
    y = times(minus(a, b), call("inv", both))
    ratio = minus(times(y, both), minus(a, b))
    equations = context.vanishes(ratio)
    if positive is None or equations is None:
        return
    guards = found[1], positive, derived(ratio, "==", equations)
    tail = minus(call("log", a), call("log", b))
    for k in range(n):
        tail = plus(tail, power(y, 2 * k + 1), fmpq(-2, 2 * k + 1))
    limit = times(power(y, 2 * n + 1), both, both, call("inv", a), call("inv", b))
    for p in (tail, minus(scaled(fmpq(1, 4 * n + 2), limit), tail)):
        yield by_law(p, ">=", "log_series", [a, b, y, constant(n)], *guards)
