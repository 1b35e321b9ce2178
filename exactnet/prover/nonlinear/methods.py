"""The ways to refute one case without splitting it. Each raises Refuted if it succeeds."""

from collections.abc import Iterable

from ...kernel.polynomials import degree
from ..logic import absurdity
from .algebra import scaled
from .context import Context, Kind, Refuted
from .facts import Fact, contradiction, derived, equation
from .frames import Frame, Origin
from .products import Reach, products
from .views import View, cleared_view, plain_view

FINE_BITS = 120


def deny(context: Context, facts: Iterable[Fact], depth: int) -> None:
    """Show the opposite of one of the facts."""
    for fact in facts:
        if fact.relation == "!=":
            if (zero := _zero(context, fact, depth)) is not None:
                raise Refuted(absurdity(fact.theorem, zero.theorem))
            continue
        for sign in (1, -1) if fact.relation == "==" else (1,):
            opposite = context.show(scaled(-sign, fact.p), not fact.strict, depth)
            if opposite is not None:
                raise Refuted(contradiction([(sign, [fact]), (1, [opposite])]))


def _zero(context: Context, fact: Fact, depth: int) -> Fact | None:
    equations = context.vanishes(fact.p)
    if equations is not None:
        return derived(fact.p, "==", equations)
    above = context.show(fact.p, False, depth)
    below = above and context.show(scaled(-1, fact.p), False, depth)
    return equation(above, below) if above and below else None


def estimate(context: Context) -> None:
    """Longer chains of estimates than a side condition gets."""
    context.meter.spend(5)
    context.tidy()
    view = plain_view(context)
    if any(degree(fact.p) > 1 for fact in view.goals + view.facts):
        deny(context, view.goals, 2)
    given = context.of_kind(Kind.GOAL, Kind.GIVEN)
    deny(context, [fact for fact in given if fact.relation == "!="][:4], 1)


def sharpen_constants(context: Context) -> None:
    constants = [atom for atom in context.live_atoms() if not atom.free]
    if constants:
        context = context.copy()
        for atom in constants:
            context.enclose(atom, FINE_BITS)
        context.settle(again=True)
        estimate(context)


def _views(context: Context) -> list[View]:
    plain = plain_view(context)
    cleared = cleared_view(context, plain)
    return [plain] if cleared is None else [cleared, plain]


def _frames(context: Context, view: View) -> list[Frame]:
    facts = view.facts + view.goals
    shifted = Frame(context, facts, Origin.BOUND)
    if all(degree(fact.p) <= 1 for fact in facts):
        return [shifted]
    plain, relative = Frame(context, facts, Origin.ZERO), Frame(context, facts, Origin.RELATIVE)
    differs = len(plain.limits) != len(shifted.limits)
    return [*[relative] * relative.is_relative, shifted, *[plain] * differs]


def combine(context: Context, reach: Reach) -> None:
    """Find a combination of products of the facts, by linear programming."""
    views = _views(context)
    if len(views) > 1:
        deny(context, views[0].goals, 1)
    for view in views:
        for frame in _frames(context, view):
            columns = products(frame, view.goals, view.facts, reach)
            found = frame.refute(columns)
            if found is not None:
                raise Refuted(found)
            context.meter.spend(5 + sum([len(column.vector) for column in columns]) // 15)


def sum_squares(context: Context, extra_degrees: int) -> None:
    from .squares import square_columns  # late, as it imports numpy

    view = _views(context)[0]
    frame = Frame(context, view.goals + view.facts, Origin.BOUND)
    for extra in range(extra_degrees + 1):
        columns, work = square_columns(frame, view.goals, view.facts, extra)
        found = frame.refute(columns) if columns else None
        if found is not None:
            raise Refuted(found)
        context.meter.spend(work)
