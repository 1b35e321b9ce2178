"""Rewriting a term by what the branch knows: conditions, equations, rules, definitions."""

from collections.abc import Sequence
from functools import lru_cache

from ...kernel.arithmetic import trichotomy
from ...kernel.errors import Refusal
from ...kernel.normal import negation, normal
from ...kernel.rules import Equation, congruence, propagate, unfold
from ...kernel.rules import meaning as meaning_of
from ...kernel.sorts import BOOL, NET, Arrow
from ...kernel.terms import (
    BIG_OPERATORS,
    BINDERS,
    FALSE,
    TRUE,
    ZERO,
    Term,
    apply,
    called,
    node,
    subterms,
)
from ..clock import tick
from ..logic import instance, truth
from .context import Context, Doubt, Simplified
from .extrema import attained, candidates
from .matching import closed_parts, head, is_number, match, substitute
from .ranges import simplify_range
from .rulebook import Rewrite

MAX_RECURSION = 400  # a recursive definition is run in a proof only from a measure this small

meaning = lru_cache(maxsize=1024)(meaning_of)


class Simplifier(Context):
    def simplify(self, term: Term) -> Simplified:
        state = self.state
        if not term.args and term.op != "const" and term.sort != BOOL and term not in state.equal:
            return Simplified(term)
        result = state.sure.get(term) or state.unsure.get(term)
        if result is None:
            if term in self.under_way:  # circular rules must come to rest
                return Simplified(term)
            tick()
            self.under_way.add(term)
            try:
                result = self._simplify(term)
            finally:
                self.under_way.remove(term)
            (state.unsure if result.doubts or term.sort == BOOL else state.sure)[term] = result
        return result

    def _simplify(self, term: Term) -> Simplified:
        if term.sort == BOOL and (verdict := self._known(term)) is not None:
            return verdict
        inner = self.simplify_parts(term)
        if inner.theorem is not None:
            return chain(term, inner, self.simplify(inner.term))
        outer = self._step(term)
        if outer.theorem is not None:
            if head(term) in self.state.rewrites and is_number(term) and self.state.absurd is None:
                self.notice(term)  # its bounds pass to what replaces it
                self.state.absurd = self.state.absurd or self.simplex.add(outer.theorem)
            return chain(term, outer, self.simplify(outer.term))
        self.notice(term)
        return Simplified(term, None, merged(inner.doubts, outer.doubts))

    def notice(self, term: Term) -> None:
        """Called on each term that cannot be simplified."""

    def simplify_parts(self, term: Term) -> Simplified:
        """The branches of an `if` wait until its condition is decided."""
        parts = term.args[:1] if term.op == "if" else tuple(dict.fromkeys(closed_parts(term)))
        results = {part: self.simplify(part) for part in parts}
        doubts = merged(*[result.doubts for result in results.values()])
        equations = [(old, new.term, new.theorem) for old, new in results.items() if new.theorem]
        for chosen in (equations, [eq for eq in equations if eq[0].sort == eq[1].sort]):
            if chosen:
                try:
                    result = substitute(term, {old: new for old, new, _ in chosen})
                    if result is not term:
                        return Simplified(result, congruence(term, [chosen]), doubts)
                except Refusal:  # a closed form with fractions cannot stand where an Int must
                    continue
        return Simplified(term, None, doubts)

    def _known(self, formula: Term) -> Simplified | None:
        known = self.state.known
        if formula in (TRUE, FALSE):
            return Simplified(formula)
        if formula in known:
            return Simplified(TRUE, known[formula])
        if (denial := negation(formula)) in known:
            return Simplified(FALSE, known[denial])
        return None

    def _step(self, term: Term) -> Simplified:
        """One rewrite at the top of a term whose parts are simplified."""
        if term in self.state.equal:
            return Simplified(*self.state.equal[term][1:])
        match term.op:
            case "le" | "eq" if is_number(term.args[0]):
                return self.compare(term)
            case "if":
                return Simplified(term, None, (Doubt(term.args[0], True),))
            case "max" | "min" | "abs":
                return self._extremum(term)
            case "sum" | "prod" | "largest":
                ruled = self._rewrite(term)
                if ruled.theorem is None:
                    ruled = self.remembered[term] = simplify_range(self, term)
                return ruled
            case "floor" if self.indices and term.args[0].op == "pow":  # so that sums are geometric
                whole = self.holds(normal(node("eq", term, term.args[0])), 1)
                return Simplified(term if whole is None else term.args[0], whole)
            case "field" if self._can_unfold(term.args[0]):
                equation = unfolded(term.args[0])
                opened = substitute(term, {equation[0]: equation[1]})
                return Simplified(opened, congruence(term, [[equation]]))
            case "app" | "const":
                ruled = self._rewrite(term)
                has_rule = bool(ruled.doubts) and head(term) not in self.state.rewrites
                return ruled if ruled.theorem else self._unfold(term, has_rule) or ruled
        return Simplified(term)

    def compare(self, formula: Term) -> Simplified:
        if not self.consistent() or (value := self.in_model(formula)) is None:
            return Simplified(formula)
        if not value:
            theorem = self.refutes(formula)
        elif formula.op == "le":
            theorem = self.refutes(negation(formula))
        else:
            p = formula.args[0]
            below = self.refutes(normal(node("lt", p, ZERO)))
            above = below and self.refutes(normal(node("gt", p, ZERO)))
            theorem = below and above and propagate(formula, [trichotomy(p), below, above])
        return Simplified((TRUE if value else FALSE) if theorem else formula, theorem)

    def _extremum(self, term: Term) -> Simplified:
        for winner, loser in (candidates(term), candidates(term)[::-1]):
            wins = normal(node("le" if term.op == "min" else "ge", winner, loser))
            found = self.simplify(wins)
            if found.term is TRUE:
                return Simplified(winner, attained(term, winner, found.theorem or truth()))
        return Simplified(term, None, (Doubt(wins, False),))

    def _rewrite(self, term: Term) -> Simplified:
        if (found := self.recall(term)) is None:
            found = self.remembered[term] = self._apply_rules(term)
        return found

    def _apply_rules(self, term: Term) -> Simplified:
        key, doubts = head(term), []
        rules: Sequence[Rewrite] = self.state.rewrites.get(key, ())
        if called(term) is not None or term.op in BIG_OPERATORS:
            rules = (*rules, *self.rulebook.meet(term).rewrites.get(key, ()))
        for rule in rules:
            binding = match(rule.left, term, rule.variables)
            if binding is None or len(binding) < len(rule.variables):
                continue
            result = substitute(rule.right, binding)
            if result is term:
                continue
            premises = []
            for condition in sorted(rule.conditions, key=lambda part: part.height):
                needed = substitute(condition, binding)
                if (premise := self.holds(needed)) is None:
                    doubts.append(Doubt(self.simplify(needed).term, False))
                    break
                premises.append(premise)
            else:
                used = instance(rule.theorem, [binding[var] for var in rule.variables])
                try:
                    return Simplified(
                        result, propagate(node("eq", term, result), [used, *premises])
                    )
                except Refusal:  # the instance has a different normal form than its parts
                    continue
        return Simplified(term, None, tuple(doubts))

    def _unfold(self, term: Term, has_rule: bool) -> Simplified | None:
        """Open a definition if asked to, if it is a mere formula, or to take its value apart."""
        constant = called(term)
        if constant is None:
            return None
        if self._can_unfold(term):
            computable = not term.free and (is_number(term) or term.sort == BOOL)
            asked = head(term) in self.state.unfolding
            if asked or computable or _is_formula(term.args[0] if term.args else term):
                return Simplified(*unfolded(term)[1:])
        for part in () if has_rule or isinstance(term.sort, Arrow) else term.args[1:]:
            if is_number(part) or not self._can_unfold(part):
                continue
            ruled = self.rulebook.constructors.get(head(part), ())
            if constant.body is not None and (part.sort != NET or ruled):
                continue
            if constant.name == "width" and "depth" in ruled and part.free:
                continue  # such widths are long; the search opens them only if it must
            equation = unfolded(part)
            step = Simplified(substitute(term, {part: equation[1]}), congruence(term, [[equation]]))
            result = self.simplify(step.term)
            if (
                part.sort == NET
                or head(result.term) != head(term)
                or not _wraps_definition(result.term)
            ):
                return chain(term, step, result)
        return None

    def _can_unfold(self, term: Term) -> bool:
        constant = called(term)
        if (
            constant is None
            or constant.body is None
            or len(term.args[1:]) < len(constant.parameters)
        ):
            return False
        if constant.measure is None:
            return True
        size = normal(apply(constant.measure, *term.args[1 : 1 + len(constant.parameters)]))
        return size.op == "num" and bool(size.value <= MAX_RECURSION)


def _wraps_definition(term: Term) -> bool:
    constants = [called(arg) for arg in term.args[1:] if not is_number(arg)]
    return any(constant is not None and constant.body is not None for constant in constants)


@lru_cache(maxsize=1024)
def _is_formula(constant: Term) -> bool:
    """Whether a definition only abbreviates a number, with no range or recursion in it."""
    definition = constant.value
    if definition.measure is not None or definition.result not in ("Int", "Real"):
        return False
    body = meaning(constant)
    while body.op == "lambda":
        body = body.args[0]
    return not any(part.op in BINDERS or part.op in BIG_OPERATORS for part in subterms(body))


def unfolded(term: Term) -> Equation:
    constant, *args = term.args or (term,)
    return term, normal(apply(meaning(constant), *args)), unfold(constant, args)


def chain(term: Term, first: Simplified, second: Simplified) -> Simplified:
    if first.theorem is None or second.theorem is None:
        return Simplified(second.term, first.theorem or second.theorem, second.doubts)
    rounds = [[(term, first.term, first.theorem)], [(first.term, second.term, second.theorem)]]
    theorem = None if second.term is term else congruence(term, rounds)
    return Simplified(second.term, theorem, second.doubts)


def merged(*groups: Sequence[Doubt]) -> tuple[Doubt, ...]:
    return tuple(dict.fromkeys([doubt for group in groups for doubt in group]))
