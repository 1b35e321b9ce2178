"""The members of catalogs: functions with a set Q, a constant L and approximating networks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from flint import arb, ctx, fmpq

from .. import networks
from ..evaluation.layers import Layer
from ..geometry.domains import read_box
from ..geometry.formulas import Formula, operation
from ..geometry.intervals import NOUGHT, UNIT, Interval
from ..geometry.numbers import approximately
from ..kernel.errors import Error, LimitError
from ..kernel.terms import Term, replace, variable
from ..networks import Network
from ..networks.values import is_collection, listed
from .curves import MAX_KNOTS, Curve, T
from .dyadic import above, fraction, nearest, power_above, power_below, root_above
from .problem import quoted, read_positive, read_target
from .weights import CONSTANT, Weight, read_rational

Side = tuple[fmpq | None, fmpq | None]  # None: unbounded
Approximant = Callable[[fmpq], tuple[Network, fmpq]]
LINE: Side = (None, None)
X1 = variable("x1", T.sort)


@dataclass(frozen=True, eq=False)
class CatalogFunction:
    """`approximant(delta)` gives an L-Lipschitz network and its weighted error on Q, <= delta."""

    name: str
    formulas: tuple[Term, ...]  # one for each output, in x1, x2, ...
    Q: tuple[Side, ...]
    L: fmpq
    approximant: Approximant
    architecture: Callable[[fmpq], Sequence[int]]  # of the approximant, without building it
    weight: Weight = CONSTANT
    assumed: bool = False

    @property
    def inputs(self) -> int:
        return len(self.Q)

    @property
    def outputs(self) -> int:
        return len(self.formulas)

    def __repr__(self) -> str:
        return f"<CatalogFunction {self.name}>"


def catalog_function(
    formula: Any, Q: Any, L: Any, approximant: Callable[[Any], Network], weight: Weight = CONSTANT
) -> CatalogFunction:
    """A user's own function. What is claimed of `approximant` is listed as an assumption."""
    sides = read_box(Q, len(listed(Q, "Q")))
    if any(lo > 0 or hi < 0 for lo, hi in sides):
        raise Error("the set Q must contain 0")
    if not all(isinstance(end, float | fmpq) for side in sides for end in side):
        raise Error("the set Q must have rational or infinite ends")
    domain = tuple((_finite(lo), _finite(hi)) for lo, hi in sides)
    texts = listed(formula, "the formulas") if is_collection(formula) else [formula]
    formulas = tuple(read_target(text, len(sides)) for text in texts)
    name = ", ".join(map(quoted, formulas))

    @cache
    def build(delta: fmpq) -> tuple[Network, fmpq]:
        f = approximant(fraction(delta))
        if not isinstance(f, Network) or (f.inputs, f.outputs) != (len(sides), len(formulas)):
            raise Error(f"the approximant of {name} is no network with its inputs and outputs")
        if not f.rational or f.activation != networks.RELU:
            raise Error(f"the approximant of {name} must be a ReLU network with rational weights")
        return f, delta

    def architecture(delta: fmpq) -> Sequence[int]:
        return build(delta)[0].architecture

    bound = read_rational(L, "L")
    return CatalogFunction(name, formulas, domain, bound, build, architecture, weight, True)


def _finite(end: Any) -> fmpq | None:
    return None if isinstance(end, float) else end


def _of_networks(
    name: str, formula: str, Q: tuple[Side, ...], L: fmpq, build: Approximant
) -> CatalogFunction:
    formulas = (read_target(formula, len(Q)),)
    return CatalogFunction(name, formulas, Q, L, build, lambda delta: build(delta)[0].architecture)


@cache
def maximum_function(d: int) -> CatalogFunction:
    """For d = 1 this is the identity, realized by the architecture (1, 1)."""
    name, formula = "id" if d == 1 else f"max{d}", "max(each(x[i], i, 1, d))"
    network = networks.max_net(d)
    return _of_networks(name, formula, (LINE,) * d, UNIT, lambda _: (network, NOUGHT))


def square_function(r: fmpq) -> CatalogFunction:
    return _of_networks("sq", "x1^2", ((-r, r),), 2 * r, _sawtooth(networks.square_approx, r, 1))


def product_function(r: fmpq, L: fmpq | None = None) -> CatalogFunction:
    """The networks are 2r-Lipschitz, so any L >= 2r holds. The default is the paper's sqrt(8) r."""
    L = max(2 * r, L or root_above(8 * r * r))
    return _of_networks("pr", "x1*x2", ((-r, r),) * 2, L, _sawtooth(networks.product_approx, r, 2))


def _sawtooth(family: Callable[[fmpq, fmpq], Network], r: fmpq, margin: int) -> Approximant:
    """Both families take the least depth whose error r^2/4^depth is `margin` times below delta.

    Tolerances that lead to the same depth share a network.
    """
    member = cache(family)

    def build(delta: fmpq) -> tuple[Network, fmpq]:
        depth = max(2, (int((margin * r * r / delta).ceil() - 1).bit_length() + 1) // 2)
        f = member(r, margin * r * r / 4**depth)
        return f, r * r / 4**f.depth

    return build


@cache
def exponential_function() -> CatalogFunction:
    """exp(-x) on [0, oo), interpolated where it is about a multiple of delta."""

    def count(delta: fmpq) -> int:
        return max(1, int((1 / delta).floor()))

    @cache
    def build(delta: fmpq) -> tuple[Network, fmpq]:
        _check_knots(count(delta))
        grid = power_below(delta) / 1024
        with ctx.workprec(128):
            logs = [Interval.around(-arb(n * delta).log()).lo for n in range(count(delta), 0, -1)]
            # Rounded outward, so that the constant ends are within delta.
            knots = [max(NOUGHT, (x / grid).floor() * grid) for x in logs]
            knots[-1] += 2 * grid if len(knots) > 1 else 0
            values = [Interval(-x).exp() for x in knots]
        start, slopes, slip = _chords(knots, values, UNIT, grid * grid / 1024)
        pieces = zip(pairwise(knots), values, strict=False)
        bulges = [value.hi * (b - a) ** 2 / 8 for (a, b), value in pieces]
        error = max(1 - start, slip + max([values[-1].hi, *bulges]))
        if error > delta:
            raise Error(f"exp(-x) could not be certified within {delta}; choose a smaller eps")
        return _hinges(start, knots, [*slopes, NOUGHT]), min(above(error), delta)

    formulas = (read_target("exp(-x1)", 1),)
    return CatalogFunction(
        "e", formulas, ((NOUGHT, None),), UNIT, build, lambda d: (1, count(d), 1)
    )


def lipschitz_function(
    formula: Any, K: Any = None, r: Any = None, q: Any = None
) -> CatalogFunction:
    """A K-Lipschitz function of x on [-r, r], or on the whole line for the weight 1/(1 + x^q).

    K is certified, or derived if it is not given.
    """
    if (r is None) == (q is None):
        raise Error("give either the radius r or the weight's exponent q")
    body = replace(read_target(formula, 1), {X1: T})
    power = None if q is None else read_rational(q, "q", 1)
    if power == 1:
        raise Error("q must be larger than 1")
    radius = None if r is None else read_positive(r, "r")
    least = lipschitz_on(body, radius)
    bound = least if K is None else read_rational(K, "K")
    if least > bound:
        raise Error(
            f"{quoted(body)} could not be shown to be {bound}-Lipschitz; "
            f"the best constant found is about {approximately(least)}"
        )
    return interpolated(body, bound, radius, power)


def lipschitz_on(body: Term, radius: fmpq | None) -> fmpq:
    """A Lipschitz constant on [-radius, radius], or on the whole line."""
    found = (
        _everywhere(body)
        if radius is None
        else Curve(body, Interval(-radius, radius)).lipschitz(NOUGHT)
    )
    if found is None:
        place = "the whole line" if radius is None else f"[{-radius}, {radius}]"
        raise Error(f"{quoted(body)} could not be shown to be Lipschitz on {place}")
    return found


_STEEPEST = {
    **dict.fromkeys(("add", "sub", "neg", "abs", "sin", "cos", "tanh", "softplus"), UNIT),
    **{"sigmoid": fmpq(1, 4), "erf": fmpq(1129, 1000)},
}


def _everywhere(term: Term) -> fmpq | None:
    if not term.free:
        return None if Formula(term, []).at([]) is None else NOUGHT
    if term is T:
        return UNIT
    op, args = operation(term)
    moving = [arg for arg in args if arg.free]
    if op in ("mul", "div") and len(moving) == 1 and (op == "mul" or args[0].free):
        factor = Formula(replace(term, {moving[0]: T}), [T]).at([UNIT])
        inner = _everywhere(moving[0])
        return None if factor is None or inner is None else above(factor.magnitude * inner)
    if op not in (*_STEEPEST, "max", "min"):
        return None
    slopes = [slope for arg in args if (slope := _everywhere(arg)) is not None]
    if len(slopes) < len(args):
        return None
    return max(slopes) if op in ("max", "min") else _STEEPEST[op] * sum(slopes, NOUGHT)


def interpolated(body: Term, K: fmpq, r: fmpq | None, q: fmpq | None = None) -> CatalogFunction:
    """The equidistant interpolants of Section IV, for a body known to be K-Lipschitz."""

    def grid(delta: fmpq) -> tuple[fmpq, int]:
        reach = UNIT if q is None else above(power_above(2 * K / delta, 1 / (q - 1)))
        radius = max(UNIT, reach) if r is None else r
        return radius, max(1, int((K * radius / delta).ceil()))

    @cache
    def build(delta: fmpq) -> tuple[Network, fmpq]:
        radius, count = grid(delta)
        _check_knots(count)
        curve = Curve(body, Interval(-radius, radius))
        # Rounding irrational values can cost one more knot, if K radius/delta is whole.
        for n in (count, count + 1):
            step = 2 * radius / n
            knots = [j * step - radius for j in range(n + 1)]
            with ctx.workprec(ctx.prec + 96 + 2 * (radius / delta).floor().bit_length()):
                values, curvature = [curve.at(x) for x in knots], curve.curvature(curve.span)
            start, slopes, slip = _chords(knots, values, K, power_below(delta / n) / 1024)
            bulge = K * step / 2
            error = slip + min(bulge, curvature.magnitude * step**2 / 8 if curvature else bulge)
            if error <= delta:
                # Beyond the radius the error is below 2K|x|, and that is below delta |x|^q.
                return _hinges(start, knots[:-1], slopes), delta if q else min(above(error), delta)
        raise Error(f"the interpolant of {quoted(body)} could not be certified within {delta}")

    side = LINE if r is None else (-r, r)
    weight = CONSTANT if q is None else Weight.decaying(q)
    formulas = (replace(body, {T: X1}),)
    return CatalogFunction(
        quoted(body), formulas, (side,), K, build, lambda delta: (1, grid(delta)[1], 1), weight
    )


def _check_knots(count: int) -> None:
    if count > MAX_KNOTS:
        raise LimitError(f"the paper's interpolant would have more than {MAX_KNOTS:,} knots")


def _chords(
    knots: Sequence[fmpq], values: Sequence[Interval], K: fmpq, grain: fmpq
) -> tuple[fmpq, list[fmpq], fmpq]:
    """A start and slopes within [-K, K] that follow the values, and how far they slip."""
    start = height = (values[0].hi / grain).ceil() * grain
    slopes, slip = [], (values[0] - Interval(start)).magnitude
    for (a, b), value in zip(pairwise(knots), values[1:], strict=True):
        slope = nearest((value.middle - height) / (b - a), grain / power_below(b - a))
        slopes.append(max(-K, min(K, slope)))
        height += slopes[-1] * (b - a)
        slip = max(slip, (value - Interval(height)).magnitude)
    return start, slopes, slip


def _hinges(start: fmpq, knots: Sequence[fmpq], slopes: Sequence[fmpq]) -> Network:
    """Constant up to the first knot, and with the next slope after each."""
    bends = [after - before for before, after in pairwise([NOUGHT, *slopes])]
    hidden = Layer.from_sparse(1, [{0: 1}] * len(knots), [-x for x in knots])
    return Network([hidden, Layer.from_dense([bends], [start])])
