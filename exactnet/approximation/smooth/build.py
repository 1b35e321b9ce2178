"""From a user's target to a network with one hidden layer and a certified error."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from math import comb
from typing import Any

from flint import arb, fmpq

from ...geometry.formulas import Formula
from ...kernel.errors import Error, LimitError
from ...kernel.sorts import REAL
from ...kernel.terms import variable
from ...networks import activations
from ...networks.values import exact_vector, public
from ..dyadic import rational
from ..problem import Problem, read_problem
from ..result import Approximation
from .numbers import above
from .pieces import MAX_POLYNOMIAL_DEGREE, Piece, composed, diagonal, polynomial_pieces
from .ridges import Box, Ridge, bias_for, paper_units, power_within, ridges_of
from .stencil import compact_units, lattice
from .summands import Splitter
from .taylor import require_nonpolynomial
from .units import MAX_SMOOTH_NEURONS, Units

MAX_SMOOTH_INPUTS = 3


def approximate_smooth(problem: Problem, activation: Any, method: str = "compact") -> Approximation:
    g = _smooth(activation)
    box, eps = _exact(problem)
    if len(box) > MAX_SMOOTH_INPUTS:
        raise LimitError(
            f"with a smooth activation the box has at most {MAX_SMOOTH_INPUTS} dimensions, "
            f"not {len(box)}; the activation relu has no such limit"
        )
    # A smaller step costs only bits, a higher degree costs neurons.
    pieces, error = polynomial_pieces(_formula(problem), box, eps * fmpq(7, 8))
    build = {"compact": _compact, "paper": _paper}[method]
    units = build(pieces, box, (eps - error) * fmpq(3, 4), g)  # the rest is for rounding to floats
    return _result(replace(units, error=units.error + error), problem, g, method)


def ridge_power(k: int, w: Any, box: Any, eps: Any, activation: Any = "tanh") -> Approximation:
    """The network R_{k,h} for (w.x)^k. Its unit j has the bias b_k and the weights j h w."""
    g, problem = _smooth(activation), read_problem("0", box, eps)
    if not isinstance(k, int) or isinstance(k, bool) or k < 1:
        raise Error(f"k is {k!r}, but must be a positive integer")
    if k > MAX_POLYNOMIAL_DEGREE[0]:
        raise LimitError(f"k is more than the limit of {MAX_POLYNOMIAL_DEGREE[0]}")
    direction = tuple(exact_vector(w, "w"))
    if len(direction) != len(problem.box) or not all(isinstance(x, fmpq) for x in direction):
        raise Error(f"w must hold a rational number for each of the box's {len(problem.box)} sides")
    units = power_within(Ridge(fmpq(1), direction, k), *_exact(problem), g, bias_for(g, k))
    return _result(units, problem, g, "paper")


def ridge_decomposition(
    polynomial: Any, inputs: int
) -> list[tuple[Fraction, tuple[int, ...], int]]:
    """Triples (c, w, k) whose terms c (w.x)^k add up to the polynomial in x1, x2, ... exactly."""
    if not isinstance(inputs, int) or not 1 <= inputs <= 100:
        raise Error(f"inputs is {inputs!r}, but must be an integer from 1 to 100")
    formula = _formula(read_problem(polynomial, [(-1, 1)] * inputs, 1))
    degrees = range(MAX_POLYNOMIAL_DEGREE[0] + 1)
    limit = max(n for n in degrees if comb(n + inputs, n) <= MAX_SMOOTH_NEURONS)
    expanded = Splitter(formula.variables, limit).expanded(formula.term)
    if expanded is None:
        raise Error(f"expected a polynomial with rational coefficients and degree at most {limit}")
    return [(public(c), tuple(map(int, w)), k) for c, w, k in ridges_of(expanded)]


def _smooth(activation: Any) -> activations.Activation:
    g = activations.activation(activation)
    require_nonpolynomial(g)
    return g


def _formula(problem: Problem) -> Formula:
    return Formula(problem.target, [variable(f"x{i + 1}", REAL) for i in range(len(problem.box))])


def _exact(problem: Problem) -> tuple[Box, fmpq]:
    box = [(rational(lo), rational(hi)) for lo, hi in problem.box]
    return box, rational(problem.eps)


def _to_cube(box: Box) -> tuple[list[list[fmpq]], list[fmpq]]:
    scales = [2 / (hi - lo) if lo < hi else fmpq() for lo, hi in box]
    return diagonal(scales), [-s * (lo + hi) / 2 for s, (lo, hi) in zip(scales, box, strict=True)]


def _paper(pieces: list[Piece], box: Box, eps: fmpq, g: activations.Activation) -> Units:
    polynomial = sum(piece.expanded() for piece in pieces)
    return paper_units(composed(polynomial, *_to_cube(box)), box, eps, g)


def _compact(pieces: list[Piece], box: Box, eps: fmpq, g: activations.Activation) -> Units:
    pieces, origin = _fewest(pieces), [fmpq()] * len(box)
    units = Units.total(
        compact_units(piece.polynomial, eps / len(pieces), g).substituted(piece.forms, origin)
        for piece in pieces
    )
    return units.substituted(*_to_cube(box))


def _fewest(pieces: list[Piece]) -> list[Piece]:
    """The pieces on a lattice each or all on one, whichever takes fewer neurons."""
    apart = sum(len(lattice(piece.polynomial)) for piece in pieces)
    degree = max(int(piece.polynomial.total_degree()) for piece in pieces)
    if len(pieces) == 1 or comb(max(degree, 0) + 2, 2) > apart:
        return pieces
    merged = sum(piece.expanded() for piece in pieces)
    return [Piece(merged, pieces[0].forms)] if len(lattice(merged)) <= apart else pieces


def _result(
    units: Units, problem: Problem, g: activations.Activation, method: str
) -> Approximation:
    bound = min(public(above(arb(units.error))), problem.eps)
    network = units.network(len(problem.box), g)
    return Approximation(network, bound, problem.eps, problem.box, method, g.name)
