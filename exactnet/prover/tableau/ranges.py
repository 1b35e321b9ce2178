"""Simplifying one sum or product: its body, its range, and closed forms."""

from collections.abc import Iterator, Sequence

from flint import fmpq, fmpq_poly

from ...kernel.errors import Refusal
from ...kernel.normal import conjuncts, negation, normal
from ...kernel.polynomials import polynomial, spell
from ...kernel.rules import Theorem, assume, discharge, generalize, propagate
from ...kernel.sorts import INT
from ...kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    bind,
    make,
    node,
    number,
    subterms,
    variable,
)
from ..logic import law
from .context import Context, Doubt, Simplified
from .matching import solve, substitute

MAX_WRITTEN_OUT = 20_000  # terms of a sum or product with a known length and no closed form
INDEX = variable("j#0", INT)  # for looking into a body; no fact speaks of it


def plus(term: Term, n: int) -> Term:
    return normal(node("add", term, number(n)))


def at_most(low: Term, high: Term) -> Term:
    return normal(node("le", low, high))


def in_range(index: Term, lo: Term, hi: Term) -> Term:
    return normal(node("and", node("le", lo, index), node("le", index, hi)))


def over(op: str, index: Term, body: Term, lo: Term, hi: Term) -> Term:
    return normal(node(op, bind("lambda", [index], body), lo, hi))


def summed(index: Term, body: Term, lo: Term, hi: Term, relation: str, each: Theorem) -> Theorem:
    """From `body == 0` or `body >= 0` for an index in range, the same for the sum."""
    everywhere = generalize(index, discharge(in_range(index, lo, hi), each))
    rule = law(
        "sum_zero" if relation == "eq" else "sum_nonnegative", bind("lambda", [index], body), lo, hi
    )
    return propagate(node(relation, over("sum", index, body, lo, hi), ZERO), [rule, everywhere])


def split(context: Context, term: Term, cut: Term) -> Simplified:
    """The range up to `cut` and the range after it."""
    function, lo, hi = term.args
    halves = node(term.op, function, lo, cut), node(term.op, function, plus(cut, 1), hi)
    result = normal(node("add" if term.op == "sum" else "mul", *halves))
    conditions = [at_most(plus(lo, -1), cut), at_most(cut, hi)]
    return _by_law(
        context, term, result, conditions, law(f"{term.op}_split", function, lo, cut, hi)
    )


def _by_law(
    context: Context, term: Term, result: Term, conditions: Sequence[Term], rule: Theorem
) -> Simplified:
    premises = [rule]
    for condition in conditions:
        if (premise := context.holds(condition)) is None:
            return Simplified(term, None, (Doubt(context.simplify(condition).term, True),))
        premises.append(premise)
    return Simplified(result, propagate(node("eq", term, result), premises))


def simplify_range(context: Context, term: Term) -> Simplified:
    function, lo, hi = term.args
    if term.op == "largest":
        return Simplified(term)
    is_empty = negation(at_most(lo, hi))
    if context.simplify(is_empty).term is TRUE:
        neutral = ZERO if term.op == "sum" else ONE
        return _by_law(context, term, neutral, [is_empty], law(f"{term.op}_empty", *term.args))
    body = normal(apply(function, INDEX))
    doubts: tuple[Doubt, ...] = ()
    if term.op == "sum":
        if all(atom is INDEX for monomial in polynomial(body) for atom in monomial):
            return _power_sum(context, term, INDEX, body)
        if (geometric := _geometric_sum(context, term, body)) is not None:
            return geometric
        index, inner = _simplify_body(context, term)
        if inner.theorem is not None:
            return inner
        doubts = tuple(doubt for doubt in inner.doubts if index.value not in doubt.condition.free)
        for cut in _cuts(inner.doubts, index, lo):
            pieces = split(context, term, cut)
            return Simplified(pieces.term, pieces.theorem, (*pieces.doubts, *doubts))
        if (shifted := _recentred(term, INDEX, body)) is not None:
            return shifted
    span = normal(node("sub", hi, lo))
    if span.op == "num" and span.value < MAX_WRITTEN_OUT and not term.free:
        return split(context, term, plus(lo, int(span.value) // 2))
    return Simplified(term, None, (*doubts, Doubt(is_empty, False)))


def _simplify_body(context: Context, term: Term) -> tuple[Term, Simplified]:
    function, lo, hi = term.args
    settled, outer = node("sum", function, ZERO, ZERO), context.state  # marks a body as simplified
    if settled in outer.sure:
        return INDEX, Simplified(term)
    with context.ranging() as (index, leave):
        context.learn(assume(in_range(index, lo, hi)), context.state.reach + 1)
        body = normal(apply(function, index))
        inner = context.simplify(body)
        if inner.theorem is None:
            if not inner.doubts:
                outer.sure[settled] = inner
            return index, Simplified(term, None, inner.doubts)
        result = over("sum", index, inner.term, lo, hi)
        try:
            gap = summed(index, node("sub", body, inner.term), lo, hi, "eq", leave(inner.theorem))
            return index, Simplified(result, propagate(node("eq", term, result), [gap]))
        except Refusal:  # the new body mentions a witness of this scope
            return index, Simplified(term)


def _cuts(doubts: Sequence[Doubt], index: Term, lo: Term) -> Iterator[Term]:
    """Where a condition on the index changes its truth."""
    for doubt in doubts:
        atom = doubt.condition.args[0] if doubt.condition.op == "not" else doubt.condition
        for part in conjuncts(atom) if doubt.urgent and atom is not FALSE else ():
            part = part.args[0] if part.op == "not" else part
            if part.op not in ("le", "eq") or part.args[1].sort != INT:
                continue
            p = part.args[part.op == "le"]
            root = solve(p, index) if p.sort == INT else None
            if root is None:
                continue
            rising = polynomial(p)[index,] > 0
            if part.op == "le":
                yield (
                    plus(normal(node("ceil", root)), -1) if rising else normal(node("floor", root))
                )
            elif root.sort == INT:
                yield root if root is lo else plus(root, -1)


def _power_sum(context: Context, term: Term, index: Term, body: Term) -> Simplified:
    """Faulhaber's formula, checked as a telescoping sum."""
    _, lo, hi = term.args
    power = len(next(iter(polynomial(body))))
    primitive = fmpq_poly.bernoulli_poly(power + 1)(fmpq_poly([1, 1])) / (power + 1)
    total = spell({(index,) * n: fmpq(c) for n, c in enumerate(primitive.coeffs()) if c})
    ends = [substitute(total, {index: end}) for end in (hi, plus(lo, -1))]
    rule = law("sum_telescope", bind("lambda", [index], total), lo, hi)
    return _by_law(context, term, normal(node("sub", *ends)), [at_most(plus(lo, -1), hi)], rule)


def _geometric_sum(context: Context, term: Term, body: Term) -> Simplified | None:
    """j^p times powers b^(a*j + c): some polynomial times the same powers telescopes to it."""
    (monomial,) = polynomial(body)
    powers = [atom for atom in monomial if atom is not INDEX]
    ratios = [_ratio(atom) for atom in powers]
    if any(ratio is None for ratio in ratios):
        return None
    ratio = normal(make("mul", [ratio for ratio in ratios if ratio is not None]))
    gap = normal(node("sub", ratio, ONE))
    if gap is ZERO or context.holds(normal(node("ne", gap, ZERO))) is None:
        return None
    summands, difference = [], normal(make("mul", [atom for atom in monomial if atom is INDEX]))
    while difference is not ZERO:
        summands.append(node("div", difference, gap))
        earlier = substitute(difference, {INDEX: plus(INDEX, -1)})
        difference = normal(node("div", node("sub", earlier, difference), gap))
    following = [substitute(power, {INDEX: plus(INDEX, 1)}) for power in powers]
    total = bind("lambda", [INDEX], node("mul", make("add", summands), *following))
    _, lo, hi = term.args
    with context.ranging() as (index, leave):
        context.learn(assume(in_range(index, lo, hi)), context.state.reach + 1)
        step = node("sub", apply(total, index), apply(total, plus(index, -1)))
        error = normal(node("sub", step, substitute(body, {INDEX: index})))
        if (each := context.holds(normal(node("eq", error, ZERO)), 1)) is None:
            return None
        same = summed(index, error, lo, hi, "eq", leave(each))
    if (nonempty := context.holds(at_most(plus(lo, -1), hi))) is None:
        return None
    result = normal(node("sub", apply(total, hi), apply(total, plus(lo, -1))))
    premises = [same, nonempty, law("sum_telescope", total, lo, hi)]
    theorem = context.linear_equation(normal(node("eq", term, result)), premises)
    return None if theorem is None else Simplified(result, theorem)


def _ratio(atom: Term) -> Term | None:
    """What a power is multiplied by when the index grows by one."""
    if atom.op == "inv":
        ratio = _ratio(atom.args[0])
        return None if ratio is None else node("inv", ratio)
    if atom.op != "pow" or INDEX.value in atom.args[0].free:
        return None
    base, exponent = atom.args
    slope = normal(node("sub", substitute(exponent, {INDEX: plus(INDEX, 1)}), exponent))
    return None if INDEX.value in slope.free else node("pow", base, slope)


def index_arguments(body: Term, index: Term) -> list[Term]:
    """The arguments of the form `index + c` or `c - index` in a summand."""
    return [
        arg
        for part in subterms(body)
        if part.op == "app"
        for arg in part.args[1:]
        if arg.sort == INT and not arg.loose and abs(polynomial(arg).get((index,), 0)) == 1
        if solve(arg, index) is not None
    ]


def reindexed(term: Term, offset: Term, reverse: bool) -> Simplified:
    """The same sum, of F(j + offset), or of F(offset - j) if reversed."""
    function, lo, hi = term.args
    index = INDEX
    if reverse:
        new, ends = node("sub", offset, index), [node("sub", offset, end) for end in (hi, lo)]
    else:
        new, ends = node("add", index, offset), [node("sub", end, offset) for end in (lo, hi)]
    result = over("sum", index, apply(function, new), *ends)
    rule = law("sum_reverse" if reverse else "sum_shift", function, lo, hi, offset)
    return Simplified(result, propagate(node("eq", term, result), [rule]))


def _recentred(term: Term, index: Term, body: Term) -> Simplified | None:
    """Remove a symbolic offset, or a minus sign, that the index has in every argument."""
    forms = {
        spell({monomial: c for monomial, c in polynomial(arg).items() if monomial})
        for arg in index_arguments(body, index)
    }
    if len(forms) != 1 or (form := forms.pop()) is index:
        return None
    offset = solve(form, index)
    return reindexed(
        term, make("add", []) if offset is None else offset, polynomial(form)[index,] < 0
    )
