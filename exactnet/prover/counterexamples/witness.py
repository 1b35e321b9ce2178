"""Checking a candidate on the claim as written, apart from the search, and describing it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq

from ...evaluation import reals
from ...evaluation.interpreter import culprit, evaluate
from ...evaluation.layers import Layer
from ...evaluation.reals import Number, Real, Undecided
from ...evaluation.values import Net, Record, Value, Vec
from ...kernel.errors import Error, LimitError
from ...kernel.sorts import INT, REAL, Arrow, Sort, Structure
from ...kernel.terms import Term, make, node, replace
from ...language import Claim, parse_term, show
from ..clock import tick
from ..verdict import written
from .problem import Problem, opened
from .samples import Genes, Key, Sample

CHECK_WORK = 2_000_000
SHOWN_WEIGHTS, SHOWN_DIGITS = 3_000, 60


def _value(term: Term, values: dict[Term, Value]) -> Value:
    return evaluate(term, values, work=CHECK_WORK, pulse=tick)


class Witness:
    """Values for the variables of a claim."""

    def __init__(self, problem: Problem, genes: Genes) -> None:
        self.claim = problem.claim
        self.foreseen: dict[Term, Number] = {}
        self.sample = Sample(problem.space._replace(work=CHECK_WORK), genes)
        self.values = {var: self.sample[var] for var in self.claim.variables}

    def meets_hypotheses(self) -> bool:
        return all(_value(given, self.values) for given in self.claim.hypotheses)

    def refutes(self) -> bool:
        """Raises an Error if evaluation cannot tell."""
        claimed = self.claim.conclusion
        return self.meets_hypotheses() and not _value(claimed, self.values)

    def foresee(self, guide: Claim) -> None:
        """Take the sides' values from closed forms. `denial` then has the kernel prove them."""
        raw, closed = self.claim.conclusion, opened(guide).conclusion
        if raw.op == closed.op and list(_comparisons(raw)) == [raw]:
            for side, form in zip(raw.args, closed.args, strict=True):
                with suppress(Error):
                    if type(value := _value(form, self.values)) in reals.RATIONALS:
                        self.foreseen[side] = value

    def denial(self) -> Claim:
        """That the claim fails here, as a claim without variables, for the kernel to check."""
        terms = {var: self._term(var) for var in self.claim.variables}
        sides = [node("eq", side, reals.as_term(x)) for side, x in self.foreseen.items()]
        failure = make("and", [*self.claim.hypotheses, node("not", self.claim.conclusion), *sides])
        return Claim((), (), replace(failure, terms))

    def _term(self, var: Term) -> Term:
        value = self.values[var]
        if var.sort in (INT, REAL):
            return reals.as_term(value)
        if (var,) in self.sample.formulas:
            return self.sample.formulas[var,]
        if type(value) in (Vec, Net):
            return parse_term(written(self._public(value, var.sort))).term
        raise Undecided(f"cannot write down a value in {var.sort}")

    def explained(self, failing: bool = True) -> tuple[dict[str, Any], tuple[tuple[str, str], ...]]:
        """The values by name, and both sides of the comparisons that fail."""
        values, sides = self.values, {}
        failed = self.claim.conclusion
        with suppress(Error):
            if failing and not self.foreseen:
                failed, values = culprit(failed, values)
        for comparison in _comparisons(failed):
            with suppress(Error):
                sides.update(self._sides(comparison, values))
        named: dict[str, Any] = {}
        for var, value in values.items():
            named.update(self._entries((var,), value, var.sort))
        return named, tuple([(term, text) for term, text in sides.items() if term != text])

    def _sides(self, comparison: Term, values: dict[Term, Value]) -> dict[str, str]:
        found = {
            side: self.foreseen[side] if side in self.foreseen else _value(side, values)
            for side in comparison.args
        }
        if comparison.args[0].sort in (INT, REAL):
            digits = _separating_digits(*[found[side] for side in comparison.args])
            return {show(side): number_text(x, digits) for side, x in found.items()}
        return {show(side): written(self._public(x, side.sort)) for side, x in found.items()}

    def _entries(self, key: Key, value: Value, sort: Sort) -> Iterator[tuple[str, Any]]:
        """A function is shown by its formula, or where it was read: elsewhere any value serves."""
        parts = [f"[{p}]" if type(p) is int else p if p[0] == "(" else f".{p}" for p in key[1:]]
        name = key[0].value[0].partition("#")[0] + "".join(parts).replace("][", ", ")
        if key in self.sample.formulas:
            yield name, show(self.sample.formulas[key])
        elif isinstance(sort, Arrow):
            members = [member for member in self.sample.members if member[:-1] == key]
            for member in sorted(members, key=lambda member: member[-1]):
                yield from self._entries(member, self.sample.members[member], sort.result)
        elif isinstance(sort, Structure):
            for (field, part), item in zip(sort.fields, value, strict=True):
                yield from self._entries((*key, field), item, part)
        else:
            yield name, self._public(value, sort)

    def _public(self, value: Value, sort: Sort) -> Any:
        if type(value) is Net:
            sizes = {"architecture": list(value.architecture)}
            if not any("weight" in key for key in self.sample.read):
                return sizes
            return sizes | {"layers": [_dense(layer) for layer in value.layers]}
        if isinstance(value, Layer):
            return dict(zip(("weights", "biases"), _dense(value), strict=True))
        if type(value) is Record or callable(value):
            raise Undecided(f"cannot write down a value in {sort}")
        return tuple(map(public, value)) if type(value) is Vec else public(value)


def _dense(layer: Layer) -> list[Any]:
    if layer.rows * layer.cols > SHOWN_WEIGHTS:
        raise LimitError("a layer is too large to show")
    rows, cols = range(layer.rows), range(layer.cols)
    weights = [[public(layer.weight(i, j)) for j in cols] for i in rows]
    return [weights, [public(layer.bias(i)) for i in rows]]


def public(x: Number) -> Any:
    """An int, a Fraction or a sympy expression."""
    if type(x) is fmpq:
        return int(x.p) if x.q == 1 else Fraction(int(x.p), int(x.q))
    return reals.to_sympy(x) if type(x) is Real else x


def _comparisons(formula: Term) -> Iterator[Term]:
    if formula.op in ("and", "or", "not", "implies"):
        for part in formula.args:
            yield from _comparisons(part)
    elif formula.op in ("le", "lt", "ge", "gt", "eq", "ne"):
        yield formula


def _separating_digits(x: Number, y: Number) -> int:
    bits = reals.PRECISIONS[2]
    ratio = abs(reals.ball(x, bits) / reals.ball(x - y, bits)).log() / 2.3
    return 8 + int(float(ratio.mid())) if ratio.is_finite() and 0 < ratio < 600 else 8


def number_text(x: Number, digits: int = 8) -> str:
    """A short rational as it is; any other number rounded, and marked as rounded."""
    if type(x) is not Real and reals.size(x) < SHOWN_DIGITS * 10 // 3:
        return str(x)
    return f"about {reals.ball(x, reals.PRECISIONS[2]).str(digits, radius=False)}"
