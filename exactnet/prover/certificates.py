"""Self-contained certificates: making one from a theorem, and verifying one without search."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from ..kernel.definedness import definition_conditions
from ..kernel.errors import Error, LimitError, Refusal
from ..kernel.normal import normal
from ..kernel.rules import Theorem
from ..kernel.terms import TRUE, Term
from ..kernel.theory import Assumption, Theory, read_terms
from ..kernel.work import Budget
from ..language import (
    Claim,
    Entry,
    Scope,
    is_built_in,
    layout,
    parse_claim,
    prelude,
    read_source,
    show,
    show_given,
    standard,
)
from ..language.scope import FACT
from ..language.syntax import clean, masked
from .encoding import encode_term

if TYPE_CHECKING:
    from .lemmas import Lemma

FORMAT = 1
MAX_DEFINITIONS = 5_000

BUILT_IN = ("rule", "axiom")
GRANTED = ("user", "geometry")  # what `verify` cannot vouch for
_DEFINING = ("define", "let", "structure", "sort")
_WORD = r"[0-9][eE][-+]?[0-9]+|[^\W\d](?:[^\W¹²³ʲᵈᵏᵐ⁰-ⁿ]|')*"  # without superscripts
_CONTENT = ("format", "given", "claim", "definitions", "assumptions", "lemmas", "proof")


@dataclass(frozen=True)
class Certified:
    lemma: Lemma
    scope: Scope
    text: tuple[str, str] | None = None  # the hypotheses and the claim as they were typed

    @property
    def assumptions(self) -> frozenset[Assumption]:
        return self.lemma.assumptions

    @property
    def axioms(self) -> list[str]:
        return axiom_names(self.assumptions)

    @cached_property
    def certificate(self) -> dict[str, Any]:
        given, claim = self.text or _texts(self.lemma.claim)
        beneath = self.lemma.beneath
        assumptions = [_assumption(lemma) for lemma in beneath if lemma.proof is None]
        texts = [given, claim, *[x.get(key, "") for x in assumptions for key in ("given", "claim")]]
        content = {
            "format": FORMAT,
            "given": given,
            "claim": claim,
            "definitions": _definitions(texts, self.scope),
            "assumptions": assumptions,
            "lemmas": [
                {"name": x.name, "statement": encode_term(x.claim.statement), "proof": x.proof}
                for x in beneath
                if x.proof is not None
            ],
            "proof": self.lemma.proof,
        }
        return content | {"checksum": checksum(content)}


def certify(
    claim: Claim, theorem: Theorem, scope: Scope | None = None, text: tuple[str, str] | None = None
) -> Certified:
    """Have the kernel replay the theorem, and the proofs of all that it uses."""
    from .lemmas import record_of, replay  # with the search, which `verify` never loads

    scope = standard() if scope is None else scope
    return Certified(replay(claim, record_of(theorem, scope), scope).lemma("claim"), scope, text)


def axiom_names(assumptions: frozenset[Assumption]) -> list[str]:
    """A rule only says what a primitive means, and is not listed."""
    return sorted({name for name, kind in assumptions if kind != "rule"})


def checksum(certificate: dict[str, Any]) -> str:
    """Shows up an edit that happens to leave a valid proof. Soundness does not rest on it."""
    content = [certificate.get(key) for key in _CONTENT]
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _texts(claim: Claim) -> tuple[str, str]:
    return show_given(claim), show(claim.conclusion)


def _assumption(lemma: Lemma) -> dict[str, Any]:
    """What a reader must grant is kept as text, so that what is shown is what is used."""
    label = {"name": lemma.name, "kind": lemma.kind}
    if lemma.kind in BUILT_IN:
        return label | {"statement": encode_term(lemma.claim.statement)}
    return label | dict(zip(("given", "claim"), _texts(lemma.claim), strict=True))


def _definitions(texts: Sequence[str], scope: Scope) -> list[str]:
    """The source of each of the user's definitions that the texts name, directly or not."""
    built_in = set(standard().entries())
    wanted = _words(" \n".join(texts))
    found = []
    for entry in reversed(scope.entries()):
        if entry.kind in _DEFINING and entry.name in wanted and entry not in built_in:
            wanted |= _words(entry.text)
            found.append(entry.text[: len(masked(entry.text).rstrip())].strip())
    return found[::-1]


def _words(text: str) -> set[str]:
    return set(re.findall(_WORD, masked(clean(text))))


class Verified(NamedTuple):
    claim: Claim
    assumptions: frozenset[Assumption]
    granted: list[tuple[Assumption, Claim]]  # users' axioms and geometric facts
    definitions: list[str]
    redefined: list[str]  # built-in names to which the certificate gives another meaning
    unchecked: list[str]  # definitions whose bodies have side conditions, which `check` shows


def verify(certificate: Any) -> Verified:
    """Replay a certificate with the kernel alone, or raise Error."""
    try:
        return _verify(certificate)
    except RecursionError:
        raise Refusal("the certificate is nested too deeply") from None


def _verify(certificate: Any) -> Verified:
    match certificate:
        case {"format": version} if type(version) is not int or version != FORMAT:
            raise Error(f"this release reads certificates of format {FORMAT} only")
        case {
            "format": _,
            "given": str(given),
            "claim": str(text),
            "definitions": list(definitions),
            "assumptions": list(assumptions),
            "lemmas": list(lemmas),
            "proof": proof,
        }:
            scope, entries = _read_definitions(definitions)
        case _:
            raise Error(f"this is not a certificate, which has the fields {', '.join(_CONTENT)}")
    claim, budget = _read_claim(text, given, scope), Budget()
    texts, theory, granted = [given, text], Theory(), []
    for item in assumptions:
        match item:
            case {"kind": "rule" | "axiom", "name": str(name), "statement": list(table)}:
                statement = budget.run(_read_statement, table)
                theory.assume(statement, _built_in(name, statement))
            case {"kind": kind, "name": str(name), "given": str(), "claim": str()} if (
                kind in GRANTED
            ):
                granted.append(
                    (Assumption(name, kind), _read_claim(item["claim"], item["given"], scope))
                )
                theory.assume(granted[-1][1].statement, granted[-1][0])
                texts += [item["given"], item["claim"]]
            case _:
                raise Refusal("an assumption is malformed")
    for item in lemmas:
        match item:
            case {"name": str(name), "statement": list(table), "proof": steps}:
                try:
                    theory.prove(budget.run(_read_statement, table), steps)
                except Refusal as refusal:
                    raise Refusal(f"lemma {name}: {refusal}") from None
            case _:
                raise Refusal("a lemma is malformed")
    beneath = theory.prove(claim.statement, proof)
    if certificate.get("checksum") != checksum(certificate):
        raise Refusal("the certificate was edited: its checksum does not match")
    names = [entry.name for entry in entries]
    names += re.findall(r"(?<![\w'])let\s+([\w']+)", masked(clean("\n".join(texts))))
    redefined = sorted(filter(is_built_in, set(names)))
    unchecked = [entry.name for entry in entries if budget.run(_has_conditions, entry)]
    used = [x for x in granted if x[0] in beneath]
    return Verified(claim, beneath, used, definitions, redefined, unchecked)


def _read_claim(text: str, given: str, scope: Scope) -> Claim:
    """A name can hide another, so the claim as it will be shown must mean the same."""
    claim = parse_claim(text, given, scope)
    shown = _texts(claim)
    if shown != (given, text):
        again = parse_claim(shown[1], shown[0], scope)
        if normal(again.statement) is not normal(claim.statement):
            raise Refusal("one name stands for two things, so the claim cannot be shown truly")
    return claim


def _has_conditions(entry: Entry) -> bool:
    try:
        found = definition_conditions(entry.value.term) if entry.kind == "define" else []
        return any(normal(condition.formula()) is not TRUE for condition in found)
    except LimitError:
        return True


def _read_definitions(sources: list[Any]) -> tuple[Scope, list[Entry]]:
    if len(sources) > MAX_DEFINITIONS:
        raise Error(f"a certificate has at most {MAX_DEFINITIONS:,} definitions")
    scope, entries = standard(), []
    for number, source in enumerate(sources, 1):
        name = f"definition {number}"
        pieces = layout.entries(clean(source), name) if isinstance(source, str) else []
        if len(pieces) != 1 or pieces[0].keyword not in _DEFINING:
            raise Refusal(f"{name} is not one definition")
        module = read_source(source, name, scope)
        scope = module.scope
        entries += module.entries
    return scope, entries


def _read_statement(table: list[Any]) -> Term:
    if not table:
        raise Refusal("a statement is empty")
    return read_terms(table)[-1]


def _built_in(name: str, statement: Term) -> Assumption:
    """The rule or axiom with this statement. The name only says where to look first."""
    entries = prelude().entries(FACT)
    for entry in sorted(entries, key=lambda entry: entry.name != name):
        if entry.kind in BUILT_IN and normal(entry.value.goal) is normal(statement):
            return Assumption(entry.name, entry.kind)
    raise Refusal(f"the assumption {name} is not the statement of any built-in rule or axiom")
