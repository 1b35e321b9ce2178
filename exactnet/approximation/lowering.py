"""From a formula to a graph. Every subterm is shown to be defined and bounded on the box."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from flint import fmpq

from ..geometry.formulas import Formula, operation
from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..kernel.errors import Error, LimitError
from ..kernel.terms import Term, make, node, number, replace
from .curves import Curve, T, scaled
from .dyadic import down, up
from .forms import Form, Key, combine
from .graph import Graph, Kind, Node
from .problem import Problem, quoted
from .ranges import extent

MAX_VALUE_BITS = 4_096
LONGEST_CHAIN = 128

Value = Form[Node]
Body = Callable[..., Term]


class Lowering:
    """With `merge`, whatever depends on a single affine form becomes one curve; without, powers
    and products stay apart, which pays at tiny tolerances. With `chains`, products and maxima are
    taken one after another, as in the paper, and not in a tree.
    """

    def __init__(self, problem: Problem, merge: bool = True, chains: bool = False) -> None:
        self.merge, self.chains = merge, chains
        self.merged = False  # whether `merge` made any difference
        self._nodes: dict[Any, Node] = {}
        self._curves: dict[tuple[Term, fmpq, fmpq], Curve] = {}
        self._spans: dict[Key, Interval] = {}  # of forms whose plain range was too wide
        inputs = [Node(side, "input") for side in problem.sides]
        self._sources = dict(zip(inputs, problem.variables, strict=True))
        self._sides = dict(zip(problem.variables, problem.sides, strict=True))
        self._values = {x: _value(source) for source, x in self._sources.items()}
        self.graph = Graph(inputs, self._gathered(self._lower(problem.target)))

    def _lower(self, term: Term) -> Value:
        if term not in self._values:
            value = self._values[term] = self._translate(term)
            if value.range.magnitude.floor().bit_length() > MAX_VALUE_BITS:
                raise LimitError(f"{quoted(term)} may pass 2^{MAX_VALUE_BITS} on the box")
        return self._values[term]

    def _translate(self, term: Term) -> Value:
        op, args = operation(term)
        if op == "num":
            return Form({}, term.value)
        if op in ("mul", "max", "min"):
            args = _operands(term)
        if op == "if":
            raise Error(f"{quoted(term)} cannot be approximated; write it with max, min and abs")
        values = [self._lower(arg) for arg in args]
        match op:
            case "add":
                return combine((UNIT, value) for value in values)
            case "sub":
                return values[0] - values[1]
            case "neg":
                return values[0].times(-UNIT)
            case "mul":
                return self._product(values, term)
            case "div":
                return self._product([values[0], self._call(_op("inv"), values[1:], term)], term)
            case "max":
                return self._fold(self._max, values)
            case "min":
                return self._fold(self._max, [v.times(-UNIT) for v in values]).times(-UNIT)
            case "abs" if not self._is_curved(values[0]):
                return self._max(values[0], values[0].times(-UNIT))
            case "pow":
                return self._power(values[0], values[1], term)
            case "floor" | "ceil" if term.free:
                raise Error(f"{quoted(term)} may jump, and a network is continuous")
        head = term.args[: len(term.args) - len(args)]
        return self._call(lambda *parts: make(term.op, (*head, *parts)), values, term)

    def _is_curved(self, value: Value) -> bool:
        """Whether it is a nonlinear function of one form, which a curve of it could absorb."""
        return self._view(value, self.merge)[0].key != self._view(value, deep=False)[0].key

    def _fold(self, join: Callable[[Value, Value], Value], values: list[Value]) -> Value:
        if self.chains and len(values) <= LONGEST_CHAIN:
            return reduce(join, values)
        while len(values) > 1:
            values = [*map(join, values[::2], values[1::2]), *values[len(values) // 2 * 2 :]]
        return values[0]

    def _max(self, a: Value, b: Value) -> Value:
        a, b = self._gathered(a), self._gathered(b)
        lead = (a - b).range
        if lead.lo >= 0 or lead.hi <= 0:
            return a if lead.lo >= 0 else b
        middle = (a + b).range  # max(a, b) is at least their mean, which shows abs(a) >= 0
        span = a.range.max(b.range).max(Interval(middle.lo / 2))
        return self._node("max", (a, b), span)

    def _product(self, factors: list[Value], term: Term) -> Value:
        scale = UNIT
        groups: dict[Key, list[Value]] = {}
        for factor in factors:
            if factor.terms:
                groups.setdefault(self._view(factor, self.merge)[0].key, []).append(factor)
            else:
                scale *= factor.constant
        if len(groups) > 1 and () in groups:  # irrational constants join another factor
            constants = groups.pop(())
            next(iter(groups.values())).extend(constants)
        parts = [part for group in groups.values() for part in self._alike(group, term)]
        return self._fold(self._times, parts).times(scale) if parts else Form({}, scale)

    def _alike(self, factors: list[Value], term: Term) -> list[Value]:
        """The factors, all functions of one form, with repeats as powers."""
        counts = Counter((factor.key, factor.constant) for factor in factors)
        distinct = {(factor.key, factor.constant): factor for factor in factors}
        powers = [self._power(distinct[k], Form({}, fmpq(n)), term) for k, n in counts.items()]
        if len(powers) == 1 or not self.merge:
            return powers
        self.merged = True
        return [self._call(_op("mul"), powers, term)]

    def _times(self, a: Value, b: Value) -> Value:
        a, b = self._gathered(a), self._gathered(b)
        if not a.terms or not b.terms:
            return a.times(b.constant) if a.terms else b.times(a.constant)
        return self._node("product", (a, b), a.range * b.range)

    def _power(self, base: Value, exponent: Value, term: Term) -> Value:
        n = exponent.constant
        if exponent.terms or n.q != 1 or not base.terms:
            if len({self._view(v, self.merge)[0].key for v in (base, exponent)} - {()}) <= 1:
                return self._call(_op("pow"), [base, exponent], term)
            if base.range.lo == 0:
                raise Error(f"{quoted(term)}: under a varying exponent, the base must stay above 0")
            logarithm = self._call(_op("log"), [base], term)
            return self._call(_op("exp"), [self._product([exponent, logarithm], term)], term)
        if n in (0, 1):
            return base if n else Form({}, UNIT)
        if n == 2 and self._view(base, self.merge)[0].key == base.direction[1].key:
            base = self._gathered(base)
            return self._node("square", (base,), base.range.pow(Interval(n)))
        if self.merge or not 0 < n < 2**32:
            self.merged |= n > 0
            return self._call(_op("pow"), [base, exponent], term)
        even = self._power(
            self._power(base, Form({}, fmpq(n.p // 2)), term), Form({}, fmpq(2)), term
        )
        return self._times(even, base) if n.p % 2 else even

    def _call(self, function: Body, args: Sequence[Value], term: Term) -> Value:
        """A function of arguments that depend on one form."""
        # A merged curve can enclose worse than its steps, as sqrt(x - x^2) does near 0.
        for deep in (True, False) if self.merge else (False,):
            views = [self._view(arg, deep) for arg in args]
            bases = {base.key: base for base, _ in views if base.terms}
            if len(bases) > 1:
                break
            base = next(iter(bases.values()), Form())
            body = function(*[body for _, body in views])
            value = self._curve(body, base)
            if value is None and not deep and self._tighten(base):
                value = self._curve(body, base)
            if value is not None:
                self.merged |= any(
                    arg.terms and arg.direction[1].key != base.key for arg in args if base.terms
                )
                return value
        if function(*[T] * len(args)).op == "mul":
            return self._fold(self._times, list(args))
        raise Error(f"{quoted(term)} is undefined or unbounded on the box, or too nearly so")

    def _curve(self, body: Term, base: Value) -> Value | None:
        argument = self._gathered(base)
        span = self._spans.get(base.key) or argument.range
        curve = self._curves.get((body, span.lo, span.hi))
        if curve is None:
            curve = self._curves[body, span.lo, span.hi] = Curve(body, span)
        return None if curve.range is None else self._node("curve", (argument,), curve.range, curve)

    def _node(
        self, kind: Kind, args: tuple[Value, ...], span: Interval, curve: Curve | None = None
    ) -> Value:
        key = (kind, curve, frozenset((arg.key, arg.constant) for arg in args))
        if key not in self._nodes:
            if max(span.lo.height_bits(), span.hi.height_bits()) > 1_024:
                span = Interval(down(span.lo, 512), up(span.hi, 512))
            self._nodes[key] = Node(span, kind, args, curve)
        return _value(self._nodes[key])

    def _view(self, value: Value, deep: bool) -> tuple[Value, Term]:
        """(base, body) with value = body(base). `deep` looks through curves and squares."""
        closed = {
            part: w for part, w in value.terms.items() if part.curve and not _base(part).terms
        }
        rest = Form({part: w for part, w in value.terms.items() if part not in closed})
        fixed = [scaled(w, _body(part)) for part, w in closed.items()]
        bent = [part for part in rest.terms if part.kind in ("curve", "square")]
        if deep and bent and all(_base(part).key == _base(bent[0]).key for part in bent):
            base = _base(bent[0])
            scale, unit = Form({p: w for p, w in rest.terms.items() if p not in bent}).direction
            if not scale or unit.key == base.key:
                parts = [scaled(rest.terms[part], _body(part)) for part in bent]
                return base, _affine(scale, value.constant, *parts, *fixed)
        scale, unit = rest.direction
        return unit, _affine(scale, value.constant, *fixed)

    def _gathered(self, value: Value) -> Value:
        """`value`, with the summands that depend on the same form merged into one curve."""
        groups: dict[Key, dict[Node, fmpq]] = {}
        for part, weight in value.terms.items() if self.merge else ():
            base = _base(part) if part.kind in ("curve", "square") else Form.of(part)
            groups.setdefault(base.key, {})[part] = weight
        changes = []
        for group in groups.values():
            if len(group) > 1:
                base, body = self._view(Form(group), deep=True)
                if (curve := self._curve(body, base)) is not None:
                    self.merged = True
                    changes += [(UNIT, curve), (-UNIT, Form(group))]
        return combine([(UNIT, value), *changes]) if changes else value

    def _tighten(self, base: Value) -> bool:
        """Look for a better range of `base`, whose parts may depend on each other."""
        source = self._source(base)
        variables = [x for x in self._sides if x.value in source.free]
        span = extent(Formula(source, variables), [self._sides[x] for x in variables], 500)
        if span is not None:
            known = self._gathered(base).range
            self._spans[base.key] = Interval(max(span.lo, known.lo), min(span.hi, known.hi))
        return span is not None

    def _source(self, value: Value) -> Term:
        """`value` as a term in the inputs."""
        for part in value.terms:
            if part not in self._sources:
                args = [self._source(arg) for arg in part.args]
                self._sources[part] = (
                    replace(part.curve.body, {T: args[0]})
                    if part.curve
                    else node("pow", args[0], number(2))
                    if part.kind == "square"
                    else node("max" if part.kind == "max" else "mul", *args)
                )
        parts = [scaled(weight, self._sources[part]) for part, weight in value.terms.items()]
        return _affine(NOUGHT, value.constant, *parts)


def _value(part: Node) -> Value:
    return Form({}, part.range.lo) if part.range.lo == part.range.hi else Form.of(part)


def _base(part: Node) -> Value:
    """The form of which a curve or a square is a function."""
    return part.args[0].direction[1]


def _body(part: Node) -> Term:
    """A curve or a square as a function of its base."""
    inner = _affine(part.args[0].direction[0], part.args[0].constant)
    if part.curve is None:
        return node("pow", inner, number(2))
    return part.curve.body if inner is T else replace(part.curve.body, {T: inner})


def _affine(scale: fmpq, constant: fmpq, *others: Term) -> Term:
    parts = [*([scaled(scale, T)] if scale else []), *others]
    parts += [number(constant)] if constant or not parts else []
    return parts[0] if len(parts) == 1 else make("add", parts)


def _op(name: str) -> Body:
    return lambda *args: make(name, args)


def _operands(term: Term) -> tuple[Term, ...]:
    """Of a nest of one associative operator. A repeated part stays whole, and so shared."""
    found, pending, opened = [], [term], set()
    while pending:
        part = pending.pop()
        if part.op == term.op and part not in opened:
            opened.add(part)
            pending.extend(reversed(part.args))
        else:
            found.append(part)
    return tuple(found)
