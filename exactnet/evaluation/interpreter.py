"""Runs kernel terms: the one place where definitions build networks and witnesses are checked.

A term is compiled once to closures. Calls between them stay in Python, so that deep recursion
needs no C stack.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Any

from ..kernel.errors import LimitError
from ..kernel.sorts import INT, LAYER, NET
from ..kernel.terms import BIG_OPERATORS, Term, instantiate, variable
from ..language import builtin, prelude, show
from . import loops, reals
from .loops import Code, Frame
from .operators import (
    CONSTANTS,
    FUNCTIONS,
    RELATIONS,
    TOTAL_FUNCTIONS,
    Undefined,
    application,
    direct_code,
    function_code,
    plain_code,
    relation_code,
    variable_code,
)
from .primitives import FAST_FORMS, OUTSIDE_DOMAIN, PRIMITIVES
from .reals import OutsideDomain, Undecided, integer
from .values import Family, Net, Value, accepted, curried

MAX_WORK = 10_000_000  # steps: members of ranges, and calls
MAX_RECURSION = 20_000
REMEMBERED_LAYERS = 2_000_000
CALL_STEPS, FRAMES_PER_CALL = 4, 60

__all__ = ["Undecided", "Undefined", "call", "evaluate"]


class Mode(StrEnum):
    STRICT = "a failed side condition is an error"
    TOTAL = "the kernel's meaning, wherever it fixes one"
    TRUSTED = "inside a built-in definition whose `requires` holds"


Pulse = Callable[[], None]  # called now and then; it may raise to stop the evaluation


def _no_pulse() -> None:
    pass


class Run:
    """One evaluation: the values of the variables, the calls made, and the work left."""

    __slots__ = ("calls", "depth", "held", "limit", "pulse", "values", "work")

    def __init__(
        self, values: Mapping[Term, Value], work: int = MAX_WORK, pulse: Pulse = _no_pulse
    ) -> None:
        self.pulse = pulse
        self.values, self.work, self.limit = values, work, work
        self.calls: dict[tuple[Any, ...], tuple[Value, Frame]] = {}
        self.depth = self.held = 0

    def spend(self, steps: int) -> None:
        self.work -= steps
        if self.work < 0:
            raise LimitError(f"the evaluation needs more than {self.limit:,} steps")

    def value(self, term: Term, mode: Mode = Mode.STRICT) -> Value:
        return compiled(term, mode)((self, None))


def evaluate(
    term: Term,
    values: Mapping[Term, Any] | None = None,
    *,
    total: bool = False,
    work: int = MAX_WORK,
    pulse: Pulse = _no_pulse,
) -> Value:
    run = Run({var: accepted(value) for var, value in (values or {}).items()}, work, pulse)
    return run.value(term, Mode.TOTAL if total else Mode.STRICT)


def call(constant: str | Term, *args: Any, work: int = MAX_WORK) -> Value:
    """A built-in or defined constant at these values. A list stands for a family."""
    routine = _routine(builtin(constant) if isinstance(constant, str) else constant)
    return routine.checked(Run({}, work), routine.written_out([accepted(arg) for arg in args]))


@lru_cache(maxsize=4096)
def compiled(term: Term, mode: Mode) -> Code:
    return Compiler(mode).code(term)


class Compiler:
    def __init__(self, mode: Mode, inside: Term | None = None) -> None:
        self.mode, self.inside = mode, inside  # `inside`: the recursive constant being defined
        self._done: dict[Term, Code] = {}

    def code(self, term: Term) -> Code:
        if term not in self._done:
            self._done[term] = self._compile(term)
        return self._done[term]

    def lenient(self, term: Term) -> Code:
        return Compiler(Mode.TOTAL if self.mode is Mode.STRICT else self.mode, self.inside).code(
            term
        )

    def _compile(self, term: Term) -> Code:
        op = term.op
        if op == "num" or op in CONSTANTS:
            value = CONSTANTS.get(op, term.value)
            value = int(value) if term.sort == INT else value
            return lambda _: value
        if op == "bound":
            position = -1 - term.value[0]
            return operator.itemgetter(position)
        if op == "var":
            return variable_code(term)
        if op == "const" or (op == "app" and term.args[0].op == "const"):
            return self._call(*(term.args or [term]))
        if op in BIG_OPERATORS:
            return loops.big_operator(self, term)
        if op in ("forall", "exists"):
            return loops.quantifier(self, term)
        if op == "choose":
            return loops.choice(self, term)
        args = [self.code(arg) for arg in term.args]
        if op in FUNCTIONS:
            functions = TOTAL_FUNCTIONS if self.mode is Mode.TOTAL else FUNCTIONS
            return function_code(term, functions[op], args)
        if op in RELATIONS:
            return relation_code(term, *args)
        if op in ("and", "or", "implies"):
            return self._connective(op, args)
        return plain_code(term, args)

    def _connective(self, op: str, args: list[Code]) -> Code:
        """A part that settles the whole does so even if an earlier part is undecided."""
        settling = op != "and"
        parts = [(arg, settling and (op, i) != ("implies", 0)) for i, arg in enumerate(args)]
        tolerated = (Undecided, OutsideDomain) if self.mode is Mode.TOTAL else (Undecided,)

        def run(frame: Frame) -> bool:
            doubt = None
            for part, decisive in parts:
                try:
                    if part(frame) == decisive:
                        return settling
                except tolerated as error:
                    doubt = error
            if doubt is not None:
                raise doubt
            return not settling

        return run

    def _call(self, head: Term, *terms: Term) -> Code:
        routine, count = _routine(head), len(head.value.parameters)
        enter = {
            Mode.STRICT: routine.checked,
            Mode.TOTAL: routine.total,
            Mode.TRUSTED: routine.unchecked,
        }[self.mode]
        recursive = head is self.inside
        if len(terms) < count:

            def partial(frame: Frame) -> Value:
                def finish(values: Sequence[Value]) -> Value:
                    args = routine.written_out(values)
                    if recursive:
                        routine.descend(frame, args)
                    return enter(frame[0], args)

                return curried(finish, count)

            return application(partial, [self.code(term) for term in terms])
        codes = [
            self._family(term, terms[routine.sizes[i]]) if i in routine.sizes else self.code(term)
            for i, term in enumerate(terms)
        ]
        own = codes[:count]
        direct = self.mode is Mode.TRUSTED or head.value.requires is None
        if direct and routine.fast is not None and count in (1, 2):
            return application(direct_code(routine.fast, own), codes[count:])

        def run(frame: Frame) -> Value:
            args = [code(frame) for code in own]
            if recursive:
                routine.descend(frame, args)
            return enter(frame[0], args)

        return application(run, codes[count:])

    def _family(self, function: Term, size: Term) -> Code:
        values, count = loops.table(self, function), self.code(size)
        return lambda frame: Family(values(frame, 1, integer(count(frame))))


class Routine:
    """A constant, ready to be called."""

    def __init__(self, head: Term) -> None:
        self.head, self.constant = head, head.value
        name = self.constant.name
        self.builtin = prelude().constant(name) is head
        self.fast = PRIMITIVES.get(name, FAST_FORMS.get(name)) if self.builtin else None
        # Only the prelude is known to read a family within its range. Weights wait until read.
        eager = self.builtin and name != "affine"
        self.sizes = {i: size for i, size, *more in self.constant.families if eager and not more}
        self.remembered = self.constant.measure is not None or self.constant.result in (NET, LAYER)
        self._bodies: dict[Mode, Code] = {}

    def _open(self, function: Term, mode: Mode, inside: Term | None = None) -> Code:
        """The code of a function of the parameters, for a frame that ends with their values."""
        return Compiler(mode, inside).code(loops.opened(function, self.constant.parameters))

    @cached_property
    def _requires(self) -> Code:
        if self.constant.requires is None:
            return lambda _: True
        return self._open(self.constant.requires, Mode.STRICT)

    @cached_property
    def _measure(self) -> Code:
        if self.constant.measure is None:
            return lambda _: None
        return self._open(self.constant.measure, Mode.TOTAL)

    def _body(self, mode: Mode) -> Code:
        if mode not in self._bodies:
            body = self.constant.body
            if body is None:
                raise Undecided(f"{self.constant.name} has no definition to evaluate")
            if self.constant.measure is not None:
                body = instantiate(loops.opened(body, [self.head.sort]), [self.head])
            self._bodies[mode] = self._open(body, mode, self.head)
        return self._bodies[mode]

    def written_out(self, args: Sequence[Value]) -> list[Value]:
        return [
            Family([arg(j + 1) for j in range(args[self.sizes[i]])]) if i in self.sizes else arg
            for i, arg in enumerate(args)
        ]

    def descend(self, frame: Frame, args: Sequence[Value]) -> None:
        measure, name = integer(self._measure((frame[0], None, *args))), self.constant.name
        if not 0 <= measure < frame[1]:
            change = f"from {frame[1]} to {measure}; it must decrease and stay at least 0"
            raise Undefined(self.head, lambda: f"the measure of {name} goes {change}")

    def checked(self, run: Run, args: Sequence[Value]) -> Value:
        if not self._requires((run, None, *args)):
            raise Undefined(self.head, lambda: self._complaint(args))
        return self._run(run, args, Mode.TRUSTED if self.builtin else Mode.STRICT)

    def unchecked(self, run: Run, args: Sequence[Value]) -> Value:
        return self._run(run, args, Mode.TRUSTED)

    def total(self, run: Run, args: Sequence[Value]) -> Value:
        if self.builtin and self._requires((run, None, *args)):
            return self._run(run, args, Mode.TRUSTED)
        if self.builtin and self.constant.name in OUTSIDE_DOMAIN:
            return OUTSIDE_DOMAIN[self.constant.name](*args)
        return self._run(run, args, Mode.TOTAL)

    def _run(self, run: Run, args: Sequence[Value], mode: Mode) -> Value:
        if self.fast is not None and mode is Mode.TRUSTED:
            return self.fast(*args)
        run.spend(CALL_STEPS)
        if not self.remembered:
            return self._body(mode)((run, None, *args))
        key = (self, mode, *map(_key, args))
        if key in run.calls:
            return run.calls[key][0]
        run.pulse()
        measure = self._measure((run, None, *args))
        frame = (run, measure if measure is None else integer(measure), *args)
        result = _deeper(self._body(mode), frame)
        if reals.size(result) > reals.MAX_BITS:
            raise LimitError(f"a number has more than {reals.MAX_BITS:,} bits")
        run.held += result.depth if type(result) is Net else 1
        if run.held > REMEMBERED_LAYERS:
            run.calls, run.held = {}, 0
        run.calls[key] = result, frame[2:]  # the arguments stay alive, so that their ids do
        return result

    def _complaint(self, args: Sequence[Value]) -> str:
        condition, values = self.constant.requires, {}
        for sort, arg in zip(self.constant.parameters, args, strict=True):
            var = variable(condition.value[0] if condition.op == "lambda" else "x", sort)
            condition, values[var] = instantiate(loops.opened(condition, [sort]), [var]), arg
        failed, values = culprit(condition, values)
        facts = [
            f"{show(side)} is {show(reals.as_term(evaluate(side, values)))}"
            for side in failed.args
            if failed.op in RELATIONS and side.sort == INT and side.op != "num"
        ]
        facts += [
            f"{name} is {values[variable(name, sort)]}"
            for name, sort in sorted(failed.free, key=str)
            if sort == INT and variable(name, sort) not in failed.args
        ]
        reason = f", but {' and '.join(facts)}" if facts else ""
        return f"{self.constant.name} needs {show(failed)}{reason}"


@cache
def _routine(head: Term) -> Routine:
    return Routine(head)


def _key(value: Value) -> Any:
    if type(value) is Family:
        return tuple(map(id, value.items))
    return value if type(value) in reals.RATIONALS else (id(value),)


def _deeper(body: Code, frame: Frame) -> Value:
    run = frame[0]
    if run.depth >= MAX_RECURSION:
        raise LimitError(f"a definition calls itself more than {MAX_RECURSION:,} deep")
    run.depth += 1
    extra = FRAMES_PER_CALL * 8 if run.depth % 8 == 0 else 0
    if extra:
        sys.setrecursionlimit(sys.getrecursionlimit() + extra)
    try:
        return body(frame)
    finally:
        run.depth -= 1
        if extra:
            sys.setrecursionlimit(sys.getrecursionlimit() - extra)


def culprit(formula: Term, values: Mapping[Term, Value]) -> tuple[Term, dict[Term, Value]]:
    """The part that makes a formula false, with values for the `forall` variables around it."""
    known = dict(values)

    def fails(part: Term) -> bool:
        try:
            return not evaluate(part, known)
        except Undecided:
            return False

    while formula.op in ("and", "implies", "forall"):
        if formula.op == "forall":
            var = variable(loops.unused_name(formula.value[0], known), formula.value[1])
            tried, _ = loops.candidates(Compiler(Mode.STRICT), formula)((Run(known), None))
            formula = instantiate(formula.args[0], [var])
            for known[var] in tried:
                if fails(formula):
                    break
            else:
                raise Undecided("no instance is seen to fail")
        else:
            part = next(filter(fails, formula.args[formula.op == "implies" :]), None)
            if part is None:
                raise Undecided("no part is seen to fail")
            formula = part
    return formula, known
