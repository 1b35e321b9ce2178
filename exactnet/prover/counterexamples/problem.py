"""A claim as a list of demands on a counterexample, and how far a candidate is from each."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from flint import arb, fmpq

from ...evaluation import loops, reals
from ...evaluation.interpreter import Compiler, Mode, evaluate
from ...evaluation.loops import Code, Frame
from ...evaluation.reals import Number, Undecided
from ...kernel.definedness import call_body
from ...kernel.errors import Error, LimitError
from ...kernel.sorts import INT, REAL, fits
from ...kernel.terms import Term, called, fresh, instantiate, make, node, subterms
from ...language.entries import Claim
from ..clock import tick
from .domains import INTEGERS, REALS, Domain, tidy
from .samples import Draw, Genes, Key, Sample, Space

FIRST_WORK, MOST_WORK, GENEROUS_WORK = 2_000, 30_000, 200_000  # steps for one candidate

# The signs of left - right that make each relation true.
_SIGNS = {"lt": {-1}, "le": {-1, 0}, "eq": {0}, "ne": {-1, 1}, "ge": {0, 1}, "gt": {1}}


def opened(claim: Claim) -> Claim:
    """The same claim, with the variables and premises at the front of its conclusion moved out."""
    variables, hypotheses, goal = list(claim.variables), list(claim.hypotheses), claim.conclusion
    while goal.op in ("forall", "implies"):
        if goal.op == "implies":
            hypotheses.append(goal.args[0])
            goal = goal.args[1]
        else:
            variables.append(fresh(goal.value[0] or "k", goal.value[1], *variables))
            goal = instantiate(goal.args[0], variables[-1:])
    return Claim(tuple(variables), tuple(flattened(hypotheses)), goal)


def flattened(formulas: Sequence[Term]) -> Iterator[Term]:
    for formula in formulas:
        yield from flattened(formula.args) if formula.op == "and" else [formula]


def rough_sign(x: Number) -> int:
    """A number too close to 0 to tell counts as 0. That only ever proposes a candidate."""
    try:
        return reals.sign(x)
    except Undecided:
        if not reals.ball(x).is_finite():
            raise
        return 0


class Comparison(NamedTuple):
    left: Code
    right: Code
    signs: set[int]  # the wanted ones


class Miss(NamedTuple):
    """A demand that is not met. If it is a comparison, that can be measured again elsewhere."""

    comparison: Comparison | None = None
    indices: Frame = ()  # the values of the bound variables around it
    left: Number = 0
    right: Number = 1

    def gap(self, sample: Sample) -> Number:
        if self.comparison is None:
            raise Undecided("only a comparison has a gap")
        frame = (sample.run, None, *self.indices)
        return self.comparison.left(frame) - self.comparison.right(frame)

    def distance(self, relative: bool) -> arb:
        """Positive or 0, and smaller when the demand is more nearly met."""
        gap = abs(reals.ball(self.left - self.right, 256))
        if relative and not gap.is_zero():
            left, right = reals.ball(self.left, 256), reals.ball(self.right, 256)
            same_side = left * right > 0
            gap = gap / abs(left).min(abs(right)) if same_side else (1 + gap) * _FAR
        return gap.mid() if gap.is_finite() else arb("inf")


_FAR = arb(2) ** 1_000_000
Demand = Callable[[Frame], Miss | None]


def _demand(compiler: Compiler, formula: Term, truth: bool) -> Demand:
    op, args, constant = formula.op, formula.args, called(formula)
    if op == "not":
        return _demand(compiler, args[0], not truth)
    if op == "implies":
        return _demand(compiler, node("or", node("not", args[0]), args[1]), truth)
    if op in _SIGNS and args[0].sort in (INT, REAL):
        signs = _SIGNS[op] if truth else {-1, 0, 1} - _SIGNS[op]
        return _compared(Comparison(compiler.code(args[0]), compiler.code(args[1]), signs))
    if op in ("and", "or"):
        parts = [_demand(compiler, arg, truth) for arg in args]
        combine = _all if (op == "and") == truth else _any
        return lambda frame: combine(part(frame) for part in parts)
    if op in ("forall", "exists"):
        find, body = loops.candidates(compiler, formula), _demand(compiler, args[0], truth)
        combine = _all if (op == "forall") == truth else _any

        def instances(frame: Frame) -> Iterator[Miss | None]:
            for value in find(frame)[0]:
                frame[0].spend(2)
                yield body((*frame, value))

        return lambda frame: combine(instances(frame))
    if constant is not None and constant.body is not None and constant.measure is None:
        return _demand(compiler, call_body(constant.body, args[1:]), truth)
    code = compiler.code(formula)
    return lambda frame: None if code(frame) == truth else Miss()


def _compared(comparison: Comparison) -> Demand:
    def measure(frame: Frame) -> Miss | None:
        left, right = comparison.left(frame), comparison.right(frame)
        met = rough_sign(left - right) in comparison.signs
        return None if met else Miss(comparison, frame[2:], left, right)

    return measure


def _all(misses: Iterator[Miss | None]) -> Miss | None:
    return next((miss for miss in misses if miss is not None), None)


def _any(misses: Iterator[Miss | None]) -> Miss | None:
    found = []
    for miss in misses:
        if miss is None:
            return None
        found.append(miss)
    return found[0] if len(found) == 1 else min(found, key=_promise, default=Miss())


def _promise(miss: Miss) -> arb:
    """A guard that keeps an index in its range is no way to a counterexample."""
    is_guard = miss.indices and type(miss.left) is type(miss.right) is int
    return miss.distance(True) * (_FAR if is_guard and miss.left in miss.indices else 1)


class Point(NamedTuple):
    genes: Genes
    met: int  # how many of the demands, read in order, are met
    miss: Miss | None  # of the next one; None for a counterexample

    def score(self, relative: bool) -> tuple[int, arb]:
        return -self.met, arb(0) if self.miss is None else self.miss.distance(relative)


class Problem:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim = opened(claim)
        self.space = Space(_domains(claim), _solved(claim), FIRST_WORK)
        self.hypotheses = len(claim.hypotheses)
        self.met_limits = False
        used = make("and", [*claim.hypotheses, claim.conclusion]).free
        self._free = [v for v in claim.variables if v.value in used and v not in self.space.solved]
        self._compiler = Compiler(Mode.STRICT)
        self._demands = [_demand(self._compiler, formula, True) for formula in claim.hypotheses]
        self._demands.append(_demand(self._compiler, claim.conclusion, False))

    def allow_larger(self) -> None:
        self.space = self.space._replace(work=min(self.space.work * 3 // 2, MOST_WORK))

    @contextmanager
    def generously(self) -> Iterator[None]:
        usual, self.space = self.space, self.space._replace(work=GENEROUS_WORK)
        try:
            yield
        finally:
            self.space = usual

    def sample(self, genes: Genes, draw: Draw | None = None) -> Sample:
        return Sample(self.space, genes, draw)

    def point(self, genes: Genes, draw: Draw | None = None) -> Point:
        tick()
        sample, miss, met = self.sample(genes, draw), None, 0
        frame = (sample.run, None)
        try:
            for var in self._free:  # so that an early miss does not lose their genes
                sample[var]
            for demand in self._demands:
                if (miss := demand(frame)) is not None:
                    break
                met += 1
        except Error as error:  # undefined, undecided or too large here
            self.met_limits |= isinstance(error, LimitError)
            return Point(sample.read, -1, Miss())
        return Point(sample.read, met, miss)

    @cached_property
    def numbers(self) -> list[Number]:
        """The constants of the claim and their neighbours: often where something happens."""
        found = []
        for formula in (*self.claim.hypotheses, self.claim.conclusion):
            for part in subterms(formula):
                if (value := _constant(part, irrational=True)) is not None:
                    found += [value, -value, value + 1, value - 1]
                    found += [reals.divide(1, value)] if _is_rational(value) and value else []
        return list(dict.fromkeys(map(tidy, found)))

    @cached_property
    def irrationals(self) -> list[Number]:
        """Where exp, log, a power of 2, sin or cos takes one of the claim's constants."""
        found = [reals.PI * fmpq(k, 6) for k in (6, 3, 2, 1, 12, -3, -6)]
        for x in self.numbers[:40]:
            if _is_rational(x) and 0 < x < 1000:
                found += [reals.log(x), reals.exp(x), reals.divide(reals.log(x), reals.log(2))]
        return found


def _is_rational(x: Number) -> bool:
    return type(x) in reals.RATIONALS


def _constant(term: Term, irrational: bool = False) -> Number | None:
    if term.free or term.loose or term.sort not in (INT, REAL):
        return None
    try:
        value = evaluate(term, work=100)
    except Error:
        return None
    return tidy(value) if irrational or _is_rational(value) else None


def _domains(claim: Claim) -> dict[Key, Domain]:
    domains: dict[Key, Domain] = {
        (var,): INTEGERS if var.sort == INT else REALS
        for var in claim.variables
        if var.sort in (INT, REAL)
    }
    for formula in claim.hypotheses:
        if formula.op in ("le", "lt", "ge", "gt"):
            rising, strict = formula.op[0] == "g", formula.op[1] == "t"
            for (var, other), lower in ((formula.args, rising), (formula.args[::-1], not rising)):
                if (var,) in domains and (limit := _constant(other)) is not None:
                    domains[var,] = domains[var,].narrowed(limit, lower, strict)
    return domains


def _solved(claim: Claim) -> dict[Term, Term]:
    """Hypotheses `x == t` that can serve as definitions of x, without a cycle."""
    solved: dict[Term, Term] = {}

    def depends(term: Term, var: Term) -> bool:
        return var.value in term.free or any(
            other.value in term.free and depends(value, var) for other, value in solved.items()
        )

    for formula in claim.hypotheses:
        for var, value in (formula.args, formula.args[::-1]) if formula.op == "eq" else ():
            is_free = var.op == "var" and var not in solved
            if is_free and fits(value.sort, var.sort) and not depends(value, var):
                solved[var] = value
                break
    return solved
