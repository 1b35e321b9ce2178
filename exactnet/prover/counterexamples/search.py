"""A search for a counterexample that can be run in slices, between attempts at a proof."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ...evaluation.reals import hastily
from ...kernel.errors import Error, LimitError
from ...language import Claim, show, show_given
from ..clock import attempt, remaining
from ..verdict import Verdict, assignment
from .explorer import Explorer
from .problem import Point, Problem
from .samples import Genes
from .shrinking import Shrinker
from .witness import Witness

EPISODE_SECONDS, SHRINKING_SECONDS = 0.5, 1.5
DOUBTS = 6  # candidates that evaluation cannot settle, and that are put to the prover

Prover = Callable[[Claim], Verdict | None]


class Search:
    """`guide` is a form of the claim that is cheaper to evaluate. Only `claim` is believed."""

    def __init__(self, claim: Claim, prover: Prover | None = None, guide: Claim | None = None):
        self.claim, self.prover, self.guide = claim, prover, guide
        self.problem = Problem(claim)
        self.explorer = Explorer(self.problem if guide is None else Problem(guide))
        self._episodes = self.explorer.episodes()
        self._held: set[int] = set()
        self._unchecked: list[Genes] = []
        self._instance = False
        self._rejected: set[frozenset[object]] = set()
        self._doubts = 0
        self.exhausted = self.holds_outright = False
        self.limit: LimitError | None = None

    @property
    def instances(self) -> int:
        """How many different instances of the hypotheses the claim was seen to hold at."""
        return len(self._held)

    @property
    def met_limits(self) -> bool:
        """Whether some candidate was too large to evaluate."""
        return self.problem.met_limits

    def has_instance(self) -> bool:
        """Whether values are known that meet the hypotheses exactly."""
        while self._unchecked and not self._instance:
            with suppress(Error):
                self._instance = Witness(self.problem, self._unchecked.pop()).meets_hypotheses()
        return self._instance

    def find_instance(self, seconds: float) -> None:
        end = remaining() - seconds
        while not self.has_instance() and not self.exhausted and remaining() > end:
            self.run(seconds, episodes=1)

    def run(self, seconds: float, episodes: int | None = None) -> Verdict | None:
        if not self.problem.claim.variables:
            is_new, self.exhausted = not self.exhausted, True
            self._unchecked += [{}] * is_new
            return self.confirmed({}, seconds) if is_new else None
        end = min(remaining(), 1e9) - seconds
        for episode in islice(self._episodes, episodes):
            candidate = None
            with attempt(min(EPISODE_SECONDS, seconds)), hastily(), suppress(Error):
                candidate = next(filter(self._is_candidate, episode), None)
            if candidate is not None and (found := self._refined(candidate.genes)) is not None:
                return found
            if remaining() <= end:
                break
        return None

    def _is_candidate(self, point: Point) -> bool:
        if point.met < self.problem.hypotheses and point.miss is not None:
            return False
        key = frozenset(point.genes.items())
        if point.miss is not None:
            self._held.add(hash(key))
        if len(self._held) < 4 and len(self._unchecked) < 4:
            self._unchecked.append(point.genes)
        return point.miss is None and key not in self._rejected

    def _refined(self, genes: Genes) -> Verdict | None:
        shrinker = Shrinker(self.explorer.problem, genes)
        with attempt(min(SHRINKING_SECONDS, remaining() / 3)), hastily(), suppress(Error):
            shrinker.run()
        for candidate in (shrinker.genes, genes):
            key = frozenset(candidate.items())
            if key not in self._rejected:
                self._rejected.add(key)
                if (found := self.confirmed(candidate, remaining() / 2)) is not None:
                    return found
        return None

    def confirmed(self, genes: Genes, seconds: float) -> Verdict | None:
        with suppress(Error), attempt(seconds):
            witness = Witness(self.problem, genes)
            try:
                found = self._refuted if witness.refutes() else None
                self.holds_outright = found is None and not witness.values
            except Error as error:
                self.limit = error if isinstance(error, LimitError) else None
                found = self._denied(witness) if witness.values else None
            if found is not None:
                named, sides = witness.explained()
                return replace(found, witness=named, sides=sides)
        return None

    @cached_property
    def _refuted(self) -> Verdict:
        return Verdict("refuted", show(self.claim.conclusion), show_given(self.claim))

    def _denied(self, witness: Witness) -> Verdict | None:
        """Where evaluation is too long or ranges over infinitely many values, prove the failure."""
        self._doubts += 1
        if self.prover is None or self._doubts > DOUBTS:
            self.exhausted = self._doubts > 4 * DOUBTS
            return None
        if self.guide is not None:
            witness.foresee(self.guide)
        proved = self.prover(witness.denial())
        if proved is None:
            return None
        note = "the kernel proved that the claim fails at this witness"
        return replace(
            self._refuted, assumptions=proved.assumptions, proof=proved.proof, notes=(note,)
        )

    def nearest(self) -> str:
        """The instance at which the claim came nearest to failing."""
        best = self.explorer.best
        if best is None or best.met < self.problem.hypotheses:
            return ""
        with suppress(Error):
            named, sides = Witness(self.problem, best.genes).explained(failing=False)
            where = " and ".join([f"{term} is {value}" for term, value in sides])
            return f"{where} at {assignment(named)}" if where and named else ""
        return ""


def refute(claim: Claim, seconds: float) -> Verdict | None:
    """A counterexample that evaluation confirms, if one is found in time."""
    with attempt(seconds), suppress(Error):
        return Search(claim).run(seconds)
    return None
