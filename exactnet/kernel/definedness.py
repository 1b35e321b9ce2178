"""The side conditions under which every part of a statement has its ordinary meaning."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .normal import normal
from .sorts import INT, Arrow
from .terms import (
    BIG_OPERATORS,
    BINDERS,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    bind,
    fresh,
    instantiate,
    make,
    node,
)


class Condition(NamedTuple):
    """`term` is defined if `needs` holds wherever the variables of `scope` meet its formulas."""

    term: Term
    needs: Term
    scope: tuple[Term, ...]  # outermost first: each a variable, or a formula that is not one

    def formula(self) -> Term:
        result = self.needs
        for item in reversed(self.scope):
            is_variable = item.op == "var"
            result = (
                bind("forall", [item], result) if is_variable else node("implies", item, result)
            )
        return result


def obligation(statement: Term) -> Term:
    """What a certificate must show: the statement, and that all its parts are defined."""
    needed = [found for found in conditions(statement) if normal(found.needs) is not TRUE]
    return normal(make("and", [statement, *[found.formula() for found in needed]]))


def conditions(term: Term, scope: tuple[Term, ...] = ()) -> Iterator[Condition]:
    """Read left to right: earlier parts of `and`, `or`, `implies` and `if` guard later ones."""
    op, args = term.op, term.args
    if op in ("and", "or", "implies"):
        for arg in args:
            yield from conditions(arg, scope)
            scope = _given(scope, node("not", arg) if op == "or" else arg)
    elif op == "if":
        yield from conditions(args[0], scope)
        yield from conditions(args[1], _given(scope, args[0]))
        yield from conditions(args[2], _given(scope, node("not", args[0])))
    elif op in BINDERS:
        var = fresh(term.value[0] or "x", term.value[1], term, *scope)
        yield from conditions(instantiate(args[0], [var]), (*scope, var))
    elif op in BIG_OPERATORS:
        yield from conditions(args[1], scope)
        yield from conditions(args[2], scope)
        yield from _family(args[0], [(args[1], args[2])], scope)
    elif op == "const" or (op == "app" and args[0].op == "const"):
        yield from _call(term, scope)
    elif op == "app" and args[0].op == "lambda":
        yield from conditions(args[1], scope)
        yield from conditions(apply(instantiate(args[0].args[0], args[1:2]), *args[2:]), scope)
    else:
        for arg in args:
            yield from conditions(arg, scope)
    needs = _domain(term)
    if needs is not None:
        yield Condition(term, needs, scope)


def _given(scope: tuple[Term, ...], formula: Term) -> tuple[Term, ...]:
    """A Bool variable as a guard must not be taken for a variable being bound."""
    return (*scope, node("and", TRUE, formula) if formula.op == "var" else formula)


def _family(
    function: Term, ranges: Sequence[tuple[Term, Term]], scope: tuple[Term, ...]
) -> Iterator[Condition]:
    for lo, hi in ranges:
        name = function.value[0] if function.op == "lambda" else ""
        index = fresh(name or "j", INT, function, *[end for pair in ranges for end in pair], *scope)
        scope = (*scope, index, node("and", node("le", lo, index), node("le", index, hi)))
        function = call_body(function, [index])
    return conditions(function, scope)


def _call(term: Term, scope: tuple[Term, ...]) -> Iterator[Condition]:
    head, *args = term.args or (term,)
    constant = head.value
    if len(args) < len(constant.parameters) and isinstance(term.sort, Arrow):
        var = fresh("x", term.sort.argument, term, *scope)
        yield from _call(apply(term, var), (*scope, var))
        return
    sizes = {position: bounds for position, *bounds in constant.families}
    for position, arg in enumerate(args):
        yield from _family(arg, [(ONE, args[size]) for size in sizes.get(position, ())], scope)
    needs = TRUE if constant.requires is None else constant.requires
    if constant.requires is not None:
        needs = call_body(needs, args[: len(constant.parameters)])
    yield Condition(term, needs, scope)


def call_body(function: Term, args: Sequence[Term]) -> Term:
    """`function(args)` as it was written, so that a message can quote it."""
    for arg in args:
        written = function.op == "lambda"
        function = instantiate(function.args[0], [arg]) if written else apply(function, arg)
    return function


def _domain(term: Term) -> Term | None:
    match term.op, term.args:
        case ("div", (_, x)) | ("inv", (x,)):
            return node("ne", x, ZERO)
        case "log", (x,):
            return node("gt", x, ZERO)
        case "sqrt", (x,):
            return node("ge", x, ZERO)
        case "whole", (x,):
            return node("eq", node("floor", x), x)
        case "pow", (base, exponent):
            integer = node("eq", node("floor", exponent), exponent)
            zero = node("and", node("ge", base, ZERO), node("ge", exponent, ZERO))
            nonzero = node("or", node("ge", exponent, ZERO), node("ne", base, ZERO))
            if normal(integer) is TRUE:
                return nonzero
            return node("or", node("gt", base, ZERO), zero, node("and", integer, nonzero))
        case "largest", (_, lo, hi):
            return node("le", lo, hi)
        case "choose", _:
            return make("exists", term.args, term.value)
    return None
