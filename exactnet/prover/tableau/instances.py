"""Instantiating `forall` facts at the terms on a branch."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice, product

from ...kernel.normal import normal
from ...kernel.sorts import fits
from ...kernel.terms import ONE, ZERO, Term, instantiate, node, subterms
from ..logic import instance
from .context import Context
from .matching import Binding, head, is_number, match, solve, substitute
from .rulebook import Universal

MAX_INSTANCES = 40  # of one fact in one round
MAX_COMPARED = 4  # among more terms, a pattern that is fully known is only looked up


class Matcher:
    """The terms of a branch, indexed for matching."""

    def __init__(self, context: Context, terms: Mapping[Term, int]) -> None:
        self.context, self.terms = context, terms
        self.by_head: dict[Hashable, list[Term]] = {}
        for term in sorted(terms, key=terms.__getitem__):
            self.by_head.setdefault(head(term), []).append(term)
        self.aliases: dict[Term, list[Term]] = {}
        for old, new, _ in context.state.equal.values():
            self.aliases.setdefault(new, []).append(old)

    def same(self, left: Term, right: Term) -> bool:
        if is_number(left) and self.context.in_model(normal(node("eq", left, right))):
            return True
        return bool(self.context.state.equal) and self.context.simplify(left).term is right

    def matches(
        self, patterns: Sequence[Term], variables: Sequence[Term], binding: Binding, limit: int
    ) -> Iterator[tuple[Binding, list[int]]]:
        if not patterns:
            yield binding, []
            return
        candidates = self.by_head.get(head(patterns[0]), [])
        is_fixed = all(var in binding for var in variables if var.value in patterns[0].free)
        if binding and is_fixed and len(candidates) > MAX_COMPARED:
            wanted = substitute(patterns[0], binding)
            candidates = [wanted] if wanted in self.terms else []
        for term in candidates:
            if self.terms[term] > limit:
                break
            found = match(patterns[0], term, variables, binding, self.same, self.aliases)
            if found is not None:
                for whole, ages in self.matches(patterns[1:], variables, found, limit):
                    yield whole, [self.terms[term], *ages]


def instantiate_universals(context: Context, terms: Mapping[Term, int], guess: bool) -> bool:
    """Use each fact where its triggers match. If `guess`, try plain values for what they miss."""
    state = context.state
    matcher = Matcher(context, {**state.original, **terms})
    universals = list(state.universals.values())
    triggered = context.rulebook.triggered
    universals += [universal for key in matcher.by_head for universal in triggered.get(key, ())]
    found: list[tuple[Universal, Sequence[Term], int]] = []
    for universal in universals:
        focus = universal.age <= state.reach  # such a fact may meet terms far from the goal
        for trigger in universal.triggers or [()]:
            limit = max(state.reach, 0) + 1 if focus or len(trigger) > 1 else state.reach
            matches = matcher.matches(trigger, universal.variables, {}, limit)
            for binding, ages in islice(matches, MAX_INSTANCES):
                if focus or min(ages, default=universal.age) <= state.reach:
                    age = min(max(ages, default=universal.age), state.reach) + 1
                    for values in _completions(
                        universal, binding, terms if guess and focus else {}
                    ):
                        found.append((universal, values, age))
    new = [entry for entry in found if context.once(entry[0].theorem.conclusion, *entry[1])]
    for universal, values, age in new:
        if context.state.absurd is None:
            context.learn(instance(universal.theorem, values), age)
    return bool(new)


def _completions(
    universal: Universal, binding: Binding, terms: Mapping[Term, int]
) -> Iterator[Sequence[Term]]:
    plain = [term for term in sorted(terms, key=terms.__getitem__) if term.op == "var"]
    plain += [ZERO, ONE] if terms else []
    choices = []
    for var in universal.variables:
        guesses = [*_edges(universal, var), *plain] if terms and var not in binding else []
        fitting = [guess for guess in dict.fromkeys(guesses) if fits(guess.sort, var.sort)]
        choices.append([binding[var]] if var in binding else fitting[:8])
    return islice(product(*choices), MAX_INSTANCES)


def _edges(universal: Universal, var: Term) -> Iterator[Term]:
    """The values at which an equation or inequality of the fact is just met."""
    body = universal.theorem.conclusion
    for _ in universal.variables:
        body = body.args[0]
    names = {other.value for other in universal.variables}
    for part in subterms(normal(instantiate(body, universal.variables))):
        if part.op not in ("le", "eq") or part.loose:
            continue
        if not is_number(part.args[0]):
            yield from (
                side for side in part.args if var in part.args and names.isdisjoint(side.free)
            )
        elif (root := solve(part.args[part.op == "le"], var)) is not None:
            steps = [root, node("floor", root), node("add", node("floor", root), ONE)]
            steps.append(node("sub", node("ceil", root), ONE))
            yield from (normal(step) for step in steps if names.isdisjoint(root.free))
