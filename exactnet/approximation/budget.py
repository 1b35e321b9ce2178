"""Splitting the allowed error among the nodes of a graph.

A part that takes c/sqrt(d) neurons for the error d, and whose error counts s times, should get a
share in proportion to (s c^2)^(1/3). These guesses only steer: `compact` certifies the result.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import arb, fmpq

from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..kernel.errors import LimitError
from .circuit import check_nonzeros
from .curves import MAX_KNOTS, Curve
from .dyadic import down
from .forms import Form
from .graph import Graph, Node

MAX_FIT_WORK = 10_000_000  # knots times the operations of their function, over all curves

# (curve, tolerance) -> the error and the largest slope of its polyline
Fitter = Callable[[Curve, fmpq], tuple[fmpq, fmpq]]


def tolerances(graph: Graph, eps: fmpq, rival: int | None) -> dict[Node, fmpq]:
    """The error that each curve, square and product may add. Refuses before fitting anything."""
    budget = _Budget(graph)
    guessed = budget.split(eps, lambda curve, allowed: (allowed, _exact(curve.steepness)))
    fits = [(n.curve, t) for n, t in guessed.items() if n.curve and not n.curve.is_flat(t)]
    knots = {fit: int(_exact(fit[0].difficulty / arb(fit[1]).sqrt())) for fit in set(fits)}
    check_nonzeros(3 * sum(knots[fit] for fit in fits))
    if rival is not None and sum(knots[fit] for fit in fits) > rival:
        raise LimitError(f"the network would have more than {rival:,} parameters")
    if max(knots.values(), default=0) > MAX_KNOTS:
        raise LimitError(f"a function needs more than {MAX_KNOTS:,} knots; ask for a larger eps")
    if sum(curve.size * count for (curve, _), count in knots.items()) > MAX_FIT_WORK:
        raise LimitError(
            f"placing the knots would take more than {MAX_FIT_WORK:,} operations; "
            "ask for a larger eps"
        )
    return budget.split(eps, lambda c, allowed: (c.fit(allowed).error, c.fit(allowed).steepest))


class _Budget:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.nodes = graph, graph.nodes
        self.difficulty: dict[Node, arb] = dict.fromkeys(graph.inputs, arb(0))
        self.shares: dict[Node, list[arb]] = {}  # the node's own, then its arguments'
        for node in self.nodes:
            args = [_joint(self._shares(arg)) for arg in node.args]
            if node.kind == "max":  # errors do not add up here
                self.difficulty[node] = (args[0] + args[1]).mid()
            else:
                own = _share(arb(1), _own_difficulty(node))
                self.shares[node] = [own, *map(_share, _sensitivities(node), args)]
                self.difficulty[node] = _joint(self.shares[node])

    def _shares(self, form: Form[Node]) -> list[arb]:
        return [_share(arb(abs(w)), self.difficulty[part]) for part, w in form.terms.items()]

    def split(self, eps: fmpq, fitter: Fitter) -> dict[Node, fmpq]:
        allowed: dict[Node, fmpq] = {}
        own: dict[Node, fmpq] = {}

        def allow(form: Form[Node], error: fmpq) -> None:
            portions = _portions(self._shares(form), error)
            for (part, weight), portion in zip(form.terms.items(), portions, strict=True):
                if portion:
                    limit = down(portion / abs(weight))
                    allowed[part] = min(limit, allowed.get(part, limit))

        allow(self.graph.output, eps)
        for node in reversed(self.nodes):
            total = allowed.get(node, eps)  # an exact node is given nothing, and needs nothing
            if node.kind == "max":
                errors = [total, total]
            else:
                mine, *errors = _portions(self.shares[node], total)
                own[node] = down(mine, 6)  # few distinct tolerances, so that fits are shared
                sizes = [arg.range.magnitude for arg in node.args]
                if node.curve:
                    error, slope = fitter(node.curve, own[node])
                    errors = [max(total - error, errors[0]) / (slope or UNIT)]
                elif node.kind == "square":
                    errors = [errors[0] / (2 * sizes[0] + errors[0] / (2 * sizes[0]))]
                else:
                    second = errors[1] / sizes[0]
                    errors = [errors[0] / (sizes[1] + second), second]
            for arg, error in zip(node.args, errors, strict=True):
                allow(arg, error)
        return own


def _own_difficulty(node: Node) -> arb:
    """Never zero, so that every inexact node is allowed some error."""
    if node.curve:
        return (node.curve.difficulty + arb(_width(node.range)).sqrt() / 64).mid()
    widths = [_width(arg.range) for arg in node.args]
    return (arb(widths[0] * widths[-1]) * (fmpq(1, 8) if node.kind == "square" else 1)).sqrt().mid()


def _sensitivities(node: Node) -> list[arb]:
    if node.curve:
        typical = _width(node.range) / (_width(node.curve.span) or 1)
        return [max(node.curve.steepness, arb(typical).mid())]
    sizes = [arb(arg.range.magnitude) for arg in node.args]
    return [2 * sizes[0]] if node.kind == "square" else sizes[::-1]


def _width(span: Interval) -> fmpq:
    return span.hi - span.lo


def _share(sensitivity: arb, difficulty: arb) -> arb:
    weight = (sensitivity * difficulty * difficulty).mid()
    return weight.root(3).mid() if weight > 0 else weight


def _joint(shares: Sequence[arb]) -> arb:
    total = sum(shares, arb(0)).mid()
    return (total * total.sqrt()).mid()


def _portions(shares: Sequence[arb], error: fmpq) -> list[fmpq]:
    weights = [down(_exact(share)) for share in shares]
    total = sum(weights, NOUGHT)
    return [error * weight / total if weight else NOUGHT for weight in weights]


def _exact(guess: arb) -> fmpq:
    return Interval.around(guess.mid()).lo
