"""Facts that follow because functions are monotone."""

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from ...kernel.polynomials import Polynomial
from ...kernel.terms import Term
from .algebra import (
    arguments,
    atoms,
    is_integral,
    minus,
    offset,
    scaled,
    sides,
    single,
    times,
)
from .algebraic import compare_squares, root_of, rounding_bounds
from .context import Context, Kind
from .exponentials import exp_monotone, log_monotone
from .facts import Fact, by_law, derived, multiplied, total
from .powers import power_monotone
from .trigonometry import lipschitz_bounds, wave_range, wave_sign
from .views import without_denominators

MAX_PAIRS = 40
MAX_EXPONENTIATED = 12  # the largest power that exponentiating a fact may make


def add_comparisons(context: Context) -> bool:
    """Says whether anything was learnt."""
    before = list(context.entries.values())
    live = context.live_atoms()
    for fact in list(_logarithms(context, live)):
        context.add(fact)
    for source in (_pairs, _exponentials, _waves, _bernoulli):
        for fact in source(context, live):
            context.add(fact)
    context.settle()
    return list(context.entries.values()) != before


def _pairs(context: Context, live: list[Term]) -> Iterator[Fact]:
    written = [atom for atom in context.examined if atom.free and _is_current(context, atom)]
    written = [x for x in written if x in live or x.op in ("pow", "sin", "cos", "sqrt", "exp")]
    pairs = [(a, b) for a, b in combinations(written, 2) if a.op == b.op and a.op in _MONOTONE]
    pairs.sort(key=lambda pair: (max(x.height for x in pair), sum(x not in live for x in pair)))
    for a, b in pairs[:MAX_PAIRS]:
        if a.op == "pow":
            yield from _powers(context, a, b)
            continue
        gap = minus(arguments(a)[0], arguments(b)[0])
        found = context.sign(gap)
        if found is not None:
            fact = context.show(found[1].p, strict=True) or found[1]
            large, small = (a, b) if found[0] > 0 else (b, a)
            yield from _monotone(context, large, small, fact, found[1])


_MONOTONE = ("log", "exp", "sqrt", "inv", "floor", "ceil", "pow", "sin", "cos")


def _is_current(context: Context, atom: Term) -> bool:
    return not any(x in context.rules for arg in arguments(atom) for x in atoms(arg))


def _monotone(context: Context, large: Term, small: Term, gap: Fact, weak: Fact) -> Iterator[Fact]:
    op, [x], [y] = large.op, arguments(large), arguments(small)
    if op == "exp":
        yield exp_monotone(gap, y)
    elif op == "log" and (positive := context.show(y, strict=True)):
        yield log_monotone(gap, positive)
    elif op == "sqrt" and (sign := context.show(y)):
        (a, a_square), (b, b_square) = root_of(total((1, [weak]), (1, [sign]))), root_of(sign)
        yield compare_squares(a, b, gap.relation, [(1, [a_square]), (-1, [b_square]), (1, [gap])])
    elif op == "inv" and large in context.inverses and small in context.inverses:
        u, v = single(large), single(small)
        if both := context.show(times(u, v), strict=True, depth=0):
            one, other = context.inverses[large], context.inverses[small]
            yield total((1, [gap, both]), (scaled(-1, v), [one]), (u, [other]))
    elif op in ("floor", "ceil"):
        first = op == "floor"
        ends = rounding_bounds(op, x)[first], rounding_bounds(op, y)[not first]
        yield total((1, [ends[0]]), (1, [ends[1]]), (1, [gap]))
    elif op in ("sin", "cos"):
        yield from lipschitz_bounds(op, weak, y)


def _powers(context: Context, a: Term, b: Term) -> Iterator[Fact]:
    (x, e), (y, other) = arguments(a), arguments(b)
    found = context.sign(minus(x, y)) if e == other else None
    if found is not None:
        small, exponent = context.show(y if found[0] > 0 else x), context.show(e)
        if small and exponent:
            yield power_monotone(small, found[1], exponent)[1]


def _logarithms(context: Context, live: list[Term]) -> Iterator[Fact]:
    """Take logs of both sides, where that relates the logs and exponents at hand."""
    logs = [atom for atom in live if atom.op == "log" and atom.free]
    if not logs and not any(atom.op == "exp" and atom.free for atom in live):
        return
    known = {x for atom in logs for x in atoms(*arguments(atom))}
    for fact in context.of_kind(Kind.GOAL, Kind.GIVEN, Kind.LEMMA):
        if fact.relation == "!=" or len(fact.p) > 6 or len(fact.p) == 1:
            continue
        names = [x for x in atoms(fact.p) if x.free]
        if not all(x in known or x.op in ("exp", "inv", "sqrt") for x in names):
            if not (len(fact.p) == 2 and any(x.op == "exp" for x in names)):
                continue
        if len(fact.p) > 2 and any(x.op == "exp" for x in names):
            continue
        for sign in (1, -1) if fact.relation == "==" else (1,):
            gap = fact if fact.relation != "==" else derived(scaled(sign, fact.p), ">=", [(sign, [fact])])
            small = context.show(sides(gap.p)[1], strict=True, depth=0)
            if small is not None and all(_has_log(context, side, logs) for side in sides(gap.p)):
                yield log_monotone(gap, small)


def _has_log(context: Context, p: Polynomial, logs: list[Term]) -> bool:
    return len(p) == 1 or any(arguments(atom)[0] == p for atom in logs)


def _exponentials(context: Context, live: list[Term]) -> Iterator[Fact]:
    """Exponentiate both sides, perhaps after multiplying by the log of a base."""
    exponents = {m for x in live if x.op == "exp" and x.free for m in arguments(x)[0]}
    bases = [x for x in live if x.op == "log" and any(x in m and len(m) > 1 for m in exponents)]
    if not any(atom.op in ("exp", "log") and atom.free for atom in live):
        return
    signs = [found[1] for x in bases if (found := context.sign(single(x), depth=0))]
    signs = [context.show(sign.p, strict=True, depth=0) or sign for sign in signs]
    facts = [fact for fact, _ in context.entries.values() if fact.relation != "!="]
    facts += [edge.fact for x in live if x.op in ("floor", "ceil") for s in (1, -1) if (edge := context.bound(x, s))]
    goals, given = context.of_kind(Kind.GOAL), context.of_kind(Kind.GIVEN)
    for fact in facts:
        if len(fact.p) > 10 or any(x.op == "exp" for x in atoms(fact.p)):
            continue
        for sign in (1, -1) if fact.relation == "==" else (1,):
            gap = fact if fact.relation != "==" else derived(scaled(sign, fact.p), ">=", [(sign, [fact])])
            cleared = without_denominators(context, gap)
            for option in (cleared, *[multiplied(gap, s) for s in signs if gap is cleared]):
                p = option.p
                if not any(x.free for x in atoms(p)):
                    continue
                plain = [m for m in p if m not in exponents and (len(m) > 1 or (m and m[0].op != "log"))]
                if plain and not (fact in goals and _is_integer_times_log(p, plain)):
                    continue
                if fact not in goals and not any(m in exponents for m in p):
                    if fact not in given:
                        continue
                logs = [c for m, c in p.items() if m and any(x.free for x in m)]
                unit = fmpq(0)
                for c in logs:
                    unit = unit.gcd(c)
                if any(m in exponents for m in p) and fact not in goals:
                    unit = fmpq(1)
                if max(map(abs, logs)) <= MAX_EXPONENTIATED * unit:
                    option = total((1 / unit, [option]))
                    yield exp_monotone(option, sides(option.p)[1])


def _is_integer_times_log(p: Polynomial, plain: list[tuple[Term, ...]]) -> bool:
    """Whether the terms that are not logs are like k*log(2), for an integer k."""
    return all(len(m) == 2 and {is_integral({(x,): fmpq(1)}) for x in m} == {True, False} and any(x.op == "log" and not x.free for x in m) for m in plain)


def _waves(context: Context, live: list[Term]) -> Iterator[Fact]:
    for atom in [x for x in context.examined if x.op in ("sin", "cos") and x.free][:12]:
        yield from wave_range(atom)
        if (sign := wave_sign(context, atom)) is not None:
            yield sign
        if atom.op == "sin" and (found := context.sign(arguments(atom)[0])):
            yield from lipschitz_bounds("sin", found[1], {})


def _bernoulli(context: Context, live: list[Term]) -> Iterator[Fact]:
    for atom in [x for x in context.examined if x.op == "pow" and _is_current(context, x)][:8]:
        base, n = arguments(atom)
        if is_integral(n) and (sign := context.show(base)) and (natural := context.show(n)):
            x = offset(base, -1)
            p = minus(single(atom), offset(times(n, x), 1))
            yield by_law(p, ">=", "bernoulli", [x, n], sign, natural)
