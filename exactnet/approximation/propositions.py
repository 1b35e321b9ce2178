"""The families of Propositions 28 to 35, with the catalog networks that their proofs use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from ..evaluation.layers import Layer
from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..kernel import terms
from ..kernel.errors import Error
from ..networks.values import exact_matrix, exact_vector, is_collection, listed
from .catalog_network import CatalogLayer, CatalogNetwork
from .catalogs import (
    HALF,
    Catalog,
    lipschitz_catalog,
    product_catalog,
    radial_catalog,
    read_count,
    size_at_zero,
)
from .circuit import Block, Layout, input_signals
from .compact import SPENT
from .compiler import approximate
from .curves import Curve, T
from .dyadic import above, fraction, log2_above, power_above, root_above, up
from .forms import Form, combine
from .functions import X1, CatalogFunction, lipschitz_function, maximum_function, product_function
from .norms import vector_norm
from .paper import Construction
from .problem import Box, read_positive
from .result import Approximation
from .weights import read_rational

MAX_FAMILY_INPUTS = 1_000


@dataclass(frozen=True)
class Instance:
    """One function of a family, on the cube [-r, r]^d or, with a weight, everywhere."""

    catalog_network: CatalogNetwork
    r: fmpq | None
    eps: fmpq
    _bound: fmpq

    @property
    def box(self) -> Box | None:
        if self.r is None:
            return None
        return ((fraction(-self.r), fraction(self.r)),) * self.catalog_network.inputs

    @property
    def printed_bound(self) -> int:
        return int(self._bound.floor())

    @property
    def paper_params(self) -> int:
        """Counted without building the network."""
        return Construction(self.catalog_network, self.eps).params

    def approximate(self, method: str = "compact") -> Approximation:
        xi = self.catalog_network
        if method == "paper":
            found = Construction(xi, self.eps).build(self.box)
            return replace(found, paper_bound=self.printed_bound)
        if self.box is None and method == "compact":
            found = _weighted_sum(xi, self.eps)
        else:
            found = approximate(xi.formulas()[0], self.box or (0, 0), self.eps, method)
        return replace(found, paper_bound=self.printed_bound, paper_params=self.paper_params)


def proposition_28(d: int, eps: Any, f: Any = "sin(x)", K: Any = 1, r: Any = 1) -> Instance:
    """The sum of f_i(x_i). Here and below, f is one formula in x, or a list with one for each i."""
    d, eps, K, r = _read(d, eps, K, r)
    xi = _sum(lipschitz_catalog(K, r), f, d, "id")
    return Instance(xi, r, eps, fmpq(4000, 7) * K**2 * r * d**5 / eps)


def proposition_29(
    d: int, eps: Any, f: Any = "sin(x)", outer: str = "tanh(x)", K: Any = 1, r: Any = 1
) -> Instance:
    """`outer` of the sum of f_i(x_i)."""
    d, eps, K, r = _read(d, eps, K, r)
    xi = _sum(lipschitz_catalog(K, d * K * (r + 1)), f, d, outer)
    return Instance(xi, r, eps, fmpq(5000, 6) * K**4 * r * d**6 / eps)


def proposition_30(
    d: int, eps: Any, f: Any = "sin(x)", g: Any = "tanh(x)", K: Any = 1, r: Any = 1
) -> Instance:
    """h_1 = f_1 and h_i = g_i(max(h_(i-1), f_i(x_i))). A list g holds g_2 to g_d."""
    d, eps, K, r = _read(d, eps, K, r)
    R = K * (r + 1)
    catalog = Catalog([maximum_function(2)], (K, 13 * K**2 * r, 0, 1))
    fs = [catalog[lipschitz_function(text, K, R)] for text in _each(f, d)]
    xi = _chain(catalog, fs, catalog["max2"], _vanishing(g, d - 1, UNIT, R))
    return Instance(xi, r, eps, fmpq(30000, 7) * K**3 * r * power_above(d, fmpq(13, 2)) / eps)


def proposition_31(d: int, eps: Any, f: Any = "sin(x)", K: Any = 1, q: Any = 2) -> Instance:
    """The sum of f_i(x_i) on the whole space, for the weight 1/(1 + |x|^q)."""
    d, eps, K, q = _read(d, eps, K, q)
    xi = _sum(lipschitz_catalog(K, q=q), f, d, "id")
    t = q / (q - 1)
    growth = power_above(8 * K**2 * d, t * (q + 1)) * d**4 * power_above(1 / eps, t)
    return Instance(xi, None, eps, fmpq(2000, 9) * growth)


def proposition_32(d: int, eps: Any, f: Any = "sin(x)", g: Any = "tanh(x)", K: Any = 1) -> Instance:
    """h_1 = f_1 and h_i = g_i(h_(i-1) f_i(x_i)), with r just above 1/(sqrt(8) K)."""
    d, eps, K, _ = _read(d, eps, K, 1, most=fmpq(1, 16))
    R = up(root_above(fmpq(1, 8)), 20)
    catalog = Catalog([product_function(R, UNIT)], (K, max(3 * K * R + 4, 105 * R * R), 0, 1))
    fs = _vanishing(f, d, K, R)
    xi = _chain(catalog, fs, catalog["pr"], _vanishing(g, d - 1, UNIT, R))
    return Instance(xi, R / K, eps, fmpq(30000, 7) * K**2 * power_above(d, fmpq(13, 2)) / eps)


def proposition_33(d: int, eps: Any, r: Any = 1) -> Instance:
    """The product of the inputs. For 1 < r < 2, where none is printed, the bound is that for 2."""
    catalog = product_catalog(r, read_count(d, "d", 2, MAX_FAMILY_INPUTS))
    d, eps, _, r = _read(d, eps, 1, r, most=catalog.threshold)
    xi = CatalogNetwork([_plain(n, catalog["pr"]) for n in range(d, 1, -1)], catalog)
    factor = fmpq(1, 3) * d**6 if r == 1 else fmpq(2, 5) * log2_above(max(r, fmpq(2))) * d**8
    return Instance(xi, r, eps, 10**5 * factor * log2_above(fmpq(d)) * log2_above(1 / eps))


def proposition_34(
    d: int, eps: Any, f: str = "sin(x)", theta: Any = None, K: Any = 1, r: Any = 1
) -> Instance:
    """The ridge function f(theta . x). By default theta is all ones."""
    d, eps, K, r = _read(d, eps, K, r)
    row = _rationals(exact_vector([1] * d if theta is None else theta, "theta"), d, "theta")
    S = max(UNIT, *map(abs, row))
    xi = CatalogNetwork([([row], [0], f)], lipschitz_catalog(K, d * r * S))
    return Instance(xi, r, eps, fmpq(1000, 7) * K**2 * r * S**2 * d**6 / eps)


def proposition_35(
    d: int, eps: Any, u: Any = (1,), alpha: Any = None, centres: Any = None, r: Any = 4
) -> Instance:
    """The sum of u_i exp(-alpha_i |x - centres_i|^2). By default alpha is 1 and the centres 0."""
    d, eps, _, r = _read(d, eps, 1, r)
    N = len(u := exact_vector(u, "u"))
    alpha = _rationals(exact_vector([1] * N if alpha is None else alpha, "alpha"), N, "alpha")
    rows = exact_matrix([[0] * d] * N if centres is None else centres, "centres")
    shifts = _rationals(
        [x for row in rows for x in _rationals(row, d, "a centre")], N * d, "centres"
    )
    if min(alpha) < 0:
        raise Error("alpha must not be negative")
    S = max(UNIT, 5 - r, *map(abs, [*_rationals(u, N, "u"), *alpha, *shifts]))
    catalog = radial_catalog(r + S)
    _read(d, eps, 1, r, most=catalog.threshold)
    copies = Layer.from_sparse(d, [{j: 1} for j in range(d)] * N, [-x for x in shifts])
    blocks = [dict.fromkeys(range(i * d, i * d + d), a) for i, a in enumerate(alpha)]
    layers = [
        CatalogLayer(copies, (catalog["sq"],) * (N * d)),
        CatalogLayer(Layer.from_sparse(N * d, blocks, [0] * N), (catalog["e"],) * N),
        ([u], [0], "id"),
    ]
    bound = fmpq(10**4, 6) * (r + S) * S**2 * power_above(N, fmpq(11, 2)) * d**5 / eps
    return Instance(CatalogNetwork(layers, catalog), r, eps, bound)


def _read(d: Any, eps: Any, K: Any, r: Any, most: fmpq = UNIT) -> tuple[int, fmpq, fmpq, fmpq]:
    if (tolerance := read_positive(eps, "eps")) > most:
        raise Error(f"this proposition needs eps <= {most}, but eps is {tolerance}")
    count = read_count(d, "d", most=MAX_FAMILY_INPUTS)
    return count, tolerance, read_rational(K, "K", 1), read_rational(r, "r (or q)", 1)


def _rationals(values: list[Any], count: int, name: str) -> list[fmpq]:
    if len(values) != count or not all(isinstance(x, fmpq) for x in values):
        raise Error(f"{name} must hold {count} rational numbers")
    return values


def _each(formulas: Any, count: int) -> list[Any]:
    found = listed(formulas, "the functions") if is_collection(formulas) else [formulas] * count
    if len(found) != count:
        raise Error(f"expected {count} functions, found {len(found)}")
    return found


def _vanishing(formulas: Any, count: int, K: fmpq, R: fmpq) -> list[CatalogFunction]:
    texts = _each(formulas, count)
    functions = {text: lipschitz_function(text, K, R) for text in texts}
    for f in functions.values():
        if size_at_zero(f):
            raise Error(f"this proposition needs {f.name} to be 0 at 0")
    return [functions[text] for text in texts]


def _plain(width: int, *functions: CatalogFunction) -> CatalogLayer:
    """The functions on the first of `width` values, and identities on the rest."""
    rest = (maximum_function(1),) * (width - sum(f.inputs for f in functions))
    return CatalogLayer(Layer(width, [{j: 1} for j in range(width)], [0] * width), functions + rest)


def _sum(catalog: Catalog, f: Any, d: int, outer: str) -> CatalogNetwork:
    inner = _plain(d, *[catalog[text] for text in _each(f, d)])
    return CatalogNetwork([inner, ([[1] * d], [0], outer)], catalog)


def _chain(
    catalog: Catalog,
    fs: Sequence[CatalogFunction],
    join: CatalogFunction,
    gs: Sequence[CatalogFunction],
) -> CatalogNetwork:
    layers = [_plain(len(fs), *fs)]
    for width, g in zip(range(len(fs), 1, -1), gs, strict=True):
        layers += [_plain(width, join), _plain(width - 1, g)]
    return CatalogNetwork(layers, catalog)


def _weighted_sum(xi: CatalogNetwork, eps: fmpq) -> Approximation:
    """One hidden layer: each summand is fitted on [-r, r], with slopes of at most M.

    Outside, they gain an error of at most (K + M) sqrt(d) |x|, against a weight below |x|^-q.
    """
    functions, d = xi.layers[0].functions, xi.inputs
    K, (_, q) = xi.layers[0].L, xi.catalog.weight.control
    M, exponent = 2 * K, fmpq(q.denominator, q.numerator - q.denominator)
    r = up(power_above((K + M) * root_above(fmpq(d)) / (eps * HALF), exponent), 8)
    span, parts, steepest = Interval(-r, r), [], []
    lines = {
        f: Curve(terms.replace(f.formulas[0], {X1: T}), span).fit(eps * HALF * SPENT / d)
        for f in set(functions)
    }
    inputs = input_signals([span] * d)  # nothing is carried, so no range is relied on
    for x, line in zip(inputs, map(lines.__getitem__, functions), strict=True):
        if line.steepest > M:
            raise Error("the fitted summands are too steep to be certified; choose a smaller eps")
        block = Block.after(Form.of(x), [-r, *line.knots])
        parts.append((UNIT, block.signal([line.slopes[0], *line.bends], span)))
        parts.append((UNIT, Form({}, line.intercept - r * line.slopes[0])))
        steepest.append(line.steepest)
    network = Layout(inputs, combine(parts, NOUGHT)).network()
    error = above(sum((lines[f].error for f in functions), eps * HALF))
    lipschitz = fraction(vector_norm(steepest))
    return Approximation(
        network, fraction(error), fraction(eps), None, "compact", "relu", lipschitz
    )
