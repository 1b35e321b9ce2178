"""Weight functions with controlled decay (Definition 7 and Lemma 8)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq

from ..evaluation import reals
from ..kernel.errors import Error
from ..networks.values import exact, public
from .dyadic import fraction


def read_rational(value: Any, name: str, least: int = 0) -> fmpq:
    found = exact(value, name)
    if not isinstance(found, fmpq) or found < least:
        raise Error(f"{name} must be a rational number of at least {least}, but is {found}")
    return found


@dataclass(frozen=True)
class Weight:
    """w(x) = 1/max(floor, the sum of a x^b over the terms (b, a)). The default is constant."""

    terms: tuple[tuple[Fraction, Fraction], ...] = ()
    floor: Fraction = Fraction(1)

    @staticmethod
    def reciprocal(coefficients: Mapping[Any, Any], floor: Any = 1) -> Weight:
        """From {exponent: coefficient}."""
        terms = [
            (fraction(read_rational(b, "an exponent")), fraction(read_rational(a, "a coefficient")))
            for b, a in coefficients.items()
        ]
        if not (least := read_rational(floor, "the floor")):
            raise Error("the floor of a weight must be positive")
        return Weight(tuple(sorted(terms)), fraction(least))

    @staticmethod
    def decaying(q: Any) -> Weight:
        """1/(1 + x^q)."""
        if not read_rational(q, "q"):
            raise Error("q must be positive")
        return Weight.reciprocal({0: 1, q: 1})

    @property
    def control(self) -> tuple[Fraction, Fraction]:
        """(s1, s2) with s1 r^s2 w(r max(x, 1)) >= w(x) for all x >= 0 and r >= 1."""
        s1 = max(Fraction(1), sum(a for _, a in self.terms) / self.floor)
        return s1, max((b for b, _ in self.terms), default=Fraction(0))

    def __call__(self, x: Any) -> Any:
        size = reals.exact(exact(x, "x"))
        if reals.sign(size) < 0:
            raise Error(f"a weight takes a norm, but x is {x}")
        parts = [
            reals.product([reals.exact(a), reals.power(size, reals.exact(b))])
            for b, a in self.terms
        ]
        value = reals.divide(1, reals.maximum(reals.exact(self.floor), reals.total(parts)))
        return public(reals.to_sympy(value))


CONSTANT = Weight()
