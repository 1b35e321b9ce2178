"""Which cases to tell apart. Each suggestion is a supposition; its denial is the other case."""

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from ...kernel.polynomials import Polynomial, degree
from ...kernel.sorts import INT
from ...kernel.terms import Term
from .algebra import (
    INTERPRETED,
    arguments,
    atoms,
    constant,
    factorization,
    is_number,
    minus,
    offset,
    scaled,
    single,
    unknowns,
)
from .context import Context, Kind
from .extrema import branches
from .facts import Fact, supposed
from .univariate import dense, separators, simplest, sole_atom

MAX_ENUMERATED = 16  # values of an integer that are tried one by one
MAX_MODULUS = 16


def _undecided(context: Context, p: Polynomial) -> Iterator[Fact]:
    """Suppositions that end with p negative, zero or positive."""
    if is_number(p) or context.sign(p, strict=True) is not None:
        return
    found = context.sign(p)
    if found is None:
        yield supposed(p, ">")
    elif context.show(scaled(-1, found[1].p)) is None:
        yield supposed(found[1].p, ">")


def by_definition(context: Context) -> Iterator[Fact]:
    """The cases that remove a max, min, abs or disequality."""
    for fact in context.of_kind(Kind.GOAL):
        if fact.relation == "!=":
            yield from _undecided(context, fact.p)
    piecewise = [x for x in context.live_atoms() if x.op in ("max", "min", "abs")]
    # Of a max, the lower bounds are known without cases: split first where an upper one is needed.
    needed = [
        x
        for fact in context.of_kind(Kind.GOAL) + context.of_kind(Kind.GIVEN)
        for m, c in fact.p.items()
        for x in m
        if x in piecewise and (c > 0) == (x.op != "min")
    ]
    for atom in dict.fromkeys(needed + piecewise):
        a, b, _ = branches(atom)
        yield supposed(minus(a, b), ">=")


def unmet_domains(context: Context) -> Iterator[tuple[Term, Fact]]:
    """The roots and logs whose arguments are not seen to be in range, and what each needs."""
    for atom in context.live_atoms():
        if atom.op in ("sqrt", "log"):
            [t], strict = arguments(atom), atom.op == "log"
            if context.show(t, strict) is None:
                yield atom, supposed(t, ">" if strict else ">=")


def by_domain(context: Context) -> Iterator[Fact]:
    """The cases in which functions split or simplify."""
    for atom in context.live_atoms():
        if atom.op == "pow":
            base, exponent = arguments(atom)
            yield from _undecided(context, base) if base else _undecided(context, exponent)
        elif atom.op == "inv" and context.sign(single(atom), depth=0) is None:
            yield from _undecided(context, arguments(atom)[0])
        elif atom.op in ("log", "sqrt") and atom.free:
            factors = context.factored(arguments(atom)[0])[1]
            if sum(count for _, count in factors) > 1:
                for factor, _ in factors:
                    if atom.op == "log" or context.sign(factor) is None:
                        yield from _undecided(context, factor)
    for fact in context.of_kind(Kind.GIVEN):
        if fact.relation == "!=":
            yield from _undecided(context, fact.p)


def by_arguments(context: Context) -> Iterator[Fact]:
    """For two calls of a function, the order of their arguments, if a fact has their difference."""
    live = context.live_atoms()
    for op in ("sin", "cos", "exp", "log"):
        calls = [arguments(atom)[0] for atom in live if atom.op == op and atom.free]
        if len(calls) == 2 and (gap := minus(*calls)) and context.sign(gap) is None:
            facts = context.of_kind(Kind.GOAL, Kind.GIVEN)
            if any(all(m in fact.p for m in gap if m) for fact in facts):
                yield supposed(gap, ">=")


def by_integers(context: Context) -> Iterator[Fact]:
    """The halves of small ranges."""
    live = context.live_atoms()
    for atom in live:
        low, high = context.range_of(atom)
        if atom.sort != INT or low is None or high is None:
            continue
        if 0 < high - low < MAX_ENUMERATED:
            yield supposed(offset(single(atom), -fmpq(((low + high) / 2).floor() + 1)), ">=")


def by_remainder(context: Context) -> tuple[Term, int] | None:
    """An integer unknown whose remainder would remove a floor, or help with an equation."""
    quotients = []
    for atom in context.live_atoms():
        if atom.op in ("floor", "ceil"):
            quotients.append(arguments(atom)[0])
        elif atom.op == "pow" and arguments(atom)[0] == constant(-1):
            quotients.append(scaled(fmpq(1, 2), arguments(atom)[1]))
    for fact in context.of_kind(Kind.GOAL, Kind.GIVEN):
        if fact.relation == "==" and degree(fact.p) > 1:
            for monomial, c in fact.p.items():
                if monomial and sum(monomial[0] in m for m in fact.p) == 1:
                    quotients.append(scaled(1 / c, fact.p))
    for t in quotients:
        for monomial, c in t.items() if all(atom.sort == INT for atom in atoms(t)) else ():
            if monomial and 1 < c.q <= MAX_MODULUS and monomial[0].op not in INTERPRETED:
                return monomial[0], int(c.q)
    return None


def by_factors(context: Context) -> Iterator[Fact]:
    """The signs of a fact's factors."""
    for fact in context.of_kind(Kind.GOAL) + context.of_kind(Kind.GIVEN):
        if fact.relation != "!=" and degree(fact.p) > 1:
            factors = factorization(fact.p)[1]
            if sum(count for _, count in factors) > 1:
                for factor, count in sorted(factors, key=lambda pair: len(pair[0]))[:3]:
                    if not fact.strict or (count % 2 and context.sign(factor) is None):
                        yield from _undecided(context, factor)


def by_roots(context: Context) -> Iterator[Fact]:
    """Where the goals are in one atom, the points that part the roots of all such facts."""
    facts = context.of_kind(Kind.GOAL) + context.of_kind(Kind.GIVEN)
    atom = sole_atom(facts[0].p) if facts else None
    if atom is not None and atom.op not in INTERPRETED:
        some = [dense(fact.p, atom) for fact in facts if sole_atom(fact.p) is atom]
        low, high = context.range_of(atom)
        points = [
            x for x in separators(some) if (low is None or low < x) and (high is None or x < high)
        ]
        if points:
            yield supposed(offset(single(atom), -points[len(points) // 2]), ">=")


def by_order(context: Context) -> Iterator[Fact]:
    """The order of unknowns that play the same part in a goal, and the signs of the others."""
    for fact in context.of_kind(Kind.GOAL)[:1]:
        names = [x for x in atoms(fact.p) if x.op not in INTERPRETED]
        roles = {
            x: sorted([(len(m), m.count(x), c) for m, c in fact.p.items() if x in m]) for x in names
        }
        for x, y in combinations(names if len(names) <= 4 else (), 2):
            gap = minus(single(x), single(y))
            if roles[x] == roles[y] and context.sign(gap) is None:
                yield supposed(gap, ">=")


def by_subdivision(context: Context, point: dict[Term, float], depth: int) -> Iterator[Fact]:
    """Cut the range of each unknown in turn: at the tight point if that is inside, else halfway."""
    names = unknowns(
        *[fact.p for fact in context.of_kind(Kind.GOAL) or context.of_kind(Kind.GIVEN)]
    )
    if not names or len(names) > 4:
        return
    atom = names[depth % len(names)]
    low, high = context.range_of(atom)
    if low is not None and high is not None:
        middle = simplest((2 * low + high) / 3, (low + 2 * high) / 3)
    elif low is not None:
        middle = fmpq(0) if low < 0 else fmpq((2 * low).floor() + 1)
    else:
        middle = fmpq(0) if high is None or high > 0 else fmpq((2 * high).ceil() - 1)
    if abs(value := point.get(atom, 1e9)) < 1e6:
        centre = fmpq(*value.as_integer_ratio())
        tight = simplest(
            centre - abs(centre) / 50 - fmpq(1, 50), centre + abs(centre) / 50 + fmpq(1, 50)
        )
        if (low is None or low < tight) and (high is None or tight < high) and tight.q <= 4:
            middle = tight
    if low != high or low is None:
        yield supposed(
            offset(single(atom), -middle), ">" if atom.sort == INT and middle == low else ">="
        )
