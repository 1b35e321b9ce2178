"""Hooke and Jeeves's pattern search, on exact numbers, so that no margin is too small for it."""

from collections.abc import Callable, Generator, Iterator

from flint import fmpq

from .domains import rational
from .problem import Point, Problem
from .samples import Genes, Key

MAX_TURNS, IDLE_TURNS = 300, 12

Walk = Generator[Point, None, Point]  # the points visited, then the one reached


class Descent:
    """`visit` evaluates genes, keeping those named and repairing the hypotheses with the rest."""

    def __init__(
        self,
        problem: Problem,
        visit: Callable[[Genes, Genes], Point],
        directions: list[list[Key]],
        relative: bool,
    ) -> None:
        self.problem, self.visit, self.relative = problem, visit, relative
        self.directions = directions

    def points(self, base: Point) -> Iterator[Point]:
        steps = [self._first_step(base, keys[0]) for keys in self.directions]
        start, idle = base, 0
        for _ in range(MAX_TURNS):
            reached = yield from self._explore(start, steps)
            if reached.score(self.relative) < base.score(self.relative):
                shared = [key for key in base.genes if key in reached.genes]
                ahead = {
                    k: 2 * rational(reached.genes[k]) - rational(base.genes[k]) for k in shared
                }
                base, idle = reached, 0
                start = yield from self._move(base, ahead)
            else:
                start, idle = base, idle + 1
                if idle > IDLE_TURNS:
                    return

    def _explore(self, point: Point, steps: list[fmpq]) -> Walk:
        """A step doubles while it helps, and shrinks when it does not."""
        score = point.score(self.relative)
        for i, keys in enumerate(self.directions):
            for step in (steps[i], -steps[i]):
                changes = {k: rational(point.genes[k]) + step for k in keys if k in point.genes}
                other = yield from self._move(point, changes)
                if other is not point and (new := other.score(self.relative)) < score:
                    point, score, steps[i] = other, new, 2 * step
                    break
            else:
                can_shrink = abs(steps[i]) >= 4 or not self.problem.space.domain(keys[0]).integer
                steps[i] = steps[i] / 4 if can_shrink else fmpq(1)
        return point

    def _move(self, point: Point, changes: Genes) -> Walk:
        domain = self.problem.space.domain
        changes = {key: domain(key).clamped(x) for key, x in changes.items()}
        changes = {k: x for k, x in changes.items() if x in domain(k) and x != point.genes[k]}
        if changes:
            point = self.visit({**point.genes, **changes}, changes)
            yield point
        return point

    def _first_step(self, point: Point, key: Key) -> fmpq:
        size = abs(rational(point.genes[key]))
        if self.problem.space.domain(key).integer:
            return fmpq(max(1, size // 4))
        size = fmpq(size or 1)
        return fmpq(2) ** (size.p.bit_length() - size.q.bit_length() - 2)
