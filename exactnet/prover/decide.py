"""From a claim to its verdict: attempts at a proof take turns with the search for a witness."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from ..kernel.definedness import Condition
from ..kernel.errors import Error, LimitError
from ..kernel.terms import FALSE, make, node
from ..language import Claim, Scope, parse_claim, show, show_given, standard
from ..language.entries import Step
from ..language.symbolic import as_text
from . import side_conditions
from .backstop import hard_limit
from .certificates import certify
from .clock import OutOfTime, attempt, remaining, time_limit
from .closed_forms import simplified
from .counterexamples.search import Search
from .lemmas import Unproved
from .search import DIRECT_SECONDS, Stuck, establish, follows, inductions
from .verdict import Verdict

REPORT_SHARE = 0.03  # of the time, kept to describe an `unknown`
FIRST_SECONDS = 0.4  # for a proof, before any real search for a counterexample
NO_INSTANCE = "no instance of the hypotheses was found, so the claim may hold vacuously"


def prove(claim: Any, given: Any = "", timeout: float = 10, scope: Scope | None = None) -> Verdict:
    """Decide a claim. Both it and the hypotheses are text in the claim language, or sympy."""
    return decide(parse_claim(*as_text(claim, given), scope), timeout, scope)


def decide(
    claim: Claim, timeout: float = 10, scope: Scope | None = None, steps: Sequence[Step] = ()
) -> Verdict:
    """Raises Error if a term is undefined somewhere, or the hypotheses contradict each other."""
    decision = Decision(claim, standard() if scope is None else scope, tuple(steps))
    with suppress(OutOfTime), hard_limit(timeout):
        decision.run()
    return decision.result()


class Decision:
    def __init__(self, claim: Claim, scope: Scope, steps: tuple[Step, ...]) -> None:
        self.claim, self.scope, self.steps = claim, scope, steps
        self.verdict: Verdict | None = None
        self.stuck: Stuck | None = None
        self.limit: LimitError | None = None
        self.notes: dict[str, None] = {}
        self.searches: list[Search] = []
        self.nearest = ""
        self.was_cut_short = False

    def run(self) -> None:
        self.seconds = remaining()
        self.searches.append(Search(self.claim, self._instance_proof))
        with attempt(self.seconds * (1 - REPORT_SHARE)):
            for move in self._moves():
                if (verdict := move()) is not None:
                    self.verdict = verdict
                    break
        if self.verdict is None:
            self._check_consistency(1)
            self.nearest = self.searches[0].nearest()
        elif self.verdict.status == "refuted":
            self._check_definedness(0.1)
        elif self.claim.hypotheses:
            self._check_vacuity()

    def _moves(self) -> Iterator[Callable[[], Verdict | None]]:
        """Cheap things first. The shares are of the whole time."""
        share = self.seconds / 10
        direct = min(2 * share, DIRECT_SECONDS)
        yield lambda: self.searches[0].run(2 * share if self._is_closed else share / 4, episodes=1)
        yield lambda: self._proof(self.claim, 1, min(share, FIRST_SECONDS), self.steps)
        yield lambda: self.searches[0].run(min(share / 20, 0.05), episodes=4)
        yield lambda: self._check_definedness(0.02)
        yield lambda: self._look(min(share / 10, 0.1))
        if self.was_cut_short:  # a long direct search is a sign that induction is wanted
            for steps in () if self.steps else inductions(self.claim):
                yield partial(self._by_induction, steps, min(share, DIRECT_SECONDS))
            yield lambda: self._proof(self.claim, 1, direct, self.steps)
        yield lambda: self._proof(self.claim, 2, direct, self.steps)
        yield lambda: self._check_consistency(2)
        yield self._add_guided_search
        yield lambda: self._look(min(share / 2, 1))
        yield lambda: self._check_definedness(min(share / 5, 0.5))
        yield lambda: self._proof(self.claim, 3, remaining() * 0.7, self.steps)
        yield lambda: self._look(remaining() / 4)
        yield self._negation
        yield lambda: self._look(remaining())

    @property
    def _is_closed(self) -> bool:
        return not self.searches[0].problem.claim.variables

    def _look(self, seconds: float) -> Verdict | None:
        for search in reversed(self.searches):
            found = None if search.exhausted else search.run(seconds / len(self.searches))
            if found is not None:
                return found
        return None

    def _proof(
        self, claim: Claim, effort: int, seconds: float, steps: tuple[Step, ...] = ()
    ) -> Verdict | None:
        stuck = None
        try:
            with time_limit(seconds):
                theorem = establish(claim, steps, self.scope, effort)
            certified = certify(claim, theorem, self.scope)
        except Stuck as failure:
            stuck = failure
        except OutOfTime as late:
            stuck = getattr(late, "stuck", None)
            self.was_cut_short |= claim is self.claim
        except LimitError as limit:
            self.limit = limit
        except RecursionError:
            self.notes["the proof search went too deep"] = None
        except Unproved as gap:
            self.notes[str(gap)] = None
        else:
            assumptions = tuple(sorted(certified.assumptions))
            return self._stated("proved", assumptions=assumptions, proof=certified)
        if claim is self.claim and stuck is not None:
            self.stuck = stuck
        return None

    def _by_induction(self, steps: tuple[Step, ...], seconds: float) -> Verdict | None:
        stuck = self.stuck  # where the direct search stopped says more to the reader
        verdict = self._proof(self.claim, 1, seconds, steps)
        self.stuck = stuck
        return verdict

    def _stated(self, status: Any, **details: Any) -> Verdict:
        return Verdict(status, show(self.claim.conclusion), show_given(self.claim), **details)

    def _instance_proof(self, denial: Claim) -> Verdict | None:
        return self._proof(denial, 3, min(remaining() / 2, self.seconds / 20))

    def _negation(self) -> Verdict | None:
        """Refute by proof: that the claim fails somewhere, or everywhere and there is a place."""
        if self.searches[0].holds_outright:
            return None
        denied = replace(self.claim, conclusion=node("not", self.claim.conclusion))
        options = [Claim((), (), self.claim.negation)]
        if self.claim.variables and self.searches[0].has_instance():
            options.insert(0, denied)
        for negation in options:
            if (proved := self._proof(negation, 3, remaining() / 4)) is not None:
                return replace(proved, status="refuted", notes=("the kernel proved the negation",))
        return None

    def _add_guided_search(self) -> None:
        """Closed forms let the search reach sizes that cannot be built."""
        if not self.searches[0].met_limits:
            return
        with attempt(self.seconds / 10), suppress(Error):
            guide = simplified(self.claim, self.scope)
            if guide.variables == self.claim.variables:
                self.searches.append(Search(self.claim, self._instance_proof, guide))

    def _follows(self, claim: Claim, effort: int, seconds: float) -> bool:
        with attempt(seconds), suppress(LimitError):
            return follows(claim.hypotheses, claim.conclusion, self.scope, effort) is not None
        return False

    @cached_property
    def _doubtful(self) -> dict[Condition, Search]:
        """The side conditions that a quick proof does not settle."""
        try:
            needed = side_conditions.needed(self.claim)
        except LimitError:
            return {}
        claims = {found: side_conditions.as_claim(found, self.claim) for found in needed}
        return {
            condition: Search(claim)
            for condition, claim in claims.items()
            if not self._follows(claim, 1, self.seconds / 20)
        }

    def _check_definedness(self, seconds: float) -> None:
        for condition, search in self._doubtful.items():
            if (failure := search.run(max(seconds / len(self._doubtful), 0.02))) is not None:
                raise Error(side_conditions.complaint(condition, self.claim, failure))

    def _check_consistency(self, effort: int) -> None:
        if not self.claim.hypotheses or self.searches[0].has_instance():
            return
        if self._follows(replace(self.claim, conclusion=FALSE), effort, remaining() / 4):
            given = show(make("and", self.claim.hypotheses))
            raise Error(f"the hypotheses contradict each other: nothing satisfies {given}")

    def _check_vacuity(self) -> None:
        for effort, seconds in ((1, 0.05), (3, 0.5)):
            self._check_consistency(effort)
            self.searches[0].find_instance(min(seconds, remaining() / 2))

    def result(self) -> Verdict:
        if self.verdict is None:
            return self._unknown()
        if self.verdict.status == "proved" and self.claim.hypotheses:
            notes = () if self.searches[0].has_instance() else (NO_INSTANCE,)
            return replace(self.verdict, notes=notes)
        return self.verdict

    def _unknown(self) -> Verdict:
        instances = max([search.instances for search in self.searches], default=0)
        is_closed = bool(self.searches) and self._is_closed
        held = is_closed and self.searches[0].holds_outright
        if self.limit is not None and not instances and not held:
            raise self.limit
        notes, stuck = list(self.notes), self.stuck
        if self.limit is not None:
            notes.append(f"the proof search stopped: {self.limit}")
        if is_closed and self.searches[0].limit is not None:
            notes.append(f"evaluation stopped: {self.searches[0].limit}")
        if held:
            notes.append("exact evaluation finds the claim true, but no certificate was found")
        elif self.claim.hypotheses and not instances:
            notes.append(NO_INSTANCE)
        if stuck is not None and stuck.condition is not None:
            notes.append(side_conditions.advice(stuck.condition, self.claim))
        goal = show(self.claim.conclusion if stuck is None else stuck.goal)
        goal += "" if stuck is None or stuck.place is None else f" (at {stuck.place})"
        details = {"instances": instances + held, "nearest": self.nearest, "notes": tuple(notes)}
        return self._stated("unknown", goal=goal, **details)
