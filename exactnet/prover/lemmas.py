"""Results that the kernel has accepted, and the library's theorems proved on demand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..kernel.errors import Error, Refusal
from ..kernel.normal import normal
from ..kernel.rules import Theorem
from ..kernel.terms import Term
from ..kernel.theory import Assumption, Theory
from ..language import Claim, Entry, Fact, Scope
from ..language.scope import FACT
from . import cache
from .encoding import bottom_up, encode
from .search import Stuck, establish


class Unproved(Error):
    """A proof uses a theorem whose own proof does not go through."""


@dataclass(frozen=True, eq=False)
class Lemma:
    """A claim that is assumed, or that the kernel derived from the lemmas it uses."""

    name: str
    kind: str  # "theorem", or the kind of an Assumption
    claim: Claim
    assumptions: frozenset[Assumption]
    proof: Any = None
    uses: tuple[Lemma, ...] = ()

    @cached_property
    def beneath(self) -> list[Lemma]:
        """All that it rests on, each after what that uses."""
        found: dict[Lemma, None] = {}
        for lemma in bottom_up(self, lambda lemma: lemma.uses, found):
            found[lemma] = None
        return list(found)[:-1]


class Derivation(NamedTuple):
    """The kernel's word that a claim holds if these entries do."""

    claim: Claim
    proof: Any
    uses: tuple[Entry, ...]

    def lemma(self, name: str) -> Lemma:
        uses = tuple(map(lemma_of, self.uses))
        assumptions = frozenset().union(*[used.assumptions for used in uses])
        return Lemma(name, "theorem", self.claim, assumptions, self.proof, uses)


ACCEPTED: dict[Entry, Lemma] = {}


def assumed(name: str, kind: str, claim: Claim) -> Lemma:
    return Lemma(name, kind, claim, frozenset([Assumption(name, kind)]))


def asserted(fact: Fact) -> Claim:
    """What is to be proved of an entry: for `refute`, the negation."""
    return Claim((), (), fact.goal) if fact.kind == "refute" else fact.claim


def scope_of(fact: Fact) -> Scope:
    if fact.scope is None:
        raise ValueError(f"{fact.name} was not read from a proof file")
    return fact.scope


def lemma_of(entry: Entry) -> Lemma:
    """The entry as accepted, after proving whatever it needs that is not yet."""
    derivations: dict[Entry, Derivation] = {}

    def needs(entry: Entry) -> Sequence[Entry]:
        if entry.kind == "theorem":
            derivations[entry] = _derive(entry)
            return derivations[entry].uses
        return ()

    for ready in bottom_up(entry, needs, ACCEPTED):
        if ready in derivations:
            ACCEPTED[ready] = derivations[ready].lemma(ready.name)
        else:
            ACCEPTED[ready] = assumed(ready.name, ready.value.kind, ready.value.claim)
    return ACCEPTED[entry]


def _derive(entry: Entry) -> Derivation:
    found = recall(entry, cache.load(cache_key(entry)))
    if found is None:
        try:
            record = search(entry.value)
        except Stuck:
            raise Unproved(
                f"{entry.place}: the proof of {entry.name} does not go through"
            ) from None
        found = replay(asserted(entry.value), record, scope_of(entry.value))
        cache.store(cache_key(entry), record)
    return found


def search(fact: Fact) -> dict[str, Any]:
    """A record of the fact's proof, or Stuck."""
    steps, scope = fact.steps, scope_of(fact)
    return record_of(establish(asserted(fact), steps, scope), scope)


def record_of(theorem: Theorem, scope: Scope) -> dict[str, Any]:
    """Plain data: a proof, and the names of the facts that it uses."""
    return {"uses": names_used(theorem.hypotheses, scope), "proof": encode(theorem)}


def names_used(hypotheses: frozenset[Term], scope: Scope) -> list[str]:
    """A fact that was never read cannot have been used, and stays unread."""
    read = scope.facts(read_only=True)
    return sorted({fact.name for fact in read if normal(fact.goal) in hypotheses})


def replay(claim: Claim, record: Any, scope: Scope) -> Derivation:
    """The kernel decides whether the record proves the claim, and which entries it really uses."""
    match record:
        case {"uses": list(names), "proof": proof}:
            offered = [entry for entry in scope.entries(FACT) if entry.name in names]
        case _:
            raise Refusal("a record needs a proof and the names that it uses")
    used = used_statements(claim.statement, proof, [entry.value.goal for entry in offered])
    return Derivation(claim, proof, tuple(offered[position] for position in used))


def used_statements(statement: Term, proof: Any, offered: Iterable[Term]) -> list[int]:
    theory = Theory()
    for position, formula in enumerate(offered):
        theory.assume(formula, Assumption(str(position), "offered"))
    return sorted(int(used.name) for used in theory.prove(statement, proof))


def cache_key(entry: Entry) -> str:
    """An edited proof is searched again, though the old one may still replay."""
    return f"{entry.value.goal.key}\n{entry.text.strip()}"


def recall(entry: Entry, record: Any) -> Derivation | None:
    """A cached record, if it still proves the entry."""
    try:
        return replay(asserted(entry.value), record, scope_of(entry.value))
    except (Error, RecursionError):
        return None
