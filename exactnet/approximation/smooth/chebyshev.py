"""Certified polynomial approximation on [-1, 1]^d, for formulas that are analytic there.

If |f| <= M on the Bernstein ellipse of radius rho, its Chebyshev coefficients are at most
2 M rho^-k, so by aliasing its interpolant of degree n is within 4 M rho^-n / (rho - 1).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from flint import acb, arb, arb_mat, ctx, fmpq, fmpq_mat, fmpz_poly

from ...kernel.terms import Term
from .numbers import Index, above, along_axes, bits_of, middle, rounded
from .values import holomorphic_value

MAX_SAMPLES = 150_000
MAX_SAMPLED_DEGREE = 1000
LEBESGUE = 6  # above 1 + (2/pi) log(n + 1), for n up to MAX_SAMPLED_DEGREE
RADII = ("33/32", "17/16", "9/8", "5/4", "3/2", "2", "3", "5", "10", "30", "1000", "1000000")
COVER_CELLS = 3000

Series = dict[Index, fmpq]  # the coefficients of products of Chebyshev polynomials


def analytic_series(term: Term, variables: Sequence[Term], eps: fmpq) -> tuple[Series, fmpq] | None:
    """A series and a bound of at most eps on its error; None if no usable ellipse is found."""
    # Interpolating axis by axis, each axis's error passes through the operators before it.
    shares = [eps / (32 * len(variables) * LEBESGUE**i) for i in range(len(variables))]
    degrees, size = [], fmpq(1)
    with ctx.workprec(64 + bits_of(1 / eps)):
        for axis, share in enumerate(shares):
            found = _degree(term, variables, axis, share)
            if found is None:
                return None
            degrees.append(found[0])
            size = max(size, found[1])
    if prod(n + 1 for n in degrees) > MAX_SAMPLES:
        return None
    bits = bits_of(MAX_SAMPLES / eps) + 8
    for factor in (1, 4):  # more bits, for a formula that cancels
        with ctx.workprec(factor * (64 + bits + bits_of(size))):
            balls = _interpolant(term, variables, degrees)
            if balls is not None:
                series = {a: rounded(middle(ball), bits) for a, ball in balls.items()}
                rounding = above(sum((abs(balls[a] - series[a]) for a in balls), arb()))
                if rounding <= eps / 32:
                    return _truncated(series, eps / 32 + rounding, eps)
    return None


def monomials(series: Mapping[Index, fmpq]) -> dict[Index, fmpq]:
    matrices = []
    for axis in zip(*series, strict=True):
        size = max(axis) + 1
        rows = [fmpz_poly.chebyshev_t(k).coeffs() + [0] * (size - k - 1) for k in range(size)]
        matrices.append(fmpq_mat(rows).transpose())
    return {a: value for a, value in along_axes(series, matrices).items() if value}


def cosines(rows: Sequence[int], columns: Sequence[int], half_turn: int) -> arb_mat:
    """The matrix of cos(pi i j / half_turn)."""
    table = [arb.cos_pi_fmpq(fmpq(k, half_turn)) for k in range(2 * half_turn)]
    return arb_mat([[table[i * j % len(table)] for j in columns] for i in rows])


def _truncated(series: Series, error: fmpq, eps: fmpq) -> tuple[Series, fmpq]:
    """Drop the smallest terms while the error allows; each is at most its coefficient."""
    for a in sorted(filter(any, series), key=lambda a: abs(series[a])):
        if error + abs(series[a]) > eps:
            break
        error += abs(series.pop(a))
    return series, error


def _interpolant(
    term: Term, variables: Sequence[Term], degrees: list[int]
) -> dict[Index, arb] | None:
    nodes, transforms = [], []
    for n in degrees:
        odd = range(1, 2 * n + 2, 2)
        nodes.append([acb(x) for x in cosines([1], odd, 2 * n + 2).entries()])
        transform = cosines(range(n + 1), odd, 2 * n + 2) * fmpq(2, n + 1)
        for j in range(n + 1):
            transform[0, j] /= 2
        transforms.append(transform)
    samples = {}
    for index, point in zip(
        product(*[range(n + 1) for n in degrees]), product(*nodes), strict=True
    ):
        value = holomorphic_value(term, dict(zip(variables, point, strict=True)))
        if value is None:
            return None
        samples[index] = value.real
    return along_axes(samples, transforms)


def _degree(term: Term, variables: Sequence[Term], axis: int, eps: fmpq) -> tuple[int, fmpq] | None:
    """A degree that interpolates within eps along the axis, and a bound on the formula."""
    best = None
    for rho in map(fmpq, RADII):
        size = _ellipse_bound(term, variables, axis, rho)
        if size is None:
            break
        needed = (4 * size / (eps * (rho - 1))).log1p() / arb(rho).log()
        if not needed < 10**6:
            break
        degree = int(above(needed).ceil())
        if best is None or degree < best[0]:
            best = degree, above(size)
        elif degree > 2 * best[0]:
            break
    return best if best is not None and best[0] <= MAX_SAMPLED_DEGREE else None


def _ellipse_bound(term: Term, variables: Sequence[Term], axis: int, rho: fmpq) -> arb | None:
    """A bound on |f| with one variable in a rectangle around the ellipse and the others real.

    The upper half is enough, as f is real on the reals. A cell's last side is the imaginary part.
    """
    sides = [(fmpq(-1), fmpq(1))] * len(variables) + [(fmpq(), (rho - 1 / rho) / 2)]
    sides[axis] = (-(rho + 1 / rho) / 2, (rho + 1 / rho) / 2)
    pending, bound = [sides], arb()
    for _ in range(COVER_CELLS):
        cell = pending.pop()
        *reals, imaginary = [arb(lo).union(arb(hi)) for lo, hi in cell]
        balls = [acb(x, imaginary if i == axis else 0) for i, x in enumerate(reals)]
        value = holomorphic_value(term, dict(zip(variables, balls, strict=True)))
        if value is not None:
            bound = bound.max(value.abs_upper())
            if not pending:
                return bound
            continue
        widths = [hi - lo for lo, hi in cell]
        i = widths.index(max(widths))
        if widths[i] < (rho - 1) / 1000:
            return None
        lo, hi = cell[i]
        halves = (lo, (lo + hi) / 2), ((lo + hi) / 2, hi)
        pending += [[*cell[:i], half, *cell[i + 1 :]] for half in halves]
    return None
