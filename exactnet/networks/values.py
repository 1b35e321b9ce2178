"""Users' numbers in, exact numbers out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

from ..evaluation.layers import Entry, is_sympy, tidy
from ..kernel.errors import Error, LimitError
from .formulas import read_formula

MAX_DECIMAL_EXPONENT = 10_000

DECIMAL = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,9})?", re.ASCII)
RATIO = re.compile(r"-?\d+(/[1-9]\d*)?", re.ASCII)


def exact(value: Any, place: str = "") -> Entry:
    """An fmpq where the value is rational, else a sympy expression. A float is its binary value."""
    try:
        return _exact(value)
    except Error as error:
        raise located(error, place) from None


def located(error: Exception, place: object) -> Error:
    """The error again, with its place in front."""
    kind = LimitError if isinstance(error, LimitError) else Error
    return kind(f"{place}: {error}" if place else str(error))


def _exact(value: Any) -> Entry:
    if isinstance(value, bool):
        raise Error(f"expected a number, found {value}")
    if isinstance(value, int | fmpz | fmpq):
        return fmpq(value)
    if isinstance(value, Decimal) and abs(value.adjusted()) > MAX_DECIMAL_EXPONENT:
        raise LimitError(f"the exponent of {value} is beyond {MAX_DECIMAL_EXPONENT:,}")
    if isinstance(value, str):
        return _read(value)
    if is_sympy(value):
        return _from_sympy(value)
    if hasattr(value, "as_integer_ratio"):
        try:
            return fmpq(*value.as_integer_ratio())
        except (ValueError, OverflowError):
            raise Error(f"expected a finite number, found {value}") from None
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        return _exact(value.item())
    raise Error(f"expected a real number, found {type(value).__name__}")


def _read(text: str) -> Entry:
    """Plain numbers, of which a file holds millions, skip the parser."""
    if RATIO.fullmatch(text):
        return fmpq(text)
    if DECIMAL.fullmatch(text):
        return _exact(Decimal(text))
    if text.strip().lstrip("+-").lower() in ("nan", "inf", "infinity"):
        raise Error(f"expected a finite number, found {text}")
    return _from_sympy(read_formula(text))


def _from_sympy(value: Any) -> Entry:
    import sympy

    if not isinstance(value, sympy.Expr) or value.is_Matrix:
        raise Error(f"expected a real number, found {value}")
    if value.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo):
        raise Error(f"expected a finite number, found {value}")
    if value.has(sympy.I) or value.is_real is False:
        raise Error(f"expected a real number, found {value}")
    floats = {number: sympy.Rational(number) for number in value.atoms(sympy.Float)}
    return tidy(value.xreplace(floats))


def listed(values: Any, place: str) -> list[Any]:
    """The items of a list, tuple, array or other ordered collection."""
    if isinstance(values, str | bytes | Mapping | Set) or not is_collection(values):
        raise Error(f"{place}: expected a list, found {type(values).__name__}")
    return list(values)


def is_collection(value: Any) -> bool:
    if getattr(value, "is_Matrix", False):
        return True
    if isinstance(value, str) or getattr(value, "shape", None) == ():
        return False
    return isinstance(value, Iterable)


def exact_vector(values: Any, place: str) -> list[Entry]:
    items = listed(values.tolist() if getattr(values, "ndim", 0) == 1 else values, place)
    try:
        return [_exact(item) for item in items]
    except Error:
        return [exact(item, f"{place}, entry {i}") for i, item in enumerate(items, 1)]


def exact_matrix(rows: Any, place: str) -> list[list[Entry]]:
    items = listed(rows.tolist() if hasattr(rows, "tolist") else rows, place)
    matrix = [exact_vector(row, f"{place}, row {i}") for i, row in enumerate(items, 1)]
    if not matrix or not matrix[0]:
        raise Error(f"{place}: a matrix needs at least one row and one column")
    for i, row in enumerate(matrix, 1):
        if len(row) != len(matrix[0]):
            raise Error(f"{place}: row {i} has {len(row)} entries, but row 1 has {len(matrix[0])}")
    return matrix


def public(value: Entry) -> Any:
    """A Fraction where the value is rational, else a sympy expression."""
    value = tidy(value)
    return value if is_sympy(value) else Fraction(int(value.numerator), int(value.denominator))
