"""Blocks of ReLU neurons that feed each other, and their layout as a layered network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import lcm

from flint import fmpq

from ..evaluation.layers import Layer
from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..kernel.errors import LimitError
from ..networks.network import Network
from .dyadic import down, outward
from .forms import Atom, Form, Key, combine

MAX_NONZEROS = 5_000_000


@dataclass(eq=False)
class Block:
    """The neurons relu(argument - knot), one for each knot, in the hidden layer `level`."""

    argument: Form[Signal]
    knots: Sequence[fmpq]
    level: int

    @staticmethod
    def after(argument: Form[Signal], knots: Sequence[fmpq]) -> Block:
        """In the first layer that can hold it."""
        return Block(argument, knots, 1 + max((s.block.level for s in argument.terms), default=0))

    def signal(self, weights: Sequence[fmpq], values: Interval) -> Form[Signal]:
        return Form.of(Signal(values, self, weights))


@dataclass(eq=False)
class Signal(Atom):
    """A weighted sum of one block's neurons. `range` holds its values for inputs in the box."""

    block: Block
    weights: Sequence[fmpq]


def input_signals(sides: Sequence[Interval]) -> list[Signal]:
    return [Signal(side, Block(Form(), [NOUGHT], 0), [UNIT]) for side in sides]


def check_nonzeros(count: int) -> None:
    if count > MAX_NONZEROS:
        raise LimitError(
            f"the network would have more than {MAX_NONZEROS:,} nonzero weights; "
            "ask for a larger eps or a smaller box"
        )


def count_params(architecture: Sequence[int]) -> int:
    return sum(rows * (cols + 1) for cols, rows in pairwise(architecture))


class Layout:
    """Each block in its layer, with the neurons that carry older values forward.

    It is measured before any weight is computed. Carrying is exact only for inputs in the box.
    """

    def __init__(self, inputs: Sequence[Signal], output: Form[Signal]) -> None:
        last = Block.after(output, [NOUGHT])
        blocks = [last]
        # From the output back: each layer's blocks, and their arguments in the layer before.
        self._layers: list[tuple[list[Block], list[Form[Signal]]]] = []
        for level in reversed(range(last.level)):
            forms = _bridged([block.argument for block in blocks], level)
            before = _blocks(forms) if level else [signal.block for signal in inputs]
            narrowed = _carried(forms, level)
            neck = _blocks(narrowed)
            old, new = _width(before), _width(blocks)
            if neck and count_params([old, len(neck), new]) < count_params([old, new]):
                self._layers.append((blocks, narrowed))
                blocks, forms = neck, [block.argument for block in neck]
            self._layers.append((blocks, forms))
            blocks = before
        self._layers.append((blocks, []))
        self._layers.reverse()
        self.params = count_params([_width(blocks) for blocks, _ in self._layers])
        self.size = sum(
            len(block.knots) * (1 + sum(len(signal.weights) for signal in form.terms))
            for blocks, forms in self._layers[1:]
            for block, form in zip(blocks, forms, strict=True)
        )

    def network(self) -> Network:
        check_nonzeros(self.size)
        return Network([_layer(old[0], *new) for old, new in pairwise(self._layers)])


def _width(blocks: Sequence[Block]) -> int:
    return sum(len(block.knots) for block in blocks)


def _blocks(forms: Sequence[Form[Signal]]) -> list[Block]:
    return list(dict.fromkeys(signal.block for form in forms for signal in form.terms))


def _bridged(forms: list[Form[Signal]], level: int) -> list[Form[Signal]]:
    """The same values, from the neurons of `level` alone."""
    stale = [Form({s: w for s, w in f.terms.items() if s.block.level < level}) for f in forms]
    return [
        combine([(UNIT, form), (-UNIT, old), (UNIT, new)]) if old.terms else form
        for form, old, new in zip(forms, stale, _carried(stale, level), strict=True)
    ]


def _carried(forms: list[Form[Signal]], level: int) -> list[Form[Signal]]:
    """The same values through one neuron for each direction, or each signal if they are fewer."""
    units = {form.direction[1].key: form.direction[1] for form in forms if form.terms}
    signals = dict.fromkeys(signal for unit in units.values() for signal in unit.terms)
    if len(signals) < len(units):
        copies = {signal: _carry(Form.of(signal), level) for signal in signals}
        return [combine([(w, copies[s]) for s, w in f.terms.items()], f.constant) for f in forms]
    carries: dict[Key, Form[Signal]] = {key: _carry(unit, level) for key, unit in units.items()}
    return [
        carries[f.direction[1].key].times(f.direction[0], f.constant) if f.terms else f
        for f in forms
    ]


def _carry(form: Form[Signal], level: int) -> Form[Signal]:
    """A value with a lower bound needs one neuron, not two."""
    floor = down(outward(form.range, 2).lo, 24)
    lifted = Block(form, [floor], level).signal([UNIT], form.range - Interval(floor))
    return lifted.times(UNIT, floor)


def _layer(before: list[Block], blocks: list[Block], forms: list[Form[Signal]]) -> Layer:
    starts, cols = {}, 0
    for block in before:
        starts[block], cols = cols, cols + len(block.knots)
    rows = []
    for form in forms:
        row: dict[int, fmpq] = {}
        for signal, factor in form.terms.items():
            for j, weight in enumerate(signal.weights, starts[signal.block]):
                row[j] = row[j] + factor * weight if j in row else factor * weight
        rows.append(row)
    biases = [form.constant - x for b, form in zip(blocks, forms, strict=True) for x in b.knots]
    denominators = {int(w.q) for row in rows for w in row.values()} | {int(b.q) for b in biases}
    denominator = lcm(*denominators)
    weights = []
    for block, row in zip(blocks, rows, strict=True):
        weights += [{j: int((w * denominator).p) for j, w in row.items() if w}] * len(block.knots)
    return Layer(cols, weights, [int((b * denominator).p) for b in biases], denominator)
