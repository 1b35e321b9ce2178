"""Guesses at the sums, products and maxima that rewriting leaves. Nothing here is believed."""

from typing import Any

from ..kernel.definedness import call_body
from ..kernel.errors import Error
from ..kernel.sorts import INT
from ..kernel.terms import (
    BIG_OPERATORS,
    ONE,
    ZERO,
    Term,
    apply,
    called,
    fresh,
    node,
    transform,
    variable,
)
from ..language import Scope, builtin, parse_term
from ..language.symbolic import as_text, to_sympy


def guessed(term: Term, scope: Scope) -> Term:
    """The term with a likely formula for each part that has one."""

    def change(part: Term, _: int) -> Term | None:
        if part.loose:
            return part
        if part.op in BIG_OPERATORS:
            return _over_range(part, scope)
        constant = called(part)
        if constant is not None and part.args and constant.name == "hidden_width":
            return _outer_layers(part.args[1]) if called(part.args[1]) else part
        return None

    return transform(term, change)


def _outer_layers(network: Term) -> Term:
    last = node("sub", apply(builtin("depth"), network), ONE)
    first, final = (apply(builtin("width"), network, k) for k in (ONE, last))
    return node("if", node("eq", last, ZERO), ZERO, node("max", first, final))


def _over_range(term: Term, scope: Scope) -> Term:
    function, lo, hi = term.args
    if term.op == "largest":
        return node("max", apply(function, lo), apply(function, hi))
    variables = [variable(*var) for var in term.free]
    try:
        text, _ = as_text(_by_sympy(term))
        value = parse_term(text, scope=scope.extend(variables=variables)).term
    except (Error, ArithmeticError, NotImplementedError, TypeError, ValueError):
        return term
    return node("if", node("le", lo, hi), value, ZERO if term.op == "sum" else ONE)


def _by_sympy(term: Term) -> Any:
    import sympy

    index = fresh("j", INT, term)
    integers = [name for name, sort in (*term.free, index.value) if sort == INT]
    symbols = {name: sympy.Symbol(name, integer=True, positive=True) for name in integers}
    parts = call_body(term.args[0], [index]), index, *term.args[1:]
    body, *limits = (to_sympy(part, symbols) for part in parts)
    value = (sympy.summation if term.op == "sum" else sympy.product)(body, tuple(limits))
    open_forms = sympy.Sum, sympy.Product
    value = value.replace(
        lambda part: part.is_Piecewise,
        lambda part: min(reversed(part.args), key=lambda case: case.expr.has(*open_forms)).expr,
    )
    if value.has(*open_forms):
        raise NotImplementedError
    return sympy.simplify(value).replace(sympy.gamma, lambda x: sympy.factorial(x - 1))
