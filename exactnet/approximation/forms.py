"""Affine combinations of atoms, each of which has a known range."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from math import gcd, lcm
from typing import Generic, TypeVar

from flint import fmpq

from ..geometry.intervals import NOUGHT, UNIT, Interval
from .dyadic import power_below

Key = tuple[tuple[int, int, int], ...]


@dataclass(eq=False)
class Atom:
    range: Interval
    # Atoms are made after those they depend on, so this orders them.
    serial: int = field(default_factory=count().__next__, init=False)


A = TypeVar("A", bound=Atom)


@dataclass(eq=False)
class Form(Generic[A]):
    terms: dict[A, fmpq] = field(default_factory=dict)  # no coefficient is zero
    constant: fmpq = field(default_factory=fmpq)

    @staticmethod
    def of(atom: A) -> Form[A]:
        return Form({atom: UNIT})

    def __sub__(self, other: Form[A]) -> Form[A]:
        return combine([(UNIT, self), (-UNIT, other)])

    def __add__(self, other: Form[A]) -> Form[A]:
        return combine([(UNIT, self), (UNIT, other)])

    def times(self, factor: fmpq, plus: fmpq = NOUGHT) -> Form[A]:
        return combine([(factor, self)], plus)

    @cached_property
    def range(self) -> Interval:
        parts = (atom.range * Interval(weight) for atom, weight in self.terms.items())
        return sum(parts, Interval(self.constant))

    @cached_property
    def key(self) -> Key:
        """Equal for forms that differ by a constant."""
        return tuple(sorted((a.serial, int(w.p), int(w.q)) for a, w in self.terms.items()))

    @cached_property
    def direction(self) -> tuple[fmpq, Form[A]]:
        """(scale, unit) with self = scale*unit + constant. Multiples of a form share the unit."""
        if not self.terms:
            return NOUGHT, Form()
        scale = fmpq(gcd(*[p for _, p, _ in self.key]), lcm(*[q for _, _, q in self.key]))
        scale *= power_below(max(map(abs, self.terms.values())) / scale)
        scale = scale if self.key[0][1] > 0 else -scale
        return scale, Form({atom: weight / scale for atom, weight in self.terms.items()})


def combine(parts: Iterable[tuple[fmpq, Form[A]]], constant: fmpq = NOUGHT) -> Form[A]:
    terms: dict[A, fmpq] = {}
    for factor, form in parts:
        constant += factor * form.constant
        for atom, weight in form.terms.items():
            terms[atom] = terms.get(atom, NOUGHT) + factor * weight
    return Form({atom: weight for atom, weight in terms.items() if weight}, constant)
