"""Inverses and square roots."""

from flint import fmpq

from ...kernel.polynomials import Polynomial, ordered
from ...kernel.terms import Term
from .algebra import (
    arguments,
    atoms,
    call,
    constant,
    is_number,
    joined,
    minus,
    offset,
    power,
    scaled,
    single,
    times,
)
from .constants import magnitude
from .context import Context
from .extrema import absolute
from .facts import (
    TRIVIAL,
    Fact,
    by_law,
    cancelled,
    compare_squares,
    derived,
    multiples,
    multiplied,
    negated,
    number_fact,
    total,
    weakened,
)

SMALL_PRIMES = 200  # how many are tried in a number under a root or a logarithm


def prime_powers(x: fmpq) -> list[tuple[int, int]]:
    """A positive number as a product of powers. A large cofactor counts as a prime."""
    found = []
    for part, sign in ((x.p, 1), (x.q, -1)):
        factors = part.factor() if part.bit_length() <= 64 else part.factor(SMALL_PRIMES)
        found += [(int(prime), sign * int(count)) for prime, count in factors]
    return found


# Inverses


def examine_inverse(context: Context, atom: Term) -> None:
    [t], u = arguments(atom), single(atom)
    unequal = context.unequal(t)
    if unequal is None:
        return
    identity = by_law(offset(times(t, u), -1), "==", "inverse", [t], unequal)
    if atom not in context.inverses and _split_inverse(context, atom, identity):
        return
    context.inverses[atom] = identity
    context.failed = {}
    context.relate(atom, joined(ordered(t)[0], (atom,)), identity)
    found = context.sign(t, strict=True)
    if found is None:
        return
    side, sign = found
    positive = cancelled(scaled(side, u), sign, derived(times(t, u), ">", [(1, [identity])]))
    context.add(positive)
    for end in (1, -1) if atom.free or context.bound(atom, -1) is None else ():
        edge = context.least(scaled(end * side, t))
        if edge is not None and edge.value * end > 0:
            context.add(total((1, [positive, edge.fact]), (-end, [identity])))


def _split_inverse(context: Context, atom: Term, identity: Fact) -> bool:
    """1/t is the product of the inverses of t's factors."""
    [t], u = arguments(atom), single(atom)
    if len(t) == 1:
        return False
    unit, factors, equations = context.factored(t)
    if not unit or (len(factors) == 1 and factors[0][1] == 1 and not equations):
        return False
    value = times(constant(1 / unit), *[power(call("inv", f), k) for f, k in factors])
    lost = context.vanishes(offset(times(t, value), -1))
    if lost is None:
        return False
    # u - value is value*(t*u - 1) - u*(t*value - 1).
    because = [(value, [identity]), *negated(multiples(u, lost))]
    context.rewrite(atom, derived(minus(u, value), "==", because))
    return True


# Square roots


def root_of(radicand: Fact) -> tuple[Fact, Fact]:
    """From t >= 0: `sqrt(t) >= 0` and `sqrt(t)^2 - t == 0`."""
    t, s = radicand.p, call("sqrt", radicand.p)
    guard = weakened(radicand)
    return (
        by_law(s, ">=", "square_root", [t], guard),
        by_law(minus(times(s, s), t), "==", "square_root", [t], guard),
    )


def root_monotone(gap: Fact, small: Fact) -> Fact:
    """From a - b and b >= 0, the same about sqrt(a) - sqrt(b)."""
    (a, a_square), (b, b_square) = root_of(total((1, [gap]), (1, [small]))), root_of(small)
    return compare_squares(a, b, gap.relation, [(1, [a_square]), (-1, [b_square]), (1, [gap])])


def examine_root(context: Context, atom: Term) -> None:
    [t] = arguments(atom)
    radicand = context.show(t)
    if radicand is None:
        return
    sign, identity = root_of(radicand)
    value = None if atom in context.relations else _split_root(context, t)
    if value is not None:
        equations = context.vanishes(minus(t, times(value.p, value.p)))
        if equations is not None:
            context.rewrite(atom, compare_squares(sign, value, "==", [(1, [identity]), *equations]))
            return
    context.add(sign)
    for side in (1, -1):
        edge = context.least(scaled(side, t))
        if edge is None or is_number(t) or side * edge.value < 0:
            continue
        bound = number_fact(_square_root(side * edge.value, up=side < 0))
        pair = (sign, bound) if side > 0 else (bound, sign)
        relation = edge.fact.relation
        context.add(compare_squares(*pair, relation, [(side, [identity]), (1, [edge.fact])]))
    if (strictly := context.show(t, strict=True)) is not None:
        context.add(compare_squares(sign, TRIVIAL, ">", [(1, [identity]), (1, [strictly])]))
    context.relate(atom, (atom, atom), identity)


def _square_root(x: fmpq, up: bool) -> fmpq:
    if x.p.is_square() and x.q.is_square():
        return fmpq(x.p.isqrt(), x.q.isqrt())
    unit = fmpq(2) ** (magnitude(x) // 2 - 16)
    return ((x / unit**2).floor().isqrt() + up) * unit


def _split_root(context: Context, t: Polynomial) -> Fact | None:
    """A nonnegative product of simpler roots whose square should be t."""
    if not t:
        return TRIVIAL
    unit, factors, _ = context.factored(t)
    parts: list[Fact] = []
    for factor, count in factors:
        found = context.sign(factor)
        if found is None and count % 2:
            return None
        side, sign = found or (1, absolute(factor))
        unit *= side**count
        parts += [sign] * (count // 2)
        if count % 2:
            inverse = len(factor) == 1 and atoms(factor)[0] in context.inverses
            if inverse:
                below = context.simple(call("sqrt", call("inv", sign.p)))
                root = context.holds(call("inv", below))
            else:
                root = root_of(sign)[0]
            if root is None:
                return None
            parts.append(root)
    if unit <= 0:
        return None
    for prime, count in prime_powers(unit):
        parts.append(number_fact(fmpq(prime) ** (count // 2)))
        if count % 2:
            parts.append(root_of(number_fact(prime))[0])
    value = multiplied(number_fact(1), *parts)
    return None if value.p == call("sqrt", t) else value
