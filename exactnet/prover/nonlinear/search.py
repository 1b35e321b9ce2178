"""The order in which the methods are tried, and how much of each an effort buys."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.errors import LimitError
from ...kernel.polynomials import degree
from ...kernel.rules import Theorem, assume, discharge, propagate
from ...kernel.sorts import INT
from ...kernel.terms import FALSE, ZERO, Term, node, number, replace
from ..logic import absurdity, by_cases, generalized, instance, law, new_variable
from . import algebraic, exponentials, powers, splits, trigonometry
from .algebra import scaled
from .context import Context, Kind, Refuted
from .facts import Fact, contradiction, derived, equation, read
from .frames import Frame, Origin
from .integers import round_integers
from .orders import add_comparisons
from .products import Reach, products
from .relevance import relevant
from .resolution import functions, resolvents
from .signs import Meter
from .views import View, cleared_view, plain_view, without_radicals

if TYPE_CHECKING:
    from .samples import Survey


class Effort(NamedTuple):
    facts: int  # how many are looked at
    work: int  # roughly, in tenths of a millisecond
    strength: int  # of the methods tried on one case


EFFORTS = (Effort(10, 0, 0), Effort(24, 600, 1), Effort(40, 12_000, 2), Effort(80, 300_000, 3))
REACHES = (Reach(70, 0, 0, 6), Reach(400, 0, 2, 12), Reach(1_500, 1, 3, 16), Reach(6_000, 2, 3, 24))
MAX_CASE_DEPTH, MAX_PURSUED = 40, 8


class GiveUp(Exception):
    """The work is spent, or the facts are seen to be consistent."""


def refute(facts: Sequence[Theorem], goals: Sequence[Theorem], effort: int) -> Theorem | None:
    """Derive `false` from comparisons, with an effort from 0 to 3. `goals` are those to focus on."""
    for theorem in chain(goals, facts):
        if theorem.conclusion is FALSE:
            return theorem
    allowed = EFFORTS[min(effort, len(EFFORTS) - 1)]
    chosen = [(goal, Kind.GOAL) for goal in goals]
    chosen += [(fact, Kind.GIVEN) for fact in relevant(facts, goals, allowed.facts)]
    entries = [(fact, kind) for theorem, kind in chosen if (fact := read(theorem))]
    context = Context(_examine, powers.rounding_of_whole_powers)
    try:
        context.extend(entries)
        return Search(allowed, context.meter).close(context, 0)
    except Refuted as refuted:
        return refuted.theorem
    except (GiveUp, LimitError):
        return None


def _examine_root(context: Context, atom: Term) -> None:
    algebraic.examine_root(context, atom)
    exponentials.join_roots(context, atom)


EXAMINERS: dict[str, Callable[[Context, Term], None]] = {
    "inv": algebraic.examine_inverse,
    "sqrt": _examine_root,
    **dict.fromkeys(("max", "min", "abs"), algebraic.examine_extremum),
    **dict.fromkeys(("floor", "ceil"), algebraic.examine_rounding),
    "log": exponentials.examine_log,
    "exp": exponentials.examine_exp,
    "pow": powers.examine_power,
    **dict.fromkeys(("sin", "cos"), trigonometry.examine_wave),
}


def _examine(context: Context, atom: Term) -> None:
    if atom.op in EXAMINERS:
        EXAMINERS[atom.op](context, atom)


def deny(context: Context, facts: Iterable[Fact], depth: int) -> None:
    """Raise Refuted if `show` finds one of the facts false."""
    for fact in facts:
        if fact.relation == "!=":
            equations = context.vanishes(fact.p)
            above = None if equations is not None else context.show(fact.p, False, depth)
            below = above and context.show(scaled(-1, fact.p), False, depth)
            if equations is not None or (above and below):
                zero = (
                    equation(above, below)
                    if above and below
                    else derived(fact.p, "==", equations or [])
                )
                raise Refuted(absurdity(fact.theorem, zero.theorem))
            continue
        for sign in (1, -1) if fact.relation == "==" else (1,):
            opposite = context.show(scaled(-sign, fact.p), not fact.strict, depth)
            if opposite is not None:
                raise Refuted(contradiction([(sign, [fact]), (1, [opposite])]))


class Search:
    """Each method raises Refuted when it succeeds."""

    def __init__(self, effort: Effort, meter: Meter) -> None:
        self.allowed, self.strength, self.meter = effort.work, effort.strength, meter

    def spend(self, work: int) -> None:
        self.meter.work += work
        if self.meter.work > self.allowed:
            raise GiveUp

    def close(self, context: Context, depth: int) -> Theorem | None:
        context.tidy()
        deny(context, context.of_kind(Kind.GOAL) or plain_view(context).goals, 1)
        self.spend(10 + len(context.entries))
        context.settle(again=context.cases == 0 and any(atom.free for atom in context.examined))
        context.forget_parts()
        if case := next(splits.by_definition(context), None):
            if len(list(splits.by_definition(context))) > 1:
                self.combine(context, REACHES[0])
            return self.split(context, case, depth)
        self.estimate(context)
        self.combine(context, REACHES[0])
        round_integers(context)
        for _ in range(2):
            if add_comparisons(context):
                self.spend(3 * len(context.entries))
                self.estimate(context)
                round_integers(context)
                self.combine(context, REACHES[0])

        from .samples import survey  # late, as it imports numpy

        seen = survey(context, 4 if self.strength == 1 else 24)
        point = seen.point
        if seen.satisfiable:
            raise GiveUp
        self.spend(40 * self.strength)
        cases = chain(
            *[f(context) for f in (splits.by_domain, splits.by_integers, splits.by_roots)]
        )
        if case := next(cases, None):
            if context.cases == 0:
                self.combine(context, REACHES[1])
            return self.split(context, case, depth)
        if division := splits.by_remainder(context):
            return self.divide(context, *division, depth)
        for goal in plain_view(context).goals[:1]:
            if (squared := without_radicals(context, goal)) is not None:
                self.pursue(context, squared, depth, lambda _: True)
        self.approximate(context, seen, depth)
        if case := next(splits.by_factors(context), None):
            return self.split(context, case, depth)
        if self.strength > 1 and depth < 3:
            self.sum_squares(context)
            self.combine(context, REACHES[self.strength if depth == 0 else 2])
        cases = chain(splits.by_order(context), splits.by_subdivision(context, point, depth))
        case = next(cases, None) if self.strength > 1 else None
        return case and self.split(context, case, depth + 1)

    def split(self, context: Context, case: Fact, depth: int) -> Theorem | None:
        return by_cases(case.formula, lambda known: self.branch(context, [known], depth))

    def branch(self, context: Context, known: list[Theorem], depth: int) -> Theorem | None:
        context = context.copy()
        context.cases += 1
        if context.cases > MAX_CASE_DEPTH:
            return None
        try:
            for theorem in known:
                if theorem.conclusion is FALSE:
                    return theorem
                if (fact := read(theorem)) is not None:
                    context.add(fact, Kind.GIVEN)
            context.tidy()
            context.settle(again=True)
            return self.close(context, depth)
        except Refuted as refuted:
            return refuted.theorem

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
        values = [quotient, replace(rest, {q: quotient})]
        return absurdity(instance(never, values), law("floor_bounds", ratio))

    def estimate(self, context: Context) -> None:
        self.spend(5)
        context.tidy()
        unequal = [fact for fact in context.of_kind(Kind.GOAL, Kind.GIVEN) if fact.relation == "!="]
        view = plain_view(context)
        if any(degree(fact.p) > 1 for fact in view.goals + view.facts):
            deny(context, view.goals, 2)
        deny(context, unequal[:4], 1)

    def views(self, context: Context) -> list[View]:
        plain = plain_view(context)
        cleared = cleared_view(context, plain)
        return [plain] if cleared is None else [cleared, plain]

    def frames(self, context: Context, view: View) -> list[Frame]:
        facts = view.goals + view.facts
        shifted = Frame(context, facts, Origin.BOUND)
        if all(degree(fact.p) <= 1 for fact in facts):
            return [shifted]
        plain, relative = (
            Frame(context, view.facts + view.goals, kind) for kind in (Origin.ZERO, Origin.RELATIVE)
        )
        frames = [shifted] + [plain] * (len(plain.limits) != len(shifted.limits))
        return [relative] * relative.is_relative + frames

    def combine(self, context: Context, reach: Reach) -> None:
        views = self.views(context)
        if len(views) > 1:
            deny(context, views[0].goals, 1)
        for view in views:
            for frame in self.frames(context, view):
                columns = products(frame, view.goals, view.facts, reach)
                found = frame.refute(columns)
                if found is not None:
                    raise Refuted(found)
                self.spend(5 + sum([len(column.vector) for column in columns]) // 15)

    def approximate(self, context: Context, seen: "Survey", depth: int) -> None:
        """Try ever finer bounds on the transcendental functions, each on a copy of the facts."""
        from .tangents import series, series_of_roots, tangents

        sources: list[Callable[[Context], Iterable[Fact]]] = [
            lambda twin: tangents(twin, seen.point, mutual=False),
            lambda twin: series(twin, seen.point, 1),
            lambda twin: tangents(twin, seen.point, mutual=True),
            lambda twin: series(twin, seen.point, 2),
            series_of_roots,
            lambda twin: series(twin, seen.point, 4),
        ]
        twins = []
        for source in sources[: (0, 2, 5, 6)[self.strength]]:
            twin = context.copy()
            for lemma in source(twin):
                self.spend(8)
                twin.add(lemma)
            twin.settle()
            old = set(context.facts)
            if lemmas := [fact for fact in twin.facts if fact not in old]:
                twins.append(twin)
                bounds = sorted(lemmas + context.of_kind(Kind.LEMMA), key=seen.slack)
                for goal in plain_view(context).goals[:2]:
                    self.resolve(twin, resolvents(twin, goal, bounds, seen.allows), depth)
        for twin in [context, *twins[: 3 if depth < 2 else 1]]:
            self.combine(twin, REACHES[1])
        for twin in twins if depth == 0 and self.strength > 1 else ():
            self.combine(twin, REACHES[2])

    def resolve(self, context: Context, found: Iterable[Fact], depth: int) -> None:
        """The first consequence that is free of functions gets a search of its own."""
        algebraic = []
        for fact in islice(found, 6):
            deny(context, [fact], 1)
            algebraic += [] if functions(fact.p) else [fact]
        if algebraic:
            self.pursue(context, algebraic[0], depth, lambda fact: not functions(fact.p))

    def pursue(
        self, context: Context, goal: Fact, depth: int, stays: Callable[[Fact], bool]
    ) -> None:
        """Spend up to a third of the work that is left on a consequence of the goals."""
        if depth >= MAX_PURSUED:
            return
        inner = context.copy()
        inner.keep(lambda fact, kind: kind is not Kind.GOAL and stays(fact))
        inner.add(goal, Kind.GOAL)
        inner.cases += 1
        allowed, self.allowed = self.allowed, (2 * self.meter.work + self.allowed) // 3
        try:
            with suppress(GiveUp):
                if (absurd := self.close(inner, depth + 1)) is not None:
                    raise Refuted(absurd)
        finally:
            self.allowed = allowed

    def sum_squares(self, context: Context) -> None:
        from .squares import square_columns

        view = self.views(context)[0]
        frame = Frame(context, view.goals + view.facts, Origin.BOUND)
        for extra in range(self.strength + 1):
            columns, work = square_columns(frame, view.goals, view.facts, extra)
            found = frame.refute(columns) if columns else None
            if found is not None:
                raise Refuted(found)
            self.spend(work)
