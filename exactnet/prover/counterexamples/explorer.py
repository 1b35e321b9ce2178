"""Where to look: small cases, then wide draws, single lines through a good point, and descent."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from random import Random

from ...evaluation.reals import Number
from ...kernel.errors import Error
from ...kernel.sorts import INT
from .descent import Descent
from .domains import Domain, convergents, rational
from .problem import Point, Problem
from .samples import Draw, Genes, Key, kind
from .solving import Line, influences, repaired


class Explorer:
    """Each episode yields the points it visits, and may be abandoned at any of them."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.random = problem, Random(0)
        self.best: Point | None = None  # the nearest miss
        self._latest: Point | None = None
        self._swept: dict[Key, int] = {}

    def episodes(self) -> Iterator[Iterator[Point]]:
        yield self._visit([({}, ())])
        for spread, octaves in ((0.7, 8), (1.5, 30), (2, 4), (4, 12)):
            yield self._draws(self._small(spread), 9)
            yield self._draws(self._wide(octaves), 6)
        for turn, octaves in enumerate(cycle((3, 6, 12, 4, 30, 8, 80))):
            yield self._draws(self._wide(octaves), 20)
            yield self.descent(self._start(True), relative=turn % 2 == 0)
            for start in (self._start(True), self._start(False)):
                yield self._draws(self._small(1 + turn % 5), 30)
                for keys in self._directions(start)[: 12 if len(start.genes) < 16 else 6]:
                    is_part = len(keys[0]) > 1  # large parts make slow candidates
                    yield self._along(start, keys, 24 if is_part else 64 if turn % 4 else 2**16)
            yield self._solving(self._wide(4))
            if turn % 3 == 0:
                yield self._growth(self._start(True) if turn else self._at({}))
            yield self._sweep(self._start(turn % 2 == 0))
            yield self._draws(self._wide(octaves), 3)
            yield self.descent(self._start(False), relative=turn % 3 != 0)
            self.problem.allow_larger()

    def _start(self, best: bool) -> Point:
        point = self.best if best or self._latest is None else self._latest
        return self.problem.point({}) if point is None else point

    def _record(self, point: Point) -> Point:
        if point.met >= self.problem.hypotheses:
            self._latest = point
        is_miss = point.miss is not None
        if is_miss and (self.best is None or point.score(True) < self.best.score(True)):
            self.best = point
        return point

    def _at(self, genes: Genes, keep: Iterable[Key] = (), draw: Draw | None = None) -> Point:
        return self._record(repaired(self.problem, genes, self.random, tuple(keep), draw))

    def _visit(self, candidates: Iterable[tuple[Genes, Iterable[Key]]]) -> Iterator[Point]:
        return (self._at(genes, keep) for genes, keep in candidates)

    def _small(self, spread: float) -> Draw:
        return lambda _, domain: domain.small(self.random, spread)

    def _wide(self, octaves: int) -> Draw:
        def draw(key: Key, domain: Domain) -> Number:
            chance, numbers = self.random.random(), self.problem.numbers
            if chance < 0.15 and numbers and (x := self.random.choice(numbers)) in domain:
                return x
            if chance < 0.45:
                return domain.small(self.random, 2)
            return domain.wide(self.random, 2 if key[-1] in ("depth", "dim") else octaves)

        return draw

    def _draws(self, draw: Draw, number: int) -> Iterator[Point]:
        for i in range(number):
            yield self._at({}, draw=_uniform(draw) if i % 3 == 2 else draw)

    def _solving(self, draw: Draw) -> Iterator[Point]:
        """A claim that two things differ fails only where an equation is solved."""
        miss = self._start(True).miss
        if miss is not None and miss.comparison is not None and miss.comparison.signs == {0}:
            for _ in range(60):
                yield self._record(repaired(self.problem, {}, self.random, (), draw, further=True))

    def _directions(self, point: Point) -> list[list[Key]]:
        """Single numbers, and all those of a kind together, in a random order."""
        groups: dict[Key, list[Key]] = {}
        for key in point.genes:
            groups.setdefault(kind(key), []).append(key)
        singles = [[key] for key in point.genes]
        self.random.shuffle(singles)
        claimed = self.problem.claim.conclusion.free
        singles.sort(key=lambda keys: (keys[0][0].value not in claimed, len(keys[0]) > 1))
        together = [group for group in groups.values() if len(group) > 1]
        whole = [key for key in point.genes if key[-1] not in ("depth", "dim", "form")]
        self.random.shuffle(together)
        return together[:3] + singles + together[3:] + [whole] * (len(whole) > 1)

    def _moved(self, start: Point, keys: list[Key], values: Iterable[Number]) -> Iterator[Point]:
        """Stops after a run of values at which the claim is too large to evaluate."""
        failures, domain = 0, self.problem.space.domain
        for x in values:
            if changes := {key: x for key in keys if x in domain(key)}:
                point = self._at({**start.genes, **changes}, changes)
                yield point
                failures = failures + 1 if point.met < 0 else 0
                if failures > 4:
                    return

    def _along(self, start: Point, keys: list[Key], top: int) -> Iterator[Point]:
        domain = self.problem.space.domain(keys[0])
        if len(keys) == 1 and start.miss is not None and keys[0] in influences(self.problem, start):
            line = Line(self.problem, start.genes, keys[0], start.miss)
            with suppress(Error):
                yield from self._moved(start, keys, list(line.landmarks()))
                if len(keys[0]) == 1 and (line.signs == {0} or self.random.random() < 0.2):
                    yield from self._moved(start, keys, self.problem.irrationals)
                if line.signs == {0}:
                    for near in line.crossing(rational(start.genes[keys[0]]), 160):
                        yield from self._moved(start, keys, islice(convergents(near), 90))
        yield from self._moved(start, keys, domain.simple)
        yield from self._moved(start, keys, self.problem.numbers[:60])
        yield from self._moved(start, keys, domain.ladder(top))

    def _sweep(self, start: Point) -> Iterator[Point]:
        """Consecutive integers, going on from where the last sweep ended."""
        keys = [key for key in start.genes if self.problem.space.domain(key).integer]
        for key in [key for key in keys if len(key) == 1][:6]:
            domain, done = self.problem.space.domain(key), self._swept.get(key, 0)
            steps = range(done, done + 100 + done // 2)
            values = (domain.anchor + side * step for step in steps for side in (1, -1))
            for point in self._moved(start, [key], values):
                self._swept[key] = abs(point.genes.get(key, domain.anchor) - domain.anchor)
                yield point

    def descent(self, start: Point, relative: bool) -> Iterator[Point]:
        directions = self._directions(start)[:24]
        return Descent(self.problem, self._at, directions, relative).points(start)

    def _growth(self, start: Point) -> Iterator[Point]:
        """Each size alone, grown as far as a single long evaluation reaches."""
        sizes = [key for key in start.genes if len(key) == 1 and key[0].sort == INT]
        for key in sizes if self.problem.met_limits else ():
            for size in (8, 12, 16, 24, 32, 48, 64, 128, 512, 2048, 8192, 32768):
                if size in self.problem.space.domain(key):
                    with self.problem.generously():
                        point = self._at({**start.genes, key: size}, [key])
                    yield point
                    if point.met < 0:
                        break


def _uniform(draw: Draw) -> Draw:
    """The same number for all the members of a family."""
    drawn: Genes = {}
    return lambda key, domain: drawn.setdefault(kind(key), draw(key, domain))
