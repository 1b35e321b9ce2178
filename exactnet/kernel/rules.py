"""Theorems and the logical rules that make them.

A theorem says that every assignment that satisfies its hypotheses satisfies its conclusion. All are
in normal form. An axiom or an earlier result is used by assuming its statement: `theory` accepts
a proof only if nothing else remains assumed.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .errors import Refusal
from .normal import conjuncts, negation, normal
from .sorts import BOOL, Arrow, fits
from .terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    apply,
    bind,
    instantiate,
    make,
    node,
    replace,
    variable,
)
from .work import spend


class Theorem:
    """A step: what it shows, and the rule and arguments that replay it."""

    __slots__ = ("conclusion", "hypotheses", "step")

    def __init__(self, step: tuple[Any, ...], conclusion: Term, hypotheses: frozenset[Term]):
        if conclusion.sort != BOOL or conclusion.loose:
            raise Refusal(f"{step[0]}: the conclusion is not a complete formula")
        spend(len(hypotheses) // 4)
        self.step, self.conclusion, self.hypotheses = step, normal(conclusion), hypotheses

    def __repr__(self) -> str:
        return f"|- {self.conclusion}"


Equation = tuple[Term, Term, Theorem]  # old, new, and a theorem that old == new


def hypotheses_of(premises: Iterable[Theorem]) -> frozenset[Term]:
    sets = [premise.hypotheses for premise in premises]
    spend(sum(map(len, sets)) // 16)
    return frozenset().union(*sets)


def assume(formula: Term) -> Theorem:
    """A |- A"""
    return Theorem(("assume", formula), formula, frozenset([normal(formula)]))


def discharge(formula: Term, theorem: Theorem) -> Theorem:
    """From A |- B, conclude |- A implies B. With B false, this is proof by contradiction."""
    conclusion = node("implies", formula, theorem.conclusion)
    remaining = theorem.hypotheses - {normal(formula)}
    return Theorem(("discharge", formula, theorem), conclusion, remaining)


def propagate(goal: Term, premises: Sequence[Theorem]) -> Theorem:
    """Conclude `goal` if denying it contradicts the premises by unit propagation.

    Modus ponens, and taking apart or putting together `and` and `or`, are all instances.
    """
    theorem = Theorem(("propagate", goal, premises), goal, hypotheses_of(premises))
    known: set[Term] = set()
    clauses: list[Term] = []
    new = [negation(theorem.conclusion), *[premise.conclusion for premise in premises]]
    while new:
        for fact in [fact for formula in new for fact in conjuncts(formula)]:
            if fact is FALSE or negation(fact) in known:
                return theorem
            if fact not in known and fact.op == "not" and fact.args[0].op == "and":
                clauses.append(fact.args[0])
            known.add(fact)
        new, pending, clauses = [], clauses, []
        for denied in pending:  # not all of its parts hold
            unknown = [part for part in conjuncts(denied) if part not in known]
            if len(unknown) > 1:
                clauses.append(denied)
            else:
                new.append(negation(unknown[0]) if unknown else FALSE)
    raise Refusal("propagate: the goal does not follow from the premises")


def _rewritten(term: Term, rounds: Sequence[Sequence[Equation]]) -> tuple[Term, frozenset[Term]]:
    for equations in rounds:
        for old, new, theorem in equations:
            if theorem.conclusion is not normal(node("eq", old, new)):
                raise Refusal("a replacement is not the equation that its theorem shows")
        term = normal(replace(term, {old: new for old, new, _ in equations}))
    return term, hypotheses_of([theorem for equations in rounds for _, _, theorem in equations])


def congruence(term: Term, rounds: Sequence[Sequence[Equation]]) -> Theorem:
    """|- term == (term with equals put for equals, normalized after each round)"""
    result, hypotheses = _rewritten(term, rounds)
    return Theorem(("congruence", term, rounds), node("eq", term, result), hypotheses)


def rewrite(theorem: Theorem, rounds: Sequence[Sequence[Equation]]) -> Theorem:
    """Put equals for equals in a conclusion. A formula that holds is equal to `true`."""
    result, hypotheses = _rewritten(theorem.conclusion, rounds)
    return Theorem(("rewrite", theorem, rounds), result, hypotheses | theorem.hypotheses)


def _require_arbitrary(var: Term, theorem: Theorem) -> None:
    if var.op != "var":
        raise Refusal("only a variable can be arbitrary")
    if any(var.value in formula.free for formula in theorem.hypotheses):
        raise Refusal(f"{var} is not an arbitrary variable: a hypothesis speaks of it")


def generalize(var: Term, theorem: Theorem) -> Theorem:
    """From |- P(x), with x in no hypothesis, conclude |- forall x: P(x)."""
    _require_arbitrary(var, theorem)
    conclusion = bind("forall", [var], theorem.conclusion)
    return Theorem(("generalize", var, theorem), conclusion, theorem.hypotheses)


def specialize(theorem: Theorem, values: Sequence[Term]) -> Theorem:
    """From |- forall x, ...: P(x, ...), conclude |- P(values)."""
    body = theorem.conclusion
    for value in values:
        if body.op != "forall" or not fits(value.sort, body.value[1]):
            raise Refusal("specialize: there is no `forall` over the value's sort")
        body = body.args[0]
    return Theorem(("specialize", theorem, values), instantiate(body, values), theorem.hypotheses)


def extensionality(left: Term, right: Term, var: Term, theorem: Theorem) -> Theorem:
    """From |- f(x) == g(x), with x arbitrary in the whole domain, conclude |- f == g."""
    _require_arbitrary(var, theorem)
    goal = node("eq", left, right)
    if var.value in goal.free or not isinstance(left.sort, Arrow) or left.sort.argument != var.sort:
        raise Refusal("extensionality: the variable must be new, and range over the whole domain")
    if theorem.conclusion is not normal(node("eq", apply(left, var), apply(right, var))):
        raise Refusal("extensionality: the premise does not equate the two values")
    return Theorem(("extensionality", left, right, var, theorem), goal, theorem.hypotheses)


def choice(chosen: Term) -> Theorem:
    """|- (exists x: P(x)) implies P(choose x: P(x))"""
    if chosen.op != "choose":
        raise Refusal("choice: the term is not a `choose`")
    some = make("exists", chosen.args, chosen.value)
    conclusion = node("implies", some, instantiate(chosen.args[0], [chosen]))
    return Theorem(("choice", chosen), conclusion, frozenset())


def meaning(constant: Term) -> Term:
    """What a defined constant equals.

    A recursive call counts only where the measure is smaller and not negative; any other call has
    an unspecified value. So the equation has a solution by well-founded recursion, whatever the
    body says, and no definition can make the logic inconsistent.
    """
    if constant.op != "const" or constant.value.body is None:
        raise Refusal("unfold: the term is not a defined constant")
    definition = constant.value
    if definition.measure is None:
        return normal(definition.body)
    outer = [variable(f"x{i}", sort) for i, sort in enumerate(definition.parameters)]
    inner = [variable(f"y{i}", sort) for i, sort in enumerate(definition.parameters)]
    unspecified = make("choose", [TRUE], ("", definition.result))
    call = node(
        "if", descends(definition.measure, inner, outer), apply(constant, *inner), unspecified
    )
    return normal(
        bind("lambda", outer, apply(definition.body, bind("lambda", inner, call), *outer))
    )


def descends(measure: Term, inner: Sequence[Term], outer: Sequence[Term]) -> Term:
    size = apply(measure, *inner)
    return node("and", node("le", ZERO, size), node("lt", size, apply(measure, *outer)))


def unfold(constant: Term, args: Sequence[Term]) -> Theorem:
    """|- f(args) == the body of f at args"""
    equation = node("eq", apply(constant, *args), apply(meaning(constant), *args))
    return Theorem(("unfold", constant, args), equation, frozenset())
