"""From a term to the notation that a reader expects; `printing` and `typesetting` spell it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, groupby, pairwise
from typing import NamedTuple

from ..kernel.definedness import call_body
from ..kernel.errors import LimitError
from ..kernel.normal import negation, normal
from ..kernel.polynomials import polynomial, spell
from ..kernel.sorts import BOOL, INT, NET, REAL, VEC, Arrow, Sort
from ..kernel.terms import (
    ONE,
    ZERO,
    Term,
    instantiate,
    make,
    node,
    subterms,
    variable,
)
from .calls import FORMS
from .context import MAX_PARTS
from .families import Run, balanced, unguarded
from .modules import prelude
from .runs import MAX_SPREAD, runs, spread
from .scope import SIGNATURES, VALUE


class Form(NamedTuple):
    """A piece of notation.

    | kind                    | text            | parts                                    |
    |-------------------------|-----------------|------------------------------------------|
    | number, name            | itself          |                                          |
    | sum, product            |                 | the operands; a `minus` one is subtracted|
    | minus, not              |                 | the operand                              |
    | quotient, power         |                 | two operands                             |
    | chain                   | relations       | the sides                                |
    | and, or, implies, iff   |                 | the operands                             |
    | if                      |                 | a condition and two branches             |
    | binder                  | which           | declarations and conditions, the body    |
    | function                |                 | parameters, the body                     |
    | declaration             | the sort        | a name                                   |
    | call, index             |                 | a head, its arguments                    |
    | list                    |                 | the items                                |
    | field, named            | the name        | a record, or the argument's value        |
    """

    kind: str
    text: str = ""
    parts: tuple[Form, ...] = ()


_SIGNS = {"eq": "==", "ne": "!=", "le": "<=", "lt": "<", "ge": ">=", "gt": ">"}
_MIRRORED = {"==": "==", "!=": "!=", "<=": ">=", "<": ">"}
_NAMES: dict[Sort, str] = {INT: "jkilm", REAL: "xyzt", VEC: "xyzv", NET: "fgh"}
_WRITTEN = ("sub", "neg", "div", "lt", "gt", "ge", "ne", "or", "implies", "exists", "whole")
_ONE = Form("number", "1")


def form(kind: str, *parts: Form, text: str = "") -> Form:
    return Form(kind, text, parts)


def call(name: str, *args: Form) -> Form:
    return form("call", Form("name", name), *args)


def notation(term: Term) -> Form:
    return _Writer(term).write(term)


@contextmanager
def shallow() -> Iterator[None]:
    """Around a recursive walk that writes a term out."""
    try:
        yield
    except RecursionError:
        raise LimitError("a term is nested too deeply to be written out") from None


def is_builtin(constant: Term) -> bool:
    name = constant.value.name
    return prelude().find(VALUE, name) is not None and prelude().constant(name) is constant


def _alphabetical(item: Form) -> tuple[bool, str, list[object]]:
    return item.kind != "name", item.text, [_alphabetical(part) for part in item.parts]


def _product(factors: Sequence[Form]) -> Form:
    return form("product", *factors) if len(factors) > 1 else factors[0] if factors else _ONE


def _negated(item: Form) -> Form:
    """-2*x rather than -(2*x)."""
    if item.kind in ("product", "quotient"):
        return form(item.kind, _negated(item.parts[0]), *item.parts[1:])
    return form("minus", item)


class _Writer:
    def __init__(self, term: Term) -> None:
        self.reserved = {*FORMS, "pi", "true", "false"}
        self.reserved.update(part.value.name for part in subterms(term) if part.op == "const")
        self.bound: list[str] = []
        # Opening a binder disturbs the order of a normal form, so this is decided at the top.
        self.is_normal = _is_normal(term)
        self.parts = 0

    @contextmanager
    def _opened(self, function: Term, sort: Sort) -> Iterator[Term]:
        """A variable for the binder, or argument, of `function`."""
        written = (
            function.value[0] if function.op in ("lambda", "forall", "exists", "choose") else ""
        )
        taken = {*self.reserved, *[name for name, _ in function.free]}
        if not written:
            taken.update(self.bound)
        stems = [written] if written else _NAMES.get(sort, "uvw")
        options = (stem + "'" * primes for primes in count() for stem in stems)
        self.bound.append(next(name for name in options if name not in taken))
        yield variable(self.bound[-1], sort)
        self.bound.pop()

    def write(self, term: Term) -> Form:
        self.parts += 1
        if self.parts > MAX_PARTS:
            raise LimitError(f"a term has over {MAX_PARTS:,} parts, too many to be written out")
        if not self.is_normal and term.args and _looks_computed(term) and _is_normal(term):
            self.is_normal = True
            result = self._write(term)
            self.is_normal = False
            return result
        return self._write(term)

    def all(self, terms: Sequence[Term]) -> list[Form]:
        return [self.write(term) for term in terms]

    def _write(self, term: Term) -> Form:
        op, args = term.op, term.args
        match op:
            case "num":
                size = Form("number", str(abs(term.value.p)))
                if term.value.q != 1:
                    size = form("quotient", size, Form("number", str(term.value.q)))
                return form("minus", size) if term.value < 0 else size
            case "var":
                return Form("name", term.value[0])
            case "bound":
                return Form("name", f"_{term.value[0]}")
            case "true" | "false" | "pi":
                return Form("name", op)
            case "add" | "mul" | "inv" if self.is_normal:
                return self._polynomial(term)
            case "add" | "mul" | "and" | "or" if len(args) <= 1:
                empty = {"add": ZERO, "mul": ONE, "and": node("true"), "or": node("false")}[op]
                return self.write(args[0] if args else empty)
            case "add":
                return form("sum", *self.all(args))
            case "sub":
                return form("sum", self.write(args[0]), form("minus", self.write(args[1])))
            case "neg":
                return form("minus", self.write(args[0]))
            case "mul" | "div" | "pow":
                kind = {"mul": "product", "div": "quotient", "pow": "power"}[op]
                return form(kind, *self.all(args))
            case "inv":
                return form("quotient", _ONE, self.write(args[0]))
            case "max" | "min":
                return call(op, *self._extremes(op, term))
            case "whole":
                return self.write(args[0])
            case "sum" | "prod" | "largest":
                return self._ranged(op, *args)
            case "lambda":
                return self._function(term, typed=True)
            case "forall" | "exists" | "choose":
                return self._binder(op, term)
            case "if":
                return form("if", *self.all(args))
            case "record":
                return call(term.value.name, *self.all(args))
            case "field":
                name = args[0].sort.fields[term.value][0]  # type: ignore[union-attr]
                return form("field", self.write(args[0]), text=name)
            case "const":
                return self._call(term, ())
            case "app" if args[0].op == "const":
                return self._call(args[0], args[1:])
            case "app":
                head = args[0]
                indexed = head.op == "var" and all(arg.sort == INT for arg in args[1:])
                indexed = indexed and isinstance(head.sort, Arrow) and head.sort.argument == INT
                return form("index" if indexed else "call", *self.all(args))
        return self._formula(term) if term.sort == BOOL else call(op, *self.all(args))

    def _extremes(self, op: str, term: Term) -> list[Form]:
        if self.is_normal:
            return sorted(self.all(term.args), key=_alphabetical)
        items = [term]
        while len(items) < MAX_SPREAD and any(item.op == op for item in items):
            items = [part for item in items for part in (item.args if item.op == op else [item])]
        return self.all(items if balanced(op, items) is term else term.args)

    def _polynomial(self, term: Term) -> Form:
        """Highest degree first, then alphabetically."""
        rows = []
        for monomial, coefficient in polynomial(term).items():
            powers = [(atom, len(list(same))) for atom, same in groupby(monomial)]
            above = self._powers([(atom, n) for atom, n in powers if atom.op != "inv"])
            below = self._powers([(atom.args[0], n) for atom, n in powers if atom.op == "inv"])
            degree = sum(n for _, n in above) - sum(n for _, n in below)
            order = -degree, [(_alphabetical(base), -n) for base, n in above + below]
            sides = []
            for scale, side in ((abs(coefficient.p), above), (coefficient.q, below)):
                factors = [] if scale == 1 else [Form("number", str(scale))]
                for base, n in side:
                    factors.append(base if n == 1 else form("power", base, Form("number", str(n))))
                sides.append(_product(factors))
            item = sides[0] if sides[1] == _ONE else form("quotient", *sides)
            rows.append((order, form("minus", item) if coefficient < 0 else item))
        items = [item for _, item in sorted(rows, key=lambda row: row[0])]
        if len(items) == 2 and items[0].kind == "minus" and items[1].kind != "minus":
            items.reverse()
        if items and items[0].kind == "minus":
            items[0] = _negated(items[0].parts[0])
        return form("sum", *items) if len(items) > 1 else items[0] if items else Form("number", "0")

    def _powers(self, powers: list[tuple[Term, int]]) -> list[tuple[Form, int]]:
        written = [(self.write(base), n) for base, n in powers]
        return sorted(written, key=lambda power: _alphabetical(power[0]))

    def _formula(self, term: Term) -> Form:
        op, args = term.op, term.args
        if op == "not":
            return self._negation(args[0]) if self.is_normal else form("not", self.write(args[0]))
        if op in _SIGNS:
            if args[0].sort == BOOL and op == "eq":
                return form("iff", *self.all(args))
            if self.is_normal and args[0].sort in (INT, REAL):
                return self._comparison(term, negated=False)
            return form("chain", *self.all(args), text=_SIGNS[op])
        parts = self.all(args)
        if op == "and" and all(part.kind == "chain" for part in parts):
            signs = " ".join(part.text for part in parts)
            linked = all(a.parts[-1] == b.parts[0] for a, b in pairwise(parts))
            if linked and not ("<" in signs and ">" in signs) and "!=" not in signs:
                sides = [side for part in parts for side in part.parts[1:]]
                return form("chain", parts[0].parts[0], *sides, text=signs)
        return form(op, *parts)

    def _comparison(self, term: Term, negated: bool) -> Form:
        """`0 <= p` or `p == 0`, with p's negative terms moved to the other side."""
        p = polynomial(term.args[1 if term.op == "le" else 0])
        sign = ("<" if negated else "<=") if term.op == "le" else "!=" if negated else "=="
        if sign == "<" and term.args[1].sort == INT and p.get((), 0) < 0:
            p = {**p, (): p[()] + 1}  # between integers, a < b + 1 reads better as a <= b
            sign, p = "<=", {monomial: -c for monomial, c in p.items() if c}
        low = {monomial: -c for monomial, c in p.items() if c < 0}
        high = {monomial: c for monomial, c in p.items() if c > 0}
        if sign == "<" or term.op == "eq":
            low, high = high, low
        if not any(low):
            low, high, sign = high, low, _MIRRORED[sign]
        if () in low and not any(high):
            high = {(): -low.pop(())}
        return form("chain", self.write(spell(low)), self.write(spell(high)), text=sign)

    def _negation(self, term: Term) -> Form:
        if term.op in ("le", "eq") and term.args[0].sort in (INT, REAL):
            return self._comparison(term, negated=True)
        if term.op == "eq":
            return form("chain", *self.all(term.args), text="!=")
        if term.op == "forall":
            return self._binder("exists", term)
        if term.op != "and":
            return form("not", self.write(term))
        premises, conclusion = _implication(term)
        if all(part.op == "not" for part in term.args):
            return form("or", *self.all([part.args[0] for part in term.args]))
        return form("implies", self.write(make("and", premises)), self.write(conclusion))

    def _binder(self, which: str, term: Term) -> Form:
        """A normal `forall` under `not` is written as `exists`."""
        with self._opened(term, term.value[1]) as var:
            head = form("declaration", self.write(var), text=str(var.sort))
            body = instantiate(term.args[0], [var])
            if which != term.op:
                body = negation(body)
            conditions: Sequence[Term] = ()
            if which == "forall" and body.op == "implies" and body.args[0].op == "and":
                conditions, body = body.args[0].args, body.args[1]
            elif which == "forall" and self.is_normal and negation(body).op == "and":
                conditions, body = _implication(negation(body))
            inner = self.write(body)
            if inner.kind == "binder" and inner.text == which != "choose" and not conditions:
                return form("binder", head, *inner.parts, text=which)
            return form("binder", head, *self.all(conditions), inner, text=which)

    def _function(self, term: Term, typed: bool) -> Form:
        with self._opened(term, term.value[1]) as var:
            head = self.write(var)
            head = form("declaration", head, text=str(var.sort)) if typed else head
            body = instantiate(term.args[0], [var])
            if body.op == "lambda":
                return form("function", head, *self._function(body, typed).parts)
            return form("function", head, self.write(body))

    def _argument(self, term: Term) -> Form:
        """The callee's parameter tells a function's sorts."""
        return self._function(term, typed=False) if term.op == "lambda" else self.write(term)

    def _ranged(self, name: str, function: Term, lo: Term, hi: Term) -> Form:
        with self._opened(function, INT) as index:
            inside = self.all([call_body(function, [index]), index])
        return call(name, *inside, *self.all([lo, hi]))

    def _items(self, found: Sequence[Run]) -> list[Form]:
        items = []
        for size, item, varies in found:
            size = unguarded(size)
            if varies:
                size = size.args[0] if size.op == "max" and size.args[1] is ZERO else size
                items.append(self._ranged("each", item, ONE, size))
            elif size is ONE:
                items.append(self.write(item))
            elif size is not ZERO or len(found) > 1 or item is not ZERO:
                items.append(call("repeat", *self.all([item, size])))
        return items

    def _call(self, head: Term, args: Sequence[Term]) -> Form:
        name, builtin = head.value.name, is_builtin(head)
        complete = len(args) == len(head.value.parameters)
        if builtin and name == "realized" and len(args) == 2:
            usual = args[1] is prelude().constant("relu")
            named = [] if usual else [form("named", self._argument(args[1]), text="activation")]
            return call("realize", self.write(args[0]), *named)
        if builtin and complete and (special := self._builtin(name, args)) is not None:
            return special
        signature, written, left = SIGNATURES.get(head), [], list(args)
        for parameter in signature.parameters if signature else ():
            if parameter.variadic and len(left) >= 2:
                written += self._items(runs(left.pop(0), left.pop(0), self.is_normal))
            elif left and parameter.default is not None:
                value = left.pop(0)
                if not (builtin and value is parameter.default):
                    written.append(form("named", self._argument(value), text=parameter.name))
            elif left:
                written.append(self._argument(left.pop(0)))
        if builtin and name == "tuple" and complete:
            return form("list", *written)
        return call(name, *written, *self.all(left)) if args else Form("name", name)

    def _builtin(self, name: str, args: Sequence[Term]) -> Form | None:
        match name, args:
            case "entry", _:
                return form("index", *self.all(args))
            case "log_base", _:
                return call("log", *self.all(args))
            case "repeat_count", [size]:
                return call("repeat", Form("name", "_"), self.write(size))
            case "vector_add" | "vector_sub", [x, y]:
                other = self.write(y)
                if name == "vector_sub":
                    return form("sum", self.write(x), form("minus", other))
                return form("sum", self.write(x), other)
            case "vector_scale", _:
                return form("product", *self.all(args))
            case "compose", [outer, inner]:
                first = self.write(outer)
                nested = outer.op == "app" and outer.args[0].op == "const"
                nested = nested and outer.args[0] is prelude().constant(name)
                return call(name, *(first.parts[1:] if nested else [first]), self.write(inner))
            case "same_architecture", _:
                left, right = self.all(args)
                if right.kind != "call" or right.parts[0].text != "shape":
                    right = call("architecture", right)
                return form("chain", call("architecture", left), right, text="==")
            case "affine", [height, width, weights, bias]:
                offsets = spread(height, bias)
                rows = [spread(width, row) for row in spread(height, weights)]
                if offsets and rows and all(rows):
                    matrix = form("list", *[form("list", *self.all(row)) for row in rows])
                    return call("dense", matrix, form("list", *self.all(offsets)))
        return None


def _is_normal(term: Term) -> bool:
    try:
        return not any(part.op in _WRITTEN for part in subterms(term)) and normal(term) is term
    except LimitError:
        return False


def _looks_computed(term: Term) -> bool:
    """Whether a part of a larger term has marks of the normal form that nobody would write."""
    if term.op == "mul" and any(a is b for a, b in pairwise(term.args)):
        return True
    if term.op in ("add", "mul", "le", "eq", "not", "and"):
        return any(map(_looks_computed, term.args))
    nameless = term.op == "forall" and not term.value[0]
    return nameless or term.op == "inv" or (term.op == "num" and term.value < 0)


def _implication(conjunction: Term) -> tuple[list[Term], Term]:
    """Premises and a conclusion that say `not conjunction`. Bounds make the likelier premises."""

    def weight(part: Term) -> tuple[bool, int, bool]:
        inner = part.args[0] if part.op == "not" else part
        return inner.op != "le" or inner.args[1].sort != INT, inner.height, part.op == "not"

    *premises, last = sorted(conjunction.args, key=weight)
    return premises, negation(last)
