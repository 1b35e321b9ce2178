"""The search on one branch: moves from cheap to dear, reaching ever further from the goal."""

from collections.abc import Callable, Iterator
from itertools import count

from ...kernel.arithmetic import comparison, trichotomy
from ...kernel.normal import conjuncts, negation, normal
from ...kernel.polynomials import degree, spell
from ...kernel.rules import Theorem, assume, choice, discharge, propagate, rewrite
from ...kernel.sorts import BOOL, INT, NET
from ...kernel.terms import BIG_OPERATORS, FALSE, TRUE, ZERO, Term, called, node, subterms
from ..clock import tick
from ..logic import by_cases, truth
from . import sums
from .context import Item
from .equality import congruences, take_apart
from .instances import instantiate_universals
from .knowledge import Knowledge, visible_terms
from .matching import head, is_number
from .rulebook import Rulebook, is_clause
from .simplifier import unfolded

NESTED = 100  # a search for a side condition starts this much younger, so it sees only its own goal
MAX_NESTED = 4
MAX_OPENED = 4  # calls of one recursive definition on a branch
MOVES = (60, 400, 2_000, 20_000)  # by effort
_CURVED = (
    "inv",
    "sqrt",
    "exp",
    "log",
    "pow",
    "sin",
    "cos",
    "pi",
    "max",
    "min",
    "abs",
    "floor",
    "ceil",
)

Move = (
    Theorem | Term | bool | None
)  # `false`; a condition to split on; whether something was learnt


class Branch(Knowledge):
    def __init__(self, rulebook: Rulebook) -> None:
        super().__init__(rulebook)
        self._floor = 0  # the age of the goal
        self._moves = 0
        self.open_facts: list[Term] | None = (
            None  # those near the goal, where the last search gave up
        )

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
        if not (effort or found.doubts or self.state.universals or not _is_plain(found.term)):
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
            move = next(
                (m for m in self._moves_from_here(effort) if m is not None and m is not False), None
            )
            if isinstance(move, Theorem):
                return move
            if move is None or self._moves < 0:
                if self._floor == 0:
                    self.open_facts = [f for f, item in state.items.items() if item.age <= 0]
                return state.absurd
            if isinstance(move, Term):
                reach = state.reach
                return by_cases(move, lambda case: self._refute(case, reach, effort, reach))  # noqa: B023
        return state.absurd

    def _moves_from_here(self, effort: int) -> Iterator[Move]:
        state, terms = self.state, self.terms()
        distance, nested = state.reach - self._floor, self._floor < 0
        near = [(f, item.age) for f, item in state.items.items() if item.age <= state.reach]
        yield self.tighten_disequalities()
        yield self._open_definitions(terms, asked=True)
        yield self._urgent_split(in_model=False)
        yield instantiate_universals(self, terms, guess=False)
        yield congruences(self, terms, may_split=False)
        yield self._choices(terms) or sums.bound_largest(self, terms)
        yield self._arithmetic(0)
        yield self._open_definitions(self._measures(terms), asked=False) if effort else False
        yield sums.align(self, terms) if effort else False
        yield any(take_apart(self, f, age) for f, age in near if effort and not _is_numeric(f))
        yield sums.sum_universals(self, terms)
        if effort:
            yield self._arithmetic(1)
            if all(map(_is_numeric, state.items)) and not any(map(_is_opaque, terms)):
                yield self._arithmetic(effort)  # nothing else has more to say
            yield any(sums.compare_termwise(self, formula, age, 1) for formula, age in near)
        if distance < 1:
            state.reach += 1
            yield True
        yield self._urgent_split(in_model=True)
        yield self._idle_split(arithmetic=not effort)
        if not effort:
            return
        yield any(take_apart(self, formula, age) for formula, age in near)
        yield sums.bound_by_terms(self, terms)
        yield self._open_definitions(terms, asked=False)
        yield instantiate_universals(self, terms, guess=True)
        yield congruences(self, terms, may_split=True)
        if distance < (2 if nested or effort < 2 else 3):
            state.reach += 1
            yield True
        yield self._arithmetic(effort)
        yield self._idle_split(arithmetic=True)

    def tighten_disequalities(self) -> bool:
        """A number that is not zero, and is known not to be on one side of it, is on the other."""
        for formula, item in list(self.state.items.items()):
            atom = formula.args[0] if formula.op == "not" else TRUE
            if atom.op != "eq" or not is_number(atom.args[0]) or item.age > self.state.reach + 1:
                continue
            below, above = [normal(node(side, *atom.args)) for side in ("lt", "gt")]
            if below in self.state.known or above in self.state.known:
                continue
            for side, other in ((below, above), (above, below)):
                if self.in_model(side) is False and (excluded := self.refutes(side)) is not None:
                    strict = propagate(other, [trichotomy(atom.args[0]), excluded, item.theorem])
                    self.state.absurd = self.simplex.add(strict)
                    self.state.known[other] = strict
                    self.state.items[other] = Item(strict, max(item.age, 1), item.doubts)
                    return True
        return False

    def _urgent_split(self, in_model: bool) -> Term | None:
        """A clause, `if` or disequality near the goal; first only what the model does not satisfy."""
        near = [(f, item) for f, item in self.state.items.items() if item.age <= self.state.reach]
        for formula, item in sorted(near, key=lambda pair: pair[1].age):
            if is_clause(formula):
                parts = formula.args[0].args
                satisfied = any(self.in_model(part) is False for part in parts)
                if in_model or item.age <= self._floor or not satisfied:
                    return min(parts, key=lambda part: part.height)
            elif formula.op == "eq" and formula.args[0].sort == BOOL:
                return min(formula.args, key=lambda side: side.height)
            elif formula.op == "not" and formula.args[0].op == "eq":
                left, right = formula.args[0].args
                if left.sort == BOOL:
                    return min(left, right, key=lambda side: side.height)
                tight = _is_plain(formula) and self.in_model(formula) is False
                simple = not any(term.op == "sum" for term in visible_terms(formula))
                if tight and simple and self.once("differ", left):
                    self.learn(trichotomy(left), item.age)
                    return normal(node("lt", left, ZERO))
            for doubt in item.doubts if formula.op != "forall" and not is_clause(formula) else ():
                if doubt.urgent and self._undecided(doubt.condition):
                    return doubt.condition
        return None

    def _idle_split(self, arithmetic: bool) -> Term | None:
        """A condition that might unblock a rule. Arithmetic splits its own max and min better."""
        for formula, item in self.state.items.items():
            if item.age <= self.state.reach and formula.op != "forall" and item.doubts:
                if arithmetic or any(term.op in ("app", "sum") for term in visible_terms(formula)):
                    for condition, _ in item.doubts:
                        atom = condition.args[0] if condition.op == "not" else condition
                        if atom.op in ("le", "eq") and self._undecided(condition):
                            return condition
        return None

    def _undecided(self, condition: Term) -> bool:
        known = self.state.known
        return bool(condition.args or condition.op == "var") and not (
            condition in known or negation(condition) in known
        )

    def _choices(self, terms: dict[Term, int]) -> bool:
        chosen = [t for t in terms if t.op == "choose" and t.args[0] is not TRUE]
        new = [term for term in chosen if terms[term] <= self.state.reach and self.once(term)]
        for term in new:
            self.learn(choice(term), terms[term])
        return bool(new)

    def _measures(self, terms: dict[Term, int]) -> dict[Term, int]:
        """Each use of a measure that the goal asks of a network whose widths can be had."""
        calls = {t: age for t, age in terms.items() if age <= self._floor and t.op == "app"}
        rules = [rule for rules in self.state.rewrites.values() for rule in rules]
        described = {rule.left.args[1] for rule in rules if is_number(rule.left)}
        asked = {
            head(term)
            for term in filter(is_number, calls)
            for arg in term.args[1:]
            if arg.sort == NET
            and (arg in described or ((built := called(arg)) is not None and built.measure is None))
        }
        return {term: age for term, age in calls.items() if head(term) in asked}

    def _open_definitions(self, terms: dict[Term, int], asked: bool) -> bool:
        """Learn what calls near the goal mean. The calls that a recursion makes stay closed."""
        state, learnt = self.state, False
        for term, age in terms.items():
            constant = called(term)
            if constant is None or constant.body is None or term in state.equal:
                continue
            if len(term.args[1:]) < len(constant.parameters) or age > state.reach:
                continue
            plain = is_number(term) or term.sort == BOOL
            if asked:
                wanted = head(term) in state.unfolding and age <= self._floor
            else:
                ruled = self.rulebook.constructors.get(head(term), ())
                closed = (
                    "depth" in ruled if constant.measure is None else term.sort == NET or not ruled
                )
                wanted = plain or (closed and "width" not in ruled)
            if not wanted or not self.once("unfold", term):
                continue
            equation = unfolded(term)
            for part in subterms(equation[1]):
                if head(part) == head(term) and not part.loose:
                    self.once("unfold", part)
                    self.once("unfold", self.simplify_parts(part).term)
            if constant.measure is not None and ("recursion", head(term), MAX_OPENED) in state.done:
                continue
            next(n for n in count(1) if self.once("recursion", head(term), n))
            if plain:
                self.learn(equation[2], age)
            else:
                self.replace(equation)
            learnt = True
        return learnt

    def _arithmetic(self, effort: int) -> Theorem | None:
        goals, facts = [], []
        for formula, item in self.state.items.items():
            if _is_numeric(formula) and item.defines is None:
                (goals if item.age <= self._floor else facts).append(item.theorem)
        formulas = [theorem.conclusion for theorem in (*goals, *facts)]
        if effort < 2 and all(map(_is_plain, formulas if effort else formulas[: len(goals)])):
            if not effort or not any(formula.op == "eq" for formula in formulas):
                return None
        if not self.once("arithmetic", effort, *formulas):
            return None
        from ..nonlinear import refute  # late: most claims about shapes are linear

        return refute(facts, goals, effort)


def _is_opaque(term: Term) -> bool:
    return term.op in ("app", "field", "if", "choose", *BIG_OPERATORS)


def _is_numeric(literal: Term) -> bool:
    return comparison(literal.args[0] if literal.op == "not" else literal) is not None


def _is_plain(formula: Term) -> bool:
    """Whether it is a comparison about which the simplex knows all there is."""
    found = comparison(formula.args[0] if formula.op == "not" else formula)
    return found is not None and all(
        len(m) < 2 and not (m and m[0].op in _CURVED) for m in found[0]
    )
