"""Formulas as rational functions, one for each side of their linear kinks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from ..kernel.terms import Term, make, node
from .formulas import Formula, operation

# Past these sizes a formula is enclosed instead.
BRANCHES, DEGREE, MONOMIALS = 256, 200, 2_000


def alternatives(term: Term, way: int = 1) -> list[Term]:
    """Terms with fewer kinks, whose maximum (for way -1, whose minimum) is `term`."""
    op, args = operation(term)
    if op == ("max" if way > 0 else "min"):
        return alternatives(args[0], way) + alternatives(args[1], way)
    if op == "abs" and way > 0:
        return alternatives(args[0]) + alternatives(node("neg", args[0]))
    if op == "neg":
        options = [alternatives(args[0], -way)]
    elif op in ("add", "sub"):
        ways = [way, -way] if op == "sub" else [way] * len(args)
        options = list(map(alternatives, args, ways))
    elif op in ("mul", "div") and len(args) == 2 and args[1].op == "num":
        options = [alternatives(args[0], way if args[1].value >= 0 else -way), [args[1]]]
    elif op == "mul" and len(args) == 2 and args[0].op == "num":
        return alternatives(node("mul", args[1], args[0]), way)
    else:
        return [term]
    count = 1
    for option in options:
        count *= len(option)
    return [make(op, parts) for parts in product(*options)] if count <= BRANCHES else [term]


class Branch(NamedTuple):
    """top/bottom, where all walls are at least 0. It is undefined where a divisor is 0."""

    top: Any
    bottom: Any
    walls: tuple[Any, ...] = ()
    divisors: tuple[Any, ...] = ()


class _Irrational(Exception):
    pass


def branches(term: Term, variables: Sequence[Term]) -> list[Branch] | None:
    """Branches that cover all points, for an unfolded formula; None if it is not of this kind."""
    ring = fmpq_mpoly_ctx.get(("z", len(variables)))
    one = ring.constant(1)
    known = {var: [Branch(z, one)] for var, z in zip(variables, ring.gens(), strict=True)}

    def visit(part: Term) -> list[Branch]:
        if part not in known:
            known[part] = expand(part) if part.free else [Branch(one * _constant(part), one)]
        return known[part]

    def expand(part: Term) -> list[Branch]:
        op, args = operation(part)
        if op == "pow":
            return [_power(branch, _constant(args[1])) for branch in visit(args[0])]
        if op == "inv":
            return [_power(branch, fmpq(-1)) for branch in visit(args[0])]
        if op == "neg":
            return [branch._replace(top=-branch.top) for branch in visit(args[0])]
        if op == "abs":
            return visit(node("max", args[0], node("neg", args[0])))
        if op not in ("add", "sub", "mul", "div", "max", "min"):
            raise _Irrational
        result = visit(args[0])
        for arg in args[1:]:
            result = [c for a, b in product(result, visit(arg)) for c in _combine(op, a, b)]
            if len(result) > BRANCHES or any(
                len(c.top) + len(c.bottom) > MONOMIALS for c in result
            ):
                raise _Irrational
        return result

    try:
        return visit(term)
    except _Irrational:
        return None


def _constant(term: Term) -> fmpq:
    if term.op == "num":
        return term.value  # type: ignore[no-any-return]
    value = None if term.free else Formula(term, []).at([])
    if value is None or value.lo != value.hi:
        raise _Irrational
    return value.lo


def _power(a: Branch, exponent: fmpq) -> Branch:
    n = abs(int(exponent.p))
    degree, size = max(a.top.total_degree(), a.bottom.total_degree(), 1), len(a.top) + len(a.bottom)
    if (
        exponent.q != 1
        or n * degree > DEGREE
        or (n > 2 and (n + 1) ** (size - 2) > 100 * MONOMIALS)
    ):
        raise _Irrational
    if exponent >= 0:
        return a._replace(top=a.top**n, bottom=a.bottom**n)
    if a.top.is_zero():
        raise _Irrational
    if a.top.is_constant():
        return a._replace(top=a.bottom**n / a.top.coeffs()[0] ** n, bottom=a.top**0)
    return Branch(a.bottom**n, a.top**n, a.walls, (*a.divisors, a.top))


def _combine(op: str, a: Branch, b: Branch) -> list[Branch]:
    if op == "div":
        return _combine("mul", a, _power(b, fmpq(-1)))
    if any(-wall in a.walls and not wall.is_zero() for wall in b.walls):
        return []  # these two share no interior point
    walls = (*a.walls, *[wall for wall in b.walls if wall not in a.walls])
    divisors, bottom = a.divisors + b.divisors, a.bottom * b.bottom
    if op == "mul":
        return [Branch(a.top * b.top, bottom, walls, divisors)]
    top = a.top * b.bottom + (1 if op == "add" else -1) * b.top * a.bottom
    if op in ("add", "sub"):
        return [Branch(top, bottom, walls, divisors)]
    if not bottom.is_one() or top.total_degree() > 1:
        raise _Irrational
    wall = top if op == "max" else -top
    return [Branch(c.top, bottom, (*walls, w), divisors) for c, w in ((a, wall), (b, -wall))]


def coefficients(polynomial: Any) -> list[fmpq]:
    """Of a polynomial of degree at most 1: one for each variable, then the constant."""
    row = [fmpq(0)] * (polynomial.context().nvars() + 1)
    for powers, coefficient in polynomial.terms():
        row[list(powers).index(1) if any(powers) else -1] = coefficient
    return row


def affine_form(term: Term, variables: Sequence[Term]) -> list[fmpq] | None:
    found = branches(term, variables) if term.free <= {var.value for var in variables} else None
    if found is None or len(found) != 1 or found[0].divisors or found[0].top.total_degree() > 1:
        return None
    return coefficients(found[0].top)
