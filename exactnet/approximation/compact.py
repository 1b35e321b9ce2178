"""The compact construction, and the proof of its bounds.

Each node's network value is known to lie within `error` of the true value. It may therefore leave
the true range. A polyline goes on beyond its span, so its own slope bounds the damage; squares and
products are built on the true range widened by the error.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from flint import fmpq, fmpz

from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..kernel.errors import LimitError
from .budget import tolerances
from .circuit import Block, Layout, Signal, check_nonzeros, input_signals
from .curves import Polyline
from .dyadic import above, down, outward, power_below, root_above, up
from .forms import Form, combine
from .graph import Graph, Node

# The rest of eps is left for rounding the weights to floats.
SPENT = fmpq(127, 128)


@dataclass(frozen=True)
class Value:
    """What the network computes for a node, with bounds that hold on the box."""

    form: Form[Signal]
    error: fmpq
    slopes: dict[int, fmpq]  # of the partial derivatives
    lipschitz: fmpq

    def around(self, truth: Interval) -> Interval:
        return truth + Interval(-self.error, self.error)


@dataclass(frozen=True)
class Design:
    layout: Layout
    error: fmpq
    lipschitz: fmpq


def design(graph: Graph, eps: fmpq, rival: int | None = None) -> Design:
    """The smallest design found, over the number of layers that each square takes.

    It gives up early if it plainly needs more than `rival` parameters.
    """
    allowed = tolerances(graph, eps * SPENT, rival)
    designs: list[Design] = []
    stages = 1
    while True:
        builder = _Builder(graph, allowed, stages)
        try:
            found = builder.run()
            check_nonzeros(found.layout.size)
            designs.append(found)
        except LimitError:
            if not designs and not builder.could_be_deeper:
                raise
        growing = len(designs) > 2 and all(
            later.layout.params > designs[-3].layout.params for later in designs[-2:]
        )
        if growing or not builder.could_be_deeper:
            return min(designs, key=lambda design: design.layout.params)
        stages += max(1, stages // 3)


class _Builder:
    def __init__(self, graph: Graph, allowed: dict[Node, fmpq], stages: int) -> None:
        self.graph, self.allowed, self.stages = graph, allowed, stages
        self.could_be_deeper = False
        self.neurons = 0
        self.inputs = input_signals([node.range for node in graph.inputs])
        self.values = {
            node: Value(Form.of(signal), NOUGHT, {i: UNIT}, UNIT)
            for i, (node, signal) in enumerate(zip(graph.inputs, self.inputs, strict=True))
        }

    def run(self) -> Design:
        for node in self.graph.nodes:
            self.values[node] = self._node(node, *map(self._affine, node.args))
        output = self._affine(self.graph.output)
        return Design(Layout(self.inputs, output.form), output.error, output.lipschitz)

    def _affine(self, form: Form[Node]) -> Value:
        parts = [(weight, self.values[node]) for node, weight in form.terms.items()]
        return _chained(
            combine([(weight, value.form) for weight, value in parts], form.constant),
            sum((abs(weight) * value.error for weight, value in parts), NOUGHT),
            [(abs(weight), value) for weight, value in parts],
        )

    def _node(self, node: Node, *args: Value) -> Value:
        if node.curve:
            return _bent(node.curve.fit(self.allowed[node]), args[0], node.curve.span)
        truths = [arg.range for arg in node.args]
        spans = [arg.around(truth) for arg, truth in zip(args, truths, strict=True)]
        a, b = args[0], args[-1]
        if node.kind == "max":
            return _larger(a, b, spans[0] - spans[1])
        inherited = truths[0].magnitude * b.error + spans[-1].magnitude * a.error
        if node.kind == "square":
            form, step = self._square(a.form, spans[0], self.allowed[node])
            return _chained(form, step**2 / 8 + inherited, [(2 * spans[0].magnitude + step, a)])
        # ab = ((a + kb)^2 - (a - kb)^2)/(4k), where k gives both summands about the same width.
        k = power_below((spans[0].hi - spans[0].lo) / (spans[1].hi - spans[1].lo) * fmpq(7, 5))
        (plus, plus_step), (minus, minus_step) = (
            self._square(
                a.form + b.form.times(c),
                spans[0] + spans[1] * Interval(c),
                2 * k * self.allowed[node],
            )
            for c in (k, -k)
        )
        wobble = (plus_step + minus_step) / 4  # a chord's slope is within its step of 2t
        return _chained(
            (plus - minus).times(1 / (4 * k)),
            (plus_step**2 + minus_step**2) / (32 * k) + inherited,
            [(spans[1].magnitude + wobble / k, a), (spans[0].magnitude + wobble, b)],
        )

    def _square(self, t: Form[Signal], span: Interval, allowed: fmpq) -> tuple[Form[Signal], fmpq]:
        """t^2 within step^2/8, for t in the span, and that step.

        On a grid of width w, t^2 = chord(t) - w u + u^2, where the sawtooth u is the distance to
        the nearest even grid point. Each layer takes one such step, and leaves u^2 to the next.
        """
        span = outward(span, 6)
        width = span.hi - span.lo
        pieces = int((width / down(Interval(8 * allowed).sqrt().lo, 7)).ceil())
        self.could_be_deeper |= pieces > 2**self.stages
        radices = _radices(pieces, self.stages)
        self.neurons += sum(radices)
        check_nonzeros(3 * self.neurons)
        step = up(width / prod(radices), 7)
        lo, width, parts = span.lo, step * prod(radices), []
        for stage, count in enumerate(radices, 1):
            w = width / count
            block = Block.after(t, [lo + j * w for j in range(count)])
            values = Interval(lo, lo + width).pow(Interval(fmpq(2))) - Interval(lo * lo)
            values += Interval(-w * w, w * w)
            if stage == len(radices):
                parts.append(block.signal([2 * lo + w, *[2 * w] * (count - 1)], values))
            else:
                parts.append(block.signal([2 * lo, *_cycle(4 * w, NOUGHT, count - 1)], values))
                t = block.signal([UNIT, *_cycle(fmpq(-2), fmpq(2), count - 1)], Interval(NOUGHT, w))
            lo, width = NOUGHT, w
        return combine([(UNIT, part) for part in parts], span.lo**2 - step**2 / 8), step


def _cycle(first: fmpq, second: fmpq, count: int) -> list[fmpq]:
    return ([first, second] * count)[:count]


def _radices(pieces: int, stages: int) -> list[int]:
    """At most `stages` nearly equal factors, whose product is at least `pieces`."""
    radices = []
    for left in range(min(stages, max(1, (pieces - 1).bit_length())), 0, -1):
        radix = int(fmpz(pieces).root(left))
        radices.append(radix if radix**left >= pieces else radix + 1)
        pieces = -(-pieces // radices[-1])
    return [radix for radix in radices if radix > 1] or [1]


def _bent(line: Polyline, t: Value, span: Interval) -> Value:
    form = t.form.times(line.slopes[0], line.intercept)
    if line.knots:
        reach = t.around(span).hi - line.knots[0]
        turns = Interval(min(line.slopes), max(line.slopes)) - Interval(line.slopes[0])
        form += Block.after(t.form, line.knots).signal(line.bends, turns * Interval(reach))
    return _chained(form, line.error + line.steepest * t.error, [(line.steepest, t)])


def _larger(a: Value, b: Value, lead: Interval) -> Value:
    excess = Block.after(a.form - b.form, [NOUGHT]).signal([UNIT], lead.max(Interval(NOUGHT)))
    slopes = {i: max(a.slopes.get(i, NOUGHT), b.slopes.get(i, NOUGHT)) for i in a.slopes | b.slopes}
    return Value(b.form + excess, max(a.error, b.error), slopes, max(a.lipschitz, b.lipschitz))


def _chained(form: Form[Signal], error: fmpq, args: Sequence[tuple[fmpq, Value]]) -> Value:
    """The chain rule, given a bound of the derivative in each argument."""
    slopes: dict[int, fmpq] = {}
    for factor, arg in args:
        for i, slope in arg.slopes.items():
            slopes[i] = above(slopes.get(i, NOUGHT) + factor * slope)
    summed = sum((factor * arg.lipschitz for factor, arg in args), NOUGHT)
    length = root_above(sum((slope * slope for slope in slopes.values()), NOUGHT))
    return Value(form, above(error), slopes, min(above(summed), length))
