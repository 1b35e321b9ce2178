"""Well-sorted terms, shared so that equal terms are one object.

| op                                | value                   | args                       |
|-----------------------------------|-------------------------|----------------------------|
| num                               | an fmpq                 |                            |
| var                               | (name, sort)            |                            |
| bound                             | (de Bruijn index, sort) |                            |
| const                             | a Constant              |                            |
| lambda, forall, exists, choose    | (name to print, sort)   | the body                   |
| app                               |                         | a function, its arguments  |
| record                            | a Structure             | the fields                 |
| field                             | the field's position    | a record                   |
| sum, prod, largest                |                         | a function on Int, lo, hi  |
| if                                |                         | a condition, two branches  |
| eq, ne                            |                         | two terms of any one sort  |

The other operators are in SIGNATURES. `whole(x)` is x as an Int, with the side condition that it is
one. `largest` of an empty range, and any operator outside its domain, is some unspecified value,
except that 1/0 is 0; `definedness` keeps such values out of statements.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn
from weakref import WeakValueDictionary
from zlib import crc32

from flint import fmpq

from .errors import LimitError, Refusal
from .sorts import BOOL, INT, REAL, Arrow, Sort, Structure, arrow, fits
from .work import spend, weighed

MAX_NESTING = 200

BINDERS = ("lambda", "forall", "exists", "choose")
BIG_OPERATORS = ("sum", "prod", "largest")

# op: (number of arguments or None for any, their sort, the result's sort or None for the widest)
SIGNATURES: dict[str, tuple[int | None, Sort, Sort | None]] = {
    **dict.fromkeys(("true", "false"), (0, BOOL, BOOL)),
    **dict.fromkeys(("and", "or"), (None, BOOL, BOOL)),
    "not": (1, BOOL, BOOL),
    "implies": (2, BOOL, BOOL),
    **dict.fromkeys(("le", "lt", "ge", "gt"), (2, REAL, BOOL)),
    **dict.fromkeys(("add", "mul"), (None, REAL, None)),
    **dict.fromkeys(("sub", "max", "min"), (2, REAL, None)),
    **dict.fromkeys(("neg", "abs"), (1, REAL, None)),
    **dict.fromkeys(("div", "pow"), (2, REAL, REAL)),
    **dict.fromkeys(("inv", "sqrt", "exp", "log", "sin", "cos"), (1, REAL, REAL)),
    **dict.fromkeys(("floor", "ceil", "whole"), (1, REAL, INT)),
    "pi": (0, REAL, REAL),
}


@dataclass(frozen=True)
class Constant:
    """A named value: a primitive, or a definition that carries its own body.

    A body is a finite term that exists before its constant, so definitions cannot be circular.
    """

    name: str
    parameters: tuple[Sort, ...]
    result: Sort
    body: Term | None = None  # parameters -> result; if recursive, itself -> parameters -> result
    measure: Term | None = None  # parameters -> Int; present exactly if recursive
    requires: Term | None = None  # parameters -> Bool, the side condition of a call
    # (i, j, ...): parameter i is a family, needed only on 1..parameter j, and so on for each index
    families: tuple[tuple[int, ...], ...] = ()


class Term:
    """An immutable term. Build one with `make`, which checks its sort."""

    __slots__ = (
        *("op", "args", "value", "sort", "free", "loose", "height", "key"),
        *("normal", "polynomial", "__weakref__"),
    )
    op: str
    args: tuple[Term, ...]
    value: Any
    sort: Sort
    free: frozenset[tuple[str, Sort]]  # the values of its variables
    loose: frozenset[tuple[int, Sort]]  # the values of its bound variables that lack a binder
    height: int
    key: int  # orders terms the same way in every process
    normal: Term | None  # caches
    polynomial: dict[tuple[Term, ...], fmpq] | None

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value; compare terms with `is`")

    def __reduce__(self) -> tuple[Any, ...]:
        return make, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        if self.op in ("num", "var", "const"):
            return str(getattr(self.value, "name", self.value[0] if self.free else self.value))
        if self.op == "bound":
            return f"#{self.value[0]}"
        return f"{self.op}({', '.join(map(repr, self.args))})"


_terms: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_recent: deque[Term] = deque(maxlen=100_000)  # kept alive, with their normal forms
_NONE: frozenset[Any] = frozenset()


def make(op: str, args: Sequence[Term] = (), value: Any = None) -> Term:
    args = tuple(args)
    label = (int(weighed(value).p), int(value.q)) if op == "num" else value
    term = _terms.get((op, label, args))
    if term is not None:
        return term
    term = Term()
    term.op, term.args, term.value, term.sort = op, args, value, _sort(op, args, value)
    free = frozenset([value]) if op == "var" else _NONE
    loose = frozenset([value]) if op == "bound" else _NONE
    height = 0
    for arg in args:
        if not (arg.free <= free and arg.loose <= loose):
            free, loose = _union(free, arg.free), _union(loose, arg.loose)
        height = height if height > arg.height else arg.height
    spend(10 + len(args) * (1 + (len(free) + len(loose)) // 64))
    if op in BINDERS:
        if any(index == 0 and sort != value[1] for index, sort in loose):
            raise Refusal("a bound variable does not have its binder's sort")
        loose = frozenset([(index - 1, sort) for index, sort in loose if index])
    if height >= MAX_NESTING:
        raise LimitError(f"a term is nested more than {MAX_NESTING} deep")
    term.free, term.loose, term.height = free, loose, height + 1
    if op == "num":  # hash(-1) is hash(-2), so the sign goes apart
        name: Any = (abs(label[0]), label[0] < 0, label[1])
    else:
        name = crc32(f"{op}{getattr(value, 'name', value)}".encode())
    term.key = hash((name, *[arg.key for arg in args]))
    term.normal = term.polynomial = None
    _terms[op, label, args] = term
    _recent.append(term)
    return term


def _union(one: frozenset[Any], other: frozenset[Any]) -> frozenset[Any]:
    if not one or not other:
        return one or other
    spend((len(one) + len(other)) // 4)
    return one | other


def _expect(term: Term, sort: Sort) -> None:
    if not fits(term.sort, sort):
        raise Refusal(f"expected {sort}, found {term.sort}")


def _wider(left: Term, right: Term) -> Sort:
    if fits(left.sort, right.sort):
        return right.sort
    _expect(right, left.sort)
    return left.sort


def _sort(op: str, args: tuple[Term, ...], value: Any) -> Sort:
    if op in SIGNATURES and value is None:
        count, wanted, result = SIGNATURES[op]
        if count not in (None, len(args)):
            raise Refusal(f"{op} takes {count} arguments, not {len(args)}")
        widest = INT
        for arg in args:
            if arg.sort != INT or wanted != REAL:
                _expect(arg, wanted)
                widest = REAL
        if op == "pow" and args[1].op == "num" and args[1].value >= 0:
            return widest
        return result or widest
    match op, args, value:
        case "app", (function, _, *_), None:
            sort = function.sort
            for arg in args[1:]:
                if not isinstance(sort, Arrow):
                    raise Refusal(f"a value in {sort} takes no argument")
                _expect(arg, sort.argument)
                sort = sort.result
            return sort
        case "num", (), fmpq():
            return INT if value.q == 1 else REAL
        case ("var", (), (str(), _)) | ("bound", (), (int(), _)) if op == "var" or value[0] >= 0:
            return value[1]  # type: ignore[no-any-return]
        case "eq" | "ne", (left, right), None:
            _wider(left, right)
            return BOOL
        case "if", (condition, left, right), None:
            _expect(condition, BOOL)
            return _wider(left, right)
        case "lambda", (body,), (str(), sort):
            return Arrow(sort, body.sort)
        case "forall" | "exists" | "choose", (body,), (str(), sort):
            _expect(body, BOOL)
            return sort if op == "choose" else BOOL
        case "sum" | "prod" | "largest", (function, lo, hi), None:
            _expect(function, Arrow(INT, REAL))
            _expect(lo, INT)
            _expect(hi, INT)
            return INT if function.sort == Arrow(INT, INT) else REAL
        case "record", _, Structure() if len(args) == len(value.fields):
            for arg, (_, sort) in zip(args, value.fields, strict=True):
                _expect(arg, sort)
            return value
        case "field", (Term(sort=Structure(fields=fields)),), int() if 0 <= value < len(fields):
            return fields[value][1]
        case "const", (), Constant():
            return _constant_sort(value)
    raise Refusal(f"malformed term: {op} with {len(args)} arguments")


def _constant_sort(constant: Constant) -> Sort:
    sort = arrow(*constant.parameters, constant.result)
    for part, wanted in (
        (constant.body, sort if constant.measure is None else Arrow(sort, sort)),
        (constant.measure, arrow(*constant.parameters, INT)),
        (constant.requires, arrow(*constant.parameters, BOOL)),
    ):
        if part is not None:
            _expect(part, wanted)
            if part.free or part.loose:
                raise Refusal(f"the definition of {constant.name} has a free variable")
    positions = set(range(len(constant.parameters)))
    if not all(len(row) > 1 and set(row) <= positions for row in constant.families):
        raise Refusal(f"a family of {constant.name} is not among its parameters")
    return sort


def node(op: str, *args: Term) -> Term:
    return make(op, args)


def number(value: int | fmpq) -> Term:
    return make("num", (), fmpq(value))


def variable(name: str, sort: Sort) -> Term:
    return make("var", (), (name, sort))


TRUE, FALSE, ZERO, ONE = node("true"), node("false"), number(0), number(1)


def apply(function: Term, *args: Term) -> Term:
    """`function(args)`, with one flat argument list."""
    if not args:
        return function
    return make("app", (*function.args, *args) if function.op == "app" else (function, *args))


def called(term: Term) -> Constant | None:
    """The constant that `term` is, or is a call of."""
    head = term.args[0] if term.op == "app" else term
    return head.value if head.op == "const" else None


def subterms(term: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first. Definitions are not entered."""
    seen, pending = set(), [term]
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            pending.extend(reversed(term.args))


def transform(term: Term, change: Callable[[Term, int], Term | None]) -> Term:
    """Rebuild from the top: `change(part, binders above it)` gives a result, or None to descend."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(part: Term, depth: int) -> Term:
        result = change(part, depth)
        if result is None and (result := done.get((part, depth))) is None:
            spend(1 + len(part.args))
            inner = depth + (part.op in BINDERS)
            args = tuple([visit(arg, inner) for arg in part.args])
            result = part if args == part.args else make(part.op, args, part.value)
            done[part, depth] = result
        return result

    return visit(term, 0)


def lift(term: Term, by: int) -> Term:
    """`term` as seen from under `by` more binders."""
    return _reindex(term, lambda index, sort, depth: make("bound", (), (index + depth + by, sort)))


def instantiate(body: Term, values: Sequence[Term]) -> Term:
    """Remove the binders above `body`, putting `values` for their variables, outermost first."""

    def put(index: int, sort: Sort, depth: int) -> Term:
        if index >= len(values):
            return make("bound", (), (index + depth - len(values), sort))
        value = values[-1 - index]
        _expect(value, sort)
        return lift(value, depth) if depth and value.loose else value

    return _reindex(body, put)


def _reindex(term: Term, put: Callable[[int, Sort, int], Term]) -> Term:
    def change(part: Term, depth: int) -> Term | None:
        if not part.loose or (depth and all(index < depth for index, _ in part.loose)):
            return part
        return put(part.value[0] - depth, part.sort, depth) if part.op == "bound" else None

    return transform(term, change)


def replace(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms simultaneously. Bound variables have no names, so none is captured."""
    if any(old.loose or new.loose for old, new in replacements.items()):
        raise Refusal("a replacement has a bound variable without its binder")
    return transform(term, lambda part, _: replacements.get(part))


def bind(op: str, variables: Sequence[Term], body: Term) -> Term:
    """Bind `variables` in `body` with nested binders, the first outermost."""
    for var in reversed(variables):
        if var.op != "var" or body.loose:
            raise Refusal("only a variable can be bound, and only in a complete term")

        def change(part: Term, depth: int, var: Term = var) -> Term | None:
            if part is var:
                return make("bound", (), (depth, var.sort))
            return None if var.value in part.free else part

        body = make(op, [transform(body, change)], var.value)
    return body


def fresh(name: str, sort: Sort, *avoid: Term) -> Term:
    """A variable whose name is that of no variable of `avoid`."""
    taken = {used for term in avoid for used, _ in term.free}
    while name in taken:
        name += "'"
    return variable(name, sort)
