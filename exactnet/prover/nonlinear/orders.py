"""Facts that follow because functions are monotone."""

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from ...kernel.polynomials import Monomial, Polynomial, content, degree, polynomial
from ...kernel.terms import Term
from .algebra import (
    NOUGHT,
    UNITY,
    arguments,
    atoms,
    factorization,
    is_integral,
    minus,
    nested_atoms,
    offset,
    quotient,
    scaled,
    sides,
    single,
    term,
    times,
)
from .algebraic import root_monotone
from .constants import is_closed
from .context import Context, Kind
from .exponentials import exp_monotone, log_monotone
from .facts import Fact, by_law, derived, multiplied, total
from .powers import power_monotone
from .rounding import rounding_bounds
from .trigonometry import lipschitz_bounds, wave_range, wave_sign
from .views import is_bound, squared_sides, without_denominators

MAX_PAIRS, MAX_EXPONENTS = 40, 8
MAX_COARSENED = 5  # terms
MAX_EXPONENTIATED = 12  # the largest power that exponentiating a fact may make


def add_comparisons(context: Context) -> bool:
    """Says whether anything was learnt."""
    before = set(context.entries)
    live = context.live_atoms()
    _take_logs_of_powers(context)
    for source in (_logarithms, _roots, _pairs, _exponentials, _waves, _bernoulli, _squares):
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
    if atom.op not in ("pow", "sin", "cos", "sqrt"):
        return False
    reached, parts = {atom: None}, []
    pending = [atom]
    while pending:  # by the rules alone: simplifying would bring back the lemmas of the parts
        if (part := pending.pop()) not in context.rules:
            parts.append(part)
            continue
        new = [x for x in atoms(context.rules[part].p) if x not in reached]
        reached |= dict.fromkeys(new)
        pending += new
    return bool(parts) and all(part in live or not part.free for part in parts)


def _is_current(context: Context, atom: Term) -> bool:
    return not any(x in context.rules for arg in arguments(atom) for x in atoms(arg))


def _monotone(context: Context, large: Term, small: Term, gap: Fact, weak: Fact) -> Iterator[Fact]:
    op, [x], [y] = large.op, arguments(large), arguments(small)
    if op == "exp":
        yield exp_monotone(gap, y)
    elif op == "log" and (positive := context.show(y, strict=True)):
        yield log_monotone(gap, positive)
    elif op == "sqrt" and (sign := context.show(y)):
        yield root_monotone(gap, sign)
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


def _coarsened(context: Context, gap: Fact) -> Iterator[Fact]:
    """The fact, and what it says of one term on each side: x + 1 <= 3y + 4 gives x <= 7y."""
    yield gap
    large, small = sides(gap.p)
    if not 2 < len(gap.p) <= MAX_COARSENED or not large:
        return
    top = max(large, key=len)
    for monomial in filter(None, small):
        p = minus({top: sum(large.values(), NOUGHT)}, {monomial: small[monomial]})
        if slack := context.show(minus(p, gap.p), depth=0):
            yield total((1, [gap]), (1, [slack]))


def _is_product_of(side: Polynomial, known: list[Polynomial]) -> bool:
    """Whether each factor is one of the known, a constant or an exponential."""

    def is_known(atom: Term) -> bool:
        wrapped = atom.op in ("inv", "sqrt") and _is_product_of(arguments(atom)[0], known)
        return wrapped or single(atom) in known or atom.op == "exp" or not atom.free

    factors = [] if side in known else [factor for factor, _ in factorization(side)[1]]
    return all(f in known or (len(f) == 1 and is_known(atoms(f)[0])) for f in factors)


def _comparable(context: Context, live: list[Term], op: str) -> Iterator[tuple[Fact, Polynomial]]:
    """Comparisons whose sides the function splits into calls at hand, with their smaller sides."""
    known = [arguments(atom)[0] for atom in live if atom.op == op and atom.free]
    if not known and not (op == "log" and any(x.op == "exp" and x.free for x in live)):
        return
    given = _inequalities(context.of_kind(Kind.GOAL, Kind.GIVEN))
    gaps = [gap for fact in given for gap in _coarsened(context, fact)]
    for t in [t for t in known if 1 < len(t) <= MAX_COARSENED]:
        top = max(t, key=len)
        most = {top: sum(sides(t)[0].values(), NOUGHT)}
        for large, small in ((most, t), *[(t, {m: c}) for m, c in t.items() if m and c > 0]):
            if most[top] and (gap := context.show(minus(large, small), depth=0)):
                yield from [(gap, small)] * all(_is_product_of(p, known) for p in (large, small))
    for gap in gaps:
        large, small = sides(gap.p)
        if large and small and len([x for x in atoms(gap.p) if x.free]) > 1:
            yield from [(gap, small)] * all(_is_product_of(p, known) for p in (large, small))


def _logarithms(context: Context, live: list[Term]) -> Iterator[Fact]:
    for gap, small in list(_comparable(context, live, "log")):
        if positive := context.show(small, strict=True, depth=0):
            yield log_monotone(gap, positive)


def _roots(context: Context, live: list[Term]) -> Iterator[Fact]:
    for gap, small in list(_comparable(context, live, "sqrt")):
        plain = all(x.op not in ("sqrt", "exp") for x in atoms(gap.p))
        if plain and (sign := context.show(small, depth=0)):
            yield root_monotone(gap, sign)


def _take_logs_of_powers(context: Context) -> None:
    """A comparison of two products, with powers among the factors, is linear in the logs."""
    goals = context.of_kind(Kind.GOAL)
    for gap in list(_inequalities(goals + context.of_kind(Kind.GIVEN))):
        large, small = sides(gap.p)
        has_powers = any(x.op == "exp" and x.free for x in nested_atoms([gap.p]))
        if has_powers and len(large) == len(small) == 1:
            positive = context.show(small, strict=True, depth=0)
            if positive is not None:
                context.add(log_monotone(gap, positive), Kind.GOAL if gap in goals else Kind.LEMMA)


def _exponentials(context: Context, live: list[Term]) -> Iterator[Fact]:
    """Exponentiate both sides, perhaps after multiplying by an exponent or the log of a base."""
    given = context.of_kind(Kind.GOAL, Kind.GIVEN)
    present = nested_atoms([fact.p for fact, _ in context.entries.values()])
    exponents = {m: None for x in present if x.op == "exp" and x.free for m in arguments(x)[0]}
    bases = [x for x in present if x.op == "log" and any(x in m and len(m) > 1 for m in exponents)]
    logs = [
        *map(single, bases),
        *[minus(single(x), single(y)) for x, y in combinations(bases[:4], 2) if x.free or y.free],
    ]
    signs = [context.best_sign(p, depth=0) for p in logs]

    cofactors = [
        quotient({m: UNITY}, (x,)) for m in exponents for x in m if x in bases and len(m) > 1
    ]
    cofactors += [
        arguments(x)[1]
        for x in list(context.examined)
        if x.op == "pow" and _is_alive(context, x, live)
    ]
    distinct = dict.fromkeys([term(context.simple(p)) for p in cofactors if not is_closed(p)])
    exponent_signs = [context.best_sign(polynomial(t)) for t in list(distinct)[:MAX_EXPONENTS]]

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
        scaled_up = [multiplied(gap, s[1]) for s in (exponent_signs if has_logs else signs) if s]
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
        if (
            len(fact.p) <= 3
            and degree(fact.p) <= 3
            and not is_bound(fact)
            and (squared := squared_sides(context, fact))
        ):
            yield squared


def _waves(context: Context, live: list[Term]) -> Iterator[Fact]:
    for atom in [x for x in context.examined if x.op in ("sin", "cos") and x.free][:12]:
        yield from wave_range(atom)
        if (sign := wave_sign(context, atom)) is not None:
            yield sign
        if atom.op == "sin" and (found := context.sign(arguments(atom)[0])):
            yield from lipschitz_bounds("sin", found[1], {})


def _bernoulli(context: Context, live: list[Term]) -> Iterator[Fact]:
    for atom in [
        x for x in list(context.examined) if x.op == "pow" and _is_alive(context, x, live)
    ][:8]:
        base, n = arguments(atom)
        if is_integral(n) and (sign := context.show(base)) and (natural := context.show(n)):
            x = offset(base, -1)
            p = minus(single(atom), offset(times(n, x), 1))
            yield by_law(p, ">=", "bernoulli", [x, n], sign, natural)
