"""Values of every sort, built from a flat table of numbers that the search can vary one by one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ...evaluation import reals
from ...evaluation.interpreter import Run, evaluate
from ...evaluation.layers import Deferred, Layer
from ...evaluation.reals import Number, Undecided
from ...evaluation.values import Net, Record, Value, Vec, as_entry
from ...kernel.errors import LimitError
from ...kernel.normal import normal
from ...kernel.sorts import BOOL, INT, LAYER, NET, REAL, VEC, Arrow, Sort, Structure
from ...kernel.terms import ONE, ZERO, Term, bind, node, variable
from ..clock import tick
from .domains import INTEGERS, REALS, Domain

MAX_GENES = 3_000
WIDTHS, DEPTHS, DIMENSIONS = Domain(True, 1), Domain(True, 1, 300), Domain(True, 0, 300)

Key = tuple[Any, ...]  # a variable, then the names and indices that lead to one of its numbers
Genes = dict[Key, Number]
Draw = Callable[[Key, Domain], Number]

_FORMS: list[Callable[[Term], Term]] = [
    lambda x: x,
    lambda x: node("abs", x),
    lambda x: node("max", x, ZERO),
    lambda x: node("mul", x, x),
    lambda x: node("mul", x, x, x),
    lambda x: node("if", node("gt", x, ZERO), ONE, ZERO),
    lambda x: node("floor", x),
    lambda x: node("min", node("abs", x), ONE),
]


@lru_cache(maxsize=100_000)
def kind(key: Key) -> Key:
    """What the members of a family, or the entries of a matrix, have in common."""
    return tuple([part for part in key if type(part) is not int])


class Space(NamedTuple):
    """The domain of each number met so far, and the variables that equations fix."""

    domains: dict[Key, Domain]
    solved: Mapping[Term, Term]
    work: int

    def domain(self, key: Key) -> Domain:
        return self.domains[key]


class Sample(dict[Term, Value]):
    """The variables' values, built when first read. `read` collects the numbers that mattered."""

    def __init__(self, space: Space, genes: Genes, draw: Draw | None = None) -> None:
        self.space, self.genes, self.draw = space, genes, draw
        self.read: Genes = {}
        self.members: dict[Key, Value] = {}  # of families, where they were read
        self.formulas: dict[Key, Term] = {}  # of functions on the reals
        self.run = Run(self, space.work, tick)

    def __missing__(self, var: Term) -> Value:
        definition = self.space.solved.get(var)
        self[var] = (
            self._build((var,), var.sort) if definition is None else self.run.value(definition)
        )
        return self[var]

    def _gene(self, key: Key, domain: Domain) -> Number:
        if len(self.read) > MAX_GENES:
            raise LimitError("a candidate is too large")
        value = self.genes.get(key)
        domain = self.space.domains.setdefault(key, domain)
        self.run.spend(1)
        if value is None and self.draw is not None:
            value = self.draw(key, domain)
        if value is None:  # a family or a network that has grown repeats its previous part
            value = self.read.get(_previous(key), domain.simple[0])
        if domain.integer and value not in domain:
            raise Undecided("a size or an integer is out of its range")
        return self.read.setdefault(key, value)

    def _build(self, key: Key, sort: Sort) -> Value:
        if sort in (INT, REAL):
            return self._gene(key, INTEGERS if sort == INT else REALS)
        if sort == BOOL:
            return self._gene(key, Domain(True, 0, 1)) == 1
        if sort == VEC:
            size = self._gene((*key, "dim"), DIMENSIONS)
            return Vec([self._gene((*key, "entry", i), REALS) for i in range(size)])
        if sort == LAYER:
            return self._layer(key, *[self._gene((*key, end), WIDTHS) for end in ("rows", "cols")])
        if sort == NET:
            depth = self._gene((*key, "depth"), DEPTHS)
            self.run.spend(8 * depth)
            parts = [("inputs",), *[("width", k) for k in range(1, depth)], ("outputs",)]
            widths = [self._gene((*key, *part), WIDTHS) for part in parts]
            return Net([self._layer((*key, k), widths[k + 1], widths[k]) for k in range(depth)])
        if isinstance(sort, Structure):
            return Record([self._build((*key, name), part) for name, part in sort.fields])
        if isinstance(sort, Arrow) and sort.argument == INT:
            return lambda index: self._member((*key, reals.integer(index)), sort.result)
        if sort == Arrow(REAL, REAL):
            return self._function(key)
        if isinstance(sort, Arrow):
            return lambda argument: self._member((*key, _label(argument)), sort.result)
        raise Undecided(f"cannot make up a value in {sort}")

    def _member(self, key: Key, sort: Sort) -> Value:
        if key not in self.members:
            self.members[key] = self._build(key, sort)
        return self.members[key]

    def _layer(self, key: Key, rows: int, cols: int) -> Layer:
        def entry(*part: Any) -> Any:
            return as_entry(self._gene((*key, *part), REALS))

        def build() -> Layer:
            weights = [[entry("weight", i, j) for j in range(cols)] for i in range(rows)]
            return Layer.from_dense(weights, [entry("bias", i) for i in range(rows)])

        return Deferred(rows, cols, build)

    def _function(self, key: Key) -> Value:
        form = self._gene((*key, "form"), Domain(True, 0, len(_FORMS) - 1))
        numbers = [self._gene((*key, name), REALS) for name in ("scale", "shift", "offset")]
        self.formulas[key] = _formula(form, *map(reals.as_term, numbers))
        return evaluate(self.formulas[key])


def _previous(key: Key) -> Key:
    for position, part in enumerate(key):
        if type(part) is int and part > 1:
            return (*key[:position], part - 1, *key[position + 1 :])
    return key


def _label(argument: Value) -> str:
    """Equal arguments must get equal labels, so only rationals and vectors of them have one."""
    if type(argument) in (bool, *reals.RATIONALS):
        return f"({argument})"
    if type(argument) is Vec and reals.Real not in map(type, argument):
        return f"([{', '.join(map(str, argument))}])"
    raise Undecided("cannot make up a function's value at this argument")


@cache
def _formula(form: int, scale: Term, shift: Term, offset: Term) -> Term:
    x = variable("x", REAL)
    body = node("add", node("mul", scale, _FORMS[form](node("sub", x, shift))), offset)
    return bind("lambda", [x], normal(body))
