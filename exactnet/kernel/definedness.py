"""The side conditions under which every part of a statement has its ordinary meaning."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .normal import normal
from .rules import descends
from .sorts import BOOL, INT, Arrow
from .terms import (
    BIG_OPERATORS,
    BINDERS,
    ONE,
    TRUE,
    ZERO,
    Constant,
    Term,
    apply,
    bind,
    called,
    fresh,
    instantiate,
    make,
    node,
    replace,
)
from .work import spend

# `0*_WITHIN(b)` changes no value, and raises the side condition b.
_WITHIN = Constant(
    "within", (BOOL,), INT, requires=make("lambda", [make("bound", (), (0, BOOL))], ("", BOOL))
)


class Condition(NamedTuple):
    """`term` is defined if `needs` holds wherever the variables of `scope` meet its formulas."""

    term: Term
    needs: Term
    scope: tuple[Term, ...]  # outermost first: each a variable, or a formula that is not one

    def formula(self) -> Term:
        result = self.needs
        spend(len(self.scope))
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
    spend(2 + len(scope) // 4)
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


def definition_conditions(constant: Term) -> list[Condition]:
    """Under `requires`, recursion descends, the body is defined, and families are read in range."""
    definition = constant.value
    if definition.body is None:
        return []
    body = definition.body if definition.measure is None else call_body(definition.body, [constant])
    parameters: list[Term] = []
    for sort in definition.parameters:
        parameters.append(fresh(body.value[0] if body.op == "lambda" else "x", sort, *parameters))
        body = call_body(body, parameters[-1:])
    requires = TRUE if definition.requires is None else call_body(definition.requires, parameters)

    def of_parts(watched: dict[Term, Term]) -> Iterator[Condition]:
        yield from conditions(replace(requires, watched), tuple(parameters))
        yield from conditions(replace(body, watched), (*parameters, node("and", TRUE, requires)))

    found = list(of_parts({}))
    descents = [
        Condition(call, descends(definition.measure, inner, parameters), scope)
        for call, _, scope in found
        if definition.measure is not None and called(call) == definition
        for inner in [call.args[1 : 1 + len(parameters)]]
    ]
    for family, *sizes in [[parameters[at] for at in row] for row in definition.families]:
        reads = of_parts({family: _watched(family, sizes)})
        found += [Condition(family, x.needs, x.scope) for x in reads if called(x.term) == _WITHIN]
    return descents + found


def _watched(family: Term, sizes: Sequence[Term]) -> Term:
    """The same function, with the side condition that its indices are in their ranges."""
    indices = [fresh(f"i{at}", INT, family, *sizes) for at in range(len(sizes))]
    ranges = [_between(ONE, index, size) for index, size in zip(indices, sizes, strict=True)]
    inside = make("and", [bound for pair in ranges for bound in pair.args])
    guard = node("mul", ZERO, apply(make("const", (), _WITHIN), inside))
    return bind("lambda", indices, apply(family, node("add", indices[0], guard), *indices[1:]))


def _between(lo: Term, index: Term, hi: Term) -> Term:
    return node("and", node("le", lo, index), node("le", index, hi))


def _given(scope: tuple[Term, ...], formula: Term) -> tuple[Term, ...]:
    """A Bool variable as a guard must not be taken for a variable being bound."""
    return (*scope, node("and", TRUE, formula) if formula.op == "var" else formula)


def _family(
    function: Term, ranges: Sequence[tuple[Term, Term]], scope: tuple[Term, ...]
) -> Iterator[Condition]:
    for lo, hi in ranges:
        name = function.value[0] if function.op == "lambda" else ""
        index = fresh(name or "j", INT, function, *[end for pair in ranges for end in pair], *scope)
        scope = (*scope, index, _between(lo, index, hi))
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
