"""The answer to a claim, for people and for programs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, Protocol

from flint import fmpq

from ..kernel.theory import Assumption

# Only a query is "evaluated": its value is exact, but has no certificate.
Status = Literal["proved", "evaluated", "refuted", "error", "unknown"]
EXIT_CODES = {"proved": 0, "evaluated": 0, "refuted": 1, "error": 2, "unknown": 3}
FLAGGED = {"user": "a user's axiom", "geometry": "a geometric computation"}

_LATEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{"\\": r"\backslash ", "^": r"\hat{\ }", "~": r"\sim ", " ": r"\ "},
    **{"<": r"\lt ", ">": r"\gt "},
}


class Proof(Protocol):
    @property
    def certificate(self) -> dict[str, Any]: ...


@dataclass(frozen=True, repr=False)
class Verdict:
    status: Status
    claim: str
    given: str = ""
    assumptions: tuple[Assumption, ...] = ()
    witness: dict[str, Any] | None = None
    sides: tuple[tuple[str, str], ...] = ()  # parts of the claim, and their values at the witness
    proof: Proof | None = field(default=None, compare=False)
    goal: str = ""  # what is left open
    instances: int = 0  # of the hypotheses, at which the claim held
    nearest: str = ""
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    @property
    def certificate(self) -> dict[str, Any] | None:
        """Of the claim if it is proved, of its negation if that is how it was refuted."""
        return None if self.proof is None else self.proof.certificate

    @property
    def axioms(self) -> list[str]:
        return sorted({name for name, kind in self.assumptions if kind != "rule"})

    def _flagged(self) -> list[Assumption]:
        return sorted([found for found in self.assumptions if found.kind in FLAGGED])

    def to_json(self) -> dict[str, Any]:
        data = {
            "status": self.status,
            "claim": self.claim,
            "given": self.given,
            "axioms": self.axioms,
        }
        extras = {
            "assumed": [found._asdict() for found in self._flagged()],
            "sides": [{"term": term, "value": value} for term, value in self.sides],
            "goal": self.goal,
            "nearest": self.nearest,
            "notes": list(self.notes),
        }
        witness = {} if self.witness is None else {"witness": plain(self.witness)}
        instances = {"instances": self.instances} if self.status == "unknown" else {}
        return data | witness | instances | {key: item for key, item in extras.items() if item}

    def _rows(self) -> list[tuple[str, str]]:
        rows = [
            (self.status, self.claim),
            ("given", self.given),
            ("witness", assignment(self.witness or {})),
            *[("where", f"{term} is {value}") for term, value in self.sides],
            ("axioms", ", ".join(self.axioms)),
            *[("rests on", f"{FLAGGED[kind]}: {name}") for name, kind in self._flagged()],
            ("left to show", self.goal),
            ("instances that held", str(self.instances) if self.status == "unknown" else ""),
            ("nearest", self.nearest),
            *[("note", note) for note in self.notes],
        ]
        return [row for row in rows if row[1]]

    def __str__(self) -> str:
        return "\n  ".join([f"{label}: {text}" for label, text in self._rows()])

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        rows = [
            rf"\textbf{{{label}}} & \mathtt{{{''.join([_LATEX.get(c, c) for c in text])}}}"
            for label, text in self._rows()
        ]
        return r"$\begin{array}{rl} " + r" \\ ".join(rows) + r" \end{array}$"


def plain(value: Any) -> Any:
    """A witness as JSON: exact numbers become strings, but an architecture keeps its sizes."""
    if isinstance(value, Mapping):
        return {
            k: list(v) if k == "architecture" and _sizes(v) else plain(v) for k, v in value.items()
        }
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, bool | str):
        return value
    if isinstance(value, int | Fraction):  # Python's own str refuses long integers
        return str(fmpq(value.numerator, value.denominator))
    return str(value).replace("**", "^").replace("E", "exp(1)")


def _sizes(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(type(size) is int for size in value)


def assignment(witness: Mapping[str, Any]) -> str:
    return ", ".join([f"{name} = {written(value)}" for name, value in witness.items()])


def written(value: Any) -> str:
    """A value as the claim language has it."""
    if isinstance(value, Mapping) and "layers" in value:
        return f"layers({', '.join([f'dense{_tuple(layer)}' for layer in value['layers']])})"
    if isinstance(value, Mapping) and "architecture" in value:
        return f"shape{_tuple(value['architecture'])}"
    if isinstance(value, Mapping):
        return f"({assignment(value)})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    text = plain(value)
    head = text.rstrip("0")
    is_round = len(text) - len(head) > 9 and head.lstrip("-") in ("1", "1/1")
    return f"{head}0^{len(text) - len(head)}" if is_round else str(text)


def _tuple(values: Any) -> str:
    return f"({', '.join(map(written, values))})"
