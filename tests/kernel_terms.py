"""Short ways to write the terms that the kernel's tests use."""

from functools import cache

from exactnet.kernel.sorts import BOOL, INT, REAL, Arrow
from exactnet.kernel.terms import Constant, apply, bind, make, variable
from exactnet.language import parse_term, prelude

free, call = variable, apply
x, y = free("x", REAL), free("y", REAL)
n, m, j = free("n", INT), free("m", INT), free("j", INT)
P, Q, R = free("P", BOOL), free("Q", BOOL), free("R", BOOL)
F, G = free("F", Arrow(INT, REAL)), free("G", Arrow(INT, REAL))
_SCOPE = prelude().extend(variables=[x, y, n, m, j, P, Q, R, F, G])


@cache
def t(text):
    return parse_term(text, scope=_SCOPE).term


def lam(*variables_then_body):
    return bind("lambda", variables_then_body[:-1], variables_then_body[-1])


def const(name, parameters, result, body=None, **parts):
    return make("const", (), Constant(name, tuple(parameters), result, body, **parts))
