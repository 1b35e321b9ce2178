"""Running written proofs: each step becomes a small search, and their results one theorem."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..kernel.definedness import Condition
from ..kernel.errors import Error, Refusal
from ..kernel.normal import conjunction, conjuncts, negation, normal
from ..kernel.rules import Theorem, assume, discharge, propagate
from ..kernel.sorts import Arrow, Sort, fits
from ..kernel.terms import TRUE, Term, apply, bind, instantiate, node, replace
from ..language.entries import Block, Case, Have, Induction, Obtain, Place, Reasons, Step, Take, Use
from .clock import OutOfTime, remaining, time_limit
from .logic import absurdity, generalized, instance, law, new_variable
from .tableau import Branch
from .tableau.context import Witness, eliminate
from .tableau.rulebook import Rulebook
from .tableau.splits import tighten_disequalities

STEP_SECONDS = 30  # for one written step; a step that succeeds takes a small part of this
NO_REASONS = Reasons()
CONTEXT = 1  # the age of hypotheses and earlier steps; the goal and the reasons given are 0


class Stuck(Exception):
    """The search could not show `goal`."""

    def __init__(self, goal: Term, hypotheses: Sequence[Term], place: Place | None) -> None:
        super().__init__(goal, hypotheses, place)
        self.goal, self.hypotheses, self.place = goal, tuple(hypotheses), place
        self.condition: Condition | None = None  # set if the goal is a side condition
        self.left = goal  # the goal as simplified, in the case that stayed open


class Aside(NamedTuple):
    """A last step: show the side conditions, then go on with the proof of the conclusion."""

    conditions: Term
    conclusion: Term
    steps: tuple[Step, ...]


def parts(formula: Term) -> list[Term]:
    """The conjuncts of a formula as written."""
    return [p for arg in formula.args for p in parts(arg)] if formula.op == "and" else [formula]


class Script:
    def __init__(self, rulebook: Rulebook, effort: int) -> None:
        self.branch, self.effort = Branch(rulebook), effort
        self.shown: dict[Term, Theorem] = {}  # hypotheses and steps in force, as written
        self.place: Place | None = None

    def supposing(self, formula: Term, rest: Callable[[], Theorem]) -> Theorem:
        """What `rest` shows with the formula known; the formula stays among the hypotheses."""
        return self.knowing(formula, assume(formula), rest)

    def knowing(self, formula: Term, theorem: Theorem, rest: Callable[[], Theorem]) -> Theorem:
        outer = self.shown
        self.shown = {**outer, formula: theorem}
        try:
            with self.branch.scope() as leave:
                for part in parts(formula):
                    if part is not formula:
                        self.shown[part] = propagate(part, [theorem])
                self.branch.suppose(theorem, CONTEXT)
                while self.branch.settle() and tighten_disequalities(self.branch):
                    pass
                return leave(rest())
        finally:
            self.shown = outer

    def block(self, goal: Term, proof: Block, reasons: Reasons = NO_REASONS) -> Theorem:
        variables, steps = proof.variables, proof.steps
        body = goal
        for _ in variables:
            body = body.args[0]
        body, reasons = instantiate(body, variables), _both(reasons, proof.reasons)
        if steps and isinstance(steps[0], Induction):
            theorem = self._by_induction(variables, body, steps[0], steps[1:], reasons)
        else:
            theorem = self._implication(body, steps, reasons)
        return generalized(variables, theorem)

    def _implication(self, body: Term, steps: Sequence[Step], reasons: Reasons) -> Theorem:
        if body.op != "implies":
            return self.run(body, steps, reasons)
        premise, conclusion = body.args
        return discharge(
            premise, self.supposing(premise, lambda: self.run(conclusion, steps, reasons))
        )

    def run(self, goal: Term, steps: Sequence[Step], reasons: Reasons) -> Theorem:
        if not steps:
            return self.close(goal, reasons)
        step, outer_place = steps[0], self.place

        def rest(goal: Term = goal, reasons: Reasons = reasons) -> Theorem:
            self.place = outer_place
            return self.run(goal, steps[1:], reasons)

        if isinstance(step, Aside):
            defined = [self._side_condition(part, reasons) for part in parts(step.conditions)]
            return propagate(goal, [*defined, self.run(step.conclusion, step.steps, reasons)])
        self.place = step.place
        match step:
            case Have(_, formula, proof):
                return self.knowing(formula, self.block(formula, proof, reasons), rest)
            case Obtain(_, variables, formula, proof):
                exists = self.block(bind("exists", variables, formula), proof, reasons)
                witness = Witness(variables, normal(formula), exists)
                return eliminate(witness, self.supposing(formula, rest))
            case Take(place, values):
                body, values = goal, tuple(map(_restricted, values, _bound_sorts(goal)))
                for value in (*values, *step.values[len(values) :]):
                    if body.op != "exists" or not fits(value.sort, body.value[1]):
                        raise Error(f"{place}: the goal has no `exists` over {value.sort} here")
                    body = body.args[0]
                shown = rest(goal=instantiate(body, values))
                denial = negation(normal(goal))
                return discharge(denial, absurdity(shown, instance(assume(denial), values)))
            case Case(_, condition, proof):
                inner = _both(reasons, proof.reasons)
                holds = self.supposing(condition, lambda: self.run(goal, proof.steps, inner))
                fails = self.supposing(node("not", condition), rest)
                cases = [discharge(condition, holds), discharge(node("not", condition), fails)]
                return propagate(goal, cases)
            case Use(_, more):
                return rest(reasons=_both(reasons, more))
        raise Error(f"{step.place}: `induction` must be the first step of its block")

    def _side_condition(self, goal: Term, reasons: Reasons) -> Theorem:
        try:
            return self.close(goal, NO_REASONS)
        except Stuck:
            return self.close(goal, Reasons(reasons.hints, reasons.unfold))

    def _by_induction(
        self,
        variables: Sequence[Term],
        body: Term,
        step: Induction,
        steps: Sequence[Step],
        reasons: Reasons,
    ) -> Theorem:
        n, start = step.variable, step.start
        others = [var for var in variables if var is not n]
        claim = bind("forall", others, body)  # P(n)
        smaller = {var: new_variable(*var.value) for var in variables}
        k = smaller[n]
        below = node("and", node("le", start, k), node("lt", k, n))
        earlier = bind("forall", [k], node("implies", below, replace(claim, {n: k})))
        earlier_claim = propagate(
            replace(claim, {n: k}), [instance(assume(earlier), [k]), assume(below)]
        )
        at_smaller = discharge(below, instance(earlier_claim, [smaller[var] for var in others]))
        hypothesis = generalized(list(smaller.values()), at_smaller)

        def show() -> Theorem:
            return self._implication(body, steps, reasons)

        shown = generalized(others, self.knowing(step.hypothesis, hypothesis, show))
        inductive = generalized(
            [n],
            discharge(
                node("and", node("ge", n, start), earlier),
                _joined(earlier, node("ge", n, start), shown),
            ),
        )
        principle = law("induction", bind("lambda", [n], claim), start, n)
        self.place = step.place
        premise = body.args[0] if body.op == "implies" else TRUE
        started = discharge(
            premise, self.supposing(premise, lambda: self.close(node("ge", n, start), NO_REASONS))
        )
        reached = propagate(claim, [principle, inductive, assume(node("ge", n, start))])
        at_values = discharge(node("ge", n, start), instance(reached, others))
        return propagate(body, [at_values, started])

    def close(self, goal: Term, reasons: Reasons) -> Theorem:
        """Search for a proof, of one conjunct after another."""
        first, *others = parts(goal)
        theorem = self._search(first, reasons)
        if not others:
            return theorem
        remaining = node("and", *others)
        shown = self.knowing(first, theorem, lambda: self.close(remaining, reasons))
        return propagate(goal, [theorem, shown])

    def _search(self, goal: Term, reasons: Reasons) -> Theorem:
        branch = Branch(self.branch.rulebook) if reasons.only else self.branch
        stuck, branch.open_facts = Stuck(goal, list(self.shown), self.place), None
        try:
            with branch.scope() as leave, time_limit(STEP_SECONDS if self.place else float("inf")):
                for constant in reasons.unfold:
                    branch.state.unfolding[constant] = None
                    branch.revisit(constant)
                for formula, values in reasons.hints:
                    branch.learn(_at(self._recall(formula), values), 0)
                theorem = branch.prove(normal(goal), self.effort)
                if theorem is not None:
                    return leave(theorem)
        except OutOfTime as late:
            late.stuck = stuck  # type: ignore[attr-defined]
            if self.place is None or remaining() <= 0:
                raise
        except Refusal as refusal:  # a fault of the search, which must not end the run
            stuck.__cause__ = refusal
        if branch.open_facts is not None:
            stuck.left = negation(conjunction(branch.open_facts))
        raise stuck

    def _recall(self, formula: Term) -> Theorem:
        if formula in self.shown:
            return self.shown[formula]
        wanted = set(conjuncts(normal(formula)))
        for theorem in self.shown.values():
            if wanted <= set(conjuncts(theorem.conclusion)):
                return propagate(formula, [theorem])
        if formula.free:
            raise Error(f"{self.place}: a step that is named here is not in force")
        return assume(formula)


def _bound_sorts(goal: Term) -> Iterator[Sort]:
    while goal.op == "exists":
        yield goal.value[1]
        goal = goal.args[0]


def _restricted(value: Term, sort: Sort) -> Term:
    """A function on the reals, where one on the integers is wanted."""
    if isinstance(sort, Arrow) and isinstance(value.sort, Arrow) and not fits(value.sort, sort):
        var = new_variable("j", sort.argument)
        if fits(sort.argument, value.sort.argument):
            return bind("lambda", [var], _restricted(apply(value, var), sort.result))
    return value


def _joined(first: Term, second: Term, theorem: Theorem) -> Theorem:
    """The theorem, with its two hypotheses replaced by their conjunction."""
    implication = discharge(first, discharge(second, theorem))
    return propagate(theorem.conclusion, [implication, assume(node("and", first, second))])


def _both(first: Reasons, second: Reasons) -> Reasons:
    if second.only:
        return Reasons(second.hints, first.unfold + second.unfold, True)
    return Reasons(first.hints + second.hints, first.unfold + second.unfold, first.only)


def _at(theorem: Theorem, values: Sequence[Term | None]) -> Theorem:
    """The fact at the given values, still general in the variables that have none."""
    formula, chosen, left_open = theorem.conclusion, [], []
    for value in values:
        if formula.op != "forall":
            break
        if value is None:
            left_open.append(value := new_variable(*formula.value))
        chosen.append(value)
        formula = formula.args[0]
    return generalized(left_open, instance(theorem, chosen))
