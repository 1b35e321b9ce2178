"""A claim about concrete realizations, rewritten in real inputs and outputs alone."""

from __future__ import annotations

from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

from flint import fmpq

from ..evaluation.interpreter import evaluate
from ..evaluation.layers import Layer
from ..kernel.errors import Error
from ..kernel.normal import normal
from ..kernel.sorts import INT, REAL, VEC
from ..kernel.terms import ONE, ZERO, Term, apply, make, node, number, variable
from ..language import Claim, builtin
from ..networks.network import Network
from .branches import affine_form
from .domains import Domain, Row, precompose
from .formulas import MAX_FORMULA_RANGE, calls, opened, unfold
from .targets import conjuncts, walls_of


class Unsupported(Error):
    """The claim is not one that geometry decides."""


class Realization(NamedTuple):
    network: Network
    arguments: tuple[Term, ...]
    outputs: list[Term]
    of_inputs: Network  # the outputs as a function of all the claim's inputs


class Scalars:
    """The domain contains every point that meets the hypotheses, and may contain more."""

    def __init__(self, claim: Claim) -> None:
        self.realizations: dict[tuple[Any, ...], Realization] = {}
        self.coordinates = {var: self._coordinates(var, claim) for var in claim.variables}
        self.inputs = [x for part in self.coordinates.values() for x in part]
        if not self.inputs:
            raise Unsupported
        self.conclusion = self.unfold(claim.conclusion)
        self.domain = self._domain(claim)

    @staticmethod
    def _coordinates(var: Term, claim: Claim) -> list[Term]:
        if var.sort in (INT, REAL):
            return [var]
        for given in conjuncts(make("and", claim.hypotheses)) if var.sort == VEC else ():
            if given.op == "eq" and apply(builtin("dim"), var) in given.args:
                for side in given.args:
                    if not side.free:
                        names = [f"{var.value[0]}[{i}]" for i in range(1, _size(side) + 1)]
                        return [variable(name, REAL) for name in names]
        raise Unsupported

    def _domain(self, claim: Claim) -> Domain:
        box: list[tuple[Any, Any]] = [(-inf, inf)] * len(self.inputs)
        slanted: list[Row] = []
        for wall in self._walls(claim):
            used = [i for i, a in enumerate(wall[:-1]) if a]
            if len(used) != 1:
                slanted += [wall] * bool(used)
                continue
            (lo, hi), end = box[used[0]], -wall[-1] / wall[used[0]]
            if wall[used[0]] > 0:
                lo = end if isinstance(lo, float) else max(lo, end)
            else:
                hi = end if isinstance(hi, float) else min(hi, end)
            if not isinstance(lo, float) and not isinstance(hi, float) and lo > hi:
                raise Unsupported
            box[used[0]] = lo, hi
        return Domain(box, slanted)

    def _walls(self, claim: Claim) -> list[Row]:
        walls: list[Row] = []
        for given in conjuncts(make("and", claim.hypotheses)):
            with suppress(Error):
                for part in conjuncts(self.unfold(given)):
                    walls += walls_of(part, self.inputs) or []
        return walls

    def unfold(self, term: Term) -> Term:
        return unfold(term, self._resolve)

    def _resolve(self, term: Term) -> Term | None:
        if calls(term, "dim"):
            return number(len(self._entries(term.args[1])))
        if calls(term, "entry"):
            entries, index = self._entries(term.args[1]), normal(self.unfold(term.args[2]))
            if index.op != "num":
                raise Unsupported
            return entries[int(index.value) - 1] if 1 <= index.value <= len(entries) else ZERO
        if term.op == "eq" and term.args[0].sort == VEC:
            left, right = map(self._entries, term.args)
            if len(left) != len(right):
                raise Unsupported
            return make("and", [node("eq", a, b) for a, b in zip(left, right, strict=True)])
        if term.op == "app" and not term.free and term.sort in (INT, REAL):
            value = evaluate(term)
            return number(value) if isinstance(value, int | fmpq) else None
        return None

    def _entries(self, vector: Term) -> list[Term]:
        if vector in self.coordinates:
            return self.coordinates[vector]
        if calls(vector, "realize"):
            return self._realize(*vector.args[1:]).outputs
        if calls(vector, "vector"):
            steps = range(1, _size(self.unfold(vector.args[1])) + 1)
            return [self.unfold(apply(vector.args[2], number(i))) for i in steps]
        if vector.op not in ("app", "const"):
            raise Unsupported
        return self._entries(opened(vector))

    def _realize(self, net: Term, vector: Term, activation: Term) -> Realization:
        if net.free or activation.free:
            raise Unsupported
        key = net, vector, activation
        if key not in self.realizations:
            f = Network(evaluate(net).layers, _slopes(activation))
            arguments = tuple(self._entries(vector))
            if len(arguments) != f.inputs:
                raise Unsupported
            composed = self._composed(f, arguments)
            name = f"output {len(self.realizations)}"
            outputs = [variable(f"{name}.{i}", REAL) for i in range(f.outputs)]
            self.realizations[key] = Realization(f, arguments, outputs, composed)
        return self.realizations[key]

    def _composed(self, f: Network, arguments: tuple[Term, ...]) -> Network:
        """The arguments must be affine in the inputs, or in the outputs of one other network."""
        if list(arguments) == self.inputs:
            return f
        sources = [(inner.outputs, inner.of_inputs) for inner in self.realizations.values()]
        for variables, inner in [(self.inputs, None), *sources]:
            rows = [row for x in arguments if (row := affine_form(x, variables)) is not None]
            if len(rows) == len(arguments):
                outer = precompose(
                    f, Layer.from_dense([r[:-1] for r in rows], [r[-1] for r in rows])
                )
                return outer if inner is None else outer @ inner
        raise Unsupported

    def used_in(self, term: Term) -> list[Realization]:
        found = self.realizations.values()
        return [each for each in found if any(y.value in term.free for y in each.outputs)]


def _size(term: Term) -> int:
    size = evaluate(term)
    if not isinstance(size, int | fmpq) or size != int(size) or not 0 <= size <= MAX_FORMULA_RANGE:
        raise Unsupported
    return int(size)


def _slopes(activation: Term) -> Any:
    if activation is builtin("relu"):
        return "relu"
    x = variable("x", REAL)
    r, s = (normal(unfold(apply(activation, end))) for end in (ONE, number(-1)))
    r, s = evaluate(r), -evaluate(s)
    if not isinstance(r, int | fmpq) or not isinstance(s, int | fmpq):
        raise Unsupported
    right, left = node("mul", number(r), x), node("mul", number(s), x)
    spellings = [apply(builtin("generalized_relu"), number(r), number(s), x)]
    spellings.append(node("max" if r >= s else "min", right, left))
    if normal(unfold(apply(activation, x))) not in [normal(unfold(term)) for term in spellings]:
        raise Unsupported
    return r, s
