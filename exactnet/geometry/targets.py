"""Users' formulas and linear constraints, in the inputs x1, x2, ..."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..evaluation.layers import as_sympy, is_sympy
from ..kernel.errors import Error
from ..kernel.sorts import BOOL, INT, REAL
from ..kernel.terms import Term, node, number, replace, variable
from ..language import from_sympy, parse_term
from ..networks.values import exact
from .branches import affine_form, alternatives
from .domains import Row
from .formulas import unfold


def input_variables(count: int) -> list[Term]:
    return [variable(f"x{i}", REAL) for i in range(1, count + 1)]


def in_inputs(term: Term, count: int) -> Term:
    """Up to three inputs may also be called x, y and z."""
    inputs = input_variables(count)
    known = {var.value[0]: var for var in inputs}
    known |= dict(zip("xyz", inputs, strict=False)) if count <= 3 else {}
    for name, sort in sorted(term.free, key=str):
        if name not in known or sort != REAL:
            names = "x1 (or x)" if count == 1 else f"x1 to x{count}"
            raise Error(f"the formula mentions {name}, but the real inputs are {names}")
    return unfold(replace(term, {variable(*free): known[free[0]] for free in term.free}))


def read_formula(formula: Any, count: int) -> Term:
    """From text, a term, a number or a sympy expression."""
    if isinstance(formula, str):
        term = parse_term(formula, name="formula").term
    elif isinstance(formula, Term):
        term = formula
    else:
        value = exact(formula, "the formula")
        term = from_sympy(as_sympy(value)).term if is_sympy(value) else number(value)
    if term.sort not in (INT, REAL):
        raise Error(f"a formula must give a number, but this one gives a {term.sort}")
    return in_inputs(term, count)


def conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from conjuncts(part)
    elif formula.op != "true":
        yield formula


def excesses(comparison: Term) -> list[Term] | None:
    """Terms that are all at most 0 just where the comparison holds, strictness aside."""
    if comparison.op not in ("le", "lt", "ge", "gt", "eq"):
        return None
    left, right = comparison.args
    below, above = node("sub", left, right), node("sub", right, left)
    return {"l": [below], "g": [above], "e": [below, above]}[comparison.op[0]]


def walls_of(comparison: Term, variables: Sequence[Term]) -> list[Row] | None:
    """None unless it describes a polyhedron."""
    terms = excesses(comparison)
    forms = [affine_form(part, variables) for term in terms or () for part in alternatives(term)]
    walls = [[-a for a in form] for form in forms if form is not None]
    return walls if terms is not None and len(walls) == len(forms) else None


def read_walls(text: str, count: int) -> list[Row]:
    walls = []
    for part in conjuncts(in_inputs(parse_term(text, sort=BOOL, name="constraint").term, count)):
        found = walls_of(part, input_variables(count))
        if found is None or part.op in ("lt", "gt"):
            raise Error(f"the constraint {text!r} must be linear and rational, with <= or >=")
        walls += found
    return walls
