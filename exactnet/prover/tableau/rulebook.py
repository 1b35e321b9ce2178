"""Facts in the forms that the search uses: rewrite rules, and statements with triggers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...kernel.normal import conjunction, conjuncts, negation, normal
from ...kernel.polynomials import polynomial
from ...kernel.rules import Theorem, assume, congruence, discharge, propagate
from ...kernel.sorts import NET, fits
from ...kernel.terms import TRUE, Term, called, instantiate, make, node
from ...language import Scope
from ...language.entries import Fact
from ..logic import generalized, instance, new_variable
from .matching import head, is_number, match, solve


class Rewrite(NamedTuple):
    theorem: Theorem  # forall variables: conditions imply left == right
    variables: tuple[Term, ...]
    conditions: tuple[Term, ...]
    left: Term
    right: Term


class Universal(NamedTuple):
    theorem: Theorem
    variables: tuple[Term, ...]
    triggers: Sequence[tuple[Term, ...]]
    age: int = 1


class Rulebook:
    """The automatic facts, by the head of the terms they apply to. Later rules come first."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._seen: set[str] = set()
        self._index([])

    def meet(self, term: Term) -> Rulebook:
        """Read the facts about this call. Most claims need only a few of the library's."""
        constant = called(term)
        name = term.op if constant is None else constant.name
        if name not in self._seen:
            self._seen |= {name, "depth", "width"} if term.sort == NET else {name}
            self._index(self._scope.automatic(self._seen))
        return self

    def _index(self, facts: Iterable[Fact]) -> None:
        self.rewrites: dict[Hashable, list[Rewrite]] = {}
        self.bounds: dict[Hashable, list[Universal]] = {}  # on primitives; used at first sight
        self.triggered: dict[Hashable, list[Universal]] = {}
        self.constructors: dict[Hashable, set[str]] = {}  # what rules ask of each construction
        for fact in facts:
            rewrites, universal = _compile(fact)
            for rule in rewrites:
                self.rewrites.setdefault(head(rule.left), []).insert(0, rule)
                if (outer := called(rule.left)) is not None:
                    for arg in rule.left.args[1:]:
                        self.constructors.setdefault(head(arg), set()).add(outer.name)
            if universal is not None:
                (first, *others), *_ = universal.triggers
                primitive = fact.kind == "rule" and not others and called(first) is not None
                table = self.bounds if primitive else self.triggered
                table.setdefault(head(first), []).append(universal)


@lru_cache(maxsize=4096)
def _compile(fact: Fact) -> tuple[list[Rewrite], Universal | None]:
    claim = fact.claim
    theorem = assume(claim.statement)
    rewrites = []
    if fact.rewrite:
        conditions = conjuncts(normal(make("and", claim.hypotheses)))
        for part in claim.conclusion.args if claim.conclusion.op == "and" else [claim.conclusion]:
            left, right = part.args if part.op == "eq" else (part, TRUE)
            rewrites.append(Rewrite(theorem, claim.variables, conditions, normal(left), right))
    triggers = tuple(map(normal, fact.triggers))
    return rewrites, Universal(theorem, claim.variables, [triggers]) if triggers else None


def opened(formula: Term, op: str = "forall") -> tuple[tuple[Term, ...], Term]:
    """New variables for the leading binders, and the body that speaks of them."""
    variables = []
    while formula.op == op:
        variables.append(new_variable(*formula.value))
        formula = formula.args[0]
    return tuple(variables), instantiate(formula, variables)


def is_clause(formula: Term) -> bool:
    return formula.op == "not" and formula.args[0].op == "and"


def premises_and_conclusion(body: Term) -> tuple[tuple[Term, ...], Term]:
    """Read a clause as an implication whose conclusion is its largest positive part."""
    parts = conjuncts(negation(body))
    denied = max(
        parts, key=lambda part: (part.op == "not" and part.args[0].op != "le", part.height)
    )
    return tuple(part for part in parts if part is not denied), negation(denied)


def as_rewrites(theorem: Theorem, variables: tuple[Term, ...], body: Term) -> list[Rewrite]:
    """The equations of a `forall` fact that can be turned to make terms smaller."""
    conditions, conclusion = premises_and_conclusion(body)
    rewrites = []
    for equation in conjuncts(conclusion):
        if equation.op != "eq" or conjunction(conditions).height > 12:
            continue
        numeric = is_number(equation.args[0])
        sides = [a for m in polynomial(equation.args[0]) for a in m] if numeric else equation.args
        left = max(
            sides, key=lambda side: (sum(v.value in side.free for v in variables), side.height)
        )
        others = [side for side in sides if side is not left]
        right = solve(equation.args[0], left) if numeric else others[0]
        binding = match(left, left, variables) if left.op == "app" else None
        if right is None or binding is None or len(binding) < len(variables):
            continue
        varying = [side for side in others if any(v.value in side.free for v in variables)]
        if all(x.height < left.height and match(left, x, variables) is None for x in varying):
            rewrites.append(_whole(Rewrite(theorem, variables, conditions, left, right)))
    return rewrites


def _whole(rule: Rewrite) -> Rewrite:
    """A depth or a width that equals a Real is its floor, and so stays an Int."""
    size = called(rule.left)
    if size is None or size.body is not None or fits(rule.right.sort, rule.left.sort):
        return rule
    equation = congruence(node("floor", rule.left), [[(rule.left, rule.right, equation_of(rule))]])
    return concluding(rule, equation)._replace(right=normal(node("floor", rule.right)))


def equation_of(rule: Rewrite) -> Theorem:
    """`left == right`, supposing the conditions."""
    premises = [instance(rule.theorem, rule.variables), assume(conjunction(rule.conditions))]
    return propagate(node("eq", rule.left, rule.right), premises)


def concluding(rule: Rewrite, equation: Theorem) -> Rewrite:
    """The rule with a new equation, which may suppose the conditions."""
    for condition in (*rule.conditions, conjunction(rule.conditions)):
        equation = discharge(condition, equation)
    return rule._replace(theorem=generalized(rule.variables, equation))
