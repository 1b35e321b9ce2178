"""From a formula's graph to a catalog network whose domain contains the box."""

from __future__ import annotations

from flint import fmpq

from ..evaluation.layers import Layer
from ..geometry.formulas import Formula
from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..kernel.errors import Error, LimitError
from ..kernel.terms import node, number, replace
from .catalog_network import CatalogLayer, CatalogNetwork
from .catalogs import HALF, Catalog, size_at_zero
from .curves import Curve, T
from .dyadic import above, log2_above
from .forms import Form
from .functions import (
    CatalogFunction,
    exponential_function,
    interpolated,
    maximum_function,
    product_function,
    square_function,
)
from .graph import Graph, Node
from .problem import quoted

MAX_CATALOG_FUNCTIONS = 200_000  # over all layers, identities included


def translate(graph: Graph) -> CatalogNetwork:
    """Each node goes into the first layer that can hold it. Identities carry the rest."""
    nodes, levels = graph.nodes, dict.fromkeys(graph.inputs, 0)
    needed: dict[Node, int] = {}  # up to which layer
    for part in nodes:
        used = [atom for arg in part.args for atom in arg.terms]
        levels[part] = 1 + max((levels[atom] for atom in used), default=0)
        needed |= {atom: max(levels[part], needed.get(atom, 0)) for atom in used}
    depth = max(levels.values())
    needed |= dict.fromkeys(graph.output.terms, depth + 1)
    if sum(needed[part] - levels[part] for part in needed) > MAX_CATALOG_FUNCTIONS:
        raise LimitError(f"the catalog network has more than {MAX_CATALOG_FUNCTIONS:,} functions")

    members, identity = _Members(nodes), maximum_function(1)
    layers, live = [], graph.inputs
    for level in range(1, depth + 1):
        fresh = [part for part in nodes if levels[part] == level]
        kept = [part for part in live if needed.get(part, 0) > level]
        calls = [*map(members.call, fresh), *[(identity, [Form.of(part)]) for part in kept]]
        layers.append(_layer(live, calls))
        live = fresh + kept
    if not depth or graph.output.constant or graph.output.terms != {live[0]: UNIT}:
        layers.append(_layer(live, [(identity, [graph.output])]))
    return CatalogNetwork(layers, members.catalog())


Call = tuple[CatalogFunction, list[Form[Node]]]


def _layer(live: list[Node], calls: list[Call]) -> CatalogLayer:
    column = {part: j for j, part in enumerate(live)}
    forms = [form for _, args in calls for form in args]
    rows = [{column[part]: w for part, w in form.terms.items()} for form in forms]
    affine = Layer.from_sparse(len(live), rows, [form.constant for form in forms])
    return CatalogLayer(affine, tuple(f for f, _ in calls))


class _Members:
    """The catalog: one square and one product, on sets that hold all their arguments."""

    def __init__(self, nodes: list[Node]) -> None:
        self.kinds = {part.kind for part in nodes}
        self.r, self.R = (
            above(
                max([UNIT, *[a.range.magnitude for n in nodes if n.kind == kind for a in n.args]])
            )
            for kind in ("square", "product")
        )
        self.fixed = {
            "square": square_function(self.r),
            "product": product_function(self.R),
            "max": maximum_function(2),
        }
        # Each curve is f(scale*t + shift).
        self.curves: dict[Curve, tuple[CatalogFunction, fmpq, fmpq]] = {}

    def call(self, part: Node) -> Call:
        if part.curve is None:
            return self.fixed[part.kind], list(part.args)
        if part.curve not in self.curves:
            self.curves[part.curve] = _as_decay(part.curve) or _as_lipschitz(part.curve)
        f, scale, shift = self.curves[part.curve]
        return f, [part.args[0].times(scale, shift)]

    def catalog(self) -> Catalog:
        """Its constants come from Section IV, Lemma 14 and Proposition 16."""
        curves = [f for f, _, _ in self.curves.values()]
        functions = [*curves, *[f for kind, f in self.fixed.items() if kind in self.kinds]]
        if not curves:
            costs = {
                "square": 52 + 80 * log2_above(self.r),
                "product": 208 + 320 * log2_above(self.R),
            }
        else:
            costs = {"square": max(fmpq(52), 14 * self.r**2), "product": 105 * self.R**2}
        kappa1 = max(
            [fmpq(13 if "max" in self.kinds else 4)]
            + [above(cost) for kind, cost in costs.items() if kind in self.kinds]
            + [3 * f.L * (f.Q[0][1] or NOUGHT) + 4 for f in curves]
        )
        kappa = (max([UNIT, *map(size_at_zero, curves)]), kappa1, 0, 1)
        return Catalog(functions, kappa, HALF, logarithmic=not curves)


def _as_decay(curve: Curve) -> tuple[CatalogFunction, fmpq, fmpq] | None:
    """The exponential of an affine function that is nowhere positive."""
    if curve.body.op != "exp":
        return None
    inner = Formula(curve.body.args[0], [T])
    slope, start = inner.derivative(0).enclose([curve.span]), inner.at([curve.span.lo])
    if slope is None or start is None or slope.lo != slope.hi or start.lo != start.hi:
        return None
    if max(start.hi, start.hi + slope.hi * (curve.span.hi - curve.span.lo)) > 0:
        return None
    return exponential_function(), -slope.lo, slope.lo * curve.span.lo - start.lo


def _as_lipschitz(curve: Curve) -> tuple[CatalogFunction, fmpq, fmpq]:
    """Shifted, since a set Q is centred at 0."""
    if (K := curve.lipschitz()) is None:
        raise Error(
            f"the paper's method needs Lipschitz functions, and {quoted(curve.body)} may have no "
            'bounded slope on its range; use method "compact"'
        )
    middle = curve.span.middle
    body = replace(curve.body, {T: node("add", T, number(middle))}) if middle else curve.body
    radius = (curve.span - Interval(middle)).magnitude or UNIT  # a constant has no span
    return interpolated(body, K, radius), UNIT, -middle
