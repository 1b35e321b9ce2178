"""Certificates as self-contained Coq files."""

import re
from typing import Any

from ...kernel.errors import Error, LimitError
from ...kernel.normal import normal
from ...kernel.terms import Term
from ...kernel.theory import read_terms, replay
from ...language import prelude
from ...language.scope import FACT
from ...prover.certificates import Verified, verify
from .document import Document, has_literal_power
from .preamble import library
from .steps import Replay
from .syntax import Code, comment


def to_coq(*certificates: Any) -> str:
    """The text of a Coq file that proves each certificate's claim again."""
    return Export(*certificates).text()


class Export:
    """One file, with a theorem for each certificate."""

    def __init__(self, *certificates: Any) -> None:
        self._document = Document()
        self._replay = Replay(self._document)
        self._claims: list[tuple[str, str, str]] = []  # a comment, a statement and its proof
        self._rules: dict[Term, Code] = {}
        for certificate in certificates:
            self.add(certificate)

    @property
    def assumed(self) -> list[str]:
        """The file's hypotheses: what Coq is given without proof."""
        return self._document.assumed

    def add(self, certificate: Any) -> None:
        verified = verify(certificate)
        try:
            self._add(certificate, verified)
        except RecursionError:
            raise LimitError("the certificate is nested too deeply for the export to Coq") from None

    def _add(self, certificate: Any, verified: Verified) -> None:
        document, accepted = self._document, {}
        for assumption, claim in verified.granted:
            label = f"the {'axiom' if assumption.kind == 'user' else 'geometric fact'}"
            name = document.assume(f"{label} {assumption.name}", claim.statement)
            accepted[normal(claim.statement)] = self._normalized(claim.statement, Code(name))
        built_in = {name for name, kind in verified.assumptions if kind in ("rule", "axiom")}
        for entry in prelude().entries(FACT):
            if entry.name in built_in:
                accepted[normal(entry.value.goal)] = self.rule(entry.name, entry.value.goal)
        for lemma in certificate["lemmas"]:
            statement, theorem = read_terms(lemma["statement"])[-1], replay(lemma["proof"])
            if theorem.hypotheses <= accepted.keys():  # or else the claim does not use it
                proof = self._replay.closed(statement, theorem, accepted)
                accepted.setdefault(normal(statement), self._normalized(statement, proof))
        statement = verified.claim.statement
        proof = self._replay.closed(statement, replay(certificate["proof"]), accepted)
        tactic = f"{'rewrite pow_is_power. ' * has_literal_power(statement)}exact {proof}."
        lines = [f"{key}: {certificate[key]}" for key in ("given", "claim") if certificate[key]]
        lines += [
            f"WARNING: here {x} does not have its built-in meaning" for x in verified.redefined
        ]
        text = document.readable(statement, powers=True).text
        self._claims.append((comment(*lines), _merged(text), tactic))

    def rule(self, name: str, statement: Term) -> Code:
        """A built-in rule or axiom: proved if our library has a script for it, or else assumed."""
        document = self._document
        if statement not in self._rules:
            if f"prove_{name}" in library():
                label, text = f"rule_{name}", document.readable(statement).text
                document.add(f"Lemma {label} : {text}.\nProof. prove_{name}. Qed.")
            else:
                label = document.assume(f"the built-in fact {name}", statement)
            self._rules[statement] = self._normalized(statement, Code(label))
        return self._rules[statement]

    def _normalized(self, statement: Term, proof: Code) -> Code:
        proof = self._replay.normalizer.forward(statement, proof)
        rest = f": {self._document.show(normal(statement))} := {proof.text}"
        return self._document.once("fact", rest)

    @property
    def theorems(self) -> list[str]:
        count = len(self._claims)
        return ["claim"] if count == 1 else [f"claim_{at + 1}" for at in range(count)]

    def text(self) -> str:
        if not self._claims:
            raise Error("there is no certificate to export")
        document, names, several = self._document, self.theorems, len(self._claims) > 1
        theorems = [
            f"{note}\nTheorem {name} :\n  {statement}.\nProof. {tactic} Qed."
            for name, (note, statement, tactic) in zip(names, self._claims, strict=True)
        ]
        checks = f"Definition claims := ({', '.join(names)}).\n" * several
        return f"{document.text(*theorems)}\n\n{checks}Print Assumptions claim{'s' * several}.\n"


def _merged(statement: str) -> str:
    """The leading quantifiers as one, on a line of their own."""
    binders = []
    while found := re.match(r"forall ([^,]*), ", statement):
        binders.append(f"({found[1]})")
        statement = statement[found.end() :]
    return f"forall {' '.join(binders)},\n  {statement}" if binders else statement
