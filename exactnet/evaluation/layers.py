"""Exact affine maps, stored sparsely: the fast forms of the prelude's layer definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, product
from math import gcd, lcm, prod
from operator import attrgetter, is_
from typing import Any

from flint import fmpq, fmpz

from ..kernel.errors import Error, LimitError

MAX_WEIGHTS = 10_000_000
EAGER_PARAMS = 400  # up to this size, computing a layer costs less than putting it off
EAGER_ROWS = 8  # likewise for a block diagonal layer
EXPANDED_TERMS = 1000  # a product with more is kept in factors
RUN_STEPS = 32  # of fusing two of those block by block
SHARED_COPIES = 16  # of a small block, whose rows are kept for other layers

Entry = Any  # an int, an fmpq, a Fraction or a sympy expression
Row = Mapping[int, Entry]
_CONTENT = ("weights", "biases", "denominator", "rational")
_fields = attrgetter("cols", *_CONTENT)


class Layer:
    """The immutable map x -> (weights x + biases)/denominator. Indices start at 0.

    `weights` has one {column: numerator} for each row, without zeros. In a `rational` layer the
    numerators are ints and the whole is in lowest terms. In any other they are sympy expressions,
    and the denominator is 1.
    """

    __slots__ = ("rows", "cols", *_CONTENT)
    weights: tuple[Row, ...]
    biases: tuple[Entry, ...]
    denominator: int
    rational: bool

    def __init__(
        self, cols: int, weights: Sequence[Row], biases: Sequence[Entry], denominator: int = 1
    ) -> None:
        """From numerators as described above, which are not copied. A common factor is removed."""
        if cols < 1 or not weights or len(weights) != len(biases):
            raise Error(
                "a layer needs a row, a column, and a bias for each row; this one has "
                f"{len(weights)} rows, {cols} columns and {len(biases)} biases"
            )
        common = denominator
        for row, bias in zip(weights, biases, strict=True):
            if common == 1:
                break
            common = gcd(common, bias, *row.values())
        if common != 1:
            weights = [{j: w // common for j, w in row.items()} for row in weights]
            biases = [bias // common for bias in biases]
        self.rows, self.cols = len(weights), cols
        self.weights, self.biases = tuple(weights), tuple(biases)
        self.denominator = denominator // common
        self.rational = isinstance(biases[0], int)

    @staticmethod
    def from_sparse(cols: int, rows: Sequence[Row], biases: Sequence[Entry]) -> Layer:
        """From one {column: exact number} for each row."""
        rows = [{j: tidy(w) for j, w in row.items()} for row in rows]
        biases = [tidy(bias) for bias in biases]
        entries = [*biases, *[w for row in rows for w in row.values()]]
        if all(isinstance(entry, int | fmpq) for entry in entries):
            denominator = lcm(*{int(entry.denominator) for entry in entries})

            def numerator(entry: Entry) -> Entry:
                return int(entry.numerator) * (denominator // int(entry.denominator))
        else:
            denominator, numerator = 1, as_sympy
        weights = [{j: numerator(w) for j, w in row.items() if w != 0} for row in rows]
        return Layer(cols, weights, [numerator(bias) for bias in biases], denominator)

    @staticmethod
    def from_dense(rows: Sequence[Sequence[Entry]], biases: Sequence[Entry]) -> Layer:
        cols = len(rows[0]) if rows else 0
        for i, row in enumerate(rows, 1):
            if len(row) != cols:
                raise Error(f"row {i} has {len(row)} entries, but row 1 has {cols}")
        return Layer.from_sparse(cols, [dict(enumerate(row)) for row in rows], biases)

    def value(self, numerator: Entry) -> Entry:
        """The entry with this numerator: an fmpq where it is rational."""
        if self.rational:
            return fmpq(numerator, self.denominator)
        entry = tidy(numerator)
        return fmpq(entry) if isinstance(entry, int) else entry

    def weight(self, i: int, j: int) -> Entry:
        return self.value(self.weights[i].get(j, 0))

    def bias(self, i: int) -> Entry:
        return self.value(self.biases[i])

    def dense(self) -> list[list[Entry]]:
        """The numerators of the matrix, zeros included."""
        check_size(self.rows * self.cols)
        return [[row.get(j, 0) for j in range(self.cols)] for row in self.weights]

    def numerators(self) -> Iterator[Entry]:
        """The stored weights, then the biases that are not written as 0."""
        for row in self.weights:
            yield from row.values()
        yield from (bias for bias in self.biases if bias != 0)

    @property
    def size(self) -> int:
        """How many numbers are stored."""
        return self.rows + sum(map(len, self.weights))

    def nonzeros(self) -> int:
        """Of a rational layer. Formulas need the interpreter, which certifies signs."""
        return sum(1 for _ in self.numerators())

    def max_weight(self) -> Entry:
        """Of a rational layer, likewise."""
        return fmpq(max(map(abs, self.numerators()), default=0), self.denominator)

    def apply(self, x: Sequence[Entry]) -> list[Entry]:
        """The image of rationals or sympy expressions; under a rational layer, also of balls."""
        if self.rational and not any(map(is_sympy, x)):
            unit = fmpq(1, self.denominator)
            return [total * unit for total in self.totals(x)]
        return [tidy(total) for total in self.symbolic().totals([as_sympy(v) for v in x])]

    def totals(self, x: Sequence[Entry], unit: int = 1) -> list[Entry]:
        """The image of x/unit, times `unit*denominator`."""
        return [
            sum([w * x[j] for j, w in row.items()], bias * unit)
            for row, bias in zip(self.weights, self.biases, strict=True)
        ]

    def symbolic(self) -> Layer:
        """The same map with sympy numerators, as an operand beside a layer that has them."""
        if not self.rational:
            return self
        weights = [{j: as_sympy(self.value(w)) for j, w in row.items()} for row in self.weights]
        return Layer(self.cols, weights, [as_sympy(self.value(bias)) for bias in self.biases])

    def __eq__(self, other: object) -> bool:
        """Whether the entries are written alike. For rational layers that is equality."""
        return isinstance(other, Layer) and _fields(self) == _fields(other)

    def __hash__(self) -> int:
        return hash((self.cols, self.biases, self.denominator))

    def __repr__(self) -> str:
        return f"<Layer from {self.cols} to {self.rows}>"


class Deferred(Layer):
    """A layer whose entries are computed when first read, so that its sizes cost nothing."""

    __slots__ = ("recipe",)

    def __init__(self, rows: int, cols: int, build: Callable[..., Layer], *operands: Layer) -> None:
        self.rows, self.cols = rows, cols
        self.recipe: tuple[Callable[..., Layer], tuple[Layer, ...]] | None = build, operands

    def __getattr__(self, name: str) -> Any:
        if name not in _CONTENT:
            raise AttributeError(name)
        pending = [self]  # a stack, since chains of fused layers can be long
        while pending:
            layer = pending[-1]
            if layer.recipe is not None:
                check_size(layer.rows)  # before its operands fill the memory
                build, operands = layer.recipe
                if waiting := [a for a in operands if isinstance(a, Deferred) and a.recipe]:
                    pending += waiting
                    continue
                built = build(*operands)
                for slot in _CONTENT:
                    setattr(layer, slot, getattr(built, slot))
                layer.recipe = None
            pending.pop()
        return getattr(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layer, (self.cols, self.weights, self.biases, self.denominator)


class Blocks(Deferred):
    """A block diagonal layer, as runs of equal blocks: (block, copies)."""

    __slots__ = ("runs",)

    def __init__(self, runs: Sequence[tuple[Layer, int]]) -> None:
        blocks, counts = zip(*runs, strict=True)
        self.rows = self.cols = 0
        for block, count in runs:
            self.rows += block.rows * count
            self.cols += block.cols * count
        self.runs, self.recipe = runs, (lambda *built: _block_diagonal(built, counts), blocks)


def defer(rows: int, cols: int, build: Callable[..., Layer], *operands: Layer) -> Layer:
    """`build(*operands)`, which has these sizes: now if that is cheap, else when it is read."""
    if rows * cols <= EAGER_PARAMS and all(type(operand) is Layer for operand in operands):
        return build(*operands)
    return Deferred(rows, cols, build, *operands)


def fuse(outer: Layer, inner: Layer) -> Layer:
    """The affine map `outer` after `inner`."""
    if outer.cols != inner.rows:
        raise Error(f"cannot fuse a layer with {outer.cols} columns and one with {inner.rows} rows")
    if type(outer) is type(inner) is Blocks and (runs := _fused_runs(outer, inner)):
        return Blocks(runs)
    return defer(outer.rows, inner.cols, _fuse, outer, inner)


def _fused_runs(outer: Blocks, inner: Blocks) -> list[tuple[Layer, int]] | None:
    """Fuse block by block, once for each run. None if that would take many steps."""
    left, right = list(outer.runs[::-1]), list(inner.runs[::-1])

    def take(stack: list[tuple[Layer, int]], copies: int = 1) -> Layer:
        block, count = stack.pop()
        stack += [(block, count - copies)] * (count > copies)
        return block

    runs: list[tuple[Layer, int]] = []
    above: list[Layer] = []
    below: list[Layer] = []
    unmatched = 0  # the columns of `above`, less the rows of `below`
    for _ in range(RUN_STEPS):
        if not above and left[-1][0].cols == right[-1][0].rows:
            copies = min(left[-1][1], right[-1][1])
            runs.append((_fused_group([take(left, copies)], [take(right, copies)]), copies))
        elif unmatched <= 0:
            above.append(take(left))
            unmatched += above[-1].cols
        else:
            below.append(take(right))
            unmatched -= below[-1].rows
        if above and not unmatched:
            runs.append((_fused_group(above, below), 1))
            above, below = [], []
        if not left and not right:
            return runs
    return None


def _fused_group(above: Sequence[Layer], below: Sequence[Layer]) -> Layer:
    """Recursive constructions fuse the same few small blocks at every level."""
    small = all(type(a) is Layer and a.rows <= EAGER_ROWS for a in (*above, *below))
    return (_fuse_blocks if small else _fuse_blocks.__wrapped__)(tuple(above), tuple(below))


@lru_cache(maxsize=64)
def _fuse_blocks(above: tuple[Layer, ...], below: tuple[Layer, ...]) -> Layer:
    outer, inner = block_diagonal(above), block_diagonal(below)
    return defer(outer.rows, inner.cols, _fuse, outer, inner)


def _fuse(outer: Layer, inner: Layer) -> Layer:
    rational = outer.rational and inner.rational
    if not rational:
        outer, inner = outer.symbolic(), inner.symbolic()
    weights, size = [], 0
    for row in outer.weights:
        combined: dict[int, Entry] = {}
        for k, factor in row.items():
            for j, w in inner.weights[k].items():
                combined[j] = combined.get(j, 0) + factor * w
        if 0 in combined.values():
            combined = {j: w for j, w in combined.items() if w != 0}
        weights.append(combined)
        check_size(size := size + len(combined))
    biases = outer.totals(inner.biases, inner.denominator)
    if rational:
        return Layer(inner.cols, weights, biases, outer.denominator * inner.denominator)
    return Layer.from_sparse(inner.cols, weights, biases)


def block_diagonal(layers: Iterable[Layer]) -> Layer:
    """The layers side by side, each on inputs of its own."""
    blocks = list(layers)
    runs: list[tuple[Layer, int]] = []
    alike = all(map(is_, blocks, blocks[1:]))  # quicker to see than to group
    for copies in [blocks] if alike else [list(group) for _, group in groupby(blocks, id)]:
        block = copies[0]
        if type(block) is Blocks and len(copies) == 1 and len(block.runs) <= RUN_STEPS:
            runs += block.runs
        else:
            runs.append((block, len(copies)))
    if len(runs) == 1 and runs[0][1] == 1:
        return runs[0][0]
    whole = Blocks(runs)
    if whole.rows > EAGER_ROWS or any(type(block) is not Layer for block, _ in runs):
        return whole
    return _block_diagonal(*zip(*runs, strict=True))


def _block_diagonal(blocks: Sequence[Layer], counts: Sequence[int]) -> Layer:
    stored = 0
    for block, count in zip(blocks, counts, strict=True):
        check_size(stored := stored + block.size * count)
    if not all(block.rational for block in blocks):
        blocks = [block.symbolic() for block in blocks]
    denominator = lcm(*{block.denominator for block in blocks})
    weights: list[Row] = []
    biases: list[Entry] = []
    cols = 0
    for block, count in zip(blocks, counts, strict=True):
        factor = denominator // block.denominator
        start, cols = cols, cols + block.cols * count
        if count == 1:
            weights += [{j + start: w * factor for j, w in row.items()} for row in block.weights]
        elif block.rows * block.cols > EAGER_ROWS**2:
            weights += _copies(block, factor, range(start, cols, block.cols))
        else:
            shifts = range(start, cols, block.cols)
            for first in range(0, count, SHARED_COPIES):
                weights += _shared_copies(block, factor, shifts[first : first + SHARED_COPIES])
        biases += [bias * factor for bias in block.biases] * count
    return Layer(cols, weights, biases, denominator)


def _copies(block: Layer, factor: int, shifts: range) -> Sequence[Row]:
    """Filled an entry at a time, across all copies: that loop is the tightest."""
    rows: list[dict[int, Entry]] = [{} for _ in range(block.rows * len(shifts))]
    for i, row in enumerate(block.weights):
        copies = rows[i :: block.rows]
        for j, w in row.items():
            columns, scaled = range(shifts.start + j, shifts.stop, shifts.step), w * factor
            for copy, column in zip(copies, columns, strict=True):
                copy[column] = scaled
    return rows


# Values that wait pass through the same identities, at the same place, in layer after layer.
_shared_copies = lru_cache(maxsize=512)(_copies)


def tiled_identity(d: int, down: int, across: int) -> Layer:
    """A grid of d by d identity matrices: the layer of `copy_net` and that of `sum_net`."""

    def build() -> Layer:
        check_size(d * down * across)
        rows = [dict.fromkeys(range(i, d * across, d), 1) for i in range(d)]
        return Layer(d * across, rows * down, [0] * (d * down))

    return defer(d * down, d * across, build)


def check_size(count: int) -> None:
    if count > MAX_WEIGHTS:
        raise LimitError(f"this needs more than {MAX_WEIGHTS:,} weights in memory")


def is_sympy(value: object) -> bool:
    return hasattr(value, "free_symbols")


def tidy(entry: Entry) -> Entry:
    """An int or fmpq where the entry is plainly rational, else a sum of products in sympy."""
    if isinstance(entry, int | fmpq):
        return entry
    if isinstance(entry, Fraction | fmpz):
        return fmpq(entry.numerator, entry.denominator)
    entry = _multiplied_out(entry)
    return fmpq(entry.p, entry.q) if entry.is_Rational else entry


def _multiplied_out(entry: Entry) -> Entry:
    """Unlike sympy's `expand`, this leaves powers and the arguments of functions as they are."""
    if not entry.is_Add and not entry.is_Mul:
        return entry
    from sympy import Add, Mul

    parts = [_multiplied_out(part) for part in entry.args]
    if entry.is_Mul and any(part.is_Add for part in parts):
        sums = [Add.make_args(part) for part in parts]
        if prod(map(len, sums)) <= EXPANDED_TERMS:
            return Add(*[Mul(*factors) for factors in product(*sums)])
    return entry if all(map(is_, parts, entry.args)) else entry.func(*parts)


def as_sympy(entry: Entry) -> Entry:
    from sympy import Rational

    return entry if is_sympy(entry) else Rational(int(entry.numerator), int(entry.denominator))
