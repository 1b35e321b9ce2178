"""Exact numbers as geometry holds them: fmpq where rational, else sympy expressions."""

from __future__ import annotations

from functools import cmp_to_key
from math import inf
from typing import Any

from flint import ctx, fmpq

from ..evaluation import reals
from ..evaluation.layers import as_sympy, is_sympy
from ..networks import values
from ..prover.verdict import plain
from .intervals import Interval


def sign(x: Any) -> int:
    """Raises an Error where the sign cannot be decided."""
    if not is_sympy(x):
        return 1 if x > 0 else -1 if x else 0
    return sign(x.p) if x.is_Rational else reals.sign(reals.exact(x))


def compare(a: Any, b: Any) -> int:
    """The sign of a - b. Either may be infinite."""
    if isinstance(a, float) or isinstance(b, float):
        return sign((a if isinstance(a, float) else 0) - (b if isinstance(b, float) else 0))
    return sign(as_sympy(a) - as_sympy(b) if is_sympy(a) or is_sympy(b) else a - b)


in_order = cmp_to_key(compare)


def enclosure(x: Any) -> Interval:
    if not is_sympy(x) or x.is_Rational:
        return Interval(fmpq(int(x.p), int(x.q)))
    return Interval.around(reals.ball(reals.exact(x), ctx.prec))


def square_root(x: Any) -> Any:
    if not is_sympy(x):
        root = fmpq(x.p.isqrt(), x.q.isqrt())
        if root * root == x:
            return root
    import sympy

    return sympy.sqrt(as_sympy(x))


def public(x: Any) -> Any:
    """A Fraction, a sympy expression, or an infinite float."""
    return x if isinstance(x, float) else values.public(x)


def approximately(x: Any) -> str:
    return str(reals.ball(reals.exact(x), 256).str(10, radius=False))


def shown(x: Any) -> str:
    """Exactly, however long."""
    if isinstance(x, tuple | list):
        items = ", ".join(map(shown, x))
        return f"[{items}]" if isinstance(x, list) else f"({items})"
    if isinstance(x, float):
        return "inf" if x == inf else "-inf"
    return str(plain(x) if is_sympy(x) else fmpq(int(x.numerator), int(x.denominator)))
