"""Realizations with one input, in minimal piecewise-linear form."""

from __future__ import annotations

from bisect import bisect_left
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, starmap
from math import inf
from typing import TYPE_CHECKING, Any

from ..evaluation.layers import as_sympy, is_sympy
from ..kernel.errors import Error
from ..networks.network import Network
from ..networks.values import exact
from .domains import read_box, restrict
from .numbers import compare, in_order, public, shown
from .progress import MAX_REGIONS

if TYPE_CHECKING:
    from .knots import Piece, Table

SHOWN_PIECES = 20


def pieces(
    f: Network,
    box: Any = None,
    *,
    origin: Any = None,
    direction: Any = None,
    limit: int = MAX_REGIONS,
) -> Pieces:
    """The pieces of `f` on the whole line or on an interval.

    With more inputs, the pieces of t -> f(origin + t direction).
    """
    from .knots import table

    f = restrict(f, origin, None if direction is None else [direction])
    if f.inputs != 1:
        raise Error(
            f"pieces needs one input, but the network has {f.inputs}; "
            "give a line through them, or use regions"
        )
    ((lo, hi),) = read_box(box, 1)
    if compare(lo, hi) == 0:
        raise Error(f"pieces needs an interval, but both of its ends are {shown(lo)}")
    return Pieces(table(f, lo, hi, limit), lo, hi)


class Pieces:
    """Piece i lies left of breakpoint i. With several outputs, each number below is a tuple."""

    def __init__(self, table: Table, lo: Any, hi: Any) -> None:
        self._table = table
        self.interval = (public(lo), public(hi))

    @cached_property
    def breakpoints(self) -> list[Any]:
        """Where the slope changes, in increasing order."""
        pairs = self._table.fractions()
        return list(map(public, self._table.knots) if pairs is None else starmap(Fraction, pairs))

    @cached_property
    def slopes(self) -> list[Any]:
        return [_outputs([slope for slope, _ in piece]) for piece in self._table.pieces]

    @cached_property
    def intercepts(self) -> list[Any]:
        return [_outputs([intercept for _, intercept in piece]) for piece in self._table.pieces]

    @cached_property
    def values(self) -> list[Any]:
        """The values at the breakpoints."""
        return list(map(_value, self._table.pieces, self._table.knots))

    def __len__(self) -> int:
        return len(self.breakpoints) + 1

    def __call__(self, x: Any) -> Any:
        x = exact(x, "the point")
        lo, hi = (end if isinstance(end, float) else exact(end) for end in self.interval)
        if compare(x, lo) < 0 or compare(x, hi) > 0:
            raise Error(f"{shown(x)} is outside the interval from {shown(lo)} to {shown(hi)}")
        return _value(
            self._table.pieces[bisect_left(self._table.knots, in_order(x), key=in_order)], x
        )

    def to_sympy(self, x: Any = None) -> Any:
        """A Piecewise in the symbol x (a tuple of them for several outputs)."""
        import sympy

        x = sympy.Symbol("x", real=True) if x is None else x
        conditions = [*(x <= as_sympy(knot) for knot in self._table.knots), True]
        lo, hi = self.interval
        if hi != inf:
            conditions[-1] = x <= hi
        outside = [(sympy.nan, x < lo)] if lo != -inf else []
        outputs = []
        for column in zip(*self._table.pieces, strict=True):
            formulas = [as_sympy(slope) * x + as_sympy(intercept) for slope, intercept in column]
            outputs.append(sympy.Piecewise(*outside, *zip(formulas, conditions, strict=True)))
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def to_json(self) -> dict[str, Any]:
        def written(x: Any) -> Any:
            return list(map(shown, x)) if isinstance(x, tuple) else shown(x)

        fields = ("breakpoints", "values", "slopes", "intercepts")
        return {"count": len(self), **{n: list(map(written, getattr(self, n))) for n in fields}}

    def __repr__(self) -> str:
        lo, hi = self.interval
        spans = pairwise([lo, *self.breakpoints, hi])
        lines = [f"{len(self):,} piece{'s' * (len(self) > 1)}"]
        for _, (a, b), piece in zip(range(SHOWN_PIECES), spans, self._table.pieces, strict=False):
            formulas = ", ".join(affine_text(row, ["x"]) for row in piece)
            lines.append(f"  {shown(a)} to {shown(b)}: {formulas}")
        return "\n".join(lines + ["  ..."] * (len(self) > SHOWN_PIECES))


def affine_text(row: Any, names: list[str]) -> str:
    """The affine function whose coefficients, and then constant, are `row`."""
    terms = []
    for coefficient, name in zip(row, [*names, ""], strict=True):
        text = shown(coefficient)
        if name and is_sympy(coefficient) and coefficient.is_Add:
            text = f"({text})"
        if name and text in ("1", "-1"):
            terms.append(text[:-1] + name)
        elif text != "0":
            terms.append(f"{text}*{name}" if name else text)
    return " + ".join(terms).replace("+ -", "- ") or "0"


def _outputs(numbers: list[Any]) -> Any:
    return public(numbers[0]) if len(numbers) == 1 else tuple(map(public, numbers))


def _value(piece: Piece, x: Any) -> Any:
    if is_sympy(x) or is_sympy(piece[0][0]):
        return _outputs([as_sympy(s) * as_sympy(x) + as_sympy(t) for s, t in piece])
    return _outputs([s * x + t for s, t in piece])
