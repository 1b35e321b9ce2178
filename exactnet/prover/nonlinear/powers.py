"""Powers. With a positive base they become exponentials; other bases need integer exponents."""

from flint import fmpq

from ...kernel.polynomials import UNIT, Polynomial
from ...kernel.terms import Term
from .algebra import (
    NOUGHT,
    arguments,
    atoms,
    call,
    constant,
    factorization,
    is_integral,
    is_number,
    minus,
    offset,
    plus,
    scaled,
    single,
    times,
)
from .context import Context
from .exponentials import power_exp
from .extrema import absolute, absolute_square
from .facts import (
    TRIVIAL,
    Fact,
    Summand,
    by_law,
    compare_squares,
    congruent,
    squared,
    total,
)

MAX_PEELED = 12  # factors split off one power
MINUS_ONE = constant(-1)


def power_add(base: Polynomial, m: Polynomial, n: Polynomial, *guards: Fact) -> Fact:
    p = minus(call("pow", base, plus(m, n)), times(call("pow", base, m), call("pow", base, n)))
    return by_law(p, "==", "power_add", [base, m, n], *guards)


def power_mul(x: Polynomial, y: Polynomial, n: Polynomial, *guards: Fact) -> Fact:
    p = minus(call("pow", times(x, y), n), times(call("pow", x, n), call("pow", y, n)))
    return by_law(p, "==", "power_mul", [x, y, n], *guards)


def power_monotone(small: Fact, gap: Fact, exponent: Fact) -> tuple[Fact, Fact]:
    """From x >= 0, y - x >= 0 and e >= 0: `x^e >= 0` and `y^e - x^e >= 0`."""
    x, y, e = small.p, plus(small.p, gap.p), exponent.p
    low, high = call("pow", x, e), call("pow", y, e)
    facts = [
        by_law(p, ">=", "power_monotone", [x, y, e], small, gap, exponent)
        for p in (low, minus(high, low))
    ]
    return facts[0], facts[1]


def power_minus_one(n: Polynomial) -> Fact:
    half = call("floor", scaled(fmpq(1, 2), n))
    p = minus(call("pow", MINUS_ONE, n), offset(plus(scaled(-2, n), half, 4), 1))
    return by_law(p, "==", "power_minus_one", [n])


def examine_power(context: Context, atom: Term) -> None:
    base, e = arguments(atom)
    found = context.sign(base, strict=True)
    if found is not None and found[0] > 0:
        context.rewrite(atom, power_exp(found[1], e))
    elif not base:
        if (positive := context.show(e, strict=True)) is not None:
            context.rewrite(atom, by_law(single(atom), "==", "power_zero", [e], positive))
    elif base == MINUS_ONE and is_integral(e):
        _examine_sign(context, atom)
    elif found is not None and is_integral(e):
        guard = context.unequal(found[1].p)
        if guard is not None:  # straight to exp: the power of -base may be written by this one
            flip, parity = power_mul(MINUS_ONE, found[1].p, e, guard), call("pow", MINUS_ONE, e)
            context.rewrite(atom, total((1, [flip]), (parity, [power_exp(found[1], e)])))
    elif is_integral(e) and (rule := _split_base(context, base, e) or _peel(context, base, e)):
        context.rewrite(atom, rule)
    sign, exponent = context.show(base), context.show(e)
    if found is None and sign is not None and exponent is not None:
        gap = context.show(minus(UNIT, base)) or TRIVIAL
        for fact in power_monotone(sign, gap, exponent):
            context.add(fact)


def _examine_sign(context: Context, atom: Term) -> None:
    e, s = arguments(atom)[1], single(atom)
    first = next(iter(e))
    if is_integral(scaled(fmpq(1, 2), e)):
        context.rewrite(atom, power_minus_one(e))
    elif len(e) > 1 or e[first] != 1:
        part = {first: e[first] if len(e) > 1 else fmpq(1)}
        context.rewrite(atom, power_add(MINUS_ONE, part, minus(e, part)))
    else:
        identity = total((1, [power_minus_one(scaled(2, e))]), (-1, [power_add(MINUS_ONE, e, e)]))
        context.relate(atom, (atom, atom), identity)
        context.add(power_minus_one(e))
        for side in (1, -1):
            context.add(squared(offset(s, side)))


def _split_base(context: Context, base: Polynomial, e: Polynomial) -> Fact | None:
    unit, factors = factorization(base)
    parts = [factor for factor, count in factors for _ in range(count)]
    for i, factor in enumerate(parts):
        if (found := context.sign(factor, depth=0)) is not None:
            unit, parts[i] = unit * found[0], found[1].p
    x, *others = parts if unit == 1 else [constant(unit), *parts]
    y = times(*others)
    if not others or (unit == -1 and atoms(call("pow", y, e))[0] in context.rules):
        return None
    if (natural := context.show(e)) is not None:
        return power_mul(x, y, e, natural)
    guards = context.unequal(x), context.unequal(y)
    return power_mul(x, y, e, guards[0], guards[1]) if guards[0] and guards[1] else None


def _peel(context: Context, base: Polynomial, e: Polynomial) -> Fact | None:
    """Write the exponent by parts that start from 0: for n >= 1, x^(2n) is x^2*(x^(n - 1))^2."""
    if is_number(e):
        return None
    unequal = context.unequal(base)
    options = []
    for monomial, c in e.items():
        edge = context.edge(monomial, 1 if c > 0 else -1) if monomial else None
        if monomial and abs(c) <= MAX_PEELED:
            start = NOUGHT if unequal or edge is None else min(edge.value, fmpq(MAX_PEELED))
            options.append(offset({monomial: c / abs(c)}, -fmpq(start.floor())))
    options += [UNIT] if context.holds(offset(e, -MAX_PEELED - 1)) is None else []
    for part in options:
        rest = minus(e, part)
        if unequal is not None:
            if rest and (part != UNIT or () in e):
                return power_add(base, part, rest, unequal)
        elif rest and (m := context.show(part)) and (n := context.show(rest)):
            return power_add(base, part, rest, m, n)
    return None


def absolute_of_power(context: Context, atom: Term) -> Fact | None:
    """`abs(b^n) - abs(b)^n == 0`: both are nonnegative, and they have the same square."""
    power = atom.args[0]
    if power.op != "pow" or not is_integral(arguments(power)[1]):
        return None
    b, n = arguments(power)
    natural = None if is_number(b) else context.show(n)
    if natural is None:
        return None
    size = absolute(b)
    squares = times(size.p, size.p), times(b, b)
    because: list[Summand] = [
        (1, [absolute_square(single(power))]),
        (-1, [power_mul(b, b, n, natural)]),
        (1, [power_mul(size.p, size.p, n, natural)]),
        (-1, [congruent("pow", [squares[0], n], [(*squares, absolute_square(b))])]),
    ]
    value = power_monotone(size, TRIVIAL, natural)[0]
    return compare_squares(absolute(single(power)), value, "==", because)


def whole_power(context: Context, atom: Term) -> Fact | None:
    """`atom - floor(atom) == 0`, for a natural power of an integer."""
    if atom.op != "pow" or not all(map(is_integral, arguments(atom))):
        return None
    base, e = arguments(atom)
    natural = context.holds(e)
    p = minus(single(atom), call("floor", single(atom)))
    return natural and by_law(p, "==", "power_integer", [base, e], natural)


def rounding_of_whole_powers(context: Context, atom: Term) -> Fact | None:
    """`floor(t) - t == 0`, where t is an integer but for the sort of its powers."""
    t = arguments(atom)[0] if atom.op in ("floor", "ceil") else {}
    if not t or any(c.q != 1 for c in t.values()):
        return None
    changes = []
    for x in atoms(t):
        if not is_integral(single(x)):
            whole = whole_power(context, x)
            if whole is None:
                return None
            changes.append((single(x), call("floor", single(x)), whole))
    if atom.op == "floor" and t == changes[0][0]:
        return changes[0][2]
    inside, outside = congruent(atom.op, [t], changes), congruent("neg", [t], changes)
    return total((1, [inside]), (1, [outside]))
