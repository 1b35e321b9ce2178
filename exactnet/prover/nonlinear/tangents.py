"""Tangents and Taylor polynomials, drawn where the goal is tight."""

from collections.abc import Iterator
from itertools import combinations, permutations
from math import exp, factorial, pi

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
    quotient,
    scaled,
    single,
    substitute,
    times,
)
from .constants import is_closed
from .context import Context, Kind
from .exponentials import exp_tangent
from .facts import Fact, by_law, derived, total
from .orders import compared
from .resolution import is_exponential
from .samples import near, value_at
from .trigonometry import PI, taylor_bound

MAX_POOL = 8
Point = dict[Term, float]


def exponents(context: Context) -> list[Polynomial]:
    """The logs of the positive quantities that the goals compare with logs or exponents."""
    live = context.live_atoms()
    known = {m for x in live if x.op == "exp" for m in arguments(x)[0]}
    known |= {(x,) for x in live if x.op == "log"}
    if not any(x.free for m in known for x in m):
        return []
    found: list[Polynomial] = []
    for fact in context.of_kind(Kind.GOAL) + context.of_kind(Kind.GIVEN)[:6]:
        for monomial in fact.p:
            logs = {x: _log(context, x) for x in monomial}
            usable = [
                x
                for x in monomial
                if logs[x] and all(m in known or is_closed({m: 1}) for m in logs[x])
            ]
            for part in (usable, [x for x in usable if is_exponential(x)]):
                t: Polynomial = {}
                for x in part:
                    t = plus(t, logs[x])
                found.append(t)
    for atom in [*live, *context.examined]:
        if atom.op == "exp" and atom in live:
            found.append(arguments(atom)[0])
        elif atom.op == "log" and atom.free and context.holds(arguments(atom)[0], True, 0):
            found.append(context.simple(single(atom)))
    useful = [t for t in found if t and all(m in known or is_closed({m: 1}) for m in t)]
    return [t for i, t in enumerate(useful) if t not in useful[:i]][:MAX_POOL]


def _log(context: Context, atom: Term) -> Polynomial:
    """What log(atom) would become, or 0 if that is of no use."""
    edge = context.bound(atom, 1)
    if edge is None or edge.value < 0 or not (edge.value or edge.fact.strict):
        return {}
    if atom.op == "exp":
        return arguments(atom)[0]
    if atom.op in ("inv", "sqrt"):
        [t] = arguments(atom)
        inner = _log(context, atom.args[0]) if t == single(atom.args[0]) else call("log", t)
        return scaled(fmpq(-1) if atom.op == "inv" else fmpq(1, 2), inner)
    return call("log", single(atom)) if atom.free else {}


def tangents(context: Context, point: Point, mutual: bool) -> Iterator[Fact]:
    """Each quantity against 1, or if `mutual` against each other; also scaled to touch at the point."""
    pool = exponents(context)
    pairs = list(permutations(pool, 2)) if mutual else []
    pairs += [pair for t in pool for pair in ((t, {}), ({}, t))]
    for x, y in pairs:
        gap = minus(x, y)
        if is_closed(gap):
            continue
        yield exp_tangent(x, y, context.unequal(gap))
        value = value_at(gap, point)
        ratio = near(exp(value)) if abs(value) < 25 else None
        if ratio is not None and ratio != 1:
            shift = call("log", constant(ratio))
            yield exp_tangent(*((minus(x, shift), y) if y and not x else (x, plus(y, shift))))
    yield from _convexity(context, point, mutual)
    for t in pool:
        for end in _ends(context, t):
            yield exp_tangent(end, t)  # the two together give the chord


def _convexity(context: Context, point: Point, mutual: bool) -> Iterator[Fact]:
    """The tangents of r^e at r = 1, where r is a base, or the ratio of two with one exponent."""
    powers = []
    for atom in context.live_atoms():
        for monomial, c in arguments(atom)[0].items() if atom.op == "exp" else ():
            for log in [x for x in monomial if x.op == "log" and x.free and len(monomial) > 1]:
                powers.append((quotient({monomial: c}, (log,)), single(log)))
    ratios = [(e, minus(a, b)) for (e, a), (f, b) in permutations(powers[:4], 2) if e == f]
    for e, log in ratios if mutual else powers[:4]:
        value = value_at(log, point)
        ratio = near(exp(value)) if abs(value) < 10 else None
        for r in [
            log,
            *([minus(log, call("log", constant(ratio)))] if ratio and ratio != 1 else []),
        ]:
            t, rest = times(e, r), minus(UNIT, e)
            if steep := context.show(scaled(-1, rest)):
                yield total((1, [exp_tangent(t, r)]), (1, [steep, exp_tangent({}, r)]))
            elif falling := context.show(scaled(-1, e)):
                yield total((1, [exp_tangent(t, {})]), (1, [falling, exp_tangent(r, {})]))
            elif (one := context.show(e)) and (other := context.show(rest)):
                yield total((1, [one, exp_tangent(r, t)]), (1, [other, exp_tangent({}, t)]))


def _ends(context: Context, t: Polynomial) -> list[Polynomial]:
    ends = [context.least(scaled(side, t)) for side in (1, -1)]
    if not (ends[0] and ends[1]) or any(x.op == "log" for x in atoms(t)):
        return []
    return [constant(end) for end in (ends[0].value, -ends[1].value) if end.height_bits() < 8]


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


def series(context: Context, point: Point, order: int) -> Iterator[Fact]:
    """Bounds that are right up to about the power 2*order + 1."""
    live = context.live_atoms()
    powers = [
        t
        for t in exponents(context)
        if not any(x.op == "log" and x.free and (x,) in t for x in atoms(t))
    ]
    for t in powers[:3]:
        for centre in [{}, *[c for c in _at(context, t, point) if c]] if not is_closed(t) else ():
            for x in (minus(t, centre), minus(centre, t)):
                yield from _exp_series(context, x, order)
    written = [x for x in context.examined if x.free and x.op == "log"]
    for atom in written[:4] if any(x.op == "log" and x.free for x in live) else ():
        a = context.simple(arguments(atom)[0])
        value = near(value_at(a, point))
        for b in [
            UNIT,
            *([constant(value)] if value and value != 1 and value.height_bits() < 20 else []),
        ]:
            yield from _log_series(context, a, b, order)
    logs = [arguments(x)[0] for x in live if x.op == "log" and x.free]
    if len(logs) == 2:
        yield from _log_series(context, *logs, order)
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
    logs = [arguments(x)[0] for x in context.live_atoms() if x.op == "log" and x.free]
    roots = [context.simple(call("sqrt", p)) for p in logs[:3]]
    pairs = [(root, UNIT) for root in roots] + list(combinations(roots, 2))
    for a, b in combinations(atoms(*roots), 2):
        for fact in compared(context, a, b):
            context.add(fact)
    for a, b in pairs:
        yield from _log_series(context, a, b, 0)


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
    equations = positive and context.vanishes(ratio)
    if positive is None or equations is None:
        return
    guards = found[1], positive, derived(ratio, "==", equations)
    tail = minus(call("log", a), call("log", b))
    for k in range(n):
        tail = plus(tail, power(y, 2 * k + 1), fmpq(-2, 2 * k + 1))
    limit = times(power(y, 2 * n + 1), both, both, call("inv", a), call("inv", b))
    for p in (tail, minus(scaled(fmpq(1, 4 * n + 2), limit), tail)):
        yield by_law(p, ">=", "log_series", [a, b, y, constant(n)], *guards)
