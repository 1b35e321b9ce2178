"""Matching patterns against terms in normal form, solving linear index expressions on the way."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from itertools import permutations

from ...kernel.arithmetic import comparison
from ...kernel.normal import normal
from ...kernel.polynomials import combination, polynomial, spell
from ...kernel.sorts import INT, REAL, fits
from ...kernel.terms import BIG_OPERATORS, SIGNATURES, Term, make, node, number, replace, subterms

MAX_PERMUTED = 4  # factors under a binder, where their order depends on names

Binding = dict[Term, Term]
Same = Callable[[Term, Term], bool]


def is_number(term: Term) -> bool:
    return term.sort in (INT, REAL)


def is_numeric(literal: Term) -> bool:
    return comparison(literal.args[0] if literal.op == "not" else literal) is not None


def is_plain(literal: Term) -> bool:
    """Whether it is a comparison about which the simplex knows all there is."""
    found = comparison(literal.args[0] if literal.op == "not" else literal)
    return found is not None and all(
        len(monomial) < 2 and not any(atom.op in SIGNATURES for atom in monomial)
        for monomial in found[0]
    )


def head(term: Term) -> Hashable:
    """What a pattern and a term must share to match."""
    if term.op == "app" and term.args[0].op in ("const", "var"):
        return term.args[0]
    return term if term.op == "const" else term.op


def substitute(term: Term, binding: Mapping[Term, Term]) -> Term:
    return normal(replace(term, binding))


def mentions(term: Term, part: Term) -> bool:
    if part.op == "var":
        return part.value in term.free
    return term.height >= part.height and part in subterms(term)


def solve(expression: Term, unknown: Term) -> Term | None:
    """The value of an atom that makes `expression` zero, if the atom occurs once, linearly."""
    p = polynomial(expression)
    slope = p.get((unknown,))
    if slope is None:
        return None
    value = spell(combination([(-1 / slope, p), (1, polynomial(unknown))]))
    return None if mentions(value, unknown) else value


def match(
    pattern: Term,
    term: Term,
    variables: Collection[Term],
    start: Binding | None = None,
    same: Same = lambda left, right: False,
    aliases: Mapping[Term, Sequence[Term]] | None = None,
) -> Binding | None:
    """Extend `start` so that the pattern is the term, or the `same` where they differ."""
    binding = dict(start or {})
    names = {var.value for var in variables}
    equations: list[tuple[Term, Term]] = []

    def agree(left: Term, right: Term) -> bool:
        return left is right or (not left.loose and not right.loose and same(left, right))

    def walk(part: Term, target: Term) -> bool:
        if part in variables:
            if target.loose or not fits(target.sort, part.sort):
                return False
            return agree(binding.setdefault(part, target), target)
        if names.isdisjoint(part.free):
            return agree(part, target)
        if part.op in ("add", "mul") and not part.loose:
            equations.append((part, target))
            return is_number(target) and not target.loose
        if _is_general_term(part, variables) and target.loose <= part.loose:
            return walk(part.args[0], normal(make("lambda", [target], ("", part.args[1].sort))))
        if aliases and head(part) != head(target):
            target = next((t for t in aliases.get(target, ()) if head(t) == head(part)), target)
        if (part.op, part.value, len(part.args)) != (target.op, target.value, len(target.args)):
            return False
        commutes = part.op in ("add", "mul") and len(part.args) <= MAX_PERMUTED
        for args in permutations(target.args) if commutes else [target.args]:
            earlier, postponed = dict(binding), len(equations)
            if all(map(walk, part.args, args)):
                return True
            binding.clear()
            binding.update(earlier)
            del equations[postponed:]
        return False

    if not walk(pattern, term):
        return None
    for part, target in equations:
        unknown = [var for var in variables if var.value in part.free and var not in binding]
        if not unknown:
            if not agree(substitute(part, binding), target):
                return None
            continue
        slope = polynomial(part).get((unknown[0],))
        root = solve(part, unknown[0])
        if len(unknown) > 1 or slope is None or root is None:
            return None
        value = normal(node("add", substitute(root, binding), node("div", target, number(slope))))
        if not fits(value.sort, unknown[0].sort):
            return None
        binding[unknown[0]] = value
    return binding


def _is_general_term(pattern: Term, variables: Collection[Term]) -> bool:
    """F(j), for an unknown F and the nearest bound j, matches any expression in j."""
    if pattern.op != "app" or len(pattern.args) != 2 or pattern.args[0] not in variables:
        return False
    return pattern.args[1].op == "bound" and pattern.args[1].value[0] == 0


def is_matchable(term: Term) -> bool:
    return term.op in ("app", "field", "floor", "ceil", "sqrt", "log", "exp", "pow", *BIG_OPERATORS)


def closed_parts(term: Term) -> Iterator[Term]:
    """The largest proper subterms that need no binder, looking through polynomial structure."""
    for arg in term.args:
        if arg.loose or (arg.op in ("add", "mul") and term.op in ("add", "mul", "le", "eq")):
            yield from closed_parts(arg)
        elif arg.op != "num":
            yield arg


def choose_triggers(formulas: Sequence[Term], variables: Sequence[Term]) -> list[tuple[Term, ...]]:
    """Patterns whose matches give all the variables: the smallest single ones, else one group."""
    names = {var.value for var in variables}
    candidates = {
        part: names & part.free
        for formula in formulas
        for part in subterms(formula)
        if is_matchable(part) and not part.loose and head(part) not in variables
        if (found := match(part, part, variables)) and len(found) == len(names & part.free)
    }
    whole = [part for part, covered in candidates.items() if covered == names]
    smallest = [p for p in whole if not any(q is not p and mentions(p, q) for q in whole)]
    if smallest:
        return [(part,) for part in smallest]
    group: list[Term] = []
    missing = set(names)
    while missing and candidates:
        best = max(candidates, key=lambda p: (len(candidates[p] & missing), -p.height))
        if not candidates[best] & missing:
            break
        group.append(best)
        missing -= candidates[best]
    return [tuple(group)] if group else []
