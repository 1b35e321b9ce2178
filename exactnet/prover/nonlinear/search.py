"""The order in which the methods are tried, and how much of each an effort buys."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.errors import LimitError
from ...kernel.normal import normal
from ...kernel.rules import Theorem, assume, discharge, propagate
from ...kernel.sorts import INT
from ...kernel.terms import FALSE, ZERO, Term, node, number, replace
from ..logic import absurdity, by_cases, generalized, instance, law, new_variable
from . import algebraic, exponentials, extrema, powers, rounding, splits, trigonometry
from .algebra import nested_atoms
from .context import Context, Kind, Refuted
from .facts import Fact, read
from .integers import round_integers
from .methods import combine, deny, estimate, sharpen_constants, sum_squares
from .orders import add_comparisons
from .products import Reach
from .relevance import relevant
from .resolution import Targets, functions, mixed_unknowns, resolvents
from .views import is_bound, plain_view, without_radicals
from .work import GiveUp, Meter

if TYPE_CHECKING:
    from .samples import Survey


class Effort(NamedTuple):
    facts: int  # how many are looked at
    work: int


EFFORTS = (Effort(10, 0), Effort(24, 900), Effort(40, 14_000), Effort(80, 300_000))
NEAR, MIDDLE, FAR, FARTHEST = (
    Reach(70, 0, 0, 6),
    Reach(400, 0, 2, 12),
    Reach(1_500, 1, 3, 16),
    Reach(6_000, 2, 3, 24),
)
SURVEY_ROUNDS = (0, 5, 24, 60)
MAX_CASE_DEPTH, MAX_PURSUED = 40, 8


def refute(facts: Sequence[Theorem], goals: Sequence[Theorem], effort: int) -> Theorem | None:
    """Derive `false` from comparisons, with an effort from 0 to 3. Focus on `goals`."""
    for theorem in chain(goals, facts):
        if theorem.conclusion is FALSE:
            return theorem
    effort = min(effort, len(EFFORTS) - 1)
    chosen = [(goal, Kind.GOAL) for goal in goals]
    chosen += [(fact, Kind.GIVEN) for fact in relevant(facts, goals, EFFORTS[effort].facts)]
    context = Context(Meter(EFFORTS[effort].work), _examine, powers.rounding_of_whole_powers)
    try:
        context.extend([(fact, kind) for theorem, kind in chosen if (fact := read(theorem))])
        return Search(effort).close(context, 0)
    except Refuted as refuted:
        return refuted.theorem
    except (GiveUp, LimitError):
        return None


def _examine(context: Context, atom: Term) -> None:
    match atom.op:
        case "inv":
            algebraic.examine_inverse(context, atom)
        case "sqrt":
            algebraic.examine_root(context, atom)
            exponentials.join_roots(context, atom)
        case "abs" if rule := powers.absolute_of_power(context, atom):
            context.rewrite(atom, rule)
        case "max" | "min" | "abs":
            extrema.examine_extremum(context, atom)
        case "floor" | "ceil":
            rounding.examine_rounding(context, atom)
        case "log":
            exponentials.examine_log(context, atom)
        case "exp":
            exponentials.examine_exp(context, atom)
        case "pow":
            powers.examine_power(context, atom)
        case "sin" | "cos":
            trigonometry.examine_wave(context, atom)


class Search:
    """`depth` counts the steps that could go on for ever, such as cutting a range in two."""

    def __init__(self, effort: int) -> None:
        self.effort = effort

    def close(self, context: Context, depth: int) -> Theorem | None:
        """Refute one case. `false` is returned or raised with Refuted, whichever is nearer."""
        context.tidy()
        goals = context.of_kind(Kind.GOAL)
        deny(
            context,
            [goal for goal in goals if not is_bound(goal)] or goals or plain_view(context).goals,
            1,
        )
        context.meter.spend(10 + len(context.entries))
        context.settle(again=context.cases == 0 and any(atom.free for atom in context.examined))
        context.forget_parts()
        extrema.without_needless_extrema(context)
        if cases := list(splits.by_definition(context)):
            if len(cases) > 1:
                combine(context, NEAR)
            if len(cases) > 2 and context.cases == 0:
                self.survey(context)
                estimate(context)
                combine(context, MIDDLE)
            return self.split(context, cases[0], depth)
        estimate(context)
        combine(context, NEAR)
        seen = self.survey(context)
        round_integers(context)
        for _ in range(2):
            if not add_comparisons(context):
                break
            context.meter.spend(3 * len(context.entries))
            estimate(context)
            round_integers(context)
            combine(context, NEAR)
        return self.close_slowly(context, seen, depth)

    def survey(self, context: Context) -> Survey:
        from .samples import survey  # late, as it imports numpy

        seen = survey(context, SURVEY_ROUNDS[self.effort])
        if seen.satisfiable:
            raise GiveUp
        context.meter.spend(4 * SURVEY_ROUNDS[self.effort])
        return seen

    def close_slowly(self, context: Context, seen: Survey, depth: int) -> Theorem | None:
        for atom, needed in islice(splits.unmet_domains(context), 3):
            if (theorem := self.establish(context, atom, needed, depth)) is not None:
                return self.branch(context, [theorem], depth)
        exact = splits.by_domain, splits.by_arguments, splits.by_integers, splits.by_roots
        case = next(chain(*[source(context) for source in exact]), None)
        division = splits.by_remainder(context)
        if (case or division) and context.cases == 0:
            combine(context, MIDDLE)
        if case:
            return self.split(context, case, depth)
        if division:
            return self.divide(context, *division, depth)
        goals = plain_view(context).goals[:1]
        for goal in goals:
            if not functions(goal.p) and (squared := without_radicals(context, goal)):
                self.pursue(context, squared, depth, lambda _: True)
        self.approximate(context, seen, depth)
        if case := next(splits.by_factors(context), None):
            return self.split(context, case, depth)
        if self.effort == 1:
            return None
        if depth < 3:
            sharpen_constants(context)
            if not any(mixed_unknowns(goal.p) for goal in goals):
                sum_squares(context, self.effort)
            combine(context, FARTHEST if self.effort > 2 and depth == 0 else FAR)
        cases = chain(splits.by_order(context), splits.by_subdivision(context, seen.point, depth))
        case = next(cases, None)
        return None if case is None else self.split(context, case, depth + 1)

    def split(self, context: Context, case: Fact, depth: int) -> Theorem | None:
        def refute_case(known: Theorem) -> Theorem | None:
            start = context.meter.work
            absurd = self.branch(context, [known], depth)
            if absurd is not None and depth == 0:
                context.meter.refund(start)
            return absurd

        return by_cases(case.formula, refute_case)

    def branch(
        self, context: Context, known: list[Theorem], depth: int, kind: Kind = Kind.GIVEN
    ) -> Theorem | None:
        context = context.copy()
        context.cases += 1
        if context.cases > MAX_CASE_DEPTH:
            return None
        try:
            for theorem in known:
                if theorem.conclusion is FALSE:
                    return theorem
                if (fact := read(theorem)) is not None:
                    context.add(fact, kind)
            context.tidy()
            context.settle(again=True)
            return self.close(context, depth)
        except Refuted as refuted:
            return refuted.theorem

    def establish(self, context: Context, atom: Term, needed: Fact, depth: int) -> Theorem | None:
        """Prove that an atom's argument is in its domain, from the facts that do not mention it."""
        inner, denial = context.copy(), needed.denial().theorem
        inner.keep(lambda fact, kind: kind is not Kind.GOAL and atom not in nested_atoms([fact.p]))
        with context.meter.attempt():
            if (absurd := self.branch(inner, [denial], depth + 1, Kind.GOAL)) is not None:
                return discharge(denial.conclusion, absurd)
        return None

    def divide(self, context: Context, n: Term, modulus: int, depth: int) -> Theorem | None:
        """Go on with n = modulus*q + r, for new unknowns q and r."""
        q, r, m = new_variable("q", INT), new_variable("r", INT), number(modulus)
        rest = node("sub", n, node("mul", m, q))
        parts = [node("le", ZERO, r), node("lt", r, m), node("eq", r, rest)]
        claim = assume(node("and", *parts))
        absurd = self.branch(context, [propagate(part, [claim]) for part in parts], depth)
        if absurd is None:
            return None
        ratio = node("div", n, m)
        quotient = node("floor", ratio)
        never = generalized([q, r], discharge(claim.conclusion, absurd))
        values = [quotient, normal(replace(rest, {q: quotient}))]
        return absurdity(instance(never, values), law("floor_bounds", ratio))

    def approximate(self, context: Context, seen: Survey, depth: int) -> None:
        """Try ever finer bounds on the transcendental functions, each on a copy of the facts."""
        from .series import series, series_of_exponents, series_of_roots
        from .tangents import by_jensen, tangents

        goals = plain_view(context).goals[:2]
        for goal in goals:
            deny(context, by_jensen(context, goal), 1)
        sources: list[Callable[[Context], Iterable[Fact]]] = [
            lambda twin: tangents(twin, seen.point, mutual=False),
            lambda twin: series(twin, seen.point, 1),
            lambda twin: tangents(twin, seen.point, mutual=True),
            lambda twin: series(twin, seen.point, 2),
            series_of_roots,
            series_of_exponents,
            lambda twin: series(twin, seen.point, 4),
        ]
        twins = []
        for source in sources[: 2 if self.effort == 1 else None]:
            twin = context.copy()
            for lemma in source(twin):
                context.meter.spend(8)
                twin.add(lemma)
            twin.settle()
            old = set(context.facts)
            if lemmas := [fact for fact in twin.facts if fact not in old]:
                twins.append(twin)
                bounds = sorted(lemmas + context.of_kind(Kind.LEMMA), key=seen.slack)
                targets = mixed_unknowns if source is series_of_exponents else functions
                for goal in plain_view(twin).goals[:2]:
                    found = resolvents(twin, goal, bounds, targets, seen.allows)
                    self.resolve(twin, found, targets, depth)
        for twin in [context, *twins[: 3 if depth < 2 else 1]]:
            combine(twin, MIDDLE)
        with context.meter.attempt():
            for twin in twins[:3] if depth == 0 and self.effort > 1 else ():
                combine(twin, FAR)

    def resolve(
        self, context: Context, found: Iterable[Fact], targets: Targets, depth: int
    ) -> None:
        """The first consequence that is rid of the targets gets a search of its own."""
        plain = []
        for fact in islice(found, 6):
            deny(context, [fact], 1)
            plain += [] if targets(fact.p) else [fact]
        if plain:
            self.pursue(context, plain[0], depth, lambda fact: not targets(fact.p))

    def pursue(
        self, context: Context, goal: Fact, depth: int, stays: Callable[[Fact], bool]
    ) -> None:
        """Try to refute a consequence of the goals in their place."""
        if depth >= MAX_PURSUED:
            return
        inner = context.copy()
        inner.keep(lambda fact, kind: kind is not Kind.GOAL and stays(fact))
        inner.add(goal, Kind.GOAL)
        inner.cases += 1
        with context.meter.attempt():
            if (absurd := self.close(inner, depth + 1)) is not None:
                raise Refuted(absurd)
