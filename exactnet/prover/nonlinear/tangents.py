"""Tangents of exp and log, drawn where the goal is tight."""

from collections.abc import Iterator
from itertools import permutations
from math import exp

from flint import fmpq

from ...kernel.polynomials import UNIT, Monomial, Polynomial, polynomial
from ...kernel.terms import Term
from .algebra import (
    UNITY,
    arguments,
    atoms,
    call,
    constant,
    minus,
    plus,
    quotient,
    scaled,
    single,
    term,
    times,
)
from .constants import is_closed
from .context import Context, Kind
from .exponentials import exp_tangent
from .facts import Fact, restated, total
from .resolution import is_exponential
from .samples import near, value_at

MAX_POOL = 8
Point = dict[Term, float]


def _known(context: Context) -> set[Monomial]:
    """The monomials that occur in exponents, and the logs."""
    live = context.live_atoms()
    known = {m for x in live if x.op == "exp" for m in arguments(x)[0]}
    return known | {(x,) for x in live if x.op == "log"}


def _parted(
    context: Context, monomial: Monomial, known: set[Monomial], exponential: bool
) -> tuple[Polynomial, Monomial]:
    """The monomial as exp(t) times the rest. If `exponential`, t comes from exponentials alone."""
    t: Polynomial = {}
    rest = []
    for atom in monomial:
        log = _log(context, atom) if is_exponential(atom) or not exponential else {}
        if log and all(m in known or is_closed({m: UNITY}) for m in log):
            t = plus(t, log)
        else:
            rest.append(atom)
    return t, tuple(rest)


def exponents(context: Context) -> list[Polynomial]:
    """The logs of the positive quantities that the goals compare with logs or exponents."""
    live, known = context.live_atoms(), _known(context)
    if not any(x.free for m in known for x in m):
        return []
    found = [
        _parted(context, monomial, known, exponential)[0]
        for fact in context.of_kind(Kind.GOAL) + context.of_kind(Kind.GIVEN)[:6]
        for monomial in fact.p
        for exponential in (False, True)
    ]
    for atom in [*live, *context.examined]:
        if atom.op == "exp" and atom in live:
            found.append(arguments(atom)[0])
        elif atom.op == "log" and atom.free and context.holds(arguments(atom)[0], True, 0):
            found.append(context.simple(single(atom)))
    useful = [t for t in found if t and all(m in known or is_closed({m: UNITY}) for m in t)]
    return [t for i, t in enumerate(useful) if t not in useful[:i]][:MAX_POOL]


def by_jensen(context: Context, goal: Fact) -> Iterator[Fact]:
    """The goal, with each subtracted exponential replaced by its tangent at one other term."""
    known = _known(context)
    groups: dict[Term, Polynomial] = {}
    for monomial, c in goal.p.items() if goal.relation != "==" else ():
        t, rest = _parted(context, monomial, known, False)
        groups[term(t)] = plus(groups.get(term(t), {}), {rest: c})
    if not 2 < len(groups) <= MAX_POOL or not any(x.free for m in known for x in m):
        return
    weights = {t: context.show(scaled(-1, weight)) for t, weight in groups.items()}
    for centre in [t for t, weight in weights.items() if weight is None][:2]:
        touching = [
            (1, [weight, exp_tangent(polynomial(t), polynomial(centre))])
            for t, weight in weights.items()
            if weight is not None
        ]
        result = total((1, [goal]), *touching)
        yield restated(result, *context.reduce(result.p))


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
    """Each quantity against 1, or if `mutual` each other; also scaled to touch at the point."""
    pool = exponents(context)
    for t in pool:
        for slope in _balancing(context, t):
            yield exp_tangent(t, call("log", slope))
    pairs = list(permutations(pool, 2)) if mutual else []
    pairs += [(t, {}) for t in pool] + [({}, t) for t in pool]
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


def _balancing(context: Context, t: Polynomial) -> Iterator[Polynomial]:
    """For a goal a*t - b*exp(t) + c with constant a and b, the tangent at a/b is the best one."""
    value, first = context.simple(call("exp", t)), next(iter(t))
    for goal in context.of_kind(Kind.GOAL) if len(value) == 1 and first else ():
        [(monomial, scale)] = value.items()
        a, b = (
            {m: c for m, c in quotient(goal.p, part).items() if is_closed({m: c})} if part else {}
            for part in (first, monomial)
        )
        slope = scaled(-scale / t[first], times(a, call("inv", b)))
        if slope and slope != UNIT and context.holds(slope, strict=True):
            yield context.simple(slope)


def _convexity(context: Context, point: Point, mutual: bool) -> Iterator[Fact]:
    """The tangents of r^e at r = 1, where r is a base, or the ratio of two with one exponent."""
    powers = []
    for atom in context.live_atoms():
        for monomial, c in arguments(atom)[0].items() if atom.op == "exp" else ():
            for x in [x for x in monomial if x.op == "log" and x.free and len(monomial) > 1]:
                powers.append((quotient({monomial: c}, (x,)), single(x)))
    ratios = [(e, minus(a, b)) for (e, a), (f, b) in permutations(powers[:4], 2) if e == f]
    for e, log in ratios if mutual else powers[:4]:
        values = [value_at(log, where) for where in (point, dict.fromkeys(point, 1.0))]
        scales = [near(exp(value)) for value in (0, *values) if abs(value) < 10]
        for scale in dict.fromkeys(filter(None, scales)):
            r = log if scale == 1 else minus(log, call("log", constant(scale)))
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
