"""What is known on a branch of the search, and the quick ways to ask about it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...kernel.arithmetic import comparison, trichotomy
from ...kernel.normal import conjuncts, negation, normal
from ...kernel.rules import Equation, Theorem, assume, discharge, propagate
from ...kernel.sorts import INT
from ...kernel.terms import FALSE, TRUE, Term, node, variable
from ..linear import NOTHING, Simplex
from ..logic import absurdity, generalized
from .rulebook import Rewrite, Rulebook, Universal, is_clause, premises_and_conclusion


class Doubt(NamedTuple):
    """A condition whose truth, either way, would let a term be simplified further."""

    condition: Term
    urgent: bool


class Simplified(NamedTuple):
    term: Term
    theorem: Theorem | None = None  # that the original equals `term`; None if unchanged
    doubts: tuple[Doubt, ...] = ()


class Item(NamedTuple):
    """A simplified fact. Its age counts the inferences between it and the goal."""

    theorem: Theorem
    age: int
    doubts: tuple[Doubt, ...] = ()
    defines: Term | None = None  # the term that this equation replaces


class Witness(NamedTuple):
    variables: tuple[Term, ...]
    supposition: Term
    exists: Theorem


@dataclass
class State:
    known: dict[Term, Theorem] = field(default_factory=dict)
    suppositions: dict[Term, None] = field(default_factory=dict)
    became: dict[Term, Term] = field(default_factory=dict)  # a fact, and its simpler form
    items: dict[Term, Item] = field(default_factory=dict)
    equal: dict[Term, Equation] = field(default_factory=dict)
    replaced: dict[Term, None] = field(default_factory=dict)  # terms that items may still mention
    original: dict[Term, int] = field(default_factory=dict)  # calls as they first came, by age
    rewrites: dict[Hashable, tuple[Rewrite, ...]] = field(default_factory=dict)
    universals: dict[Term, Universal] = field(default_factory=dict)
    unfolding: dict[Term, None] = field(default_factory=dict)  # definitions that the user opened
    done: dict[Hashable, None] = field(default_factory=dict)
    sure: dict[Term, Simplified] = field(default_factory=dict)  # until an equation is learnt
    unsure: dict[Term, Simplified] = field(default_factory=dict)  # until anything is learnt
    witnesses: dict[Term, Witness] = field(default_factory=dict)
    absurd: Theorem | None = None
    reach: int = 0  # the greatest age that the search works on so far

    def copy(self) -> State:
        parts: list[Any] = [v.copy() if isinstance(v, dict) else v for v in vars(self).values()]
        return State(*parts)


class Context(ABC):
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.state = State()
        self.simplex = Simplex()
        self.indices = 0
        self.under_way: set[Term] = set()  # terms being simplified
        self.supposed: set[Term] = set()  # on any branch so far
        self.remembered: dict[Hashable, Simplified] = {}  # from any branch so far

    def recall(self, key: Hashable) -> Simplified | None:
        """A result from another branch, if what it supposed is supposed on this one."""
        found = self.remembered.get(key)
        if found is None or found.theorem is None:
            return None
        needed = [h for h in found.theorem.hypotheses if h.free or h in self.supposed]
        return found if all(h in self.state.suppositions for h in needed) else None

    @abstractmethod
    def simplify(self, term: Term) -> Simplified: ...

    @abstractmethod
    def learn(self, theorem: Theorem, age: int) -> None: ...

    @abstractmethod
    def holds(self, formula: Term, effort: int = 0) -> Theorem | None:
        """A proof by a short search of its own, which leaves the branch as it was."""

    @contextmanager
    def scope(self) -> Iterator[Callable[[Theorem], Theorem]]:
        """Forget on leaving. A theorem may leave only through the function that this gives."""
        outer, mark = self.state, self.simplex.mark()
        inner = self.state = outer.copy()
        inner.witnesses, inner.unsure = {}, {}
        try:
            yield lambda theorem: _without(list(inner.witnesses.values()), theorem)
        finally:
            self.state = outer
            self.simplex.undo(mark)

    @contextmanager
    def ranging(self) -> Iterator[tuple[Term, Callable[[Theorem], Theorem]]]:
        """A scope with an index. Its name depends on the nesting alone, so that results recur."""
        self.indices += 1
        try:
            with self.scope() as leave:
                yield variable(f"j#0{self.indices}", INT), leave
        finally:
            self.indices -= 1

    def once(self, *key: Hashable) -> bool:
        """Whether this is the first time on the branch."""
        if key in self.state.done:
            return False
        self.state.done[key] = None
        return True

    def consistent(self) -> bool:
        if self.state.absurd is None:
            self.state.absurd = self.simplex.check()
        return self.state.absurd is None

    def in_model(self, literal: Term) -> bool | None:
        """Whether a comparison holds at the simplex's solution; None if that does not tell."""
        if literal.op == "not":
            value = self.in_model(literal.args[0])
            return None if value is None else not value
        found = comparison(literal)
        point = None if found is None else self.simplex.value(found[0])
        if point is None:
            return None
        return point == (NOTHING, NOTHING) if literal.op == "eq" else point >= (NOTHING, NOTHING)

    def linearly(self, goal: Term, premises: Sequence[Theorem]) -> Theorem | None:
        """A comparison that follows from the premises, as they stand, and the linear facts."""
        with self.scope():
            for premise in (*premises, assume(negation(goal))):
                if is_clause(premise.conclusion):
                    guards, conclusion = premises_and_conclusion(premise.conclusion)
                    shown = [self.refutes(negation(guard)) for guard in guards]
                    if not all(shown):
                        continue
                    premise = propagate(conclusion, [premise, *filter(None, shown)])
                for part in conjuncts(premise.conclusion):
                    absurd = self.simplex.add(propagate(part, [premise])) or self.simplex.check()
                    if absurd is not None:
                        return discharge(negation(goal), absurd)
        return None

    def linear_equation(self, goal: Term, premises: Sequence[Theorem]) -> Theorem | None:
        if goal.op != "eq":
            return None
        sides = [self.linearly(normal(node(side, *goal.args)), premises) for side in ("le", "ge")]
        shown = [trichotomy(goal.args[0]), *filter(None, sides)]
        return propagate(goal, shown) if all(sides) else None

    def refutes(self, literal: Term) -> Theorem | None:
        """The negation of a comparison, if the linear facts contradict it."""
        mark = self.simplex.mark()
        try:
            absurd = self.simplex.add(assume(literal)) or self.simplex.check()
        finally:
            self.simplex.undo(mark)
        return None if absurd is None else discharge(literal, absurd)


def eliminate(witness: Witness, theorem: Theorem) -> Theorem:
    """Drop the supposition about a witness from a theorem that does not mention the witness."""
    if witness.supposition not in theorem.hypotheses:
        return theorem
    denial = negation(theorem.conclusion)
    absurd = theorem if denial is TRUE else absurdity(theorem, assume(denial))
    never = generalized(witness.variables, discharge(witness.supposition, absurd))
    absurd = absurdity(never, witness.exists)
    return absurd if theorem.conclusion is FALSE else discharge(denial, absurd)


def _without(witnesses: Sequence[Witness], theorem: Theorem) -> Theorem:
    for witness in reversed(witnesses):
        theorem = eliminate(witness, theorem)
    return theorem
