"""Split a formula on [-1, 1]^d into summands, and see which depend on one direction alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from flint import fmpq

from ...geometry.formulas import Formula, operation
from ...geometry.intervals import Interval
from ...kernel.terms import Term, node, number, replace, transform
from .numbers import Polynomial, ring

EXPANDED_DEGREE = 32  # higher powers are approximated like any other function

# w with |w|_1 = 1: the summand's first variable stands for w.u. None: its variables are u itself.
Direction = tuple[fmpq, ...] | None


class Splitter:
    def __init__(self, variables: Sequence[Term], degree: int = EXPANDED_DEGREE) -> None:
        self.variables, self.ring, self.degree = variables, ring(len(variables)), degree
        self._expanded: dict[Term, Polynomial | None] = dict(
            zip(variables, self.ring.gens(), strict=True)
        )

    def split(self, term: Term) -> dict[Direction, list[Term]]:
        groups: dict[Direction, list[Term]] = {}
        for scale, summand in self._summands(self._without_idle_kinks(term), fmpq(1)):
            direction, summand = self._along_direction(summand)
            groups.setdefault(direction, []).append(node("mul", number(scale), summand))
        return groups

    def expanded(self, term: Term) -> Polynomial | None:
        """The term as a polynomial with rational coefficients, if it plainly is one."""
        if term not in self._expanded:
            self._expanded[term] = self._expand(term)
        return self._expanded[term]

    def _expand(self, term: Term) -> Polynomial | None:
        if term.op not in ("num", "add", "sub", "neg", "mul", "div", "inv", "pow", "abs"):
            return None
        if not term.free:
            value = Formula(term, ()).at(())
            return self.ring.constant(value.lo) if value and value.lo == value.hi else None
        parts: list[Polynomial] = [self.expanded(arg) for arg in term.args]
        if any(part is None for part in parts):
            return None
        degrees = [max(part.total_degree(), 0) for part in parts]
        match term.op:
            case "add":
                return sum(parts)
            case "sub":
                return parts[0] - parts[1]
            case "neg":
                return -parts[0]
            case "mul" if sum(degrees) <= self.degree:
                return prod(parts)
            case "div" if (divisor := self._constant(term.args[1])) is not None and divisor:
                return parts[0] / divisor
            case "pow" if (n := self._constant(term.args[1])) is not None and n.q == 1:
                return parts[0] ** n.p if 0 <= n * max(degrees[0], 1) <= self.degree else None
        return None

    def _constant(self, term: Term) -> fmpq | None:
        polynomial = self.expanded(term)
        if polynomial is None or not polynomial.is_constant():
            return None
        return sum(polynomial.coeffs(), fmpq())

    def _affine(self, term: Term) -> tuple[fmpq, list[fmpq]] | None:
        polynomial = self.expanded(term)
        if polynomial is None or polynomial.total_degree() > 1:
            return None
        axes = range(len(self.variables))
        slopes = [polynomial[tuple(int(i == j) for j in axes)] for i in axes]
        return polynomial[(0,) * len(axes)], slopes

    def _without_idle_kinks(self, term: Term) -> Term:
        """Decide each abs, max and min that takes one branch on the whole cube."""
        cube = [Interval(fmpq(-1), fmpq(1))] * len(self.variables)

        def change(part: Term, _: int) -> Term | None:
            if part.op not in ("abs", "max", "min"):
                return None
            a, b = part.args if part.op != "abs" else (part.args[0], node("neg", part.args[0]))
            gap = Formula(node("sub", a, b), self.variables).enclose(cube)
            if gap is None or gap.lo < 0 < gap.hi:
                return None
            return self._without_idle_kinks(a if (gap.lo >= 0) == (part.op != "min") else b)

        return transform(term, change)

    def _summands(self, term: Term, scale: fmpq) -> Iterator[tuple[fmpq, Term]]:
        op, args = operation(term)
        parts: list[tuple[fmpq | int, Term]] = []
        if op in ("add", "sub", "neg"):
            parts = [(1 if op == "add" else -1, arg) for arg in args]
            parts[:1] = [(1, args[0])] if op == "sub" else parts[:1]
        elif op == "div" and (divisor := self._constant(args[1])):
            parts = [(1 / divisor, args[0])]
        elif op == "mul":
            factors = [(self._constant(arg), arg) for arg in args]
            others = [arg for value, arg in factors if value is None]
            if len(others) == 1:
                parts = [(prod(value for value, _ in factors if value is not None), others[0])]
        elif op in ("max", "min") and self._affine(node("sub", *args)) is not None:
            half, kink = fmpq(1, 2), node("abs", node("sub", *args))
            parts = [(half, args[0]), (half, args[1]), (half if op == "max" else -half, kink)]
        if not parts:
            yield scale, term
        for factor, part in parts:
            yield from self._summands(part, scale * factor)

    def _along_direction(self, term: Term) -> tuple[Direction, Term]:
        directions, replacements = set(), {}

        def collect(part: Term, _: int) -> Term | None:
            affine = self._affine(part)
            if affine is None:
                return None
            constant, slopes = affine
            length = sum(map(abs, slopes), fmpq())
            replacements[part] = number(constant)
            if length:
                length *= 1 if next(filter(None, slopes)) > 0 else -1
                directions.add(tuple(slope / length for slope in slopes))
                along = node("mul", number(length), self.variables[0])
                replacements[part] = node("add", number(constant), along)
            return part

        transform(term, collect)
        if len(directions) != 1 or 1 in (direction := directions.pop()):
            return None, term
        return direction, replace(term, replacements)
