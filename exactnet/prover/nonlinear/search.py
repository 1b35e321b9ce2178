"""The order in which the methods are tried, and how much of each an effort buys."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from ...kernel.errors import LimitError
from ...kernel.polynomials import degree
from ...kernel.rules import Theorem
from ...kernel.terms import FALSE, Term
from ..logic import absurdity, by_cases
from . import algebraic, exponentials, powers, splits, trigonometry
from .algebra import scaled
from .context import Context, Kind, Refuted
from .facts import Fact, contradiction, derived, equation, read
from .frames import Frame
from .integers import refute_over_integers
from .orders import add_comparisons
from .products import Reach, products
from .relevance import relevant
from .signs import Meter
from .views import View, cleared_view, plain_view


class Effort(NamedTuple):
    facts: int  # how many are looked at
    work: int  # roughly, in tenths of a millisecond
    strength: int  # of the methods tried on one case


EFFORTS = (Effort(10, 0, 0), Effort(24, 600, 1), Effort(40, 12_000, 2), Effort(80, 300_000, 3))
REACHES = (Reach(70, 0, 6), Reach(500, 0, 12), Reach(1_500, 1, 16), Reach(6_000, 2, 24))
MAX_CASE_DEPTH = 40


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
                zero = equation(above, below) if above and below else derived(fact.p, "==", equations or [])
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
        context.check_bounds()
        context.settle()
        deny(context, context.of_kind(Kind.GOAL) or plain_view(context).goals, 1)
        self.spend(10 + len(context.entries))
        context.settle(again=any(atom.free for atom in context.examined))
        self.estimate(context)
        if case := next(splits.by_definition(context), None):
            if depth == 0 or len(list(splits.by_definition(context))) > 2:
                self.combine(context, REACHES[0])
            return self.split(context, case, depth)
        self.combine(context, REACHES[0])
        refute_over_integers(context)
        for _ in range(2):
            if add_comparisons(context):
                self.spend(3 * len(context.entries))
                self.estimate(context)
                self.combine(context, REACHES[0])
                refute_over_integers(context)

        from .samples import survey  # late, as it imports numpy

        satisfiable, point = survey(context, 4 if self.strength == 1 else 24)
        if satisfiable:
            raise GiveUp
        self.spend(40 * self.strength)
        cases = chain(*[f(context) for f in (splits.by_domain, splits.by_integers, splits.by_roots)])
        if case := next(cases, None):
            if depth == 0:
                self.combine(context, REACHES[1])
            return self.split(context, case, depth)
        self.approximate(context, point, depth)
        if case := next(splits.by_factors(context), None):
            return self.split(context, case, depth)
        if self.strength > 1 and depth < 3:
            self.sum_squares(context)
            self.combine(context, REACHES[self.strength if depth == 0 else 2])
        cases = chain(splits.by_order(context), splits.by_subdivision(context, point, depth))
        case = next(cases, None) if self.strength > 1 else None
        return case and self.split(context, case, depth)

    def split(self, context: Context, case: Fact, depth: int) -> Theorem | None:
        def refute_case(supposition: Theorem) -> Theorem | None:
            branch, fact = context.copy(), read(supposition)
            if fact is None:
                return supposition if supposition.conclusion is FALSE else None
            try:
                branch.add(fact, Kind.GIVEN)
                branch.check_bounds()
                branch.settle(again=True)
                return self.close(branch, depth + 1)
            except Refuted as refuted:
                return refuted.theorem

        return by_cases(case.formula, refute_case) if depth < MAX_CASE_DEPTH else None

    def estimate(self, context: Context) -> None:
        self.spend(5)
        context.check_bounds()
        unequal = [fact for fact in context.of_kind(Kind.GOAL, Kind.GIVEN) if fact.relation == "!="]
        deny(context, plain_view(context).goals + unequal[:4], 2)

    def views(self, context: Context) -> list[View]:
        plain = plain_view(context)
        cleared = cleared_view(context, plain)
        return [plain] if cleared is None else [cleared, plain]

    def frames(self, context: Context, view: View) -> list[Frame]:
        facts = view.goals + view.facts
        frames = [Frame(context, facts, shifted) for shifted in (True, False)]
        linear = all(degree(fact.p) <= 1 for fact in facts)
        return frames[:1] if linear or len(frames[0].limits) == len(frames[1].limits) else frames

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
                self.spend(5 + sum([len(column.vector) for column in columns]) // 25)

    def approximate(self, context: Context, point: dict[Term, float], depth: int) -> None:
        """Try ever finer bounds on the transcendental functions, each on a copy of the facts."""
        from .tangents import series, tangents

        self.combine(context, REACHES[1])
        sources: list[Callable[[Context], Iterable[Fact]]] = [
            lambda twin: tangents(twin, point, mutual=False),
            lambda twin: series(twin, point, 1),
            lambda twin: tangents(twin, point, mutual=True),
            lambda twin: series(twin, point, 2),
            lambda twin: series(twin, point, 4),
        ]
        for source in sources[: (0, 2, 4, 5)[self.strength]]:
            twin = context.copy()
            lemmas = list(source(twin))
            if lemmas:
                self.spend(10 * len(lemmas))
                for lemma in lemmas:
                    twin.add(lemma)
                twin.settle()
                self.estimate(twin)
                for reach in REACHES[: min(self.strength + 1, 3 if depth == 0 else 2)]:
                    self.combine(twin, reach)

    def sum_squares(self, context: Context) -> None:
        from .squares import square_columns

        view = self.views(context)[0]
        frame = Frame(context, view.goals + view.facts, shifted=True)
        for extra in range(self.strength + 1):
            columns, work = square_columns(frame, view.goals, view.facts, extra)
            found = frame.refute(columns) if columns else None
            if found is not None:
                raise Refuted(found)
            self.spend(work)
