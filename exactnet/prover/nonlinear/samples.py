"""Floating-point search for a point that meets the facts, or comes as near as any.

A point that meets them shows that a refutation is hopeless. The nearest miss tells where the
inequality is tight, and so where to draw tangents and to split. Nothing here is believed.
"""

from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ...kernel.polynomials import Polynomial
from ...kernel.sorts import INT
from ...kernel.terms import Term
from ..clock import tick
from .algebra import INTERPRETED, arguments, nested_atoms
from .constants import is_met
from .context import Context, Kind
from .facts import Fact
from .rays import as_float
from .univariate import simplest

POPULATION, PARENTS = 160, 8
MARGIN = 1e-9  # a smaller relative difference may be a rounding error
Array = Any


def _snapped(x: Array) -> Array:
    nearest = np.round(x)
    close = np.abs(x - nearest) < 1e-12 * (np.abs(x) + 100)
    return np.where(np.abs(x) > 1e10, np.nan, np.where(close, nearest, x))


FUNCTIONS = {
    "inv": lambda x: np.where(np.abs(x) < 1e-13, np.nan, 1 / x),
    "pi": lambda: np.float64(np.pi),
    "floor": lambda x: np.floor(_snapped(x)),
    "ceil": lambda x: np.ceil(_snapped(x)),
    **{"sqrt": np.sqrt, "exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos},
    **{"pow": np.power, "abs": np.abs, "max": np.maximum, "min": np.minimum},
}


class Survey(NamedTuple):
    satisfiable: bool
    point: dict[Term, float]  # a value for each unknown, where the goals are nearest to holding
    samples: dict[Term, Array]  # points that meet all facts but the goals

    def allows(self, fact: Fact) -> bool:
        """Whether the inequality clearly holds at some sample."""
        return bool(np.any(_relative(fact.p, self.samples) > 100 * MARGIN))

    def slack(self, fact: Fact) -> float:
        return float(np.nan_to_num(_relative(fact.p, self.point), nan=1.0))


def _evaluate(p: Polynomial, values: dict[Term, Array]) -> tuple[Array, Array]:
    """The value, and the sum of the sizes of the terms."""
    value = size = np.float64(0)
    for monomial, c in p.items():
        part = np.float64(as_float(c))
        for atom in monomial:
            part = part * values[atom]
        value, size = value + part, size + np.abs(part)
    return value, size


def _complete(names: list[Term], values: dict[Term, Array]) -> dict[Term, Array]:
    for atom in names:
        if atom.op in INTERPRETED:
            args = [_evaluate(arg, values)[0] for arg in arguments(atom)]
            values[atom] = FUNCTIONS[atom.op](*args)  # type: ignore[operator]
    return values


def _at(p: Polynomial, point: dict[Term, Any]) -> tuple[Array, Array]:
    names = nested_atoms([p])
    with np.errstate(all="ignore"):
        return _evaluate(p, _complete(names, {x: np.asarray(point.get(x, np.nan)) for x in names}))


def _relative(p: Polynomial, point: dict[Term, Any]) -> Array:
    value, size = _at(p, point)
    with np.errstate(all="ignore"):
        return value / (size + 1e-4)


def value_at(p: Polynomial, point: dict[Term, float]) -> float:
    return float(_at(p, point)[0])


def survey(context: Context, rounds: int) -> Survey:
    goals, given = context.of_kind(Kind.GOAL), context.of_kind(Kind.GIVEN)
    names = context.live_atoms()
    free = [atom for atom in names if atom.op not in INTERPRETED]
    if not free:
        return Survey(False, {}, {})
    ends = [context.range_of(atom) for atom in free]
    low = np.array([[-np.inf if end is None else as_float(end)] for end, _ in ends])
    high = np.array([[np.inf if end is None else as_float(end)] for _, end in ends])
    whole = np.array([[atom.sort == INT] for atom in free])
    random = np.random.default_rng(0)
    kept = []
    with np.errstate(all="ignore"):
        points = _scattered(random, low, high)
        for turn in range(rounds):
            tick()
            points = np.clip(np.where(whole, np.round(points), points), low, high)
            values = _complete(names, dict(zip(free, points, strict=True)))
            _solve_equations(goals + given, free, points, values, names)
            met, nearness, violation = _judged(goals, given, values)
            hits = points[:, np.broadcast_to(met, POPULATION)].T
            hits = hits[np.argsort(np.abs(hits).max(axis=1), kind="stable")]
            if any(
                is_met(goals + given, names, dict(zip(free, hit, strict=True)))
                for hit in hits[:: len(hits) // 3 + 1]
            ):
                return Survey(True, {}, {})
            if turn in (0, rounds // 2, rounds - 1):
                kept.append(points[:, np.broadcast_to(violation < 1e-13, POPULATION)])
            score = nearness - 20 * violation - 1e-7 * np.log1p(np.abs(points)).sum(axis=0)
            parents = points[:, np.argsort(-np.nan_to_num(score, nan=-np.inf), kind="stable")]
            best, parents = parents[:, 0], parents[:, :PARENTS]
            points = _offspring(random, parents)
            if turn < rounds // 2:
                points[:, -POPULATION // 4 :] = _scattered(random, low, high)[:, : POPULATION // 4]
    point = dict(zip(free, map(float, best), strict=True))
    return Survey(False, point, dict(zip(free, np.hstack(kept), strict=True)))


def _solve_equations(
    facts: list[Fact], free: list[Term], points: Array, values: dict[Term, Array], names: list[Term]
) -> None:
    """Move the points onto each equation that is linear in some real unknown."""
    taken: set[Term] = set()
    for fact in facts:
        if fact.relation == "==":
            inner = nested_atoms([arg for m in fact.p for x in m for arg in arguments(x)])
            for row, x in enumerate(free):
                counts = [m.count(x) for m in fact.p]
                if max(counts) == 1 and x.sort != INT and x not in taken and x not in inner:
                    rest = _evaluate(fact.p, {**values, x: 0.0})[0]
                    points[row] = -rest / (_evaluate(fact.p, {**values, x: 1.0})[0] - rest)
                    _complete(names, values)
                    break
            taken.update(nested_atoms([fact.p]))


def _judged(goals: list[Fact], given: list[Fact], values: dict[Term, Array]) -> tuple[Array, ...]:
    """Whether all facts are met, how near the goals are to it, and how far the others."""
    met, nearness, violation = True, 1.0, 0.0
    for fact in goals + given:
        value, size = _evaluate(fact.p, values)
        relative = value / (size + 1e-4)
        if fact.relation == "==":
            met = met & (np.abs(value) <= 1e-14 * size)
            violation = violation + np.abs(relative)
        elif fact.relation == "!=":
            met = met & (np.abs(relative) > MARGIN)
        else:
            met = met & ((relative > MARGIN) | ((not fact.strict) & (value == 0) & (size < 1e14)))
            if fact in goals and sum(map(len, fact.p)) > 1:
                nearness = np.minimum(nearness, relative)
            else:
                violation = (
                    violation + np.maximum(-relative, 0) + 1e-3 * (fact.strict & (value == 0))
                )
    return met, nearness, violation


def _scattered(random: Any, low: Array, high: Array) -> Array:
    shape = len(low), POPULATION
    small = random.integers(0, 4, shape) * random.choice([0.5, 1, 1, 1], shape)
    spread = np.exp(random.normal(size=shape) * random.choice([0.5, 2, 5], POPULATION))
    distance = np.where(random.random(shape) < random.random(POPULATION), small, spread)
    sign = random.choice([-1, 1], shape)
    inside = np.where(distance < high - low, distance, random.random(shape) * (high - low))
    from_low = np.isfinite(low) & (~np.isfinite(high) | (sign > 0))
    from_high = np.where(np.isfinite(high), high - inside, sign * distance)
    return np.where(from_low, low + inside, from_high)


def _offspring(random: Any, parents: Array) -> Array:
    shape = len(parents), POPULATION
    points, one, other = (parents[:, random.integers(0, PARENTS, POPULATION)] for _ in range(3))
    step = random.normal(size=shape) * 10 ** random.uniform(-3, 0.3, POPULATION)
    step *= random.random(shape) < 0.7
    points = points + step * (np.abs(points) + random.choice([0, 1], POPULATION))
    points += (one - other) * random.choice([0, 0.5, 1], POPULATION)
    points[:, :PARENTS] = parents
    return points


def near(x: float, tolerance: float = 0.02) -> fmpq | None:
    """A simple fraction close to x."""
    if not abs(x) < 1e60:
        return None
    centre, radius = (fmpq(*y.as_integer_ratio()) for y in (x, abs(x) * tolerance))
    return simplest(centre - radius, centre + radius)
