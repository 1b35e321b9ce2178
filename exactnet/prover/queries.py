"""The value of an expression: a proved closed form, or an exact value."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

from ..evaluation import reals
from ..evaluation.interpreter import evaluate
from ..evaluation.reals import Undecided
from ..evaluation.values import Net, Value, Vec
from ..kernel.errors import Error, LimitError
from ..kernel.sorts import BOOL, NET, VEC
from ..kernel.terms import FALSE, TRUE, Term, node
from ..language import Claim, Expression, Scope, parse_term, show, show_given, standard
from ..language.symbolic import as_text, to_sympy
from .backstop import hard_limit
from .clock import OutOfTime, tick
from .closed_forms import closed_form
from .decide import decide
from .verdict import Verdict

CERTIFYING_SECONDS = 2  # spent on a certificate for a value that is already known exactly
QUICK_WORK = 200_000


def query(expression: Any, given: Any = "", timeout: float = 10, scope: Scope | None = None) -> Any:
    """A sympy expression, or a tuple for a vector or an architecture. Error if none is found."""
    value, verdict = answer(expression, given, timeout, scope)
    if verdict.status == "unknown":
        raise Error(f"no value was established within {timeout} s\n{verdict}")
    if value.sort == NET and not value.free:
        return evaluate(value).architecture
    if value.sort == VEC and not value.free:
        return tuple(map(reals.to_sympy, evaluate(value)))
    return to_sympy(value)


def answer(
    expression: Any, given: Any = "", timeout: float = 10, scope: Scope | None = None
) -> tuple[Term, Verdict]:
    """The value, and the verdict on the claim that the expression has it."""
    scope = standard() if scope is None else scope
    asked = parse_term(*as_text(expression, given), scope)
    variables, hypotheses, term = asked
    if term.sort == BOOL:
        verdict = decide(Claim(*asked), timeout, scope)
        is_false = verdict.status == "refuted" and not variables
        return TRUE if verdict else FALSE if is_false else term, verdict
    start = monotonic()
    value, is_exact = term, False
    with suppress(OutOfTime), hard_limit(timeout):
        value, is_exact = _candidate(asked, scope)
    left = max(timeout - (monotonic() - start), 0.05)
    if is_exact and term.sort == NET:
        text = f"architecture({show(term)}) == {show(value)}"
        return value, Verdict("evaluated", text, show_given(asked))
    claim = Claim(variables, hypotheses, node("eq", term, value))
    known = Verdict("evaluated", show(claim.conclusion), show_given(claim))
    try:
        verdict = decide(claim, min(left, CERTIFYING_SECONDS) if is_exact else left, scope)
    except LimitError:
        if not is_exact:
            raise
        verdict = known
    if is_exact and verdict.status == "unknown":
        return value, known
    if not is_exact and value is term and verdict and term.args:
        verdict = replace(verdict, notes=(*verdict.notes, "no simpler form was found"))
    if verdict.status == "refuted":  # a wrong guess says nothing about the expression
        return term, replace(known, status="unknown", claim=show(term), goal="a closed form")
    return value, verdict


def _candidate(asked: Expression, scope: Scope) -> tuple[Term, bool]:
    """A value, and whether it comes from exact evaluation."""
    term = asked.term
    if term.free:
        return closed_form(term, asked.hypotheses, scope), False
    try:
        return _written(evaluate(term, work=QUICK_WORK, pulse=tick), term), True
    except Undecided:
        return closed_form(term, asked.hypotheses, scope), False
    except LimitError:
        with suppress(LimitError):
            form = closed_form(term, asked.hypotheses, scope)
            return _written(evaluate(form, work=QUICK_WORK, pulse=tick), term), False
    return _written(evaluate(term, pulse=tick), term), True


def _written(value: Value, term: Term) -> Term:
    if type(value) is Net:
        return parse_term(f"shape{value.architecture}").term
    if type(value) is Vec:
        entries = ", ".join([show(_written(x, term)) for x in value])
        return parse_term(f"[{entries}]" if value else "zeros(0)").term
    if type(value) in reals.RATIONALS:
        return reals.as_term(value)
    if type(value) is not reals.Real:
        raise Error(f"a value in {term.sort} cannot be written out; ask for a number about it")
    with suppress(Undecided):  # a formula may hide an integer
        if reals.compare(value, whole := reals.floor(value)) == 0 and type(whole) is int:
            return reals.as_term(whole)
    return parse_term(*as_text(reals.to_sympy(value))).term
