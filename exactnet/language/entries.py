"""What claims and proof files say, as kernel terms. The terms are as written, not normalized."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..kernel.terms import Term, bind, make, node

if TYPE_CHECKING:
    from .scope import Scope


class Place(NamedTuple):
    file: str
    line: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Claim:
    variables: tuple[Term, ...]
    hypotheses: tuple[Term, ...]
    conclusion: Term

    @cached_property
    def statement(self) -> Term:
        body = self.conclusion
        if self.hypotheses:
            body = node("implies", make("and", self.hypotheses), body)
        return bind("forall", self.variables, body)

    @cached_property
    def negation(self) -> Term:
        body = make("and", [*self.hypotheses, node("not", self.conclusion)])
        return bind("exists", self.variables, body)


class Expression(NamedTuple):
    """A term of any sort, with what is given about its variables."""

    variables: tuple[Term, ...]
    hypotheses: tuple[Term, ...]
    term: Term


@dataclass(eq=False)
class Fact:
    """A named statement: taken for granted, or to be checked."""

    name: str
    kind: str  # "rule" or "axiom" in the prelude, "user" for any other axiom, "theorem", "refute"
    claim: Claim
    place: Place
    source: str = ""
    rewrite: bool = False  # `automatic rewrite`: the search replaces its left side by its right
    triggers: tuple[Term, ...] = ()  # `automatic on ...`: the search uses it where these all occur
    read_steps: Callable[[], tuple[Step, ...]] = field(default=tuple, repr=False)
    note: str = ""
    text: str = field(default="", repr=False)  # the whole entry, as written
    scope: Scope | None = field(default=None, repr=False)  # what its proof may use
    cited: list[Fact] = field(default_factory=list, repr=False)  # filled when `steps` is read

    @property
    def goal(self) -> Term:
        """What the entry asserts: its statement, or for `refute` the negation."""
        return self.claim.negation if self.kind == "refute" else self.claim.statement

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Read late: most runs need only the statements of the library."""
        return self.read_steps()


class Hint(NamedTuple):
    """A fact to use, with values (or None) for its leading `forall` variables."""

    formula: Term  # a Fact's statement, or the formula of a labelled step or hypothesis
    values: tuple[Term | None, ...] = ()


class Reasons(NamedTuple):
    """What follows `by`."""

    hints: tuple[Hint, ...] = ()
    unfold: tuple[Term, ...] = ()  # defined constants
    only: bool = False  # set aside the hypotheses and earlier steps that are not named


class Block(NamedTuple):
    """A proof of a goal.

    `variables` stand for the goal's leading `forall` variables, and the premise that follows them
    is assumed. What the steps leave of the goal is closed by search, with the reasons.
    """

    variables: tuple[Term, ...]
    steps: tuple[Step, ...]
    reasons: Reasons


class Have(NamedTuple):
    place: Place
    formula: Term
    proof: Block


class Obtain(NamedTuple):
    """`proof` shows that such values exist; afterwards the new variables name them."""

    place: Place
    variables: tuple[Term, ...]
    formula: Term
    proof: Block


class Take(NamedTuple):
    """Witnesses for the goal's leading `exists` variables."""

    place: Place
    values: tuple[Term, ...]


class Case(NamedTuple):
    """`proof` shows the goal under the condition; afterwards the condition is known to fail."""

    place: Place
    condition: Term
    proof: Block


class Induction(NamedTuple):
    """First in its block. Afterwards `hypothesis` is known, under the label `ih`.

    It says that the block's whole statement holds, for all values of the other variables,
    wherever `variable` is smaller than it is now and at least `start`. The hypotheses must imply
    `variable >= start`, and `start` must not mention the block's variables.
    """

    place: Place
    variable: Term
    start: Term
    hypothesis: Term


class Use(NamedTuple):
    """Reasons for all that is left of the block."""

    place: Place
    reasons: Reasons


Step = Have | Obtain | Take | Case | Induction | Use
