"""The facts of a context as polynomial problems."""

from typing import NamedTuple

from ...kernel.polynomials import Polynomial, degree
from .algebra import (
    INTERPRETED,
    atoms,
    divide,
    is_number,
    minus,
    power,
    scaled,
    sides,
    single,
    times,
)
from .context import Context, Kind, Refuted
from .facts import Fact, cancelled, multiplied, restated, total
from .keys import rounded

MAX_SQUARED = 30  # monomials of a fact whose sides are squared


class View(NamedTuple):
    goals: list[Fact]
    facts: list[Fact]


def is_bound(fact: Fact) -> bool:
    return sum(map(len, fact.p)) == 1


def plain_view(context: Context) -> View:
    """Where the goals only bound an atom, the facts about that atom stand in for them."""
    usable = [entry for entry in context.entries.values() if entry[0].relation != "!="]
    goals = [fact for fact, kind in usable if kind is Kind.GOAL and not is_bound(fact)]
    if not goals:
        goals = [fact for fact, kind in usable if kind is Kind.GIVEN and not is_bound(fact)][:4]
    usable.sort(key=lambda entry: entry[1].value)
    facts = [fact for fact, _ in usable if not is_bound(fact) and fact not in goals]
    goals, facts = (
        [without_denominators(context, fact, closed=True) for fact in some]
        for some in (goals, facts)
    )
    polynomials = [fact.p for fact in goals + facts]
    linear = all(degree(p) <= 1 for p in polynomials)
    definitions = context.definitions(polynomials)
    return View(goals, facts + [f for f in definitions if not linear or not _defines_abs(f)])


def _defines_abs(fact: Fact) -> bool:
    return any(atom.op == "abs" for atom in atoms(fact.p))


def cleared_view(context: Context, plain: View) -> View | None:
    """Without denominators, radicals of unknowns and positive factors; None if there are none."""
    definitions = context.definitions([fact.p for fact in plain.goals + plain.facts])
    radicals = [
        (names[0], fact)
        for fact in definitions
        if len(names := [m[0] for m in fact.p if len(m) == 1]) == 1
        and names[0].op not in INTERPRETED
        and sum(names[0] in m for m in fact.p) == 1
        and not any(atom in context.inverses for atom in atoms(fact.p))
    ]
    radicals = list(dict(reversed(radicals)).items())

    def cleared(fact: Fact, cancel: bool) -> Fact:
        fact = without_denominators(context, fact, simplify=fact not in definitions)
        for atom, definition in radicals:
            whole, p = divide(fact.p, definition.p, (atom,))
            fact = restated(fact, p, [(whole, [definition])] if whole else [])
        fact = without_positive_factors(context, fact) if cancel else fact
        if fact.is_false:
            raise Refuted(fact.theorem)
        return fact

    bounds = [e.fact for x, _ in radicals for side in (1, -1) if (e := context.bound(x, side))]
    goals = [cleared(fact, True) for fact in plain.goals]
    facts = [cleared(fact, bool(radicals) and len(fact.p) == 2) for fact in plain.facts + bounds]
    if goals == plain.goals and facts == plain.facts:
        return None
    return View(*[[fact for fact in some if not is_number(fact.p)] for some in (goals, facts)])


def without_denominators(
    context: Context, fact: Fact, simplify: bool = True, closed: bool = False
) -> Fact:
    numerator, pulled, equations = context.together(fact.p, closed)
    signs = [context.sign(single(atom), strict=True, depth=0) for atom in pulled]
    if not pulled or None in signs:
        return fact
    positive = multiplied(*[sign[1] for sign in signs if sign])
    p = scaled(next(iter(positive.p.values())), numerator)
    fact = cancelled(p, positive, restated(fact, times(p, positive.p), equations))
    return rounded(restated(fact, *context.reduce(p))) if simplify else fact


def without_positive_factors(context: Context, fact: Fact) -> Fact:
    if is_number(fact.p) or any(atom in context.inverses for atom in atoms(fact.p)):
        return fact
    unit, factors, _ = context.factored(fact.p)
    if len(factors) == 1 and factors[0][1] == 1:
        return fact
    positives: list[Fact] = []
    kept: list[Polynomial] = []
    for factor, count in factors:
        found = context.sign(factor, strict=True, depth=0)
        if found is None:
            kept.append(power(factor, count))
        else:
            unit, positives = unit * found[0] ** count, positives + [found[1]] * count
    if not positives:
        return fact
    return cancelled(scaled(unit, times(*kept)), total((1, positives)), fact)


def squared_sides(context: Context, fact: Fact) -> Fact | None:
    """From A >= B >= 0, A^2 >= B^2, if that leaves fewer terms with radicals."""

    def radical_terms(p: Polynomial) -> Polynomial:
        return {m: c for m, c in p.items() if any(x.op == "sqrt" and x.free for x in m)}

    terms = radical_terms(fact.p)
    if not terms or fact.relation not in (">=", ">") or len(fact.p) > MAX_SQUARED:
        return None
    rising, falling = sides(terms)
    best, fewest = None, len(terms)
    for small in (falling, minus(rising, fact.p), sides(fact.p)[1]):
        sign = context.show(small) if small else None
        if sign is not None:
            result = total((1, [fact, fact]), (2, [fact, sign]))
            result = restated(result, *context.reduce(result.p))
            if len(radical_terms(result.p)) < fewest:
                best, fewest = result, len(radical_terms(result.p))
    return best


def without_radicals(context: Context, fact: Fact) -> Fact | None:
    found, fact = None, without_denominators(context, fact)
    while (better := squared_sides(context, fact)) is not None:
        found = fact = better
    return found
