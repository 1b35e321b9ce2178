"""Real formulas on boxes: certified enclosures of their values and of their derivatives."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import cache, reduce

from flint import arb, fmpq

from ..kernel.errors import Error, LimitError
from ..kernel.normal import normal
from ..kernel.terms import (
    BIG_OPERATORS,
    BINDERS,
    ONE,
    ZERO,
    Term,
    apply,
    called,
    instantiate,
    make,
    node,
    number,
    subterms,
    transform,
)
from ..language import builtin
from .intervals import NOUGHT, UNIT, Interval, Unbounded

MAX_FORMULA_RANGE = 10_000

# Calls that stay folded, because their definitions enclose badly or do not exist.
SPECIAL = ("tanh", "sigmoid", "softplus", "erf")
_METHODS = ("inv", "abs", "max", "min", "floor", "ceil", "pow", "sqrt", "exp", "log", "sin", "cos")


def operation(term: Term) -> tuple[str, tuple[Term, ...]]:
    """The operator and operands of a part of an unfolded formula."""
    return (term.args[0].value.name, term.args[1:]) if term.op == "app" else (term.op, term.args)


def calls(term: Term, name: str) -> bool:
    """Whether `term` calls the prelude's function of that name, and not a user's."""
    constant = called(term) if term.op == "app" else None
    return constant is not None and constant.name == name and term.args[0] is builtin(name)


def unfold(term: Term, resolve: Callable[[Term], Term | None] = lambda _: None) -> Term:
    """`term` with definitions, sums and products written out. Nothing is cancelled.

    `resolve` is asked first about each part, and may give what to put in its place.
    """

    @cache
    def again(whole: Term) -> Term:
        return transform(whole, change)

    def change(part: Term, _: int) -> Term | None:
        if part.op in BINDERS:
            raise Error("a quantifier or a function cannot be used in a formula on a box")
        if (resolved := resolve(part)) is not None:
            return resolved
        if part.op == "whole":
            return again(part.args[0])
        if part.op in BIG_OPERATORS:
            return _written_out(part, again)
        if part.op == "if" and not (condition := again(part.args[0])).free:
            decided = normal(condition).op
            if decided in ("true", "false"):
                return again(part.args[1 if decided == "true" else 2])
        if part.op not in ("app", "const"):
            return None
        if any(calls(part, name) for name in SPECIAL):
            return apply(part.args[0], *map(again, part.args[1:]))
        return again(opened(part))

    return again(term)


def opened(call: Term) -> Term:
    """One step of unfolding."""
    function, *args = call.args or (call,)
    if function.op == "const":
        if function.value.body is None or function.value.measure is not None:
            raise Error(f"{function.value.name} cannot be used in a formula on a box")
        return apply(function.value.body, *args)
    if function.op != "lambda":
        raise Error("an unknown function cannot be used in a formula on a box")
    return apply(instantiate(function.args[0], args[:1]), *args[1:])


def _written_out(term: Term, again: Callable[[Term], Term]) -> Term:
    lo, hi = (normal(again(end)) for end in term.args[1:])
    if lo.op != "num" or hi.op != "num":
        raise Error(f"in a formula on a box, the bounds of a {term.op} must be numbers")
    if hi.value - lo.value >= MAX_FORMULA_RANGE:
        raise LimitError(f"a {term.op} in a formula has more than {MAX_FORMULA_RANGE:,} terms")
    steps = range(int(lo.value), int(hi.value) + 1)
    parts = [again(apply(term.args[0], number(j))) for j in steps]
    if term.op != "largest":
        return make("add" if term.op == "sum" else "mul", parts)
    if not parts:
        raise Error("the largest of no numbers is undefined")
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [node("max", a, b) for a, b in pairs] + parts[len(parts) // 2 * 2 :]
    return parts[0]


# A truth value is an interval too: [1, 1], [0, 0], or [0, 1] where the box holds both.
def _truth(surely: bool, possibly: bool) -> Interval:
    return Interval(UNIT if surely else NOUGHT, UNIT if possibly else NOUGHT)


_TRUE, _FALSE = _truth(True, True), _truth(False, False)
_ON_INTERVALS: dict[str, Callable[..., Interval]] = {
    **{name: getattr(Interval, name) for name in (*_METHODS, *SPECIAL)},
    "add": lambda *parts: reduce(operator.add, parts) if parts else _FALSE,
    "mul": lambda *parts: reduce(operator.mul, parts) if parts else _TRUE,
    "sub": operator.sub,
    "div": operator.truediv,
    "neg": operator.neg,
    "pi": lambda: Interval.around(arb.pi()),
    "true": lambda: _TRUE,
    "false": lambda: _FALSE,
    "le": lambda a, b: _truth(a.hi <= b.lo, a.lo <= b.hi),
    "lt": lambda a, b: _truth(a.hi < b.lo, a.lo < b.hi),
    "ge": lambda b, a: _truth(a.hi <= b.lo, a.lo <= b.hi),
    "gt": lambda b, a: _truth(a.hi < b.lo, a.lo < b.hi),
    "eq": lambda a, b: _truth(a.lo == a.hi == b.lo == b.hi, a.lo <= b.hi and b.lo <= a.hi),
    "ne": lambda a, b: _TRUE - _ON_INTERVALS["eq"](a, b),
    "not": lambda a: _TRUE - a,
    "and": lambda *parts: reduce(Interval.min, parts, _TRUE),
    "or": lambda *parts: reduce(Interval.max, parts, _FALSE),
}


class Formula:
    """A real term as a function of `variables`."""

    def __init__(self, term: Term, variables: Sequence[Term], parent: Formula | None = None):
        self.variables = tuple(variables)
        self.term = unfold(term) if parent is None else term
        # A derivative exists only where the function does, so that is evaluated as well.
        self._roots: tuple[Term, ...] = (*(parent._roots if parent else ()), self.term)
        self._derivatives: dict[int, Formula] = {}
        self._numbers: dict[Term, Interval] = {}
        for part in subterms(make("add", self._roots)):
            if part.op == "num":
                self._numbers[part] = Interval(part.value)
            elif part.op == "var" and part not in self.variables:
                names = ", ".join(var.value[0] for var in self.variables) or "no variable"
                raise Error(f"the formula mentions {part.value[0]}; it may mention {names}")
            elif part.op not in (*_ON_INTERVALS, "var", "if", "app", "const"):
                raise Error(f"`{part.op}` cannot be used in a formula on a box")

    def enclose(
        self, box: Sequence[Interval], known: dict[Term, Interval] | None = None
    ) -> Interval | None:
        """Contains all values on the box. None if the formula may be undefined or unbounded.

        `known` keeps the enclosures of parts, for other formulas on the same box.
        """
        known = {} if known is None else known
        known.update(self._numbers)
        known.update(zip(self.variables, box, strict=True))
        try:
            return [_enclose(root, known) for root in self._roots][-1]
        except Unbounded:
            return None

    def at(self, point: Sequence[fmpq]) -> Interval | None:
        return self.enclose([Interval(x) for x in point])

    def derivative(self, index: int) -> Formula:
        """The partial derivative in `variables[index]`.

        Where it has an enclosure on a box, the formula is Lipschitz in that variable there, and
        each difference quotient within the box lies in the enclosure. So a kink gives the hull of
        its slopes, and a jump (or a kink, for a second derivative) gives None.
        """
        if index not in self._derivatives:
            slope = _derivative(self.term, self.variables[index], {})
            self._derivatives[index] = Formula(slope, self.variables, self)
        return self._derivatives[index]


def _enclose(term: Term, known: dict[Term, Interval]) -> Interval:
    result = known.get(term)
    if result is None:
        op, args = operation(term)
        if op != "if":
            result = _ON_INTERVALS[op](*[_enclose(arg, known) for arg in args])
        else:
            truth = _enclose(args[0], known)
            result = _enclose(args[1 if truth.hi else 2], known)
            if truth.lo != truth.hi:
                result = result.hull(_enclose(args[2], known))
        known[term] = result
    return result


def _sum(*parts: Term) -> Term:
    kept = [part for part in parts if part is not ZERO]
    return make("add", kept) if len(kept) > 1 else kept[0] if kept else ZERO


def _product(*parts: Term) -> Term:
    kept = [part for part in parts if part is not ONE]
    if ZERO in kept:
        return ZERO
    return make("mul", kept) if len(kept) > 1 else kept[0] if kept else ONE


def _derivative(term: Term, x: Term, done: dict[Term, Term]) -> Term:
    if x.value not in term.free:
        return ZERO
    if term is x:
        return ONE
    if term not in done:
        op, args = operation(term)
        slopes = [_derivative(arg, x, done) for arg in args[op == "if" :]]
        done[term] = _chain_rule(term, op, args, slopes)
    return done[term]


def _chain_rule(term: Term, op: str, args: tuple[Term, ...], slopes: list[Term]) -> Term:
    u, minus, two = args[0], number(-1), number(2)
    match op:
        case "add":
            return _sum(*slopes)
        case "sub":
            return _sum(slopes[0], _product(minus, slopes[1]))
        case "mul":
            return _sum(*[_product(s, *args[:i], *args[i + 1 :]) for i, s in enumerate(slopes)])
        case "div":
            return node("div", _sum(slopes[0], _product(minus, term, slopes[1])), args[1])
        case "max" | "min":
            return node("if", node("ge" if op == "max" else "le", *args), *slopes)
        case "if":  # the quotient is 0 where the condition is decided, and unbounded elsewhere
            return _sum(node("if", u, *slopes), node("div", ZERO, node("if", u, ONE, minus)))
        case "floor" | "ceil":
            return node("div", ZERO, node("if", node("eq", term, term), ONE, minus))
        case "pow":
            n = args[1]
            lower = number(n.value - 1) if n.op == "num" else node("sub", n, ONE)
            in_base = _product(n, node("pow", u, lower), slopes[0])
            return _sum(in_base, _product(term, node("log", u), slopes[1]))
    square = node("pow", term, two)
    outer = {
        "neg": minus,
        "inv": node("neg", square),
        "abs": node("if", node("ge", u, ZERO), ONE, minus),
        "sqrt": node("inv", _product(two, term)),
        "exp": term,
        "log": node("inv", u),
        "sin": node("cos", u),
        "cos": node("neg", node("sin", u)),
        "tanh": node("sub", ONE, square),
        "sigmoid": _product(term, node("sub", ONE, term)),
        "softplus": node("sub", ONE, node("exp", node("neg", term))),
        "erf": node(
            "div", two, _product(node("sqrt", node("pi")), node("exp", node("pow", u, two)))
        ),
    }
    return _product(outer[op], slopes[0])
