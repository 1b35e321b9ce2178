"""Sums of squares. A semidefinite program suggests the squares; the exact linear program follows.

An interior-point method ends inside the smallest face that holds the solutions, so the range of
each Gram matrix shows which polynomials may be squared at all, equality cases included. That range
is rounded to a rational one, and squares around the numerical solution become columns.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ..clock import tick
from ..linear import add_multiple
from .facts import Fact
from .frames import Column, Frame, degree_of, multiply, product_of
from .products import top_degree
from .rays import Vector, as_float

MAX_ROWS, MAX_ENTRIES, MAX_BASIS = 330, 7_000, 36
MAX_UNPRUNED = 60_000
Array = Any


class Block(NamedTuple):
    """The column, times a sum of squares of combinations of these monomials."""

    column: Column
    basis: list[int]


def square_columns(
    frame: Frame, goals: Sequence[Fact], facts: Sequence[Fact], extra: int
) -> tuple[list[Column], int]:
    """Columns up to `extra` degrees above the goals', and the work that finding them took."""
    if any(frame.size(goal) > MAX_ROWS for goal in goals):
        return [], 1
    facts = [fact for fact in facts if frame.size(fact) <= MAX_ROWS]
    given = [frame.column(fact) for fact in (*goals, *facts, *frame.limits)]
    top = max(map(top_degree, given[: len(goals)] or given), default=0) + extra
    given = [column for column in given if top_degree(column) <= top]
    homogeneous = all(len(set(map(degree_of, column.vector))) == 1 for column in given)
    count = len(frame.units)
    if not 2 <= top <= MAX_BASIS or comb(top + count - homogeneous, top) > 8 * MAX_ROWS:
        return [], 1

    def monomials(limit: int) -> list[int]:
        degrees = [limit] if homogeneous else range(limit + 1)
        return [
            sum(some) for k in degrees for some in combinations_with_replacement(frame.units, k)
        ]

    equations = [
        column.times(m)
        for column in given
        if column.is_equation
        for m in monomials(top - top_degree(column))
    ]
    blocks = [
        Block(column, monomials(room // 2))
        for column in _multiplicands(frame, [c for c in given if not c.is_equation], top)
        if (room := top - top_degree(column)) % 2 == 0 or not homogeneous
    ]
    if sum([len(basis) ** 2 * len(column.vector) for column, basis in blocks]) > MAX_UNPRUNED:
        return [], 20
    blocks = _pruned(blocks, equations)
    rows = {m: None for column in equations for m in column.vector}
    for column, basis in blocks:
        sums = {a + b: None for a, b in combinations_with_replacement(basis, 2)}
        rows |= {s + m: None for s in sums for m in column.vector}
    entries = sum(len(basis) ** 2 for _, basis in blocks)
    if not any(frame.is_strict(column) for column, _ in blocks) or len(rows) > MAX_ROWS:
        return [], 20
    if entries > MAX_ENTRIES or not 1 < max(len(basis) for _, basis in blocks) <= MAX_BASIS:
        return [], 20
    with np.errstate(all="ignore"):
        grams = _solve(blocks, equations, {m: i for i, m in enumerate(rows)})
    work = 300 + len(rows) * entries // 300
    if grams is None:
        return [], work
    floor = _noise_level(grams)
    columns = [column.times(0, sign) for column in equations for sign in (1, -1)]
    for (column, basis), gram in zip(blocks, grams, strict=True):
        columns += [column.times(2 * m) for m in basis]
        for root in _roots(gram, basis, floor):
            columns.append(
                column._replace(vector=multiply(column.vector, multiply(root, root)), root=root)
            )
    return columns, work + len(columns) * 2


def _multiplicands(frame: Frame, given: list[Column], top: int) -> Iterator[Column]:
    """1, the facts, and their products with each other and with coordinates."""
    units = [unit for unit in frame.units if frame.is_nonnegative(unit)]
    plain = [Column({0: fmpq(1)}, ()), *given]
    if len(given) <= 8:
        plain += [product_of(*pair) for pair in combinations(given, 2)]
    plain += [product_of(column, column) for column in given[:1] if column.facts[0].strict]
    for size in range(4 if len(units) <= 4 else 3):
        for some in combinations(units, size):
            for column in plain:
                if top_degree(column) + size <= top and size + len(column.facts) <= 3:
                    yield column.times(sum(some))


def _pruned(blocks: list[Block], equations: list[Column]) -> list[Block]:
    """Drop each basis monomial whose square has a term that nothing can cancel."""
    while True:
        tick()
        either = {m for column in equations for m in column.vector}
        signed = set()
        for column, basis in blocks:
            mixed = {a + b for a, b in combinations(basis, 2)}
            either.update([s + m for s in mixed for m in column.vector])
            signed.update([(2 * a + m, c > 0) for a in basis for m, c in column.vector.items()])
        kept = [
            Block(
                column,
                [
                    a
                    for a in basis
                    if all(
                        2 * a + m in either or (2 * a + m, c < 0) in signed
                        for m, c in column.vector.items()
                    )
                ],
            )
            for column, basis in blocks
        ]
        kept = [block for block in kept if block.basis]
        if kept == blocks:
            return kept
        blocks = kept


def _solve(
    blocks: list[Block], equations: list[Column], rows: dict[int, int]
) -> list[Array] | None:
    """Gram matrices of total trace 1 whose polynomials add up to a combination of the equations."""
    sizes = sorted({len(basis) for _, basis in blocks})
    groups = [[i for i, block in enumerate(blocks) if len(block.basis) == size] for size in sizes]
    tensors = []
    for size, group in zip(sizes, groups, strict=True):
        tensor = np.zeros((len(rows), len(group), size, size))
        for k, i in enumerate(group):
            column, basis = blocks[i]
            scale = max(map(abs, column.vector.values()))
            across, down = np.indices((size, size)).reshape(2, -1)
            for m, c in column.vector.items():
                tensor[[rows[a + b + m] for a in basis for b in basis], k, across, down] = as_float(
                    c / scale
                )
        tensors.append(tensor)
    matrix = np.hstack([tensor.reshape(len(rows), -1) for tensor in tensors])
    if equations:
        free = np.zeros((len(rows), len(equations)))
        for j, column in enumerate(equations):
            for m, c in column.vector.items():
                free[rows[m], j] = as_float(c)
        left, singular, _ = np.linalg.svd(free / np.abs(free).max(axis=0))
        matrix = left[:, np.sum(singular > 1e-9) :].T @ matrix
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    keep = values > 1e-11 * values.max(initial=0)
    matrix = (vectors[:, keep] / np.sqrt(values[keep])).T @ matrix
    try:
        solution = _interior_point(matrix, [tensor.shape[1:] for tensor in tensors])
    except np.linalg.LinAlgError:
        return None
    if solution is None:
        return None
    by_block = {
        i: x[k] for group, x in zip(groups, solution, strict=True) for k, i in enumerate(group)
    }
    return [by_block[i] for i in range(len(blocks))]


def _interior_point(matrix: Array, shapes: list[tuple[int, ...]]) -> list[Array] | None:
    """Minimize s with matrix*(X - s*I) = 0, trace(X) = 1 and X semidefinite; X - s*I if s <= 0."""
    cuts = np.cumsum([np.prod(shape) for shape in shapes])[:-1]

    def stacks(flat: Array) -> list[Array]:
        parts = zip(np.split(flat, cuts, axis=-1), shapes, strict=True)
        return [part.reshape(*flat.shape[:-1], *shape) for part, shape in parts]

    def flattened(parts: list[Array]) -> Array:
        return np.concatenate([part.reshape(*part.shape[:-3], -1) for part in parts], axis=-1)

    def longest(point: Array, step: Array) -> float:
        least = 0.0
        for x, dx in zip(stacks(point), stacks(step), strict=True):
            inverse = np.linalg.inv(np.linalg.cholesky(x))
            least = min(least, np.linalg.eigvalsh(inverse @ dx @ inverse.swapaxes(-1, -2)).min())
        return min(1.0, -0.92 / least) if least < 0 else 1.0

    identity = flattened([np.broadcast_to(np.eye(shape[1]), shape) for shape in shapes])
    order, image = identity.sum(), matrix @ identity
    if not image @ image > 1e-18:
        return stacks(identity / order)
    cost = image @ matrix / (image @ image)
    others = np.linalg.svd(image[None])[2][1:]
    a = np.vstack([others @ matrix, identity])
    tensors = stacks(a)
    x, y = identity / order, np.zeros(len(a))
    y[-1] = -1 - np.linalg.norm(cost)
    z, target = cost - y @ a, np.eye(len(a))[-1]
    for _ in range(60):
        tick()
        gap = x @ z / order
        if y[-1] > 1e-8:
            return None
        if gap < 1e-14 or cost @ x < -0.3 * x @ z - 1e-7:
            break
        try:
            xs, inverses = stacks(x), [np.linalg.inv(part) for part in stacks(z)]
            schur = (
                a @ flattened([p @ t @ q for p, t, q in zip(xs, tensors, inverses, strict=True)]).T
            )
            centring = 0.0
            for _ in range(2):
                pull = centring * gap * flattened(inverses) - x
                dy = np.linalg.solve(schur, target - a @ (x + pull))
                dz = -dy @ a
                moves = [p @ d @ q for p, d, q in zip(xs, stacks(dz), inverses, strict=True)]
                dx = pull - flattened([(move + move.swapaxes(-1, -2)) / 2 for move in moves])
                primal, dual = longest(x, dx), longest(z, dz)
                centring = max(0.1, ((x + primal * dx) @ (z + dual * dz) / (x @ z)) ** 2)
        except np.linalg.LinAlgError:
            break
        x, y, z = x + primal * dx, y + dual * dy, z + dual * dz
    return stacks(x - min(cost @ x, 0) * identity) if cost @ x < 1e-6 else None


def _noise_level(grams: list[Array]) -> float:
    """The middle of the widest gap among the small eigenvalues."""
    values = np.concatenate([np.linalg.eigvalsh(gram) for gram in grams])
    levels = np.log(np.sort(np.append(np.clip(values, 1e-9, None), 1e-9)))
    widths = np.where(levels[:-1] < np.log(1e-4), np.diff(levels), 0)
    return float(np.exp(levels[widths.argmax()] + widths.max() / 2))


def _fraction(x: float, tolerance: float) -> fmpq:
    limit = 1
    while abs((found := Fraction(x).limit_denominator(limit)) - x) > tolerance:
        limit *= 2
    return fmpq(found.numerator, found.denominator)


def _roots(gram: Array, basis: list[int], floor: float) -> Iterator[Vector]:
    values, vectors = np.linalg.eigh(gram)
    span = vectors[:, values > floor].T
    if len(basis) == 1 or not len(span):
        return
    pivots = []
    for i in range(len(span)):  # reduced row echelon form, which is rational if the range is
        pivots.append(pivot := int(np.abs(span[i]).argmax()))
        row = span[i] / span[i, pivot]
        span = span - np.outer(span[:, pivot], row)
        span[i] = row
    noise = np.abs(values[values <= floor]).max(initial=0) / values[values > floor].min()
    tolerance = float(np.clip(3 * np.sqrt(noise), 1e-5, 5e-3))
    exact = [
        {m: c for m, x in zip(basis, row, strict=True) if (c := _fraction(x, tolerance))}
        for row in span
    ]
    try:
        factor = np.linalg.cholesky(gram[np.ix_(pivots, pivots)]).T
    except np.linalg.LinAlgError:
        return
    roots: list[Vector] = []
    for i, row in enumerate(factor):
        roots.append({})
        for j, part in enumerate(exact):
            if c := _fraction(row[j] / row[i], 0.01 * factor[j, j] / row[i] / len(exact)):
                add_multiple(roots[-1], c, part)
    yield from roots
    for i, j in combinations(range(len(roots)), 2):
        ratio = fmpq(2) ** round(np.log2(factor[j, j] / factor[i, i]))
        for sign in (1, -1):
            mixed = dict(roots[i])
            add_multiple(mixed, sign * ratio, roots[j])
            yield mixed
