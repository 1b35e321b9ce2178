"""Piecewise-linear functions as linear combinations of shared maxima.

Equal forms are equal functions. The converse holds often enough to save an enumeration: the order
of neurons and of maxima, positive rescaling, and inserted identities all leave the form as it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, inf, lcm
from typing import Any

from ..evaluation.layers import is_sympy
from ..networks.network import Network
from ..prover.clock import tick
from .domains import Box
from .polyhedra import integral

Form = dict[int, Any]  # atom: nonzero int or Fraction. Atom 0 is 1; the inputs follow, then maxima.

LARGEST_MAXIMUM = 2_000  # members; a maximum with more is not merged into the next


def plain(x: Any, divisor: Any = 1) -> Any:
    """An int where possible, since ints are much faster than Fractions."""
    if type(x) is type(divisor) is int and x % divisor == 0:
        return x // divisor
    value = Fraction(int(x.numerator), int(x.denominator)) / divisor
    return value.numerator if value.denominator == 1 else value


def combination(terms: Iterable[tuple[Any, Form]]) -> Form:
    total: Form = {}
    for factor, form in terms:
        for atom, coefficient in form.items():
            total[atom] = total.get(atom, 0) + factor * coefficient
    return {atom: coefficient for atom, coefficient in total.items() if coefficient}


class Forms:
    def __init__(self, count: int, box: Box | None = None) -> None:
        """With a rational box, forms need only be right on it."""
        self.inputs: list[Form] = [{i: 1} for i in range(1, count + 1)]
        self._members: dict[int, list[Form]] = {}
        self._atoms: dict[frozenset[Any], int] = {}
        self._ranges = None if box is None else [(1, 1), *[tuple(map(_end, s)) for s in box]]

    def realize(self, f: Network, forms: Sequence[Form]) -> list[Form]:
        r, s, unit = integral([*f.slopes("comparing structure"), 1])
        scale = 1  # the activation commutes with positive factors, so division can wait
        for k, layer in enumerate(f.affine_maps):
            tick()
            if k:
                forms = [combination([(s, u), (r - s, self.relu(u))]) for u in forms]
                scale *= unit
            forms = [
                combination([(bias, {0: scale}), *[(w, forms[j]) for j, w in weights.items()]])
                for weights, bias in zip(layer.weights, layer.biases, strict=True)
            ]
            scale *= layer.denominator
        return [{atom: plain(c, scale) for atom, c in form.items()} for form in forms]

    def maximum(self, a: Form, b: Form) -> Form:
        return combination([(1, b), (1, self.relu(combination([(1, a), (-1, b)])))])

    def relu(self, u: Form) -> Form:
        """relu(p - n) = max(p, n) - n, where p and n have positive coefficients."""
        if self._ranges is not None:
            lo, hi = self._range(u)
            if lo >= 0 or hi <= 0:
                return u if lo >= 0 else {}
        p = {atom: c for atom, c in u.items() if c > 0}
        n = {atom: -c for atom, c in u.items() if c < 0}
        return combination([(1, self._largest(self._spread(p) + self._spread(n))), (-1, n)])

    def _spread(self, form: Form) -> list[Form]:
        """Forms whose maximum is this one: c max(m) + rest = max(c m + rest) for c > 0."""
        maxima = [atom for atom in form if atom in self._members]
        if len(maxima) != 1 or len(members := self._members[maxima[0]]) > LARGEST_MAXIMUM:
            return [form]
        rest = dict(form)
        factor = rest.pop(maxima[0])
        if factor == 1 and not rest:
            return members
        return [combination([(factor, member), (1, rest)]) for member in members]

    def _largest(self, members: list[Form]) -> Form:
        """The common part and the common factor are taken out, so that the atom is shared."""
        highest: dict[frozenset[Any], Form] = {}
        for member in members:
            key: frozenset[Any] = frozenset(member.items()) - {(0, member.get(0))}
            if key not in highest or member.get(0, 0) > highest[key].get(0, 0):
                highest[key] = member
        members = list(highest.values())
        if len(members) == 1:
            return members[0]
        everywhere = set(members[0]).intersection(*members)
        common = {atom: min(member[atom] for member in members) for atom in everywhere}
        if common:
            members = [combination([(1, member), (-1, common)]) for member in members]
        sizes = [c for member in members for c in member.values()]
        factor = plain(gcd(*[c.numerator for c in sizes]), lcm(*[c.denominator for c in sizes]))
        if factor != 1:
            members = [{a: plain(c, factor) for a, c in member.items()} for member in members]
        key = frozenset(frozenset(member.items()) for member in members)
        if key not in self._atoms:
            self._atoms[key] = atom = 1 + len(self.inputs) + len(self._atoms)
            self._members[atom] = members
            if self._ranges is not None:
                self._ranges.append(tuple(map(max, zip(*map(self._range, members), strict=True))))
        return combination([(1, common), (factor, {self._atoms[key]: 1})])

    def _range(self, form: Form) -> tuple[Any, Any]:
        ranges = self._ranges or []
        lows = [(c, ranges[atom][c < 0]) for atom, c in form.items()]
        highs = [(c, ranges[atom][c > 0]) for atom, c in form.items()]
        return _total(lows, -inf), _total(highs, inf)


def _total(terms: list[tuple[Any, Any]], infinity: float) -> Any:
    if any(isinstance(end, float) for _, end in terms):
        return infinity
    return sum(c * end for c, end in terms)


def _end(end: Any) -> Any:
    return end if isinstance(end, float) else plain(end)


def has_form(f: Network) -> bool:
    slopes = (1, 0) if f.depth == 1 else f.activation.slopes
    return slopes is not None and f.rational and not any(map(is_sympy, slopes))
