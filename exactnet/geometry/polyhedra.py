"""Convex sets with interior, and how a hyperplane cuts them, in integers alone.

A point x is a vector (w x, w) with w > 0, and a direction has w = 0. A wall h stands for the
half-space h . v >= 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import factorial, gcd
from operator import mul
from typing import Any

from flint import fmpq, fmpq_mat

from ..kernel.errors import LimitError
from ..prover.clock import tick

MAX_VERTICES = 5_000

Vector = Sequence[Any]  # of int or fmpz


def dot(a: Sequence[Any], b: Sequence[Any]) -> Any:
    return sum(map(mul, a, b))


def integral(row: Sequence[Any]) -> list[int]:
    """A positive multiple of `row` in integers."""
    return [int(x) for x in fmpq_mat([list(row)]).numer_denom()[0].entries()]


class Polyhedron:
    """Both descriptions at once: walls, and the points, directions and lines that span the set.

    Bit k of `contacts[i]` says that `points[i]` lies on `walls[k]`.
    """

    __slots__ = ("points", "walls", "lines", "contacts")

    def __init__(
        self, points: list[Vector], walls: list[Vector], lines: list[Vector], contacts: list[int]
    ) -> None:
        self.points, self.walls, self.lines, self.contacts = points, walls, lines, contacts

    @staticmethod
    def space(dimension: int) -> Polyhedron:
        size = dimension + 1
        axes: list[Vector] = [[int(i == j) for j in range(size)] for i in range(size)]
        return Polyhedron(axes[-1:], axes[-1:], axes[:-1], [0])

    @staticmethod
    def segment(lo: fmpq, hi: fmpq) -> Polyhedron:
        return Polyhedron([(lo.p, lo.q), (hi.p, hi.q)], [(lo.q, -lo.p), (-hi.q, hi.p)], [], [1, 2])

    @property
    def corners(self) -> list[list[fmpq]]:
        return [[fmpq(x, v[-1]) for x in v[:-1]] for v in self.points if v[-1]]

    @property
    def directions(self) -> list[list[fmpq]]:
        """The ways to infinity."""
        rays = [v for v in self.points if not v[-1]] + self.lines
        return [[fmpq(x) for x in v[:-1]] for v in rays + [_opposite(v) for v in self.lines]]

    def split(self, wall: Vector) -> tuple[Polyhedron | None, Polyhedron | None]:
        """The parts on each side of the wall; None for a part without interior.

        A wall that is zero everywhere leaves the whole set on its first side.
        """
        for line in self.lines:
            if height := dot(wall, line):
                return self._split_line(wall, line, height)
        heights = [dot(wall, v) for v in self.points]
        if min(heights) >= 0:
            return self, None
        if max(heights) <= 0:
            return None, self
        above = [i for i, height in enumerate(heights) if height > 0]
        below = [i for i, height in enumerate(heights) if height < 0]
        points = [v for v, height in zip(self.points, heights, strict=True) if not height]
        contacts = [c for c, height in zip(self.contacts, heights, strict=True) if not height]
        for i, j in self._edges(above, below):
            points.append(_blend(heights[i], self.points[j], -heights[j], self.points[i]))
            contacts.append(self.contacts[i] & self.contacts[j])
        if len(points) + max(len(above), len(below)) > MAX_VERTICES:
            raise LimitError(f"a region has more than {MAX_VERTICES:,} vertices")
        contacts = [contact | 1 << len(self.walls) for contact in contacts]
        first, second = (
            Polyhedron(
                [self.points[i] for i in side] + points,
                [*self.walls, boundary],
                self.lines,
                [self.contacts[i] for i in side] + contacts,
            )
            for side, boundary in ((above, wall), (below, _opposite(wall)))
        )
        return first, second

    def _edges(self, above: list[int], below: list[int]) -> Iterator[tuple[int, int]]:
        """Two points span an edge if no third lies on all the walls that they share."""
        contacts, needed = self.contacts, len(self.points[0]) - len(self.lines) - 2
        for i in above:
            tick()
            for j in below:
                shared = contacts[i] & contacts[j]
                if shared.bit_count() >= needed and (
                    needed + 1 in (contacts[i].bit_count(), contacts[j].bit_count())
                    or sum(contact & shared == shared for contact in contacts) == 2
                ):
                    yield i, j

    def _split_line(self, wall: Vector, line: Vector, height: Any) -> tuple[Polyhedron, Polyhedron]:
        """Slide everything along the line onto the wall; the line becomes two directions."""
        up = line if height > 0 else _opposite(line)

        def slid(v: Vector) -> Vector:
            slope = dot(wall, v)
            return _blend(abs(height), v, -slope, up) if slope else v

        points, bit = [slid(v) for v in self.points], 1 << len(self.walls)
        lines = [slid(v) for v in self.lines if v is not line]
        contacts = [contact | bit for contact in self.contacts] + [bit - 1]
        return (
            Polyhedron([*points, up], [*self.walls, wall], lines, contacts),
            Polyhedron([*points, _opposite(up)], [*self.walls, _opposite(wall)], lines, contacts),
        )

    def incidences(self) -> list[frozenset[int]]:
        """For each wall, the points on it."""
        return [
            frozenset(i for i, v in enumerate(self.points) if not dot(wall, v))
            for wall in self.walls
        ]

    def volume(self) -> fmpq:
        """Of a bounded set: the sum over a triangulation."""
        corners, incidences = self.corners, self.incidences()

        def simplices(face: frozenset[int]) -> list[list[int]]:
            apex = min(face)
            bases = [side for side in facets(face, incidences) if apex not in side]
            return [[apex, *rest] for base in bases for rest in simplices(base)] or [[apex]]

        total = fmpq(0)
        for simplex in simplices(frozenset(range(len(corners)))):
            total += abs(fmpq_mat([[*corners[i], 1] for i in simplex]).det())
        return total / factorial(len(corners[0]))


def facets(face: frozenset[int], incidences: list[frozenset[int]]) -> list[frozenset[int]]:
    """The largest proper faces of a face."""
    sides = {face & points for points in incidences} - {face, frozenset()}
    return [side for side in sides if not any(side < other for other in sides)]


class Polygon(Polyhedron):
    """Bounded, in the plane. Wall i runs from point i to the next, counterclockwise.

    A new vertex is the cross product of two walls, so numbers stay small without any gcd.
    """

    __slots__ = ()

    def __init__(self, points: list[Vector], walls: list[Vector]) -> None:
        self.points, self.walls, self.lines = points, walls, []

    @staticmethod
    def rectangle(left: fmpq, right: fmpq, bottom: fmpq, top: fmpq) -> Polygon:
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        walls = [(0, 1, -bottom), (-1, 0, right), (0, -1, top), (1, 0, -left)]
        return Polygon([integral([*c, 1]) for c in corners], [integral(wall) for wall in walls])

    def split(self, wall: Vector) -> tuple[Polyhedron | None, Polyhedron | None]:
        a, b, c = wall
        heights = [a * x + b * y + c * w for x, y, w in self.points]
        signs = [1 if height > 0 else -1 if height else 0 for height in heights]
        if -1 not in signs:
            return self, None
        if 1 not in signs:
            return None, self
        boundaries = (None, wall, (-a, -b, -c))  # these three are indexed by a sign
        points: tuple[list[Vector], ...] = ([], [], [])
        walls: tuple[list[Any], ...] = ([], [], [])
        following = signs[1:] + signs[:1]
        for point, edge, here, there in zip(self.points, self.walls, signs, following, strict=True):
            if here:
                points[here].append(point)
                walls[here].append(edge)
                if there != -here:
                    continue
                d, e, f = edge
                if here > 0:
                    point = (e * c - f * b, f * a - d * c, d * b - e * a)
                else:
                    point = (f * b - e * c, d * c - f * a, e * a - d * b)
            points[1].append(point)
            points[-1].append(point)
            walls[there].append(edge)
            walls[-there].append(boundaries[-there])
        return Polygon(points[1], walls[1]), Polygon(points[-1], walls[-1])


def _opposite(v: Vector) -> Vector:
    return [-x for x in v]


def _blend(a: Any, u: Vector, b: Any, v: Vector) -> Vector:
    a, b = int(a), int(b)
    mixed = [int(a * x + b * y) for x, y in zip(u, v, strict=True)]
    divisor = gcd(*mixed)
    return [x // divisor for x in mixed]
