"""Facts that follow because functions are monotone."""

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from ...kernel.polynomials import Monomial, Polynomial, content
from ...kernel.terms import Term
from .algebra import (
    arguments,
    atoms,
    is_integral,
    minus,
    nested_atoms,
    offset,
    scaled,
    sides,
    single,
    times,
)
from .algebraic import compare_squares, root_of, rounding_bounds
from .constants import is_closed
from .context import Context, Kind
from .exponentials import exp_monotone, log_monotone
from .facts import Fact, by_law, derived, multiplied, total
from .powers import power_monotone
from .trigonometry import lipschitz_bounds, wave_range, wave_sign
from .views import is_bound, squared_sides, without_denominators

MAX_PAIRS = 40
MAX_EXPONENTIATED = 12  # the largest power that exponentiating a fact may make


def add_comparisons(context: Context) -> bool:
    """Says whether anything was learnt."""
    before = set(context.entries)
    live = context.live_atoms()
    for fact, kind in list(_logarithms(context, live)):
        context.add(fact, kind)
    for source in (_pairs, _exponentials, _waves, _bernoulli, _squares):
        for fact in source(context, live):
            context.add(fact)
    learnt = not before.issuperset(context.entries)
    waiting = any(x.op in ("inv", "sqrt") and x not in context.relations for x in live)
    context.settle(again=learnt and waiting)
    return learnt


def _pairs(context: Context, live: list[Term]) -> Iterator[Fact]:
    written = [atom for atom in context.examined if atom.free and _is_current(context, atom)]
    written = [
        x for x in written if x in live or (x in context.rules and _is_alive(context, x, live))
    ]
    pairs = [(a, b) for a, b in combinations(written, 2) if a.op == b.op and a.op in _MONOTONE]
    pairs.sort(key=lambda pair: (max(x.height for x in pair), sum(x not in live for x in pair)))
    for a, b in pairs[:MAX_PAIRS]:
        yield from compared(context, a, b)


def compared(context: Context, a: Term, b: Term) -> Iterator[Fact]:
    """What follows for two calls of one function, if their arguments can be compared."""
    if a.op == b.op == "pow":
        yield from _powers(context, a, b)
    elif a.op == b.op and a.op in _MONOTONE:
        found = context.sign(minus(arguments(a)[0], arguments(b)[0]))
        if found is not None:
            fact = context.show(found[1].p, strict=True) or found[1]
            large, small = (a, b) if found[0] > 0 else (b, a)
            yield from _monotone(context, large, small, fact, found[1])


_MONOTONE = ("log", "exp", "sqrt", "inv", "floor", "ceil", "pow", "sin", "cos")


def _is_alive(context: Context, atom: Term, live: list[Term]) -> bool:
    """Whether an atom that was split is still of interest as it was written."""
    parts = atoms(context.simple(single(atom))) if atom.op in ("pow", "sin", "cos", "sqrt") else []
    return bool(parts) and all(part in live for part in parts)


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


def _inequalities(facts: list[Fact]) -> Iterator[Fact]:
    for fact in facts:
        if fact.relation == "==":
            yield from (derived(scaled(s, fact.p), ">=", [(s, [fact])]) for s in (1, -1))
        elif fact.relation != "!=":
            yield fact


def _logarithms(context: Context, live: list[Term]) -> Iterator[tuple[Fact, Kind]]:
    """Take logs of both sides, where that relates the logs and exponents at hand."""
    inside = [arguments(atom)[0] for atom in live if atom.op == "log" and atom.free]
    if not inside and not any(atom.op == "exp" and atom.free for atom in live):
        return
    known = set(atoms(*inside))

    def has_log(side: Polynomial) -> bool:
        return side in inside or (len(side) == 1 and all(map(is_known, atoms(side))))

    def is_known(atom: Term) -> bool:
        wrapped = atom.op in ("inv", "sqrt") and has_log(arguments(atom)[0])
        return wrapped or atom in known or atom.op == "exp" or not atom.free

    for gap in _inequalities(context.of_kind(Kind.GOAL, Kind.GIVEN)):
        large, small = sides(gap.p)
        names = atoms(gap.p)
        of_powers = len(gap.p) == 2 and any(x.op == "exp" and x.free for x in nested_atoms([gap.p]))
        varying = [x for x in names if x.free]
        if of_powers or (len(varying) > 1 and has_log(large) and has_log(small)):
            positive = context.show(small, strict=True, depth=0) if large else None
            if positive is not None:
                is_goal = of_powers and gap in context.of_kind(Kind.GOAL)
                yield log_monotone(gap, positive), Kind.GOAL if is_goal else Kind.LEMMA


def _exponentials(context: Context, live: list[Term]) -> Iterator[Fact]:
    """Exponentiate both sides, perhaps after multiplying by the log of a base."""
    given = context.of_kind(Kind.GOAL, Kind.GIVEN)
    present = nested_atoms([fact.p for fact, _ in context.entries.values()])
    exponents = {m for x in present if x.op == "exp" and x.free for m in arguments(x)[0]}
    bases = [x for x in present if x.op == "log" and any(x in m and len(m) > 1 for m in exponents)]
    logs = [
        *map(single, bases),
        *[minus(single(x), single(y)) for x, y in combinations(bases[:4], 2) if x.free or y.free],
    ]
    signs = [context.best_sign(p, depth=0) for p in logs]

    def is_exponent(monomial: Monomial) -> bool:
        """Whether exp of it is at hand, or is plain: exp(log(x)) or 2^ceil(y)."""
        ops = sorted([(x.op, bool(x.free)) for x in monomial])
        rounds = len(ops) == 2 and ops[0][0] in ("ceil", "floor") and ops[1] == ("log", False)
        return monomial in exponents or rounds or [op for op, _ in ops] in ([], ["log"])

    for gap in _inequalities([fact for fact, _ in context.entries.values()]):
        if len(gap.p) > 10 or is_closed(gap.p) or any(x.op == "exp" for x in atoms(gap.p)):
            continue
        cleared = without_denominators(context, gap)
        has_logs = any(x.op == "log" for x in atoms(gap.p))
        scaled_up = [multiplied(gap, found[1]) for found in signs if found and not has_logs]
        for option in (cleared, *scaled_up):
            varying = {m: c for m, c in option.p.items() if any(x.free for x in m)}
            only_logs = all(len(m) == 1 and m[0].op == "log" for m in varying)
            if (
                not varying
                or not all(map(is_exponent, option.p))
                or (only_logs and gap not in given)
            ):
                continue
            unit = abs(content(varying))
            if not only_logs and option is not cleared:
                unit = fmpq(1)
            if max(map(abs, varying.values())) <= MAX_EXPONENTIATED * unit:
                option = total((1 / unit, [option]))
                yield exp_monotone(option, sides(option.p)[1])


def _squares(context: Context, live: list[Term]) -> Iterator[Fact]:
    """Square the short facts that compare a root with something, such as its floor."""
    for fact, _ in list(context.entries.values()) if any(x.op == "sqrt" for x in live) else ():
        if len(fact.p) <= 3 and not is_bound(fact) and (squared := squared_sides(context, fact)):
            yield squared


def _waves(context: Context, live: list[Term]) -> Iterator[Fact]:
    for atom in [x for x in context.examined if x.op in ("sin", "cos") and x.free][:12]:
        yield from wave_range(atom)
        if (sign := wave_sign(context, atom)) is not None:
            yield sign
        if atom.op == "sin" and (found := context.sign(arguments(atom)[0])):
            yield from lipschitz_bounds("sin", found[1], {})


def _bernoulli(context: Context, live: list[Term]) -> Iterator[Fact]:
    for atom in [x for x in context.examined if x.op == "pow" and _is_alive(context, x, live)][:8]:
        base, n = arguments(atom)
        if is_integral(n) and (sign := context.show(base)) and (natural := context.show(n)):
            x = offset(base, -1)
            p = minus(single(atom), offset(times(n, x), 1))
            yield by_law(p, ">=", "bernoulli", [x, n], sign, natural)
