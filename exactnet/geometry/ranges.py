"""Ranges and Lipschitz constants."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import Any

from flint import ctx, fmpq, fmpq_mat, fmpq_poly

from ..evaluation.layers import as_sympy
from ..kernel.errors import Error
from ..networks.network import Network
from .cells import Cell, cells
from .domains import affine_value, checked, read_domain
from .extrema import Contest, Extremum, precision_for, read_width, real_roots
from .numbers import compare, public, shown, sign
from .polyhedra import dot
from .progress import MAX_REGIONS


class Range(tuple[Any, Any]):
    """(min, max). They are attained at `argmin` and `argmax`, which are None at infinity."""

    argmin: tuple[Any, ...] | None
    argmax: tuple[Any, ...] | None

    def to_json(self) -> dict[str, Any]:
        places = {"argmin": self.argmin, "argmax": self.argmax}
        points = {name: None if x is None else list(map(shown, x)) for name, x in places.items()}
        return {"min": shown(self[0]), "max": shown(self[1]), **points}

    def __str__(self) -> str:
        low, high = ("infinity" if x is None else shown(x) for x in (self.argmin, self.argmax))
        return f"from {shown(self[0])} at {low} to {shown(self[1])} at {high}"


def bounds(
    f: Network, box: Any = None, *, constraints: Any = None, limit: int = MAX_REGIONS
) -> list[Range]:
    """The exact (min, max) of each output."""
    domain = read_domain(checked(f).inputs, box, constraints)
    return ranges_over(cells([f], domain, limit), f.outputs)


def ranges_over(found: Iterable[Cell], outputs: int) -> list[Range]:
    records: list[dict[int, tuple[Any, Any]]] = [{-1: (inf, None), 1: (-inf, None)}] * outputs
    records = [dict(record) for record in records]
    for cell in found:
        for row, record in zip(cell.affine, records, strict=True):
            for corner in cell.corners:
                value = dot(row, corner) + row[-1] if cell.rational else affine_value(row, corner)
                for way, (best, _) in record.items():
                    if compare(value, best) == way:
                        record[way] = value, tuple(map(public, cell.domain.lift(corner)))
            for direction in cell.directions:
                if way := sign(affine_value(row, direction, 0)):
                    record[way] = way * inf, None
    ranges = [Range((public(record[-1][0]), public(record[1][0]))) for record in records]
    for result, record in zip(ranges, records, strict=True):
        result.argmin, result.argmax = record[-1][1], record[1][1]
    return ranges


def is_euclidean(norm: Any) -> bool:
    name = str(norm).lower()
    if name not in ("2", "euclidean", "inf", "oo", "sup", "max"):
        raise Error(f'the norm must be 2 (Euclidean) or "inf" (the sup norm), not {norm!r}')
    return name in ("2", "euclidean")


def lipschitz(
    f: Network,
    box: Any = None,
    norm: Any = 2,
    *,
    width: Any = "1e-12",
    constraints: Any = None,
    limit: int = MAX_REGIONS,
) -> Extremum:
    """The least L with |f(x) - f(y)| <= L |x - y|, in the same norm on both sides.

    The result's point lies inside a steepest region.
    """
    domain = read_domain(checked(f).inputs, box, constraints)
    return steepest(cells([f], domain, limit), is_euclidean(norm), read_width(width))


def steepest(found: Iterable[Cell], euclidean: bool, width: fmpq) -> Extremum:
    contest = Contest()
    with ctx.workprec(precision_for(width)):
        for cell in found:
            slopes = [row[:-1] for row in cell.affine]
            if not cell.rational:
                slopes = [list(map(as_sympy, row)) for row in slopes]
                if any(x.free_symbols for row in slopes for x in row):
                    raise Error("a Lipschitz constant needs weights that are numbers, not symbols")
            if not euclidean:
                sizes = [sum(x * sign(x) for x in row) for row in slopes]
            elif 1 in (len(slopes), len(slopes[0])):
                sizes = [sum(dot(row, row) for row in slopes)]
            else:
                _offer_eigenvalues(contest, cell, fmpq_mat(slopes))
                continue
            for size in sizes:
                if not (cell.rational and contest.beaten(size)):
                    contest.offer(size, cell.domain.lift(cell.centre))
        return contest.result(width, root=euclidean)


def _offer_eigenvalues(contest: Contest, cell: Cell, A: Any) -> None:
    """The squared operator norm is the largest eigenvalue of the Gram matrix."""
    gram = A.transpose() * A if A.ncols() <= A.nrows() else A * A.transpose()
    if contest.beaten(sum(gram[i, i] for i in range(gram.nrows()))):
        return
    for root in real_roots(gram.charpoly()):
        identity, one = fmpq_poly([0, 1]), fmpq_poly([1])
        contest.enter(root.candidate(identity, one, lambda: cell.domain.lift(cell.centre)))
