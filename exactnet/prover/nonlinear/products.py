"""Which products of facts to offer the linear program: those that cancel a term in the way."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from ..clock import tick
from .facts import Fact
from .frames import Column, Frame, binomial_square, degree_of, product_of


class Reach(NamedTuple):
    columns: int
    extra_degree: int  # above that of the goals
    catch_up: int  # and further, towards that of the other facts
    paired: int  # how many of the facts are also multiplied by each other


def top_degree(column: Column) -> int:
    return max(map(degree_of, column.vector), default=0)


def products(
    frame: Frame, goals: Sequence[Fact], facts: Sequence[Fact], reach: Reach
) -> list[Column]:
    if any(frame.size(goal) > 10 * reach.columns for goal in goals):
        return []
    facts = [fact for fact in facts if frame.size(fact) <= 2 * reach.columns]
    given = [frame.column(fact) for fact in (*goals, *facts, *frame.limits)]
    targets = given[: len(goals)]
    tops = [top_degree(column) for column in given]
    ceiling = max(tops[: len(goals)] or tops, default=0)
    ceiling = max(ceiling, min(max(tops, default=0), ceiling + reach.catch_up)) + reach.extra_degree
    factors = [
        (top, len(column.vector), position)
        for position, (top, column) in enumerate(zip(tops, given, strict=True))
        if 1 < len(column.vector) <= 8 and not column.is_equation
    ]
    sources = list(given)
    for (i, (one, _, first)), (j, (other, _, second)) in combinations_with_replacement(
        list(enumerate(sorted(factors)[: 3 * reach.paired])), 2
    ):
        if (j < reach.paired or i < reach.paired // 4) and one + other <= max(ceiling, 2):
            sources.append(product_of(given[first], given[second]))
            tops.append(one + other)
    pivots = [
        (pivot, c > 0, position, is_equation, tops[position] - degree_of(pivot))
        for position, source in enumerate(sources)
        for is_equation in [source.is_equation]
        for pivot, c in source.vector.items()
    ]
    squares = _Squares(frame, given)
    columns: list[Column] = []
    taken: set[tuple[int, int, int]] = set()
    needs: deque[tuple[int, bool]] = deque()
    asked: set[tuple[int, bool]] = set()

    def offer(column: Column) -> None:
        columns.append(column)
        for monomial, c in column.vector.items():
            need = monomial, c > 0
            if (need[1] or not frame.is_nonnegative(monomial)) and need not in asked:
                asked.add(need)
                needs.append(need)

    def take(position: int, monomial: int, sign: int) -> None:
        if (position, monomial, sign) not in taken:
            taken.add((position, monomial, sign))
            offer(sources[position].times(monomial, sign))

    def serve(limit: int) -> None:
        while needs and len(columns) < limit:
            tick()
            monomial, positive = needs.popleft()
            room = max(ceiling - degree_of(monomial), 0)
            for pivot, up, position, is_equation, rise in pivots:
                if (is_equation or up != positive) and frame.divides(pivot, monomial):
                    fits = rise <= room or (pivot == monomial and position < len(given))
                    if fits and (is_equation or frame.is_nonnegative(monomial - pivot)):
                        take(position, monomial - pivot, 1 if up != positive else -1)
            for square in squares.against(monomial, positive):
                offer(square)

    for position, target in enumerate(targets):
        for sign in (1, -1) if target.is_equation else (1,):
            take(position, 0, sign)
    serve(reach.columns * 3 // 4)
    for position, source in enumerate(given):
        for sign in (1, -1) if source.is_equation else (1,):
            take(position, 0, sign)
    if reach.extra_degree:
        for position in range(len(targets)):
            for unit in frame.units:
                take(position, unit if frame.is_nonnegative(unit) else 2 * unit, 1)
    serve(reach.columns)
    return columns


class _Squares:
    """Squares of binomials, whose outer terms the facts have with a minus sign."""

    def __init__(self, frame: Frame, given: Sequence[Column]) -> None:
        self.frame = frame
        self.supply: dict[int, fmpq] = {}
        self.demand: dict[int, fmpq] = {}
        for column in given:
            for monomial, c in column.vector.items():
                self.demand.setdefault(monomial, abs(c))
                if (c < 0 or column.is_equation) and frame.is_nonnegative(monomial):
                    self.supply.setdefault(monomial, abs(c))
        self.supply.setdefault(0, fmpq(1))
        self.between: dict[int, list[tuple[int, int]]] = {}
        for a, b in combinations(list(self.supply)[:40], 2):
            self.between.setdefault(a + b, []).append((a, b))

    def against(self, monomial: int, positive: bool) -> Iterator[Column]:
        frame = self.frame
        for a, b in self.between.get(2 * monomial, [])[:4]:
            common = frame.pack(list(map(min, frame.exponents(a), frame.exponents(b))))
            ratios = [fmpq(1)]
            if monomial in self.demand:
                middle = self.demand[monomial]
                ratios += [middle / (2 * self.supply[a]), 2 * self.supply[b] / middle]
            for ratio in dict.fromkeys(ratios):
                s, t = (a - common) // 2, (b - common) // 2
                yield binomial_square(common, s, t, -ratio if positive else ratio)
