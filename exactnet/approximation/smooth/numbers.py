"""Passing between balls and rationals, and linear maps on tables of either."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from math import factorial, prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from ...kernel.errors import LimitError

MAX_EXPONENT = 1_000_000

Index = tuple[int, ...]
Polynomial = Any  # an fmpq_mpoly


def ring(dimension: int) -> Any:
    return fmpq_mpoly_ctx.get(("u", dimension))


def coefficients(polynomial: Polynomial) -> dict[Index, fmpq]:
    return {tuple(map(int, powers)): value for powers, value in polynomial.terms()}


def multinomial(powers: Index) -> int:
    return factorial(sum(powers)) // prod(map(factorial, powers))


def middle(ball: Any) -> fmpq:
    mantissa, exponent = ball.mid().man_exp()
    return _scaled(mantissa, exponent)


def above(ball: Any) -> fmpq:
    """A short rational that is at least every absolute value in a finite ball."""
    mantissa, exponent = ball.abs_upper().man_exp()
    spare = max(mantissa.bit_length() - 24, 0)
    return _scaled(-(-mantissa >> spare), exponent + spare)


def _scaled(mantissa: fmpz, exponent: fmpz) -> fmpq:
    """mantissa * 2^exponent; a vanishingly small one comes out larger, which keeps it short."""
    if exponent > MAX_EXPONENT:
        raise LimitError(f"a value passes 2^{MAX_EXPONENT:,}")
    return fmpq(mantissa) * fmpq(2) ** max(int(exponent), -MAX_EXPONENT)


def bits_of(value: fmpq) -> int:
    """About log2 |value|, and at least 0."""
    return max(int(value.p.bit_length() - value.q.bit_length()) + 1, 0)


def rounded(value: fmpq, bits: int) -> fmpq:
    unit = fmpz(1) << bits
    return fmpq((value * unit + fmpq(1, 2)).floor(), unit)


def along_axes(table: Mapping[Index, Any], matrices: Sequence[Any]) -> dict[Index, Any]:
    """Apply the i-th flint matrix along the i-th axis. Absent entries are 0."""
    entries = [table.get(index, 0) for index in product(*[range(m.ncols()) for m in matrices])]
    for matrix in matrices:
        unfolded = type(matrix)(matrix.ncols(), len(entries) // matrix.ncols(), entries)
        entries = (matrix * unfolded).transpose().entries()
    return dict(zip(product(*[range(m.nrows()) for m in matrices]), entries, strict=True))
