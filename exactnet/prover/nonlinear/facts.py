"""Comparisons with zero whose kernel proofs are built only if a refutation needs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from math import prod

from ...kernel.arithmetic import comparison, contradict, square, trichotomy
from ...kernel.normal import normal
from ...kernel.polynomials import Polynomial, polynomial, spell
from ...kernel.rules import Theorem, assume, congruence, discharge, propagate
from ...kernel.terms import ZERO, Term, make, node, replace
from ..logic import absurdity, law
from .algebra import NOUGHT, Number, constant, is_number, minus, plus, scaled, times

OPERATORS = {">=": "ge", ">": "gt", "==": "eq", "!=": "ne"}


# A polynomial as a sum: for each product of premises, its multiplier.
Parts = dict[tuple[Theorem, ...], Polynomial]
MAX_INLINED = 12  # parts of a product of facts, past which the factors get steps of their own


class Fact:
    """`p relation 0`. `prove` takes the fact, and gives a theorem of its formula.

    A fact that is a mere sum of others can also `unfold`, and then needs no step of its own.
    """

    def __init__(
        self,
        p: Polynomial,
        relation: str,
        prove: Callable[[Fact], Theorem],
        unfold: Callable[[], Parts] | None = None,
    ) -> None:
        self.p, self.relation, self.strict = p, relation, relation == ">"
        self._prove, self._unfold = prove, unfold
        self._theorem: Theorem | None = None
        self._unfolded: Parts | None = None

    def __repr__(self) -> str:
        return f"{spell(self.p)} {self.relation} 0"

    @property
    def formula(self) -> Term:
        return normal(node(OPERATORS[self.relation], spell(self.p), ZERO))

    @property
    def theorem(self) -> Theorem:
        if self._theorem is None:
            self._theorem = self._prove(self)
        return self._theorem

    def folded(self) -> Parts:
        """p by its own theorem: the kernel scales a comparison, and may round it."""
        if is_number(self.p) and not self.is_false:
            return {(): self.p} if self.p else {}
        found = comparison(self.theorem.conclusion)
        if found is None:
            raise Absurd(self.theorem)
        monomial = next(m for m in self.p if m)
        scale = self.p[monomial] / found[0][monomial]
        lost = self.p.get((), NOUGHT) - scale * found[0].get((), NOUGHT)
        parts: Parts = {(self.theorem,): constant(scale), (): constant(lost)}
        return {premises: part for premises, part in parts.items() if part}

    def unfolded(self) -> Parts:
        if self._unfolded is None:
            plain = self._unfold is None or self._theorem is not None or is_number(self.p)
            self._unfolded = self.folded() if plain or self._unfold is None else self._unfold()
        return self._unfolded

    @property
    def is_false(self) -> bool:
        if not is_number(self.p):
            return False
        value = self.p.get((), NOUGHT)
        holds = {">=": value >= 0, ">": value > 0, "==": value == 0, "!=": value != 0}
        return not holds[self.relation]

    def denial(self) -> Fact:
        """The opposite, as a supposition."""
        if self.relation in ("==", "!="):
            return supposed(self.p, "!=" if self.relation == "==" else "==")
        return supposed(scaled(-1, self.p), ">=" if self.strict else ">")


class Absurd(Exception):
    """Leaves a derivation early, because `false` is already proved."""

    def __init__(self, theorem: Theorem) -> None:
        self.theorem = theorem


# A multiplier, which is a positive number unless some factor is an equation, and the factors.
Summand = tuple[Polynomial | Number, Sequence[Fact]]
Change = tuple[Polynomial, Polynomial, Fact]


def is_strict(summands: Sequence[Summand]) -> bool:
    return any(all(fact.strict for fact in facts) for _, facts in summands)


def supposed(p: Polynomial, relation: str) -> Fact:
    return Fact(p, relation, lambda fact: assume(fact.formula))


def read(theorem: Theorem) -> Fact | None:
    formula = theorem.conclusion
    found: tuple[Polynomial, str] | None = comparison(formula)
    if found is None and formula.op == "not" and (denied := comparison(formula.args[0])):
        found = denied[0], "!="
    return None if found is None else Fact(*found, lambda _: theorem)


def contradiction(summands: Sequence[Summand], shifts: Sequence[Fact] = ()) -> Theorem:
    """`false`, from summands that add up to something negative."""
    try:
        parts = _parts(summands)
    except Absurd as absurd:
        return absurd.theorem
    steps = [(spell(multiplier), list(premises)) for premises, multiplier in parts.items()]
    return contradict(steps, [shift.theorem for shift in shifts])


def _parts(summands: Sequence[Summand]) -> Parts:
    result: Parts = {}
    for multiplier, factors in summands:
        options = [factor.unfolded() for factor in factors]
        if len(options) > 1 and prod(map(len, options)) > MAX_INLINED:
            options = [
                f.folded() if len(o) > 1 else o for f, o in zip(factors, options, strict=True)
            ]
        parts: Parts = {(): _multiplier(multiplier)}
        for option in options:
            previous, parts = parts, {}
            for (premises, one), (more, other) in product(previous.items(), option.items()):
                parts[premises + more] = plus(parts.get(premises + more, {}), times(one, other))
        for premises, one in parts.items():
            result[premises] = plus(result[premises], one) if premises in result else one
    return {premises: multiplier for premises, multiplier in result.items() if multiplier}


def _multiplier(multiplier: Polynomial | Number) -> Polynomial:
    return multiplier if isinstance(multiplier, dict) else constant(multiplier)


def by_refuting(
    p: Polynomial,
    relation: str,
    refute: Callable[[Fact], Theorem],
    unfold: Callable[[], Parts] | None = None,
) -> Fact:
    """The fact whose denial `refute` turns into `false`."""

    def prove(fact: Fact) -> Theorem:
        if is_number(p) and not fact.is_false:
            return propagate(fact.formula, [])
        denial = fact.denial()
        return discharge(denial.theorem.conclusion, refute(denial))

    return Fact(p, relation, prove, unfold)


def derived(
    p: Polynomial, relation: str, summands: Sequence[Summand], shifts: Sequence[Fact] = ()
) -> Fact:
    """The fact about p, if p is the sum, or for an inequality plainly no less."""

    def unfold() -> Parts:
        slack = p.get((), NOUGHT)
        for multiplier, factors in summands:
            ends = [q.get((), NOUGHT) for q in (_multiplier(multiplier), *[f.p for f in factors])]
            slack -= prod(ends)
        return _parts([*summands, (slack, [])])

    def prove_equation(_: Fact) -> Theorem:
        if (
            len(summands) == 1
            and len(summands[0][1]) == 1
            and is_number(_multiplier(summands[0][0]))
        ):
            return summands[0][1][0].theorem
        above, below = derived(p, ">=", summands), derived(scaled(-1, p), ">=", negated(summands))
        return equation(above, below).theorem

    if relation == "==":
        return Fact(p, relation, prove_equation, unfold)
    return by_refuting(
        p,
        relation,
        lambda no: contradiction([*summands, (1, [no])], shifts),
        None if shifts else unfold,
    )


def equation(above: Fact, below: Fact) -> Fact:
    """p == 0, from p >= 0 and -p >= 0."""
    return implied(above.p, "==", lambda: [trichotomy(spell(above.p))], [above, below])


def implied(
    p: Polynomial, relation: str, laws: Callable[[], list[Theorem]], facts: Sequence[Fact] = ()
) -> Fact:
    """A fact that follows by logic alone."""
    return Fact(
        p, relation, lambda fact: propagate(fact.formula, [*laws(), *[f.theorem for f in facts]])
    )


def by_law(
    p: Polynomial, relation: str, name: str, values: Sequence[Polynomial], *guards: Fact
) -> Fact:
    """A conclusion of a law of the prelude. The guards are its hypotheses, exactly."""
    return implied(p, relation, lambda: [law(name, *map(spell, values))], guards)


def total(*summands: Summand) -> Fact:
    """The sum itself, with the strongest relation that it plainly has."""
    p: Polynomial = {}
    relation = "=="
    for multiplier, factors in summands:
        scale = _multiplier(multiplier)
        p = plus(p, times(scale, *[factor.p for factor in factors]))
        if scale and all(factor.relation != "==" for factor in factors):
            strict = relation == ">" or all(factor.strict for factor in factors)
            relation = ">" if strict else ">="
    return derived(p, relation, summands)


def multiplied(*factors: Fact) -> Fact:
    return factors[0] if len(factors) == 1 else total((1, factors))


def weakened(fact: Fact) -> Fact:
    return fact if fact.relation == ">=" else derived(fact.p, ">=", [(1, [fact])])


def nonzero(p: Polynomial, sign: Fact) -> Fact:
    """p != 0, from p > 0 or -p > 0."""
    scale = -1 if sign.p == p else 1
    return by_refuting(p, "!=", lambda zero: contradiction([(1, [sign]), (scale, [zero])]))


def strengthened(fact: Fact, unequal: Fact) -> Fact:
    """p > 0, from p >= 0 and p != 0."""
    return implied(fact.p, ">", lambda: [trichotomy(spell(fact.p))], [fact, unequal])


def squared(p: Polynomial) -> Fact:
    return Fact(times(p, p), ">=", lambda _: square(spell(p)))


def cancelled(p: Polynomial, factor: Fact, fact: Fact) -> Fact:
    """From factor > 0 and a fact about p*factor, the same about p."""
    if fact.relation == "==":
        above, below = weakened(fact), derived(scaled(-1, fact.p), ">=", [(-1, [fact])])
        return equation(cancelled(p, factor, above), cancelled(scaled(-1, p), factor, below))
    return by_refuting(p, fact.relation, lambda no: contradiction([(1, [fact]), (1, [no, factor])]))


def compare_squares(a: Fact, b: Fact, relation: str, because: list[Summand]) -> Fact:
    """a - b, for nonnegative a and b, where a^2 - b^2 is the sum."""
    if relation == "==":
        return equation(
            compare_squares(a, b, ">=", because), compare_squares(b, a, ">=", negated(because))
        )
    return by_refuting(
        minus(a.p, b.p),
        relation,
        lambda no: contradiction([*because, (1, [no, no]), (2, [no, a])]),
    )


def number_fact(x: Number) -> Fact:
    return derived(constant(x), ">" if x else ">=", [])


def restated(fact: Fact, p: Polynomial, equations: Sequence[Summand]) -> Fact:
    """The same about p, where fact.p - p is the sum of these multiples of equations."""
    if not equations:
        return fact
    if fact.relation == "!=":
        return by_refuting(
            p,
            "!=",
            lambda zero: absurdity(
                derived(fact.p, "==", [(1, [zero]), *equations]).theorem, fact.theorem
            ),
        )
    return derived(p, fact.relation, [(1, [fact]), *negated(equations)])


def negated(equations: Sequence[Summand]) -> list[Summand]:
    return [(scaled(-1, _multiplier(m)), facts) for m, facts in equations]


def multiples(factor: Polynomial, summands: list[Summand]) -> list[Summand]:
    return [(times(factor, _multiplier(m)), facts) for m, facts in summands]


def congruent(op: str, before: Sequence[Polynomial], changes: Sequence[Change]) -> Fact:
    """`op(before) - op(after) == 0`. Each change is (old, new, the equation between them)."""
    old = make(op, [spell(p) for p in before])
    steps = [(spell(a), spell(b), fact) for a, b, fact in changes]
    new = replace(old, {a: b for a, b, _ in steps})
    return Fact(
        minus(polynomial(normal(old)), polynomial(normal(new))),
        "==",
        lambda _: congruence(old, [[(a, b, fact.theorem) for a, b, fact in steps]]),
    )


def applied(op: str, old: Polynomial, new: Polynomial, because: Sequence[Summand]) -> Fact:
    """`op(old) - op(new) == 0`, where old - new is the sum."""
    return congruent(op, [old], [(old, new, derived(minus(old, new), "==", because))])


def deferred(p: Polynomial, relation: str, build: Callable[[], Fact]) -> Fact:
    """A fact about just this p, whose very derivation is put off."""
    built = cache(build)
    return Fact(p, relation, lambda _: built().theorem, lambda: built().unfolded())


TRIVIAL = derived({}, ">=", [])
