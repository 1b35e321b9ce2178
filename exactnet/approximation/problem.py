"""Reading a target, a box and a tolerance."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import ctx, fmpq

from ..evaluation.layers import is_sympy
from ..geometry.domains import read_box
from ..geometry.formulas import unfold
from ..geometry.intervals import Interval
from ..geometry.numbers import enclosure, shown
from ..geometry.targets import input_variables, read_formula
from ..kernel.errors import Error, LimitError
from ..kernel.normal import normal
from ..kernel.sorts import INT, REAL, Arrow
from ..kernel.terms import Term, number, replace, variable
from ..language import from_sympy, parse_term, show
from ..networks.values import exact, is_collection, listed
from .dyadic import down, fraction, rational, up

MAX_INPUTS = 10_000
MAX_NUMBER_BITS = 1_024  # of eps and of the box's ends
LONGEST_QUOTE = 200

Box = tuple[tuple[Fraction, Fraction], ...]
_FAMILY = variable("x", Arrow(INT, REAL))


@dataclass(frozen=True)
class Problem:
    target: Term  # in x1, x2, ..., with sums and definitions written out
    box: Box
    eps: Fraction

    @property
    def sides(self) -> list[Interval]:
        return [Interval(rational(lo), rational(hi)) for lo, hi in self.box]

    @property
    def variables(self) -> list[Term]:
        return input_variables(len(self.box))

    def precision(self) -> AbstractContextManager[Any]:
        """Enough bits that enclosures are far narrower than eps."""
        largest = max(side.magnitude for side in self.sides)
        sizes = (1 / rational(self.eps), largest)
        manager: AbstractContextManager[Any]
        manager = ctx.workprec(128 + 2 * sum(size.floor().bit_length() for size in sizes))
        return manager


def read_problem(target: Any, box: Any, eps: Any) -> Problem:
    """A single pair as the box serves for each input that the target mentions."""
    term = _parsed(target)
    sides = listed(box, "the box")
    count = count_inputs(term) if sides and not any(map(is_collection, sides)) else len(sides)
    if not count:
        raise Error("the box needs at least one side")
    if count > MAX_INPUTS:
        raise LimitError(f"a target may have at most {MAX_INPUTS:,} inputs")
    ends = tuple(_side(side, i) for i, side in enumerate(read_box(sides, count), 1))
    return Problem(read_target(term, count), ends, fraction(read_positive(eps, "eps")))


def read_target(target: Any, count: int) -> Term:
    """x[i] is the input xi, and d is the number of inputs."""
    inputs = input_variables(count)

    def resolve(part: Term) -> Term | None:
        if part.op != "app" or part.args[0] is not _FAMILY:
            return None
        index = normal(unfold(part.args[1], resolve))
        if index.op != "num" or index.value.q != 1 or not 1 <= index.value <= count:
            raise Error(f"the formula mentions x[{show(index)}], but the inputs are 1 to {count}")
        return inputs[int(index.value.p) - 1]

    term = replace(_parsed(target), {variable("d", sort): number(count) for sort in (INT, REAL)})
    return read_formula(unfold(term, resolve), count)


def count_inputs(term: Term) -> int:
    if _FAMILY.value in term.free:
        raise Error("a formula in x[i] needs a side of the box for each input, or --inputs")
    names = [{"x": "x1", "y": "x2", "z": "x3"}.get(name, name) for name, _ in term.free]
    return max([1, *[int(name[1:]) for name in names if re.fullmatch(r"x[0-9]{1,9}", name)]])


def _parsed(target: Any) -> Term:
    if isinstance(target, str):
        return parse_term(target, name="target").term
    if isinstance(target, Term):
        return target
    value = exact(target, "the target")
    return from_sympy(value).term if is_sympy(value) else number(value)


def _side(side: tuple[Any, Any], i: int) -> tuple[Fraction, Fraction]:
    """An irrational end moves outward."""
    if any(isinstance(end, float) for end in side):
        raise Error(f"side {i} of the box must be bounded")
    lo, hi = (_enclosed(end, f"side {i} of the box") for end in side)
    return fraction(lo.lo), fraction(hi.hi)


def read_positive(value: Any, name: str) -> fmpq:
    """An irrational value is rounded down."""
    found = _enclosed(exact(value, name), name).lo
    if found <= 0:
        raise Error(f"{name} must be positive, but is {shown(exact(value))}")
    return found


def _enclosed(value: Any, name: str) -> Interval:
    if getattr(value, "free_symbols", None):
        raise Error(f"{name}: expected a number, found {value}")
    span = enclosure(value)
    if span.magnitude.height_bits() > MAX_NUMBER_BITS:
        raise LimitError(f"{name}: the number has more than {MAX_NUMBER_BITS:,} bits")
    return Interval(down(span.lo, 48), up(span.hi, 48)) if is_sympy(value) else span


def quoted(term: Term) -> str:
    text = show(term)
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "..."
