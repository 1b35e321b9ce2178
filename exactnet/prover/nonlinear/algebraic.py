"""What is known of inverses, square roots, max, min, abs, floor and ceil."""

from collections.abc import Callable

from flint import fmpq

from ...kernel.polynomials import UNIT, Polynomial
from ...kernel.rules import Theorem, rewrite
from ...kernel.terms import FALSE, TRUE, Term
from ..logic import by_cases, law
from .algebra import (
    arguments,
    atoms,
    call,
    constant,
    is_integral,
    is_number,
    minus,
    offset,
    power,
    scaled,
    single,
    times,
)
from .constants import is_closed, magnitude, nearest_integer
from .context import Context, leading
from .facts import (
    TRIVIAL,
    Fact,
    Summand,
    by_law,
    by_refuting,
    cancelled,
    contradiction,
    derived,
    equation,
    implied,
    multiples,
    multiplied,
    negated,
    supposed,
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
    context.relate(atom, leading(t, atom), identity)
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


def compare_squares(a: Fact, b: Fact, relation: str, because: list[Summand]) -> Fact:
    """a - b, for nonnegative a and b, where a^2 - b^2 is the sum."""
    if relation == "==":
        return equation(
            compare_squares(a, b, ">=", because), compare_squares(b, a, ">=", negated(because))
        )
    return by_refuting(
        minus(a.p, b.p),
        relation,
        lambda no: contradiction([*because, (1, [no, no]), (2, [no, a])]),
    )


def number_fact(x: fmpq | int) -> Fact:
    return derived(constant(x), ">" if x else ">=", [])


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
        side, sign = found or (1, absolute_bounds(factor)[0])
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


# max, min and abs


def branches(atom: Term) -> tuple[Polynomial, Polynomial, int]:
    """(a, b, side): side*atom is the larger of side*a and side*b."""
    if atom.op == "abs":
        [t] = arguments(atom)
        return t, scaled(-1, t), 1
    a, b = arguments(atom)
    return a, b, 1 if atom.op == "max" else -1


def _by_branch(atom: Term, refute_with: Callable[[bool, Fact, Fact], Theorem]) -> Theorem:
    """Refute each case of the atom's definition, given its condition and its value."""
    a, b, side = branches(atom)
    condition = supposed(scaled(side, minus(a, b)), ">=").formula
    test = condition.args[0] if condition.op == "not" else condition  # what the `if` is left with

    def case(supposition: Theorem) -> Theorem:
        taken = supposition.conclusion is condition
        truth = TRUE if supposition.conclusion is test else FALSE
        value = rewrite(law(f"{atom.op}_cases", *atom.args), [[(test, truth, supposition)]])
        gap = scaled(side, minus(a, b) if taken else minus(b, a))
        return refute_with(
            taken,
            Fact(gap, ">=" if taken else ">", lambda _: supposition),
            Fact(minus(single(atom), a if taken else b), "==", lambda _: value),
        )

    return by_cases(condition, case)  # type: ignore[return-value]


def dominates(atom: Term, first: bool) -> Fact:
    """side*(atom - one of its branches) >= 0"""
    a, b, side = branches(atom)
    return by_refuting(
        scaled(side, minus(single(atom), a if first else b)),
        ">=",
        lambda no: _by_branch(
            atom,
            lambda taken, gap, value: contradiction(
                [(1, [no]), (side, [value]), *([] if taken == first else [(1, [gap])])]
            ),
        ),
    )


def _attained(atom: Term, first: bool, wins: Fact) -> Fact:
    """The atom equals the branch that `wins` shows to be no less, on its side."""
    a, b, side = branches(atom)
    above = dominates(atom, first)
    below = by_refuting(
        scaled(-1, above.p),
        ">=",
        lambda no: _by_branch(
            atom,
            lambda taken, _, value: contradiction(
                [(1, [no]), (-side, [value]), *([] if taken == first else [(1, [wins])])]
            ),
        ),
    )
    return equation(above, below)


def absolute_bounds(t: Polynomial) -> tuple[Fact, Term]:
    """`abs(t) >= 0`, and that atom."""
    [atom] = atoms(call("abs", t))
    half = fmpq(1, 2)
    return total((half, [dominates(atom, True)]), (half, [dominates(atom, False)])), atom


def examine_extremum(context: Context, atom: Term) -> None:
    a, b, side = branches(atom)
    found = context.sign(scaled(side, minus(a, b)))
    if found is not None:
        context.rewrite(atom, _attained(atom, found[0] > 0, found[1]))
        return
    context.add(dominates(atom, True))
    context.add(dominates(atom, False))
    ends = [context.least(scaled(-side, branch)) for branch in (a, b)]
    if ends[0] is not None and ends[1] is not None:
        facts = ends[0].fact, ends[1].fact
        worst = min(ends[0].value, ends[1].value)
        strict = all(end.fact.strict or end.value > worst for end in ends if end)
        context.add(
            by_refuting(
                offset(scaled(-side, single(atom)), -worst),
                ">" if strict else ">=",
                lambda no: _by_branch(
                    atom,
                    lambda taken, _, value: contradiction(
                        [(1, [no]), (-side, [value]), (1, [facts[not taken]])]
                    ),
                ),
            )
        )
    if atom.op == "abs":
        context.add(absolute_bounds(a)[0])
        identity = by_refuting(
            minus(power(single(atom), 2), times(a, a)),
            "==",
            lambda no: _by_branch(atom, lambda taken, _, value: _same_square(no, value, taken, a)),
        )
        context.relate(atom, (atom, atom), identity)
        if (unequal := context.unequal(a)) is not None:
            context.add(_positive_absolute(atom, unequal))


def _same_square(no: Fact, value: Fact, taken: bool, t: Polynomial) -> Theorem:
    other = minus(value.p, scaled(-2 if taken else 2, t))
    return implied(constant(-1), ">=", list, [no, derived(no.p, "==", [(other, [value])])]).theorem


def _positive_absolute(atom: Term, unequal: Fact) -> Fact:
    def refute(no: Fact) -> Theorem:
        below, above = (total((1, [no]), (1, [dominates(atom, first)])) for first in (True, False))
        return implied(constant(-1), ">=", list, [unequal, equation(above, below)]).theorem

    return by_refuting(single(atom), ">", refute)


# floor and ceil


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
