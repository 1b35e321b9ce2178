"""sin and cos, expanded by the addition formulas until their arguments are single monomials."""

from math import factorial, prod

from flint import fmpq

from ...kernel.polynomials import UNIT, Polynomial
from ...kernel.terms import Term, node
from .algebra import (
    arguments,
    call,
    constant,
    is_integral,
    minus,
    offset,
    plus,
    power,
    quotient,
    scaled,
    single,
    times,
)
from .context import Context
from .exponentials import common_denominator
from .facts import Fact, by_law, squared, total

PI = node("pi")
MAX_MULTIPLE = 8  # of an angle that is expanded
MAX_EXPANDED = 100  # terms, roughly


def _added(op: str, x: Polynomial, y: Polynomial) -> Fact:
    sin_x, cos_x, sin_y, cos_y = (call(f, t) for t in (x, y) for f in ("sin", "cos"))
    if op == "sin":
        value = plus(times(sin_x, cos_y), times(cos_x, sin_y))
    else:
        value = minus(times(cos_x, cos_y), times(sin_x, sin_y))
    return by_law(minus(call(op, plus(x, y)), value), "==", f"{op}_add", [x, y])


def _negated(op: str, x: Polynomial) -> Fact:
    p = plus(call(op, scaled(-1, x)), call(op, x), 1 if op == "sin" else -1)
    return by_law(p, "==", "sin_cos_negate", [x])


def _squares(t: Polynomial) -> Fact:
    p = offset(plus(power(call("sin", t), 2), power(call("cos", t), 2)), -1)
    return by_law(p, "==", "sin_cos_squares", [t])


def examine_wave(context: Context, atom: Term) -> None:
    [t], op = arguments(atom), atom.op
    rule = _split(context, op, t)
    if rule is not None:
        context.rewrite(atom, rule)
    elif op == "cos":
        context.relate(atom, (atom, atom), _squares(t))
    if atom.free and rule is None:
        for fact in wave_range(atom):
            context.add(fact)


def wave_range(atom: Term) -> list[Fact]:
    [t] = arguments(atom)
    other = squared(call("cos" if atom.op == "sin" else "sin", t))
    return [
        total((1, [squared(offset(single(atom), side))]), (1, [other]), (-1, [_squares(t)]))
        for side in (1, -1)
    ]


def _split(context: Context, op: str, t: Polynomial) -> Fact | None:
    if not t:
        return _negated("sin", t) if op == "sin" else _cos_zero()
    monomial, c = next(iter(t.items()))
    if prod([1 + min(abs(int(k.p)), MAX_MULTIPLE) for k in t.values()]) > MAX_EXPANDED:
        return None
    if len(t) > 1:
        return _added(op, {monomial: c}, minus(t, {monomial: c}))
    if c < 0:
        return _negated(op, scaled(-1, t))
    turns = quotient(t, (PI,))
    if PI in monomial and len(monomial) > 1 and is_integral(turns):
        value = call("pow", constant(-1), turns) if op == "cos" else {}
        return by_law(minus(call(op, t), value), "==", "sin_cos_turns", [turns])
    if monomial == (PI,):
        return _split_angle(op, c)
    denominator = common_denominator(context, "sin", monomial, int(c.q), MAX_MULTIPLE)
    if not monomial or denominator is None or not 1 < c * denominator <= MAX_MULTIPLE:
        return None
    part = {monomial: fmpq(1, denominator)}
    return _added(op, part, minus(t, part))


def _split_angle(op: str, c: fmpq) -> Fact | None:
    """For the angle c*pi, with c > 0."""
    t, half = scaled(c, single(PI)), fmpq(1, 2)
    if c == half:
        return by_law(offset(call(op, t), -(op == "sin")), "==", "sin_cos_half_pi", [])
    if c.p == 1 and c.q in (4, 6):
        square = 2 if c.q == 4 else 3
        value = UNIT if (op, square) == ("sin", 3) else call("sqrt", constant(square))
        return by_law(plus(call(op, t), value, -half), "==", "sin_cos_values", [])
    if c > half:
        share = half * max(int(c.floor()), 1)
    elif c.q in (3, 12):
        share = fmpq(1, 6 if c.q == 3 else 4)
    else:
        return None
    return _added(op, scaled(share, single(PI)), scaled(c - share, single(PI)))


def _cos_zero() -> Fact:
    """From sin(pi/2 + 0), since sin(pi/2) is 1 and cos(pi/2) is 0."""
    half = scaled(fmpq(1, 2), single(PI))
    one = by_law(offset(call("sin", half), -1), "==", "sin_cos_half_pi", [])
    return total(
        (-1, [_added("sin", half, {})]),
        (minus(UNIT, call("cos", {})), [one]),
        (scaled(fmpq(-1, 2), call("cos", half)), [_negated("sin", {})]),
    )


def wave_sign(context: Context, atom: Term) -> Fact | None:
    """sin is positive on (0, pi), and so is cos a quarter turn earlier."""
    t = arguments(atom)[0]
    t = t if atom.op == "sin" else plus(t, single(PI), fmpq(1, 2))
    for turns in (0, 1, -1):
        x = plus(t, single(PI), turns)
        for strict, name in ((True, "sin_positive"), (False, "sin_nonnegative")):
            low = context.holds(x, strict)
            high = low and context.holds(minus(single(PI), x), strict)
            if low and high:
                return by_law(call("sin", x), low.relation, name, [x], low, high)
    return None


def taylor_bound(op: str, x: Polynomial, n: int, *guards: Fact) -> Fact:
    """(-1)^n*(Taylor's polynomial of n + 1 terms - op(x)) >= 0; sin needs x >= 0."""
    odd, p = op == "sin", scaled(-1, call(op, x))
    for k in range(n + 1):
        p = plus(p, power(x, 2 * k + odd), fmpq((-1) ** k, factorial(2 * k + odd)))
    return by_law(scaled((-1) ** n, p), ">=", f"{op}_taylor", [x, constant(n)], *guards)


def lipschitz_bounds(op: str, gap: Fact, y: Polynomial) -> list[Fact]:
    x = plus(gap.p, y)
    change = minus(call(op, x), call(op, y))
    return [by_law(plus(gap.p, change, s), ">=", "sin_cos_lipschitz", [x, y], gap) for s in (1, -1)]
