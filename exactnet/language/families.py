"""Argument lists as the kernel sees them: a count, and a family indexed from 1."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from ..kernel.definedness import call_body
from ..kernel.normal import conjuncts, normal
from ..kernel.sorts import INT, Sort
from ..kernel.terms import ONE, ZERO, Term, apply, bind, make, node, number, variable

_serial = count()


class Run(NamedTuple):
    """Consecutive items: `size` copies of `item`, or if `varies`, item(1) to item(size)."""

    size: Term
    item: Term
    varies: bool = False


def placeholder(name: str, sort: Sort) -> Term:
    """A variable to be bound by `close`. No other has its name, so nothing is captured."""
    return variable(f"{name}#{next(_serial)}", sort)


def written_name(var: Term) -> str:
    return str(var.value[0].partition("#")[0])


def close(op: str, variables: Sequence[Term], body: Term) -> Term:
    for var in reversed(variables):
        body = make(op, bind(op, [var], body).args, (written_name(var), var.sort))
    return body


def shifted(term: Term, by: Term) -> Term:
    by = normal(by)
    if by.op != "num":
        return node("add", term, by)
    if by is ZERO or term.op == "num":
        return term if by is ZERO else number(term.value + by.value)
    return node("add", term, by) if by.value > 0 else node("sub", term, number(-by.value))


def evident(size: Term, known: Iterable[Term]) -> bool:
    """Whether `size` is plainly at least 0, by itself or by one of the known formulas."""

    def surplus(low: Term) -> bool:
        gap = normal(node("sub", size, low))
        return gap.op == "num" and bool(gap.value >= 0)

    if normal(size).op == "num":
        return surplus(ZERO)
    for formula in known:
        for part in conjuncts(normal(formula)) if _is_order(formula) else ():
            inner = part.args[0] if part.op == "not" else part
            if inner.op == "le" and inner.args[1].sort == INT:
                p = inner.args[1]
                if surplus(p if inner is part else node("sub", number(-1), p)):
                    return True
    return False


def _is_order(formula: Term) -> bool:
    if formula.op in ("and", "not"):
        return any(map(_is_order, formula.args))
    return formula.op in ("le", "lt", "ge", "gt")


def concatenate(runs: Sequence[Run]) -> tuple[Term, Term]:
    """The count and the family. With several runs, no size may be negative."""
    if len(runs) == 1 and runs[0].varies:
        return runs[0].size, runs[0].item
    index, ends = placeholder("", INT), [ZERO]
    for run in runs:
        ends.append(normal(node("add", ends[-1], run.size)))

    def choice(first: int, last: int) -> Term:
        if last - first > 1:
            middle = (first + last) // 2
            test = node("le", index, ends[middle])
            return node("if", test, choice(first, middle), choice(middle, last))
        run = runs[first]
        if run.varies:
            return call_body(run.item, [shifted(index, node("neg", ends[first]))])
        return run.item

    sizes = [run.size for run in runs]
    total = ends[-1] if all(size.op == "num" for size in sizes) else make("add", sizes)
    return sizes[0] if len(runs) == 1 else total, close("lambda", [index], choice(0, len(runs)))


def listed(items: Sequence[Term]) -> Term:
    return concatenate([Run(ONE, item) for item in items])[1]


def balanced(op: str, terms: Sequence[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    middle = (len(terms) + 1) // 2
    return node(op, balanced(op, terms[:middle]), balanced(op, terms[middle:]))


def clamped(size: Term) -> Term:
    return node("max", size, ZERO)


def guarded(size: Term, repeat_count: Term) -> Term:
    """`size`, with the side condition that it is not negative. Normalizing drops the guard."""
    return node("add", size, node("mul", ZERO, apply(repeat_count, size)))


def unguarded(size: Term) -> Term:
    match size:
        case Term(op="add", args=(inner, Term(op="mul", args=(zero, Term(op="app") as call)))):
            if zero is ZERO and call.args[1:] == (inner,):
                return inner
    return size
