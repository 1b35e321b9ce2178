"""The facts of one case, kept in a canonical form as equations and signs become known."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any

from ...kernel.errors import LimitError
from ...kernel.polynomials import Monomial, Polynomial
from ...kernel.rules import Theorem
from ...kernel.sorts import INT
from ...kernel.terms import Term
from ..clock import tick
from .algebra import (
    INTERPRETED,
    NOUGHT,
    arguments,
    atoms,
    divide,
    is_integral,
    is_number,
    minus,
    nested_atoms,
    scaled,
    single,
    times,
)
from .constants import enclosure
from .facts import (
    Fact,
    Summand,
    congruent,
    contradiction,
    derived,
    equation,
    is_strict,
    multiples,
    nonzero,
    restated,
    strengthened,
)
from .keys import key_of, rounded, strength
from .signs import Signs
from .work import Meter

COARSE_BITS = 16  # of the first bounds on a constant, well within the tolerance of HiGHS
MAX_PASSES = 60  # of rewriting one polynomial


class Kind(Enum):
    GOAL = 0
    GIVEN = 1
    LEMMA = 2  # true of the functions, whatever the unknowns are


class Refuted(Exception):
    """The facts of a context contradict each other."""

    def __init__(self, theorem: Theorem) -> None:
        self.theorem = theorem


Examiner = Callable[["Context", Term], None]
Shortcut = Callable[["Context", Term], Fact | None]


class Context(Signs):
    """`examine` is called on each atom, to rewrite it or to add what is known of it.

    Before the atom's arguments are simplified, `shortcut` may give an equation that rewrites it.
    """

    def __init__(self, meter: Meter, examine: Examiner, shortcut: Shortcut) -> None:
        super().__init__(meter)
        self._examine, self._shortcut = examine, shortcut
        self.cases = 0  # how many suppositions deep this is
        self.entries: dict[Any, tuple[Fact, Kind]] = {}
        self.rules: dict[Term, Fact] = {}  # an equation that is solved for the atom
        self.relations: dict[Term, tuple[Monomial, Fact]] = {}  # as sqrt(x)^2 - x, and its pivot
        self.denominators: dict[tuple[str, Monomial], int] = {}  # exp(m/d) is the only exp of m
        self.examined: dict[Term, None] = {}  # the atoms with simplified arguments, as written
        self._seen: dict[Term, None] = {}
        self._stale = False  # whether a rule came after a fact that it would change
        self._unpropagated = False

    def of_kind(self, *kinds: Kind) -> list[Fact]:
        return [fact for fact, kind in self.entries.values() if kind in kinds]

    def live_atoms(self) -> list[Term]:
        """Those of the goals first."""
        facts = self.of_kind(Kind.GOAL) + self.of_kind(Kind.GIVEN)
        return nested_atoms([fact.p for fact in facts])

    def definitions(self, polynomials: list[Polynomial]) -> list[Fact]:
        """The relations of the atoms that occur in these."""
        found = [self.relations[x][1] for x in nested_atoms(polynomials) if x in self.relations]
        return [fact for fact in found if not any(atom in self.rules for atom in atoms(fact.p))]

    def show(self, p: Polynomial, strict: bool = False, depth: int = 1) -> Fact | None:
        self.propagate()
        return (len(p) > 1 and self._recalled(p, strict)) or super().show(p, strict, depth)

    def _recalled(self, p: Polynomial, strict: bool) -> Fact | None:
        """From a fact that differs from p by a constant."""
        fact, _ = self.entries.get(key_of(p, ">="), (None, None))
        if fact is None:
            return None
        monomial = next(m for m in p if m)
        scale = p[monomial] / fact.p[monomial]
        slack = p.get((), NOUGHT) - scale * fact.p.get((), NOUGHT)
        enough = slack > 0 or (slack == 0 and (fact.strict or not strict))
        return derived(p, ">" if strict else ">=", [(scale, [fact])]) if enough else None

    def holds(self, p: Polynomial, strict: bool = False, depth: int = 1) -> Fact | None:
        """`show`, for a polynomial that may not be simplified."""
        simple, equations = self.reduce(p)
        found = self.show(simple, strict, depth)
        if found is None or not equations:
            return found
        return derived(p, found.relation, [(1, [found]), *equations])

    def unequal(self, p: Polynomial, depth: int = 1) -> Fact | None:
        """`p != 0`."""
        entry = None if is_number(p) else self.entries.get(key_of(p, "!="))
        if entry is not None:
            return Fact(p, "!=", lambda _: entry[0].theorem)
        found = self.sign(p, True, depth)
        return found and nonzero(p, found[1])

    # Rewriting

    def rewrite(self, atom: Term, fact: Fact) -> None:
        self.rules[atom] = fact
        self.inverses.pop(atom, None)
        self._stale = True

    def relate(self, atom: Term, pivot: Monomial, fact: Fact) -> None:
        self._stale |= atom not in self.relations
        self.relations[atom] = pivot, fact

    def reconsider(self, atom: Term) -> None:
        self._seen.pop(atom, None)
        self._stale = True

    def reduce(self, p: Polynomial, fully: bool = False) -> tuple[Polynomial, list[Summand]]:
        """The simple form of p, and the equations that add up to p minus it.

        Only `fully` is x/(x + 1) made 1 - 1/(x + 1), which is canonical but hides its sign.
        """
        equations: list[Summand] = []
        for _ in range(MAX_PASSES):
            before = len(equations)
            for atom in atoms(p):
                if atom not in self._seen:
                    self._look_at(atom)
                if atom in self.rules:
                    pivot: Monomial = (atom,)
                    fact = self.rules[atom]
                elif atom in self.relations:
                    pivot, fact = self.relations[atom]
                    if atom.op == "inv" and len(fact.p) > 2 and not fully:
                        continue
                else:
                    continue
                whole, p = divide(p, fact.p, pivot)
                if whole:
                    equations.append((whole, [fact]))
            if len(equations) == before:
                return p, equations
        raise LimitError("an expression takes too many steps to simplify")

    def simple(self, p: Polynomial) -> Polynomial:
        return self.reduce(p)[0]

    def vanishes(self, p: Polynomial) -> list[Summand] | None:
        """Equations that add up to p, if it is zero once its denominators are cleared."""
        p, equations = self.reduce(p)
        numerator, pulled, lost = self.together(p)
        rest, more = self.reduce(numerator)
        return None if rest else equations + lost + multiples(times(*map(single, pulled)), more)

    def _look_at(self, atom: Term) -> None:
        self._seen[atom] = None
        if atom.op not in INTERPRETED or atom in self.rules:
            return
        tick()
        if (rule := self._shortcut(self, atom)) is not None:
            self.rewrite(atom, rule)
            return
        changes = []
        for old in arguments(atom):
            new, equations = self.reduce(old, fully=atom.op == "exp")
            changes.append((old, new, derived(minus(old, new), "==", equations)))
        if any(old != new for old, new, _ in changes):
            self.rewrite(atom, congruent(atom.op, arguments(atom), changes))
            return
        self.examined[atom] = None
        if not atom.free and self.bound(atom, 1) is None:
            self.enclose(atom, COARSE_BITS)
        self._examine(self, atom)

    def enclose(self, atom: Term, bits: int) -> None:
        for side, value, fact in enclosure(atom, bits):
            self._unpropagated |= self.state((atom,), side, value, [(1, [fact])])

    # Adding facts

    def extend(self, facts: Iterable[tuple[Fact, Kind]]) -> None:
        """Simple facts go first, since they tell how the functions in the others split."""
        for fact, kind in sorted(facts, key=lambda entry: _depth(entry[0])):
            if kind is Kind.GOAL or not self._is_lemma(fact):
                self.add(fact, kind)
        self.settle()

    def _is_lemma(self, fact: Fact) -> bool:
        """Whether it only repeats what is known of its functions, as abs(x) >= x does."""
        if fact.relation != ">=" or not _depth(fact)[0] or self.simple(fact.p) != fact.p:
            return False
        _, kind = self.entries.get(key_of(fact.p, ">="), (None, None))
        return kind is Kind.LEMMA and self._recalled(fact.p, False) is not None

    def settle(self, again: bool = False) -> None:
        """Bring all facts up to date with the rules; `again` also looks at each atom anew."""
        for _ in range(4):
            if again:
                self.propagate()
                self._seen = {}
            elif not self._stale:
                break
            self._stale = False
            count = len(self.rules)
            for key, (fact, kind) in list(self.entries.items()):
                p, equations = self.reduce(fact.p)
                if equations and self.entries.get(key, (None,))[0] is fact:
                    del self.entries[key]
                    self.facts = [other for other in self.facts if other is not fact]
                    self.add(restated(fact, p, equations), kind)
            again = any(atom.op not in INTERPRETED for atom in list(self.rules)[count:])
        self.propagate()

    def add(self, fact: Fact, kind: Kind = Kind.LEMMA) -> None:
        p, equations = self.reduce(fact.p)
        fact = rounded(restated(fact, p, equations))
        if fact.is_false:
            raise Refuted(fact.theorem)
        if is_number(fact.p):
            return
        key = key_of(fact.p, fact.relation)
        if key in self.entries:
            old, old_kind = self.entries[key]
            kind = min(kind, old_kind, key=lambda some: some.value)
            if strength(fact) <= strength(old):
                self.entries[key] = old, kind
                return
            self.facts = [other for other in self.facts if other is not old]
        if fact.relation == "==" and self._eliminate(fact, kind):
            return
        if kind is Kind.LEMMA and self._is_idle(fact):
            self.entries.pop(key, None)
            return
        self.entries[key] = fact, kind
        if fact.relation != "!=":
            self._note(fact)
        if kind is not Kind.LEMMA and fact.relation == ">=":
            self._sharpen(fact, kind)

    def _is_idle(self, lemma: Fact) -> bool:
        """Whether the bounds on the atoms say as much."""
        if sum(map(len, lemma.p)) == 1 or lemma.relation == "==":
            return False
        found = self.lower(lemma.p)
        plain = found is not None and found[0] >= 0
        return plain and bool(found and (found[0] or not lemma.strict or is_strict(found[1])))

    def _note(self, fact: Fact) -> None:
        monomials = [monomial for monomial in fact.p if monomial]
        if len(monomials) > 1 or len(monomials[0]) > 1:
            self.facts.append(fact)
            self.failed = {}
            self._unpropagated = True
        if len(monomials) == 1:
            [monomial] = monomials
            for sign in (1, -1) if fact.relation == "==" else (1,):
                c = sign * fact.p[monomial]
                value = -sign * fact.p.get((), NOUGHT) / abs(c)
                if self.state(monomial, 1 if c > 0 else -1, value, [(sign / abs(c), [fact])]):
                    self._unpropagated = True
                    self._compare_bounds(monomial)

    def _compare_bounds(self, monomial: Monomial) -> None:
        low, high = self.stated.get((monomial, 1)), self.stated.get((monomial, -1))
        if low is None or high is None or low.value + high.value < 0:
            return
        if low.value + high.value > 0 or low.fact.strict or high.fact.strict:
            raise Refuted(contradiction([(1, [low.fact]), (1, [high.fact])]))
        if len(monomial) == 1 and monomial[0] not in self.rules:
            self.add(equation(low.fact, high.fact), Kind.GIVEN)

    def _sharpen(self, fact: Fact, kind: Kind) -> None:
        """With p >= 0, p <= 0 makes an equation."""
        opposite = self._recalled(scaled(-1, fact.p), False)
        if opposite is not None:
            self.add(equation(fact, opposite), kind)

    def _eliminate(self, fact: Fact, kind: Kind) -> bool:
        """Solve an equation for an atom, unless that forgets that the atom is an integer."""
        if kind is Kind.LEMMA:
            return False
        p, options = fact.p, []
        inner = nested_atoms([arg for atom in atoms(p) for arg in arguments(atom)])
        for monomial, c in p.items():
            if len(monomial) != 1 or len([m for m in p if monomial[0] in m]) > 1:
                continue
            [atom] = monomial
            if atom in inner or (atom.op in INTERPRETED and atom.op not in _ROUNDING):
                continue
            if atom.sort != INT or is_integral(scaled(1 / c, p)):
                rivals = len([m for m, k in p.items() if m and k * c > 0])
                bounded = self.bound(atom, 1) is not None
                options.append(
                    ((atom.op in _ROUNDING, rivals > 1, bounded, -atom.height, atom.key), atom)
                )
        if not options:
            return False
        atom = min(options)[1]
        for key, (lemma, old_kind) in self.entries.items():
            if old_kind is Kind.LEMMA and atom.op in _ROUNDING and atom in atoms(lemma.p):
                self.entries[key] = lemma, Kind.GIVEN  # without the atom, it is no longer a truism
        self.rewrite(atom, fact)
        self._seen = {x: None for x in self._seen if not atom.free <= x.free}
        return True

    def propagate(self) -> None:
        if self._unpropagated:
            self._unpropagated = False
            for turn in range(4):
                news = [self.narrow(fact, improve=turn < 2) for fact in self.facts]
                if not any(news):
                    break

    def tidy(self) -> None:
        """Notice bounds that cross or meet, and disequalities whose side is known."""
        for monomial, side in list(self.stated):
            if side == 1 and not any(atom in self.rules for atom in monomial):
                self._compare_bounds(monomial)
        for key, (fact, kind) in list(self.entries.items()):
            if fact.relation == "!=" and (found := self.sign(fact.p, depth=0)):
                del self.entries[key]
                self.add(strengthened(found[1], fact), kind)
        self.settle()

    def keep(self, is_wanted: Callable[[Fact, Kind], bool]) -> None:
        self.entries = {key: entry for key, entry in self.entries.items() if is_wanted(*entry)}
        kept = {fact for fact, _ in self.entries.values()}
        self.facts = [fact for fact in self.facts if fact in kept]

    def forget_parts(self) -> None:
        """Drop the lemmas on atoms that came up only while others were being split."""
        live = set(self.live_atoms())
        dead = {x for x in self._seen if x.free and x.op in _SPLITTING and x not in live}
        self.keep(lambda fact, _: dead.isdisjoint(atoms(fact.p)))
        self._seen = {x: None for x in self._seen if x not in dead or x in self.rules}


_SPLITTING = ("inv", "sqrt", "exp", "log")
_ROUNDING = ("floor", "ceil")


def _depth(fact: Fact) -> tuple[int, bool]:
    heights = [atom.height for atom in atoms(fact.p) if atom.op in INTERPRETED]
    return max(heights, default=0), fact.relation != "=="
