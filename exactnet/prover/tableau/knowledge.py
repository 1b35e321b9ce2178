"""Taking facts into a branch, and keeping them simplified as it learns more."""

from collections.abc import Iterator
from functools import lru_cache

from ...kernel.arithmetic import comparison
from ...kernel.errors import Refusal
from ...kernel.normal import conjuncts, negation, normal
from ...kernel.polynomials import polynomial
from ...kernel.rules import Equation, Theorem, assume, propagate, rewrite
from ...kernel.sorts import INT
from ...kernel.terms import FALSE, TRUE, Term, apply, called, node, subterms
from ..logic import absurdity, instance, law
from .context import Item, Simplified, Witness
from .equality import orient
from .extrema import extremum_bounds
from .matching import choose_triggers, closed_parts, head, match, mentions
from .ranges import INDEX
from .rulebook import (
    Rewrite,
    Universal,
    as_rewrites,
    concluding,
    equation_of,
    is_clause,
    opened,
    premises_and_conclusion,
)
from .simplifier import Simplifier
from .sums import lower_bounds

MAX_RESTATED = 16  # times in a row, since a user's equations may rewrite for ever
BACKGROUND = 9  # the age of facts that serve arithmetic only


def _turn(formula: Term) -> tuple[int, int]:
    """Bounds come first and `forall` facts last, since each helps to simplify the next."""
    return {"eq": 1, "forall": 2}.get(formula.op, 0), formula.height


@lru_cache(maxsize=20_000)
def visible_terms(formula: Term) -> tuple[Term, ...]:
    """The complete subterms, short of those that wait behind an `if`."""
    seen: dict[Term, None] = {}
    pending = [formula]
    while pending:
        term = pending.pop()
        if term not in seen:
            seen[term] = None
            pending.extend(term.args[:1] if term.op == "if" else closed_parts(term))
    return tuple(seen)


@lru_cache(maxsize=20_000)
def _all_terms(formula: Term) -> frozenset[Term]:
    return frozenset(subterms(formula))


class Knowledge(Simplifier):
    _noticing = _restating = _reading = 0

    def learn(self, theorem: Theorem, age: int) -> None:
        state, formula = self.state, theorem.conclusion
        if theorem.step[0] == "assume":
            self.supposed.add(formula)
            state.suppositions[formula] = None
        if state.absurd is not None or formula is TRUE:
            return
        if formula is FALSE:
            state.absurd = theorem
        elif negation(formula) in state.known:
            state.absurd = absurdity(theorem, state.known[negation(formula)])
        elif formula.op == "and":
            state.known.setdefault(formula, theorem)
            for part in sorted(formula.args, key=_turn):
                self.learn(propagate(part, [theorem]), age)
        elif formula not in state.known:
            self._absorb(theorem, age)
        else:
            self._rejuvenate(formula, age)

    def _rejuvenate(self, formula: Term, age: int) -> None:
        state = self.state
        if formula in state.items and age < state.items[formula].age:
            state.items[formula] = state.items[formula]._replace(age=age)
            if formula in state.universals:
                state.universals[formula] = state.universals[formula]._replace(age=age)
        elif formula in state.became and self.once("younger", formula, age):
            for part in conjuncts(state.became[formula]):
                self._rejuvenate(part, age)

    def _absorb(self, theorem: Theorem, age: int) -> None:
        """Simplify a fact. A comparison is kept even if it follows, for products may need it."""
        state, formula = self.state, theorem.conclusion
        atom = formula.args[0] if formula.op == "not" else formula
        if atom.op in ("le", "eq", "and", "forall"):
            result = self.simplify_parts(atom)
        else:
            result = self.simplify(atom)
        if result.theorem is not None and self._restating < MAX_RESTATED:
            if age <= state.reach:  # a trigger may speak of a call that is now rewritten
                for term in visible_terms(formula):
                    if head(term) in self.rulebook.triggered:
                        state.original.setdefault(term, age)
            self._restate(theorem, (atom, result.term, result.theorem), age)
            state.known.setdefault(formula, theorem)
            return
        if state.absurd is None:
            state.known[formula] = theorem
            state.unsure = {}
            self._record(Item(theorem, age, result.doubts))

    def _restate(self, theorem: Theorem, equation: Equation, age: int) -> None:
        simpler = rewrite(theorem, [[equation]])
        self.state.became[theorem.conclusion] = simpler.conclusion
        self._restating += 1
        try:
            self.learn(simpler, age)
        finally:
            self._restating -= 1

    def _record(self, item: Item) -> None:
        state, theorem = self.state, item.theorem
        formula = theorem.conclusion
        if formula.op == "not" and formula.args[0].op == "forall":
            variables, body = opened(formula.args[0])
            supposition = negation(normal(body))
            state.witnesses[formula] = Witness(variables, supposition, theorem)
            state.became[formula] = supposition
            self.learn(assume(supposition), item.age)
            return
        state.items[formula] = item
        if comparison(formula) is not None:
            state.absurd = self.simplex.add(theorem)
        if formula.op == "forall":
            self._record_universal(theorem, item.age)
        settled = formula.op == "eq" and not any(doubt.urgent for doubt in item.doubts)
        if settled and (pair := orient(formula)) is not None:
            self.replace((*pair, theorem))
            state.items[formula] = item._replace(defines=pair[0])

    def replace(self, equation: Equation) -> None:
        self.state.equal[equation[0]] = equation
        self.revisit(equation[0])

    def revisit(self, term: Term) -> None:
        """Have the facts that mention this term simplified again."""
        self.state.replaced[term] = None
        self.state.sure, self.state.unsure = {}, {}

    def _record_universal(self, theorem: Theorem, age: int) -> None:
        self._reading += 1  # its sums are only looked at, so only sizes need signs
        try:
            self._read_universal(theorem, age)
        finally:
            self._reading -= 1

    def _read_universal(self, theorem: Theorem, age: int) -> None:
        """Triggers come from the fact as it stands, and as it reads once simplified."""
        state = self.state
        variables, body = opened(theorem.conclusion)
        body = normal(body)
        premises, conclusion = premises_and_conclusion(body)
        with self.scope():
            readings = [self.simplify(premise).term for premise in premises]
            for premise in premises:
                if comparison(premise) is not None:
                    self.learn(assume(premise), BACKGROUND)
            for part in conjuncts(conclusion):
                atom = part.args[0] if part.op == "not" else part
                simplify = self.simplify_parts if atom.op in ("le", "eq") else self.simplify
                readings.append(simplify(atom).term)
        triggers = [*choose_triggers(readings, variables), *choose_triggers([body], variables)]
        universal = Universal(theorem, variables, list(dict.fromkeys(triggers)), age)
        state.universals[theorem.conclusion] = universal
        for rule in filter(None, map(self._restated, as_rewrites(theorem, variables, body))):
            older = [other for rules in state.rewrites.values() for other in rules]
            self._add_rewrite(rule)
            for other in older:  # the new rule may change how their left sides read
                if any(rule.left.args[0] in _all_terms(arg) for arg in other.left.args[1:]):
                    key = head(other.left)
                    state.rewrites[key] = tuple(x for x in state.rewrites[key] if x is not other)
                    self.revisit(other.left.args[0])
                    self.remembered = {}
                    self._add_rewrite(self._restated(other) or other)

    def _add_rewrite(self, rule: Rewrite) -> None:
        key = head(rule.left)
        self.state.rewrites[key] = (rule, *self.state.rewrites.get(key, ()))
        self.revisit(rule.left.args[0])

    def _restated(self, rule: Rewrite) -> Rewrite | None:
        """The rule for its left side as simplified, since that is how terms will meet it."""
        with self.scope():
            for part in rule.conditions:
                if comparison(part) is not None:
                    self.learn(assume(part), BACKGROUND)
            left = self.simplify(rule.left)
        if left.theorem is None:
            return rule
        if left.term.op != "app" or mentions(left.term, rule.right):  # it is the simpler side
            binding = match(rule.right, rule.right, rule.variables) or {}
            turns = rule.right.op == "app" and len(binding) == len(rule.variables)
            stays = mentions(left.term, rule.right) or not turns
            return None if stays else rule._replace(left=rule.right, right=rule.left)
        equation = rewrite(equation_of(rule), [[(rule.left, left.term, left.theorem)]])
        return concluding(rule, equation)._replace(left=left.term)

    def notice(self, term: Term) -> None:
        """Learn the bounds that come with a term, so that conditions on it can be decided."""
        if not term.args or self._noticing > 2 or not self.once("notice", term):
            return
        self._noticing += 1
        try:
            for theorem in self._bounds(term):
                self._learn_plainly(theorem)
        except Refusal:  # a degenerate instance, whose normal form says something else
            pass
        finally:
            self._noticing -= 1

    def _bounds(self, term: Term) -> Iterator[Theorem]:
        if term.op in ("max", "min", "abs"):
            yield from extremum_bounds(term)
        elif term.op in ("floor", "ceil"):
            yield law(f"{term.op}_bounds", *term.args)
        elif term.op == "sum" and self._may_have_sign(term):
            yield from lower_bounds(self, term)
        elif called(term) is not None:
            for universal in self.rulebook.bounds.get(head(term), ()):
                binding = match(universal.triggers[0][0], term, universal.variables)
                if binding is not None:
                    yield instance(universal.theorem, [binding[var] for var in universal.variables])

    def _may_have_sign(self, total: Term) -> bool:
        """Not if the summand is odd in a call about which nothing general is known."""
        if self._reading and total.sort != INT:
            return False
        (monomial,) = polynomial(normal(apply(total.args[0], INDEX)))
        for atom in monomial:
            if atom.op == "app" and monomial.count(atom) % 2:
                key, book, constant = atom.args[0], self.rulebook.meet(atom), called(atom)
                general = key in book.bounds or key in book.triggered
                local = any(key in _all_terms(formula) for formula in self.state.universals)
                plain = constant is None or constant.body is None
                if plain and not general and not local and not any(map(called, atom.args[1:])):
                    return False
        return True

    def _learn_plainly(self, theorem: Theorem) -> None:
        state = self.state
        for part in conjuncts(theorem.conclusion):
            if part not in state.known and state.absurd is None:
                fact = theorem if part is theorem.conclusion else propagate(part, [theorem])
                if any(
                    term.op == "sum" and term not in state.unsure for term in closed_parts(part)
                ):
                    self.learn(fact, BACKGROUND)
                else:
                    state.known[part], state.items[part] = fact, Item(fact, BACKGROUND)
                    state.absurd = self.simplex.add(fact)

    def settle(self) -> bool:
        """Simplify the facts again until none changes. False if they are contradictory."""
        state = self.state
        while self.consistent():
            replaced, state.replaced, state.unsure = state.replaced, {}, {}
            size = len(state.known)
            for formula, item in list(state.items.items()):
                if state.absurd is not None or formula not in state.items:
                    continue
                touched = bool(replaced) and any(
                    term is not item.defines and term in _all_terms(formula) for term in replaced
                )
                opens = (
                    touched
                    and formula.op == "forall"
                    and _all_terms(formula) & state.unfolding.keys()
                )
                if opens and self.once("reread", formula, len(state.unfolding)):
                    self._record_universal(item.theorem, state.items[formula].age)
                if touched or (item.age <= state.reach + 1 and self._is_resolved(formula, item)):
                    self._refresh(formula, state.items[formula])
            if len(state.known) == size and not state.replaced:
                return self.consistent()
        return False

    def _is_resolved(self, formula: Term, item: Item) -> bool:
        """Whether something that the fact waits for has been decided."""
        waiting = [doubt.condition for doubt in item.doubts]
        waiting += formula.args[0].args if is_clause(formula) else ()
        return any(self._is_decided(condition) for condition in waiting)

    def _is_decided(self, condition: Term) -> bool:
        atom = condition.args[0] if condition.op == "not" else condition
        if atom.op == "and" and any(map(self._is_decided, atom.args)):
            return True
        if atom in self.state.known or negation(atom) in self.state.known:
            return True
        key = node("not", node("not", atom))  # not normal, so free to keep this answer
        if key not in self.state.unsure and comparison(atom) is not None:
            self.state.unsure[key] = self.compare(atom)
        return key in self.state.unsure and self.state.unsure[key].theorem is not None

    def _refresh(self, formula: Term, item: Item) -> None:
        state = self.state
        atom = formula.args[0] if formula.op == "not" else formula
        if item.defines is not None:
            changed = item.doubts or self.simplify_parts(item.defines).theorem is not None
            result = self._without(item.defines, atom) if changed else Simplified(atom)
        elif atom.op == "app" and head(atom) in state.unfolding:
            del state.known[formula]
            result = self.simplify(atom)
            state.known[formula] = item.theorem
        else:
            result = self.simplify_parts(atom)
        if result.theorem is None:
            state.items[formula] = item._replace(doubts=result.doubts)
            return
        del state.items[formula]
        state.universals.pop(formula, None)
        self._restate(item.theorem, (atom, result.term, result.theorem), item.age)

    def _without(self, left: Term, atom: Term) -> Simplified:
        """Simplify an equation, though not by itself."""
        state = self.state
        equation = state.equal.pop(left, None)
        state.sure, state.unsure = {}, {}
        result = self.simplify_parts(atom)
        if result.theorem is None and equation is not None:
            state.equal[left] = equation
            state.sure, state.unsure = {}, {}
        return result

    def terms(self) -> dict[Term, int]:
        """The terms of the facts that are no longer in doubt, each with its least age."""
        ages: dict[Term, int] = {}
        limit = max(self.state.reach, 0) + 2
        for formula, item in self.state.items.items():
            if item.age <= limit and not is_clause(formula):
                for term in visible_terms(formula):
                    if item.age < ages.get(term, BACKGROUND):
                        ages[term] = item.age
        return ages
