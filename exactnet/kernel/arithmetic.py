"""The rules about the order of the reals."""

from collections.abc import Sequence
from typing import Literal

from flint import arb, ctx, fmpq

from .errors import Refusal
from .normal import normal
from .polynomials import UNIT, Polynomial, combination, polynomial, product
from .rules import Theorem, hypotheses_of
from .sorts import INT, REAL
from .terms import FALSE, ZERO, Term, node
from .work import spend

MAX_PRECISION = 100_000  # bits

Relation = Literal["==", ">=", ">"]
Summand = tuple[Term, Sequence[Theorem]]  # a multiplier, and the comparisons that it multiplies


def comparison(formula: Term) -> tuple[Polynomial, Relation] | None:
    """Read a formula in normal form as `p == 0`, `p >= 0` or `p > 0`, if it is one."""
    if formula.op == "eq" and formula.args[0].sort in (INT, REAL):
        return polynomial(formula.args[0]), "=="
    if formula.op == "le":
        return polynomial(formula.args[1]), ">="
    if formula.op == "not" and formula.args[0].op == "le":
        negative = formula.args[0].args[1]
        if negative.sort == INT:
            return combination([(-1, polynomial(negative)), (-1, UNIT)]), ">="
        return combination([(-1, polynomial(negative))]), ">"
    return None


def _read(theorem: Theorem) -> tuple[Polynomial, Relation]:
    found = comparison(theorem.conclusion)
    if found is None:
        raise Refusal("contradict: a premise is not a comparison")
    return found


def contradict(summands: Sequence[Summand], shifts: Sequence[Theorem]) -> Theorem:
    """Conclude `false` from a sum that is nonnegative by the premises, yet plainly negative.

    Each summand is a product of comparisons, times a positive number, or times any term if one of
    them is an equation. Each shift says `x >= c` or `x <= c` for an atom x, and x is rewritten as
    c + u or c - u with u >= 0. What results must have only shifted atoms and negative
    coefficients, so it is at most its constant. That must be negative, or else some summand is
    strictly positive.
    """
    parts, strict = [], False
    for multiplier, premises in summands:
        factors = [_read(premise) for premise in premises]
        relations = {relation for _, relation in factors}
        scale = normal(multiplier)
        if scale.sort not in (INT, REAL) or scale.loose:
            raise Refusal("contradict: a multiplier is not a number")
        if "==" not in relations and not (scale.op == "num" and scale.value > 0):
            raise Refusal("contradict: an inequality needs a positive constant multiplier")
        strict = strict or relations <= {">"}
        parts.append((1, product([polynomial(scale), *[p for p, _ in factors]])))
    total = combination(parts)
    shifted = dict(map(_shift, shifts))
    if any(atom not in shifted for monomial in total for atom in monomial):
        raise Refusal("contradict: the sum keeps an atom that has no bound")
    total = combination([(c, product([shifted[x] for x in m])) for m, c in total.items()])
    if any(c > 0 for c in total.values()) or not (strict or () in total):
        raise Refusal("contradict: the sum is not negative")
    used = [premise for _, premises in summands for premise in premises]
    return Theorem(("contradict", summands, shifts), FALSE, hypotheses_of([*used, *shifts]))


def _shift(bound: Theorem) -> tuple[Term, Polynomial]:
    """The atom x of a bound a*x + b >= 0, and (u - b)/a, where u reuses x's name."""
    p, _ = _read(bound)
    unknowns = [monomial for monomial in p if monomial]
    if len(unknowns) != 1 or len(unknowns[0]) != 1:
        raise Refusal("contradict: a shift must bound a single atom by a number")
    slope, offset = p[unknowns[0]], p.get((), fmpq(0))
    return unknowns[0][0], combination([(1 / slope, {unknowns[0]: fmpq(1), (): -offset})])


def square(term: Term) -> Theorem:
    """|- t*t >= 0"""
    return Theorem(("square", term), node("ge", node("mul", term, term), ZERO), frozenset())


def trichotomy(term: Term) -> Theorem:
    """|- t < 0 or t == 0 or t > 0"""
    cases = [node(relation, term, ZERO) for relation in ("lt", "eq", "gt")]
    return Theorem(("trichotomy", term), node("or", *cases), frozenset())


def enclose(term: Term, precision: int) -> Theorem:
    """|- t > 0, for a constant t whose ball at this many bits is positive."""
    if not 2 <= precision <= MAX_PRECISION:
        raise Refusal(f"enclose: the precision must be from 2 to {MAX_PRECISION} bits")
    with ctx.workprec(precision):
        if not ball(normal(term), {}) > 0:
            raise Refusal("enclose: the ball is not positive")
    return Theorem(("enclose", term, precision), node("gt", term, ZERO), frozenset())


def ball(term: Term, done: dict[Term, arb]) -> arb:
    """An enclosure of a constant in normal form. Outside a domain arb's answer is not finite."""
    if term in done:
        return done[term]
    spend((1 + len(term.args)) * (1 + ctx.prec // 16))
    match term.op, [ball(arg, done) for arg in term.args]:
        case "num", []:
            value = arb(term.value)
        case "pi", []:
            value = arb.pi()
        case "add" | "mul", [value, *rest]:
            for other in rest:
                value = value + other if term.op == "add" else value * other
        case "inv", [x]:
            value = 1 / x
        case "pow", [base, exponent] if base > 0:
            value = base**exponent
        case "sqrt" | "exp" | "log" | "sin" | "cos", [x]:
            value = getattr(x, term.op)()
        case _:
            raise Refusal(f"enclose: cannot evaluate {term.op}")
    if not value.is_finite():
        raise Refusal(f"enclose: {term.op} may be outside its domain")
    done[term] = value
    return value
