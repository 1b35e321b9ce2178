"""A target on a box as a sum of polynomials on the cube [-1, 1]^d, with a certified error."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from flint import ctx, fmpq

from ...geometry.formulas import Formula, operation
from ...geometry.intervals import Interval
from ...kernel.errors import Error, LimitError
from ...kernel.sorts import BOOL
from ...kernel.terms import Term, make, node, number, replace
from ...language import show
from ..ranges import extent
from .chebyshev import analytic_series, monomials
from .numbers import Polynomial, bits_of, ring
from .ridges import Box
from .rough import MAX_CELLS, MAX_ROUGH_DEGREE, rough_series
from .summands import Direction, Splitter

MAX_POLYNOMIAL_DEGREE = (512, 100, 40)  # by the number of variables


class Piece(NamedTuple):
    """u -> polynomial(forms u), where forms maps the cube into itself."""

    polynomial: Polynomial
    forms: list[list[fmpq]]

    def expanded(self) -> Polynomial:
        return composed(self.polynomial, self.forms, [fmpq()] * len(self.forms))


def composed(polynomial: Polynomial, rows: list[list[fmpq]], shift: Sequence[fmpq]) -> Polynomial:
    """y -> polynomial(rows y + shift)"""
    ys = polynomial.context().gens()
    images = [
        sum(w * y for w, y in zip(row, ys, strict=True)) + offset
        for row, offset in zip(rows, shift, strict=True)
    ]
    return polynomial.compose(*images)


def diagonal(entries: Sequence[fmpq]) -> list[list[fmpq]]:
    return [[x * (i == j) for j in range(len(entries))] for i, x in enumerate(entries)]


def polynomial_pieces(formula: Formula, box: Box, eps: fmpq) -> tuple[list[Piece], fmpq]:
    """Pieces, the first in the cube's own coordinates, and a bound of at most eps on the error."""
    variables, dimension = formula.variables, len(box)
    on_cube = {
        x: node("add", number((lo + hi) / 2), node("mul", number((hi - lo) / 2), x))
        if lo < hi
        else number(lo)
        for x, (lo, hi) in zip(variables, box, strict=True)
    }
    splitter = Splitter(variables)
    polynomials: dict[Direction, Polynomial] = {None: ring(dimension).constant(0)}
    others: dict[tuple[Direction, frozenset[object]], list[Term]] = {}
    with ctx.workprec(128 + bits_of(1 / eps)):
        part = _undefined_part(formula.term, variables, [Interval(*side) for side in box])
        if part is not None:
            raise Error(f"{show(part)} is undefined or unbounded on the box, or too nearly so")
        for direction, summands in splitter.split(replace(formula.term, on_cube)).items():
            polynomials.setdefault(direction, ring(dimension).constant(0))
            for summand in summands:
                if (exact := splitter.expanded(summand)) is not None:
                    polynomials[direction] += exact
                else:
                    others.setdefault((direction, summand.free), []).append(summand)
    error = fmpq()
    for done, ((direction, _), summands) in enumerate(others.items()):
        share = (eps - error) / (len(others) - done)
        polynomial, bound = _approximant(make("add", summands), variables, share)
        polynomials[direction] += polynomial
        error += bound
    pieces = [
        Piece(polynomial, diagonal([fmpq(1)] * dimension))
        if direction is None
        else Piece(polynomial, [list(direction)] + [[fmpq()] * dimension] * (dimension - 1))
        for direction, polynomial in polynomials.items()
    ]
    return pieces, error


def _approximant(term: Term, variables: Sequence[Term], eps: fmpq) -> tuple[Polynomial, fmpq]:
    used = [x for x in variables if x.value in term.free] or [variables[0]]
    count = f"{len(used)} variable{'s' * (len(used) > 1)}"
    found = analytic_series(term, used, eps) or rough_series(term, used, eps)
    if found is None:
        raise LimitError(
            f"no polynomial of degree at most {MAX_ROUGH_DEGREE[len(used) - 1]}, the limit in "
            f"{count}, was certified within eps in {MAX_CELLS:,} cells: the target has a kink, a "
            "jump or a steep part on the box; use a larger eps, a smaller box or relu"
        )
    series, error = found
    degree, limit = max(map(sum, series)), MAX_POLYNOMIAL_DEGREE[len(used) - 1]
    if degree > limit:
        raise LimitError(
            f"the target needs a polynomial of degree {degree}, and the limit in {count} is "
            f"{limit}; use a larger eps or a smaller box"
        )
    terms = {
        tuple(powers[used.index(x)] if x in used else 0 for x in variables): value
        for powers, value in monomials(series).items()
    }
    return ring(len(variables)).from_dict(terms), error


def _undefined_part(term: Term, variables: Sequence[Term], box: list[Interval]) -> Term | None:
    """The innermost part that is not shown to be defined and bounded, if the term is not."""
    if term.sort == BOOL or extent(Formula(term, variables), box, splits=0) is not None:
        return None
    parts = (_undefined_part(arg, variables, box) for arg in operation(term)[1])
    return next((part for part in parts if part is not None), term)
