"""The normal form: `normal(t)` has t's value under every assignment, and a sort no wider.

Numbers become polynomials over atoms, with sums made linear and short ranges written out. Functions
are applied. A formula is `true`, `false`, `0 <= p`, `p == 0`, an equation of another sort, a Bool
atom, `forall`, `and` or `not`. Comparisons of integers are rounded, so that `k < n`, `k <= n - 1`
and `not k >= n` are one term. Rules compare normal forms, so all of this is free in a proof.
"""

from collections.abc import Iterable
from functools import reduce
from math import comb

from flint import fmpq

from .polynomials import UNIT, Polynomial, by_key, combination, content, polynomial, product, spell
from .sorts import BOOL, INT, REAL, Arrow
from .terms import (
    BIG_OPERATORS,
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    instantiate,
    lift,
    make,
    node,
    number,
)
from .work import Budget, current, spend

# Past these sizes a power or a range stays an atom.
MAX_EXPONENT, MAX_EXPANSION, MAX_POWER_BITS, MAX_RANGE = 100, 5_000, 1_000_000, 32


def normal(term: Term) -> Term:
    if term.normal is None:
        result = Budget().run(_normal, term) if current.get() is None else _normal(term)
        result.normal = term.normal = result
    return term.normal


def _normal(term: Term) -> Term:
    op = term.op
    if not term.args and op not in ("add", "mul", "and", "or"):
        return term
    if op == "if" and (condition := normal(term.args[0])) in (TRUE, FALSE):
        return normal(term.args[1 if condition is TRUE else 2])
    if op == "div":
        return normal(node("mul", term.args[0], node("inv", term.args[1])))
    if op == "inv" and term.args[0].op == "mul":  # before multiplying out, to keep the factors
        return normal(make("mul", [node("inv", factor) for factor in term.args[0].args]))
    if op == "inv" and term.args[0].op == "pow" and term.args[0].args[1].op == "num":
        base, exponent = term.args[0].args
        if exponent.sort == INT and 0 <= exponent.value <= MAX_EXPONENT:
            return normal(node("pow", node("inv", base), exponent))
    args = [normal(arg) for arg in term.args]
    if op in BINDERS:
        return _binder(op, term, args[0])
    if op in BIG_OPERATORS:
        return _big_operator(op, *args)
    if op == "app":
        return _application(args[0], args[1:])
    if op == "field" and args[0].op == "record":
        return args[0].args[term.value]  # type: ignore[no-any-return]
    result = _formula(op, args) if term.sort == BOOL else _number(op, args)
    if result is None and op == "if":
        condition, left, right = args
        if left is right:
            return left
        args = [condition.args[0], right, left] if condition.op == "not" else args
    return make(op, args, term.value) if result is None else result


def _binder(op: str, term: Term, body: Term) -> Term:
    label = ("", sort := term.value[1])
    if op in ("forall", "exists") and body in (TRUE, FALSE):  # no sort is empty
        return body
    if op == "exists":
        return negation(normal(make("forall", [negation(body)], label)))
    if op == "lambda" and body.op == "app" and body.args[-1] is make("bound", (), (0, sort)):
        function = apply(*body.args[:-1])
        same_domain = isinstance(function.sort, Arrow) and function.sort.argument == sort
        if same_domain and (0, sort) not in function.loose:
            return normal(lift(function, -1))
    return make(op, [body], label)


def _application(function: Term, args: list[Term]) -> Term:
    if function.op == "if":
        condition, left, right = function.args
        return normal(node("if", condition, apply(left, *args), apply(right, *args)))
    count = 0
    while function.op == "lambda" and count < len(args):
        function, count = function.args[0], count + 1
    if count == 0:
        return apply(function, *args)
    return normal(apply(instantiate(function, args[:count]), *args[count:]))


def _big_operator(op: str, function: Term, lo: Term, hi: Term) -> Term:
    span = normal(node("sub", hi, lo))
    if span.op == "num" and span.value < MAX_RANGE and (op != "largest" or span.value >= 0):
        items = [apply(function, node("add", lo, number(i))) for i in range(int(span.value) + 1)]
        if op == "largest":
            return normal(reduce(lambda left, right: node("max", left, right), items))
        return normal(make("add" if op == "sum" else "mul", items))
    if op != "sum":
        return node(op, function, lo, hi)
    parts = []
    body = normal(apply(lift(function, 1), make("bound", (), (0, INT))))
    for monomial, coefficient in polynomial(body).items():
        inside = make("mul", [atom for atom in monomial if (0, INT) in atom.loose])
        outside = [normal(lift(atom, -1)) for atom in monomial if (0, INT) not in atom.loose]
        total = node("sum", normal(make("lambda", [inside], ("", INT))), lo, hi)
        total.normal = total
        parts.append((coefficient, product(map(polynomial, [total, *outside]))))
    return spell(combination(parts))


def _number(op: str, args: list[Term]) -> Term | None:
    match op, args:
        case "add", _:
            return spell(combination([(1, polynomial(arg)) for arg in args]))
        case "mul", _:
            return spell(product(map(polynomial, args)))
        case "sub", [left, right]:
            return spell(_difference(left, right))
        case "neg", [x]:
            return spell(_difference(ZERO, x))
        case "inv", [x]:
            return _inverse(x)
        case "pow", [base, Term(op="num") as exponent] if exponent.sort == INT:
            return _power(base, int(exponent.value))
        case "whole", [x]:
            return normal(node("floor", x))
        case "floor" | "ceil", [x] if x.sort == INT:
            return x
        case "floor" | "ceil", [Term(op="num") as x]:
            return number(fmpq(x.value.floor() if op == "floor" else x.value.ceil()))
        case "abs", [Term(op="num") as x]:
            return number(abs(x.value))
        case "max" | "min", [left, right]:
            gap = spell(_difference(left, right))
            if gap.op == "num":
                return left if (gap.value >= 0) == (op == "max") else right
            return make(op, sorted(args, key=by_key))
    return None


def _difference(left: Term, right: Term) -> Polynomial:
    return combination([(1, polynomial(left)), (-1, polynomial(right))])


def _inverse(x: Term) -> Term:
    """With 1/0 = 0, inversion is multiplicative and undoes itself, without conditions."""
    if x.op == "num":
        return number(1 / x.value) if x.value else ZERO
    if x.op == "inv":
        return x.args[0]
    if x.op == "mul":
        return normal(node("inv", x))
    scale = 1 / content(polynomial(x))
    atom = node("inv", spell(combination([(scale, polynomial(x))])))
    atom.normal = atom
    return spell({(atom,): scale})


def _power(base: Term, n: int) -> Term | None:
    p = polynomial(base)
    if abs(n) * max([c.height_bits() for c in p.values()], default=1) > MAX_POWER_BITS:
        return None
    if base.op != "num" and (
        abs(n) > MAX_EXPONENT or comb(abs(n) + len(p) - 1, abs(n)) > MAX_EXPANSION
    ):
        return None
    if n < 0:
        return normal(node("pow", node("inv", base), number(-n)))
    if base.op == "num":
        return number(base.value**n) if n else ONE
    return spell(product([p] * n))


def negation(formula: Term) -> Term:
    """The normal form of `not formula`, for a formula in normal form."""
    if formula in (TRUE, FALSE):
        return TRUE if formula is FALSE else FALSE
    return formula.args[0] if formula.op == "not" else node("not", formula)


def conjuncts(formula: Term) -> tuple[Term, ...]:
    spend(1 + len(formula.args) // 4)
    return formula.args if formula.op == "and" else () if formula is TRUE else (formula,)


def conjunction(formulas: Iterable[Term]) -> Term:
    """The normal form of `and`, for formulas in normal form."""
    parts = dict.fromkeys([part for formula in formulas for part in conjuncts(formula)])
    if FALSE in parts or any(part.op == "not" and part.args[0] in parts for part in parts):
        return FALSE
    if len(parts) <= 1:
        return next(iter(parts), TRUE)
    return make("and", sorted(parts, key=by_key))


def _formula(op: str, args: list[Term]) -> Term | None:
    match op, args:
        case "not", [formula]:
            return negation(formula)
        case "and", _:
            return conjunction(args)
        case "or", _:
            return negation(conjunction(map(negation, args)))
        case "implies", [premise, conclusion]:
            return negation(conjunction([premise, negation(conclusion)]))
        case "if", [condition, left, right]:
            otherwise = node("or", condition, right)
            return normal(node("and", node("implies", condition, left), otherwise))
        case ("le", [low, high]) | ("ge", [high, low]):
            return _comparison("le", _difference(high, low))
        case ("gt", [high, low]) | ("lt", [low, high]):
            return negation(_comparison("le", _difference(low, high)))
        case "ne", [left, right]:
            return negation(_equation(left, right))
        case "eq", [left, right]:
            return _equation(left, right)
    return None


def _equation(left: Term, right: Term) -> Term:
    if left.sort in (INT, REAL):
        return _comparison("eq", _difference(left, right))
    for one, other in ((left, right), (right, left)):
        if one in (TRUE, FALSE):
            return other if one is TRUE else negation(other)
    return TRUE if left is right else make("eq", sorted([left, right], key=by_key))


def _comparison(op: str, p: Polynomial) -> Term:
    """`0 <= p` or `p == 0`, scaled so that the nonconstant coefficients are coprime integers."""
    if not any(p):
        value = p.get((), fmpq(0))
        return TRUE if (value >= 0 if op == "le" else value == 0) else FALSE
    divisor = content(p)
    p = combination([(1 / (abs(divisor) if op == "le" else divisor), p)])
    constant = p.get((), fmpq(0))
    integral = all(atom.sort == INT for monomial in p for atom in monomial)
    if op == "eq":
        return FALSE if integral and constant.q != 1 else node("eq", spell(p), ZERO)
    if not integral:
        return node("le", ZERO, spell(p))
    p = combination([(1, p), (constant.floor() - constant, UNIT)])
    if divisor > 0:
        return node("le", ZERO, spell(p))
    return node("not", node("le", ZERO, spell(combination([(-1, p), (-1, UNIT)]))))
