"""Bounds on constants such as log(2), by the kernel's ball arithmetic."""

from collections.abc import Iterator
from math import prod

from flint import arb, ctx, fmpq, fmpz

from ...kernel.arithmetic import ball, enclose
from ...kernel.errors import Refusal
from ...kernel.polynomials import Polynomial, spell
from ...kernel.terms import Term
from ..clock import tick
from .algebra import arguments, offset, scaled, single, term
from .facts import Fact

PRECISIONS = (64, 256, 2_048, 16_384)  # bits
MAX_MAGNITUDE = 100_000  # bits of a constant that is turned into a rational


def is_closed(p: Polynomial) -> bool:
    return not any(atom.free for monomial in p for atom in monomial)


def balls(p: Polynomial, precisions: tuple[int, ...] = PRECISIONS) -> Iterator[tuple[arb, int]]:
    for precision in precisions:
        tick()
        try:
            with ctx.workprec(precision):
                value = ball(term(p), {})
        except Refusal:
            continue
        yield value, precision


def positive_constant(p: Polynomial, precisions: tuple[int, ...] = PRECISIONS) -> Fact | None:
    for value, precision in balls(p, precisions):
        if value > 0:
            return _enclosed(p, precision)
        if value <= 0:
            break
    return None


def _enclosed(p: Polynomial, precision: int) -> Fact:
    return Fact(p, ">", lambda _: enclose(spell(p), precision))


def rational(value: arb) -> fmpq | None:
    """The midpoint."""
    mantissa, exponent = value.mid().man_exp()
    return None if abs(exponent) > MAX_MAGNITUDE else fmpq(mantissa) * fmpq(2) ** int(exponent)


def magnitude(x: fmpq) -> int:
    return int(x.p.bit_length() - x.q.bit_length())


def rounded_down(x: fmpq, bits: int) -> fmpq:
    """x if it is short, or else x cut to this many leading bits."""
    if x.height_bits() <= bits:
        return x
    unit = fmpq(2) ** (magnitude(x) - bits)
    return (x / unit).floor() * unit


def enclosure(atom: Term, bits: int) -> Iterator[tuple[int, fmpq, Fact]]:
    """For each side: the side, a number, and the fact that side*atom exceeds it."""
    for value, _ in balls(single(atom), (2 * bits + 32,)):
        middle = rational(value)
        if middle is None:
            return
        unit = fmpq(2) ** (magnitude(middle) - bits)
        for side in (1, -1):
            low = ((side * middle / unit).floor() - 1) * unit
            fact = positive_constant(offset(scaled(side, single(atom)), -low))
            if fact is not None:
                yield side, low, fact


def nearest_integer(p: Polynomial) -> fmpz | None:
    for value, _ in balls(p):
        if value.rad() < 0.25 and (middle := rational(value)) is not None:
            return (middle + fmpq(1, 2)).floor()
    return None


def is_met(facts: list[Fact], names: list[Term], point: dict[Term, float]) -> bool:
    """Whether balls confirm the inequalities at a point. `names` are the atoms, innermost first."""
    values = {atom: arb(float(value)) for atom, value in point.items()}

    def value_of(p: Polynomial) -> arb:
        return sum([prod([values[x] for x in m], start=arb(c)) for m, c in p.items()], arb(0))

    with ctx.workprec(PRECISIONS[1]):
        for atom in names:
            if atom not in values:
                values[atom] = _ball_of(atom.op, [value_of(p) for p in arguments(atom)])
        found = [(fact.relation, value_of(fact.p)) for fact in facts if fact.relation != "=="]
    return all(
        value.is_finite() and {">": value > 0, ">=": value >= 0, "!=": value != 0}[relation]
        for relation, value in found
    )


def _ball_of(op: str, args: list[arb]) -> arb:
    match op, args:
        case "pi", _:
            return arb.pi()
        case "inv", [x]:
            return 1 / x
        case "abs", [x]:
            return abs(x)
        case "pow", [base, exponent]:
            return base**exponent
    return getattr(args[0], op)(*args[1:])  # type: ignore[no-any-return]
