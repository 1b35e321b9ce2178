"""What checking found."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..kernel.theory import Assumption
from ..language import Claim, Entry, Fact, Place, show, show_given
from ..prover.certificates import GRANTED, Certified, axiom_names
from ..prover.lemmas import ACCEPTED, scope_of


@dataclass
class Finding:
    """The plain data that a search sends back. Only a replay makes it a proof."""

    # proved, refuted, unknown, error or crash; defined or assumed for entries that are no theorem
    status: str
    message: str = ""
    record: dict[str, Any] | None = None  # a kernel proof of the entry
    uses: list[str] = field(default_factory=list)  # the facts that show a body to be defined
    geometric: bool = False
    witness: dict[str, Any] | None = None
    counterexample: str = ""  # the witness and both sides, for people
    step: dict[str, Any] | None = None  # where the proof stopped: place, goal, maybe a witness
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0


@dataclass(eq=False)
class Result:
    name: str
    place: Place
    finding: Finding
    entry: Entry | None = None  # None for a file that cannot be read
    fact: Fact | None = None
    requested: bool = True  # else it was checked because another result needs it
    trusted: list[str] = field(default_factory=list)  # used but not checked

    @property
    def status(self) -> str:
        return self.finding.status

    @property
    def expected(self) -> str:
        kind = self.fact.kind if self.fact else self.entry.kind if self.entry else "theorem"
        outcomes = {"theorem": "proved", "refute": "refuted", "user": "assumed", "axiom": "assumed"}
        return outcomes.get(kind, "defined")

    @property
    def ok(self) -> bool:
        return self.status == self.expected

    @property
    def source(self) -> str:
        return self.fact.source if self.fact else ""

    @property
    def statement(self) -> str:
        return statement_text(self.fact.claim) if self.fact else ""

    @property
    def certified(self) -> Certified | None:
        if self.entry in ACCEPTED and self.fact and self.ok and self.finding.record:
            return Certified(ACCEPTED[self.entry], scope_of(self.fact))
        return None

    @property
    def assumptions(self) -> frozenset[Assumption]:
        if self.finding.geometric:
            return frozenset([Assumption(self.name, "geometry")])
        return self.certified.assumptions if self.certified else frozenset()

    @property
    def axioms(self) -> list[str]:
        return axiom_names(self.assumptions)

    @property
    def axioms_text(self) -> str:
        flags = {"axiom": "", "user": " (USER'S AXIOM)", "geometry": " (geometric computation)"}
        listed = [name + flags[kind] for name, kind in sorted(self.assumptions) if kind != "rule"]
        return ", ".join(listed) or "none"

    def to_json(self) -> dict[str, Any]:
        finding = self.finding
        data = {
            "name": self.name,
            "source": self.source,
            "status": self.status,
            "expected": self.expected,
            "axioms": self.axioms,
            "given": show_given(self.fact.claim) if self.fact else "",
            "claim": show(self.fact.claim.conclusion) if self.fact else "",
            "file": self.place.file,
            "line": self.place.line,
            "seconds": round(finding.seconds, 3),
        }
        granted = [x._asdict() for x in sorted(self.assumptions) if x.kind in GRANTED]
        details = {
            "assumed": granted,
            "message": finding.message,
            "step": finding.step,
            "notes": finding.notes,
            "trusted": self.trusted,
        }
        witness = {} if finding.witness is None else {"witness": finding.witness}
        return data | witness | {key: value for key, value in details.items() if value}


@dataclass
class Run:
    """True only if every entry has its stated outcome."""

    entries: list[Result]  # definitions and axioms too
    seconds: float
    replay_seconds: float  # the kernel's part
    cached: int  # how many proofs came from the cache

    def __bool__(self) -> bool:
        return all(result.ok for result in self.entries)

    @property
    def results(self) -> list[Result]:
        """The theorems that were asked for, and whatever failed."""
        return [
            result
            for result in self.entries
            if not result.ok or (result.requested and result.status in ("proved", "refuted"))
        ]


def statement_text(claim: Claim) -> str:
    given = show_given(claim)
    return show(claim.conclusion) + (f"  for {given}" if given else "")


def paper_order(result: Result) -> tuple[object, ...]:
    """A paper numbers its results through, whatever their kind."""
    numbered = re.match(r"[A-Za-z]+ ([0-9]+)", result.source)
    parts = re.split("([0-9]+)", result.source)
    natural = [part.zfill(9) if part.isdigit() else part for part in parts]
    return not numbered, int(numbered[1]) if numbered else 0, natural
