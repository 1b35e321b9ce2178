"""Linear arithmetic by an exact, incremental simplex method, with monomials as the unknowns.

This is the bounded simplex of Dutertre and de Moura. A strict bound is a weak one moved by an
infinitesimal, so a value is a pair (number, multiple of that infinitesimal).
"""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import NamedTuple, TypeVar

from flint import fmpq

from ..kernel.arithmetic import comparison, contradict
from ..kernel.polynomials import Monomial, Polynomial, content
from ..kernel.rules import Theorem
from ..kernel.terms import Term, number
from .clock import tick

Key = TypeVar("Key")
Value = tuple[fmpq, fmpq]
NOTHING, ONE = fmpq(0), fmpq(1)


class Bound(NamedTuple):
    value: Value
    theorem: Theorem
    scale: fmpq  # the theorem's polynomial, times this, is the distance to the bound


class Simplex:
    """Comparisons are added one by one, and taken back to a mark."""

    def __init__(self) -> None:
        self.columns: dict[Monomial, int] = {}
        self._forms: dict[frozenset[tuple[int, int]], int] = {}
        self._read: dict[Term, tuple[int, fmpq, fmpq, str]] = {}
        self._rows: dict[int, dict[int, fmpq]] = {}  # a basic unknown in terms of the others
        self._values: list[Value] = []
        self._bounds: dict[
            tuple[int, int], Bound
        ] = {}  # (unknown, 1) is lower, (unknown, -1) upper
        self._trail: list[tuple[tuple[int, int], Bound | None]] = []
        self._suspects: set[int] = set()  # basic unknowns that may be out of bounds

    def mark(self) -> tuple[int, ...]:
        tables: list[Sized] = [self._trail, self._values, self.columns, self._forms, self._read]
        return tuple(map(len, tables))

    def undo(self, mark: tuple[int, ...]) -> None:
        """Take back the later comparisons, and the unknowns that came with them."""
        bounds, unknowns, columns, forms, read = mark
        while len(self._trail) > bounds:
            side, bound = self._trail.pop()
            if bound is None:
                del self._bounds[side]
            else:
                self._bounds[side] = bound
        while len(self._forms) > forms:
            self._drop(self._forms.popitem()[1])
        while len(self.columns) > columns:
            self.columns.popitem()
        while len(self._read) > read:
            self._read.popitem()
        del self._values[unknowns:]

    def _drop(self, unknown: int) -> None:
        if unknown not in self._rows:
            basic = next(basic for basic, row in self._rows.items() if unknown in row)
            self._pivot(basic, unknown)
            if side := self._violated(basic):
                self._move(basic, self._bounds[basic, side].value)
        del self._rows[unknown]

    def add(self, theorem: Theorem) -> Theorem | None:
        """Take in a comparison; `false` comes back if it plainly clashes with an earlier one."""
        formula = theorem.conclusion
        if formula not in self._read:
            found = comparison(formula)
            if found is None:
                return None
            self._read[formula] = (*self._unknown(found[0]), found[0].get((), NOTHING), found[1])
        unknown, factor, offset, relation = self._read[formula]
        sign = 1 if factor > 0 else -1
        value = (-offset / factor, fmpq(sign) if relation == ">" else NOTHING)
        for side in (sign, -sign) if relation == "==" else (sign,):
            clash = self._tighten(unknown, side, Bound(value, theorem, side / factor))
            if clash is not None:
                return clash
        return None

    def check(self) -> Theorem | None:
        """`false` if the comparisons have no real solution."""
        while True:
            self._suspects = {u for u in self._suspects if u in self._rows and self._violated(u)}
            if not self._suspects:
                return None
            basic = min(self._suspects)  # Bland's rule, so that it ends
            side = self._violated(basic)
            tick()
            blocked, entering = [(ONE, self._bounds[basic, side])], None
            for other, coefficient in self._rows[basic].items():
                limit = self._bounds.get((other, -side if coefficient > 0 else side))
                if limit is not None and limit.value == self._values[other]:
                    blocked.append((abs(coefficient), limit))
                elif entering is None or other < entering:
                    entering = other
            if entering is None:
                return _explain(blocked)
            self._pivot(basic, entering)
            self._move(basic, self._bounds[basic, side].value)
            self._suspects.add(entering)

    def value(self, p: Polynomial) -> Value | None:
        """p at the current solution, if all its monomials are known."""
        real, tiny = p.get((), NOTHING), NOTHING
        for monomial, coefficient in p.items():
            if monomial:
                if monomial not in self.columns:
                    return None
                a, b = self._values[self.columns[monomial]]
                real, tiny = real + coefficient * a, tiny + coefficient * b
        return real, tiny

    def _unknown(self, p: Polynomial) -> tuple[int, fmpq]:
        """An unknown and a factor whose product is p's nonconstant part."""
        factor, form = content(p), {}
        for monomial, coefficient in p.items():
            if monomial:
                if monomial not in self.columns:
                    self.columns[monomial] = len(self._values)
                    self._values.append((NOTHING, NOTHING))
                form[self.columns[monomial]] = coefficient / factor
        if len(form) == 1:
            return next(iter(form)), factor
        key = frozenset((column, int(c.p)) for column, c in form.items())
        if key not in self._forms:
            row: dict[int, fmpq] = {}
            real = tiny = NOTHING
            for column, c in form.items():
                add_multiple(row, c, self._rows.get(column) or {column: ONE})
                real, tiny = real + c * self._values[column][0], tiny + c * self._values[column][1]
            self._forms[key] = len(self._values)
            self._rows[len(self._values)] = row
            self._values.append((real, tiny))
        return self._forms[key], factor

    def _tighten(self, unknown: int, side: int, bound: Bound) -> Theorem | None:
        old, opposite = self._bounds.get((unknown, side)), self._bounds.get((unknown, -side))
        if old is not None and not _short_of(old.value, bound.value, side):
            return None
        if opposite is not None and _short_of(opposite.value, bound.value, side):
            return _explain([(ONE, bound), (ONE, opposite)])
        self._trail.append(((unknown, side), old))
        self._bounds[unknown, side] = bound
        if unknown in self._rows:
            self._suspects.add(unknown)
        elif _short_of(self._values[unknown], bound.value, side):
            self._move(unknown, bound.value)
        return None

    def _violated(self, unknown: int) -> int:
        for side in (1, -1):
            bound = self._bounds.get((unknown, side))
            if bound is not None and _short_of(self._values[unknown], bound.value, side):
                return side
        return 0

    def _move(self, unknown: int, target: Value) -> None:
        values = self._values
        real, tiny = target[0] - values[unknown][0], target[1] - values[unknown][1]
        values[unknown] = target
        for basic, row in self._rows.items():
            if unknown in row:
                c, (a, b) = row[unknown], values[basic]
                values[basic] = (a + c * real, b + c * tiny)
                self._suspects.add(basic)

    def _pivot(self, leaving: int, entering: int) -> None:
        old = self._rows.pop(leaving)
        scale = -1 / old.pop(entering)
        new = {column: c * scale for column, c in old.items()}
        new[leaving] = -scale
        for row in self._rows.values():
            if entering in row:
                add_multiple(row, row.pop(entering), new)
        self._rows[entering] = new


def _short_of(value: Value, limit: Value, side: int) -> bool:
    return value < limit if side > 0 else value > limit


def add_multiple(row: dict[Key, fmpq], factor: fmpq, other: dict[Key, fmpq]) -> None:
    for column, c in other.items():
        total = row[column] + factor * c if column in row else factor * c
        if total:
            row[column] = total
        else:
            del row[column]


def _explain(bounds: Iterable[tuple[fmpq, Bound]]) -> Theorem:
    return contradict([(number(c * bound.scale), [bound.theorem]) for c, bound in bounds], [])


def refute_linear(comparisons: Iterable[Theorem]) -> Theorem | None:
    simplex = Simplex()
    for theorem in comparisons:
        clash = simplex.add(theorem)
        if clash is not None:
            return clash
    return simplex.check()
