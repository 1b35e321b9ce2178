"""Equal arguments give equal values; vectors, layers and networks are equal if their parts are."""

from collections.abc import Hashable, Mapping
from itertools import combinations

from ...kernel.errors import Refusal
from ...kernel.normal import negation, normal
from ...kernel.polynomials import polynomial
from ...kernel.rules import Equation, Theorem, congruence, extensionality
from ...kernel.sorts import BOOL, INT, LAYER, NET, VEC, Arrow, Sort, fits
from ...kernel.terms import FALSE, TRUE, Term, apply, called, node, subterms
from ..logic import law, new_variable
from .context import Context
from .matching import head, is_number, mentions, solve

_EXTENSIONALITY: dict[Sort, str] = {VEC: "vector_equal", LAYER: "layer_equal", NET: "network_equal"}


def orient(formula: Term) -> tuple[Term, Term] | None:
    """A term that an equation lets us replace, and its replacement."""
    left, right = formula.args
    if left.sort == BOOL:
        return None
    if not is_number(left):
        for old, new in sorted([(left, right), (right, left)], key=lambda pair: _rank(pair[0])):
            if not mentions(new, old) and fits(new.sort, old.sort) and old.op != "lambda":
                return old, new
        return None
    p = polynomial(left)
    if any(len(monomial) > 1 for monomial in p) or (left.sort != INT and len(p) > 1 + (() in p)):
        return None  # arithmetic does better with the equation itself
    for atom in sorted([monomial[0] for monomial in p if monomial], key=_rank):
        value = solve(left, atom) if atom.op in ("var", "app", "field") else None
        plain = value is not None and not any(part.op in ("if", "sum") for part in subterms(value))
        if value is not None and plain and fits(value.sort, atom.sort):
            return atom, value
    return None


def _rank(term: Term) -> tuple[int, int, int]:
    """Variables go first, the newest before the others; what can be taken apart stays."""
    constant = called(term)
    if constant is None:
        built = 3 * (term.op in ("record", "if"))
    elif is_number(term):
        built = int(constant.body is None)
    elif constant.body is None:
        built = 3 * bool(constant.families)  # vector, affine and network
    else:
        built = 0 if constant.measure is not None else 1 + (term.sort in (NET, LAYER))
    serial = term.value[0].partition("#")[2] if term.op == "var" else ""
    return (0 if term.op == "var" else 1 + built), -int(serial or 0), -term.height


def congruences(context: Context, terms: Mapping[Term, int], may_split: bool) -> Term | bool:
    """Equate calls whose arguments must be equal; or give an equation that the model suggests."""
    groups: dict[Hashable, list[Term]] = {}
    for term in terms:
        if term.args and term.op not in ("add", "mul", "le", "eq", "not", "and", "if", "forall"):
            fixed = [arg for arg in term.args if not is_number(arg)]
            groups.setdefault((term.op, term.value, len(term.args), *fixed), []).append(term)
    learnt, suggestion = False, None
    for group in groups.values():
        for left, right in combinations(group, 2):
            age = min(terms[left], terms[right])
            if age > context.state.reach or ("same", left, right) in context.state.done:
                continue
            pairs = [
                pair for pair in zip(left.args, right.args, strict=True) if pair[0] is not pair[1]
            ]
            needed = [normal(node("eq", *pair)) for pair in pairs]
            if not all(formula is not FALSE and context.in_model(formula) for formula in needed):
                continue
            shown = [context.simplify(formula) for formula in needed]
            if all(result.term is TRUE for result in shown):
                context.once("same", left, right)
                equations = [
                    (*p, s.theorem) for p, s in zip(pairs, shown, strict=True) if s.theorem
                ]
                if (theorem := _equated(left, right, equations)) is not None:
                    context.learn(theorem, age)
                    learnt = True
            elif (
                may_split
                and left.op == "app"
                and suggestion is None
                and all(r.term is not FALSE for r in shown)
            ):
                suggestion = next(result.term for result in shown if result.term is not TRUE)
    return learnt if learnt or suggestion is None else suggestion


def _equated(left: Term, right: Term, equations: list[Equation]) -> Theorem | None:
    """Replace in both terms, since an argument of one may occur again in the other."""
    for chosen in (equations, [(new, old, theorem) for old, new, theorem in equations]):
        try:
            theorem = congruence(node("eq", left, right), [chosen])
            for candidate in (theorem, congruence(left, [chosen]), congruence(right, [chosen])):
                if candidate.conclusion is normal(node("eq", left, right)):
                    return candidate
        except Refusal:  # a Real cannot stand where an Int must
            continue
    return None


def take_apart(context: Context, literal: Term, age: int) -> bool:
    """From two things being different, learn that they differ in some part."""
    if literal.op != "not" or literal.args[0].op != "eq" or not context.once("differ", literal):
        return False
    left, right = negation(literal).args
    if is_number(left):
        calls = [monomial[0] for monomial in polynomial(left) if len(monomial) == 1]
        if len(calls) != 2 or len(polynomial(left)) != 2:
            return False
        left, right = calls
    theorem = _same_call(context, left, right) if head(left) == head(right) else None
    if theorem is None and isinstance(left.sort, Arrow):
        theorem = _same_function(context, left, right)
    if theorem is None and left.sort in _EXTENSIONALITY:
        theorem = law(_EXTENSIONALITY[left.sort], left, right)
    if theorem is not None:
        context.learn(theorem, age)
    return theorem is not None


def _same_call(context: Context, left: Term, right: Term) -> Theorem | None:
    if left.op not in ("app", "record", "sqrt") or len(left.args) != len(right.args):
        return None
    equations = []
    for old, new in zip(left.args, right.args, strict=True):
        if old is not new:
            if old.sort in (NET, LAYER) and head(old) != head(new):
                return None
            if (theorem := context.holds(normal(node("eq", old, new)), 1)) is None:
                return None
            equations.append((old, new, theorem))
    return _equated(left, right, equations)


def _same_function(context: Context, left: Term, right: Term) -> Theorem | None:
    if not isinstance(left.sort, Arrow):
        return None
    var = new_variable("x", left.sort.argument)
    with context.scope() as leave:
        each = context.holds(normal(node("eq", apply(left, var), apply(right, var))), 1)
        return None if each is None else extensionality(left, right, var, leave(each))
