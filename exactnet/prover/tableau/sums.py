"""Facts that relate the sums, products and maxima on a branch to each other and to their terms."""

from collections.abc import Iterable, Mapping

from ...kernel.arithmetic import comparison
from ...kernel.errors import Refusal
from ...kernel.normal import normal
from ...kernel.polynomials import polynomial, spell
from ...kernel.rules import Theorem, assume
from ...kernel.sorts import INT
from ...kernel.terms import ONE, ZERO, Term, apply, bind, make, node, number
from ..logic import generalized, law, new_variable
from .context import Context, Simplified
from .matching import match, solve
from .ranges import INDEX, at_most, in_range, index_arguments, plus, reindexed, split, summed
from .rulebook import premises_and_conclusion

Terms = Mapping[Term, int]  # with their ages


def termwise(
    context: Context, function: Term, lo: Term, hi: Term, relation: str, effort: int
) -> Theorem | None:
    """That a sum is zero, or nonnegative, because each of its terms is."""
    key = (normal(function), lo, hi, relation)
    if (found := context.recall(key)) is not None:
        return found.theorem
    with context.ranging() as (index, leave):
        body = normal(apply(function, index))
        context.learn(assume(in_range(index, lo, hi)), context.state.reach + 1)
        each = context.holds(normal(node(relation, body, ZERO)), effort)
        if each is None:
            return None
        try:
            total = summed(index, body, lo, hi, relation, leave(each))
        except Refusal:  # the summand's normal form changed on binding the index
            return None
    context.remembered[key] = Simplified(total.conclusion, total)
    return total


def _minus(function: Term, constant: Term) -> Term:
    return bind("lambda", [INDEX], node("sub", apply(function, INDEX), constant))


def lower_bounds(context: Context, term: Term) -> list[Theorem]:
    """A sum of nonnegative terms is nonnegative; of positive integers, at least their count."""
    function, lo, hi = term.args
    sign = termwise(context, function, lo, hi, "ge", 0)
    if sign is None:
        return []
    count = termwise(context, _minus(function, ONE), lo, hi, "ge", 0) if term.sort == INT else None
    return [sign] if count is None else [sign, count]


def align(context: Context, terms: Terms) -> Term | bool:
    """Cut ranges with a common body into common pieces. Gives a condition if order is in doubt."""
    groups: dict[tuple[str, Term], dict[Term, int]] = {}
    for term, age in terms.items():
        if term.op in ("sum", "prod") and age <= context.state.reach:
            groups.setdefault((term.op, _centred(term).term.args[0]), {})[term] = age
    for group in groups.values():
        age = min(group.values())
        singles = _own_indices(
            next(iter(group)), [t for t in terms if terms[t] <= context.state.reach]
        )
        if len(group) < 2 and not singles:
            continue
        if len({term.args[0] for term in group}) > 1:
            shifted = [_centred(term) for term in group]
            for theorem in [
                s.theorem
                for s in shifted
                if s.theorem and context.once("shift", s.theorem.conclusion)
            ]:
                context.learn(theorem, age)
                return True
            group, singles = {s.term: age for s in shifted}, []
        outcome = _cut(context, list(group), singles, age)
        if outcome is not False:
            return outcome
    return False


def _centred(term: Term) -> Simplified:
    """The same sum, shifted so that the greatest index in its body is the plain one."""
    arguments = index_arguments(normal(apply(term.args[0], INDEX)), INDEX)
    roots = [solve(argument, INDEX) for argument in arguments]
    offset = min([root.value for root in roots if root is not None and root.op == "num"], default=0)
    if term.op == "sum" and offset:
        shifted = reindexed(term, number(offset), False)
        if shifted.term.op == "sum":
            return shifted
    return Simplified(term)


def _own_indices(term: Term, others: Iterable[Term]) -> list[Term]:
    """The indices at which a summand that is a single call occurs by itself."""
    body = normal(apply(term.args[0], INDEX))
    found = [match(body, other, [INDEX]) for other in others] if body.op == "app" else []
    return [binding[INDEX] for binding in found if binding]


def _cut(context: Context, group: list[Term], singles: list[Term], age: int) -> Term | bool:
    points = list(dict.fromkeys([end for t in group for end in (plus(t.args[1], -1), t.args[2])]))
    for term in group:
        lo, hi = plus(term.args[1], -1), term.args[2]
        if ("cut", term) in context.state.done:
            continue
        inner = [point for point in points if point is not lo and point is not hi]
        inside = [at for at in singles if context.holds(in_range(at, *term.args[1:]))]
        inner += [end for at in inside for end in (plus(at, -1), at) if end not in (lo, hi)]
        doubt = None
        for point in inner:
            outside = [context.holds(at_most(*pair)) for pair in ((point, lo), (hi, point))]
            pieces = split(context, term, point)
            if pieces.theorem is not None and (not any(outside) or _first(point, lo, hi, outside)):
                context.once("cut", term)
                context.learn(pieces.theorem, age)
                return True
            if not any(outside) and pieces.doubts:
                doubt = pieces.doubts[0].condition if doubt is None else doubt
        if doubt is not None and doubt.args and context.once("order", doubt):
            return doubt
    return False


def _first(point: Term, lo: Term, hi: Term, outside: list[Theorem | None]) -> bool:
    """Of two ends that are equal but spelt differently, every range comes to use the same one."""
    return point.key < (lo if outside[0] else hi).key


def bound_by_terms(context: Context, terms: Terms) -> bool:
    """A sum of nonnegative terms is at least its first, its last, and any that occurs by itself."""
    learnt = False
    for term, age in terms.items():
        if term.op != "sum" or age > context.state.reach or not context.once("terms", term):
            continue
        function, lo, hi = term.args
        if context.holds(normal(node("ge", term, ZERO))) is None:
            continue
        body = normal(apply(function, INDEX))
        atoms = [atom for monomial in polynomial(body) for atom in monomial if atom.op != "var"]
        found = [match(atom, other, [INDEX]) for atom in atoms for other in terms]
        for point in dict.fromkeys([lo, hi, *[b[INDEX] for b in found if b]]):
            bound = _bound_by_term(context, term, point)
            if bound is not None:
                context.learn(bound, age + 2)
                learnt = True
    return learnt


def _bound_by_term(context: Context, term: Term, point: Term) -> Theorem | None:
    function, lo, hi = term.args
    if (inside := context.holds(in_range(point, lo, hi))) is None:
        return None
    before, after = (lo, plus(point, -1)), (plus(point, 1), hi)
    signs = [termwise(context, function, *ends, "ge", 0) for ends in (before, after)]
    cuts = [
        law("sum_split", function, lo, before[1], hi),
        law("sum_split", function, point, point, hi),
    ]
    goal = normal(node("ge", term, apply(function, point)))
    return context.linearly(goal, [inside, *cuts, *filter(None, signs)])


def sum_universals(context: Context, terms: Terms) -> bool:
    """Add up a `forall` comparison over the range of each sum whose body it speaks of."""
    learnt = False
    sums = [t for t, age in terms.items() if t.op == "sum" and age <= context.state.reach]
    for universal in list(context.state.universals.values()) if sums else []:
        if [var.sort for var in universal.variables] != [INT]:
            continue
        body = normal(apply(make("lambda", universal.theorem.conclusion.args, ("", INT)), INDEX))
        _, conclusion = premises_and_conclusion(body)
        for part in conclusion.args if conclusion.op == "and" else [conclusion]:
            if (found := comparison(part)) is None:
                continue
            function = bind("lambda", [INDEX], spell(found[0]))
            for term in sums:
                _, lo, hi = term.args
                atoms = {a for m in polynomial(normal(node("sum", function, lo, hi))) for a in m}
                if term in atoms and context.once("summed", function, lo, hi):
                    relation = "eq" if found[1] == "==" else "ge"
                    if (total := termwise(context, function, lo, hi, relation, 0)) is not None:
                        context.learn(total, terms[term] + 1)
                        learnt = True
    return learnt


def compare_termwise(context: Context, literal: Term, age: int, effort: int) -> bool:
    """Contradict a comparison of sums by showing the opposite for each index of a common range."""
    unequal = literal.op == "not" and literal.args[0].op == "eq"
    found = comparison(literal.args[0] if unequal else literal)
    if found is None or found[1] == "==" and not unequal:
        return False
    sums = list(dict.fromkeys([a for m in found[0] for a in m if a.op == "sum"]))
    for _, lo, hi in dict.fromkeys([term.args for term in sums]):
        if not context.once("termwise", literal, lo, hi):
            continue
        summands, rest, trims = [], {}, []
        for monomial, coefficient in found[0].items():
            term = next((atom for atom in monomial if _covers(context, atom, lo, hi)), None)
            if term is None:
                rest[monomial] = -coefficient
                continue
            others = list(monomial)
            others.remove(term)
            summands.append(node("mul", number(-coefficient), apply(term.args[0], INDEX), *others))
            trims.append(term)
        function = bind("lambda", [INDEX], make("add", summands))
        for share in _shares(spell(rest), lo, hi):
            total = termwise(
                context,
                _minus(function, node("neg", share)),
                lo,
                hi,
                "eq" if unequal else "ge",
                effort,
            )
            if total is not None:
                context.learn(total, age)
                return True
    return False


def _covers(context: Context, atom: Term, lo: Term, hi: Term) -> bool:
    return atom.op == "sum" and all(
        context.holds(at_most(*pair)) for pair in ((atom.args[1], lo), (hi, atom.args[2]))
    )


def _shares(rest: Term, lo: Term, hi: Term) -> list[Term]:
    """What each index might be given of the part of a comparison that is not a sum."""
    count = normal(node("sub", hi, plus(lo, -1)))
    shares = [ZERO]
    for (atom, *more), slope in [(m, c) for m, c in polynomial(count).items() if m][:1]:
        if not more:
            share = {}
            for monomial, coefficient in polynomial(rest).items():
                if atom in monomial:
                    at = monomial.index(atom)
                    share[monomial[:at] + monomial[at + 1 :]] = coefficient / slope
            shares.insert(0, spell(share))
    return list(dict.fromkeys(shares))


def bound_largest(context: Context, terms: Terms) -> bool:
    """Name where each maximum is attained, and bound it below at all such places."""
    maxima = {
        t: age for t, age in terms.items() if t.op == "largest" and age <= context.state.reach
    }
    learnt = False
    for term, age in maxima.items():
        if context.once("largest", term):
            index = new_variable("k", INT)
            context.learn(law("largest_attained", *term.args), age)
            context.learn(generalized([index], law("largest_bound", *term.args, index)), age)
            for end in term.args[1:]:
                context.learn(law("largest_bound", *term.args, end), age + 1)
            learnt = True
    return learnt
