"""max, min and abs."""

from collections.abc import Callable

from flint import fmpq

from ...kernel.polynomials import UNIT, Polynomial
from ...kernel.rules import Theorem, rewrite
from ...kernel.terms import FALSE, TRUE, Term
from ..logic import absurdity, by_cases, law
from .algebra import (
    NOUGHT,
    arguments,
    atoms,
    call,
    divide,
    minus,
    nested_atoms,
    offset,
    plus,
    power,
    scaled,
    single,
    times,
)
from .context import Context, Kind
from .facts import (
    Fact,
    by_refuting,
    compare_squares,
    contradiction,
    derived,
    equation,
    multiplied,
    number_fact,
    supposed,
    total,
)
from .intervals import Edge

MAX_REPLACED = 40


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


def absolute(t: Polynomial) -> Fact:
    """abs(t) >= 0"""
    [atom], half = atoms(call("abs", t)), fmpq(1, 2)
    return total((half, [dominates(atom, True)]), (half, [dominates(atom, False)]))


def absolute_square(t: Polynomial) -> Fact:
    """abs(t)^2 - t^2 == 0"""
    [atom] = atoms(call("abs", t))

    def refute(no: Fact, taken: bool, value: Fact) -> Theorem:
        zero = derived(no.p, "==", [(plus(value.p, t, 2 if taken else -2), [value])])
        return absurdity(no.theorem, zero.theorem)

    return by_refuting(
        minus(power(single(atom), 2), times(t, t)),
        "==",
        lambda no: _by_branch(atom, lambda taken, _, value: refute(no, taken, value)),
    )


def examine_extremum(context: Context, atom: Term) -> None:
    a, b, side = branches(atom)
    found = context.sign(scaled(side, minus(a, b)), depth=min(context.meter.allowed, 1))
    if found is not None:
        context.rewrite(atom, _attained(atom, found[0] > 0, found[1]))
        return
    context.add(dominates(atom, True))
    context.add(dominates(atom, False))
    one, other = (context.least(scaled(-side, branch)) for branch in (a, b))
    if one is not None and other is not None:
        context.add(_bounded(atom, one, other))
    if atom.op == "abs":
        context.add(absolute(a))
        if (unequal := context.unequal(a, depth=0)) is not None:
            context.add(_positive_absolute(atom, unequal))
        if atom not in context.relations and (rule := _split_absolute(context, a)) is not None:
            context.rewrite(atom, rule)
        else:
            context.relate(atom, (atom, atom), absolute_square(a))


def _bounded(atom: Term, one: Edge, other: Edge) -> Fact:
    """A max is at most the larger of the upper bounds on its branches."""
    side, worst = branches(atom)[2], min(one.value, other.value)

    def refute(no: Fact, taken: bool, value: Fact) -> Theorem:
        return contradiction([(1, [no]), (-side, [value]), (1, [(one if taken else other).fact])])

    return by_refuting(
        offset(scaled(-side, single(atom)), -worst),
        ">" if all(end.fact.strict or end.value > worst for end in (one, other)) else ">=",
        lambda no: _by_branch(atom, lambda taken, _, value: refute(no, taken, value)),
    )


def _split_absolute(context: Context, t: Polynomial) -> Fact | None:
    """abs(t) is the product of the absolute values of t's factors: both have the same square."""
    unit, factors, _ = context.factored(t)
    if not unit or factors == [(t, 1)] and not any(x in context.inverses for x in atoms(t)):
        return None
    parts = [number_fact(abs(unit))]
    for factor, count in factors:
        inverse = len(factor) == 1 and atoms(factor)[0] in context.inverses
        part = (
            context.holds(call("inv", call("abs", call("inv", factor))))
            if inverse
            else absolute(factor)
        )
        if part is None:
            return None
        parts += [part] * count
    value = multiplied(*parts)
    rest, because = minus(times(t, t), times(value.p, value.p)), [(UNIT, [absolute_square(t)])]
    for factor, _ in factors:
        whole, rest = divide(rest, absolute_square(factor).p, tuple(atoms(call("abs", factor))) * 2)
        because.append((whole, [absolute_square(factor)]))
    equations = context.vanishes(rest)
    if equations is None:
        return None
    return compare_squares(absolute(t), value, "==", [*because, *equations])


def without_needless_extrema(context: Context) -> None:
    """Replace max(a, b) <= c by a <= c and b <= c, where nothing else speaks of that max."""
    for _ in range(MAX_REPLACED):
        given = context.of_kind(Kind.GOAL, Kind.GIVEN)
        mentions = [(fact, nested_atoms([{m: c}])) for fact in given for m, c in fact.p.items()]
        for fact, (*_, atom) in filter(lambda mention: mention[1], mentions):
            if atom.op not in ("max", "min", "abs") or fact.relation not in (">=", ">"):
                continue
            weight = -branches(atom)[2] * fact.p.get((atom,), NOUGHT)
            if weight > 0 and sum([atom in names for _, names in mentions]) == 1:
                kind = Kind.GOAL if fact in context.of_kind(Kind.GOAL) else Kind.GIVEN
                context.keep(lambda other, _, atom=atom: atom not in atoms(other.p))  # type: ignore[misc]
                for first in (True, False):
                    context.add(total((1, [fact]), (weight, [dominates(atom, first)])), kind)
                break
        else:
            return


def _positive_absolute(atom: Term, unequal: Fact) -> Fact:
    def refute(no: Fact) -> Theorem:
        below, above = (total((1, [no]), (1, [dominates(atom, first)])) for first in (True, False))
        return absurdity(unequal.theorem, equation(above, below).theorem)

    return by_refuting(single(atom), ">", refute)
