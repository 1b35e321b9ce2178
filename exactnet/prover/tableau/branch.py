"""The search on one branch: moves from cheap to dear, reaching ever further from the goal."""

from collections.abc import Iterator

from ...kernel.arithmetic import comparison
from ...kernel.normal import negation, normal
from ...kernel.polynomials import degree, spell
from ...kernel.rules import Theorem, assume, choice, discharge, propagate, rewrite
from ...kernel.sorts import INT
from ...kernel.terms import BIG_OPERATORS, FALSE, TRUE, ZERO, Term, node
from ..clock import tick
from ..logic import by_cases, truth
from . import splits, sums, unfolding
from .equality import congruences, take_apart
from .instances import instantiate_universals
from .knowledge import Knowledge
from .matching import is_numeric, is_plain
from .rulebook import Rulebook

NESTED = 100  # a search for a side condition starts this much younger, so it sees only its own goal
MAX_NESTED = 4
MOVES = (60, 400, 2_000, 20_000)  # by effort

# `false`, a condition to split on, or whether something was learnt
Move = Theorem | Term | bool | None


class Branch(Knowledge):
    def __init__(self, rulebook: Rulebook) -> None:
        super().__init__(rulebook)
        self._floor = 0  # the age of the goal
        self._moves = 0
        self.open_facts: list[Term] | None = None  # near the goal, where the search gave up

    def prove(self, goal: Term, effort: int) -> Theorem | None:
        """Search for a proof of a formula in normal form, by refuting its negation."""
        outer_moves, self._moves = self._moves, MOVES[effort]
        try:
            absurd = self._refute(assume(negation(goal)), self._floor, effort, self._floor)
        finally:
            self._moves = outer_moves
        return None if absurd is None else discharge(negation(goal), absurd)

    def holds(self, formula: Term, effort: int = 0) -> Theorem | None:
        found = self.simplify(formula)
        if found.term is TRUE:
            return found.theorem or truth()
        if self.state.absurd is not None:
            return propagate(formula, [self.state.absurd])
        key = node("and", formula, *[TRUE] * effort)  # not normal, so free to mark a failure
        if found.term is FALSE or key in self.state.unsure or self._floor <= -NESTED * MAX_NESTED:
            return None
        if not (effort or found.doubts or self.state.universals or not is_plain(found.term)):
            return None
        self._floor -= NESTED
        try:
            theorem = self.prove(found.term, effort)
        finally:
            self._floor += NESTED
        if theorem is None:
            self.state.unsure[key] = found
        elif found.theorem is not None:
            return rewrite(theorem, [[(found.term, formula, found.theorem)]])
        return theorem

    def _refute(self, supposition: Theorem, age: int, effort: int, reach: int) -> Theorem | None:
        with self.scope() as leave:
            self.state.reach = reach
            self.suppose(supposition, age)
            absurd = self._search(effort)
            return None if absurd is None else leave(absurd)

    def suppose(self, theorem: Theorem, age: int) -> None:
        """An integer bound that cannot be slack is an equation, which lets terms be replaced."""
        self.learn(theorem, age)
        literal = theorem.conclusion
        found = comparison(literal)
        atom = literal.args[0] if literal.op == "not" else literal
        if found is None or atom.op != "le" or atom.args[1].sort != INT or degree(found[0]) > 1:
            return
        tight = self.simplify(normal(node("eq", spell(found[0]), ZERO)))
        if tight.term is TRUE and tight.theorem is not None:
            self.learn(tight.theorem, age)

    def _search(self, effort: int) -> Theorem | None:
        state = self.state
        while self.settle():
            tick()
            self._moves -= 1
            moves = self._moves_from_here(effort)
            move = next((move for move in moves if move is not None and move is not False), None)
            if isinstance(move, Theorem):
                return move
            if move is None or self._moves < 0:
                if self._floor == 0:
                    self.open_facts = [f for f, item in state.items.items() if item.age <= 0]
                return state.absurd
            if isinstance(move, Term):
                return by_cases(move, lambda x: self._refute(x, state.reach, effort, state.reach))
        return state.absurd

    def _moves_from_here(self, effort: int) -> Iterator[Move]:
        state, terms = self.state, self.terms()
        distance, nested = state.reach - self._floor, self._floor < 0
        near = [(f, item.age) for f, item in state.items.items() if item.age <= state.reach]
        yield splits.tighten_disequalities(self)
        yield unfolding.open_asked(self, terms, self._floor)
        yield splits.urgent(self, up_to=self._floor)
        yield instantiate_universals(self, terms, guess=False)
        yield congruences(self, terms, may_split=False)
        yield self._choices(terms) or sums.bound_largest(self, terms)
        yield splits.resolve_extrema(self, terms)
        yield self._arithmetic(0)
        yield unfolding.open_measures(self, terms, self._floor) if effort else False
        yield sums.align(self, terms) if effort else False
        yield any(take_apart(self, f, age) for f, age in near if effort and not is_numeric(f))
        yield sums.sum_universals(self, terms)
        if effort:
            yield self._arithmetic(1)
            if all(map(is_numeric, state.items)) and not any(map(_is_opaque, terms)):
                yield self._arithmetic(effort)  # nothing else has more to say
            yield any(sums.compare_termwise(self, formula, age, 1) for formula, age in near)
        if distance < 1:
            state.reach += 1
            yield True
        yield splits.urgent(self, up_to=state.reach)
        yield splits.idle(self, arithmetic=not effort)
        if not effort:
            return
        yield any(take_apart(self, formula, age) for formula, age in near)
        yield sums.bound_by_terms(self, terms)
        yield unfolding.open_unruled(self, terms)
        yield instantiate_universals(self, terms, guess=True)
        yield congruences(self, terms, may_split=True)
        if distance < (2 if nested or effort < 2 else 3):
            state.reach += 1
            yield True
        yield self._arithmetic(effort)
        yield splits.idle(self, arithmetic=True)

    def _choices(self, terms: dict[Term, int]) -> bool:
        chosen = [t for t in terms if t.op == "choose" and t.args[0] is not TRUE]
        new = [term for term in chosen if terms[term] <= self.state.reach and self.once(term)]
        for term in new:
            self.learn(choice(term), terms[term])
        return bool(new)

    def _arithmetic(self, effort: int) -> Theorem | None:
        goals: list[Theorem] = []
        facts: list[Theorem] = []
        for formula, item in self.state.items.items():
            if is_numeric(formula) and item.defines is None:
                (goals if item.age <= self._floor else facts).append(item.theorem)
        formulas = [theorem.conclusion for theorem in (*goals, *facts)]
        if effort == 0:
            needless = all(map(is_plain, formulas[: len(goals)]))
        else:  # integer equations can be unsolvable where the simplex finds a solution
            needless = effort == 1 and all(is_plain(f) and f.op != "eq" for f in formulas)
        if needless or not self.once("arithmetic", effort, *formulas):
            return None
        from ..nonlinear import refute  # late: most claims about shapes are linear

        return refute(facts, goals, effort)


def _is_opaque(term: Term) -> bool:
    return term.op in ("app", "field", "if", "choose", *BIG_OPERATORS)
