"""Completing the square."""

from flint import fmpq

from ...kernel.polynomials import Polynomial, degree
from .algebra import NOUGHT, coefficients, plus, scaled, single, times
from .facts import Summand, squared

MAX_QUADRATIC = 120  # monomials


def completed_squares(p: Polynomial) -> tuple[list[Summand], Polynomial]:
    """Squares with positive weights, and what they leave of a polynomial of degree two."""
    squares: list[Summand] = []
    while degree(p) == 2 and len(p) <= MAX_QUADRATIC:
        atom = next((m[0] for m, c in p.items() if len(m) == 2 and m[0] is m[1] and c > 0), None)
        if atom is None:
            break
        weight = p.get((atom, atom), NOUGHT)
        root = plus(single(atom), scaled(fmpq(1, 2) / weight, coefficients(p, atom)[1]))
        squares.append((weight, [squared(root)]))
        p = plus(p, times(root, root), -weight)
    return squares, p
