"""Eliminate the functions from a goal one by one, each by a bound that is linear in it."""

from collections.abc import Callable, Iterator

from ...kernel.polynomials import Polynomial
from ...kernel.terms import Term
from .algebra import arguments, atoms, coefficients, power, scaled, single, times, unknowns
from .context import Context
from .facts import Fact, restated, total
from .views import without_denominators

MAX_RESOLVENTS, MAX_RESOLVED_SIZE = 60, 400
Targets = Callable[[Polynomial], list[Term]]  # which atoms are to be eliminated, in order


def functions(p: Polynomial) -> list[Term]:
    """The transcendental atoms, outermost first. The inverse of an exponential counts as one."""
    found = [
        atom
        for atom in atoms(p)
        if atom.free and (atom.op in ("exp", "log", "sin", "cos") or is_exponential(atom))
    ]
    return sorted(found, key=lambda atom: (not is_exponential(atom), -atom.height))


def mixed_unknowns(p: Polynomial) -> list[Term]:
    """The unknowns that stand both inside a transcendental function and outside."""
    inside = unknowns(*[single(atom) for atom in functions(p)])
    return [atom for atom in atoms(p) if atom in inside]


def is_exponential(atom: Term) -> bool:
    return atom.op == "exp" or (atom.op == "inv" and atom.args[0].op == "exp")


def resolvents(
    context: Context,
    goal: Fact,
    bounds: list[Fact],
    targets: Targets,
    is_possible: Callable[[Fact], bool],
) -> Iterator[Fact]:
    """Consequences of the goal and the bounds, with fewer targets, that seem to be false."""
    steps = 0

    def resolved(fact: Fact, bounds: list[Fact]) -> Iterator[Fact]:
        nonlocal steps
        for atom in (
            targets(fact.p)[: 2 if fact is goal else 1] if len(fact.p) <= MAX_RESOLVED_SIZE else ()
        ):
            parts = coefficients(fact.p, atom)
            found = context.sign(times(parts[-1], power(single(atom), len(parts) - 2)))
            others = [bound for bound in bounds if atom not in atoms(bound.p)]
            for bound in bounds:
                terms = coefficients(bound.p, atom)
                if found is None or len(terms) != 2 or steps >= MAX_RESOLVENTS:
                    continue
                factor = context.show(scaled(-found[0], terms[1]), strict=True)
                if factor is None:
                    continue
                steps += 1
                context.meter.work += 4
                combined = total((1, [fact, factor]), (1, [bound, found[1]]))
                combined = restated(combined, *context.reduce(combined.p))
                if not is_possible(combined):
                    yield from resolved(combined, others if len(parts) == 2 else [bound, *others])
                    yield combined

    def has_inverse(fact: Fact, exponential: bool) -> bool:
        inverses = [x for x in atoms(fact.p) if x.op == "inv" and functions(arguments(x)[0])]
        return any(is_exponential(x) == exponential for x in inverses)

    if goal.relation == "==":
        return
    bounds = [bound for bound in bounds if bound.relation in (">=", ">")]
    if targets is functions and has_inverse(goal, exponential=False):
        goal = without_denominators(context, goal)
    yield from resolved(goal, bounds)
    if any(has_inverse(fact, exponential=True) for fact in (goal, *bounds)):
        goal, *bounds = [without_denominators(context, fact) for fact in (goal, *bounds)]
        steps = 0
        yield from resolved(goal, bounds)
