"""The value of an expression: a proved closed form, or an exact value."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from time import monotonic
from typing import Any

from ..evaluation import reals
from ..evaluation.interpreter import evaluate
from ..evaluation.reals import Undecided
from ..evaluation.values import Net, Value, Vec
from ..kernel.errors import Error, LimitError
from ..kernel.normal import normal
from ..kernel.sorts import BOOL, NET, VEC
from ..kernel.terms import FALSE, TRUE, Term, apply, node
from ..language import Claim, Expression, Scope, builtin, parse_term, show, show_given, standard
from ..language.symbolic import as_text, to_sympy
from .backstop import hard_limit
from .clock import OutOfTime, attempt, tick
from .closed_forms import closed_form, unfinished
from .decide import decide
from .guesses import guessed
from .presentation import presented
from .tableau.matching import is_number
from .verdict import Verdict

QUICK_WORK = 200_000
NOT_SIMPLIFIED = "no simpler form was found"


def query(expression: Any, given: Any = "", timeout: float = 10, scope: Scope | None = None) -> Any:
    """A sympy expression, or a tuple for a vector or an architecture. Error if none is found."""
    value, verdict = answer(expression, given, timeout, scope, certified=False)
    if verdict.status == "unknown":
        raise Error(f"no value was established within {timeout} s\n{verdict}")
    if value.sort == NET and not value.free:
        return evaluate(value).architecture
    if value.sort == VEC and not value.free:
        return tuple(map(reals.to_sympy, evaluate(value)))
    return to_sympy(value)


def answer(
    expression: Any,
    given: Any = "",
    timeout: float = 10,
    scope: Scope | None = None,
    certified: bool = True,
) -> tuple[Term, Verdict]:
    """The value, and the verdict on the claim that the expression has it.

    Unless `certified`, a value that exact evaluation finds is not proved as well.
    """
    scope = standard() if scope is None else scope
    asked = parse_term(*as_text(expression, given), scope)
    term = asked.term
    if term.sort == BOOL:
        verdict = decide(Claim(*asked), timeout, scope)
        is_false = verdict.status == "refuted" and not asked.variables
        return TRUE if verdict else FALSE if is_false else term, verdict
    question, value = _Question(asked, scope, monotonic() + timeout), None
    with suppress(OutOfTime), hard_limit(timeout):
        value = None if term.free else question.exact_value()
    if value is None:
        return question.closed_form()
    claim = question.claim(value)
    if certified or asked.hypotheses:
        with suppress(LimitError):
            if (verdict := decide(claim, question.left, scope)).status != "unknown":
                return value, verdict
    return value, Verdict("evaluated", show(claim.conclusion), show_given(claim))


@dataclass
class _Question:
    asked: Expression
    scope: Scope
    deadline: float

    @property
    def left(self) -> float:
        return max(self.deadline - monotonic(), 0.05)

    def claim(self, value: Term) -> Claim:
        variables, hypotheses, term = self.asked
        if term.sort == NET and not term.free and value is not term:
            return Claim(variables, hypotheses, apply(builtin("same_architecture"), term, value))
        return Claim(variables, hypotheses, node("eq", term, value))

    @cached_property
    def rewritten(self) -> Term:
        return closed_form(self.asked.term, self.asked.hypotheses, self.scope)

    def exact_value(self) -> Term | None:
        """By evaluation, unless that is slow and rewriting is not."""
        term = self.asked.term
        try:
            return _written(evaluate(term, work=QUICK_WORK, pulse=tick), term)
        except Undecided:
            return None
        except LimitError:
            with suppress(LimitError), attempt(self.left / 2):
                if is_number(term) and not any(unfinished(self.rewritten)):
                    return None
        return _written(evaluate(term, pulse=tick), term)

    def closed_form(self) -> tuple[Term, Verdict]:
        """The best candidate that can be proved. A wrong one says nothing about the expression."""
        term = self.asked.term
        for value in self._candidates():
            with suppress(Error):
                if verdict := decide(self.claim(value), self.left * 0.7, self.scope):
                    return value, verdict
        verdict = decide(self.claim(term), self.left, self.scope)
        if verdict and not term.free and is_number(term) and term.op != "num":
            return term, Verdict("unknown", show(term), verdict.given, goal="its value")
        if verdict and term.args:
            verdict = replace(verdict, notes=(*verdict.notes, NOT_SIMPLIFIED))
        return term, verdict

    def _candidates(self) -> Iterator[Term]:
        tried = {self.asked.term}
        for find in (self._guess, self._neat, self._plain):
            value = self.asked.term
            with suppress(OutOfTime, Error), hard_limit(self.left / 2):
                value = find()
            if value not in tried and self._is_progress(value):
                tried.add(value)
                yield value

    def _guess(self) -> Term:
        _, hypotheses, term = self.asked
        for form in (self.rewritten, term) if any(unfinished(self.rewritten)) else ():
            if (guess := guessed(form, self.scope)) is not form:
                guess = closed_form(guess, hypotheses, self.scope)
                if unfinished(guess) < unfinished(self.rewritten):
                    return presented(guess, hypotheses, self.scope)
        return term

    def _neat(self) -> Term:
        form = self.rewritten
        if not form.free:
            return _written(evaluate(form, work=QUICK_WORK, pulse=tick), form)
        return presented(form, self.asked.hypotheses, self.scope) if is_number(form) else form

    def _plain(self) -> Term:
        return self.asked.term if self.rewritten is normal(self.asked.term) else self.rewritten

    def _is_progress(self, value: Term) -> bool:
        """Trading one construction or sum for a longer one is none."""
        term = self.asked.term
        if not any(left := unfinished(value)) or left < unfinished(term) and not left[0]:
            return show(value) != show(term)
        return len(show(value)) < len(show(term))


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
