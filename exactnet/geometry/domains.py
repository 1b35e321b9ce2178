"""Where a question is asked: a box, cut by linear constraints, on a line or plane of the inputs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import Any

from flint import fmpq

from ..evaluation.layers import Layer, as_sympy, fuse, is_sympy
from ..kernel.errors import Error, LimitError
from ..networks.network import Network
from ..networks.values import exact, exact_vector, is_collection, listed
from .numbers import compare, shown
from .polyhedra import MAX_VERTICES, Polygon, Polyhedron, dot, integral

Box = list[tuple[Any, Any]]  # an end is an fmpq, a sympy constant or an infinite float
Row = list[fmpq]  # coefficients, then a constant

_INFINITIES = {"inf": inf, "oo": inf, "∞": inf, "infinity": inf}


def checked(f: Any) -> Network:
    if not isinstance(f, Network):
        raise Error(f"expected a network, found {type(f).__name__}")
    return f


def read_box(box: Any, inputs: int) -> Box:
    """One (lo, hi) for each input, or one pair for all. None stands for no limit."""
    sides = [None, None] if box is None else listed(box, "the box")
    if len(sides) == 2 and not any(map(is_collection, sides)):
        sides = [sides] * inputs
    if len(sides) != inputs:
        raise Error(f"the box has {len(sides)} sides, but the network has {inputs} inputs")
    result = []
    for i, side in enumerate(sides, 1):
        place = f"side {i} of the box"
        ends = listed(side, place)
        if len(ends) != 2:
            raise Error(f"{place}: expected (lo, hi), found {len(ends)} numbers")
        lo, hi = _end(ends[0], -inf, place), _end(ends[1], inf, place)
        if compare(lo, hi) > 0 or compare(lo, inf) == 0 or compare(hi, -inf) == 0:
            raise Error(f"{place} is empty: it runs from {shown(lo)} to {shown(hi)}")
        result.append((lo, hi))
    return result


def _end(value: Any, default: float, place: str) -> Any:
    if value is None:
        return default
    if not isinstance(value, int):
        text = str(value).strip().lower().replace("−", "-")
        if infinity := _INFINITIES.get(text.lstrip("+-")):
            return -infinity if text.startswith("-") else infinity
    return exact(value, place)


def precompose(f: Network, layer: Layer) -> Network:
    first, *rest = f.affine_maps
    return Network([fuse(first, layer), *rest], f.activation)


def restrict(f: Network, origin: Any, directions: Any) -> Network:
    """The network t -> f(origin + t1 directions[0] + t2 directions[1] + ...)."""
    checked(f)
    if directions is None:
        if origin is not None:
            raise Error("an origin needs directions to go with it")
        return f
    vectors = {"the origin": [0] * f.inputs if origin is None else origin}
    vectors |= {f"direction {k}": v for k, v in enumerate(listed(directions, "directions"), 1)}
    if len(vectors) == 1:
        raise Error("give at least one direction")
    columns = []
    for place, vector in vectors.items():
        columns.append(exact_vector(vector, place))
        if len(columns[-1]) != f.inputs:
            raise Error(
                f"{place} has {len(columns[-1])} coordinates, but the network has {f.inputs} inputs"
            )
    return precompose(f, Layer.from_dense(list(zip(*columns[1:], strict=True)), columns[0]))


class Domain:
    """The points of a box where each wall is at least 0.

    Its parameters are the inputs that the box leaves free; a single point gets an idle parameter.
    """

    def __init__(self, box: Box, walls: Sequence[Row] = ()) -> None:
        self.box, self.constraints, self.inputs = box, walls, len(box)
        self.free = [i for i, (lo, hi) in enumerate(box) if compare(lo, hi)]
        self.sides = [box[i] for i in self.free] or [(fmpq(0), fmpq(1))]
        self.dimension = len(self.sides)
        ends = [end for side in box for end in side]
        if any(map(is_sympy, ends)) and (self.inputs > 1 or not self.free):
            raise Error("the box must have rational ends, unless it is an interval of one input")
        self.walls = [
            [dot(wall[:-1], column) for column in zip(*self.chart, strict=True)] for wall in walls
        ]
        for wall, given in zip(self.walls, walls, strict=True):
            wall[-1] += given[-1]

    @cached_property
    def chart(self) -> list[Row]:
        """Each input as an affine function of the parameters."""
        rows = [[fmpq(0)] * self.dimension + [lo] for lo, _ in self.box]
        for k, i in enumerate(self.free):
            rows[i][k], rows[i][-1] = fmpq(1), fmpq(0)
        return rows

    def lift(self, parameters: Sequence[Any], direction: bool = False) -> list[Any]:
        point = [fmpq(0) if direction else lo for lo, _ in self.box]
        for i, value in zip(self.free, parameters, strict=False):
            point[i] = value
        return point

    def reduce(self, f: Network) -> Network:
        """`f` as a function of the parameters."""
        if len(self.free) == self.inputs:
            return f
        rows = self.chart
        return precompose(f, Layer.from_dense([r[:-1] for r in rows], [r[-1] for r in rows]))

    @cached_property
    def interval(self) -> tuple[Any, Any]:
        """The range of the only parameter."""
        ((lo, hi),) = self.sides
        for slope, constant in self.walls:
            if slope > 0 and compare(-constant / slope, lo) > 0:
                lo = -constant / slope
            if slope < 0 and compare(-constant / slope, hi) < 0:
                hi = -constant / slope
            if compare(lo, hi) >= 0 or (slope == 0 and constant < 0):
                raise Error(_NO_INTERIOR)
        return lo, hi

    @property
    def centre(self) -> list[Any]:
        """Parameters of an interior point."""
        return interior_point(self.shape.corners, self.shape.directions)

    @cached_property
    def shape(self) -> Polyhedron:
        closed = sum(not any(isinstance(end, float) for end in side) for side in self.sides)
        if 2**closed > MAX_VERTICES:
            raise LimitError(
                f"a box with {closed} free inputs has more than {MAX_VERTICES:,} vertices; "
                "fix some inputs, or take a line or a plane"
            )
        walls = list(self.walls)
        shape: Polyhedron
        if closed == self.dimension == 2:
            shape = Polygon.rectangle(*self.sides[0], *self.sides[1])
        else:
            shape = Polyhedron.space(self.dimension)
            walls = [*side_walls(self.sides), *walls]
        for wall in walls:
            inside, _ = shape.split(integral(wall))
            if inside is None:
                raise Error(_NO_INTERIOR)
            shape = inside
        return shape


_NO_INTERIOR = "the constraints leave a set without interior; for a flat set, give a line or plane"


def side_walls(sides: Box) -> list[Row]:
    return [
        [fmpq(way * (j == k)) for j in range(len(sides))] + [-way * end]
        for k, side in enumerate(sides)
        for way, end in zip((1, -1), side, strict=True)
        if not isinstance(end, float)
    ]


def read_domain(inputs: int, box: Any, constraints: Any = None) -> Domain:
    """A constraint is a pair (a, b), for a . x <= b, or a text such as "x1 + x2 <= 1"."""
    walls = []
    items = [constraints] if isinstance(constraints, str) else constraints
    for k, item in enumerate([] if items is None else listed(items, "constraints"), 1):
        place = f"constraint {k}"
        if isinstance(item, str):
            from .targets import read_walls

            walls += read_walls(item, inputs)
            continue
        pair = listed(item, place)
        if len(pair) != 2 or len(row := exact_vector(pair[0], place)) != inputs:
            raise Error(f"{place}: expected a pair of {inputs} coefficients and a bound")
        walls.append([-a for a in row] + [exact(pair[1], place)])
        if any(map(is_sympy, walls[-1])):
            raise Error(f"{place}: the numbers must be rational")
    return Domain(read_box(box, inputs), walls)


def interior_point(corners: list[list[Any]], directions: list[list[Any]]) -> list[Any]:
    weights = [fmpq(1, len(corners))] * len(corners) + [1] * len(directions) + [0]
    return [affine_value(weights, column) for column in zip(*corners, *directions, strict=True)]


def affine_value(row: Sequence[Any], x: Sequence[Any], unit: int = 1) -> Any:
    """`row` at the point x, or with unit 0 its rise along the direction x."""
    if any(map(is_sympy, (*row, *x))):
        row, x = list(map(as_sympy, row)), list(map(as_sympy, x))
    return dot(row, [*x, unit])
