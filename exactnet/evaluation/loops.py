"""Code for the terms that range over an index: families, big operators and quantifiers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import groupby, pairwise, product
from math import comb
from typing import Any, Protocol

from flint import fmpq

from ..kernel.sorts import BOOL, INT, REAL, VEC, Sort
from ..kernel.terms import Term, apply, called, fresh, lift, make
from ..language import builtin
from . import reals
from .ranges import INDEX, degree, is_shifted_index, limits, sole_member, uses_index
from .reals import Number, OutsideDomain, Undecided, integer
from .values import Family, Net, Value, Vec

Frame = tuple[Any, ...]  # the run, the current measure, then the bound variables, innermost last
Code = Callable[[Frame], Value]
Table = Callable[[Frame, int, int], Sequence[Value]]  # a function's values on lo..hi

COPIES_PER_STEP, REPEATS_PER_STEP = 64, 2
PULSE = 256  # members of a range between two looks at the caller's clock
TRIED = 24  # instances of a quantifier over infinitely many values


class Compiler(Protocol):
    def code(self, term: Term) -> Code: ...

    def lenient(self, term: Term) -> Code: ...


def opened(function: Term, sorts: Sequence[Sort]) -> Term:
    """A function's value at that many bound variables, the last innermost."""
    for sort in sorts:
        if function.op == "lambda":
            function = function.args[0]
        else:
            function = apply(lift(function, 1), make("bound", (), (0, sort)))
    return function


def unused_name(name: str, variables: Iterable[Term]) -> str:
    return str(fresh(name or "k", INT, *variables).value[0])


def table(compiler: Compiler, function: Term) -> Table:
    values = _table(compiler, opened(function, [INT]))
    return lambda frame, lo, hi: values(frame, lo, hi) if lo <= hi else ()


def _table(compiler: Compiler, body: Term) -> Table:
    """Runs of equal or consecutive values are copied, which keeps long compositions cheap."""
    code = compiler.code(body)

    def each(frame: Frame, lo: int, hi: int) -> Sequence[Value]:
        frame[0].spend(hi - lo + 1)
        values = []
        for start in range(lo, hi + 1, PULSE):
            values += [code((*frame, k)) for k in range(start, min(start + PULSE, hi + 1))]
            frame[0].pulse()
        return values

    def same(frame: Frame, lo: int, hi: int) -> Sequence[Value]:
        frame[0].spend(1 + (hi - lo) // REPEATS_PER_STEP)
        return [code((*frame, lo))] * (hi - lo + 1)

    if not uses_index(body):
        return same
    return _split(compiler, body) or _slice(compiler, body, each) or _runs(compiler, body) or each


def _split(compiler: Compiler, body: Term) -> Table | None:
    """`if k < e then a else b`, for any comparison: the range falls into three runs."""
    if body.op != "if" or body.args[0].op not in ("lt", "le", "eq", "ge", "gt"):
        return None
    left, right = body.args[0].args
    if left is not INDEX or right.sort != INT or uses_index(right):
        return None
    condition, edge = compiler.code(body.args[0]), compiler.code(right)
    then, otherwise = _table(compiler, body.args[1]), _table(compiler, body.args[2])

    def runs(frame: Frame, lo: int, hi: int) -> Sequence[Value]:
        at = integer(edge((*frame, lo)))
        values: list[Value] = []
        for first, last in (
            (lo, min(hi, at - 1)),
            (max(lo, at), min(hi, at)),
            (max(lo, at + 1), hi),
        ):
            if first <= last:
                values += (then if condition((*frame, first)) else otherwise)(frame, first, last)
        return values

    return runs


def _slice(compiler: Compiler, body: Term, each: Table) -> Table | None:
    """`layer(f, k + e)` or `F(k + e)`."""
    if body.op != "app" or uses_index(body.args[-2]) or body.args[-1].sort != INT:
        return None
    is_layer = len(body.args) == 3 and body.args[0] is builtin("layer")
    if not is_layer and (len(body.args) != 2 or called(body) is not None):
        return None
    if not is_shifted_index(body.args[-1]):
        return None
    source, position = compiler.code(body.args[-2]), compiler.code(body.args[-1])

    def copy(frame: Frame, lo: int, hi: int) -> Sequence[Value]:
        whole, start = source((*frame, lo)), integer(position((*frame, lo))) - 1
        items = whole.layers if type(whole) is Net else whole.items if type(whole) is Family else ()
        if not 0 <= start < len(items) - (hi - lo):
            return each(frame, lo, hi)
        frame[0].spend((hi - lo) // COPIES_PER_STEP)
        return items[start : start + hi - lo + 1]

    return copy


def _runs(compiler: Compiler, body: Term) -> Table | None:
    """A function of `F(k)` is computed once for each run of one and the same member."""
    member = sole_member(body)
    if member is None or member is body:
        return None
    code, members = compiler.code(body), _table(compiler, member)

    def copy(frame: Frame, lo: int, hi: int) -> Sequence[Value]:
        values: list[Value] = []
        for _, run in groupby(members(frame, lo, hi), id):
            frame[0].spend(1)
            values += [code((*frame, lo + len(values)))] * len(list(run))
        return values

    return copy


def big_operator(compiler: Compiler, term: Term) -> Code:
    values = table(compiler, term.args[0])
    start, end = compiler.code(term.args[1]), compiler.code(term.args[2])
    order = degree(opened(term.args[0], [INT]))

    def run(frame: Frame) -> Number:
        lo, hi = integer(start(frame)), integer(end(frame))
        if term.op == "sum" and order is not None and hi - lo > order * order + 8:
            return _polynomial_sum(values(frame, lo, lo + order), hi - lo + 1)
        if term.op == "prod" and order == 0 and lo <= hi:
            return reals.power(values(frame, lo, lo)[0], hi - lo + 1)
        items = values(frame, lo, hi)
        if term.op != "largest":
            return reals.total(items) if term.op == "sum" else reals.product(items)
        if not items:
            raise OutsideDomain("the range of `largest` is empty")
        return reduce(reals.maximum, items)

    return run


def _polynomial_sum(first: Sequence[Number], count: int) -> Number:
    """Newton's formula, from as many first values as the polynomial has coefficients."""
    terms = []
    for k in range(len(first)):
        terms.append(first[0] * comb(count, k + 1))
        first = [after - before for before, after in pairwise(first)]
    return reals.total(terms)


def candidates(compiler: Compiler, term: Term) -> Callable[[Frame], tuple[Iterable[Value], bool]]:
    """Values to try for a quantifier's variable, and whether no other can settle it."""
    sort = term.value[1]

    @cache
    def ends() -> list[list[Code]]:
        return [[compiler.lenient(limit) for limit in side] for side in limits(term)]

    def tightest(codes: list[Code], frame: Frame, better: Callable[..., Number]) -> Number | None:
        known = []
        for code in codes:
            try:
                known.append(code(frame))
            except (OutsideDomain, Undecided):  # an earlier guard may rule it out
                continue
        return reduce(better, known) if known else None

    def find(frame: Frame) -> tuple[Iterable[Value], bool]:
        if sort not in (INT, REAL):
            return _examples(sort), sort == BOOL
        lo = tightest(ends()[0], frame, reals.maximum)
        hi = tightest(ends()[1], frame, reals.minimum)
        if lo is None or hi is None:
            steps = _examples(sort)
            if lo is None and hi is None:
                return steps, False
            if sort == INT:
                lo, hi = (None, reals.floor(hi)) if lo is None else (reals.ceil(lo), None)
            return [hi - step if lo is None else lo + step for step in steps if step >= 0], False
        if sort == INT:
            return range(integer(reals.ceil(lo)), integer(reals.floor(hi)) + 1), True
        if reals.compare(lo, hi) >= 0:
            return [lo], True
        return [lo + (hi - lo) * fmpq(i, TRIED) for i in range(TRIED + 1)], False

    return find


@cache
def _examples(sort: Sort) -> Sequence[Value]:
    if sort == INT:
        return sorted(range(-TRIED, TRIED + 1), key=abs)
    if sort == REAL:
        sizes = [fmpq(1), *[fmpq(n) ** k for n in (2, 3, 10, 1000) for k in (1, -1)]]
        return [0, *[side * size for size in sizes for side in (1, -1)]]
    if sort == VEC:
        return [Vec(x) for n in range(4) for x in product((0, 1, -1), repeat=n)]
    return [False, True] if sort == BOOL else []


def quantifier(compiler: Compiler, term: Term) -> Code:
    find, body = candidates(compiler, term), compiler.code(term.args[0])
    settling = term.op == "exists"

    def run(frame: Frame) -> bool:
        values, complete = find(frame)
        for value in values:
            frame[0].spend(1)
            try:
                if body((*frame, value)) == settling:
                    return settling
            except Undecided:
                complete = False
        if not complete:
            raise Undecided(f"cannot try every value of {term.value[0] or 'a bound variable'}")
        return not settling

    return run


def choice(compiler: Compiler, term: Term) -> Code:
    """`choose` has a known value only where there is nothing to choose between."""
    find, body = candidates(compiler, term), compiler.code(term.args[0])

    def run(frame: Frame) -> Value:
        values, complete = find(frame)
        found = []
        for value in values if complete else ():
            frame[0].spend(1)
            if body((*frame, value)):
                found.append(value)
        if len(found) != 1:
            raise Undecided("the value of `choose` is not determined")
        return found[0]

    return run
