"""Code for the operators whose meaning needs nothing but the code of their arguments."""

import operator
from collections.abc import Callable

from ..kernel.errors import Error
from ..kernel.sorts import INT, REAL
from ..kernel.terms import Term
from ..language import show
from . import reals
from .loops import Code, Frame
from .reals import OutsideDomain, Real, Undecided, integer
from .values import Record, Value, equal

FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(reals, name) for name in ("sqrt", "exp", "log", "sin", "cos")},
    **{"floor": reals.floor, "ceil": reals.ceil, "abs": reals.absolute, "whole": integer},
    **{"max": reals.maximum, "min": reals.minimum, "pow": reals.power, "div": reals.divide},
    "inv": lambda x: reals.divide(1, x),
}
TOTAL_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **FUNCTIONS,
    "div": lambda x, y: reals.divide(x, y) if reals.sign(y) else 0,
    "inv": lambda x: reals.divide(1, x) if reals.sign(x) else 0,
    "whole": reals.floor,
}
RELATIONS = {name: getattr(operator, name) for name in ("le", "lt", "ge", "gt", "eq", "ne")}
CONSTANTS: dict[str, Value] = {"true": True, "false": False, "pi": reals.PI}


class Undefined(OutsideDomain):
    """A part of the term has no value. The message is made late: searches never read it."""

    def __init__(self, term: Term, reason: Callable[[], str]) -> None:
        self.term, self.reason = term, reason

    def __str__(self) -> str:
        return self.reason()


def variable_code(term: Term) -> Code:
    def run(frame: Frame) -> Value:
        try:
            return frame[0].values[term]
        except KeyError:
            raise Undecided(f"{term.value[0]} has no value") from None

    return run


def direct_code(function: Callable[..., Value], args: list[Code]) -> Code:
    first, last = args[0], args[-1]
    if len(args) == 1:
        return lambda frame: function(first(frame))
    return lambda frame: function(first(frame), last(frame))


def function_code(term: Term, function: Callable[..., Value], args: list[Code]) -> Code:
    code = direct_code(function, args)

    def run(frame: Frame) -> Value:
        try:
            return code(frame)
        except Undefined:
            raise
        except OutsideDomain as error:
            cause = error
            raise Undefined(term, lambda: f"{_name(term)} is undefined: {cause}") from None

    return run


def _name(term: Term) -> str:
    return term.op if term.loose else show(term)


def relation_code(term: Term, left: Code, right: Code) -> Code:
    holds = RELATIONS[term.op]
    if term.args[0].sort not in (INT, REAL):
        return lambda frame: holds(equal(left(frame), right(frame)), True)

    def run(frame: Frame) -> Value:
        x, y = left(frame), right(frame)
        if type(x) is Real or type(y) is Real:
            return holds(reals.sign(x - y), 0)
        return holds(x, y)

    return run


def application(function: Code, args: list[Code]) -> Code:
    for arg in args:
        function = _applied(function, arg)
    return function


def _applied(function: Code, arg: Code) -> Code:
    return lambda frame: function(frame)(arg(frame))


def plain_code(term: Term, args: list[Code]) -> Code:
    match term.op, args:
        case "add", [x, y]:
            return lambda frame: x(frame) + y(frame)
        case "mul", [x, y]:
            return lambda frame: x(frame) * y(frame)
        case "add", _:
            return lambda frame: sum([arg(frame) for arg in args])
        case "mul", _:
            return lambda frame: reals.product([arg(frame) for arg in args])
        case "sub", [x, y]:
            return lambda frame: x(frame) - y(frame)
        case "neg", [x]:
            return lambda frame: -x(frame)
        case "not", [x]:
            return lambda frame: not x(frame)
        case "if", [condition, x, y]:
            return lambda frame: x(frame) if condition(frame) else y(frame)
        case "lambda", [body]:
            return lambda frame: lambda value: body((*frame, value))
        case "app", [function, *rest]:
            return application(function, rest)
        case "record", _:
            return lambda frame: Record([arg(frame) for arg in args])
        case "field", [record]:
            return lambda frame: record(frame)[term.value]
    raise Error(f"cannot evaluate {term.op}")
