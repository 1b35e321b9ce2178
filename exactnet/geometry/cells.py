"""The regions on which networks are affine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf
from typing import Any

from flint import fmpq, fmpz_mat

from ..evaluation.layers import Layer, is_sympy, tidy
from ..kernel.errors import Error, LimitError
from ..networks.network import Network
from ..networks.values import exact_vector
from .domains import Domain, affine_value, interior_point, read_domain, restrict, side_walls
from .numbers import compare, public, shown, sign
from .polyhedra import Polyhedron, facets, integral
from .progress import MAX_REGIONS, counted

MAX_DENSE_WEIGHTS = 20_000_000


def regions(
    f: Network,
    box: Any = None,
    *,
    constraints: Any = None,
    origin: Any = None,
    directions: Any = None,
    limit: int = MAX_REGIONS,
) -> Regions:
    """Closed convex cells that tile the domain, each with the affine map that `f` is there.

    With `directions`, the box and the cells are in the coordinates t of origin + t . directions.
    """
    f = restrict(f, origin, directions)
    return Regions(cells([f], read_domain(f.inputs, box, constraints), limit))


def cells(networks: Sequence[Network], domain: Domain, limit: int = MAX_REGIONS) -> Iterator[Cell]:
    """The cells on which all the networks are affine. Their outputs follow one another."""
    reduced = [domain.reduce(f) for f in networks]
    if domain.dimension == 1:
        return counted(_spans(reduced, domain, limit), limit)
    stages = [_Stages(f) for f in reduced]
    return counted((_Chamber(domain, *found) for found in _chambers(stages, domain.shape)), limit)


class Cell:
    """`shape`, `corners`, `directions` and `affine` are in the domain's parameters."""

    domain: Domain
    shape: Polyhedron
    corners: list[list[Any]]
    directions: list[list[fmpq]]
    affine: list[list[Any]]  # for each output its slopes, then its constant
    rational = True

    @property
    def vertices(self) -> list[tuple[Any, ...]]:
        """In a rectangle's cells they run counterclockwise."""
        return [_public(self.domain.lift(corner)) for corner in self.corners]

    @property
    def rays(self) -> list[tuple[Any, ...]]:
        """The cell is the hull of its vertices plus all positive multiples of these."""
        return [_public(self.domain.lift(way, direction=True)) for way in self.directions]

    @property
    def matrix(self) -> list[list[Any]]:
        return [list(_public(self.domain.lift(row[:-1], direction=True))) for row in self.affine]

    @property
    def bias(self) -> list[Any]:
        return [public(row[-1]) for row in self.affine]

    @property
    def centre(self) -> list[Any]:
        return interior_point(self.corners, self.directions)

    @property
    def point(self) -> tuple[Any, ...]:
        """A point of the interior."""
        return _public(self.domain.lift(self.centre))

    @property
    def volume(self) -> Any:
        """Length, area or volume, in the inputs that the box leaves free."""
        return inf if self.directions else public(self._volume())

    @property
    def inequalities(self) -> list[tuple[tuple[Any, ...], Any]]:
        """Pairs (a, b), one for each facet: within the box, the cell is where all a . x <= b."""
        return [
            (_public(self.domain.lift([-a for a in wall[:-1]], direction=True)), public(wall[-1]))
            for wall in self._walls()
        ]

    def _volume(self) -> Any:
        return self.shape.volume()

    def _walls(self) -> list[list[Any]]:
        incidences = self.shape.incidences()
        largest = facets(frozenset(range(len(self.shape.points))), incidences)
        walls = dict(zip(incidences, self.shape.walls, strict=True))
        return [list(map(fmpq, walls[side])) for side in largest if any(walls[side][:-1])]

    def _parameters(self, x: Any) -> tuple[list[Any], list[Any]]:
        point = exact_vector(x, "the point")
        if len(point) != self.domain.inputs:
            raise Error(f"the point has {len(point)} coordinates, not {self.domain.inputs}")
        return point, [point[i] for i in self.domain.free] or [fmpq(0)]

    def __contains__(self, x: Any) -> bool:
        point, t = self._parameters(x)
        on_chart = not any(map(compare, point, self.domain.lift(t)))
        return on_chart and all(sign(affine_value(wall, t)) >= 0 for wall in self._walls())

    def __call__(self, x: Any) -> tuple[Any, ...]:
        """The cell's affine map at x."""
        return _public([affine_value(row, self._parameters(x)[1]) for row in self.affine])

    def __repr__(self) -> str:
        rays = f", rays {shown(self.rays)}" if self.directions else ""
        return (
            f"Cell(vertices {shown(self.vertices)}{rays}, "
            f"matrix {shown(self.matrix)}, bias {shown(self.bias)})"
        )

    def to_json(self) -> dict[str, Any]:
        tables: dict[str, Any] = {
            "vertices": self.vertices,
            "rays": self.rays,
            "matrix": self.matrix,
        }
        written = {name: [list(map(shown, row)) for row in rows] for name, rows in tables.items()}
        return {**written, "bias": list(map(shown, self.bias))}


def _public(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(map(public, values))


class Regions(tuple[Cell, ...]):
    def __repr__(self) -> str:
        return f"{len(self):,} region{'s' * (len(self) != 1)}"


class Span(Cell):
    """A cell of a domain with one parameter. Its numbers may be irrational."""

    def __init__(self, domain: Domain, lo: Any, hi: Any, affine: list[list[Any]]) -> None:
        self.domain, self.lo, self.hi, self.affine = domain, lo, hi, affine
        self.corners = [[end] for end in (lo, hi) if not isinstance(end, float)] or [[fmpq(0)]]
        self.directions = [[fmpq(sign(end))] for end in (lo, hi) if isinstance(end, float)]
        self.rational = not any(is_sympy(x) for row in (*self.corners, *affine) for x in row)

    @cached_property
    def shape(self) -> Polyhedron:  # type: ignore[override]
        if self.directions:
            return Domain([(self.lo, self.hi)]).shape
        return Polyhedron.segment(self.lo, self.hi)

    def _volume(self) -> Any:
        return affine_value([-1, self.hi], [self.lo])

    def _walls(self) -> list[list[Any]]:
        return side_walls([(self.lo, self.hi)])


def _spans(networks: list[Network], domain: Domain, limit: int) -> Iterator[Span]:
    from .knots import table

    lo, hi = domain.interval
    if not networks:
        yield Span(domain, lo, hi, [])
        return
    tables = [table(f, lo, hi, limit) for f in networks]
    ends = [[*map(tidy, found.knots), hi] for found in tables]
    places = [0] * len(tables)
    while places[0] < len(ends[0]):
        nearest = ends[0][places[0]]
        for own, place in zip(ends[1:], places[1:], strict=True):
            nearest = own[place] if compare(own[place], nearest) < 0 else nearest
        rows = [
            list(map(tidy, r)) for t, k in zip(tables, places, strict=True) for r in t.pieces[k]
        ]
        yield Span(domain, lo, nearest, rows)
        lo = nearest
        for k, own in enumerate(ends):
            places[k] += own[places[k]] is nearest or not compare(own[places[k]], nearest)


class _Chamber(Cell):
    def __init__(self, domain: Domain, shape: Polyhedron, maps: tuple[Any, ...]) -> None:
        self.domain, self.shape, self._maps = domain, shape, maps

    @cached_property
    def corners(self) -> list[list[fmpq]]:  # type: ignore[override]
        return self.shape.corners

    @cached_property
    def directions(self) -> list[list[fmpq]]:  # type: ignore[override]
        return self.shape.directions

    @cached_property
    def affine(self) -> list[list[fmpq]]:  # type: ignore[override]
        tables = [matrix.tolist() for matrix in self._maps]
        return [[fmpq(x, rows[-1][-1]) for x in row] for rows in tables for row in rows[:-1]]


class _Stages:
    """A network in integers. Each affine map has one more row, which holds its denominator."""

    def __init__(self, f: Network) -> None:
        slopes = f.slopes("finding the regions")
        if not f.rational or any(map(is_sympy, slopes)):
            raise Error("irrational or symbolic weights need one input, or a line through them")
        if f.params > MAX_DENSE_WEIGHTS:
            raise LimitError(f"regions are limited to {MAX_DENSE_WEIGHTS:,} parameters")
        self.right, self.left, self.unit = integral([*slopes, 1])
        self.matrices = [_homogeneous(layer) for layer in f.affine_maps]

    def chambers(self, shape: Polyhedron) -> Iterator[tuple[Polyhedron, Any]]:
        pending = [(shape, self.matrices[0], 1)]
        while pending:
            shape, neurons, k = pending.pop()
            if k == len(self.matrices):
                yield shape, neurons
                continue
            following = self.matrices[k]
            for part, rows in self._activate(shape, neurons):
                pending.append((part, following * fmpz_mat(rows), k + 1))

    def _activate(self, shape: Polyhedron, neurons: Any) -> Iterator[tuple[Polyhedron, list[Any]]]:
        """Cut the shape until no neuron changes sign; with each part, the activated neurons."""
        rows = neurons.tolist()
        spanning = shape.points + [[s * x for x in v] for v in shape.lines for s in (1, -1)]
        heights = (neurons * fmpz_mat(spanning).transpose()).tolist()
        on = rows if self.right == 1 else (neurons * self.right).tolist()
        off = (neurons * self.left).tolist() if self.left else [[0] * len(rows[0])] * len(rows)
        settled, crossing = on[:], []
        settled[-1] = [x * self.unit for x in rows[-1]]
        for j, values in enumerate(heights):
            if min(values) < 0:
                if max(values) > 0:
                    crossing.append(j)
                settled[j] = off[j]
        pending = [(shape, settled, 0)]
        while pending:
            shape, settled, start = pending.pop()
            for k in range(start, len(crossing)):
                j = crossing[k]
                above, below = shape.split(rows[j])
                if above is not None:
                    if below is not None:
                        pending.append((below, settled[:], k + 1))
                    shape, settled[j] = above, on[j]
            yield shape, settled


def _homogeneous(layer: Layer) -> Any:
    rows = [[*row, bias] for row, bias in zip(layer.dense(), layer.biases, strict=True)]
    return fmpz_mat([*rows, [0] * layer.cols + [layer.denominator]])


def _chambers(stages: list[_Stages], shape: Polyhedron) -> Iterator[tuple[Polyhedron, Any]]:
    if not stages:
        yield shape, ()
        return
    for part, matrix in stages[0].chambers(shape):
        for smaller, matrices in _chambers(stages[1:], part):
            yield smaller, (matrix, *matrices)
