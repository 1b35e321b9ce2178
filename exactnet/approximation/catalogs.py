"""Approximable catalogs (Definitions 10 and 24), and those of Examples 12, 13, 15, 17 and 25."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from flint import fmpq

from ..geometry.formulas import Formula
from ..geometry.intervals import NOUGHT, UNIT
from ..geometry.targets import input_variables
from ..kernel.errors import Error
from ..networks.values import listed
from .dyadic import above, log2_above, power_above
from .functions import (
    CatalogFunction,
    exponential_function,
    lipschitz_function,
    maximum_function,
    product_function,
    square_function,
)
from .norms import vector_norm
from .problem import read_positive
from .weights import CONSTANT, Weight, read_rational

HALF = fmpq(1, 2)


class Catalog:
    """Functions whose networks, for each delta up to `threshold`, have at most `cost` parameters.

    `family` gives the members of an infinite catalog by name. The identity, "id", is always one.
    """

    def __init__(
        self,
        functions: Iterable[CatalogFunction],
        kappa: Any,
        threshold: Any = 1,
        weight: Weight = CONSTANT,
        logarithmic: bool = False,
        family: Callable[[str], CatalogFunction] | None = None,
    ) -> None:
        if len(constants := listed(kappa, "kappa")) != 4:
            raise Error(f"kappa must have 4 entries, but has {len(constants)}")
        self.kappa = tuple(
            read_rational(k, f"kappa_{i}", int(i < 2)) for i, k in enumerate(constants)
        )
        self.threshold = min(
            read_positive(threshold, "the threshold"), HALF if logarithmic else UNIT
        )
        self.weight, self.logarithmic, self._family = weight, logarithmic, family
        self.functions = {f.name: self._admitted(f) for f in (maximum_function(1), *functions)}

    def __getitem__(self, name: str | CatalogFunction) -> CatalogFunction:
        """The member of that name or formula. A function is admitted if it fits the catalog."""
        if isinstance(name, CatalogFunction):
            return name if self.functions.get(name.name) is name else self._admitted(name)
        if name not in self.functions:
            if self._family is None or not isinstance(name, str):
                raise Error(f"the catalog has {', '.join(self.functions)}, but not {name}")
            self.functions[name] = self._admitted(self._family(name))
        return self.functions[name]

    def _admitted(self, f: CatalogFunction) -> CatalogFunction:
        if not isinstance(f, CatalogFunction):
            raise Error(f"expected a catalog function, found {type(f).__name__}")
        if f.weight not in (CONSTANT, self.weight):
            raise Error(f"{f.name} is approximated for another weight than the catalog's")
        if size_at_zero(f) > self.kappa[0]:
            raise Error(f"{f.name} at 0 could not be shown to be within kappa_0 = {self.kappa[0]}")
        return f

    def rate(self, delta: fmpq) -> fmpq:
        return power_above(log2_above(1 / delta) if self.logarithmic else 1 / delta, self.kappa[3])

    def cost(self, f: CatalogFunction, delta: fmpq) -> fmpq:
        size = power_above(max(f.inputs, f.outputs), self.kappa[2])
        return self.kappa[1] * size * self.rate(delta)


def size_at_zero(f: CatalogFunction) -> fmpq:
    values = [Formula(y, input_variables(f.inputs)).at([NOUGHT] * f.inputs) for y in f.formulas]
    sizes = [value.magnitude for value in values if value is not None]
    if len(sizes) < len(values):
        raise Error(f"{f.name} is undefined at 0")
    return vector_norm(sizes, euclidean=len(sizes) > 1)


def lipschitz_catalog(K: Any, r: Any = None, q: Any = None, maxima: bool = False) -> Catalog:
    """Example 12, or with `maxima` Example 13: on [-r, r], or for the weight 1/(1 + x^q)."""
    lipschitz_function("0", K, r, q)
    K = read_rational(K, "K", 1)

    def family(name: str) -> CatalogFunction:
        if maxima and re.fullmatch("max[1-9][0-9]{0,3}", name):
            return maximum_function(int(name[3:]))
        return lipschitz_function(name, K, r, q)

    growth = 3 if maxima else 0
    if q is None:
        return Catalog([], (K, 3 * K * read_positive(r, "r") + 4, growth, 1), family=family)
    t = 1 + 1 / (read_rational(q, "q") - 1)
    kappa = (K, 5 * above(power_above(2 * K, t)), growth, t)
    return Catalog([], kappa, weight=Weight.decaying(q), family=family)


def radial_catalog(r: Any) -> Catalog:
    """Example 15: "id", "e" and "sq"."""
    r = read_rational(r, "r", 5)
    return Catalog([exponential_function(), square_function(r)], (1, 4, 0, 1), 1 / r**3)


def lipschitz_product_catalog(K: Any, r: Any, R: Any) -> Catalog:
    """Example 17: the K-Lipschitz functions on [-r, r], and "pr" on [-R, R]^2."""
    K, r, R = read_rational(K, "K", 1), read_positive(r, "r"), read_positive(R, "R")
    kappa = (K, max(3 * K * r + 4, 105 * R * R), 0, 1)
    functions, threshold = [product_function(R)], min(HALF, R * R / 2)
    return Catalog(functions, kappa, threshold, family=lambda name: lipschitz_function(name, K, r))


def product_catalog(r: Any, d: int) -> Catalog:
    """Example 25: "id", and "pr" on [-r^d, r^d]^2. It is log-approximable."""
    r, d = read_rational(r, "r", 1), read_count(d, "d")
    kappa = (1, 208 if r == 1 else 320 * d + 208, 0, 1)
    return Catalog([product_function(r**d)], kappa, min(HALF, 1 / r), logarithmic=True)


def read_count(value: Any, name: str, least: int = 1, most: int = 10_000) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or not least <= value <= most:
        raise Error(f"{name} must be an integer from {least} to {most:,}, but is {value!r}")
    return value
