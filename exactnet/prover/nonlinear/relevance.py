"""Which facts bear on the goals."""

from collections.abc import Sequence
from functools import lru_cache

from ...kernel.arithmetic import comparison
from ...kernel.rules import Theorem
from ...kernel.terms import Term
from .algebra import unknowns


@lru_cache(maxsize=4_096)
def _unknowns(formula: Term) -> frozenset[Term]:
    found = comparison(formula) or (formula.op == "not" and comparison(formula.args[0]))
    return frozenset(unknowns(found[0]) if found else ())


def relevant(facts: Sequence[Theorem], goals: Sequence[Theorem], limit: int) -> list[Theorem]:
    """The facts about the goals' unknowns alone, then those that bring in the fewest new ones.

    Bounds on a single unknown come with it, and do not count towards the limit.
    """
    stated = {goal.conclusion for goal in goals}
    distinct = {fact.conclusion: fact for fact in facts if fact.conclusion not in stated}
    if not goals:
        return list(distinct.values())[-2 * limit :]
    known = frozenset().union(*map(_unknowns, stated))
    pending = [(_unknowns(formula), fact) for formula, fact in distinct.items()]
    bounds = [entry for entry in pending if len(entry[0]) <= 1]
    pending = [entry for entry in pending if len(entry[0]) > 1]
    chosen: list[Theorem] = []
    while len(chosen) < limit:
        linked = [entry for entry in pending if not entry[0].isdisjoint(known)]
        if not linked:
            break
        linked.sort(key=lambda entry: len(entry[0] - known))
        linked = linked[: limit - len(chosen)]
        chosen += [fact for _, fact in linked]
        known = known.union(*[names for names, _ in linked])
        pending = [entry for entry in pending if entry[1] not in chosen]
    return [fact for names, fact in bounds if names <= known] + chosen
