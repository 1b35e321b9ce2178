"""Derived rules: short, common sequences of kernel steps."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count

from ..kernel.normal import normal
from ..kernel.rules import Theorem, assume, discharge, generalize, propagate, specialize
from ..kernel.sorts import Sort
from ..kernel.terms import FALSE, TRUE, Term, variable
from ..language import builtin_fact

Refutation = Callable[[Theorem], Theorem | None]  # from a supposition to `false`, if it can

_serial = count(1)
_specialize = lru_cache(maxsize=8192)(specialize)


def new_variable(name: str, sort: Sort) -> Term:
    """A variable that nothing mentions yet: no name that users can write has a `#`."""
    return variable(f"{name.partition('#')[0] or 'k'}#{next(_serial)}", sort)


def restart_names() -> None:
    """Terms are ordered by their names, so a search repeats itself only if its names do."""
    global _serial
    _serial = count(1)


def truth() -> Theorem:
    return propagate(TRUE, [])


def instance(theorem: Theorem, values: Sequence[Term]) -> Theorem:
    """`specialize`, also for a statement so plain that its normal form is `true`."""
    if theorem.conclusion is TRUE or not values:
        return theorem
    return _specialize(theorem, tuple(values))


@lru_cache(maxsize=4096)
def law(name: str, *values: Term) -> Theorem:
    """A rule or axiom of the prelude, at these values of its variables."""
    return instance(assume(builtin_fact(name).claim.statement), values)


def generalized(variables: Sequence[Term], theorem: Theorem) -> Theorem:
    for var in reversed(variables):
        theorem = generalize(var, theorem)
    return theorem


def by_cases(condition: Term, refute: Refutation) -> Theorem | None:
    """Refute the condition, then its negation, unless the first case did not need it."""
    condition = normal(condition)
    absurd = refute(assume(condition))
    if absurd is None or condition not in absurd.hypotheses:
        return absurd
    return refute(discharge(condition, absurd))


def absurdity(*premises: Theorem) -> Theorem:
    return propagate(FALSE, premises)
