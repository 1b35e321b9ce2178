"""The search for one entry. It needs only the statements before it, so any process can do it."""

import traceback
from contextlib import suppress
from time import process_time
from typing import Any, NamedTuple

from ..kernel.errors import Error
from ..kernel.rules import hypotheses_of
from ..kernel.terms import FALSE, Term, variable
from ..language import LIBRARY, Claim, Entry, Fact, Place, Scope, show
from ..prover.backstop import hard_limit
from ..prover.clock import OutOfTime, attempt
from ..prover.counterexamples.search import Search, refute
from ..prover.lemmas import asserted, names_used, record_of, scope_of, search
from ..prover.search import Stuck, check_definition, establish, follows
from ..prover.verdict import Verdict, assignment
from .geometric import decide_by_geometry, may_be_geometric
from .results import Finding

FIRST_TRY = 8.0  # seconds for a proof, before a counterexample is looked for
COUNTEREXAMPLE = 2.0  # seconds for one to a statement or a step that was expected to hold
GLANCE = 0.1  # a shorter search for an instance of the hypotheses is not worth a note


class Task(NamedTuple):
    entry: Entry
    timeout: float
    instance_seconds: float  # to look for values that meet the hypotheses; 0 skips that


def perform(task: Task) -> Finding:
    start = process_time()
    try:
        finding = _definition(task) if task.entry.kind == "define" else _theorem(task)
    except Error as error:
        finding = Finding("error", located(task.entry.place, str(error)))
    except Exception:  # one fault must not hide the other results
        finding = Finding(
            "crash", f"{task.entry.place}: exactnet crashed\n{traceback.format_exc()}"
        )
    finding.seconds = process_time() - start
    return finding


def located(place: Place, message: str) -> str:
    return message if message.startswith(f"{place.file}:") else f"{place}: {message}"


def whole_file(entry: Entry) -> Scope:
    return Scope(entry.scope.parent, entry.scope.table)


def _definition(task: Task) -> Finding:
    """That a recursive call fits its place is often a theorem about the definition itself.

    The kernel gives every definition a meaning, defined or not, so this is not circular.
    """
    constant, scope = task.entry.value.term, task.entry.scope
    if constant.value.measure is not None:
        with suppress(Error):  # a mistake in a later entry is not this one's
            _ = [entry.value for _, entry in scope.table.values() if entry.needs is not None]
            scope = whole_file(task.entry)
    try:
        with hard_limit(task.timeout):
            shown = check_definition(constant, scope)
    except (Stuck, OutOfTime) as failure:
        finding = _stopped(failure, task.entry.place, task.timeout)
        finding.status = "error" if isinstance(failure, Stuck) else "unknown"
        finding.notes.append(
            "a body must be defined under `requires`, and a recursion must descend"
        )
        if constant.value.measure is not None:
            finding.notes.append("a later automatic theorem of the file may show that a call fits")
        return finding
    return Finding("defined", uses=names_used(hypotheses_of(shown), scope))


def _theorem(task: Task) -> Finding:
    fact: Fact = task.entry.value
    if fact.kind == "refute" and not fact.steps:
        return _refutation(fact, task.timeout)
    finding = _proof(fact, task.timeout)
    if finding.status == "proved" and task.instance_seconds:
        return _vetted(finding, fact, task.instance_seconds)
    return finding


def _proof(fact: Fact, timeout: float) -> Finding:
    """A false statement or step is reported without waiting for the whole time limit."""
    outcome = "refuted" if fact.kind == "refute" else "proved"
    first = min(timeout, COUNTEREXAMPLE if _is_for_geometry(fact) else FIRST_TRY)
    for seconds in sorted({first, timeout}):
        try:
            with hard_limit(seconds):
                return Finding(outcome, record=search(fact))
        except (Stuck, OutOfTime) as failure:
            is_new = seconds == first and fact.kind != "refute"
            other = _without_kernel(fact, timeout) if is_new else None
            finding = other or _stopped(failure, fact.place, seconds)
            if other or isinstance(failure, Stuck) or "witness" in (finding.step or ()):
                break
    return finding


def _is_for_geometry(fact: Fact) -> bool:
    """Never for the library: `prove` asks the kernel alone for the theorems that it uses."""
    in_library = fact.place.file.startswith(str(LIBRARY))
    return not fact.steps and not in_library and may_be_geometric(fact.claim)


def _without_kernel(fact: Fact, seconds: float) -> Finding | None:
    verdict = None
    if _is_for_geometry(fact):
        with attempt(seconds):
            verdict = decide_by_geometry(fact.claim)
    if verdict is not None and verdict.status == "proved":
        return Finding("proved", geometric=True)
    if verdict is None or verdict.status != "refuted":
        verdict = refute(fact.claim, COUNTEREXAMPLE)
    return None if verdict is None else _refuted(verdict, f"{fact.place}: the statement is false")


def _refutation(fact: Fact, timeout: float) -> Finding:
    scope = scope_of(fact)
    for seconds in sorted({min(COUNTEREXAMPLE, timeout), timeout / 4}):
        verdict = refute(fact.claim, seconds)
        if verdict is None:
            with attempt(seconds):
                verdict = decide_by_geometry(fact.claim)
        if verdict is not None and verdict.status == "refuted":
            return _refuted(verdict)
        for claim, outcome in ((fact.claim, "proved"), (asserted(fact), "refuted")):
            with suppress(Stuck), attempt(seconds):
                return Finding(outcome, record=record_of(establish(claim, (), scope), scope))
    return Finding(
        "unknown", f"{fact.place}: found no counterexample, and no proof of the negation"
    )


def _refuted(verdict: Verdict, message: str = "") -> Finding:
    witness = verdict.to_json().get("witness") or {}
    return Finding("refuted", message, witness=witness, counterexample=_evidence(verdict))


def _evidence(verdict: Verdict) -> str:
    lines = [f"witness: {assignment(verdict.witness)}"] if verdict.witness else []
    return "\n".join([*lines, *[f"where {term} is {value}" for term, value in verdict.sides]])


def _stopped(failure: Stuck | OutOfTime, place: Place, seconds: float) -> Finding:
    stuck = failure if isinstance(failure, Stuck) else getattr(failure, "stuck", None)
    late = "" if stuck is failure else f" in {seconds:g} s"
    if stuck is None:
        return Finding("unknown", f"{place}: found no proof{late}")
    place, goal = stuck.place or place, show(stuck.goal)
    step: dict[str, Any] = {"file": place.file, "line": place.line, "goal": goal}
    finding = Finding("unknown", f"{place}: could not show{late}: {goal}", step=step)
    if stuck.condition is not None:
        term, needs = show(stuck.condition.term), show(stuck.condition.needs)
        finding.message = f"{place}: {term} may be undefined: it needs {needs}"
        finding.status = "unknown" if late else "error"
    verdict = refute(_closed(stuck.hypotheses, stuck.goal), COUNTEREXAMPLE)
    if verdict is not None:
        finding.message += "\nThis does not follow from what is known there:"
        finding.counterexample = _evidence(verdict)
        step["witness"] = verdict.to_json().get("witness") or {}
    return finding


def _closed(hypotheses: tuple[Term, ...], goal: Term) -> Claim:
    free = goal.free.union(*[formula.free for formula in hypotheses])
    return Claim(tuple(variable(*value) for value in sorted(free, key=str)), hypotheses, goal)


def _vetted(finding: Finding, fact: Fact, seconds: float) -> Finding:
    """Anything follows from hypotheses that nothing meets."""
    claim = fact.claim
    if not claim.hypotheses or claim.conclusion is FALSE:
        return finding
    with attempt(seconds), suppress(Error):
        instances = Search(claim)
        instances.find_instance(seconds)
        if instances.has_instance():
            return finding
    with attempt(4 * seconds):
        if follows(claim.hypotheses, FALSE, scope_of(fact)) is not None:
            return Finding("error", f"{fact.place}: the hypotheses contradict each other")
    if seconds >= GLANCE:
        finding.notes.append(f"no instance of the hypotheses was found in {seconds:g} s")
    return finding
