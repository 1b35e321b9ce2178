"""Proving a whole claim: its side conditions, its written steps, and induction unasked."""

import gc
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby, takewhile
from typing import Any

from ..kernel.arithmetic import comparison
from ..kernel.definedness import Condition, conditions, definition_conditions, obligation
from ..kernel.normal import conjuncts, normal
from ..kernel.polynomials import spell
from ..kernel.rules import Theorem, assume, discharge, generalize, propagate
from ..kernel.sorts import INT
from ..kernel.terms import (
    BIG_OPERATORS,
    TRUE,
    Term,
    bind,
    called,
    fresh,
    make,
    node,
    number,
    replace,
    subterms,
)
from ..language import Scope, standard
from ..language.entries import (
    Block,
    Claim,
    Have,
    Hint,
    Induction,
    Obtain,
    Place,
    Reasons,
    Step,
    Use,
)
from .clock import attempt, remaining
from .logic import generalized, instance, restart_names
from .script import NO_REASONS, Aside, Script, Stuck, parts
from .tableau.matching import solve
from .tableau.rulebook import Rulebook

__all__ = [
    "DIRECT_SECONDS",
    "Stuck",
    "check_definition",
    "establish",
    "follows",
    "inductions",
    "undefined",
]

RECURSION_LIMIT = 30_000
DIRECT_SECONDS = 3  # for a direct search, before induction gets its turn


@contextmanager
def searching(scope: Scope | None, effort: int) -> Iterator[Script]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, 50, 100)  # the search makes many small objects and few cycles
    restart_names()
    try:
        yield Script(Rulebook(scope or standard()), effort)
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)


def establish(
    claim: Claim, steps: Sequence[Step] = (), scope: Scope | None = None, effort: int = 3
) -> Theorem:
    """A theorem that concludes the claim's obligation, or Stuck."""
    statement = claim.statement
    with searching(scope, min(effort, 2)) as script:
        if steps:
            return propagate(obligation(statement), _written(script, claim, steps))
        defined = _side_conditions(script, _needed(conditions(statement)))
        if effort < 3:
            theorem = script.block(statement, Block(claim.variables, (), NO_REASONS))
        else:
            theorem = _unaided(script, claim)
        return propagate(obligation(statement), [theorem, *defined])


def _unaided(script: Script, claim: Claim) -> Theorem:
    """A direct search; then induction on each likely variable; then all the time that is left."""
    direct = Block(claim.variables, (), NO_REASONS)
    inductive = [Block(claim.variables, steps, NO_REASONS) for steps in inductions(claim)]
    for position, proof in enumerate([direct, *inductive]):
        seconds = remaining() / (2 if position < len(inductive) else 1.5)
        if proof is direct and inductive:
            seconds = min(seconds, DIRECT_SECONDS)
        with attempt(seconds), suppress(Stuck):
            return script.block(claim.statement, proof)
    script.effort = 3
    return script.block(claim.statement, direct)


def inductions(claim: Claim) -> Iterator[tuple[Step, ...]]:
    """On the bounded integers that are a range's end, an exponent, or an argument of a call."""
    places = [
        arg
        for term in subterms(claim.conclusion)
        if term.op in (*BIG_OPERATORS, "pow") or called(term) is not None
        for arg in term.args[1:]
    ]
    bounds = [comparison(part) for part in conjuncts(normal(make("and", claim.hypotheses)))]
    for n in claim.variables:
        if n.sort != INT or not any(n.value in place.free for place in places):
            continue
        starts = [solve(spell(p), n) for p, _ in filter(None, bounds) if p.get((n,), 0) > 0]
        numbers = [
            start.value.ceil() for start in starts if start is not None and start.op == "num"
        ]
        start = number(max(numbers, default=0))
        smaller = fresh(n.value[0], INT, *claim.variables)
        premises = [node("le", start, smaller), node("lt", smaller, n), *claim.hypotheses]
        body = node("implies", make("and", premises), claim.conclusion)
        body = replace(body, {premises[0]: premises[0], premises[1]: premises[1], n: smaller})
        hypothesis = bind("forall", [smaller if var is n else var for var in claim.variables], body)
        previous = tuple(node("sub", n, number(1)) if var is n else var for var in claim.variables)
        place = Place("", 0)
        yield (
            Induction(place, n, start, hypothesis),
            Use(place, Reasons((Hint(hypothesis, previous),))),
        )


def _needed(found: Iterator[Condition]) -> list[Condition]:
    needed = {(c.needs, c.scope): c for c in found if normal(c.needs) is not TRUE}
    return list(needed.values())


def _side_conditions(script: Script, needed: Sequence[Condition]) -> list[Theorem]:
    theorems: list[Theorem] = []
    for _, group in groupby(needed, key=lambda condition: condition.scope):
        pending = list(group)
        try:
            theorems += _together(script, pending)
        except Stuck as stuck:
            stuck.condition = _blamed(stuck, {found.needs: found for found in pending})
            raise
    return theorems


def _blamed(stuck: Stuck, goals: Mapping[Term, Condition]) -> Condition | None:
    return next((found for goal, found in goals.items() if stuck.goal in parts(goal)), None)


def _written(script: Script, claim: Claim, steps: Sequence[Step]) -> list[Theorem]:
    """The claim and its side conditions. The conclusion's may use the proof's first steps."""
    variables, premise = claim.variables, make("and", claim.hypotheses)
    opened = (*variables, premise) if claim.hypotheses else variables
    early, deferred = [], {}
    for found in _needed(conditions(claim.statement)):
        if found.scope[: len(opened)] != opened or isinstance(steps[0], Induction):
            early.append(found)
        else:
            deferred[found._replace(scope=found.scope[len(opened) :]).formula()] = found
    theorems = _side_conditions(script, early)
    if not deferred:
        return [
            *theorems,
            script.block(claim.statement, Block(variables, tuple(steps), NO_REASONS)),
        ]
    leading = tuple(takewhile(lambda step: isinstance(step, Have | Obtain | Use), steps))
    whole = Claim(variables, claim.hypotheses, make("and", [claim.conclusion, *deferred]))
    aside = Aside(make("and", list(deferred)), claim.conclusion, tuple(steps[len(leading) :]))
    plan: Any = (*leading, aside)
    try:
        shown = instance(
            script.block(whole.statement, Block(variables, plan, NO_REASONS)), variables
        )
    except Stuck as stuck:
        stuck.condition = _blamed(stuck, deferred)
        raise
    for goal in (claim.conclusion, *deferred):
        part = discharge(premise, propagate(goal, [shown, assume(premise)]))
        theorems.append(generalized(variables, part))
    return theorems


def _together(script: Script, group: Sequence[Condition]) -> list[Theorem]:
    """Conditions with one scope, which is assumed only once."""
    scope = group[0].scope

    def show(position: int) -> Theorem:
        if position == len(scope):
            return script.close(node("and", *[condition.needs for condition in group]), NO_REASONS)
        if scope[position].op == "var":
            return show(position + 1)
        return script.supposing(scope[position], lambda: show(position + 1))

    script.place = None
    shown, theorems = show(0), []
    for condition in group:
        theorem = propagate(condition.needs, [shown])
        for item in reversed(scope):
            theorem = generalize(item, theorem) if item.op == "var" else discharge(item, theorem)
        theorems.append(theorem)
    return theorems


def undefined(claim: Claim, scope: Scope | None = None, effort: int = 2) -> list[Condition]:
    """The side conditions that the search cannot show."""
    failed = []
    with searching(scope, effort) as script:
        for condition in _needed(conditions(claim.statement)):
            try:
                _together(script, [condition])
            except Stuck:
                failed.append(condition)
    return failed


def follows(
    hypotheses: Sequence[Term], goal: Term, scope: Scope | None = None, effort: int = 1
) -> Theorem | None:
    with searching(scope, effort) as script, suppress(Stuck):
        return script.supposing(make("and", hypotheses), lambda: script.close(goal, NO_REASONS))
    return None


def check_definition(constant: Term, scope: Scope | None = None) -> list[Theorem]:
    """Raise Stuck unless the requirement makes the body defined, and its recursion descend."""
    with searching(scope, 2) as script:
        return _side_conditions(script, _needed(iter(definition_conditions(constant))))
