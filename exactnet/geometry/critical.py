"""Exact maxima on a cell: of quadratics in any dimension, and of rational functions on a line."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly

from ..kernel.errors import Error
from .branches import Branch, coefficients
from .cells import Cell
from .extrema import Contest, Root, real_roots
from .numbers import shown
from .polyhedra import Polyhedron, dot, facets, integral

Lift = Callable[[list[Any]], list[Any]]


class ExactObjective:
    """A branch in the variables z: the inputs, then the outputs."""

    def __init__(self, branch: Branch) -> None:
        self.branch = branch
        self.walls = [fmpq_mat([coefficients(wall)]) for wall in branch.walls]
        self.degree = branch.top.total_degree()
        self.quadratic = not branch.divisors and self.degree <= 2

    @cached_property
    def form(self) -> Any:
        """The symmetric Q for which the branch is (z, 1) Q (z, 1)."""
        n = self.branch.top.context().nvars()
        Q = fmpq_mat(n + 1, n + 1)
        for powers, coefficient in self.branch.top.terms():
            i, j, *_ = [k for k, power in enumerate(powers) for _ in range(power)] + [n, n]
            Q[i, j] += coefficient / 2
            Q[j, i] += coefficient / 2
        return Q

    def maximize(self, contest: Contest, cell: Cell, chart: Any) -> None:
        """`chart` takes (t, 1), for the parameters t, to (z, 1)."""
        shape = cell.shape
        for wall in self.walls:
            inside, _ = shape.split(integral((wall * chart).entries()))
            if inside is None:
                return
            shape = inside
        lift = cell.domain.lift
        unbounded = shape.directions if cell.directions else []
        if self.quadratic and (self.degree <= 1 or not unbounded):
            form = chart.transpose() * self.form * chart
            if unbounded and any(dot(form.tolist()[-1], way) > 0 for way in unbounded):
                contest.infinite = True
            _quadratic(contest, form, shape, cell.corners if shape is cell.shape else None, lift)
        elif cell.domain.dimension == 1:
            lines = [fmpq_poly([constant, slope]) for slope, constant in chart.tolist()[:-1]]
            top, bottom, *divisors = (
                _along(p, lines) for p in (*self.branch[:2], *self.branch.divisors)
            )
            _rational(contest, top, bottom, divisors, shape, lift)
        else:
            raise Error(NEEDS_BOX)


NEEDS_BOX = "with more than one input, a formula that is not piecewise linear needs a bounded box"


def _quadratic(contest: Contest, form: Any, shape: Polyhedron, known: Any, lift: Lift) -> None:
    """At a mean of the vertices with weights w the value is w G w, so at most G's largest entry."""
    corners = known or shape.corners
    V = fmpq_mat([[*corner, 1] for corner in corners])
    G = (V * form * V.transpose()).tolist()
    if contest.beaten(max(map(max, G))):
        return
    for i, corner in enumerate(corners):
        if not contest.beaten(G[i][i]):
            contest.offer(G[i][i], lift(corner))
    for i, j in combinations(range(len(corners)), 2):
        if G[i][j] > contest.floor:
            a, b = G[i][j] - G[i][i], G[i][j] - G[j][j]
            if not contest.beaten(value := G[i][i] + a * a / (a + b)):
                ends = zip(corners[i], corners[j], strict=True)
                contest.offer(value, lift([(b * x + a * y) / (a + b) for x, y in ends]))
    if len(corners) > 2 and (concave := _concave_dimension(form)) >= 2:
        _faces(contest, G, corners, shape, concave, lift)


def _concave_dimension(form: Any) -> int:
    """How many eigenvalues of the Hessian are negative. All are real, so Descartes' rule tells."""
    negated = fmpq_mat([[-x for x in row[:-1]] for row in form.tolist()[:-1]])
    signs = [c > 0 for c in negated.charpoly().coeffs() if c]
    return sum(a != b for a, b in pairwise(signs))


def _faces(
    contest: Contest, G: Any, corners: list[Any], shape: Polyhedron, concave: int, lift: Lift
) -> None:
    """Where the critical point of a face is not unique, its value recurs on a smaller face."""
    incidences = shape.incidences()
    faces = {frozenset(range(len(corners)))}
    for dimension in range(len(corners[0]), 1, -1):
        faces = {f for f in faces if not contest.beaten(max(G[i][j] for i in f for j in f))}
        for face in faces if dimension <= concave else ():
            members = list(face)
            echelon, _ = fmpq_mat([[*corners[i], 1] for i in members]).transpose().rref()
            pivots = echelon.tolist()[: dimension + 1]
            basis = [next(i for i, x in zip(members, row, strict=True) if x) for row in pivots]
            rows = [[G[i][j] for j in basis] + [-1] for i in basis] + [[1] * len(basis) + [0]]
            if (system := fmpq_mat(rows)).det():
                *weights, value = system.solve(fmpq_mat([[0]] * len(basis) + [[1]])).entries()
                point = [dot(weights, xs) for xs in zip(*[corners[i] for i in basis], strict=True)]
                if all(dot(wall, [*point, 1]) >= 0 for wall in shape.walls):
                    contest.offer(value, lift(point))
        faces = {side for face in faces for side in facets(face, incidences)}


def _along(polynomial: Any, lines: list[Any]) -> Any:
    total = fmpq_poly([])
    for powers, coefficient in polynomial.terms():
        monomial = fmpq_poly([coefficient])
        for line, power in zip(lines, powers, strict=True):
            monomial *= line ** int(power)
        total += monomial
    return total


def _rational(
    contest: Contest, top: Any, bottom: Any, divisors: list[Any], shape: Polyhedron, lift: Lift
) -> None:
    ends, ways = [x for (x,) in shape.corners], [1 if x > 0 else -1 for (x,) in shape.directions]
    lo, hi = None if -1 in ways else min(ends), None if 1 in ways else max(ends)

    def within(root: Root) -> bool:
        return (lo is None or _side(root, lo) >= 0) and (hi is None or _side(root, hi) <= 0)

    for divisor in divisors:
        roots = [ends[0]] if divisor == 0 else [r.exact() for r in real_roots(divisor) if within(r)]
        if roots:
            raise Error(f"the formula divides by zero at {shown(tuple(lift(roots[:1])))}")
    for x in ends:
        contest.offer(top(x) / bottom(x), lift([x]))
    slope = top.derivative() * bottom - top * bottom.derivative()
    for root in filter(within, real_roots(slope) if slope != 0 else ()):
        contest.enter(root.candidate(top, bottom, lambda r=root: lift([r.exact()])))  # type: ignore[misc]
    excess = top.degree() - bottom.degree()
    for way in ways if slope != 0 else ():
        leading = top.leading_coefficient() / bottom.leading_coefficient()
        if excess <= 0:
            contest.offer(leading if excess == 0 else fmpq(0), None)
        elif leading * way**excess > 0:
            contest.infinite = True


def _side(root: Root, x: fmpq) -> int:
    """The sign of root - x."""
    around = root.enclosure
    if around.lo == around.hi or not around.lo <= x <= around.hi:
        return int(around.lo > x) - int(around.hi < x)
    # The ball holds one root, which is simple: the polynomial changes sign there alone.
    return 1 if root.polynomial(x) * root.polynomial(around.lo) > 0 else -1
