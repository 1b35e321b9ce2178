"""The sharpest value of one constant in a claim: proved on one side, refuted on the other."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as changed
from itertools import islice
from typing import Any

from flint import fmpq

from ..evaluation import reals
from ..evaluation.interpreter import evaluate
from ..evaluation.ranges import degree
from ..evaluation.reals import Number, hastily
from ..kernel.errors import Error
from ..kernel.sorts import INT, REAL
from ..kernel.terms import bind, node, replace
from ..language import Claim, Scope, parse_claim, standard
from ..language.symbolic import as_text
from .backstop import hard_limit
from .clock import OutOfTime, attempt, remaining
from .counterexamples.domains import complexity, convergents, rational, tidy
from .counterexamples.explorer import Explorer
from .counterexamples.problem import Problem, rough_sign
from .counterexamples.samples import Genes
from .counterexamples.search import Search
from .counterexamples.shrinking import Shrinker
from .counterexamples.witness import Witness, public
from .decide import decide
from .verdict import Verdict, plain

DIGITS = 6
FAR = 2**64  # a claim that still fails at a constant of this size is given up
SIMPLE = 100_000  # the complexity up to which a threshold is tried as the exact answer


@dataclass(frozen=True, repr=False)
class BestConstant:
    """The claim is proved at `holds` and refuted at `fails`; either is None if it was not reached.

    If `sharp`, it fails at the next integer, or one instance refutes every value beyond `holds`.
    """

    name: str
    least: bool  # whether a smaller constant is a stronger claim
    holds: Any = None
    fails: Any = None
    sharp: bool = False
    proof: Verdict | None = None
    refutation: Verdict | None = None

    @property
    def value(self) -> Any:
        """The best value that is proved."""
        return self.holds

    @property
    def lower(self) -> Any:
        return self.fails if self.least and not self.sharp else self.holds

    @property
    def upper(self) -> Any:
        return self.holds if self.least or self.sharp else self.fails

    @property
    def status(self) -> str:
        return "unknown" if self.holds is None or self.fails is None else "proved"

    def to_json(self) -> dict[str, Any]:
        numbers = {"value": self.value, "lower": self.lower, "upper": self.upper}
        verdicts = {"proof": self.proof, "refutation": self.refutation}
        return (
            {"status": self.status, "constant": self.name, "sharp": self.sharp}
            | {key: None if x is None else plain(x) for key, x in numbers.items()}
            | {key: None if v is None else v.to_json() for key, v in verdicts.items()}
        )

    def __str__(self) -> str:
        best = f"the {'least' if self.least else 'greatest'} {self.name}"
        if self.sharp:
            summary = f"{best} is {_decimal(self.holds)}"
        else:
            ends = [("at least", self.lower), ("at most", self.upper)]
            known = [f"{side} {_decimal(x)}" for side, x in ends if x is not None]
            summary = f"{best} is {' and '.join(known) or 'unknown'}"
        parts = [summary, *[str(v) for v in (self.proof, self.refutation) if v is not None]]
        return "\n".join(parts)

    __repr__ = __str__


def _decimal(x: Any) -> str:
    """A fraction over a power of ten, as people write it."""
    places = next((k for k in range(2, 30) if 10**k % getattr(x, "denominator", 3) == 0), None)
    if places is None or x.denominator <= 20:
        return str(plain(x))
    whole, part = divmod(int(abs(x) * 10**places), 10**places)
    return f"{'-' * (x < 0)}{whole}.{part:0{places}}".rstrip("0")


def best_constant(
    claim: Any, constant: Any, given: Any = "", timeout: float = 30, scope: Scope | None = None
) -> BestConstant:
    """The claim must get weaker as the constant grows, or else as it shrinks."""
    scope = standard() if scope is None else scope
    tuner = Tuner(parse_claim(*as_text(claim, given), scope), str(constant), scope)
    with suppress(OutOfTime), hard_limit(timeout):
        tuner.run()
    return tuner.best


class Tuner:
    def __init__(self, claim: Claim, name: str, scope: Scope) -> None:
        named = [var for var in claim.variables if var.value[0] == name]
        if not named or named[0].sort not in (INT, REAL):
            raise Error(f"the claim has no number called {name}")
        self.claim, self.scope, self.var = claim, scope, named[0]
        self.problem = Problem(claim)
        self.domain = self.problem.space.domain((self.var,))
        self.best = BestConstant(name, least=True)
        self.side = 1  # the direction in which the claim gets weaker

    def at(self, value: Number) -> Claim:
        put = {self.var: reals.as_term(value)}
        return Claim(
            tuple([var for var in self.claim.variables if var is not self.var]),
            tuple([replace(given, put) for given in self.claim.hypotheses]),
            replace(self.claim.conclusion, put),
        )

    def run(self) -> None:
        found = self._first_failure()
        if found is None:
            return
        value, genes = found
        self.best = changed(self.best, least=self.side > 0)
        threshold, genes = self._push(value, genes)
        failing = self._short_of(threshold)
        simplest = self._shrunk(failing, genes)
        self._refute(failing, simplest)
        if abs(rational(threshold)) > FAR:
            return
        other = self._threshold(failing, simplest)  # a simple instance is often the very worst
        if other is not None and rough_sign(other - threshold) * self.side >= 0:
            threshold, genes = other, simplest
        for guess in self._exact_guesses(threshold, genes):
            if self._prove(guess, remaining() / 3):
                self.best = changed(self.best, sharp=self._is_sharp(guess, genes))
                return
        for guess in self._rounded(threshold):
            if not self._prove(guess, remaining() / 2) and self.best.holds is not None:
                return

    def _fails(self, value: Number, genes: Genes) -> bool:
        return self.problem.point({**genes, (self.var,): value}).miss is None

    def _counterexample(self, value: Number, start: Genes | None, seconds: float) -> Genes | None:
        explorer = Explorer(Problem(self.at(value)))
        episodes = explorer.episodes()
        with attempt(seconds), hastily():
            if start is not None:
                near = explorer.problem.point(start)
                for point in explorer.descent(near, relative=True):
                    if point.miss is None:
                        return point.genes
            for episode in islice(episodes, 200):
                for point in episode:
                    if point.miss is None:
                        return point.genes
        return None

    def _first_failure(self) -> tuple[Number, Genes] | None:
        """Also finds out the direction, from where the same instance stops failing."""
        values = [*self.domain.simple[:2], *[s * 10**k for k in (1, 6) for s in (1, -1)]]
        for seconds in (0.02, remaining() / 20):
            for value in values:
                if (
                    value in self.domain
                    and (genes := self._counterexample(value, None, seconds)) is not None
                ):
                    for self.side in (1, -1):
                        if self._threshold(value, genes) is not None:
                            return value, genes
                    raise Error(f"no value of {self.best.name} mends the claim where it fails")
        return None

    def _threshold(self, value: Number, genes: Genes) -> Number | None:
        """Where this counterexample stops being one, as the constant weakens the claim."""
        steps = (value + self.side * 2**k for k in range(FAR.bit_length()))
        holds = next((x for x in map(self.domain.clamped, steps) if self._holds(x, genes)), None)
        if holds is None:
            return None
        if not self.domain.integer and (root := self._linear_root(genes)) is not None:
            return root
        for _ in range(128):
            middle = self.domain.clamped((value + holds) * fmpq(1, 2))
            if middle in (value, holds):
                break
            value, holds = (middle, holds) if self._fails(middle, genes) else (value, middle)
        return holds

    def _holds(self, value: Number, genes: Genes) -> bool:
        point = self.problem.point({**genes, (self.var,): value})
        return point.met >= 0 and point.miss is not None

    def _linear_root(self, genes: Genes) -> Number | None:
        """The exact threshold, if the claim is one comparison that is linear in the constant."""
        goal = self.problem.claim.conclusion
        in_hypothesis = any(
            self.var.value in given.free and len(given.free) > 1
            for given in self.problem.claim.hypotheses
        )
        if goal.op not in ("le", "lt", "ge", "gt") or in_hypothesis:
            return None
        gap = node("sub", *goal.args)
        if degree(bind("lambda", [self.var], gap).args[0]) != 1:
            return None
        values = Witness(self.problem, genes).values
        at_0, at_1 = [evaluate(gap, {**values, self.var: x}) for x in (0, 1)]
        return tidy(reals.divide(at_0, at_0 - at_1))

    def _push(self, value: Number, genes: Genes) -> tuple[Number, Genes]:
        """Ask for counterexamples ever further past the last threshold, then ever less far."""
        threshold = self._threshold(value, genes)
        end, stride = remaining() * 0.6, fmpq(1, 8)
        while stride > fmpq(1, 10 ** (DIGITS + 3)) and remaining() > end:
            near = rational(threshold, 64)
            if abs(near) > FAR:
                break
            value = self.domain.clamped(near + self.side * stride * (abs(near) or 1))
            better = self._counterexample(value, genes, min(0.15, (remaining() - end) / 12))
            further = None if better is None else self._threshold(value, better)
            if better is None or further is None or not self._fails(value, better):
                stride /= 32
            else:
                threshold, genes, stride = further, better, stride * 2
        return threshold, genes

    def _shrunk(self, value: Number, genes: Genes) -> Genes:
        shrinker = Shrinker(Problem(self.at(value)), genes)
        with attempt(remaining() / 10), hastily():
            shrinker.genes = shrinker.problem.point(genes).genes  # so that it knows their domains
            shrinker.run()
        return shrinker.genes

    def _round(self, x: Number, digits: int, side: int) -> Number:
        """The first number of that many digits strictly beyond x."""
        x = fmpq(rational(x))
        unit = fmpq(10) ** (len(str(abs(x.p))) - len(str(x.q)) + 1 - digits)
        unit = fmpq(1) if self.domain.integer and unit < 1 else unit
        return tidy(side * ((side * x / unit).floor() + 1) * unit)

    def _short_of(self, threshold: Number) -> Number:
        return self._round(threshold, DIGITS, -self.side)

    def _exact_guesses(self, threshold: Number, genes: Genes) -> list[Number]:
        """The threshold if it is simple, or a simple number that it seems to tend to."""
        if self.domain.integer or complexity(threshold) < SIMPLE:
            return [threshold]
        near = rational(threshold)
        tolerance = (abs(near) or 1) * fmpq(1, 10**DIGITS)
        simple = [x for x in islice(convergents(near), 30) if complexity(x) < SIMPLE // 100]
        limits = [x for x in simple if 0 <= (x - near) * self.side < tolerance]
        is_plain = type(threshold) is reals.Real and sum(map(complexity, genes.values())) < 100
        return limits[:1] or [threshold] * is_plain

    def _rounded(self, threshold: Number) -> Iterator[Number]:
        """Coarse first, so that there is an answer whenever the time ends."""
        guesses = [self._round(threshold, digits, self.side) for digits in range(2, DIGITS + 1)]
        for guess in dict.fromkeys(guesses):
            yield guess
            if self.best.holds is None:
                yield tidy(guess + self.side * max(abs(guess), 1))
                return

    def _prove(self, value: Number, seconds: float) -> bool:
        if value not in self.domain or seconds <= 0:
            return False
        verdict = decide(self.at(value), seconds, self.scope)
        if verdict:
            self.best = changed(self.best, holds=public(value), proof=verdict)
        elif verdict.status == "refuted":
            self.best = changed(self.best, fails=public(value), refutation=verdict)
        return bool(verdict)

    def _refute(self, value: Number, genes: Genes) -> None:
        verdict = Search(self.at(value)).confirmed(genes, remaining() / 4)
        if verdict is not None:
            self.best = changed(self.best, fails=public(value), refutation=verdict)

    def _is_sharp(self, value: Number, genes: Genes) -> bool:
        """A linear gap that is 0 at the value, and wrong on one side, is wrong all along it."""
        if self.best.fails is None:
            return False
        if self.domain.integer:
            return bool(abs(value - self.best.fails) == 1)
        root = self._linear_root(genes)
        with suppress(Error):
            return root is not None and reals.compare(root, value) == 0
        return False
